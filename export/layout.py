"""Where things lie in an export: BASE/<version>/, as TF Serving expects."""

from pathlib import Path

FORMAT = 2  # 1 had only float32 weights

RECORD = "assets.extra/wordzoo.json"
WARM_UP = "assets.extra/tf_serving_warmup_requests"
CARD = "model_card.md"
WEIGHTS = "weights"  # the attribute of the SavedModel's root that holds them by name
WITHDRAWN = "withdrawn-"  # before the number of a version that was rolled back; the server ignores it


def versions(base: Path) -> list[int]:
    return sorted(int(path.name) for path in base.glob("*") if path.name.isascii() and path.name.isdigit())


def next_version(base: Path) -> int:
    """A withdrawn version's number is not used again: a server that has not polled since would miss it."""
    withdrawn = (path.name.removeprefix(WITHDRAWN) for path in base.glob(f"{WITHDRAWN}*"))
    return max([*versions(base), *(int(name) for name in withdrawn if name.isdecimal())], default=0) + 1
