"""Changing a whole text: its case, its characters, or each of its words."""

import base64
import binascii
import hashlib
import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import methodcaller
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from anyascii import anyascii
from rapidfuzz.distance import Levenshtein

from wrangler.rules.terms import Term, common_start, literal_bits, quoted
from wrangler.rules.text.patterns import ALNUM, LETTER, SIGN, WORDS, compiled, signs


class Rewrite(NamedTuple):
    step: Callable[[str], str | None]
    words: str
    bits: float
    sliceable: bool = False
    """Whether the result is worth cutting further."""
    doubt: tuple[str, Callable[[str], int]] | None = None
    """A way that it can go wrong, and the level of that on a text."""

    def of(self, source: Term[str]) -> Term[str]:
        term = source.then(self.step, self.words, self.bits)
        if self.doubt is None:
            return term
        reason, level = self.doubt
        return term.risking(reason, lambda text: level(text or ""), of=source)


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = "".join(part for part in unicodedata.normalize("NFD", text) if not "\u0300" <= part <= "\u036f")
    return unicodedata.normalize("NFC", bare)


def _replacing(regex: str, new: str) -> Callable[[str], str]:
    substitute, literal = compiled(regex).sub, new.replace("\\", r"\\")
    return lambda text: substitute(literal, text).strip()


def _from_base64(text: str) -> str | None:
    try:
        return base64.b64decode(text.encode(), validate=True).decode()
    except binascii.Error, UnicodeError:
        return None


def _repaired(text: str) -> str:
    try:
        return text.encode("cp1252").decode()
    except UnicodeError:
        return text


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


_LEGAL_FORM = (
    r"(?i)(?:,? (?:& )?(?:inc|incorporated|corp|corporation|co|company|ltd|limited|l\.?l\.?[cp]|l\.?p"
    r"|plc|pvt|pty|gmbh|ag|s\.?a|s\.?p\.?a|n\.?v|b\.?v)\.?){1,3}$"
)
_GENERAL = (
    Rewrite(_replacing(r"\D+", ""), "the digits of {}", 4, sliceable=True),
    Rewrite(lambda text: " ".join(text.split()), "{} with single spaces", 4, sliceable=True),
    Rewrite(_replacing(r"\s+", ""), "{} without spaces", 4.5, sliceable=True),
    Rewrite(lambda text: "".join(WORDS.findall(text)), "the letters and digits of {}", 5, sliceable=True),
    Rewrite(lambda text: "".join(compiled(LETTER).findall(text)), "the letters of {}", 5.5),
    Rewrite(lambda text: "".join(filter(str.isupper, text)), "the capitals of {}", 5.5),
    Rewrite(lambda text: "".join(filter(str.islower, text)), "the small letters of {}", 8),
    Rewrite(_replacing(r"[^\d.-]+", ""), "the digits, points and minus signs of {}", 6.5),
    Rewrite(_replacing(r"\d+", ""), "{} without digits", 5.5),
    Rewrite(_replacing(LETTER, ""), "{} without letters", 6.5),
    Rewrite(_replacing(SIGN, ""), "{} without punctuation", 5),
    Rewrite(_replacing(r"^[\W_]+|(?<![\W_])[\W_]+$", ""), "{} without punctuation at its ends", 5.5),
    Rewrite(_replacing(r"\s?(?:\([^()]*\)|\[[^\[\]]*\])", ""), "{} without what is in brackets", 5),
    Rewrite(_replacing(r"<[^<>]*>", ""), "{} without tags", 5),
    Rewrite(_replacing(r"[^\x00-\x7f]", ""), "{} without characters beyond ASCII", 7),
    Rewrite(_replacing(r"(?i)[aeiou]", ""), "{} without vowels", 9),
    Rewrite(_replacing(r"^0+(?=.)", ""), "{} without leading zeros", 6),
    Rewrite(_replacing(r"(?<!\d)0+(?=\d)", ""), "{} with no number starting in zero", 7),
    Rewrite(_replacing(r"(?<!\d)(?=\d(?!\d))", "0"), "{} with single digits padded", 7),
    Rewrite(_replacing(r"(?i)^(?:the|an?)\s+", ""), "{} without a leading article", 7),
    Rewrite(lambda text: text[::-1], "{} backwards", 7),
    Rewrite(html.unescape, "{} with HTML entities decoded", 6),
    Rewrite(html.escape, "{} escaped for HTML", 7),
    Rewrite(unquote, "{} with percent codes decoded", 6),
    Rewrite(unquote_plus, "{} decoded as a form value", 7),
    Rewrite(lambda text: quote(_bytes(text), safe=""), "{} percent-encoded", 7),
    Rewrite(lambda text: quote(_bytes(text), safe="/:?=&#"), "{} encoded as a web address", 7.5),
    Rewrite(lambda text: quote_plus(_bytes(text)), "{} encoded as a form value", 8),
    Rewrite(lambda text: base64.b64encode(_bytes(text)).decode(), "{} in Base64", 8),
    Rewrite(_from_base64, "{} decoded from Base64", 8),
    Rewrite(lambda text: _bytes(text).hex(), "the bytes of {} in hexadecimal", 9),
    Rewrite(lambda text: hashlib.md5(_bytes(text), usedforsecurity=False).hexdigest(), "the MD5 of {}", 9),
    Rewrite(lambda text: hashlib.sha256(_bytes(text)).hexdigest(), "the SHA-256 of {}", 9),
    Rewrite(lambda text: hashlib.sha1(_bytes(text), usedforsecurity=False).hexdigest(), "the SHA-1 of {}", 9),
    Rewrite(lambda text: re.sub(r"(?i)^(.+), (the|an?)$", r"\2 \1", text), "{} with its article in front", 7),
    Rewrite(lambda text: re.sub(r"(?i)^(the|an?) (.+)$", r"\2, \1", text), "{} with its article behind", 7),
    Rewrite(_replacing(_LEGAL_FORM, ""), "{} without a legal form such as Inc or Ltd", 6),
    Rewrite(_repaired, "{} with its encoding repaired", 7),
)

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_HIRAGANA = {katakana: katakana - 0x60 for katakana in range(0x30A1, 0x30F7)}
OTHER_LETTERS = (
    Rewrite(anyascii, "{} in plain ASCII", 3.5),
    Rewrite(unaccented, "{} without accents", 3.5),
    Rewrite(
        lambda text: anyascii(text.translate(_UMLAUTS)),
        "{} in plain ASCII, with ae, oe and ue for umlauts",
        5,
    ),
    Rewrite(partial(unicodedata.normalize, "NFKC"), "{} in characters of the usual width", 4),
    Rewrite(methodcaller("translate", _HIRAGANA), "{} in hiragana", 4),
    Rewrite(methodcaller("translate", {new: old for old, new in _HIRAGANA.items()}), "{} in katakana", 4),
)


