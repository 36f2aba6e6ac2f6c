"""Fits the list ranker's priors: `python -m wrangler.training.lists TASKS.jsonl`."""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wrangler.learners.lists import Encoder, suggested
from wrangler.learners.lists.candidates import SIGNS, Candidates
from wrangler.learners.lists.grams import Floats, Indexes
from wrangler.learners.lists.matcher import read_task
from wrangler.learners.lists.model import Model
from wrangler.learners.lists.ranker import PRIORS, Belief, Prior, adapt
from wrangler.task import Example, Task, scatter

_ROWS, _SCORED = 300, 120
_TRAITS = 4
_ROUNDS = 8
_FLAT = Prior(np.zeros((_TRAITS, len(SIGNS))), 4 * np.eye(len(SIGNS)))


class Episode(NamedTuple):
    """A column with some rows typed, and the candidates of the other rows."""

    group: str
    traits: Floats
    candidates: Candidates
    places: Indexes


def jobs(solved: dict[str, Any]) -> Iterator[tuple[Task, list[Example]]]:
    """The ways in which a user might bring this column, each with the rows that are left to fill."""
    answers = {tuple(row["input"]): row["output"] for row in solved["rows"] if "".join(row["input"]).strip()}
    rows = [Example(*pair) for pair in answers.items()]
    rows = rows[:20] + sorted(rows[20:], key=lambda row: scatter(row.input))[:_ROWS]
    mixed = sorted(rows, key=lambda row: scatter(row.input))
    choices = tuple(solved["choices"])
    most = tuple(choice for choice in choices if scatter((choice,)) % 5)
    blanked = [row if row.output in most else Example(row.input, "") for row in mixed]
    typed = {row.output for row in mixed[:35]}
    for column, count, listed in (
        (rows, 20, choices),
        (mixed, 6, choices),
        (mixed, 35, tuple(choice for choice in choices if choice in typed or scatter((choice,)) % 5)),
        (blanked, 50, most),
        (rows, 20, ()),
    ):
        rest = column[count:]
        task = Task(tuple(column[:count]), tuple(row.input for row in rest), choices=listed)
        if len(rest) >= 10 and (listed or suggested(task)):
            yield task, rest[:_SCORED]


def episode(group: str, task: Task, rest: Sequence[Example], encoder: Encoder | None) -> Episode | None:
    column, typed = read_task(task, task.choices or suggested(task), encoder)
    if encoder and not column.meaning:
        return None
    model = Model(column, typed, np.arange(len(typed.labels)), _FLAT)
    candidates = model.rank(column.read([row.input for row in rest])).candidates
    return Episode(
        group, model.traits, candidates, candidates.places(column.numbers([row.output for row in rest]))
    )


def fit_prior(episodes: Sequence[Episode]) -> Prior:
    """Expectation-maximisation: each column's own best weights, then their mean and spread."""
    sizes = Counter(episode.group for episode in episodes)
    shares = np.array([sizes[episode.group] ** -0.5 for episode in episodes])
    shares /= shares.sum()
    traits = np.array([episode.traits for episode in episodes])
    penalty = np.diag([0] + [0.05] * (_TRAITS - 1))
    prior = _FLAT
    for _ in range(_ROUNDS):
        beliefs: list[Belief] = [
            adapt(prior.given(each.traits), each.candidates, each.places, np.ones(len(each.places)))
            for each in episodes
        ]
        means = np.array([belief.mean for belief in beliefs])
        slopes = np.linalg.solve(traits.T * shares @ traits + penalty, traits.T * shares @ means)
        gaps = means - traits @ slopes
        spread = gaps.T * shares @ gaps + np.tensordot(shares, [belief.covariance for belief in beliefs], 1)
        # Some dozens of columns cannot settle every correlation.
        prior = Prior(slopes, 0.7 * spread + 0.3 * np.diag(spread.diagonal()))
    return prior


def save(priors: dict[str, Prior], path: Path) -> None:
    """One line for each sign."""
    parts = []
    for name, prior in priors.items():
        lines = [
            f'  "{sign}": {json.dumps({part: table[:, n].round(2).tolist() for part, table in prior._asdict().items()})}'
            for n, sign in enumerate(SIGNS)
        ]
        parts.append(f'"{name}": {{\n' + ",\n".join(lines) + "\n}")
    path.write_text("{" + ", ".join(parts) + "}\n", "utf-8")


def fit_priors(tasks: Path, encoder: Encoder) -> dict[str, Prior]:
    columns = [json.loads(line) for line in tasks.read_text("utf-8").split("\n") if line]
    every = [(solved["group"], *job) for solved in columns if solved.get("choices") for job in jobs(solved)]
    return {
        name: fit_prior([found for job in every if (found := episode(*job, used))])
        for name, used in (("letters", None), ("meaning", encoder))
    }


if __name__ == "__main__":
    save(fit_priors(Path(sys.argv[1]), Encoder()), PRIORS)
