"""Going round again: an earlier answer stands unless a new example bears on it."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from rapidfuzz import fuzz, process

from wrangler.assessor.agreement import Answers, Flags
from wrangler.engine.check import Verdicts
from wrangler.engine.fit import Fit
from wrangler.engine.job import EARLIER
from wrangler.engine.sampling import layout
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.routes.method import Numbers
from wrangler.task import Answered, Example, Input

UNPROVEN = "an earlier run, perhaps on another input"
"""The route of an answer whose mark does not show what it was for. It stands only if it is confirmed."""

# A row is like a new example if it is this alike, out of 100, and this much more so than like any old one.
_ALIKE = 70
_MARGIN = 15
_COMPARED = 200


def standing(
    fit: Fit, answered: Sequence[Answered], fresh: Collection[Input], overruled: Collection[Input] = ()
) -> list[Answered]:
    """`fresh` are the inputs of the new examples, and `overruled` those of answers replaced elsewhere."""
    task, typed = fit.task, {example.input for example in fit.task.examples}
    kept = [
        each
        for each in answered
        if each.input not in typed and fit.allowed.spelling(each.value) == each.value
    ]
    if not kept:
        return kept
    inputs, values = [each.input for each in kept], np.array([each.value for each in kept], object)
    after = fit.verdicts(inputs)
    # An example that was changed or removed leaves no trace but this.
    falls = (after.answers != values) & (after.confidence >= MIN_CONFIDENCE)
    falls |= np.array([each.route == UNPROVEN for each in kept]) & ~_confirmed(after, values)
    if any(example.input in fresh for example in task.examples):
        earlier = {each.input: each.value for each in answered}
        falls |= _borne(fit, inputs, values, after, earlier, fresh, overruled)
    return [
        each._replace(route=EARLIER) if each.route == UNPROVEN else each
        for each, has_fallen in zip(kept, falls.tolist(), strict=True)
        if not has_fallen
    ]


def _confirmed(verdicts: Verdicts, values: Answers) -> Flags:
    """The rows that a free route gives these answers, however timidly, and sees nothing new in."""
    agreed, hidden = np.zeros((2, len(values)), bool)
    for reply in verdicts.replies:
        agreed |= reply.opinion.answers == values
        hidden |= reply.opinion.hidden >= 0.5
    return agreed & ~hidden


def _borne(
    fit: Fit,
    inputs: Sequence[Input],
    values: Answers,
    after: Verdicts,
    earlier: Mapping[Input, str],
    fresh: Collection[Input],
    overruled: Collection[Input],
) -> Flags:
    """The rows that a new example bears on."""
    task = fit.task
    old = tuple(example for example in task.examples if example.input not in fresh)
    before = Fit(task._replace(examples=old), fit.rungs, fit.assessor).verdicts(inputs)
    backed_before, backed = (np.where(each.answers == values, each.confidence, 0) for each in (before, after))
    turned = (after.answers != values) & (after.confidence >= 0.5) & (after.answers != before.answers)
    shaken = (backed_before >= 0.8) & (backed < 0.5)

    news = [pair for pair in task.examples if pair.input in fresh and earlier.get(pair.input) != pair.output]
    # Replacing an answer by one that no row has is a new spelling, which every row of the old one needs,
    # unless an example still has the old one: then it is a new label beside it.
    respelled = not {pair.output for pair in news} <= {*earlier.values(), *(pair.output for pair in old)}
    shown = {pair.output for pair in task.examples}
    struck = np.array([respelled and cells in overruled and earlier[cells] not in shown for cells in inputs])
    return np.asarray(turned | shaken | struck | _like(inputs, values, news, old), bool)


def _like(inputs: Sequence[Input], values: Answers, news: Sequence[Example], old: Sequence[Example]) -> Flags:
    """The rows that a new example resembles as no old one does, unless it has their answer."""
    if not news:
        return np.zeros(len(inputs), bool)
    news = news[:_COMPARED]
    to_new = _likeness(inputs, news)
    to_old = _likeness(inputs, old[:_COMPARED]).max(axis=1) if old else np.zeros(len(inputs))
    nearest = np.array([pair.output for pair in news], object)[to_new.argmax(axis=1)]
    by_text = (to_new.max(axis=1) >= np.maximum(_ALIKE, to_old + _MARGIN)) & (nearest != values)
    shown = [layout(pair.input) for pair in old]
    # Where no two old examples look alike, a layout says nothing.
    novel = {layout(pair.input) for pair in news} - set(shown) if len(set(shown)) < len(shown) else set()
    return np.asarray(by_text | [layout(cells) in novel for cells in inputs] if novel else by_text, bool)


def _likeness(inputs: Sequence[Input], examples: Sequence[Example]) -> Numbers:
    rows, shown = (
        [" ".join(cells)[:300] for cells in each] for each in (inputs, [e.input for e in examples])
    )
    return np.asarray(process.cdist(rows, shown, scorer=fuzz.ratio, processor=str.casefold), np.float32)
