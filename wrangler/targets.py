"""A table's targets as jobs, and their outcomes as what to write. Both terminal front ends use this."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from wrangler import rules, sheets, words
from wrangler.engine.again import UNPROVEN
from wrangler.engine.job import EARLIER, Job, from_earlier_output, is_empty
from wrangler.engine.plan import OVER_BUDGET
from wrangler.engine.settings import MIN_CONFIDENCE
from wrangler.errors import UsageError
from wrangler.lms.model import LanguageModel
from wrangler.routes.protocol import UNREACHED
from wrangler.storage import first_prompts
from wrangler.task import Answered, Example, Input, Outcome, Reason, Task

NOT_RUN = Reason("not run")
_VETOED = "you marked it rejected"
_PLAIN_MARKS = str.maketrans("“”’‹›×÷−–", "'''<>x/--") | str.maketrans({"→": "->", "…": "..."})


class Target(NamedTuple):
    column: sheets.Column
    job: Job
    terms: str
    """What its answers depend on besides the inputs and the typed rows."""

    def filled(self, rows: Sequence[Outcome]) -> tuple[sheets.Filled, list[Outcome]]:
        """What to write for one outcome a row, and those outcomes as they will then stand.

        A row keeps its answer and flags where the earlier answer stands, and where the run did not reach it.
        """
        rows, kept, is_cut_short = list(rows), set(), False
        for at, earlier in self.column.earlier.items():
            row = rows[at]
            is_unreached = row.reason in (UNREACHED, OVER_BUDGET, NOT_RUN) and earlier.same_input
            if is_unreached or (
                row.route == EARLIER and earlier.is_current(self.terms) and row.value == earlier.value
            ):
                kept.add(at)
                is_cut_short |= is_unreached
                confidence = earlier.confidence
                rows[at] = Outcome(earlier.status, earlier.value, None, confidence, confidence, EARLIER, 0)
        if is_cut_short:
            # The next run has to see that these examples are still new.
            kept |= {at for at in self.column.fresh if rows[at].value == self.column.typed[at]}
        return sheets.Filled(self.column, rows, _note, self.terms, kept), rows

    def proven(self, models: Sequence[LanguageModel]) -> Target:
        """This target, with the answers under marks of version 1 that the journal vouches for."""
        column, job = self.column, self.job
        rows = {job.inputs[at]: at for at, each in _candidates(column).items() if not each.terms}
        if not rows or job.choices:
            return self
        typed = [
            Example(job.inputs[at], column.typed[at]) for at in sorted(column.typed.keys() - column.fresh)
        ]
        examples = [each for each in dict.fromkeys([*job.given, *typed]) if not is_empty(each.input)]
        answers = {cells: column.earlier[at].value for cells, at in rows.items()}
        instruction = (job.instruction or "").strip() or None
        answered = {each.input: each for each in job.answered}
        for model in models:
            for cells in first_prompts.proven(model, answers, examples, instruction):
                answered[cells] = _answered(column, rows[cells], EARLIER)
        return self._replace(job=replace(job, answered=list(answered.values())))


def guessed(
    table: sheets.Table, source: Sequence[str], targets: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The columns to read and to fill, of which either or both were not named."""
    try:
        targets = targets or sheets.filled_together(table, source)
        guess = sheets.guess_columns(table, source, next(iter(targets), None), _follow_a_rule)
    except UsageError as error:
        raise UsageError(
            f"{'--from' if targets else '--to'} is missing. {error.cause}", error.remedy
        ) from None
    return guess.source, list(targets or [guess.target])


def target_of(
    column: sheets.Column,
    instruction: str | None = None,
    choices: tuple[str, ...] = (),
    known: sheets.Known | None = None,
    salt: object = None,
) -> Target:
    """`known` comes from outside the table. `salt` stands for anything else that the answers depend on."""
    given, taught, refused = known or sheets.Known([], [])
    terms = json.dumps([(instruction or "").strip(), choices, sorted(given), salt])
    inputs = column.inputs
    problems = vetoed(inputs, refused | {inputs[at] for at in column.vetoed}, column.typed)
    earlier = {
        inputs[at]: _answered(column, at, EARLIER if each.terms else UNPROVEN)
        for at, each in _candidates(column).items()
        # A mark of version 1 shows no terms, so an instruction may be new.
        if each.is_current(terms) or not (each.terms or instruction)
    }
    job = Job(
        inputs,
        column.row_numbers,
        column.typed,
        column.problems | problems,
        given,
        instruction,
        tuple(column.source_names),
        column.target_name,
        choices,
        [*(each for each in from_earlier_output(taught) if each.input not in earlier), *earlier.values()],
        {inputs[at] for at in column.fresh},
        {inputs[at] for at in column.overruled},
        column.exact,
    )
    return Target(column, job, terms)


