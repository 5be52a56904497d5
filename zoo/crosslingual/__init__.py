"""Vectors of several languages in one space: the frames, then a file a paper."""

import wordzoo.runtime  # noqa: F401
