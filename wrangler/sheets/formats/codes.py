"""A whole format code: which of its sections a number takes."""

import math
import operator
import re
from functools import lru_cache

from wrangler.sheets.cells import cell_text
from wrangler.sheets.formats.dates import DatePattern, is_date
from wrangler.sheets.formats.numbers import NumberPattern
from wrangler.sheets.formats.tokens import Section, split

TRUTH = "(truth value)"
"""Stands for the format of a cell that shows TRUE or FALSE."""

# These look different on each user's machine. Dates are read year first, which nobody can take for
# another day. The bracket shows nothing; it lets an answer get the very format that its examples have.
_LOCAL = {
    "yyyy-mm-dd": (14, *range(27, 32), 36, 50, 51, 54, 57, 58, 71, 72, 73, 74, 81),
    "yyyy-mm-dd hh:mm": (22, 77),
    # Times in Chinese, but dates in Japanese and Korean.
    "[<1]h:mm:ss;yyyy-mm-dd": (34, 35, 52, 53, 55, 56),
    "h:mm": (32, 75), "h:mm:ss": (33, 76), "mm:ss": (78,), "[h]:mm:ss": (79,), "mm:ss.0": (80,),
    "0": (59,), "0.00": (60,), "#,##0": (61,), "#,##0.00": (62,),
    "0%": (67,), "0.00%": (68,), "# ?/?": (69,), "# ??/??": (70,),
}  # fmt: skip
BUILT_IN = {
    0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00",
    5: '"$"#,##0_);("$"#,##0)', 6: '"$"#,##0_);[Red]("$"#,##0)',
    7: '"$"#,##0.00_);("$"#,##0.00)', 8: '"$"#,##0.00_);[Red]("$"#,##0.00)',
    9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
    15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
    18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
    37: "#,##0_);(#,##0)", 38: "#,##0_);[Red](#,##0)",
    39: "#,##0.00_);(#,##0.00)", 40: "#,##0.00_);[Red](#,##0.00)",
    41: '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)', 42: '_("$"* #,##0_);_("$"* (#,##0);_("$"* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)',
    44: '_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_);_(@_)',
    45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
} | {number: f"{code}[#{number}]" for code, numbers in _LOCAL.items() for number in numbers}  # fmt: skip

_TESTS = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq,
    ">": operator.gt, ">=": operator.ge, "<>": operator.ne,
}  # fmt: skip
_SIGNS = {1: [], 2: [(">=", 0.0)], 3: [(">", 0.0), ("<", 0.0)]}


class NumberFormat:
    def __init__(self, code: str, is_1904: bool) -> None:
        self._code = code
        sections = split(code)[:3]
        while len(sections) > 1 and any(token.symbol == "@" for token in sections[-1].tokens):
            sections.pop()
        self._patterns = [_pattern(each, is_1904) for each in sections]
        usual = _SIGNS[len(sections)]
        self._conditions = [
            each.condition or (usual[at] if at < len(usual) else None) for at, each in enumerate(sections)
        ]

    def show(self, value: float) -> str:
        """Where Excel would show nothing or ####, the plain number stands in, so that no value is lost."""
        if self._code == TRUTH:
            return cell_text(bool(value))
        if not math.isfinite(value):
            return str(value)
        if self._code == "General":
            return cell_text(value)
        pattern, size = self._section(value)
        return (pattern.show(size).strip() if pattern else "") or cell_text(value)

    def show_all(self, value: float) -> str | None:
        """The text with what the format hides of `value` put in, or None if it hides nothing."""
        if self._code in (TRUTH, "General") or not math.isfinite(value):
            return None
        pattern, size = self._section(value)
        full = pattern.show_all(size) if pattern else None
        return None if full is None else full.strip() or cell_text(value)

    def parse(self, text: str) -> float | None:
        """The number that shows as exactly `text`, if there is one."""
        if self._code == TRUTH:
            return {"TRUE": 1.0, "FALSE": 0.0}.get(text)
        # A spreadsheet would lose the digits after the fifteenth.
        if re.search(r"\d{16}", text.replace(",", "")):
            return None
        for pattern in self._patterns:
            if (size := pattern.parse(text)) is not None and math.isfinite(size):
                for value in (size, -size):
                    if self.show(value) == text:
                        return value
        return None

    def _section(self, value: float) -> tuple[DatePattern | NumberPattern | None, float]:
        for at, condition in enumerate(self._conditions):
            if condition is None or _TESTS[condition[0]](value, condition[1]):
                return self._patterns[at], abs(value) if self._spells_its_sign(at) else value
        return None, value

    def _spells_its_sign(self, at: int) -> bool:
        """A section that only negative numbers reach shows no minus unless it has its own."""
        condition = self._conditions[at]
        if condition is None:
            return at == 1 and self._conditions[0] in ((">=", 0), (">", 0))
        return condition[0] in ("<", "<=", "=") and condition[1] <= 0


def _pattern(section: Section, is_1904: bool) -> DatePattern | NumberPattern:
    """What cannot be shown as Excel would is shown as an ISO date or time, or as the plain number."""
    symbols = [token.symbol for token in section.tokens if token.symbol]
    is_number = not {"#", "?", "general"}.isdisjoint(symbols) or symbols[:1] == ["0"]
    if is_number:
        return NumberPattern(split("General")[0] if is_date(section) else section)
    letters = re.sub("[^a-z@]", "", "".join(token.text for token in section.tokens).lower())
    if section.is_foreign and (is_date(section) or re.fullmatch("[gebra]+", letters)):
        return DatePattern(section, is_1904).as_iso()
    return DatePattern(section, is_1904) if is_date(section) else NumberPattern(section)


number_format = lru_cache(maxsize=1024)(NumberFormat)
