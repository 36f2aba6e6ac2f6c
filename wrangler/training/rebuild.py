"""Make all that stands in models/, from solved tasks and the recorded answers."""

import json
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from wrangler.assessor.assessor import Assessor
from wrangler.assessor.store import SHIPPED, read_assessor, write_assessor
from wrangler.learners.lists import Encoder
from wrangler.lms import evidence
from wrangler.routes.free import FreeRung, free_rungs
from wrangler.routes.protocol import Rung
from wrangler.training import answers, columns, fitting
from wrangler.training.observing import Case, from_records, hear, lead_in, with_free_routes
from wrangler.training.own import FEATURES, write_tables
from wrangler.training.records import Record, read_records
from wrangler.training.sittings import Sitting

FINGERPRINT = "fingerprint.json"
DRILLS = SHIPPED.with_name("drills.jsonl.gz")
ANSWERS = SHIPPED.with_name("answers.jsonl.gz")
_PROBED_CASES = 40


def observe(records: Sequence[Record], tasks: Sequence[Path], recorded: Path) -> list[Case]:
    """The free routes are run now; the models' answers are the records' and the recorded ones."""
    cases, encoder = from_records(records), Encoder()
    rungs = free_rungs(encoder)
    if sittings := columns.sittings_of(tasks):
        encoder.download()
        known, names = answers.read(recorded), answers.models(recorded)
        cases += [columns.recorded_case(sitting, known, names) for sitting in sittings]
        cases += chain.from_iterable(Parallel(-1)(delayed(_further)(sitting, rungs) for sitting in sittings))
    # Some users decline the encoder.
    unencoded = [
        case._replace(name=f"{case.name} without the encoder", models=())
        for case in cases
        if case.task.choices and case.name.endswith(("#own", "#asked"))
    ]
    return with_free_routes(cases, rungs) + with_free_routes(unencoded, free_rungs(None))


def export(cases: Sequence[Case], folder: Path) -> Assessor:
    rungs = free_rungs(Encoder())
    assessor, shipped = fitting.build(
        cases, {rung.name: rung.directions for rung in rungs}, read_assessor(SHIPPED)
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_assessor(assessor, folder / SHIPPED.name)
    write_tables(shipped, folder / FEATURES)
    (folder / FINGERPRINT).write_text(json.dumps(fingerprint(assessor), indent=0, sort_keys=True) + "\n")
    return assessor


def fingerprint(assessor: Assessor) -> dict[str, float]:
    """The mean of every piece of evidence on some fixed cases. It moves when a feature's meaning does."""
    rungs: list[FreeRung] = free_rungs(None)
    cases = from_records(
        islice((record for record in read_records(DRILLS) if record.examples), 12 * _PROBED_CASES)
    )
    found: dict[str, list[float]] = {}
    for case in cases[:_PROBED_CASES]:
        choices = tuple(
            sorted({*filter(None, case.truths), *(pair.output for pair in case.task.examples)} - {""})
        )
        listed = case._replace(task=case.task._replace(choices=choices))
        case = case._replace(free=[heard for rung in rungs for heard in hear(case, rung)])
        seen = [(heard.kind, heard.guesses.evidence) for heard in (*case.free, *case.models)]
        seen += [(heard.kind, heard.guesses.evidence) for rung in rungs[1:2] for heard in hear(listed, rung)]
        seen += [
            ("forecast", evidence.foreseen(heard.questions, lead_in(case, assessor))) for heard in case.models
        ]
        for kind, signs in seen:
            for name, values in signs.items():
                found.setdefault(f"{kind}: {name}", []).append(float(np.mean(np.nan_to_num(values))))
    return {name: round(float(np.mean(means)), 3) for name, means in found.items()}


def _further(sitting: Sitting, rungs: Sequence[Rung]) -> list[Case]:
    # In a short column, a way of typing may leave no row to answer.
    return [case for case in columns.further_cases(sitting, rungs, read_assessor(SHIPPED)) if case.inputs]
