"""The method: spans found in the examples, a model of where they stand, and its track record."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

import numpy as np

from wrangler.learners.spans.features import Features
from wrangler.learners.spans.keys import Reals
from wrangler.learners.spans.layout import Layout, by_rule, locate
from wrangler.learners.spans.model import NOTHING, Span, Training
from wrangler.learners.spans.picks import Pick, Picker
from wrangler.learners.spans.tokens import Tokens, batches
from wrangler.learners.spans.usage import Usage
from wrangler.method import Guesses
from wrangler.task import Input, Reason, Task

DIRECTIONS = {
    "span_chance": 1,
    "span_record": 1,
    "span_column": 1,
    "span_examples": 1,
    "span_typical": 1,
    "span_familiar": 1,
    "span_seen": 1,
    "span_blank": 0,
}

_TAUGHT = 0.3
# Characters: of rows handled at once, fitted on, counted for the use of words, and tried unanswered.
_BATCH, _FITTED, _COUNTED, _TRIED = 30_000, 200_000, 200_000, 5_000
_CLEAR = 0.8


def fit(task: Task) -> "Extractor | None":
    """Return None unless most of the answers that are not blank are parts of their rows."""
    known = (*task.examples, *task.taught)
    located = locate(known) if any(example.output for example in known) else None
    return Extractor(task, *located) if located else None


def _first(inputs: Sequence[Input], characters: int) -> Sequence[Input]:
    return next(batches(inputs, characters), ())


class Extractor:
    def __init__(self, task: Task, layout: Layout, spans: Sequence[Sequence[Span]]) -> None:
        self._known = known = (*task.examples, *task.taught)
        self._layout = layout
        self._choices = {choice.casefold(): choice for choice in task.choices}
        self._choices |= {choice: choice for choice in task.choices}
        inputs = [example.input for example in known]
        self._usage = Usage(_first([*task.sample, *inputs], _COUNTED))

        usable = [n for n, places in enumerate(spans) if places]
        used = usable[: len(_first([inputs[n] for n in usable], _FITTED))]
        training = Training(
            Features(Tokens([inputs[n] for n in used]), self._usage), [spans[n] for n in used]
        )
        count = min(len(used), 10 if len(used) <= 30 else 5 if len(used) <= 300 else 3)
        # Rows that were not fitted on are in no fold: the last model, which has seen all the others, tries them.
        self._folds = np.full(len(known), count)
        self._folds[sorted(used, key=lambda n: spans[n] == [NOTHING])] = np.arange(len(used)) % count
        self._trust = np.where(np.arange(len(known)) < len(task.examples), 1, _TAUGHT)
        trust = self._trust[used, None] * (self._folds[used, None] != np.arange(count + 1))
        models = training.fit(trust)
        self._pickers = [
            Picker(model, training, rows > 0) for model, rows in zip(models, trust.T, strict=True)
        ]
        self._picker = self._pickers[-1]

        tried = self._picks(_first(task.sample, _TRIED), self._picker)
        self._column = float(np.mean([_chance(pick, self._picker) for pick in tried])) if tried else np.nan

    @property
    def words(self) -> str:
        return ", ".join(filter(None, ("the part of the row that is like the examples", self._layout.words)))

    def apply(self, inputs: Sequence[Input]) -> Guesses:
        picks = self._picks(inputs, self._picker)
        answers = self._answers(picks, self._picker, self._layout)
        hits, total = self._hits @ self._trust, self._trust.sum()
        return self._guesses(picks, answers, [self._picker] * len(picks), np.full(len(picks), hits), total)

    def trial(self) -> Guesses:
        picks, answers = self._held_out
        hits = self._hits @ self._trust - self._hits * self._trust
        pickers = [self._pickers[fold] for fold in self._folds]
        return self._guesses(picks, answers, pickers, hits, self._trust.sum() - self._trust)

    def rivals(self, input: Input) -> list[str]:
        spans = self._picker.plausible(Features(Tokens([input]), self._usage))
        answers = dict.fromkeys(self._write(spans, self._layout))
        (own,) = self.apply([input]).answers
        return [answer for answer in answers if answer is not None and answer != own]

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        grounds = [reason for features in self._features(inputs) for reason in self._picker.grounds(features)]
        return [r if answer else Reason("span_absent") for r, answer in zip(grounds, answers, strict=True)]

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        """Return a key that rows share when typing one would help to settle the others."""
        return [(pick.before, pick.after, pick.look) for pick in self._picks(inputs, self._picker)]

    def _features(self, inputs: Sequence[Input]) -> Iterator[Features]:
        return (Features(Tokens(batch), self._usage) for batch in batches(inputs, _BATCH))

    def _picks(self, inputs: Sequence[Input], picker: Picker) -> list[Pick]:
        return [pick for features in self._features(inputs) for pick in picker.pick(features)]

    def _write(self, spans: Sequence[str], layout: Layout) -> list[str | None]:
        distinct = list(dict.fromkeys(filter(None, spans)))
        written = [text or None for text in layout.write(distinct)]
        if choices := self._choices:
            written = [text and choices.get(text, choices.get(text.casefold())) for text in written]
        answers = dict(zip(distinct, written, strict=True))
        return [answers.get(span, "") for span in spans]

    def _answers(self, picks: Sequence[Pick], picker: Picker, layout: Layout) -> list[str | None]:
        answers = self._write(["" if _is_blank(pick, picker) else pick.text for pick in picks], layout)
        return answers if picker.blanks else [answer or None for answer in answers]

    @cached_property
    def _held_out(self) -> tuple[list[Pick], list[str | None]]:
        found: dict[int, tuple[Pick, str | None]] = {}
        for fold, picker in enumerate(self._pickers):
            rows = np.flatnonzero(self._folds == fold).tolist()
            picks = self._picks([self._known[n].input for n in rows], picker)
            layout: Layout | None = self._layout
            outputs = {self._known[n].output for n in rows}
            pairs = [pair for pair in self._layout.pairs if pair.output not in outputs]
            if len(pairs) < len(self._layout.pairs):
                layout = by_rule(pairs, [pick.text for pick in picks])
            answers = self._answers(picks, picker, layout) if layout and picker.rows else [None] * len(rows)
            found.update(zip(rows, zip(picks, answers, strict=True), strict=True))
        return [found[n][0] for n in range(len(found))], [found[n][1] for n in range(len(found))]

    @cached_property
    def _hits(self) -> Reals:
        answers = self._held_out[1]
        return np.array([a == example.output for a, example in zip(answers, self._known, strict=True)], float)

    def _guesses(
        self,
        picks: Sequence[Pick],
        answers: list[str | None],
        pickers: Sequence[Picker],
        hits: Reals,
        total: Reals | float,
    ) -> Guesses:
        blank = np.array([answer == "" for answer in answers], bool)
        typical, familiar, seen = np.array([(p.typical, p.familiar, p.seen) for p in picks]).reshape(-1, 3).T
        evidence = {
            "span_chance": list(map(_chance, picks, pickers)),
            "span_record": (hits + 1) / (total + 2),
            "span_column": np.full(len(picks), self._column),
            "span_examples": [picker.rows - picker.blanks for picker in pickers],
            "span_typical": np.where(blank, 1 - typical, typical),
            "span_familiar": np.where(blank, 1 - familiar, familiar),
            "span_seen": np.where(blank, 0, seen),
            "span_blank": blank,
        }
        numbers = {name: np.asarray(values, np.float32) for name, values in evidence.items()}
        return Guesses(answers, numbers, list(map(self._doubt, picks, answers, pickers)))

    def _doubt(self, pick: Pick, answer: str | None, picker: Picker) -> Reason:
        if not pick.text:
            return Reason("span_unlike")
        if answer is None:
            return Reason("span_unlisted" if self._choices else "span_layout", (pick.text,))
        if _chance(pick, picker) < _CLEAR:
            if pick.blank_chance > pick.rival_chance or not answer:
                return Reason("span_or_blank", (pick.text,)) if picker.blanks else Reason("span_unlike")
            return Reason("span_rival", (pick.text, pick.rival))
        if not answer:
            return Reason("span_unlike")
        if pick.familiar < 0.5 and not pick.seen:
            return Reason("span_new_context", (pick.text,))
        return self._column_doubt

    @cached_property
    def _column_doubt(self) -> Reason:
        if self._hits.all():
            return Reason("span_few")
        return Reason("span_record", (f"{self._hits.sum():.0f}", str(len(self._hits))))


def _is_blank(pick: Pick, picker: Picker) -> bool:
    return picker.blanks > 0 and pick.blank_chance > pick.chance


def _chance(pick: Pick, picker: Picker) -> float:
    return pick.blank_chance if _is_blank(pick, picker) else pick.chance
