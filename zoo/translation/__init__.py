"""Neural translation: one encoder-decoder frame, one search, and a file for each paper."""

import wordzoo.runtime  # noqa: F401
