"""A tag for each word: the task, and its paper."""

import wordzoo.runtime  # noqa: F401
