"""Rows right and precision on held-out groups, each judged by an assessor that was fitted without it.

python benchmarks/accuracy.py WORK TASKS.jsonl… [--models free] [--examples N] [--asked N] [--rows N]
python benchmarks/accuracy.py WORK TASKS.jsonl… --recorded

A scripted user types a column's first rows and, with --asked, those that Wrangler asks for, five at a time.
Typed rows are not scored, and every column counts the same. With --recorded, the models' recorded answers
are judged instead, so that no model runs. WORK is a folder that keeps the slow first step for later runs.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from wrangler.assessor.assessor import Assessor
from wrangler.assessor.store import read_assessor
from wrangler.costs import Budget
from wrangler.engine import ask, estimates, flow
from wrangler.engine.job import Job
from wrangler.engine.run import fill
from wrangler.engine.settings import MIN_CONFIDENCE, Settings
from wrangler.lms import evidence, shots
from wrangler.lms.local import LocalModel
from wrangler.lms.model import Prompt, Question
from wrangler.routes.ladder import build_ladder
from wrangler.routes.method import sigmoid
from wrangler.routes.protocol import Skill
from wrangler.shapes import spread
from wrangler.task import Input
from wrangler.training import columns, metrics, observing, rebuild
from wrangler.training.observing import Case
from wrangler.training.records import read_records
from wrangler.training.sittings import SHORT, Sitting
from wrangler.training.tables import group_number, is_held_out

_HALVES = (0, 1)
_ROUND = 5


def half(group: str) -> int | None:
    return group_number(group) // 7 % 2 if is_held_out(group) else None


def prepare(work: Path, tasks: list[Path]) -> None:
    """Observe every case once, and fit an assessor without each half of the held-out groups."""
    work.mkdir(exist_ok=True)
    if not (work / "cases").exists():
        joblib.dump(rebuild.observe(read_records(rebuild.DRILLS), tasks, rebuild.ANSWERS), work / "cases")
    for own in [own for own in _HALVES if not (work / str(own)).exists()]:
        rebuild.export(
            [case for case in joblib.load(work / "cases") if half(case.group) != own], work / str(own)
        )


def assessor_for(work: Path, group: str) -> Assessor:
    return read_assessor(work / str(half(group)) / "assessor.npz")


def sit(sitting: Sitting, options: argparse.Namespace) -> dict | None:
    task, first = sitting.task, options.examples or len(sitting.task.examples)
    rest = sitting.column[first:]
    rows = [*sitting.column[:first], *(rest[n] for n in spread(range(len(rest)), options.rows))]
    if len(rest) <= options.asked:
        return None
    assessor, truth = assessor_for(options.work, sitting.group), dict(rows)
    rungs, settings = (
        build_ladder(options.models.split(",")).rungs(assessor),
        Settings(min_confidence=options.min_confidence, reject=not options.no_reject),
    )
    typed = {n: rows[n].output for n in range(first)}
    job = Job(
        list(truth), range(len(rows)), typed, sources=task.sources, target=task.target, choices=task.choices
    )
    if options.alone:
        return alone(sitting, job, truth, LocalModel(options.alone))
    while True:
        start = time.perf_counter()
        plan = flow.plan_job(job, rungs, assessor, settings)
        left = min(_ROUND, first + options.asked - len(job.typed))
        if left <= 0 or not (asked := ask.questions(plan.assessment, plan.preview(), left)):
            break
        job = job.taught({(cells := plan.assessment.inputs[row]): truth[cells] for row, _ in asked})
    promised, (result,) = estimates.outlook(plan).written, fill([plan])
    inputs, outcomes = plan.assessment.inputs, result.outcomes
    hits = np.array([each.answer == truth[cells] for cells, each in zip(inputs, outcomes, strict=True)])
    ok = np.array([each.status == "ok" for each in outcomes])
    return _line(sitting.name, sitting.group, sitting.kind, ok, hits) | {
        "typed": len(job.typed),
        "sent": len(result.answered) / len(inputs),
        "dry run off": abs(promised / len(inputs) - ok.mean()),
        "seconds": time.perf_counter() - start,
    }


def alone(sitting: Sitting, job: Job, truth: dict[Input, str], model: LocalModel) -> dict:
    """Every row to one model, with no trial and no check."""
    task, inputs, start = job.task([]), list(job.counts), time.perf_counter()
    answers = dict(model.ask(shots.questions(task, inputs, shots.counts(task)[0]), Budget()))
    hits = np.array([answers[n].text == truth[cells] for n, cells in enumerate(inputs)])
    line = _line(sitting.name, sitting.group, sitting.kind, hits | True, hits)
    return line | {"seconds": time.perf_counter() - start}


def replay(case: Case, assessor: Assessor) -> Iterator[dict]:
    """One line for each way of using the answers that were recorded for a case."""
    free = observing.free_opinions(case, assessor)
    lead = observing.lead_of(assessor.weights, free, case)
    abilities = {system.name: system.ability for system in assessor.systems}
    for heard in case.models:
        name, rows = heard.name.rpartition("/")[2], len(heard.questions)
        truths, skill = np.array(case.truths[:rows], object), Skill(abilities[heard.name])
        right = np.array(heard.guesses.answers, object) == truths
        sure = np.exp(np.nan_to_num(heard.guesses.evidence["log-probability"], nan=-99)) >= MIN_CONFIDENCE
        is_settled, by_free = (
            lead.chances[:rows] >= MIN_CONFIDENCE,
            np.array(lead.answers[:rows], object) == truths,
        )
        ways = {
            "every row": (right | True, right),
            "its own confidence": (sure, right),
            "free alone": (is_settled, by_free),
        }
        for way, (own, known) in {
            "free, then it": (heard, skill),
            "the same, as an unknown model": (observing.blind(heard), assessor.prior(None)),
        }.items():
            view = assessor.opinion(own.kind, known, assessor.track(own.kind, known, own.trial), own.guesses)
            best = observing.lead_of(
                assessor.weights, observing.beside(free, [view._replace(bought=True)]), case
            )
            hits = np.where(is_settled, by_free, np.array(best.answers, object) == truths)
            ways[way] = is_settled | (best.chances >= MIN_CONFIDENCE), hits
        forecast = sigmoid(assessor.forecast(skill, evidence.foreseen(heard.questions, lead), rows))
        for way, (ok, hits) in ways.items():
            kind = f"{'short' if case.name.split('/')[0] != 'wild' else 'long'}, {name}: {way}"
            yield _line(case.name, case.group, kind, ok, hits) | {"forecast": forecast, "was": right}


def _line(name: str, group: str, kind: str, ok: np.ndarray, hits: np.ndarray) -> dict:
    wrong = int((ok & ~hits).sum())
    shares = {"right": (ok & hits).mean(), "ok": ok.mean(), "guess": hits.mean()}
    return {
        "name": name,
        "group": group,
        "kind": kind,
        **shares,
        "misled": wrong >= 5 and wrong > 0.1 * ok.sum(),
    }


def summarise(lines: pd.DataFrame) -> dict[str, float]:
    """The interval is 90%, from resampling groups."""
    groups = lines.groupby("group")[["right", "ok"]].sum().to_numpy()
    drawn = groups[np.random.default_rng(0).integers(len(groups), size=(2000, len(groups)))].sum(axis=1)
    low, high = np.nanquantile(drawn[:, 0] / np.where(drawn[:, 1], drawn[:, 1], np.nan), [0.05, 0.95])
    found = {
        "columns": len(lines),
        "right": lines["right"].mean(),
        "precision": groups[:, 0].sum() / groups[:, 1].sum(),
    }
    found |= {"5%": low, "95%": high}
    found |= {
        name: lines[name].mean()
        for name in ("guess", "misled", "typed", "sent", "dry run off")
        if name in lines
    }
    if "forecast" in lines:
        scores = metrics.score(np.concatenate(list(lines["forecast"])), np.concatenate(list(lines["was"])))
        return found | {"forecast auroc": scores.auroc, "ece": scores.ece}
    return found | {
        "median s": lines["seconds"].median(),
        "most s": lines["seconds"].max(),
        "total s": lines["seconds"].sum(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path)
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("--recorded", action="store_true")
    parser.add_argument(
        "--short", action="store_true", help="score the short tasks in place of the long columns"
    )
    parser.add_argument("--models", default="free")
    parser.add_argument("--no-reject", action="store_true", help="then `guess` is the share of rows right")
    parser.add_argument("--alone", metavar="MODEL", help="send every row to this local model instead")
    parser.add_argument("--min-confidence", type=float, default=MIN_CONFIDENCE)
    for flag, default in {"--examples": 0, "--asked": 0, "--rows": 300, "--every": 1, "--jobs": 1}.items():
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--save", type=Path, help="write each column's line here as JSON Lines")
    options = parser.parse_args()
    prepare(options.work, options.tasks)
    for name in [options.alone] if options.alone else options.models.split(","):
        if name.startswith("hf:") and not options.recorded:
            # Loading is not timed.
            list(LocalModel(name).ask([Question(Prompt((), "Repeat."), ("a",))], Budget()))
    if options.recorded:
        cases = [
            case
            for case in joblib.load(options.work / "cases")
            if is_held_out(case.group) and case.task.examples
        ]
        scored = [line for case in cases for line in replay(case, assessor_for(options.work, case.group))]
    else:
        sittings = [
            each
            for each in columns.sittings_of(options.tasks)
            if each.name.endswith("#own")
            and is_held_out(each.group)
            and (each.kind == SHORT) == options.short
        ]
        scored = joblib.Parallel(options.jobs)(
            joblib.delayed(sit)(each, options) for each in sittings[:: options.every]
        )
    lines = pd.DataFrame(filter(None, scored))
    if options.save:
        lines.to_json(options.save, orient="records", lines=True)
    parts = dict(list(lines.groupby("kind"))) | ({} if options.recorded else {"all": lines})
    print(pd.DataFrame({kind: summarise(part) for kind, part in parts.items()}).T.round(3).to_string())
