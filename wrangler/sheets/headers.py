"""Finding the header row, and a column or sheet by its name."""

import difflib
import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from itertools import zip_longest
from statistics import median_low

from wrangler.errors import UsageError
from wrangler.sheets.cells import column_of, letter_of
from wrangler.sheets.grid import Top
from wrangler.sheets.notes import FLAGS, STATUSES, has_mark

_MOST_LISTED = 30
_DIGIT = re.compile(r"\d")


def name_key(name: str) -> str:
    """Names are equal whatever their letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_column(headers: Sequence[str], name: str) -> int | None:
    """The position of the header `name`. Raises UsageError if it fits several equally well."""
    key = name_key(name)
    found = [position for position, header in enumerate(headers) if key and name_key(header) == key]
    found = [position for position in found if headers[position].strip() == name.strip()] or found
    if len(found) > 1:
        letters = " or ".join(map(letter_of, found))
        raise UsageError(f'{len(found)} columns are named "{name}".', f"Give the letter instead: {letters}.")
    return found[0] if found else None


def unknown_column(name: str, headers: Sequence[str]) -> UsageError:
    return UsageError(f'There is no column "{name}".', choices(name, headers, "columns"))


def choices(name: str, known: Sequence[str], plural: str) -> str:
    """Suggest the nearest of `known` and list them."""
    known = [each.strip() for each in known if each.strip()]
    if not known:
        return f"There are no named {plural}."
    listed = ", ".join(f'"{each[:60]}"' for each in known[:_MOST_LISTED])
    if len(known) > _MOST_LISTED:
        listed += f" and {len(known) - _MOST_LISTED:,} more"
    near = nearest(name, known)
    return (f'Did you mean "{near}"? ' if near else "") + f"The {plural} are {listed}."


def nearest(name: str, known: Sequence[str], cutoff: float = 0.6) -> str | None:
    by_key = {name_key(each): each for each in known}
    close = difflib.get_close_matches(name_key(name), by_key, n=1, cutoff=cutoff)
    return by_key[close[0]] if close else None


def names_found(row: Sequence[str], wanted: Sequence[str]) -> int:
    """How many of `wanted` are in `row`. A row without the first, a source column, scores 0."""
    keys = set(map(name_key, row))
    found = [name_key(name) in keys for name in wanted]
    return sum(found) if found and found[0] else 0


def find_header(top: Top, wanted: Sequence[str], declared: Mapping[int, Container[int]]) -> int:
    """The number of the header row, or 0 if the table plainly starts with data.

    `declared` has the header rows that the file itself marks, each with its columns.
    """
    if not top:
        return 0
    letter = _as_letter(wanted[0], top) if wanted else None
    marked = [number for number, row in top.items() if _heads_flags(row)]
    marked += [row for row in sorted(declared) if row in top and (letter is None or letter in declared[row])]
    likely = marked[0] if marked else _first_full_row(top)
    scores = {number: names_found(row, wanted) for number, row in top.items()}
    best = max(scores, key=lambda number: (scores[number], number == likely, -number))
    # A lone "a" among the data does not make its row the header for --from A.
    if scores[best] > (best != likely and letter is not None):
        return best
    if marked:
        return likely
    below = [row for number, row in top.items() if number > likely]
    has_notes = any(has_mark(text) for row in top.values() for text in row)
    was_filled = has_notes and not STATUSES.isdisjoint(top[likely])
    is_alone = letter is not None and not below
    return 0 if was_filled or is_alone or looks_like_data(top[likely], below) else likely


def _as_letter(name: str, top: Top) -> int | None:
    column = column_of(name.strip())
    return column if column is not None and column < max(map(len, top.values())) else None


def _heads_flags(row: Sequence[str]) -> bool:
    """True for the header of a table that Wrangler has filled."""
    names = {text.removesuffix(" status") for text in row if text.endswith(" status")}
    return any(f"{name} {flag}" in row for name in names for flag in FLAGS[1:])


def _first_full_row(top: Top) -> int:
    """Titles and export details fill fewer cells than the rows of the table do."""
    filled = {number: sum(bool(text.strip()) for text in row) for number, row in top.items()}
    usual = median_low(filled.values())
    full = [number for number, count in filled.items() if count > usual / 2] or list(top)
    first = next((number for number in full if not re.match(r"# .*\w:", top[number][0])), full[0])
    is_group_titles = filled[first] <= filled.get(first + 1, 0) * 2 / 3 and _heads_numbers(top, first + 1)
    return first + is_group_titles


def _heads_numbers(top: Top, number: int) -> bool:
    """True if the row has words over a column in which every cell has a digit, and no digit itself."""
    below = zip_longest(*(row for other, row in top.items() if other > number), fillvalue="")
    columns = [
        list(filter(str.strip, texts)) for name, texts in zip(top[number], below, strict=False) if name
    ]
    is_words = not _DIGIT.search("".join(top[number]))
    return is_words and any(len(texts) > 2 and all(map(_DIGIT.search, texts)) for texts in columns)


def looks_like_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """True if `row` holds a number, date or address, and each such cell is like one under it."""
    telling = [
        any(_shape(text) == _shape(other[column]) for other in below if column < len(other))
        for column, text in enumerate(row)
        if re.search(r"[\d@]", text) and not re.fullmatch(r"(19|20)\d\d", text.strip())
    ]
    return bool(telling) and all(telling)


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", text.strip()))
