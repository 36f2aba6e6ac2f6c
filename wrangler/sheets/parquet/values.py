"""An Arrow column as text, and text as a value of its type."""

from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wrangler.sheets.cells import cell_text
from wrangler.sheets.grid import Cells

Array = Any
Type = Any


def is_text(kind: Type) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def has_times(array: Array) -> bool:
    """Midnight is a time like any other in a column that has times."""
    return bool(pc.any(pc.not_equal(array, pc.floor_temporal(array, unit="day"))).as_py())


def cells_of(array: Array, is_dates: bool = False) -> Cells:
    """Each value as it is spelled in a frame. `is_dates` is for moments that are all at midnight."""
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    kind = array.type
    if pa.types.is_nested(getattr(kind, "storage_type", kind)):
        what = "several values"
        filled = [at for at, is_valid in enumerate(array.is_valid().to_pylist()) if is_valid]
        return Cells(
            [""] * len(array),
            {},
            dict.fromkeys(filled, what),
            dict.fromkeys(range(len(array)), f"is for {what}"),
        )
    if is_dates:
        array = array.cast(pa.date32())
    elif pa.types.is_floating(kind) and kind.bit_width < 64:
        # Through text, or a 32-bit 0.1 would widen to 0.10000000149.
        array = array.cast(pa.string()).cast(pa.float64())
    try:
        values = array.to_pylist()
    except OverflowError, ValueError:
        values = list(map(_value, array))
    if is_text(kind) and not array.null_count:
        return Cells(values)
    spell = str if pa.types.is_timestamp(kind) else _text
    texts = ["" if value is None else None if value is _UNREADABLE else spell(value) for value in values]
    unreadable = {at: "a value that is not text" for at, text in enumerate(texts) if text is None}
    return Cells([text or "" for text in texts], unreadable=unreadable)


def as_type(answers: Array, like: Array, is_dates: bool) -> Array | None:
    """The answers in the type of `like`, if each then reads exactly as it was given: 007 is no number."""
    if pa.types.is_dictionary(like.type):
        places = pc.index_in(answers, value_set=pa.array(cells_of(like.dictionary).texts, pa.string()))
        return places.cast(like.type.index_type) if places.null_count == answers.null_count else None
    with suppress(pa.ArrowException):
        typed = answers.cast(like.type)
        is_whole = not (is_dates and has_times(typed))
        if is_whole and cells_of(typed, is_dates).texts == cells_of(answers).texts:
            return typed
    return None


def merged(old: Array, new: Array, is_new: Array) -> Array:
    """For a dictionary, `new` has places in it."""
    if pa.types.is_dictionary(old.type):
        places = merged(old.indices, new, is_new)
        return pa.DictionaryArray.from_arrays(places, old.dictionary, ordered=old.type.ordered)
    if pa.types.is_string_view(old.type):
        return merged(old.cast(pa.string()), new.cast(pa.string()), is_new).cast(old.type)
    return pc.if_else(is_new, new, old)


def as_text(array: Array, is_dates: bool) -> Array:
    """With every digit that a number has."""
    if is_text(array.type) or pa.types.is_floating(array.type):
        return array.cast(pa.string())
    return pa.array([text or None for text in cells_of(array, is_dates).texts], pa.string())


_UNREADABLE = object()


def _value(scalar: Any) -> object:
    """A date past the year 9999, for one, is no Python value."""
    with suppress(OverflowError, ValueError):
        return scalar.as_py()
    return _UNREADABLE


def _text(value: object) -> str | None:
    if not isinstance(value, bytes):
        return cell_text(value)
    # Older programs store text as bytes.
    with suppress(UnicodeError):
        return value.decode()
    return None
