"""From a column's rows to a task and its distinct inputs, and from their outcomes back to the rows."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, repeat
from operator import not_

from wrangler.choices import Choices
from wrangler.engine.sampling import sample
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.errors import UsageError, WranglerError
from wrangler.routes.protocol import Rung
from wrangler.task import BLANK, RULES, Answered, Example, Input, Outcome, Reason, Task, scatter

EARLIER = "an earlier run"
"""The route of an answer that was read from an output."""

_EMPTY = Outcome("empty")
_COPY = Reason("copy of an example")


@dataclass(frozen=True)
class Job:
    """One column to fill. Rows are positions in `inputs`."""

    inputs: Sequence[Input]
    row_names: Sequence[object]
    """What the user calls each row: its number in the sheet, or its index in the frame."""
    typed: Mapping[int, str]
    problems: Mapping[int, str] = field(default_factory=dict)
    given: Sequence[Example] = ()
    """Examples from outside the column."""
    instruction: str | None = None
    sources: tuple[str, ...] = ()
    target: str = ""
    choices: tuple[str, ...] = ()
    answered: Sequence[Answered] = ()
    """What earlier runs answered."""
    fresh: Collection[Input] = ()
    """The inputs of the examples that those runs did not have."""
    overruled: Collection[Input] = ()
    """The inputs whose earlier answer is one that the user has just replaced in another row."""
    exact: Mapping[int, Input] = field(default_factory=dict)
    """For rows whose number format hides digits, the input with all of them."""
    learns: bool = True
    """False where a recipe is applied: a typed row then keeps its answer and teaches nothing."""

    @cached_property
    def examples(self) -> dict[Input, str]:
        """Every example, once."""
        sources = [(f"example {n + 1} of those given", *example) for n, example in enumerate(self.given)]
        sources += [
            (f"row {self.row_names[n]}", self.inputs[n], self.typed[n])
            for n in sorted(self.typed)
            if self.learns and n not in self.problems
        ]
        found: dict[Input, tuple[str, str]] = {}
        for place, cells, typed in sources:
            if is_empty(cells):
                continue
            output = self._list.spelling(typed) or typed if self.choices else typed
            first_place, first = found.setdefault(cells, (place, output))
            if first != output:
                raise WranglerError(
                    f"The examples contradict each other: for {' | '.join(cells)!r}, {first_place} says "
                    f"{first or BLANK!r} and {place} says {output or BLANK!r}.",
                    "Change or clear one of them, or add the source column that tells them apart.",
                )
        return {cells: output for cells, (_, output) in found.items()}

    @cached_property
    def off_list(self) -> dict[Input, str]:
        """The examples that are not among the choices. They stay in their cells and teach nothing."""
        listed = self.examples.items() if self.choices else ()
        return {cells: output for cells, output in listed if output and self._list.spelling(output) is None}

    @cached_property
    def counts(self) -> dict[Input, int]:
        """Each distinct input to fill, with its number of rows."""
        counts = dict(Counter(self.inputs))
        for row in {*self.problems, *self.typed}:
            counts[self.inputs[row]] -= 1
            if not counts[self.inputs[row]]:
                del counts[self.inputs[row]]
        empty = compress(counts, map(not_, map(str.strip, map("".join, counts))))
        for cells in [*empty, *counts.keys() & self.examples.keys()]:
            del counts[cells]
        return counts

    @cached_property
    def copies(self) -> dict[Input, list[int]]:
        """The rows of each input that is not empty; a typed row leads its copies."""
        found: dict[Input, list[int]] = {}
        for row, cells in enumerate(self.inputs):
            found.setdefault(cells, []).append(row)
        for row in self.typed:
            found[self.inputs[row]].sort(key=lambda copy: copy not in self.typed)
        return {cells: rows for cells, rows in found.items() if not is_empty(cells)}

    @property
    def is_taught(self) -> bool:
        return bool(self.examples or (self.instruction or "").strip() or self.choices)

    def task(self, rungs: Sequence[Rung]) -> Task:
        examples = [Example(*pair) for pair in self.examples.items() if pair[0] not in self.off_list]
        return Task(
            tuple(sorted(examples, key=lambda example: (scatter(example.input), example))),
            sample(list(self.counts), rungs),
            (self.instruction or "").strip() or None,
            self.sources,
            self.target,
            self.choices,
        )

    def taught(self, answers: Mapping[Input, str]) -> Job:
        """This job with more answers typed. Each replaces any other for its input."""
        typed = {row: answers.get(self.inputs[row], answer) for row, answer in self.typed.items()}
        typed |= {self.copies[cells][0]: answer for cells, answer in answers.items()}
        given = [pair for pair in self.given if pair.input not in answers]
        job = replace(self, typed=typed, given=given, fresh={*self.fresh, *answers})
        # The same rows, and finding them takes a pass over the column.
        vars(job)["copies"] = self.copies
        return job

    def part(self, rows: Sequence[int]) -> Job:
        """Only these rows, with all the examples."""
        typed, problems = (
            {n: marks[row] for n, row in enumerate(rows) if row in marks}
            for marks in (self.typed, self.problems)
        )
        return replace(
            self,
            inputs=[self.inputs[row] for row in rows],
            row_names=rows,
            typed=typed,
            problems=problems,
            given=[Example(*pair) for pair in self.examples.items()],
            exact={n: self.exact[row] for n, row in enumerate(rows) if row in self.exact},
        )

    def exactly(self) -> Job:
        """This job on the numbers as they are stored."""
        inputs = [self.exact.get(row, cells) for row, cells in enumerate(self.inputs)]
        return replace(self, inputs=inputs, exact={})

    def require_teaching(self) -> None:
        if not self.is_taught:
            raise UsageError(
                f"There are no examples and no instruction for {self.target or 'the column'}.",
                "Type a few answers into the target column, or give examples, choices or an instruction.",
            )

    def spread(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """One outcome for each row, from one for each distinct input. Copies of a row cost nothing."""
        if len(outcomes) == len(self.inputs):
            return list(outcomes)
        by_input = dict(zip(self.counts, outcomes, strict=True))
        for cells, output in self.examples.items():
            by_input[cells] = Outcome("ok", output, _COPY, 1.0, 1.0, RULES, 0)
        for cells, output in self.off_list.items():
            by_input[cells] = Outcome("rejected", reason=Reason("off the list", (output,)), guess=output)
        rows = list(map(by_input.get, self.inputs, repeat(_EMPTY)))
        for row, problem in self.problems.items():
            rows[row] = refused(problem)
        for row, output in self.typed.items():
            rows[row] = Outcome("example", output)
        paid = set()
        for row in [row for row, outcome in enumerate(rows) if outcome.cost != 0]:
            if self.inputs[row] in paid:
                rows[row] = rows[row]._replace(cost=0.0)
            paid.add(self.inputs[row])
        return rows

    @cached_property
    def _list(self) -> Choices:
        return Choices(self.choices)


def refused(problem: str) -> Outcome:
    """A row that cannot be read or written."""
    return Outcome("rejected", reason=Reason("problem", (problem,)))


def is_empty(cells: Input) -> bool:
    return not "".join(cells).strip()


def from_earlier_output(answers: Sequence[Example]) -> list[Answered]:
    """Ok cells of another table. How sure each was is not kept, so each counts as barely ok."""
    return [Answered(cells, value, MIN_CONFIDENCE, EARLIER) for cells, value in answers]