def rewrites_for(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Rewrite]:
    yield from _GENERAL
    yield from _sign_changes(texts, outputs)
    yield from _edits(texts, outputs)
    yield from _masks(outputs)
    yield from _paddings(outputs)
    yield from _shortenings(outputs)
    yield from _digit_layouts(texts, outputs)


def _sign_changes(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Rewrite]:
    def count(sign: str, among: Sequence[str]) -> int:
        return sum(text.count(sign) for text in among)

    lost = [sign for sign in [*signs(texts), " "] if count(sign, texts) > count(sign, outputs)][:8]
    gained = [sign for sign in [*signs(outputs), " "] if count(sign, outputs) > count(sign, texts)][:3]
    for new in ["", *gained]:
        change = f"changed to {quoted(new)}" if new else "removed"
        for old in lost:
            step = _replacing(re.escape(old), new)
            yield Rewrite(
                step, f"{{}} with each {quoted(old)} {change}", 5 + bool(new), sliceable=len(lost) < 5
            )
        if len(gone := "".join(sign for sign in lost if not count(sign, outputs))) > 1:
            step = _replacing(f"[{re.escape(gone)}]", new)
            yield Rewrite(step, f"{{}} with any of {quoted(gone)} {change}", 5 + len(gone) / 2 + bool(new))
    for one, other in [(",", "."), ("'", '"')]:
        swap = str.maketrans(one + other, other + one)
        yield Rewrite(
            methodcaller("translate", swap), f"{{}} with {quoted(one)} and {quoted(other)} swapped", 8
        )


def without_affixes(outputs: Sequence[str]) -> Iterator[Rewrite]:
    """Yield the rewrite that keeps a rule from adding a start or an end that a row already has."""
    start, end = common_start(outputs), common_start([output[::-1] for output in outputs])[::-1]
    if len(outputs) > 1 and (start or end) and start != outputs[0]:
        affixes = " or ".join(quoted(affix) for affix in (start, end) if affix)
        yield Rewrite(lambda text: text.removeprefix(start).removesuffix(end), f"{{}} less any {affixes}", 2)


_EDIT_TOKENS = re.compile(rf"{ALNUM}+|.", re.DOTALL)


