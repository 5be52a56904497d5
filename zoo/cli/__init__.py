"""The `wordzoo` command. A file here imports TensorFlow only inside its `run`."""
