"""A whole format code: which of its sections a number takes."""

import math
import operator
import re
from functools import lru_cache

from wrangler.sheets.cells import cell_text
from wrangler.sheets.formats.dates import DatePattern, is_date
from wrangler.sheets.formats.numbers import NumberPattern
from wrangler.sheets.formats.tokens import split

TRUTH = "(truth value)"
"""Stands for the format of a cell that shows TRUE or FALSE."""

# These dates look different on each user's machine. They are read year first, which nobody can take for
# another day. The bracket shows nothing; it lets an answer get the very format that its examples have.
_LOCAL_DATES = {
    number: f"yyyy-mm-dd{' hh:mm' * (number == 22)}[#{number}]"
    for number in (14, 22, *range(27, 32), *range(34, 37), *range(50, 59))
}
BUILT_IN = {
    0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00",
    5: '"$"#,##0_);("$"#,##0)', 6: '"$"#,##0_);[Red]("$"#,##0)',
    7: '"$"#,##0.00_);("$"#,##0.00)', 8: '"$"#,##0.00_);[Red]("$"#,##0.00)',
    9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??",
    15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy",
    18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 32: "h:mm", 33: "h:mm:ss",
    37: "#,##0_);(#,##0)", 38: "#,##0_);[Red](#,##0)",
    39: "#,##0.00_);(#,##0.00)", 40: "#,##0.00_);[Red](#,##0.00)",
    41: '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)', 42: '_("$"* #,##0_);_("$"* (#,##0);_("$"* "-"_);_(@_)',
    43: '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)',
    44: '_("$"* #,##0.00_);_("$"* (#,##0.00);_("$"* "-"??_);_(@_)',
    45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
} | _LOCAL_DATES  # fmt: skip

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
        self._patterns = [
            DatePattern(each, is_1904) if is_date(each) else NumberPattern(each) for each in sections
        ]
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
        for at, condition in enumerate(self._conditions):
            if condition is None or _TESTS[condition[0]](value, condition[1]):
                shown = self._patterns[at].show(abs(value) if self._spells_its_sign(at) else value)
                return shown.strip() or cell_text(value)
        return cell_text(value)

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

    def _spells_its_sign(self, at: int) -> bool:
        """A section that only negative numbers reach shows no minus unless it has its own."""
        condition = self._conditions[at]
        if condition is None:
            return at == 1 and self._conditions[0] in ((">=", 0), (">", 0))
        return condition[0] in ("<", "<=", "=") and condition[1] <= 0


number_format = lru_cache(maxsize=1024)(NumberFormat)
