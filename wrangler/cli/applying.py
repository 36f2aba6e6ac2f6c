"""One recipe on several files, under one budget. A file that fails does not stop the others."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from wrangler import display, sheets
from wrangler.assessor.store import load_assessor
from wrangler.big import steps
from wrangler.big import stream as streams
from wrangler.big.kit import Kit
from wrangler.big.reading import Terms
from wrangler.big.sample import Sample
from wrangler.big.stream import Stream
from wrangler.cli import finishing, opening
from wrangler.cli.reports import dry_run, summary
from wrangler.cli.streaming import Run
from wrangler.cli.terminal import complain, print_json, tell
from wrangler.costs import BudgetSpent
from wrangler.engine import flow, recipe
from wrangler.engine.again import standing
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.run import fill
from wrangler.engine.settings import MIN_CONFIDENCE, Settings
from wrangler.errors import UsageError, WranglerError
from wrangler.routes.ladder import build_ladder, recipe_ladder
from wrangler.storage.recipes import HOLDS_CELLS, check_place, write_recipe
from wrangler.targets import Target, target_of
from wrangler.task import Answered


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
        run: Run,
        json: bool,
    ) -> None:
        self.stored, self.settings, self.reading, self.run, self.json = stored, settings, reading, run, json
        self.ladder = recipe_ladder(stored.models) if models is None else build_ladder(models.split(","))
        self.assessor = load_assessor()
        self.rungs = self.ladder.rungs(self.assessor)
        self.fitted = [recipe.load(column, self.rungs, self.assessor) for column in stored.columns]
        self._standing: dict[tuple[Path, int], list[Answered]] = {}
        """For each file and column, the answers in it that outlast what the recipe has just learned."""
        tell(*self.ladder.messages)
        if settings.min_confidence < MIN_CONFIDENCE:
            gate = f"{settings.min_confidence:g}, not the usual {MIN_CONFIDENCE}"
            tell(f"Cells are marked ok from a confidence of {gate}.")

    def estimate(self, files: Sequence[Path]) -> None:
        plans: list[Plan] = []
        samples: list[Sample | None] = []
        for file in files:
            jobs, own = self._sampled(file)
            plans += self._plans(jobs)
            samples += own or [None] * len(jobs)
        names = [str(file) for file in files if len(files) > 1 for _ in self.fitted]
        dry_run.show(plans, samples, self.json, names)

    def fill(self, files: Sequence[Path], writing: Writing, save_recipe: Path | None) -> None:
        outputs = _outputs(files, writing.output)
        if save_recipe:
            self._learn(files, save_recipe)
        documents, errors, stop = [], [], None
        for file, output in zip(files, outputs, strict=True):
            try:
                finished, path = self._fill(file, writing, output)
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
            stops = [each.result.stopped for each in finished if each.result.stopped]
            # A spent budget still lets the free routes do the next files.
            if stops and (file is files[-1] or not isinstance(stops[-1], BudgetSpent)):
                stop = stops[-1]
                break
            errors += [file.name] * bool(stops)
        if documents:
            print_json({"files": documents})
        if stop:
            raise stop
        if errors:
            cause = (
                f"{display.plural(len(errors), 'file')} of {len(files)} did not finish: {', '.join(errors)}."
            )
            raise WranglerError(cause, "See why above, and run again on those.")

    def _fill(self, file: Path, writing: Writing, output: Path | None) -> tuple[list[summary.Finished], Path]:
        run, consent = self.run, self.run.supervisor.consent
        if not run.cluster and streams.is_long(file):
            # Not `_kit`, which must wait for any download.
            run.cores.warm(Kit.of(self.fitted, self.ladder, self.settings, may_download=True))
        table, targets, stream = self._open(file, writing.flags, 0 if run.cluster else streams.QUICKER_ROWS)
        if output and output.is_dir():
            output = output / sheets.beside(table.origin).name
        destination = sheets.destination(table, output, in_place=writing.in_place, force=writing.force)
        opening.tell_messages(targets)

        jobs = [
            replace(each.job, answered=self._standing.get((file, n), each.job.answered))
            for n, each in enumerate(targets)
        ]
        plans = flow.equipped(lambda: self._plans(jobs), consent, tell)
        if stream:
            finished, unlearned = run.stream(stream, self._kit, destination)
        else:
            if run.cluster and self.ladder.models:
                results = run.fill_on_cluster(run.cluster, plans, self._kit)
            else:
                results = fill(plans, consent, run.supervisor.watch, run.budget)
            run.supervisor.pause()
            finished = finishing.write(targets, plans, results, destination, run.yes)
            unlearned = sum(map(steps.unlearned, plans))
        if unlearned:
            tell(f"{display.plural(unlearned, 'typed cell')} kept. To learn from them, add --save-recipe.")
        return finished, destination.path

    @cached_property
    def _kit(self) -> Kit:
        """One for all the files, so that a worker fits it once."""
        return Kit.of(self.fitted, self.ladder, self.settings, may_download=True)

    def _open(
        self, file: Path, flags: sheets.FlagChoice, rows: int
    ) -> tuple[sheets.Table, list[Target], Stream | None]:
        """A file of more `rows` is streamed, and the table is then its head."""
        tasks = [column.task for column in self.stored.columns]
        options = {"wanted": [*tasks[0].sources, *(task.target for task in tasks)], **self.reading._asdict()}
        if head := streams.open_head(file, rows, **options):
            targets = self._targets(head, flags)
            is_new = all({*each.column.layout.flags} <= each.column.layout.new.keys() for each in targets)
            # What a spreadsheet did to an earlier output shows best in the whole column.
            if is_new or streams.is_over(head, streams.HELD_ROWS):
                return (
                    head,
                    targets,
                    Stream(head, tasks[0].sources, targets, self._terms, self.run.supervisor.watch),
                )
        table = sheets.open_table(file, **options)
        return table, self._targets(table, flags), None

    def _sampled(self, file: Path) -> tuple[list[Job], list[Sample]]:
        """A file's jobs, which for a file too large to hold are those of its samples."""
        _, targets, stream = self._open(file, "all", streams.HELD_ROWS)
        if not stream:
            return [each.job for each in targets], []
        samples = self.run.sample(stream)
        return [sample.job(each.job) for sample, each in zip(samples, targets, strict=True)], samples

    def _targets(self, table: sheets.Table, flags: sheets.FlagChoice) -> list[Target]:
        tasks = [column.task for column in self.stored.columns]
        sources, names = tasks[0].sources, [task.target for task in tasks]
        # A header that happens to be a letter must not find another file's column by its place.
        for name in sources if table.header_row else ():
            if sheets.find_column(table.headers, name) is None:
                error = sheets.unknown_column(name, table.headers)
                raise UsageError(f"{table.origin.path.name}: {error.cause}", error.remedy)
        columns = table.columns(sources, names, flags)
        return [target_of(column, *terms) for column, terms in zip(columns, self._terms, strict=True)]

    @property
    def _terms(self) -> list[Terms]:
        return [
            Terms(
                task.instruction,
                task.choices,
                sheets.Known([], []),
                hashlib.sha256(repr(task).encode()).hexdigest(),
            )
            for task in (column.task for column in self.stored.columns)
        ]

    def _plans(self, jobs: Sequence[Job]) -> list[Plan]:
        pairs = zip(self.fitted, jobs, strict=True)
        return [flow.plan_applying(fitted, job, self.settings) for fitted, job in pairs]

    def _learn(self, files: Sequence[Path], path: Path) -> None:
        check_place(path)
        before = sum(len(column.task.examples) for column in self.stored.columns)
        jobs: dict[Path, list[Job]] = {}
        for file in files:
            jobs[file] = self._sampled(file)[0]
            pairs = zip(self.fitted, jobs[file], strict=True)
            self.fitted = [recipe.fold(each.recipe, job, self.rungs, self.assessor) for each, job in pairs]
        for n, fitted in enumerate(self.fitted):
            fresh = {
                example.input
                for example in {*fitted.fit.task.examples} - {*self.stored.columns[n].task.examples}
            }
            for file, own in jobs.items():
                self._standing[file, n] = standing(fitted.fit, own[n].answered, fresh, own[n].overruled)
        self.stored = self.stored._replace(
            columns=tuple(each.recipe for each in self.fitted),
            settings=replace(self.stored.settings, budget=None),
        )
        write_recipe(self.stored, path)
        gained = sum(len(column.task.examples) for column in self.stored.columns) - before
        tell(f"Saved the recipe {path}, with {display.plural(gained, 'new example')}. {HOLDS_CELLS}")


def _outputs(files: Sequence[Path], output: Path | None) -> list[Path | None]:
    """Several files go into a folder, as does one given a name with no extension. It is made if need be."""
    is_new_folder = output and not output.suffix and not output.exists() and str(output) != "-"
    if output and (len(files) > 1 or is_new_folder):
        if len({file.name for file in files}) < len(files) or output.is_file() or str(output) == "-":
            raise UsageError(
                "With several files, -o names a folder, and their names must differ.",
                "Give a folder, or leave out -o.",
            )
        output.mkdir(parents=True, exist_ok=True)
    return [output] * len(files)
