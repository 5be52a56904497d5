"""The one runner: budget, strategies, optimisers, checkpoints and progress."""

import wordzoo.runtime  # noqa: F401
