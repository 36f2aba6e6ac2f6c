"""A workbook: its sheets, and what they share."""

from functools import cached_property
from pathlib import Path

from wrangler.errors import UsageError, WranglerError
from wrangler.sheets.headers import choices, name_key
from wrangler.sheets.origin import label
from wrangler.sheets.workbook.markup import local, new_parser, unescape
from wrangler.sheets.workbook.package import Package, damaged, encrypted, reading
from wrangler.sheets.workbook.styles import Styles

_SPLICED_SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")
WORKBOOK_SUFFIXES = (*_SPLICED_SUFFIXES, ".xls", ".xlsb", ".ods")

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class Book:
    def __init__(self, package: Package, path: Path, converted: bool = False) -> None:
        self.package = package
        self.converted = converted
        self.messages: list[str] = []
        self.part = next(iter(package.linked("", "officeDocument")), "xl/workbook.xml")
        if self.part.endswith(".bin"):
            raise WranglerError(f"{label(path)} is a binary workbook.", "Save it as .xlsx or .xlsm.")
        root, links = package.document(self.part).root, package.links(self.part)
        self.is_1904 = any(node.get("date1904") in ("1", "true") for node in root.all("workbookPr"))

        sheets = list(root.all("sheets", "sheet"))
        self.order = [unescape(sheet.get("name")) for sheet in sheets]
        self.parts: dict[str, str] = {}
        for sheet in sorted(sheets, key=lambda sheet: sheet.get("state", "visible") != "visible"):
            link = links.get(
                next((value for key, value in sheet.attributes.items() if local(key) == "id"), "")
            )
            if link and link.kind == "worksheet" and link.part in package:
                self.parts[unescape(sheet.get("name"))] = link.part
        if not self.parts:
            raise ValueError("it has no sheet of cells")
        self.names = list(self.parts)

        usual = ".xlsm" if package.linked(self.part, "vbaProject") else ".xlsx"
        self.suffix = path.suffix if path.suffix.lower() in _SPLICED_SUFFIXES else usual
        self.is_signed = bool(package.linked("", "origin"))
        if self.is_signed:
            self.messages.append(
                f"{label(path)} is digitally signed. The signature will not hold in the filled workbook."
            )
        locks = (node.get("lockStructure") in ("1", "true") for node in root.all("workbookProtection"))
        if any(locks) or any(node.attributes.keys() - {"userName"} for node in root.all("fileSharing")):
            self.messages.append(
                f"{label(path)} is protected against changes. It is filled all the same, and stays protected."
            )
        if converted:
            self.messages.append(
                f"{label(path)} comes out as .xlsx, with the values and number formats of every sheet."
                " Formulas become their values, and other formatting stays only in the original."
            )

    def find(self, name: str) -> str:
        for known in (name, *self.names):
            if known in self.parts and name_key(known) == name_key(name):
                return known
        raise UsageError(f'There is no sheet "{name}".', choices(name, self.names, "sheets"))

    @cached_property
    def styles(self) -> Styles:
        return Styles(self.package, self.part)

    @cached_property
    def strings(self) -> list[str]:
        """The shared strings, without the phonetic guides of Japanese text."""
        strings: list[str] = []
        parser = new_parser()
        pieces: list[str] = []
        is_guide = False

        def start(name: str, _: object) -> None:
            nonlocal is_guide
            if ":" in name:
                name = local(name)
            if name == "t":
                if not is_guide:
                    parser.CharacterDataHandler = pieces.append
                    parser.EndElementHandler = end_text
            elif name == "si":
                strings.append("".join(pieces))
                pieces.clear()
                is_guide = False
            elif name == "rPh":
                is_guide = True

        def end_text(_: str) -> None:
            parser.CharacterDataHandler = parser.EndElementHandler = None

        parser.StartElementHandler = start
        for part in self.package.linked(self.part, "sharedStrings")[:1]:
            for chunk in self.package.chunks(part):
                parser.Parse(chunk)
            if self.package.size(part):
                parser.Parse(b"", True)
        return [*strings[1:], "".join(pieces)] if strings else []


def open_book(data: bytes, path: Path) -> Book | None:
    """Go by the contents, since extensions lie. Returns None for text."""
    name = label(path)
    with reading(name):
        if data.startswith(_ZIP):
            package = Package(data, name)
            if "content.xml" not in package:
                return Book(package, path)
            from wrangler.sheets.workbook.ods import convert_ods

            return Book(Package(convert_ods(package), name), path, converted=True)
        if data.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise encrypted(name)
            from wrangler.sheets.workbook.xls import convert_xls

            return Book(Package(convert_xls(data, name), name), path, converted=True)
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        raise damaged(name, "it holds something else, perhaps text or a web page" if data else "it is empty")
    return None
