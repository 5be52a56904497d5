"""Tokenising and sentence splitting as graph ops: one code path in training and serving."""

import wordzoo.runtime  # noqa: F401
