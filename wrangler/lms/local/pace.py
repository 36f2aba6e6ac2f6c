"""How fast this machine runs models, as learned from its last long call."""

from contextlib import suppress
from pathlib import Path

from wrangler.storage.paths import cache_folder

# Parameters × tokens a second, on two cores without bfloat16. Most machines are faster.
_UNTIL_MEASURED = 7e10
# A short call is mostly waiting for weights, and would make a long one look slow.
_FEWEST_TOKENS = 500


def seconds(parameters: float, tokens: float) -> float:
    for path in _paths(parameters):
        with suppress(OSError, ValueError, ZeroDivisionError):
            return parameters * tokens / float(path.read_text())
    return parameters * tokens / _UNTIL_MEASURED


def note(parameters: float, tokens: int, taken: float) -> None:
    if tokens >= _FEWEST_TOKENS:
        with suppress(OSError):
            for path in _paths(parameters):
                path.write_text(f"{parameters * tokens / taken:.3g}")


def _paths(parameters: float) -> list[Path]:
    """This size's pace, then any model's: a small model may run on a GPU that a large one does not fit."""
    return [cache_folder() / f"pace-v1-{parameters:.0f}", cache_folder() / "pace-v1"]
