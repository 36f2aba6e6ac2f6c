"""Which rows a user should type next."""

from collections.abc import Sequence

from wrangler.shapes import shape, skeleton, spread
from wrangler.task import Example, Input

SCANNED = 50_000


def worth_typing(
    examples: Sequence[Example],
    inputs: Sequence[Input],
    doubtful: Sequence[bool],
    counts: Sequence[int],
    limit: int,
) -> list[tuple[int, int]]:
    """Return positions in `inputs`, best first, each with how many rows typing it would likely settle.

    One row stands for each layout of doubtful rows. A layout that is still in doubt after several
    examples is unlikely to be settled by one more, so it yields to the others.
    """
    typed = {example.input for example in examples}
    open_rows = [position for position, doubt in enumerate(doubtful) if doubt]
    scanned = spread(open_rows, SCANNED)
    by_shape: dict[str, list[int]] = {}
    for position in scanned:
        if inputs[position] not in typed:
            by_shape.setdefault(shape(inputs[position]), []).append(position)
    layouts: dict[str, list[list[int]]] = {}
    for key, positions in by_shape.items():
        layouts.setdefault(skeleton(key), []).append(positions)
    tried = [skeleton(shape(row)) for row in typed]
    ranked = []
    for layout, groups in layouts.items():
        rows = round(sum(counts[p] for group in groups for p in group) * len(open_rows) / len(scanned))
        commonest = max(groups, key=len)
        # Neighbours in a sorted column are alike, so each further example comes from far away.
        attempts = tried.count(layout)
        start = int(attempts * 0.618 % 1 * len(commonest))
        position = max(commonest[start:] + commonest[:start], key=counts.__getitem__)
        ranked.append((-rows / (1 + attempts), position, rows))
    return [(position, rows) for _, position, rows in sorted(ranked)[:limit]]