def targets_of(
    columns: Sequence[sheets.Column],
    file: Path,
    instructions: Sequence[str] = (),
    lists: Sequence[str] = (),
    examples: Path | None = None,
    encoding: str | None = None,
) -> list[Target]:
    """`instructions` and `lists` are as on the command line, where each may start with its `COLUMN=`."""
    names, found = [column.target_name for column in columns], []
    each_own = zip(
        columns,
        _shared_out(instructions, names, "--instruction"),
        _shared_out(lists, names, "--choices"),
        strict=True,
    )
    for column, instruction, named in each_own:
        if named is not None:
            typed = column.typed.values()
            choices = sheets.read_choices(named, column.target_name, typed, file, column.messages.append)
        elif entries := column.drop_down():
            choices = sheets.cleaned_choices(entries)
            column.messages.append(
                f'"{column.target_name}" has a drop-down list: its {len(choices):,} entries are the choices.'
            )
        else:
            choices = ()
        headers = [*column.source_names, column.target_name]
        known = (
            sheets.read_known(examples, len(headers) - 1, encoding, names=headers, by_name=len(columns) > 1)
            if examples
            else None
        )
        found.append(target_of(column, instruction, choices, known))
    return found


def vetoed(inputs: Sequence[Input], refused: Collection[Input], typed: Collection[int]) -> dict[int, str]:
    """A user who rejects an answer rejects it for every copy of that input."""
    rows = enumerate(inputs if refused else ())
    return {at: _VETOED for at, cells in rows if cells in refused and at not in typed}


def _follow_a_rule(examples: Sequence[Example]) -> bool:
    """Each must follow from the others, since with enough columns some rule fits anything."""
    examples = tuple(dict.fromkeys(examples))
    if len(dict(examples)) < len(examples) or not (rule := rules.fit(Task(examples))):
        return False
    pairs = zip(rule.trial().answers, examples, strict=True)
    tried = [answer == example.output for answer, example in pairs if answer is not None]
    return not rule.exceptions and len(tried) > len(examples) / 2 and all(tried)


def _candidates(column: sheets.Column) -> dict[int, sheets.Earlier]:
    """The earlier answers that may stand. A mark does not cover the digits that a format hides."""
    earlier = {} if column.is_retaught else column.earlier
    return {at: each for at, each in earlier.items() if each.status == "ok" and at not in column.exact}


def _answered(column: sheets.Column, at: int, route: str) -> Answered:
    earlier = column.earlier[at]
    return Answered(column.inputs[at], earlier.value, earlier.confidence or MIN_CONFIDENCE, route)


def _note(outcome: Outcome) -> str:
    """Our own marks must not be what turns a plain ASCII file into one with a byte-order mark."""
    note = words.note(outcome)
    if note.isascii() or not outcome.reason:
        return note
    reason = words.say(outcome.reason)
    return reason.translate(_PLAIN_MARKS) + note.removeprefix(reason)


def _shared_out(values: Sequence[str], names: Sequence[str], option: str) -> list[str | None]:
    """Each target's value: the one given under its name, its place among as many values, or the only one."""
    own: dict[int, str] = {}
    plain = []
    for value in values:
        name, mark, rest = value.partition("=")
        if mark and (position := sheets.find_column(names, name)) is not None:
            own[position] = rest
        elif mark and option == "--choices" and (near := sheets.nearest(name, names, cutoff=0.75)):
            raise UsageError(f'{option} names "{name}", which no --to does.', f'Did you mean "{near}"?')
        else:
            plain.append(value)
    if len(plain) == len(names) and not own:
        return list(plain)
    if len(plain) > 1 and (len(names) > 1 or option == "--choices"):
        raise UsageError(
            f"It is not clear which --to each {option} is for.",
            f'Start each with its column, as in "{names[0]}=…".',
        )
    return [own.get(position, plain[-1] if plain else None) for position in range(len(names))]
