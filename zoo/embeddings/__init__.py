"""Word and paragraph vectors: the task, then a file a paper."""

import wordzoo.runtime  # noqa: F401
