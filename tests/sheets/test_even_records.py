import csv

from hypothesis import example, given, settings
from hypothesis import strategies as st

from wrangler.sheets.text.dialect import lines_of
from wrangler.sheets.text.records import Even, Parsed

PIECES = ["a,b\n", "é, c\n", "a,b\r\n", ",x\n", " , \n", "\n", "\r", "a", ",", '"', "\x1c", "\u2028"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join))
@example("a,b\rc\n")
@example("a\n\nb\n")
def test_lines_that_are_cut_up_unparsed_read_as_the_csv_module_reads_them(text):
    lines = lines_of(text)
    if even := Even.of(lines, ","):
        parsed = Parsed(lines, list(csv.reader(lines)))
        assert (list(even), even.widths, list(even.filled)) == (list(parsed), parsed.widths, parsed.filled)
        assert [even.column(at) for at in range(4)] == [parsed.column(at) for at in range(4)]
        assert even.lines() == parsed.lines()


def test_an_ordinary_export_is_even():
    assert Even.of(lines_of("1;é\r\n;b\r\n"), ";").column(1) == ["é", "b"]
