"""The method that picks each row's answer from a list."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wrangler.learners.lists.candidates import SIGNS
from wrangler.learners.lists.column import Rows
from wrangler.learners.lists.encoder import Encoder
from wrangler.learners.lists.grams import best
from wrangler.learners.lists.model import MOST_TYPED, Model, Ranking, read_task
from wrangler.learners.lists.ranker import shipped
from wrangler.routes.method import Guesses
from wrangler.task import BLANK, Input, Reason, Task

_BATCH = 250
_PICK = np.dtype(
    [("first", np.int64), ("second", np.int64)]
    + [(name, float) for name in ("chance", "rival", "nothing", "spelling", "support")]
)
Picks = NDArray[Any]
"""For each row, its two likeliest labels (negative for want of one) and what is known of them."""


class Matcher:
    def __init__(self, task: Task, choices: Sequence[str], encoder: Encoder | None) -> None:
        self._column, self._typed = read_task(task, choices, encoder)
        self._labels = self._column.labels
        self._beyond = [example.input for example in (*task.examples, *task.taught)[MOST_TYPED:]]
        self._model = self._fit(np.arange(len(self._typed.labels)))
        self._tested = self._cross_validate()
        # Taught rows are left out, since they passed a check that this method had a say in.
        tested = self._tested[: len(task.examples)]
        hits = (tested["first"] == self._typed.labels[: len(tested)]) & (tested["first"] >= 0)
        self._record = np.column_stack([np.ones(len(hits)), hits, hits - tested["chance"]])

    @property
    def words(self) -> str:
        by = "spelling and meaning" if self._column.meaning else "spelling"
        source = "answers that the examples repeat" if self._column.open else "choices"
        return f"pick one of the {sum(map(bool, self._labels)):,} {source}, by {by}"

    @property
    def wants_encoder(self) -> bool:
        """Whether an encoder is of use on this column, and so worth a download."""
        return self._column.wants_meaning

    def apply(self, inputs: Sequence[Input]) -> Guesses:
        return self._guesses(self._pick(inputs), own=0)

    def trial(self) -> Guesses:
        return self._guesses(np.concatenate([self._tested, self._pick(self._beyond)]), own=len(self._record))

    def rivals(self, input: Input) -> list[str]:
        ranking = self._model.rank(self._column.read([input]))
        chances, labels = ranking.chances[0, 1:], ranking.candidates.labels[0, 1:]
        order = np.argsort(-chances, kind="stable")[1:5]
        return [self._labels[labels[place]] for place in order if chances[place] > chances.max() / 50]

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        wanted, reasons = self._column.numbers(answers), list[Reason]()
        for rows in self._batches(inputs):
            labels = wanted[len(reasons) :][: len(rows.parts)]
            spelled = self._column.spelling.signs(rows.spelled, np.arange(len(labels)), labels)
            named = np.maximum(spelled["cosine"], spelled["name_whole"])
            likeness = np.mean(list(rows.likeness.values()), axis=0).clip(1e-3)
            for row, alike in enumerate(best(likeness * (self._typed.labels == labels[:, None]), 2)):
                texts = tuple(", ".join(self._column.typed[typed]) for typed in alike if typed >= 0)
                if texts and named[row] < max(likeness[row, alike[0]], 0.3):
                    reasons.append(Reason("like_two_rows" if len(texts) > 1 else "like_a_row", texts))
                else:
                    reasons.append(Reason("closest_choice", (answers[len(reasons)] or BLANK,)))
        return reasons

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        """Rows that lean to the same answer: typing one of them helps to settle the others."""
        return list(self._pick(inputs)["first"].tolist())

    def _fit(self, kept: NDArray[np.int64]) -> Model:
        return Model(self._column, self._typed, kept, shipped()[self._column.prior])

    def _batches(self, inputs: Sequence[Input]) -> Iterator[Rows]:
        for start in range(0, len(inputs), _BATCH):
            yield self._column.read(inputs[start : start + _BATCH])

    def _pick(self, inputs: Sequence[Input]) -> Picks:
        return _picks(self._model.rank(rows) for rows in self._batches(inputs))

    def _cross_validate(self) -> Picks:
        rows = np.arange(len(self._typed.labels))
        folds = min(len(rows), 10 if len(rows) <= 60 else 5 if len(rows) <= 500 else 3)
        tested = np.zeros(len(rows), _PICK)
        for held in (rows[fold::folds] for fold in range(folds)):
            tested[held] = _picks([self._fit(np.delete(rows, held)).rank_typed(held)])
        return tested

    def _guesses(self, picks: Picks, own: int) -> Guesses:
        """The first `own` rows made the track record, and each is judged without its own part of it."""
        record = np.tile(self._record.sum(axis=0), (len(picks), 1))
        record[:own] -= self._record[:own]
        typed, hits, surplus = record.T
        evidence = {
            "chance": picks["chance"],
            "nothing": picks["nothing"],
            "spelling": picks["spelling"],
            "accuracy": np.where(typed > 0, (hits + 1) / (typed + 2), np.nan),
            "surplus": surplus / (typed + 5),
            "suggested": np.full(len(picks), float(self._column.open)),
        }
        return Guesses(
            [self._labels[label] if label >= 0 else None for label in picks["first"].tolist()],
            {name: values.round(4).astype(np.float32) for name, values in evidence.items()},
            [self._doubt(*pick) for pick in picks.tolist()],
        )

    def _doubt(
        self,
        first: int,
        second: int,
        chance: float,
        rival: float,
        nothing: float,
        spelling: float,
        support: float,
    ) -> Reason:
        unlike = self._column.spelled_out and spelling < self._column.spelling.usual / 2 and chance < 0.7
        if first < 0 or nothing > rival or unlike:
            return Reason("new_answer" if self._column.open else "no_choice_fits")
        answer = self._labels[first] or BLANK
        if rival > chance / 5:
            return Reason("two_choices", (answer, self._labels[second] or BLANK))
        return Reason("few_alike" if support else "choice_not_typed", (answer,))


def _picks(rankings: Iterable[Ranking]) -> Picks:
    parts = [np.zeros(0, _PICK)]
    for candidates, chances in rankings:
        rows, listed = np.arange(len(chances)), np.where(candidates.labels >= 0, chances, -1)
        first, second = np.argsort(-listed, axis=1, kind="stable")[:, :2].T
        picks = np.zeros(len(rows), _PICK)
        picks["first"], picks["second"] = candidates.labels[rows, first], candidates.labels[rows, second]
        picks["chance"], picks["rival"] = listed[rows, first].clip(0), listed[rows, second].clip(0)
        picks["nothing"], picks["support"] = chances[:, 0], candidates.counts[rows, first]
        picks["spelling"] = candidates.signs[rows, first, SIGNS.index("cosine")]
        parts.append(picks)
    return np.concatenate(parts)
