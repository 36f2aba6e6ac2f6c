"""Turn patterns into tasks with known answers."""

from collections.abc import Iterator
from itertools import count
from random import Random

from wrangler.task import Example, SolvedTask
from wrangler.training.drills import calendar, contacts, knowledge, prose, quantities, text
from wrangler.training.drills.family import Family

FAMILIES: dict[str, Family] = {
    f"drills/{domain}/{family.__name__}": family
    for module in (calendar, contacts, text, prose, quantities, knowledge)
    for domain, families in module.FAMILIES.items()
    for family in families
}
_EXAMPLE_COUNTS = [0, 1, 2, 3, 3, 3, 5, 5, 10]
_OUTLIERS = ["n/a", "unknown", "TBD", "-", "see notes", "?", "none given"]


def drills(seed: int = 0, rows: int = 4) -> Iterator[SolvedTask]:
    """An endless run of drills that visits every family in turn. The same seed gives the same run."""
    for lap in count():
        for group in Random(f"{seed} {lap}").sample(list(FAMILIES), len(FAMILIES)):
            yield drill(group, f"{seed}-{lap}", rows)


def drill(group: str, variant: str, rows: int, examples: int | None = None) -> SolvedTask:
    name = f"{group}/{variant}"
    rng = Random(name)
    pattern = FAMILIES[group](rng)
    typed = rng.choice(_EXAMPLE_COUNTS) if examples is None else examples
    instructed = typed == 0 or (examples is None and rng.random() < 0.2)
    outlier_share = rng.choice([0, 0, 0, 0, 0.15])
    answers: dict[tuple[str, ...], str] = {}
    for _ in range(20 * (typed + rows)):
        cells, output = pattern.row()
        cells = (cells,) if isinstance(cells, str) else cells
        if rng.random() < outlier_share:
            cells, output = (rng.choice(_OUTLIERS), *cells[1:]), ""
        answers.setdefault(cells, output)
        if len(answers) == typed + rows:
            break
    pairs = tuple(Example(*pair) for pair in answers.items())
    return SolvedTask(name, group, pairs[:typed], pairs[typed:], pattern.instruction if instructed else None)
