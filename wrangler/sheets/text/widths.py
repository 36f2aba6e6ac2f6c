"""Rows with more fields than the header, whose values may have slipped into the wrong columns."""

import re
from collections.abc import Sequence

_WORDS = re.compile(r"[^\W\d]+(?:[ '’.-]+[^\W\d]+)*\.?")


class Columns:
    """What the values of each column look like, in the rows that are not too wide."""

    def __init__(self, width: int, rows: Sequence[list[str]], are_most: bool) -> None:
        self._width = width
        self._shapes = [{_shape(row[at]) for row in rows if at < len(row)} for at in range(width)]
        self._is_last_filled = are_most and all("".join(row[width - 1 :]).strip() for row in rows)

    def are_kept_by(self, row: list[str]) -> bool:
        """True if the row's extra fields plainly follow its cells, and are not pieces of them."""
        last, extra = row[self._width - 1 : self._width + 1]
        if extra[:1] == " " or (last[-1:].isdigit() and extra[:1].isdigit()):
            return False
        shapes = list(map(_shape, row[: self._width]))
        fits = all(shape in known for shape, known in zip(shapes, self._shapes, strict=True) if shape)
        if fits and self._is_last_filled and last[:1].strip() and not "".join(row[self._width :]).strip():
            return True
        # Had the values slipped, the last cell would hold one from a column before it.
        before = self._shapes[max(2 * self._width - len(row) - 1, 0) : -1]
        return fits and not any(shapes[-1] in known for known in before)


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", _WORDS.sub("a", text.strip()))
