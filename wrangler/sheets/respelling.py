"""Answers that a spreadsheet program respelled when it saved a CSV file: 00501 as 501, or dates.

Such a cell fails its check though nobody corrected it. A spreadsheet respells every cell that it can,
so the change must run through the column. Anything less may be the user's, and stays.
"""

import re
from collections import defaultdict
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
_FRAGILE = re.compile(r"(\+|0(?=\d))\d+|0\d[-/.]\d+[-/.]\d+|-?\d+\.\d*0|[Tt]rue|[Ff]alse")
"""A spelling that would not have survived a spreadsheet."""
_FEWEST = 5
"""Different answers that must be respelled alike, if nothing else shows that a spreadsheet saved the file."""


def respelled(
    noted: dict[int, tuple[str, Note]], intact: set[int], confidences: Sequence[str]
) -> dict[int, str]:
    """The `noted` cells that differ from an answer only by a spreadsheet's spelling, with that answer."""
    changed = noted.keys() - intact
    # Wrangler writes 1.00 and 0.90, which a spreadsheet shortens.
    if not changed or any(re.fullmatch(r"\d[.,]\d0", confidences[at]) for at in noted):
        return {}
    was_saved = any(re.fullmatch(r"\d([.,]\d)?", confidences[at]) for at in noted)
    if any(_FRAGILE.fullmatch(noted[at][0]) for at in intact):
        return {}
    restored: dict[object, dict[int, str]] = defaultdict(dict)
    for at in sorted(changed):
        text, note = noted[at]
        for way, spelling in _spellings(text):
            if note.vouches_for(spelling):
                restored[way][at] = spelling
    best = max(restored, key=lambda way: len(restored[way]), default=None)
    if len(set(restored[best].values())) < (2 if was_saved else _FEWEST):
        return {}
    tried = sum(
        any(way == best and other != text for way, other in _spellings(text)) for text, _ in noted.values()
    )
    return restored[best] if len(restored[best]) > tried / 2 else {}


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
