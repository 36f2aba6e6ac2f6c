"""Place any model on the ladder by running it on a small fixed set of drills."""

from collections.abc import Callable

from wrangler.assessor.assessor import Assessor
from wrangler.assessor.calibration import Calibration, keep
from wrangler.costs import Budget, Quote, total
from wrangler.errors import WranglerError
from wrangler.lms.hosted import HostedModel
from wrangler.lms.model import LanguageModel
from wrangler.task import SolvedTask
from wrangler.training.collect import quote, run
from wrangler.training.drills import drill
from wrangler.training.own import observed
from wrangler.training.placing import place

_PROBE_ROWS = 10
_PROBE_GROUPS = [
    *("dates/date_format", "dates/date_fact", "times/time_fact", "times/time_zone", "names/name_format"),
    *("emails/email_make", "phones/phone_format", "addresses/address_part", "text/listing", "text/word_play"),
    *("codes/code_part", "numbers/rounding", "units/mixed_units", "knowledge/world_city", "knowledge/verb"),
]
_SMALL_PACK = 5
# A pack may lose this share of the probe rows, about the noise between two runs, before it counts as hurting.
_PACK_TOLERANCE = 0.02


def probe_set() -> list[SolvedTask]:
    return [drill(f"drills/{group}", "probe", _PROBE_ROWS, examples=3) for group in _PROBE_GROUPS]


def probe_quote(model: LanguageModel) -> Quote:
    return total(quote(way, probe_set(), trial=False) for way in _ways(model))


def calibrate(
    model: LanguageModel, assessor: Assessor, budget: Budget, report: Callable[[str], None]
) -> Calibration:
    """Measure the model the way it will be called: in the largest pack that does it no harm."""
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
    calibration = Calibration(place(assessor, observed(records), model.name), right, len(records), pack)
    keep(model, calibration)
    return calibration


def _ways(model: LanguageModel) -> list[LanguageModel]:
    if not isinstance(model, HostedModel):
        return [model]
    return [
        model.packed(rows) for rows in sorted({model.pack, min(model.pack, _SMALL_PACK), 1}, reverse=True)
    ]
