"""Rows with more fields than the header, whose values may have slipped into the wrong columns."""

import re
from collections.abc import Sequence

_WORDS = re.compile(r"[^\W\d]+(?:[ '’.-]+[^\W\d]+)*\.?")


class Columns:
    """What the values of each column look like, in the rows that are not too wide."""

    def __init__(self, width: int, rows: Sequence[list[str]]) -> None:
        self._width = width
        self._shapes = [{_shape(row[at]) for row in rows if at < len(row)} for at in range(width)]
        self._is_last_filled = all("".join(row[width - 1 :]).strip() for row in rows)

    def are_kept_by(self, row: list[str]) -> bool:
        """True if the row's extra fields plainly follow its cells, and are not pieces of them."""
        last, extra = row[self._width - 1 : self._width + 1]
        if last.strip() and not "".join(row[self._width :]).strip() and self._is_last_filled:
            return True
        if extra.startswith(" ") or (last[-1:].isdigit() and extra[:1].isdigit()):
            return False
        shapes = list(map(_shape, row[: self._width]))
        fits = all(shape in known for shape, known in zip(shapes, self._shapes, strict=True) if shape)
        # Had the values slipped, the last cell would hold one from a column before it.
        before = self._shapes[max(2 * self._width - len(row) - 1, 0) : -1]
        return fits and not any(shapes[-1] in known for known in before)


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", _WORDS.sub("a", text.strip()))
