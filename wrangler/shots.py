"""Which examples a model is shown."""

from collections.abc import Sequence

from wrangler.lms.model import Prompt, Question
from wrangler.task import Example

SHOT_COUNTS = (0, 1, 2, 3, 5, 10)
_TRIAL_EXAMPLES = 4


def trial(examples: Sequence[Example], instruction: str | None) -> list[tuple[Question, str]]:
    """Ask for the user's last examples, each from those before it, with the answers that are right.

    Each prompt is the start of the next, so a local model reads the examples only once.
    """
    shown = tuple(examples[: max(SHOT_COUNTS)])
    return [
        (Question(Prompt(shown[:n], instruction), shown[n].input, shown[n].output), shown[n].output)
        for n in range(max(1, len(shown) - _TRIAL_EXAMPLES), len(shown))
    ]
