"""Where things lie in an export: BASE/<version>/, as TF Serving expects."""

from pathlib import Path

FORMAT = 1

RECORD = "assets.extra/wordzoo.json"
WARM_UP = "assets.extra/tf_serving_warmup_requests"
CARD = "model_card.md"
WEIGHTS = "weights"  # the attribute of the SavedModel's root that holds them by name


def versions(base: Path) -> list[int]:
    return sorted(int(path.name) for path in base.glob("*") if path.name.isascii() and path.name.isdigit())
