"""Small XML parts, changed by byte position so that all the rest stays exactly as it was."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from mmap import mmap
from xml.parsers import expat

_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_OFFICE_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_UNSAFE = re.compile('[&<>"\x00-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})')
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\t": "&#9;"}


def new_parser() -> expat.XMLParserType:
    """A tokenizer that leaves prefixes on names and refuses entities, which can blow up without limit."""

    def refuse(*_: object) -> None:
        raise ValueError("its XML declares entities")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.EntityDeclHandler = refuse
    return parser


def local(name: str) -> str:
    return name.rpartition(":")[2]


def escape(text: str) -> str:
    """Spell text for an element or attribute. Office writes what XML cannot hold as _xHHHH_."""
    return _UNSAFE.sub(_escape_one, text)


def _escape_one(found: re.Match[str]) -> str:
    return _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_"


def unescape(text: str) -> str:
    """Undo Office's escapes in text that the tokenizer has read."""
    if "_x" not in text:
        return text
    text = _OFFICE_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def start_tag(xml: bytes | mmap, position: int = 0) -> bytes:
    found = _START_TAG.match(xml, position)
    if not found:
        raise ValueError("a tag is cut short")
    return found[0]


def attributes_of(tag: bytes) -> dict[str, str]:
    return {name.decode(): value[1:-1].decode() for name, value in _ATTRIBUTE.findall(tag)}


def with_attributes(xml: bytes, changes: Mapping[str, object]) -> bytes:
    """Set attributes of the element that `xml` starts with."""
    tag = start_tag(xml)
    left = {name.encode(): f' {name}="{escape(str(value))}"'.encode() for name, value in changes.items()}
    changed = _ATTRIBUTE.sub(lambda found: left.pop(found[1], found[0]), tag)
    end = -2 if tag.endswith(b"/>") else -1
    return changed[:end] + b"".join(left.values()) + changed[end:] + xml[len(tag) :]


@dataclass(slots=True)
class Node:
    name: str
    """With its prefix."""
    attributes: dict[str, str]
    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0
    children: list[Node] = field(default_factory=list)

    @property
    def prefix(self) -> str:
        return self.name.removesuffix(local(self.name))

    def get(self, name: str, default: str = "") -> str:
        return self.attributes.get(name, default)

    def all(self, *path: str) -> Iterator[Node]:
        """The descendants at a path of names without prefixes."""
        for child in self.children:
            if local(child.name) == path[0]:
                yield from child.all(*path[1:]) if path[1:] else [child]

    def find(self, *path: str) -> Node | None:
        return next(self.all(*path), None)


Edit = tuple[int, int, bytes]
"""The start and end of some of the old XML, and what replaces it."""


class Document:
    """A parsed part that collects edits. Edits may not overlap."""

    def __init__(self, xml: bytes) -> None:
        self.xml = xml
        self.edits: list[Edit] = []
        parser, open_nodes = new_parser(), [Node("", {}, 0, 0)]

        def start(name: str, attributes: dict[str, str]) -> None:
            at = parser.CurrentByteIndex
            node = Node(name, attributes, at, at + len(start_tag(xml, at)))
            open_nodes[-1].children.append(node)
            open_nodes.append(node)

        def end(_: str) -> None:
            node = open_nodes.pop()
            if xml.startswith(b"/>", node.inner_start - 2):
                node.inner_end = node.end = node.inner_start
            else:
                node.inner_end = parser.CurrentByteIndex
                node.end = xml.index(b">", node.inner_end) + 1

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.Parse(xml, True)
        self.root = open_nodes[0].children[0]

    def source(self, node: Node) -> bytes:
        return self.xml[node.start : node.end]

    def text(self, node: Node) -> bytes:
        return self.xml[node.inner_start : node.inner_end]

    def words(self, node: Node) -> str:
        return html.unescape(self.text(node).decode())

    def replace(self, start: int, end: int, new: bytes) -> None:
        self.edits.append((start, end, new))

    def update(self, node: Node, attributes: Mapping[str, object], children: bytes = b"") -> None:
        """Set attributes and add children at the end."""
        tag = with_attributes(self.xml[node.start : node.inner_start], attributes)
        if children and node.end == node.inner_start:
            tag, children = tag[:-2] + b">", children + f"</{node.name}>".encode()
        self.replace(node.start, node.inner_start, tag)
        self.replace(node.inner_end, node.inner_end, children)

    def edited(self) -> bytes:
        pieces, done = [], 0
        for start, end, new in sorted(self.edits, key=lambda edit: edit[:2]):
            pieces += [self.xml[done:start], new]
            done = end
        return b"".join([*pieces, self.xml[done:]])
