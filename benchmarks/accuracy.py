"""The product and plain routing policies on the same held-out rows, with real models.

python benchmarks/accuracy.py TASKS.jsonl ... [--rows 10]

Each task is filled by an assessor that was fitted without its group. Answers go through the journal, so a
second run is quick; compute is therefore counted, as tokens × parameters, and not timed.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
import pandas as pd
from columns import LARGE, SMALL
from wrangler.assessment import Assessment
from wrangler.assessor.evaluation import folds, without
from wrangler.assessor.judge import Assessor, fit_assessor
from wrangler.assessor.records import read_columns, read_tasks
from wrangler.assessor.training import is_held_out
from wrangler.fill import fill
from wrangler.job import Job
from wrangler.lms.ladder import Ladder
from wrangler.plan import Plan
from wrangler.settings import Settings

from wrangler import estimates, rules
from wrangler.assessor import metrics
from wrangler.assessor.store import read_training
from wrangler.lms.budget import Budget
from wrangler.lms.local import LocalModel
from wrangler.lms.model import Prompt, Question, quote_all
from wrangler.storage import journal
from wrangler.task import SolvedTask, Task

_LONG = 200
_CASCADE_CONFIDENCE = 0.7
small, large = LocalModel(SMALL), LocalModel(LARGE)
WAYS = {
    "defaults": (Ladder(True, [small, large]), Settings()),
    **{
        f"--min-confidence {gate}": (Ladder(True, [small, large]), Settings(min_confidence=gate))
        for gate in (0.8, 0.85, 0.92, 0.95)
    },
    "--no-reject": (Ladder(True, [small, large]), Settings(reject=False)),
    "--models rules": (Ladder(True, []), Settings()),
    "--models rules --no-reject": (Ladder(True, []), Settings(reject=False)),
    "360M alone, --no-reject": (Ladder(False, [small]), Settings(reject=False)),
}


def compute(model: LocalModel, questions: list[Question]) -> float:
    return quote_all(model, questions).tokens * model.parameters


def product(task: SolvedTask, assessor: Assessor) -> list[dict]:
    column = Task(task.examples, [row.input for row in task.rows], [1] * len(task.rows))
    rule, found = rules.learn(column.examples, column.inputs), []
    for way, (ladder, settings) in WAYS.items():
        plan, spent = Plan(Assessment(column, ladder, assessor, rule), settings), defaultdict(list)
        result = fill(plan)
        second = plan.second([row for row in plan.first.calls if result.tries.get(row) == 2]).calls
        for calls in (plan.first.calls, second):
            for row, question in plan.questions(calls).items():
                spent[calls[row].model].append(question)
        # The trial's prompts are the start of the rows', so only its answers are extra.
        work = sum(
            compute(model, asked)
            + quote_all(model, [q for q, _ in plan.assessment.trial]).output_tokens * model.parameters
            for model, asked in spent.items()
        )
        for row, outcome, before in zip(task.rows, result.outcomes, plan.preview(), strict=True):
            found.append(
                _line(task, way, outcome.value, row.output, work, before.predicted, outcome.confidence)
            )
    return found


def plain_policies(task: SolvedTask) -> list[dict]:
    questions = [Question(Prompt(task.examples), row.input) for row in task.rows]
    answers = {model: dict(journal.ask(model, questions, Budget())) for model in (small, large)}
    rule, rng = rules.learn(task.examples, [row.input for row in task.rows]), Random(task.name)
    by_rule = rule.apply([row.input for row in task.rows]).answers if rule else [None] * len(questions)

    def oracle(n: int) -> list[LocalModel]:
        able = [model for model in (small, large) if answers[model][n].text == task.rows[n].output]
        return [] if by_rule[n] == task.rows[n].output else able[:1]

    policies = {
        "cheapest only (360M)": lambda n: [small],
        "dearest only (3B)": lambda n: [large],
        "random": lambda n: [rng.choice([small, large])],
        "confidence cascade": lambda n: (
            [small] + [large] * bool(np.exp(answers[small][n].logprob or -99) < _CASCADE_CONFIDENCE)
        ),
        "oracle, with rules": oracle,
    }
    found = []
    for way, policy in policies.items():
        called = [policy(n) for n in range(len(questions))]
        work = sum(
            compute(model, [q for q, used in zip(questions, called, strict=True) if model in used])
            for model in answers
        )
        for n, (row, used) in enumerate(zip(task.rows, called, strict=True)):
            value = answers[used[-1]][n].text if used else row.output if by_rule[n] == row.output else None
            found.append(_line(task, way, value, row.output, work))
    return found


def token_share(task: SolvedTask, column: list, assessor: Assessor) -> float:
    """On the whole column, as the dry run expects it, against every row to the 3B model after one prefix."""
    job = Job([row.input for row in column], range(len(column)), {}, given=task.examples)
    assessment = Assessment(
        job.task, WAYS["defaults"][0], assessor, rules.learn(task.examples, job.task.inputs)
    )
    every_row = large.quote(Prompt(task.examples), [row.input for row in column])
    return estimates.outlook(Plan(assessment, Settings(reject=False))).quote.tokens / every_row.tokens


def _line(
    task: SolvedTask, way: str, value: str | None, truth: str, work: float, predicted=None, confidence=None
) -> dict:
    scored = {"written": value is not None, "right": value == truth, "compute": work / len(task.rows)}
    return {
        "task": task.name,
        "group": task.group,
        "way": way,
        **scored,
        "predicted": predicted,
        "confidence": confidence,
    }


def report(lines: pd.DataFrame) -> pd.DataFrame:
    table = {}
    for way, part in lines.groupby("way", sort=False):
        written, groups = part[part["written"]], part.groupby("group")[["right", "written"]].sum().to_numpy()
        resampled = groups[np.random.default_rng(0).integers(len(groups), size=(2000, len(groups)))].sum(
            axis=1
        )
        resampled = resampled[resampled[:, 1] > 0]
        low, high = np.quantile(resampled[:, 0] / resampled[:, 1], [0.05, 0.95])
        scores = metrics.score(written["predicted"].to_numpy(np.float32), written["right"].to_numpy())
        dearest = lines[lines["way"] == "dearest only (3B)"]["compute"].sum()
        table[way] = {"rows": len(part), "right": part["right"].mean(), "precision": written["right"].mean()}
        table[way] |= {
            "5%": low,
            "95%": high,
            "compute": part["compute"].sum() / dearest,
            "auroc": scores.auroc,
            "ece": scores.ece,
        }
    return pd.DataFrame(table).T.round(3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=10)
    parser.add_argument("--save", type=Path, help="write every scored row here as JSON Lines")
    options = parser.parse_args()
    tasks = [
        task for path in options.files for task in read_tasks(path, options.rows) if is_held_out(task.group)
    ]
    columns = {
        name: rows
        for path in options.files
        for name, rows in read_columns(path).items()
        if len(rows) >= _LONG
    }
    training, split, scored, shares = read_training(), folds([task.group for task in tasks]), [], []
    for fold in np.unique(split):
        tested = [task for task, own in zip(tasks, split, strict=True) if own == fold]
        assessor = fit_assessor(without(training, {task.group for task in tested}))
        scored += [line for task in tested for line in product(task, assessor) + plain_policies(task)]
        shares += [token_share(task, columns[task.name], assessor) for task in tested if task.name in columns]
    lines = pd.DataFrame(scored)
    if options.save:
        lines.to_json(options.save, orient="records", lines=True)
    print(f"{len(tasks)} tasks in {lines['group'].nunique()} groups", report(lines).to_string(), sep="\n")
    if shares:
        print(f"\n{len(shares)} long columns: median share of tokens {median(shares):.2f}")
        print(report(lines[lines["task"].isin(columns)]).to_string())
