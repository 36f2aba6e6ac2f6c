"""Changing a whole text: its case, its characters, or each of its words."""

import base64
import binascii
import hashlib
import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from operator import methodcaller
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from anyascii import anyascii
from rapidfuzz.distance import Levenshtein

from wrangler.rules.terms import common_start, literal_bits, quoted
from wrangler.rules.text.patterns import ALNUM, LETTER, LOWER, NUMBER, SIGN, UPPER, WORDS, compiled, signs


class Rewrite(NamedTuple):
    step: Callable[[str], str | None]
    words: str
    bits: float
    sliceable: bool = False
    """Whether the result is worth cutting further."""


MINOR_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "but", "by", "for", "in", "nor", "of", "on", "or", "the", "to", "with"}
)


def _capitalise_words(text: str) -> str:
    return re.sub(r"\S+", lambda word: word[0].capitalize(), text)


def _title(text: str) -> str:
    return re.sub(
        r"(?<=\w['’])(?:S|T|Ll|Re|Ve)\b|(?<=\d)(?:St|Nd|Rd|Th)\b", lambda end: end[0].lower(), text.title()
    )


def _headline(text: str) -> str:
    first, *others = _title(text).split(" ")
    return " ".join([first, *(word.lower() if word.lower() in MINOR_WORDS else word for word in others)])


def _first_up(text: str) -> str:
    return text[:1].upper() + text[1:]


def _first_down(text: str) -> str:
    return text[:1].lower() + text[1:]


CASES = (
    Rewrite(str.lower, "{} in lower case", 3),
    Rewrite(str.upper, "{} in capitals", 3),
    Rewrite(_title, "{} in title case", 3.5),
    Rewrite(_capitalise_words, "{} with each word capitalised", 4.5),
    Rewrite(str.capitalize, "{} in sentence case", 5),
    Rewrite(_headline, "{} with its main words capitalised", 6),
    Rewrite(_first_up, "{} starting with a capital", 5.5),
    Rewrite(_first_down, "{} starting with a small letter", 6),
    Rewrite(
        lambda text: " ".join(map(_first_up, text.split(" "))), "{} with a capital starting each word", 6
    ),
    Rewrite(str.swapcase, "{} with its case swapped", 8),
)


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
    except (binascii.Error, UnicodeError):
        return None


def _repaired(text: str) -> str:
    try:
        return text.encode("cp1252").decode()
    except UnicodeError:
        return text


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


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
    Rewrite(_repaired, "{} with its encoding repaired", 7),
)

PLAIN_LETTERS = (
    Rewrite(anyascii, "{} in plain ASCII", 3.5),
    Rewrite(unaccented, "{} without accents", 3.5),
)


def rewrites_for(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Rewrite]:
    yield from _GENERAL
    yield from _sign_changes(texts, outputs)
    yield from _edits(texts, outputs)
    yield from _word_by_word(texts, outputs)
    yield from _abbreviations()
    yield from _masks(outputs)
    yield from _paddings(outputs)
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
        yield Rewrite(partial(_translate, swap), f"{{}} with {quoted(one)} and {quoted(other)} swapped", 8)


def _translate(table: dict[int, int], text: str) -> str:
    return text.translate(table)


def without_affixes(outputs: Sequence[str]) -> Iterator[Rewrite]:
    """Yield the rewrite that keeps a rule from adding a start or an end that a row already has."""
    start, end = common_start(outputs), common_start([output[::-1] for output in outputs])[::-1]
    if len(outputs) > 1 and (start or end) and start != outputs[0]:
        affixes = " or ".join(quoted(affix) for affix in (start, end) if affix)
        yield Rewrite(lambda text: text.removeprefix(start).removesuffix(end), f"{{}} less any {affixes}", 2)


_EDIT_TOKENS = re.compile(rf"{ALNUM}+|.", re.DOTALL)


def _edits(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Rewrite]:
    """Yield find-and-replace rules, read off the differences between each text and its output."""
    for whole_words, split in ((True, _EDIT_TOKENS.findall), (False, list)):
        changes: dict[str, str] = {}
        kept = 0
        for text, output in zip(texts, outputs, strict=True):
            old, new = split(text[:400]), split(output[:400])
            at, to = 0, 0
            for block in Levenshtein.opcodes(old, new).as_matching_blocks():
                if block.a > at:
                    changes["".join(old[at : block.a])] = "".join(new[to : block.b])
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
            yield Rewrite(_changing(changes, whole_words), f"{{}} changing {listed}", bits)


def _changing(changes: dict[str, str], whole_words: bool) -> Callable[[str], str]:
    def bounded(old: str) -> str:
        before, after = (r"\b" if whole_words and edge.isalnum() else "" for edge in (old[0], old[-1]))
        return before + re.escape(old) + after

    regex = re.compile("|".join(map(bounded, sorted(changes, key=len, reverse=True))))
    return lambda text: regex.sub(lambda match: changes[match[0]], text)


