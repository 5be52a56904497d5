"""TFDS builders. Their names start with `wordzoo_`, since all builders share one registry."""
