"""A page in the browser for trying models out. It needs the `playground` extra."""
