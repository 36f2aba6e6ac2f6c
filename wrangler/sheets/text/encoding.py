"""Bytes to text and back, in the same encoding."""

import codecs
import re
from typing import NamedTuple

from wrangler.errors import UsageError, WranglerError

_SAVED_BY_SPREADSHEETS = ["utf_8", "utf_16", "cp1252"]
_NOT_WESTERN = re.compile(r"(?!\W{4})[^\x00-\x7f]{4,}|..(?:Ã[¡-¿]|â€).|^ï»¿..")
_BOM = "\ufeff"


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
    return Decoded(text.removeprefix(_BOM), codec, _BOM if text.startswith(_BOM) else "")


def _detect(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # The library's scoring of text takes short or symbol-rich UTF-8 for Windows-1252. With a sample of
    # one byte it goes by the byte-order mark, and then by the first encoding in which the file is valid.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=10,
        cp_isolation=_SAVED_BY_SPREADSHEETS,
        preemptive_behaviour=False,
    ).best()
    if match is None or _is_garbled(str(match)[:100_000], match.encoding):
        raise WranglerError(
            f"{name} is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252.",
            "If it is text, name its encoding with --encoding, such as cp1251, gbk or shift_jis.",
        )
    return match.encoding


def _is_garbled(text: str, codec: str) -> bool:
    """Nearly any bytes are valid Windows-1252, but no Western text looks like Ïðèâåò or MuÃ±oz."""
    if text.count("\0") > len(text) / 4:
        return True
    return codec == "cp1252" and len("".join(set(_NOT_WESTERN.findall(text)))) > 4


def _exact(encoding: str, data: bytes) -> str:
    """The codec that neither adds nor drops a byte-order mark, and keeps the byte order."""
    try:
        codec = codecs.lookup(encoding).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise UsageError(f'There is no encoding "{encoding}".', "Try utf-8, cp1250 or gbk.") from None
    if codec in ("utf-16", "utf-32"):
        return f"{codec}-be" if data.startswith(_BOM.encode(f"{codec}-be")) else f"{codec}-le"
    return codec
