"""Extracting: the answer is a part of the row, picked out by its surroundings, look and kind."""

from typing import TYPE_CHECKING

from wrangler.task import Task

if TYPE_CHECKING:
    from wrangler.learners.spans.extractor import Extractor

DIRECTIONS = {
    "span_chance": 1,  # the model's probability of the answer
    "span_rival": -1,  # and of the best other span
    "span_record": 1,  # the share of known rows that it gets right unseen
    "span_surprise": -1,  # the share on which it is sure and wrong
    "span_examples": 1,  # known rows whose answer is, like this one, a span or a blank
    "span_typical": 1,  # how much it has of what nearly all known answers have
    "span_familiar": 1,  # the share of its surroundings and look that some known answer has
    "span_seen": 1,  # known answers with the same words
    "span_blank": 0,
    "span_rewritten": -1,  # 0 for the row's own text, 1 after a plain change, 2 after a rule
}


def fit(task: Task) -> Extractor | None:
    """Return None unless most of the answers that are not blank are parts of their rows."""
    from wrangler.learners.spans.layout import locate

    if not (located := locate((*task.examples, *task.taught))):
        return None
    from wrangler.learners.spans.extractor import Extractor

    return Extractor(task, *located)
