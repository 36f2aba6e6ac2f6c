"""Cell styles: reading their number formats, and adding variants of them."""

import posixpath
from functools import cache

from wrangler.sheets.formats import BUILT_IN
from wrangler.sheets.workbook.markup import Document, Node, escape, unescape, with_attributes
from wrangler.sheets.workbook.package import Package, links_part

_HIGHLIGHT = "FFFFD9CC"
_FIRST_CUSTOM_FORMAT = 164

# What a workbook without styles is given, section by section in the schema's order.
_DEFAULTS = {
    "fonts": '<font><sz val="11"/><name val="Calibri"/></font>',
    "fills": "".join(f'<fill><patternFill patternType="{kind}"/></fill>' for kind in ("none", "gray125")),
    "borders": "<border><left/><right/><top/><bottom/><diagonal/></border>",
    "cellStyleXfs": '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>',
    "cellXfs": '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>',
    "cellStyles": '<cellStyle name="Normal" xfId="0" builtinId="0"/>',
}


class Styles:
    def __init__(self, package: Package, workbook_part: str) -> None:
        self.package, self.workbook_part = package, workbook_part
        self.part = next(iter(package.linked(workbook_part, "styles")), None)
        if self.part:
            self.xml = b"".join(package.chunks(self.part))
        else:
            workbook = package.document(workbook_part).root
            namespace = workbook.get(f"xmlns:{workbook.prefix}".rstrip(":"))
            sections = "".join(f"<{name}>{inner}</{name}>" for name, inner in _DEFAULTS.items())
            self.xml = f'<styleSheet xmlns="{namespace}">{sections}</styleSheet>'.encode()
        root = Document(self.xml).root
        self.custom = {
            int(node.get("numFmtId") or -1): unescape(node.get("formatCode"))
            for node in root.all("numFmts", "numFmt")
        }
        numbers = [int(xf.get("numFmtId") or 0) for xf in _listed(root, "cellXfs")]
        codes = BUILT_IN | self.custom
        self.used: dict[int, str] = {}
        """The code of each format that a style has. One that repeats another is marked with its number."""
        for number in dict.fromkeys(numbers):
            code = codes.get(number) or "General"
            is_repeat = code != "General" and code in self.used.values()
            self.used[number] = f"{code}[#{number}]" if is_repeat else code
        self._codes = [self.used[number] for number in numbers]

    def code(self, style: int) -> str:
        return self._codes[style] if 0 <= style < len(self._codes) else "General"


class Restyling:
    """One save's new styles. The old ones keep their numbers, so no other cell changes."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._document = Document(styles.xml)
        root = self._document.root
        self._xfs, self._fills = _listed(root, "cellXfs"), _listed(root, "fills")
        self._formats = BUILT_IN | styles.custom
        self._known = {
            self._document.source(xf): number for number, xf in reversed(list(enumerate(self._xfs)))
        }
        self._new: dict[str, list[bytes]] = {"numFmts": [], "fills": [], "cellXfs": []}
        self.variant = cache(self._variant)

    def _variant(self, style: int, code: str | None, highlight: bool) -> int:
        """`style` with another number format, and with the highlight put on or taken off.

        A fill of the user's own is never replaced, as it could not be brought back.
        """
        if not (0 <= style < len(self._xfs) and self._fills):
            return style
        xf = self._xfs[style]
        changes: dict[str, object] = {}
        if code is not None and code != self._styles.code(style):
            changes |= {"numFmtId": self._format_number(code), "applyNumberFormat": 1}
        fill = int(xf.get("fillId") or 0)
        if highlight and fill == 0:
            changes |= {"fillId": self._highlight_number(), "applyFill": 1}
        elif not highlight and fill < len(self._fills) and _is_highlight(self._fills[fill]):
            changes |= {"fillId": 0}
        if not changes:
            return style
        source = with_attributes(self._document.source(xf), changes)
        if source not in self._known:
            self._known[source] = len(self._xfs) + len(self._new["cellXfs"])
            self._new["cellXfs"].append(source)
        return self._known[source]

    def _format_number(self, code: str) -> int:
        for number, known in (*self._styles.used.items(), *self._formats.items()):
            if known == code:
                return number
        number = max(_FIRST_CUSTOM_FORMAT - 1, *self._formats) + 1
        self._formats[number] = code
        prefix = self._document.root.prefix
        self._new["numFmts"].append(
            f'<{prefix}numFmt numFmtId="{number}" formatCode="{escape(code)}"/>'.encode()
        )
        return number

    def _highlight_number(self) -> int:
        for number, fill in enumerate(self._fills):
            if _is_highlight(fill):
                return number
        p = self._fills[0].prefix
        pattern = f'<{p}patternFill patternType="solid"><{p}fgColor rgb="{_HIGHLIGHT}"/></{p}patternFill>'
        # Excel ignores what the first two fills say.
        spare = [self._document.source(self._fills[0])] * (2 - len(self._fills))
        self._new["fills"] = [*spare, f"<{p}fill>{pattern}</{p}fill>".encode()]
        return len(self._fills) + len(spare)

    def parts(self) -> dict[str, bytes]:
        """The parts that must change for the variants handed out so far."""
        document, root = self._document, self._document.root
        for name, added in self._new.items():
            if added and (group := root.find(name)):
                document.update(group, {"count": len(group.children) + len(added)}, b"".join(added))
            elif added:
                tag = f"{root.prefix}{name}".encode()
                document.replace(
                    root.inner_start, root.inner_start, b"<%s>%s</%s>" % (tag, b"".join(added), tag)
                )
        if not document.edits:
            return {}
        return {self._styles.part: document.edited()} if self._styles.part else self._first_styles()

    def _first_styles(self) -> dict[str, bytes]:
        package, workbook = self._styles.package, self._styles.workbook_part
        part = posixpath.join(posixpath.dirname(workbook), "styles.xml")
        links, types = package.document(links_part(workbook)), package.document("[Content_Types].xml")
        sibling = next(link for link in links.root.children if link.get("Type").endswith("/worksheet"))
        kind = sibling.get("Type").removesuffix("worksheet") + "styles"
        link_xml = f'<{sibling.name} Id="rIdStyles" Type="{kind}" Target="styles.xml"/>'
        links.update(links.root, {}, link_xml.encode())
        media = "application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml"
        types.update(
            types.root,
            {},
            f'<{types.root.prefix}Override PartName="/{part}" ContentType="{media}"/>'.encode(),
        )
        return {
            part: self._document.edited(),
            links_part(workbook): links.edited(),
            "[Content_Types].xml": types.edited(),
        }


def _is_highlight(fill: Node) -> bool:
    return any(colour.get("rgb").upper() == _HIGHLIGHT for colour in fill.all("patternFill", "fgColor"))


def _listed(root: Node, section: str) -> list[Node]:
    """A section's items. Some programs wrap one in alternatives, the last of which any reader knows."""
    items = [item for group in root.all(section) for item in group.children]
    return [
        next((inner for other in item.all("Fallback") for inner in other.children), item) for item in items
    ]
