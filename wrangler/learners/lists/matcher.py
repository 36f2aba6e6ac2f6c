"""The method that picks each row's answer from a list."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wrangler.learners.lists.candidates import SIGNS
from wrangler.learners.lists.column import Column, Rows
from wrangler.learners.lists.encoder import Encoder
from wrangler.learners.lists.grams import Floats, Indexes, best
from wrangler.learners.lists.model import MOST_TYPED, Model, Ranking, read_task
from wrangler.learners.lists.ranker import shipped
from wrangler.method import Guesses
from wrangler.task import BLANK, Input, Reason, Task

_BATCH = 250


class Picks(NamedTuple):
    """Each row's two likeliest labels, with -1 for want of one, and the evidence for the first."""

    first: Indexes
    second: Indexes
    evidence: dict[str, Floats]


class Matcher:
    def __init__(self, task: Task, choices: Sequence[str], encoder: Encoder | None) -> None:
        self._column, self._typed = read_task(task, choices, encoder)
        self._labels = self._column.labels
        self._beyond = [example.input for example in (*task.examples, *task.taught)[MOST_TYPED:]]
        self._prior = shipped()[self._column.prior]
        self._model = Model(self._column, self._typed, np.arange(len(self._typed.labels)), self._prior)
        self._tested = self._cross_validate()
        self._hits = (self._tested.first == self._typed.labels) & (self._typed.labels >= 0)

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
        return self._guesses(self._pick(inputs), np.zeros((len(inputs), 0)))

    def trial(self) -> Guesses:
        picks = _join([self._tested, self._pick(self._beyond)])
        return self._guesses(picks, self._record())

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
            likeness = sum(rows.likeness.values()) / len(rows.likeness)
            alike = best(np.maximum(likeness, 1e-3) * (self._typed.labels == labels[:, None]), 2)
            for n, label in enumerate(labels):
                texts = tuple(", ".join(self._column.typed[row]) for row in alike[n] if row >= 0)
                named = max(spelled["cosine"][n], spelled["name_covered"][n] ** 2)
                if texts and named < max(likeness[n, alike[n, 0]], 0.3):
                    reasons.append(Reason("like_two_rows" if len(texts) > 1 else "like_a_row", texts))
                else:
                    reasons.append(Reason("closest_choice", (answers[len(reasons)] or BLANK,)))
        return reasons

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        """A key that rows share when typing one would help to settle the others."""
        return list(self._pick(inputs).first.tolist())

    def _batches(self, inputs: Sequence[Input]) -> Iterator[Rows]:
        for start in range(0, len(inputs), _BATCH):
            yield self._column.read(inputs[start : start + _BATCH])

    def _pick(self, inputs: Sequence[Input]) -> Picks:
        return _join([_picks(self._model.rank(rows)) for rows in self._batches(inputs)])

    def _cross_validate(self) -> Picks:
        rows = np.arange(len(self._typed.labels))
        folds = min(len(rows), 10 if len(rows) <= 60 else 5 if len(rows) <= 500 else 3)
        held = [rows[fold::folds] for fold in range(folds)]
        picks = _join(
            [
                _picks(Model(self._column, self._typed, np.delete(rows, out), self._prior).rank_typed(out))
                for out in held
            ]
        )
        order = np.argsort(rows % max(folds, 1), kind="stable").argsort()
        return Picks(
            picks.first[order], picks.second[order], {k: v[order] for k, v in picks.evidence.items()}
        )

    def _record(self) -> Floats:
        """For each typed row: its weight, and that times its hit, its error and its boldness."""
        chance = self._tested.evidence["chance"]
        return self._typed.weights[:, None] * np.column_stack(
            [chance * 0 + 1, self._hits, self._hits - chance]
        )

    def _guesses(self, picks: Picks, own: Floats) -> Guesses:
        """`own` is the part of the track record that each of the first rows made, and must not see."""
        record = np.tile(self._record().sum(axis=0), (len(picks.first), 1))
        record[: len(own), : own.shape[1]] -= own
        typed, hits, surplus = record.T
        evidence = picks.evidence | {
            "typed": typed,
            "accuracy": np.where(typed > 1e-9, (hits + 1) / (typed + 2), np.nan),
            "surplus": surplus / (typed + 5),
            "suggested": np.full(len(typed), float(self._column.open)),
        }
        return Guesses(
            [self._labels[label] if label >= 0 else None for label in picks.first.tolist()],
            {name: values.round(4).astype(np.float32) for name, values in evidence.items()},
            [self._doubt(picks, row) for row in range(len(typed))],
        )

    def _doubt(self, picks: Picks, row: int) -> Reason:
        chance, lead, nothing = (picks.evidence[name][row] for name in ("chance", "lead", "nothing"))
        if picks.first[row] < 0 or nothing > chance - lead:
            return Reason("new_answer" if self._column.open else "no_choice_fits")
        first, second = (self._labels[label[row]] or BLANK for label in (picks.first, picks.second))
        if chance - lead > 0.1:
            return Reason("two_choices", (first, second))
        return Reason("few_alike" if picks.evidence["support"][row] else "choice_not_typed", (first,))


_OF_THE_PICK = {"spelling": "cosine", "covered": "name_covered", "near": "near_letters"}
_EVIDENCE = ("chance", "lead", "nothing", "support", "shift", *_OF_THE_PICK)


def _picks(ranking: Ranking) -> Picks:
    candidates, rows = ranking.candidates, np.arange(len(ranking.chances))
    chances = np.where(candidates.labels >= 0, ranking.chances, -1)
    first, second = np.argsort(-chances, axis=1, kind="stable")[:, :2].T
    chance = chances[rows, first].clip(0)
    evidence = {
        "chance": chance,
        "lead": chance - chances[rows, second].clip(0),
        "nothing": ranking.chances[:, 0],
        "support": candidates.counts[rows, first],
        "shift": np.full(len(rows), ranking.shift),
        **{name: candidates.signs[rows, first, SIGNS.index(sign)] for name, sign in _OF_THE_PICK.items()},
    }
    return Picks(candidates.labels[rows, first], candidates.labels[rows, second], evidence)


def _join(parts: list[Picks]) -> Picks:
    none = np.zeros(0, np.int64)
    return Picks(
        np.concatenate([none, *(part.first for part in parts)]),
        np.concatenate([none, *(part.second for part in parts)]),
        {name: np.concatenate([np.zeros(0), *(part.evidence[name] for part in parts)]) for name in _EVIDENCE},
    )