def _edits(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Rewrite]:
    """Yield find-and-replace rules, read off the differences between each text and its output."""
    for split, context in ((_EDIT_TOKENS.findall, 0), (list, 0), (list, 1)):
        changes: dict[str, str] = {}
        kept = 0
        for text, output in zip(texts, outputs, strict=True):
            old, new = split(text[:400]), split(output[:400])
            at, to = 0, 0
            for block in Levenshtein.opcodes(old, new).as_matching_blocks():
                if block.a > at:
                    # With the letter before it, s to z becomes is to iz.
                    back = min(context, at, to)
                    changes["".join(old[at - back : block.a])] = "".join(new[to - back : block.b])
                at, to = block.a + block.size, block.b + block.size
                kept += block.size
        numeric = any(map(str.isdigit, "".join(changes))) and len(changes) > 1
        # A change that only one of several examples shows is more likely a slip.
        shown = len(texts) < 3 or sum(any(old in text for old in changes) for text in texts) > 1
        dropped = [old for old, new in changes.items() if not new and WORDS.search(old)]
        shown &= len(texts) < 3 or sum(sum(old in text for text in texts) < 2 for old in dropped) < 2
        if 0 < len(changes) <= 6 and kept >= len(texts) and shown and not numeric:
            bits = 4 + sum(3 + literal_bits(old) / 2 + literal_bits(new) for old, new in changes.items())
            listed = ", ".join(f"{quoted(old)} to {quoted(new)}" for old, new in changes.items())
            yield Rewrite(_changing(changes, split is not list), f"{{}} changing {listed}", bits)


def _changing(changes: dict[str, str], whole_words: bool) -> Callable[[str], str]:
    def bounded(old: str) -> str:
        before, after = (r"\b" if whole_words and edge.isalnum() else "" for edge in (old[0], old[-1]))
        return before + re.escape(old) + after

    regex = re.compile("|".join(map(bounded, sorted(changes, key=len, reverse=True))))
    return lambda text: regex.sub(lambda match: changes[match[0]], text)


def _masks(outputs: Sequence[str]) -> Iterator[Rewrite]:
    for mask in "*Xx#•":
        if not any(mask * 2 in output for output in outputs):
            continue
        shown = len(re.sub(r"\W", "", outputs[0].rpartition(mask)[2]))
        for regex, what in ((r"\d", "digit"), (r"\w", "letter and digit"), (".", "character")):
            step = _replacing(rf"{regex}(?=(?:.*?{regex}){{{min(shown, 6)}}})", mask)
            yield Rewrite(step, f"{{}} with each {what} but the last {shown} hidden by {quoted(mask)}", 9)
        for regex, what in ((r"\B\w", "word"), (r"(?<=.)[^@](?=[^@]*@)", "e-mail name")):
            yield Rewrite(_replacing(regex, mask), f"{{}} with each {what} hidden after its first letter", 10)


def _paddings(outputs: Sequence[str]) -> Iterator[Rewrite]:
    width = len(outputs[0])
    if any(len(output) != width for output in outputs) or not width:
        return
    for method, side, at in (("rjust", "left", 0), ("ljust", "right", -1)):
        for filler in dict.fromkeys(output[at] for output in outputs[:3]):
            if filler == "0" or not filler.isalnum():
                words = f"{{}} padded on the {side} with {quoted(filler)} to {width} characters"
                yield Rewrite(methodcaller(method, width, filler), words, 5)


def _shortenings(outputs: Sequence[str]) -> Iterator[Rewrite]:
    for mark in ("...", "…"):
        for width in {len(output) for output in outputs if output.endswith(mark)}:
            # A text is cut if it is longer than the cut text, or than the part of it that is kept.
            for longest in (width, width - len(mark)):
                words = f"{{}}, if over {longest} characters, cut to {width} with {quoted(mark)}"
                yield Rewrite(partial(_shortened, longest, width - len(mark), mark), words, 7)


def _shortened(longest: int, kept: int, mark: str, text: str) -> str:
    return text[:kept] + mark if len(text) > longest else text


# Shorter runs of digits are dates and amounts, which have their own terms.
_FEWEST_LAID_OUT = 9


def _digit_layouts(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Rewrite]:
    """Yield the rule that pours a row's digits into a layout, as for phone and account numbers."""
    layouts = {re.sub(r"\d", "#", output) for output in outputs}
    layout = layouts.pop()
    size = layout.count("#")
    if layouts or size < _FEWEST_LAID_OUT or not re.fullmatch(r"[#()+./ -]+", layout):
        return
    # Only a start that the examples drop is dropped: another country's code must not vanish.
    starts = {re.sub(r"\D", "", text)[:-size] for text in texts} - {""}
    if len(starts) > 1:
        return
    form = layout.replace("#", "{}")

    def step(text: str) -> str | None:
        digits = re.sub(r"\D", "", text)
        fits = len(digits) == size or digits[:-size] in starts
        return form.format(*digits[-size:]) if fits else None

    less = "".join(f", less a leading {quoted(start)}," for start in starts)
    yield Rewrite(step, f"the digits of {{}}{less} laid out as {quoted(layout)}", 10 + 2 * len(starts))
