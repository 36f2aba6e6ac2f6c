"""Bytes to text and back, in the same encoding."""

import codecs
from typing import NamedTuple

from wrangler.errors import UsageError, WranglerError

_SAVED_BY_SPREADSHEETS = ["utf_8", "utf_16", "cp1252"]
BOM = "\ufeff"


class Decoded(NamedTuple):
    text: str
    codec: str
    bom: str


def decode(data: bytes, name: str, encoding: str | None) -> Decoded:
    codec = _exact(encoding or _detect(data, name), data)
    try:
        text = data.decode(codec)
    except (UnicodeError, LookupError):
        raise UsageError(f"{name} is not in the encoding {encoding}.", "Give --encoding another.") from None
    return Decoded(text.removeprefix(BOM), codec, BOM if text.startswith(BOM) else "")


def _detect(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # The byte-order mark decides, and then the first encoding in which the whole file is valid.
    # A larger sample would be scored for looking like prose, which misreads tables.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=_SAVED_BY_SPREADSHEETS,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise WranglerError(
            f"{name} is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252.",
            "If it is text, name its encoding with --encoding, such as cp1251, gbk or shift_jis.",
        )
    return match.encoding


def _exact(encoding: str, data: bytes) -> str:
    """The codec that neither adds nor drops a byte-order mark, and keeps the byte order."""
    try:
        codec = codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise UsageError(f'There is no encoding "{encoding}".', "Try utf-8, cp1250 or gbk.") from None
    if codec in ("utf-16", "utf-32"):
        return f"{codec}-be" if data.startswith(BOM.encode(f"{codec}-be")) else f"{codec}-le"
    return codec
