"""The steps put together, as every front end takes them."""

from collections.abc import Callable, Sequence

from wrangler.assessor.assessor import Assessor
from wrangler.costs import total
from wrangler.engine import gate
from wrangler.engine.assess import Assessment
from wrangler.engine.consent import Consent
from wrangler.engine.job import Job
from wrangler.engine.plan import Plan
from wrangler.engine.recipe import ColumnRecipe, Fitted, fit_job
from wrangler.engine.run import Result
from wrangler.engine.settings import Settings
from wrangler.engine.teach import MOST_TO_TEACH
from wrangler.errors import WranglerError
from wrangler.routes.protocol import Leg, Rung
from wrangler.task import Answered, Outcome, Reason, scatter

HIDDEN_DIGITS = "hidden digits"


def plan_job(job: Job, rungs: Sequence[Rung], assessor: Assessor, settings: Settings) -> Plan:
    """Fit on a job's own examples, and plan its rows."""
    return Plan(Assessment(*fit_job(job, rungs, assessor)), settings)


def plan_sample(job: Job, rungs: Sequence[Rung], assessor: Assessor, settings: Settings) -> Plan:
    """Fit on the whole job, and plan only the sample that its recipe will hold."""
    job, fitted = fit_job(job, rungs, assessor)
    sample = set(fitted.recipe.task.sample)
    rows = [row for row, cells in enumerate(job.inputs) if cells in sample]
    return Plan(Assessment(job.part(rows), fitted), settings)


def plan_applying(fitted: Fitted, job: Job, settings: Settings) -> Plan:
    """Plan any rows under a recipe. What becomes of each does not depend on the others."""
    return Plan(Assessment(fitted.job(job), fitted.repeating(job.answered)), settings)


def equipped(make: Callable[[], list[Plan]], consent: Consent, warn: Callable[[str], None]) -> list[Plan]:
    """The plans, made again after any download that would help a free route and that the user agrees to."""
    plans = make()
    wishes = {
        wish.supplier.name: (wish, len(plan.open_rows))
        for plan in plans
        for rung in plan.assessment.fit.rungs
        if plan.open_rows and (wish := rung.wish(plan.assessment.fit.task))
    }
    granted = False
    for wish, rows in wishes.values():
        if not consent([Leg(wish.supplier, rows, total([]), is_optional=True)]):
            try:
                wish.grant()
                granted = True
            except WranglerError as error:
                warn(f"{error.cause} The job goes on without it.")
    for plan in plans if granted else ():
        plan.assessment.fit.forget()
    return make() if granted else plans


def rows_of(plan: Plan, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """One outcome for each of the table's rows, from one for each distinct input."""
    job, fitted = plan.assessment.job, plan.assessment.fitted
    rows = job.spread(outcomes)
    if not job.exact or fitted.recipe.reading != "either":
        return rows
    typed = {job.exact.get(row, job.inputs[row]) for row in job.typed}
    hiding = [row for row, cells in job.exact.items() if rows[row].status == "ok" and cells not in typed]
    for row, answer in zip(
        hiding, fitted.fit.verdicts([job.exact[row] for row in hiding]).answers, strict=True
    ):
        value = rows[row].value or ""
        # With no free answer to compare, only an answer without digits is taken to hold for both readings.
        if answer != value and (answer is not None or any(map(str.isdigit, value))):
            reason = Reason(HIDDEN_DIGITS, (" | ".join(job.inputs[row]), " | ".join(job.exact[row])))
            either = rows[row]._replace(value=value if answer is None else answer, confidence=0.5)
            rows[row] = gate.doubted(either, reason, plan.settings)
    return rows


def warnings_of(plan: Plan) -> list[Reason]:
    """What looks wrong among the examples."""
    listed = plan.assessment.job.off_list.items()
    strays = [Reason("example off the list", (" | ".join(cells), output)) for cells, output in listed]
    return plan.assessment.fit.warnings() + strays[:3]


def recipe_of(plan: Plan, outcomes: Sequence[Outcome], result: Result | None = None) -> ColumnRecipe:
    """The recipe, with its sample's ok answers and what the models taught."""
    assessment, recipe = plan.assessment, plan.assessment.fitted.recipe
    sample = set(recipe.task.sample)
    answered = {each.input: each for each in [*recipe.answered, *(result.answered if result else ())]}
    learned = sorted(answered.keys() - sample, key=scatter)[:MOST_TO_TEACH]
    for cells, outcome in zip(assessment.inputs, outcomes, strict=True):
        if cells in sample and outcome.status == "ok" and outcome.value is not None and outcome.route:
            own = Answered(cells, outcome.value, outcome.confidence or 0.0, outcome.route)
            # A model's answer stays the model's, so that it still teaches.
            answered[cells] = own._replace(route=answered[cells].route) if cells in answered else own
    kept = [cells for cells in [*recipe.task.sample, *learned] if cells in answered]
    return recipe._replace(answered=tuple(answered[cells] for cells in kept))
