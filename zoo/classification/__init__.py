"""The classification task (one label, several labels, ratings), and a file for each of its papers."""

import wordzoo.runtime  # noqa: F401
