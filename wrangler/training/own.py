"""A user's own records, added to the shipped tables."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wrangler.assessor.assessor import Assessor, System
from wrangler.assessor.store import MODELS, SHIPPED, own_records, read_assessor, write_arrays
from wrangler.learners.lists import Encoder
from wrangler.lms import evidence
from wrangler.routes.free import free_rungs
from wrangler.storage.atomic import replace_file
from wrangler.storage.paths import data_folder
from wrangler.training import fitting
from wrangler.training.fitting import Shipped
from wrangler.training.observing import Case, from_records, lead_in, with_free_routes
from wrangler.training.placing import place
from wrangler.training.records import Record, append_records, read_records
from wrangler.training.tables import Table, stack

FEATURES = "features.npz"


def observed(records: Sequence[Record], *, trials_too: bool = False) -> list[Case]:
    return with_free_routes(from_records(records, trials_too=trials_too), free_rungs(Encoder()))


def current() -> tuple[Assessor, Shipped]:
    """The shipped tables with the user's records added, and an assessor that knows their models' names."""
    assessor, shipped = read_assessor(SHIPPED), read_tables(MODELS / FEATURES)
    if not (cases := observed([record for path in own_records() for record in read_records(path)])):
        return assessor, shipped
    systems = list(assessor.systems)
    for name, size in {heard.name: heard.parameters for case in cases for heard in case.models}.items():
        if name not in {system.name for system in systems}:
            systems.append(System(name, place(assessor, cases, name), size))
    weights, leads = fitting.case_weights(cases), [lead_in(case, assessor) for case in cases]
    answers, _ = fitting.gate_table(cases, weights, evidence.KIND, systems)
    forecasts = fitting.forecast_table(cases, weights, leads, systems)
    more = Shipped(stack([shipped.forecasts, forecasts]), stack([shipped.answers, *filter(None, [answers])]))
    return replace(assessor, systems=systems), more


def refitted() -> Assessor:
    return fitting.refit(*current())


def keep_records(records: Sequence[Record]) -> None:
    """Fit on these too from now on. Records are kept, since they outlive any change of features."""
    name = hashlib.sha256(json.dumps(records).encode()).hexdigest()[:16]
    with replace_file(data_folder() / f"records-{name}.jsonl.gz") as draft:
        append_records(draft, records)


def forget_records() -> int:
    paths = own_records()
    for path in paths:
        path.unlink()
    return len(paths)


def read_tables(path: Path) -> Shipped:
    with np.load(path) as arrays:
        return Shipped._make(
            Table(
                tuple(arrays[f"{name}.names"].tolist()),
                *(arrays[f"{name}.{part}"] for part in Table._fields[1:]),
            )
            for name in Shipped._fields
        )


def write_tables(shipped: Shipped, path: Path) -> None:
    """Half precision is finer than the trees' bins, and halves the file."""
    small = {
        name: rows._replace(values=rows.values.astype(np.float16)) for name, rows in shipped._asdict().items()
    }
    arrays = {
        f"{name}.{part}": np.asfortranarray(array)
        for name, rows in small.items()
        for part, array in rows._asdict().items()
    }
    write_arrays(path, **arrays)
