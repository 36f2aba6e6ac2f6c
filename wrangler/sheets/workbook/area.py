"""Rectangles of cells, such as B2:D9."""

import re
from typing import NamedTuple, Self

from wrangler.sheets.cells import MAX_COLUMNS, MAX_ROWS, column_of, letter_of

_REFERENCE = re.compile(r"([A-Za-z]*)(\d*)(?::([A-Za-z]*)(\d*))?")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, reference: str) -> Self:
        found = _REFERENCE.fullmatch(reference.replace("$", "").strip())
        if not found:
            raise ValueError(f"{reference[:20]} is not a range of cells")
        left, top = found.group(1, 2)
        right, bottom = (left, top) if found[3] is None else found.group(3, 4)
        last = column_of(right)
        return cls(
            int(top or 1),
            column_of(left) or 0,
            int(bottom or MAX_ROWS),
            MAX_COLUMNS - 1 if last is None else last,
        )

    def __str__(self) -> str:
        return f"{letter_of(self.left)}{self.top}:{letter_of(self.right)}{self.bottom}"

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    def overlaps(self, other: Area) -> bool:
        side_by_side = self.right < other.left or other.right < self.left
        return not (side_by_side or self.bottom < other.top or other.bottom < self.top)
