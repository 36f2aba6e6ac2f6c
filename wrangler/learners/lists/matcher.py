"""The method that picks each row's answer from a list."""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from wrangler.learners.lists.encoder import Encoder
from wrangler.learners.lists.grams import Indexes, best, sizes_of
from wrangler.learners.lists.model import MOST_TYPED, PICK, Model, Picks, read_task
from wrangler.learners.lists.ranker import shipped
from wrangler.routes.method import Guesses, numbers
from wrangler.task import BLANK, Input, Reason, Task

_BATCH_LETTERS, _LEAST_LETTERS = 100_000, 100


class Matcher:
    def __init__(self, task: Task, choices: Sequence[str], encoder: Encoder | None) -> None:
        self._column, self._typed = read_task(task, choices, encoder)
        self._labels = self._column.labels
        self._beyond = [example.input for example in (*task.examples, *task.taught)[MOST_TYPED:]]
        self._model = self._fit(np.arange(len(self._typed.labels)))
        self._tested = self._cross_validate()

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
        return self._guesses(self._pick(inputs))

    def trial(self) -> Guesses:
        return self._guesses(np.concatenate([self._tested, self._pick(self._beyond)]))

    def rivals(self, input: Input) -> list[str]:
        candidates, (chances,), (order,) = self._model.rank(self._column.read([input]))
        likely = (candidates.labels[0] >= 0) & (chances > chances[order[0]] / 50)
        return [self._labels[candidates.labels[0, place]] for place in order[1:5] if likely[place]]

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        closest = {answer: Reason("closest_choice", (answer or BLANK,)) for answer in set(answers)}
        reasons, wanted = [closest[answer] for answer in answers], self._column.numbers(answers)
        # Only an answer that was typed can have come from a typed row.
        typed = np.flatnonzero(np.isin(wanted, self._typed.labels))
        for batch in (typed[each] for each in _batches([inputs[row] for row in typed.tolist()])):
            rows, labels = self._column.read([inputs[row] for row in batch]), wanted[batch]
            spelled = self._column.spelling.signs(rows.spelled, np.arange(len(labels)), labels)
            named = np.maximum(spelled["cosine"], spelled["name_whole"])
            likeness = np.mean(list(rows.likeness.values()), axis=0).clip(1e-3)
            for row, alike in enumerate(best(likeness * (self._typed.labels == labels[:, None]), 2)):
                if named[row] < max(likeness[row, alike[0]], 0.3):
                    texts = tuple(", ".join(self._column.typed[each]) for each in alike if each >= 0)
                    reasons[batch[row]] = Reason("like_two_rows" if len(texts) > 1 else "like_a_row", texts)
        return reasons

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        """Rows that lean to the same answer: typing one of them helps to settle the others."""
        return list(self._pick(inputs)["first"].tolist())

    def _fit(self, kept: Indexes) -> Model:
        return Model(self._column, self._typed, kept, shipped()[self._column.prior])

    def _pick(self, inputs: Sequence[Input]) -> Picks:
        picks = (self._model.pick(self._column.read(inputs[batch])) for batch in _batches(inputs))
        return np.concatenate([np.zeros(0, PICK), *picks])

    def _cross_validate(self) -> Picks:
        rows = np.arange(len(self._typed.labels))
        folds = len(rows) if len(rows) <= 10 else 5 if len(rows) <= 500 else 3
        tested = np.zeros(len(rows), PICK)
        for held in (rows[fold::folds] for fold in range(folds)):
            tested[held] = self._fit(np.delete(rows, held)).pick_typed(held)
        return tested

    def _guesses(self, picks: Picks) -> Guesses:
        evidence = {name: picks[name].round(4) for name in ("chance", "missing", "lead", "peers", "share")}
        evidence["suggested"] = np.full(len(picks), float(self._column.open))
        # 0 where spelling is enough, 1 with the encoder, and 2 where it is wanted and missing.
        by_meaning = self.wants_encoder * (1 if self._column.meaning else 2)
        evidence["by_meaning"] = np.full(len(picks), by_meaning)
        return Guesses(
            [self._labels[label] if label >= 0 else None for label in picks["first"].tolist()],
            {name: numbers(values) for name, values in evidence.items()},
            self._doubts(picks),
        )

    def _doubts(self, picks: Picks) -> list[Reason | None]:
        column, chance, rival = self._column, picks["chance"], picks["rival"]
        unlike = column.spelled_out & (picks["spelling"] < column.spelling.usual / 2) & (chance < 0.7)
        unfit = (picks["first"] < 0) | (np.maximum(picks["nothing"], picks["missing"]) > rival) | unlike
        torn = ~unfit & (rival > chance / 5)

        @cache
        def doubt(first: int, second: int, is_typed: bool) -> Reason:
            if first < 0:
                return Reason("new_answer" if column.open else "no_choice_fits")
            answer = self._labels[first] or BLANK
            if second >= 0:
                return Reason("two_choices", (answer, self._labels[second] or BLANK))
            return Reason("few_alike" if is_typed else "choice_not_typed", (answer,))

        parts = np.where(unfit, -1, picks["first"]), np.where(torn, picks["second"], -1), picks["support"] > 0
        return list(map(doubt, *(part.tolist() for part in parts), strict=True))


def _batches(inputs: Sequence[Input]) -> list[slice]:
    """Fewer rows where they are long, since memory grows with their words."""
    batches = sizes_of(list(map("".join, inputs))).clip(_LEAST_LETTERS).cumsum() // _BATCH_LETTERS
    starts = np.flatnonzero(np.diff(batches, prepend=-1)).tolist()
    return [slice(*ends) for ends in pairwise([*starts, len(inputs)])]
