from datetime import date, datetime
from decimal import Decimal

import numpy
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wrangler.sheets import cell_text
from wrangler.sheets.formats import BUILT_IN, number_format

MARCH_5 = 45356

SHOWN = [
    ("General", 0.5, "0.5"),
    ("00000", 501, "00501"),
    ("0.0%", 0.256, "25.6%"),
    ("#,##0.00", -1234567.5, "-1,234,567.50"),
    ("#.##", 0.5, ".5"),
    ('0.0,,"M"', 2_500_000, "2.5M"),
    ("000-00-0000", 12345678, "012-34-5678"),
    ("[<=9999999]###-####;(###) ###-####", 5550100, "555-0100"),
    ("[<=9999999]###-####;(###) ###-####", 2025550100, "(202) 555-0100"),
    ("#,##0.00 [$€-407];[Red]-#,##0.00 [$€-407]", -3.5, "-3.50 €"),
    (BUILT_IN[44], -12, "$(12.00)"),
    (BUILT_IN[44], 0, "$-"),
    ("0.00E+00", 12300, "1.23E+04"),
    ("##0.0E+0", 12300, "12.3E+3"),
    ("# ?/?", 1.75, "1 3/4"),
    ("# ?/8", 0.5, "4/8"),
    ('General" kg"', 2.5, "2.5 kg"),
    ("@", 12, "12"),
    ("yyyy-mm-dd hh:mm:ss", MARCH_5 + 0.75, "2024-03-05 18:00:00"),
    ("dddd, mmmm d, yyyy", MARCH_5, "Tuesday, March 5, 2024"),
    ("[$-407]d. mmmm yyyy;@", MARCH_5, "5. März 2024"),
    ("d-mmm-yy", MARCH_5, "5-Mar-24"),
    ("h:mm AM/PM", 0.5, "12:00 PM"),
    ("[h]:mm", 1.5, "36:00"),
    ("mm:ss.0", 61.5 / 86400, "01:01.5"),
    ("yyyy-mm-dd", 59, "1900-02-28"),
]


@pytest.mark.parametrize(("code", "value", "text"), SHOWN)
def test_a_number_and_its_text_lead_to_each_other(code, value, text):
    assert number_format(code, False).show(value) == text
    assert number_format(code, False).parse(text) == pytest.approx(value)


@pytest.mark.parametrize(
    ("code", "value", "text"),
    [
        ("0.00", 2.675, "2.68"),
        ("0", -0.2, "0"),
        ("0.0E+0", 9.99, "1.0E+1"),
        ("h:mm:ss", 0.9999999, "0:00:00"),
        (";;;", 7, "7"),
        ("yyyy", 1e12, "1000000000000"),
    ],
)
def test_rounding_and_numbers_that_excel_would_hide(code, value, text):
    assert number_format(code, False).show(value) == text


@pytest.mark.parametrize(
    ("code", "text"), [("0.00", "1.5"), ("d-mmm", "5-Mar"), ("yyyy-mm-dd", "1850-01-01"), ("0", "many")]
)
def test_text_that_no_number_shows_as_is_not_parsed(code, text):
    assert number_format(code, False).parse(text) is None


@pytest.mark.parametrize(
    ("code", "value", "text"),
    [
        ("0.00", 2.375, "2.375"),
        ("0.00", 0.1 + 0.2, None),
        ("0", -0.25, "-0.25"),
        ("00000", 501, None),
        ("General", 1 / 3, None),
        ('"$"#,##0;("$"#,##0)', -1234.56, "($1,234.56)"),
        ("0%", 0.256, "25.6%"),
        ("0.0%", 0.256, None),
        ('0.0,,"M"', 2_512_345, "2.512345M"),
        ('#,##0,"k"', 1_234_500, "1,234.5k"),
        ("0.0E+00", 12345, "1.2345E+04"),
        ("0.0E+0", 9.99, "9.99E+0"),
        ("# ?/?", 1.75, None),
        ("# ?/?", 1.71, "1.71"),
        ("h:mm", 0.5, None),
        ("h:mm AM/PM", 0.75 + 31 / 86400, "6:00:31 PM"),
        ("h:mm:ss", 0.5 + 0.25 / 86400, "12:00:00.250"),
        ("mm:ss", 3661 / 86400, "01:01:01"),
        ("[h]:mm", 1.5, None),
        ("[mm]:ss", 1.5, None),
        ("[h]:mm", 1.5 + 5 / 86400, "36:00:05"),
        ("h:mm", 1.5, "36:00:00"),
        ("h:mm", MARCH_5 + 0.5, "2024-03-05 12:00:00"),
        ("d mmm yyyy", MARCH_5, None),
        ("d mmm yyyy", MARCH_5 + 0.75, "5 Mar 2024 18:00:00"),
        ("d-mmm", MARCH_5, "2024-03-05"),
        ("mmm-yy", MARCH_5, "2024-03-05"),
        ("mmm-yy", MARCH_5 - 4, None),
    ],
)
def test_what_a_format_hides_is_put_back(code, value, text):
    assert number_format(code, False).show_all(value) == text


@pytest.mark.parametrize(
    ("code", "value", "text"),
    [
        ('[$-411]ggge"年"m"月"d"日"', MARCH_5, "2024-03-05"),
        ("d/m/bbbb h:mm", MARCH_5 + 0.5, "2024-03-05 12:00"),
        ("aaa", MARCH_5, "2024-03-05"),
        ("e/m/d", MARCH_5, "2024-03-05"),
        ("B2dd/mm/yyyy", MARCH_5, "2024-03-05"),
        ("[$-1070000]d/m/yyyy;@", MARCH_5, "2024-03-05"),
        ('上午/下午h"时"mm"分"', 0.75, "18:00"),
        ("G/標準", 2.5, "2.5"),
        ("0.0 days", 2.55, "2.55"),
        ("0.0 kg", 2.5, "2.5 kg"),
        ("0;-0;zero", 0, "zero"),
        *((BUILT_IN[number], MARCH_5, "2024-03-05") for number in (34, 55, 71, 81)),
        *((BUILT_IN[number], 0.75, "18:00:00") for number in (33, 34, 55, 76)),
    ],
)
def test_formats_that_cannot_be_shown_give_iso_or_the_plain_number(code, value, text):
    assert number_format(code, False).show(value) == text
    assert number_format(code, False).parse(text) == pytest.approx(value)


pieces = st.sampled_from(
    [*"0#?.,%/;@ ymdhsge", "E+", "[h]", "[<5]", "AM/PM", '"x"', "General", "[$-40C]", "\\"]
)


@given(st.lists(pieces, max_size=9).map("".join), st.floats())
def test_any_code_shows_any_number(code, value):
    each = number_format(code, False)
    text = each.show(value)
    assert text
    assert each.show_all(value) != ""
    assert (parsed := each.parse(text)) is None or each.show(parsed) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, ""),
        (float("nan"), ""),
        (pandas.NA, ""),
        (pandas.NaT, ""),
        (5.0, "5"),
        (0.1 + 0.2, "0.3"),
        (0.00001, "0.00001"),
        (10**20, "100000000000000000000"),
        (Decimal("1.50"), "1.50"),
        (numpy.float32(0.1), "0.1"),
        (numpy.True_, "TRUE"),
        (date(2024, 3, 5), "2024-03-05"),
        (pandas.Timestamp("2024-03-05"), "2024-03-05"),
        (datetime(2024, 3, 5, 9, 30), "2024-03-05 09:30:00"),
    ],
)
def test_python_values_as_text(value, text):
    assert cell_text(value) == text
