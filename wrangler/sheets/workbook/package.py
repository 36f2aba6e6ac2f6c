"""A workbook's zip archive: its parts, and the links between them."""

import codecs
import io
import posixpath
import re
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.parsers.expat import ExpatError

from wrangler.errors import WranglerError
from wrangler.sheets.origin import MAX_BYTES, too_large
from wrangler.sheets.workbook.markup import Document, new_parser

_CHUNK = 1 << 18
_LARGEST_SMALL_PART = 128 << 20
_MOST_PACKED = 200
_DECLARED_ENCODING = re.compile(r"""^\ufeff?(<\?xml[^>]*?encoding\s*=\s*["'])([^"']+)""")

# What zipfile, the tokenizers, and reading their values as numbers or indexes raise on broken input.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, struct.error, ExpatError, SyntaxError, EOFError, ValueError, LookupError,
    OverflowError, RuntimeError,
)  # fmt: skip


class TooLarge(Exception):
    """The argument says what a sound file has more of than the limit, such as "1,048,576 rows"."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a broken file causes into one clear error."""
    try:
        yield
    except WranglerError:
        raise
    except TooLarge as error:
        cause = f"{name} has more than {error}, which is the limit for a workbook."
        raise WranglerError(cause, "Split it, or export its data as .csv.") from None
    except OSError as error:
        cause = f"{name} cannot be unpacked or written: {error.strerror or error}."
        raise WranglerError(cause, "Check the free space, in the temporary folder too.") from error
    except _DAMAGE as error:
        raise damaged(name, str(error)) from error


def damaged(name: str, detail: str) -> WranglerError:
    return WranglerError(
        f"{name} is damaged, or is not a workbook ({detail}).",
        "Open it in a spreadsheet program and save it again as .xlsx.",
    )


def encrypted(name: str) -> WranglerError:
    return WranglerError(f"{name} is encrypted.", "Open it with its password and save a copy without one.")


class Link(NamedTuple):
    kind: str
    """The last word of the relationship's type, which strict and transitional files share."""
    part: str


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        members = self._zip.infolist()
        # zipfile never unpacks more than a member declares, so the declared sizes can be trusted.
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise too_large(name)
        if any(
            member.file_size > max(_LARGEST_SMALL_PART, _MOST_PACKED * member.compress_size)
            for member in members
        ):
            raise WranglerError(
                f"{name} unpacks to more than {_MOST_PACKED} times its size, which is Wrangler's limit.",
                "If it is a real workbook, save its data as .csv.",
            )
        if any(member.flag_bits & 1 for member in members):
            raise encrypted(name)
        self._members = {_key(member.filename): member for member in members}

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._members

    def size(self, part: str) -> int:
        return self._member(part).file_size

    def chunks(self, part: str) -> Iterator[bytes]:
        """An XML part in UTF-8, whatever it is stored in, so that bytes can be spliced into it."""
        with self._zip.open(self._member(part)) as file:
            first = file.read(_CHUNK)
            declared = _DECLARED_ENCODING.match(first[:200].decode(errors="replace"))
            is_wide = first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            codec = "utf-16" if is_wide else codecs.lookup(declared[2]).name if declared else "utf-8"
            rest = iter(lambda: file.read(_CHUNK), b"")
            if codec == "utf-8":
                yield first
                yield from rest
            else:
                decode = codecs.getincrementaldecoder(codec)().decode
                yield _DECLARED_ENCODING.sub(r"\1UTF-8", decode(first)).encode()
                yield from (decode(chunk).encode() for chunk in rest)

    def document(self, part: str) -> Document:
        if self.size(part) > _LARGEST_SMALL_PART:
            raise ValueError(f"{part} is larger than {_LARGEST_SMALL_PART >> 20} MB")
        return Document(b"".join(self.chunks(part)))

    def links(self, part: str) -> dict[str, Link]:
        """The parts that `part` refers to, by relationship id. The package itself is the part ""."""
        folder = posixpath.dirname(part)
        if links_part(part) not in self:
            return {}
        return {
            link.get("Id"): Link(
                link.get("Type").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, link.get("Target").replace("\\", "/")))[1:],
            )
            for link in self.document(links_part(part)).root.all("Relationship")
        }

    def linked(self, part: str, kind: str) -> list[str]:
        return [link.part for link in self.links(part).values() if link.kind == kind and link.part in self]

    def save(self, changed: Mapping[str, IO[bytes]], file: IO[bytes]) -> None:
        """Copy the archive with the `changed` parts replaced or added, checking that each is sound XML."""
        new = {_key(part): content for part, content in changed.items()}
        names = {key: member.filename for key, member in self._members.items()}
        names |= {_key(part): part for part in changed if part not in self}
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.comment = self._zip.comment
            for key, name in names.items():
                if name.endswith("/"):
                    archive.mkdir(name)
                    continue
                size = new[key].seek(0, io.SEEK_END) if key in new else self.size(name)
                content = new[key] if key in new else self._zip.open(self._members[key])
                with content, archive.open(name, "w", force_zip64=size > zipfile.ZIP64_LIMIT // 2) as member:
                    content.seek(0)
                    chunks = iter(partial(content.read, _CHUNK), b"")
                    member.writelines(_well_formed(chunks) if key in new else chunks)

    def _member(self, part: str) -> zipfile.ZipInfo:
        if part not in self:
            raise ValueError(f"{part} is missing")
        return self._members[_key(part)]


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def _well_formed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    parser = new_parser()
    for chunk in chunks:
        parser.Parse(chunk)
        yield chunk
    parser.Parse(b"", True)
