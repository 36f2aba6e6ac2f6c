"""One recipe on several files, under one budget. A file that fails does not stop the others."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from wrangler import display, sheets
from wrangler.assessor.store import load_assessor
from wrangler.cli import finishing, opening
from wrangler.cli.reports import dry_run, summary
from wrangler.cli.supervision import Supervisor
from wrangler.cli.terminal import complain, print_json, tell
from wrangler.costs import Budget, BudgetSpent
from wrangler.engine import flow, recipe
from wrangler.engine.plan import Plan
from wrangler.engine.run import Result, fill
from wrangler.engine.settings import MIN_CONFIDENCE, Settings
from wrangler.errors import UsageError, WranglerError
from wrangler.ladder import build_ladder, recipe_ladder
from wrangler.storage.recipes import HOLDS_CELLS, check_place, write_recipe
from wrangler.targets import Target, target_of


class Reading(NamedTuple):
    sheet: str | None
    header_row: int | None
    encoding: str | None
    separator: str | None


class Writing(NamedTuple):
    output: Path | None
    in_place: bool
    force: bool
    flags: sheets.FlagChoice


class Applying:
    def __init__(
        self,
        stored: recipe.Recipe,
        models: str | None,
        settings: Settings,
        reading: Reading,
        yes: bool,
        json: bool,
    ) -> None:
        self.stored, self.settings, self.reading, self.yes, self.json = stored, settings, reading, yes, json
        self.ladder = recipe_ladder(stored.models) if models is None else build_ladder(models.split(","))
        self.assessor = load_assessor()
        self.rungs = self.ladder.rungs(self.assessor)
        self.fitted = [recipe.load(column, self.rungs, self.assessor) for column in stored.columns]
        tell(*self.ladder.messages)
        if settings.min_confidence < MIN_CONFIDENCE:
            tell(
                f"Cells are marked ok from a confidence of {settings.min_confidence:g}, not the usual {MIN_CONFIDENCE}."
            )

    def estimate(self, files: Sequence[Path]) -> None:
        plans = [plan for file in files for plan in self._plans(self._open(file, "all")[1])]
        dry_run.show(plans, self.json)

    def run(self, files: Sequence[Path], writing: Writing, save_recipe: Path | None) -> None:
        outputs = _outputs(files, writing.output)
        if save_recipe:
            self._learn(files, save_recipe)
        budget, documents, errors = Budget(self.settings.budget), [], []
        with Supervisor(self.yes, self.settings.budget) as supervisor:
            for file, output in zip(files, outputs, strict=True):
                try:
                    finished, path = self._fill(file, writing, output, supervisor, budget)
                except (WranglerError, OSError) as error:
                    if len(files) == 1:
                        raise
                    complain(error)
                    errors.append(file.name)
                    continue
                if self.json and len(files) > 1:
                    documents.append(summary.document(finished, path))
                else:
                    summary.show(finished, path, self.json)
                results: list[Result] = [each.result for each in finished]
                if file is files[-1] or not all(
                    isinstance(each.stopped, BudgetSpent | None) for each in results
                ):
                    break
                errors += [file.name] * any(each.stopped for each in results)
            else:
                results = []
        if documents:
            print_json({"files": documents})
        finishing.raise_any_stop(results)
        if errors:
            cause = (
                f"{display.plural(len(errors), 'file')} of {len(files)} did not finish: {', '.join(errors)}."
            )
            raise WranglerError(cause, "See why above, and run again on those.")

    def _fill(
        self, file: Path, writing: Writing, output: Path | None, supervisor: Supervisor, budget: Budget
    ) -> tuple[list[summary.Finished], Path]:
        table, targets = self._open(file, writing.flags)
        if output and output.is_dir():
            output = output / sheets.beside(table.origin).name
        destination = sheets.destination(table, output, in_place=writing.in_place, force=writing.force)
        opening.tell_messages(targets)

        plans = flow.equipped(lambda: self._plans(targets), supervisor.consent, tell)
        unlearned = sum(
            plan.assessment.job.examples.get(target.job.inputs[row]) != answer
            for plan, target in zip(plans, targets, strict=True)
            for row, answer in target.job.typed.items()
        )
        if unlearned:
            tell(f"{display.plural(unlearned, 'typed cell')} kept. To learn from them, add --save-recipe.")
        results = fill(plans, supervisor.consent, supervisor.watch, budget)
        supervisor.pause()
        return finishing.write(targets, plans, results, destination, self.yes), destination.path

    def _open(self, file: Path, flags: sheets.FlagChoice) -> tuple[sheets.Table, list[Target]]:
        tasks = [column.task for column in self.stored.columns]
        sources, names = tasks[0].sources, [task.target for task in tasks]
        table = sheets.open_table(file, wanted=[*sources, *names], **self.reading._asdict())
        # A header that happens to be a letter must not find another file's column by its place.
        for name in sources if table.header_row else ():
            if sheets.find_column(table.headers, name) is None:
                error = sheets.unknown_column(name, table.headers)
                raise UsageError(f"{file.name}: {error.cause}", error.remedy)
        columns = table.columns(sources, names, flags)
        return table, [
            target_of(
                column, task.instruction, task.choices, salt=hashlib.sha256(repr(task).encode()).hexdigest()
            )
            for column, task in zip(columns, tasks, strict=True)
        ]

    def _plans(self, targets: Sequence[Target]) -> list[Plan]:
        pairs = zip(self.fitted, targets, strict=True)
        return [flow.plan_applying(fitted, target.job, self.settings) for fitted, target in pairs]

    def _learn(self, files: Sequence[Path], path: Path) -> None:
        check_place(path)
        before = sum(len(column.task.examples) for column in self.stored.columns)
        for file in files:
            pairs = zip(self.fitted, self._open(file, "all")[1], strict=True)
            self.fitted = [
                recipe.fold(each.recipe, target.job, self.rungs, self.assessor) for each, target in pairs
            ]
        self.stored = self.stored._replace(
            columns=tuple(each.recipe for each in self.fitted),
            settings=replace(self.stored.settings, budget=None),
        )
        write_recipe(self.stored, path)
        gained = sum(len(column.task.examples) for column in self.stored.columns) - before
        tell(f"Saved the recipe {path}, with {display.plural(gained, 'new example')}. {HOLDS_CELLS}")


def _outputs(files: Sequence[Path], output: Path | None) -> list[Path | None]:
    """Several files go into a folder, which is made if need be."""
    if output and len(files) > 1:
        if len({file.name for file in files}) < len(files) or output.is_file() or str(output) == "-":
            raise UsageError(
                "With several files, -o names a folder, and their names must differ.",
                "Give a folder, or leave out -o.",
            )
        output.mkdir(parents=True, exist_ok=True)
    return [output] * len(files)