_SHORT_FORMS = (
    "Street St, Avenue Ave, Road Rd, Boulevard Blvd, Drive Dr, Lane Ln, Court Ct, Place Pl, Square Sq, "
    "Terrace Ter, Circle Cir, Parkway Pkwy, Highway Hwy, Trail Trl, Suite Ste, Apartment Apt, Floor Fl, "
    "Building Bldg, Room Rm, North N, South S, East E, West W, Company Co, Corporation Corp, "
    "Incorporated Inc, Limited Ltd"
)


@cache
def _abbreviations() -> list[Rewrite]:
    pairs = [pair.split() for pair in _SHORT_FORMS.split(", ")]
    shorter = {case(long): case(short) for long, short in pairs for case in (str, str.lower, str.upper)}
    longer = {short + stop: long for long, short in shorter.items() for stop in ("", ".")}
    return [
        Rewrite(_changing(shorter, whole_words=True), "{} with address and company words shortened", 7),
        Rewrite(_changing(longer, whole_words=True), "{} with address and company words in full", 7),
    ]


_Each = Callable[[list[str]], list[str]]
_SPLITS = (
    (r"\S+", "words", 0.0),
    (f"{ALNUM}+", "runs of letters and digits", 0.5),
    (f"{LETTER}+", "runs of letters", 1.5),
    (r"\d+", "runs of digits", 1.0),
    (NUMBER, "numbers", 1.5),
    (rf"{UPPER}+(?!{LOWER})|{UPPER}?{LOWER}+|\d+", "words, split at capitals too,", 1.5),
    (rf"\b{UPPER}\w*", "capitalised words", 2.5),
    (rf"\b{UPPER}{{2,}}\b", "words in capitals", 3.0),
    (r"[#@]\w+", "tags", 3.0),
    (r"(?<=\()[^()]*(?=\))", "texts in brackets", 3.0),
    (r"\S", "characters", 2.5),
    (r"\w\w?", "pairs of characters", 3.5),
    (r"\w{1,4}", "fours of characters", 4.5),
)
_EACH: tuple[tuple[_Each, str, float], ...] = (
    (list, "the {}", 0),
    (lambda words: [word[0] for word in words], "the initials of the {}", 0.5),
    (lambda words: [w[0] for w in words if w.lower() not in MINOR_WORDS], "the initials of the main {}", 3),
    (lambda words: [word.capitalize() for word in words], "the capitalised {}", 2),
    (
        lambda words: [w.capitalize() if n else w.lower() for n, w in enumerate(words)],
        "the camel-cased {}",
        2,
    ),
    (lambda words: [word[0] for word in words[:-1]], "the initials of all but the last of the {}", 4),
    (lambda words: words[::-1], "the reversed {}", 3),
    (sorted, "the sorted {}", 4),
    (lambda words: sorted(words, key=lambda word: (len(word), word)), "the size-ordered {}", 5),
    (lambda words: list(dict.fromkeys(words)), "the distinct {}", 4),
    (lambda words: [max(words, key=len)], "the longest of the {}", 5),
)


def _word_by_word(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Rewrite]:
    """Yield rules that split a text, treat each part alike, and join the parts."""
    between = [run for output in outputs for run in re.findall(r"(?<=\w)[\W_]{1,4}(?=\w)|(?<=\S), ", output)]
    joins = list(dict.fromkeys(["", *between]))[:4]
    splits = list(_SPLITS)
    for sign in signs(texts)[:6]:
        escaped = re.escape(sign)
        splits.append(
            (rf"[^{escaped}\s](?:[^{escaped}]*[^{escaped}\s])?", f"{quoted(sign)}-separated parts", 1)
        )
        splits.append((f"{escaped}+", f"runs of {quoted(sign)}", 4))
    goals = [output.lower() for output in outputs]
    for regex, parts, split_bits in splits:
        found = [compiled(regex).findall(text) for text in texts]
        most = max(range(len(texts)), key=lambda position: len(found[position]))
        if len(found[most]) < 2:
            continue
        for each, words, bits in _EACH:
            treated = each(found[most])
            for join in joins:
                if join.join(treated).lower() in goals[most]:
                    step = partial(_each_part, compiled(regex), each, join)
                    how = f"{words.format(parts)} of {{}}" + (f", joined by {quoted(join)}" if join else "")
                    yield Rewrite(step, how, 5.5 + split_bits + bits + len(join) / 2)


def _each_part(regex: re.Pattern[str], each: _Each, join: str, text: str) -> str | None:
    parts = regex.findall(text)
    return join.join(each(parts)) if parts else None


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
