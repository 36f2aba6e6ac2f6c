"""Place any model on the ladder by running it on a small fixed set of drills."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from wrangler.assessor.collect import quote, run
from wrangler.assessor.judge import Assessor
from wrangler.errors import WranglerError
from wrangler.lms.budget import Budget
from wrangler.lms.hosted import HostedModel
from wrangler.lms.model import LanguageModel, Quote, total
from wrangler.storage.paths import data_folder, replace_file
from wrangler.task import SolvedTask

VERSION = 1
_PROBE_ROWS = 10
_PROBE_GROUPS = [
    *("dates/date_format", "dates/date_fact", "times/time_fact", "times/time_zone", "names/name_format"),
    *("emails/email_make", "phones/phone_format", "addresses/address_part", "text/listing", "text/word_play"),
    *("codes/code_part", "numbers/rounding", "units/mixed_units", "knowledge/world_city", "knowledge/verb"),
]
_SMALL_PACK = 5
# A pack may lose this share of the probe rows, about the noise between two runs, before it counts as hurting.
_PACK_TOLERANCE = 0.02


class Calibration(NamedTuple):
    ability: float
    right: int
    rows: int
    pack: int | None


class Rung(NamedTuple):
    """A model as it is to be called, and where it stands."""

    model: LanguageModel
    ability: float
    basis: Literal["calibrated", "trained on", "not calibrated"]


def rung(model: LanguageModel, assessor: Assessor) -> Rung:
    if calibration := _read(model):
        packed = (
            model.packed(calibration.pack) if isinstance(model, HostedModel) and calibration.pack else model
        )
        return Rung(packed, calibration.ability, "calibrated")
    for system in assessor.systems:
        if system.name == model.name:
            return Rung(model, system.ability, "trained on")
    return Rung(model, assessor.prior(model.parameters), "not calibrated")


def probe_set() -> list[SolvedTask]:
    from wrangler.drills import drill

    return [drill(f"drills/{group}", "probe", _PROBE_ROWS, examples=3) for group in _PROBE_GROUPS]


def probe_quote(model: LanguageModel) -> Quote:
    return total(quote(way, probe_set(), trial=False) for way in _ways(model))


def calibrate(
    model: LanguageModel, assessor: Assessor, budget: Budget, report: Callable[[str], None]
) -> Calibration:
    """Measure the model the way it will be called: in the largest pack that does it no harm."""
    from wrangler.assessor.batches import batches
    from wrangler.assessor.training import place

    runs = []
    for way in _ways(model):
        pack = way.pack if isinstance(way, HostedModel) else None
        records = run(way, probe_set(), budget, trial=False)
        right = sum(record.correct for record in records)
        report(f"{right} of {len(records)} rows right" + (f", {pack} to a request" if pack else ""))
        runs.append((right, pack, records))
    enough = max(right for right, _, _ in runs) - _PACK_TOLERANCE * len(runs[0][2])
    right, pack, records = next(each for each in runs if each[0] >= enough)
    if all(record.output is None for record in records):
        raise WranglerError(f"{model.name} answered no row.", "Check it with `wrangle models --check`.")
    calibration = Calibration(place(assessor, batches(records)), right, len(records), pack)
    with replace_file(_path(model)) as draft:
        draft.write_text(json.dumps({"version": VERSION, "model": model.name, **calibration._asdict()}))
    return calibration


def _ways(model: LanguageModel) -> list[LanguageModel]:
    if not isinstance(model, HostedModel):
        return [model]
    return [
        model.packed(rows) for rows in sorted({model.pack, min(model.pack, _SMALL_PACK), 1}, reverse=True)
    ]


def _path(model: LanguageModel) -> Path:
    return data_folder() / f"calibration-{hashlib.sha256(model.identity.encode()).hexdigest()[:16]}.json"


def _read(model: LanguageModel) -> Calibration | None:
    if not (path := _path(model)).exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > VERSION:
            raise WranglerError(f"{path} was written by a newer Wrangler.", "Upgrade Wrangler.")
        return Calibration(*(stored[name] for name in Calibration._fields))
    except (ValueError, KeyError, TypeError) as error:
        raise WranglerError(f"{path} is damaged.", f"Run `wrangle calibrate {model.name}` again.") from error
