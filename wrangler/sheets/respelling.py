"""Answers that a spreadsheet program respelled when it saved a CSV file: 00501 as 501, or dates.

Such a cell fails its check though nobody corrected it. It still counts as Wrangler's if one way of
spelling it back restores the check for most of the cells that it applies to.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from wrangler.sheets.notes import Note

_NUMBER = re.compile(r"(-?)(\d+)(?:([.,])(\d+))?(%?)")
_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[ T](\d\d?):(\d\d)(?::(\d\d))?(?: ([AP]M))?)?")
_DATE_LAYOUTS = (
    "{y}-{m:02}-{d:02}",
    "{y}/{m:02}/{d:02}",
    "{m:02}/{d:02}/{y}",
    "{d:02}/{m:02}/{y}",
    "{d:02}.{m:02}.{y}",
    "{d:02}-{m:02}-{y}",
    "{m}/{d}/{y}",
    "{d}/{m}/{y}",
)
_TIME_LAYOUTS = (" {H:02}:{M:02}", " {H:02}:{M:02}:{S:02}", "T{H:02}:{M:02}:{S:02}")


def respelled(noted: dict[int, tuple[str, Note]], intact: set[int], confidences: Sequence[str]) -> set[int]:
    """Which of the `noted` cells that are not `intact` differ only by a spreadsheet's spelling."""
    changed = [at for at, (_, note) in noted.items() if at not in intact and not note.vouches_for("")]
    # Wrangler writes 1.00 and 0.90. Where such zeros survive, no spreadsheet has saved the file.
    if not changed or any(re.fullmatch(r"\d[.,]\d0", confidences[at]) for at in noted):
        return set()
    restored = defaultdict(set)
    for at in changed:
        text, note = noted[at]
        for way, spelling in _spellings(text):
            if note.vouches_for(spelling):
                restored[way].add(at)
    if not restored:
        return set()
    tried = Counter(
        way for text, _ in noted.values() for way in {way for way, other in _spellings(text) if other != text}
    )
    best = max(restored, key=lambda way: len(restored[way]))
    return restored[best] if len(restored[best]) > tried[best] / 2 else set()


def _spellings(text: str) -> Iterator[tuple[object, str]]:
    """What `text` may have been, each with a name for the way back."""
    if text in ("TRUE", "FALSE"):
        yield "lower", text.lower()
        yield "title", text.title()
    elif number := _NUMBER.fullmatch(text):
        sign, whole, mark, fraction, percent = number.groups("")
        yield "plus", "+" + text
        for width in range(2, 16):
            yield ("zeros", width), text.zfill(width)
        for places, point, grouped in product(range(7), mark or ".,", (False, True)):
            digits = f"{int(whole[:30]):,}" if grouped else whole
            decimals = fraction.rstrip("0").ljust(places, "0")
            yield (places, point, grouped), sign + digits + (point + decimals if decimals else "") + percent
    elif date := _DATE.fullmatch(text):
        hour, minute, second = (int(part or 0) for part in date.group(4, 5, 6))
        hour = hour % 12 + 12 * (date[7] == "PM") if date[7] else hour
        for order, day, time in product(
            ("ymd", "mdy", "dmy"), _DATE_LAYOUTS, _TIME_LAYOUTS if date[4] else [""]
        ):
            parts = dict(zip(order, map(int, date.group(1, 2, 3)), strict=True))
            for century in (1900, 2000) if parts["y"] < 100 else (0,):
                fields = parts | {"y": parts["y"] + century, "H": hour, "M": minute, "S": second}
                yield (order, day, time), (day + time).format_map(fields)
