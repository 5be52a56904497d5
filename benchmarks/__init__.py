"""Scripts that measure the zoo. They are installed with it for `wordzoo reproduce`."""
