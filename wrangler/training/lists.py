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
from wrangler.learners.lists.model import Model, read_task
from wrangler.learners.lists.ranker import PRIORS, Prior, adapt
from wrangler.task import Example, Task, scatter

_ROWS, _SCORED = 300, 120
_TRAITS = 4
_ROUNDS = 8
_FLAT = Prior(np.zeros((_TRAITS, len(SIGNS))), 4 * np.eye(len(SIGNS)))


class Episode(NamedTuple):
    """A column with some rows typed, and the candidates of the other rows."""

    group: str
    prior: str
    traits: Floats
    candidates: Candidates
    places: Indexes


def jobs(solved: dict[str, Any]) -> Iterator[tuple[Task, list[Example]]]:
    """The ways in which a user might bring this column, each with the rows that are left to fill."""
    answers = {tuple(row["input"]): row["output"] for row in solved["rows"] if "".join(row["input"]).strip()}
    rows = [Example(*pair) for pair in answers.items()]
    rows = rows[:20] + sorted(rows[20:], key=lambda row: scatter(row.input))[:_ROWS]
    mixed = sorted(rows, key=lambda row: scatter(row.input))
    ways: list[tuple[list[Example], int, Sequence[str]]] = [(rows, 20, ()), (mixed, 35, ())]
    if choices := solved.get("choices"):
        most = {choice for choice in choices if scatter((choice,)) % 5}
        few = {row.output for row in mixed[:16]}
        ways += [
            (rows, 20, choices),
            (mixed, 6, choices),
            # Some rows match nothing: in a long list, in a short one, and where the user types blanks.
            (mixed, 35, sorted(most | {row.output for row in mixed[:35]})),
            ([row for n, row in enumerate(mixed) if row.output in few or n % 50 == 49], 6, sorted(few)),
            ([row if row.output in most else Example(row.input, "") for row in mixed], 50, sorted(most)),
        ]
    for column, count, listed in ways:
        rest = column[count:]
        task = Task(tuple(column[:count]), tuple(row.input for row in rest), choices=tuple(listed))
        if len(rest) >= 10 and (listed or suggested(task)):
            yield task, rest[:_SCORED]


def episodes(solved: dict[str, Any], encoder: Encoder) -> Iterator[Episode]:
    for task, rest in jobs(solved):
        for used in (None, encoder):
            column, typed = read_task(task, task.choices or suggested(task), used)
            model = Model(column, typed, np.arange(len(typed.labels)), _FLAT)
            candidates = model.rank(column.read([row.input for row in rest])).candidates
            places = candidates.places(column.numbers([row.output for row in rest]))
            yield Episode(solved["group"], column.prior, model.traits, candidates, places)
            if not column.wants_meaning:
                break


def fit_priors(every: Sequence[Episode]) -> dict[str, Prior]:
    names = sorted({episode.prior for episode in every})
    return {name: _fit_prior([episode for episode in every if episode.prior == name]) for name in names}


def _fit_prior(some: Sequence[Episode]) -> Prior:
    """Expectation-maximisation: each column's own best weights, then their mean and spread."""
    sizes = Counter(episode.group for episode in some)
    shares = np.array([sizes[episode.group] ** -0.5 for episode in some])
    shares /= shares.sum()
    traits = np.array([episode.traits for episode in some])
    penalty = np.diag([0] + [0.3] * (_TRAITS - 1))
    prior = _FLAT
    for _ in range(_ROUNDS):
        beliefs = [
            adapt(prior.given(each.traits), each.candidates, each.places, np.ones(len(each.places)))
            for each in some
        ]
        means = np.array([belief.mean for belief in beliefs])
        slopes = np.linalg.solve(traits.T * shares @ traits + penalty, traits.T * shares @ means)
        gaps = means - traits @ slopes
        spread = gaps.T * shares @ gaps + np.tensordot(shares, [belief.covariance for belief in beliefs], 1)
        # Some dozens of columns cannot settle every correlation.
        prior = Prior(slopes, 0.7 * spread + 0.3 * np.diag(spread.diagonal()))
    return prior


def save(priors: dict[str, Prior], path: Path) -> None:
    """One line for each sign of each prior."""
    lines = [
        json.dumps({"prior": name, "sign": sign, "slopes": slopes.tolist(), "covariance": spread.tolist()})
        for name, prior in priors.items()
        for sign, slopes, spread in zip(
            SIGNS, prior.slopes.T.round(2), prior.covariance.round(2), strict=True
        )
    ]
    path.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    encoder = Encoder()
    encoder.download()
    columns = [json.loads(line) for line in Path(sys.argv[1]).read_text("utf-8").split("\n") if line]
    save(fit_priors([episode for solved in columns for episode in episodes(solved, encoder)]), PRIORS)
