"""Pictures of an evaluation."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from wrangler.engine import router
from wrangler.routes.method import numbers
from wrangler.training.evaluation import OURS, PAPER, Evaluation
from wrangler.training.metrics import reliability


def draw(evaluation: Evaluation, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    figures = {
        folder / "reliability.png": _reliability(evaluation),
        folder / "cost-accuracy.png": _cost(evaluation),
    }
    for path, figure in figures.items():
        figure.savefig(path, dpi=110)
    return list(figures)


def _reliability(evaluation: Evaluation) -> Figure:
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots(
        subplot_kw={"xlabel": "predicted", "ylabel": "share right", "title": "Reliability"}
    )
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for name, chances in evaluation.predictions.items():
        if (known := ~np.isnan(chances)).any():
            axes.plot(
                *reliability(chances[known], evaluation.right[known])[:2], "o-", markersize=3, label=name
            )
    axes.legend(fontsize=8)
    return figure


def _cost(evaluation: Evaluation) -> Figure:
    """Each system alone and routing among them, on the rows that all systems of known size answered."""
    figure = Figure(figsize=(6, 5), layout="constrained")
    labels = {
        "xlabel": "billions of parameters called, mean per row",
        "ylabel": "share right",
        "title": "Cost against accuracy",
    }
    axes = figure.subplots(subplot_kw=labels)
    sizes = {record.system: record.parameters / 1e9 for record in evaluation.records if record.parameters}
    asked: defaultdict[object, dict[str, int]] = defaultdict(dict)
    for position, record in enumerate(evaluation.records):
        asked[record.task, record.examples, record.input][record.system] = position
    table = np.array(
        [[found[name] for name in sizes] for found in asked.values() if found.keys() >= sizes.keys()]
    )
    if not table.size:
        axes.text(0.5, 0.5, "No row was answered by every system of known size.", ha="center")
        return figure
    costs, right = numbers(list(sizes.values())), evaluation.right[table]
    axes.plot(costs, right.mean(axis=0), "ks", label="every row to one system")
    for name, cost, share in zip(sizes, costs, right.mean(axis=0), strict=True):
        axes.annotate(
            name.rpartition("/")[2],
            (cost, share),
            fontsize=7,
            xytext=(4, -9),
            textcoords="offset points",
            parse_math=False,
        )
    for predictor in (PAPER, OURS):
        offers = router.Offers(evaluation.predictions[predictor][table], costs, np.arange(len(costs)))
        choices = [
            router.choose(offers, np.zeros(len(table), np.float32), likely)
            for likely in np.linspace(0, 1, 21)
        ]
        points = [(costs[choice].mean(), right[np.arange(len(table)), choice].mean()) for choice in choices]
        axes.plot(*zip(*points, strict=True), ".-", label=f"routed by {predictor}")
    axes.legend(fontsize=8)
    return figure
