"""Bytes to text and back, in the same encoding, without ever holding a whole file."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import takewhile
from typing import IO, NamedTuple

from wrangler.errors import UsageError, WranglerError

BOM = "\ufeff"
LONGEST_RECORD = 32_000_000
"""Characters. It bounds what one unclosed quote can make a reader hold."""

_CHUNK = 1 << 20
_SAVED_BY_EXCEL = ["utf_8", "utf_16", "cp1252"]
# gzip, Zstandard, xz and bzip2
_PACKED = re.compile(rb"\x1f\x8b\x08|\x28\xb5\x2f\xfd|\xfd7zXZ\0|BZh[1-9]1AY&SY")

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
"""Opens the same bytes again, from their start."""


class Encoding(NamedTuple):
    codec: str
    needs_mark: bool
    """True for plain ASCII with no encoding named: other characters then need a byte-order mark."""
    has_escapes: bool
    r"""Whether \" occurs anywhere."""


class Decoded(NamedTuple):
    text: str
    codec: str


@contextmanager
def text_of(opener: Opener, codec: str) -> Iterator[io.TextIOWrapper]:
    with opener() as file:
        yield io.TextIOWrapper(file, codec, newline="")


def find_encoding(opener: Opener, name: str, encoding: str | None) -> Encoding:
    """Also reads the whole file once, so that no later step meets a byte that is not valid."""
    with opener() as file:
        if _PACKED.match(file.read(10)):
            raise WranglerError(f"{name} is compressed.", "Unpack it, and name the table inside.")
        file.seek(0)
        sample = _first_beyond_ascii(file)
    codec = _exact(encoding or _recognised(sample, name), sample)
    is_ascii, has_escapes, last, unbroken = True, False, "", 0
    try:
        with text_of(opener, codec) as text:
            while chunk := text.read(_CHUNK):
                is_ascii &= chunk.isascii()
                has_escapes = has_escapes or '\\"' in last + chunk
                last, unbroken = chunk[-1], 0 if "\n" in chunk or "\r" in chunk else unbroken + len(chunk)
                if unbroken > LONGEST_RECORD:
                    raise WranglerError(
                        f"A line of {name} is over {LONGEST_RECORD:,} characters.",
                        "Check that it is a table.",
                    )
    except UnicodeError, LookupError:
        raise UsageError(
            f"{name} is not in the encoding {encoding or codec}.", "Give --encoding another."
        ) from None
    return Encoding(codec, is_ascii and not encoding, has_escapes)


def _recognised(sample: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # Scoring is off, since it favours what looks like prose, and so misreads tables.
    match = from_bytes(
        sample, steps=1, chunk_size=1, threshold=10, cp_isolation=_SAVED_BY_EXCEL, preemptive_behaviour=False
    ).best()
    if match is None:
        raise WranglerError(
            f"{name} is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252.",
            "If it is text, name its encoding with --encoding, such as cp1251, gbk or shift_jis.",
        )
    return match.encoding


def _first_beyond_ascii(file: IO[bytes]) -> bytes:
    """The first stretch that tells encodings apart, read on to the end of a character."""
    chunk = next((chunk for chunk in iter(lambda: file.read(_CHUNK), b"") if not chunk.isascii()), b"")
    rest: Iterator[bytes] = takewhile(lambda pair: not pair.isascii(), iter(lambda: file.read(2), b""))
    return chunk + b"".join(rest)


def decode(data: bytes, name: str, encoding: str | None) -> Decoded:
    codec = find_encoding(lambda: io.BytesIO(data), name, encoding).codec
    return Decoded(data.decode(codec).removeprefix(BOM), codec)


def write_text(batches: Iterable[str], encoding: Encoding, file: IO[bytes]) -> list[str]:
    """Returns messages for the user."""
    # Only a note can hold a character that the encoding lacks. It is spelled out, as \u0142.
    encoder = codecs.getincrementalencoder(encoding.codec)("backslashreplace")
    is_marked = False
    for batch in batches:
        # Without the mark, Excel on Windows would read the first other character in its own code page.
        if encoding.needs_mark and not is_marked and not batch.isascii():
            _prepend(codecs.BOM_UTF8, file)
            is_marked = True
        file.write(encoder.encode(batch))
    file.write(encoder.encode("", final=True))
    return [
        "The output is no longer plain ASCII, so it starts with a UTF-8 byte-order mark."
        " --encoding utf-8 leaves that out."
    ] * is_marked


def _prepend(start: bytes, file: IO[bytes]) -> None:
    size = file.tell()
    for offset in reversed(range(0, size, _CHUNK)):
        file.seek(offset)
        chunk = file.read(min(_CHUNK, size - offset))
        file.seek(offset + len(start))
        file.write(chunk)
    file.seek(0)
    file.write(start)
    file.seek(size + len(start))


def _exact(encoding: str, start: bytes) -> str:
    """The codec that neither adds nor drops a byte-order mark, and keeps the byte order."""
    try:
        codec = codecs.lookup(encoding).name.removesuffix("-sig")
    except LookupError, ValueError:
        raise UsageError(f'There is no encoding "{encoding}".', "Try utf-8, cp1250 or gbk.") from None
    if codec in ("utf-16", "utf-32"):
        return f"{codec}-be" if start.startswith(BOM.encode(f"{codec}-be")) else f"{codec}-le"
    return codec
