"""Picks each row's answer from a list: matching names to a master list, and sorting text into categories."""

from collections import Counter
from typing import TYPE_CHECKING

from wrangler.errors import UsageError
from wrangler.learners.lists.encoder import Encoder
from wrangler.task import Task

if TYPE_CHECKING:
    from wrangler.learners.lists.matcher import Matcher

__all__ = ["DIRECTIONS", "MOST_CHOICES", "Encoder", "fit", "suggested"]

MOST_CHOICES = 100_000
_FEWEST_EXAMPLES = 6

DIRECTIONS = {"chance": 1, "missing": -1, "lead": 1, "peers": 1, "share": 1, "suggested": -1, "by_meaning": 0}
"""Whether more of each piece of evidence makes an answer likelier to be right."""


def suggested(task: Task) -> tuple[str, ...]:
    """The answers of examples that keep repeating a few, commonest first. Empty if they do not."""
    counts = Counter(example.output for example in task.examples)
    repeated = sum(count for answer, count in counts.items() if count > 1 and answer)
    filled = len(task.examples) - counts[""]
    if len(task.examples) < _FEWEST_EXAMPLES or len(counts) < 2 or repeated < max(0.6 * filled, 2):
        return ()
    return tuple(sorted(filter(None, counts), key=lambda answer: (-counts[answer], answer)))


def fit(task: Task, encoder: Encoder | None) -> Matcher | None:
    """None if there is no list, given or suggested. `encoder` must be on disk."""
    choices = task.choices or suggested(task)
    if not any(choices):
        return None
    if len(choices) > MOST_CHOICES:
        raise UsageError(
            f"There are {len(choices):,} choices, and the most is {MOST_CHOICES:,}.",
            "Split the rows and the list, such as by country, and fill each part.",
        )
    from wrangler.learners.lists.matcher import Matcher

    return Matcher(task, choices, encoder)
