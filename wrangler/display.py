"""Amounts and cell text as people read them, for both front ends."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable

# Control characters, and the marks that reorder text around them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def printable(text: str, width: int | None = None) -> str:
    text = text if width is None or len(text) <= width else text[: width - 1] + "…"
    return _UNPRINTABLE.sub(lambda found: "↵" if found[0] == "\n" else "�", text)


def short_name(model: str) -> str:
    return model.rstrip("/").rpartition("/")[2] if model.startswith("hf:") else model


def plural(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def about(count: float) -> str:
    """For an expected number of cells."""
    return "under 1" if count < 1 else f"about {count:,.0f}"


def dollars(amount: float | None) -> str:
    if amount is None or math.isnan(amount):
        return "unknown"
    return "under $0.0001" if 0 < amount < 1e-4 else f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def size(count: int | None) -> str:
    if count is None:
        return "unknown"
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def percent(share: float) -> str:
    """Rounded down, so that nothing looks surer than it is."""
    return f"{math.floor(share * 100 + 1e-4)}%"


def bar(share: float, width: int) -> str:
    whole, part = divmod(math.ceil(share * width * 8), 8)
    return ("█" * whole + _EIGHTHS[part])[:width].ljust(width)


def histogram(chances: Iterable[float], threshold: float, edges: Iterable[float], width: int) -> list[str]:
    """Highest first. A bar starts at 0, at each of `edges`, and at the threshold, which is marked."""
    starts = sorted({0, *edges, threshold})
    counts = Counter(starts[bisect_right(starts, chance) - 1] for chance in chances)
    tallest = max(counts.values(), default=1)
    return [
        f"{start:4.0%}+ {bar(counts[start] / tallest, width)} {counts[start]:,}"
        + f"  (ok from {percent(start)})" * (start == threshold)
        for start in reversed(starts)
    ]
