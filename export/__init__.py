"""Write, check and read SavedModels."""

import wordzoo.runtime  # noqa: F401  # isort: skip
from wordzoo.export.reading import Export, newest_version
from wordzoo.export.writing import publish, roll_back

__all__ = ["Export", "newest_version", "publish", "roll_back"]
