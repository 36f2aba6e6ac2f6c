"""From a column's rows to a task of distinct inputs, and from their outcomes back to the rows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from wrangler.errors import UsageError, WranglerError
from wrangler.task import BLANK, RULES, Example, Input, Open, Outcome

_EMPTY = Outcome("empty")


@dataclass(frozen=True)
class Job:
    inputs: Sequence[Input]
    labels: Sequence[object]
    """What the user calls each row: its number in the sheet, or its index in the frame."""
    typed: Mapping[int, str]
    problems: Mapping[int, str] = field(default_factory=dict)
    given: Sequence[Example] = ()
    """Examples from outside the column."""
    instruction: str | None = None

    @cached_property
    def answers(self) -> dict[Input, str]:
        """Every example, once."""
        sources = [(f"example {n + 1} of those given", *example) for n, example in enumerate(self.given)]
        sources += [
            (f"row {self.labels[n]}", self.inputs[n], self.typed[n])
            for n in sorted(self.typed)
            if n not in self.problems
        ]
        found: dict[Input, tuple[str, str]] = {}
        for place, cells, output in sources:
            if _is_empty(cells):
                continue
            first_place, first = found.setdefault(cells, (place, output))
            if first != output:
                raise WranglerError(
                    f"The examples contradict each other: for {' | '.join(cells)!r}, {first_place} says "
                    f"{first or BLANK!r} and {place} says {output or BLANK!r}.",
                    "Change or clear one of them, or add the source column that tells them apart.",
                )
        return {cells: output for cells, (_, output) in found.items()}

    @cached_property
    def task(self) -> Open:
        counts = Counter(self.inputs)
        counts.subtract(self.inputs[row] for row in self.problems)
        inputs = [
            cells
            for cells, count in counts.items()
            if count and cells not in self.answers and not _is_empty(cells)
        ]
        examples = tuple(Example(*pair) for pair in self.answers.items())
        return Open(
            examples, inputs, [counts[cells] for cells in inputs], (self.instruction or "").strip() or None
        )

    @cached_property
    def copies(self) -> dict[Input, list[int]]:
        """The rows of each input that is not empty; a typed row leads its copies."""
        found: dict[Input, list[int]] = {}
        for row, cells in enumerate(self.inputs):
            found.setdefault(cells, []).append(row)
        for row in self.typed:
            found[self.inputs[row]].sort(key=lambda copy: copy not in self.typed)
        return {cells: rows for cells, rows in found.items() if not _is_empty(cells)}

    @property
    def is_taught(self) -> bool:
        return bool(self.task.examples or self.task.instruction)

    def taught(self, answers: Mapping[Input, str]) -> "Job":
        """This job with more answers typed. Each replaces any other for its input."""
        typed = {row: answers.get(self.inputs[row], answer) for row, answer in self.typed.items()}
        typed |= {self.copies[cells][0]: answer for cells, answer in answers.items()}
        job = replace(self, typed=typed, given=[pair for pair in self.given if pair.input not in answers])
        # The same rows, and finding them takes a pass over the column.
        vars(job)["copies"] = self.copies
        return job

    def part(self, rows: Sequence[int]) -> "Job":
        """Only these rows, with all the examples."""
        typed, problems = (
            {n: marks[row] for n, row in enumerate(rows) if row in marks}
            for marks in (self.typed, self.problems)
        )
        return Job(
            [self.inputs[row] for row in rows], rows, typed, problems, self.task.examples, self.instruction
        )

    def require_teaching(self) -> None:
        if not self.is_taught:
            raise UsageError(
                "There are no examples and no instruction.",
                "Type a few answers into the target column, or give --examples or --instruction.",
            )

    def spread(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        """One outcome for each row, from one for each of the task's inputs. Copies of a row cost nothing."""
        by_input = dict(zip(self.task.inputs, outcomes, strict=True))
        for cells, output in self.answers.items():
            by_input[cells] = Outcome("ok", output, "same input as an example", 1.0, 1.0, RULES, 0)
        rows = [by_input.get(cells, _EMPTY) for cells in self.inputs]
        for row, problem in self.problems.items():
            rows[row] = Outcome("rejected", note=problem)
        for row, output in self.typed.items():
            rows[row] = Outcome("example", output)
        paid = set()
        for row in [row for row, outcome in enumerate(rows) if outcome.cost != 0]:
            if self.inputs[row] in paid:
                rows[row] = rows[row]._replace(cost=0.0)
            paid.add(self.inputs[row])
        return rows


def _is_empty(cells: Input) -> bool:
    return not "".join(cells).strip()
