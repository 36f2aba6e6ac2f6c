"""The method: spans found in the examples, a model of where they stand, and its evidence."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from wrangler.learners.spans.features import Features
from wrangler.learners.spans.grounds import grounds
from wrangler.learners.spans.layout import Layout
from wrangler.learners.spans.model import NOTHING, Model, Span
from wrangler.learners.spans.picks import Pick, pick, plausible
from wrangler.learners.spans.record import Record, Tried
from wrangler.learners.spans.tokens import Tokens, batches
from wrangler.learners.spans.training import Training
from wrangler.learners.spans.usage import Usage
from wrangler.routes.method import Guesses
from wrangler.task import Input, Reason, Task

_TAUGHT = 0.3
# In characters: the rows handled at once, and those that are fitted on or counted.
_BATCH, _STUDIED = 30_000, 200_000
_CLEAR = 0.8
_QUOTED = 60


class Extractor:
    def __init__(self, task: Task, layout: Layout, spans: Sequence[Sequence[Span]]) -> None:
        known = (*task.examples, *task.taught)
        inputs = [example.input for example in known]
        trust = np.where(np.arange(len(known)) < len(task.examples), 1, _TAUGHT)
        self._layout = layout
        self._choices = {
            key: choice for fold in (str.casefold, str) for choice in task.choices for key in [fold(choice)]
        }
        self._usage = Usage(next(batches([*task.sample, *inputs], _STUDIED)))

        used = [n for n, places in enumerate(spans) if places]
        tokens = Tokens(next(batches([inputs[n] for n in used], _STUDIED)))
        del used[len(tokens.firsts) :]
        count = min(len(used), 10 if len(used) <= 30 else 5 if len(used) <= 300 else 3)
        # The last model is fitted on every fold. It is also the one to try the rows that are in none.
        folds = np.full(len(known), count)
        folds[sorted(used, key=lambda n: spans[n] == [NOTHING])] = np.arange(len(used)) % count
        training = Training(Features(tokens, self._usage), [spans[n] for n in used])
        models = training.fit(trust[used, None] * (folds[used, None] != np.arange(count + 1)))
        self._model = models[-1]

        picks: dict[int, Pick] = {}
        for fold, model in enumerate(models):
            rows = np.flatnonzero(folds == fold).tolist()
            picks.update(zip(rows, self._picks([inputs[n] for n in rows], model), strict=True))
        self._tried = [picks[n] for n in range(len(known))]
        outputs = [example.output for example in known]
        self._written = layout.write_unseen([p.span for p in self._tried], outputs)
        self._record = Record(
            [
                Tried(p.span, answer, p.chance, output, weight, bool(places))
                for p, answer, output, weight, places in zip(
                    self._tried, self._written, outputs, trust.tolist(), spans, strict=True
                )
            ]
        )

    @property
    def words(self) -> str:
        return ", ".join(filter(None, ("the part of the row that is like the examples", self._layout.words)))

    def apply(self, inputs: Sequence[Input]) -> Guesses:
        picks = self._picks(inputs, self._model)
        return self._guesses(picks, self._layout.write([p.span for p in picks]), known=False)

    def trial(self) -> Guesses:
        guesses = self._guesses(self._tried, self._written, known=True)
        for row in self._record.untested:
            guesses.answers[row] = None
        return guesses

    def rivals(self, input: Input) -> list[str]:
        spans = plausible(self._model, Features(Tokens([input]), self._usage))
        answers = dict.fromkeys(map(self._listed, self._layout.write(spans)))
        (own,) = self.apply([input]).answers
        return [answer for answer in answers if answer is not None and answer != own]

    def explain(self, inputs: Sequence[Input], answers: Sequence[str]) -> list[Reason]:
        reasons = [reason for features in self._features(inputs) for reason in grounds(self._model, features)]
        return [r if answer else Reason("span_absent") for r, answer in zip(reasons, answers, strict=True)]

    def kinds(self, inputs: Sequence[Input]) -> list[Hashable]:
        """Return a key that rows share when typing one would help to settle the others."""
        return [p.kind for p in self._picks(inputs, self._model)]

    def _features(self, inputs: Sequence[Input]) -> Iterator[Features]:
        return (Features(Tokens(batch), self._usage) for batch in batches(inputs, _BATCH))

    def _picks(self, inputs: Sequence[Input], model: Model) -> list[Pick]:
        return [p for features in self._features(inputs) for p in pick(model, features)]

    def _listed(self, answer: str | None) -> str | None:
        if not answer or not self._choices:
            return answer
        return self._choices.get(answer, self._choices.get(answer.casefold()))

    def _guesses(self, picks: Sequence[Pick], written: Sequence[str | None], known: bool) -> Guesses:
        answers, signs = [], []
        doubts: list[Reason | None] = []
        for n, (p, text) in enumerate(zip(picks, written, strict=True)):
            spelled, share = self._record.spell(p.span, text, n if known else None)
            answer = self._listed(spelled) if p.examples and not p.altered else None
            answers.append(answer)
            doubts.append(self._doubt(p, spelled, answer, share))
            rewritten = (answer != p.span) * (2 if self._layout.pairs else 1)
            signs.append(
                (
                    p.chance * share,
                    p.rival_chance,
                    p.examples,
                    p.typical,
                    p.familiar,
                    p.seen,
                    not p.span,
                    rewritten,
                )
            )
        names = ("chance", "rival", "examples", "typical", "familiar", "seen", "blank", "rewritten")
        columns = dict(zip(names, np.array(signs).reshape(-1, len(names)).T, strict=True))
        columns["record"], columns["surprise"] = self._record.rates(each_without_itself=known)
        evidence = {
            f"span_{name}": np.full(len(picks), values, np.float32) for name, values in columns.items()
        }
        return Guesses(answers, evidence, doubts)

    def _doubt(self, p: Pick, spelled: str | None, answer: str | None, share: float) -> Reason:
        if not p.examples:
            return Reason("span_unlike")
        if p.altered:
            return _quoting("span_altered", p.span)
        if answer is None:
            return _quoting("span_unlisted", spelled) if spelled else _quoting("span_layout", p.span)
        if p.chance < _CLEAR and p.rival:
            return _quoting("span_rival", p.span, p.rival) if p.span else _quoting("span_or_blank", p.rival)
        if p.chance < _CLEAR and self._model.blanks:
            return _quoting("span_or_blank", p.span)
        if p.chance < _CLEAR or not answer:
            return Reason("span_unlike")
        if share < _CLEAR:
            return _quoting("span_respelled", p.span)
        if p.familiar < 0.5 and not p.seen:
            return _quoting("span_new_context", p.span)
        if self._record.hits < self._record.size:
            return Reason("span_record", (str(self._record.hits), str(self._record.size)))
        return Reason("span_few")


def _quoting(code: str, *texts: str) -> Reason:
    half = _QUOTED // 2
    return Reason(code, tuple(t if len(t) <= _QUOTED else f"{t[:half]}…{t[-half:]}" for t in texts))
