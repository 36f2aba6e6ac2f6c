from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets.kit import column_of, csv_rows, fill, inputs_of, text_file, workbook, write

from wrangler import sheets
from wrangler.errors import UsageError, WranglerError
from wrangler.sheets.cells import composed
from wrangler.targets import guessed
from wrangler.task import Example, Outcome

SAMPLES = Path(__file__).parents[2] / "samples"


def examples_in(path, width, **options):
    return sheets.read_known(path, width, **options).examples


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [
        ("timestamps.xlsx", "Raw", "UTC"),
        ("contacts.csv", "Name", "Listed as"),
        ("contacts.csv", "Phone", "Dial"),
        ("products.csv", "Description", "Colour"),
    ],
)
def test_each_sample_has_a_few_examples(name, source, target):
    column = column_of(SAMPLES / name, source, target)
    assert 25 <= len(column.inputs) <= 60
    assert 3 <= len(column.typed) <= 5
    assert not column.problems
    assert not column.messages


def test_a_table_describes_its_columns(tmp_path):
    table = sheets.open_table(text_file(tmp_path, "Raw,,Id\na,x,1\na,y,2\n,z,3\nb,z,4\nc,z,5\n"))
    assert (table.headers, table.letters) == (["Raw", "", "Id"], ["A", "B", "C"])
    assert table.samples(0, 2) == ["a", "b"]
    [column] = table.columns(["id", "B"], ["New"])
    assert (column.source_names, column.inputs[0]) == (["Id", "B"], ("1", "x"))


def test_examples_are_the_filled_cells_wherever_they_are(tmp_path):
    path = text_file(tmp_path, "Raw,Clean\na,\nb,(Blank)\nc, \nd,D\n")
    assert column_of(path).typed == {1: "", 3: "D"}


@pytest.mark.parametrize(("target", "header"), [("ID", "ID"), ("ISO", "ISO"), ("b", "Other"), ("C", "C")])
def test_a_letter_counts_only_within_the_table(tmp_path, target, header):
    output = fill(text_file(tmp_path, "Raw,Other\na,\n"), target=target)
    assert dict(zip(*csv_rows(output), strict=True))[header] == "A"


def test_a_header_wins_over_a_letter(tmp_path):
    assert inputs_of(text_file(tmp_path, "B,A\nfirst,second\n"), "A") == ["second"]


def test_data_that_looks_like_a_letter_is_no_header(tmp_path):
    assert inputs_of(text_file(tmp_path, "Grade,Who\nb,Ann\na,Bob\nc,Cy\n"), "A") == ["b", "a", "c"]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("Nmae", "New", 'no column "Nmae". Did you mean "Name"\\? The columns are "Name", "Note", "Note"'),
        ("Note", "New", "letter instead: B or C"),
        ("Name", "A", "both read and filled"),
        ("Name", " ", "no name"),
    ],
)
def test_wrong_columns_are_usage_errors(tmp_path, source, target, message):
    with pytest.raises(UsageError, match=message):
        column_of(text_file(tmp_path, "Name,Note,Note\na,b,c\n"), source, target)


def test_a_new_column_that_is_nearly_an_old_one_is_pointed_out(tmp_path):
    [message] = column_of(text_file(tmp_path, "Raw,Colour\na,b\n"), target="Color").messages
    assert 'Did you mean "Colour"?' in message


def test_a_missing_file_suggests_the_nearest(tmp_path):
    text_file(tmp_path, "Raw\n")
    with pytest.raises(UsageError, match=r"Did you mean .*data\.csv"):
        sheets.open_table(tmp_path / "dta.csv")


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", b""), ("a.xlsx", b"<html>"), ("a.png", b"\x89\x81\0\1")]
)
def test_a_file_that_is_no_table_is_one_clear_error(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(WranglerError, match=name):
        sheets.open_table(tmp_path / name)


def test_a_table_that_starts_with_data_loses_no_row(tmp_path):
    output = fill(text_file(tmp_path, "2024-01-05,Jan\n2024-02-06,\n"), lambda _: "Feb", "A", "B")
    assert [row[:3] for row in csv_rows(output)] == [
        ["2024-01-05", "Jan", "example"],
        ["2024-02-06", "Feb", "ok"],
    ]
    assert csv_rows(fill(output, lambda _: "Feb", "A", "B")) == csv_rows(output)


def test_the_header_row_can_be_named(tmp_path):
    path = workbook(tmp_path, [["one", "two"], ["three", "four"], ["five", "six"]])
    assert inputs_of(path, "A", header_row=0) == ["one", "three", "five"]
    assert inputs_of(path, "A", header_row=2) == ["five"]
    with pytest.raises(UsageError, match="nothing in row 9"):
        inputs_of(path, "A", header_row=9)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("input,output\nab,<ab>\n", 1),
        ("Full name,Name\nAnn Lee,Ann\n", 1),
        ("Animal,Sound\ncow,moo\ncat,miaow\n", 2),
        ("Ann Lee,Lee\nBo Ray,Ray\n", 2),
        ("France,FR\nNamibia,NA\n", 2),
        ("5 kg,heavy\n10 g,light\n", 2),
        ("Raw;Clean;\na;A;\nb;;\n\nc;(blank);\n", 2),
    ],
)
def test_an_examples_file_may_have_a_header(tmp_path, text, count):
    assert len(examples_in(text_file(tmp_path, text), 1)) == count


def test_the_jobs_own_headers_mark_a_header_row(tmp_path):
    path = text_file(tmp_path, "Home town,Town\nOslo NO,Oslo\n")
    assert examples_in(path, 1, names=["Home town", "Town"]) == [Example(("Oslo NO",), "Oslo")]


def test_examples_can_be_a_workbook_and_must_fit_the_job(tmp_path):
    path = workbook(tmp_path, [["Width", "Height", "Area"], [2, 3, 6]])
    assert examples_in(path, 2) == [Example(("2", "3"), "6")]
    with pytest.raises(UsageError, match="3 columns, and the examples need 2"):
        examples_in(path, 1)


texts = st.text(st.sampled_from(" ,;\t\"'\n=-a1é"), max_size=6).map(composed)


@given(
    st.lists(
        st.builds(Example, st.tuples(texts, texts), texts.filter(lambda text: not text.isspace())), max_size=4
    )
)
def test_written_examples_read_back(tmp_path_factory, examples):
    path = tmp_path_factory.mktemp("examples") / "examples.csv"
    sheets.write_examples(path, ["2024", "b", "b"], examples)
    assert examples_in(path, 2) == examples


def test_a_wider_table_gives_examples_by_header(tmp_path):
    path = workbook(tmp_path, [["March"], ["Clean", "Other", "raw"], ["A", "#N/A", "a"], [None, 2, "b"]])
    assert examples_in(path, 1, names=["Raw", "Clean"]) == [Example(("a",), "A")]
    with pytest.raises(UsageError, match='needs the headers "Raw", "Tidy"'):
        examples_in(path, 1, names=["Raw", "Tidy"])


PEOPLE = """Id,Name,Town,Last,Remark
1,Ann Lee,Oslo,Lee,
2,Bo Ray,Rome,Ray,late
3,Cy Fox,Oslo,,
4,Di Orr,Bern,,
"""


def test_the_half_filled_column_and_its_source_are_guessed(tmp_path):
    table = sheets.open_table(text_file(tmp_path, PEOPLE))
    assert sheets.guess_columns(table) == (["Name"], "Last")
    assert sheets.guess_columns(table, ["Town"]) == (["Town"], "Last")
    assert sheets.guess_columns(table, target="remark").target == "Remark"


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [("timestamps.xlsx", "Raw", "UTC"), ("products.csv", "Description", "Colour")],
)
def test_the_samples_need_no_options(name, source, target):
    assert sheets.guess_columns(sheets.open_table(SAMPLES / name)) == ([source], target)


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        (lambda n, name, price, count: price * count, ["Price", "Count"]),
        (lambda n, name, price, count: f"{name}-{count}", ["Item", "Count"]),
        (lambda n, name, price, count: f"#{n:04}", ["No"]),
        (lambda n, name, price, count: ["fruit", "tool", "pet"][len(name) % 3], ["Item"]),
    ],
)
def test_the_examples_decide_which_columns_are_read(tmp_path, answer, source):
    names = ["pear", "hammer", "tabby", "fig", "chisel", "parrot", "plum", "saw", "hound", "lime"]
    rows = [(n, name, 7 + n * n * 13 % 89, 2 + n * 5 % 11) for n, name in enumerate(names, 1)]
    lines = [",".join(map(str, [*row, answer(*row) if row[0] < 6 else ""])) for row in rows]
    table = sheets.open_table(text_file(tmp_path, "\n".join(["No,Item,Price,Count,Result", *lines])))
    assert guessed(table, [], []) == (source, ["Result"])


@pytest.mark.parametrize(
    ("top", "header_row"),
    [("Who,,Where,,\nId,Name,Town,Last,Remark\n", 2), ("Id,Name,,,\n", 1), (",Name,Town,Last,Remark\n", 1)],
)
def test_titles_over_groups_of_columns_are_not_the_header(tmp_path, top, header_row):
    rows = "0,Al Day,Oslo,Day,new\n" + PEOPLE.partition("\n")[2]
    assert sheets.open_table(text_file(tmp_path, top + rows)).header_row == header_row


def test_an_output_names_its_own_columns(tmp_path):
    table = sheets.open_table(text_file(tmp_path, PEOPLE))
    destination = sheets.destination(table, None, in_place=False, force=False)
    write(*table.columns(["Town", "Id"], ["Code"]), [Outcome("ok", "x")] * 4, destination)
    assert sheets.guess_columns(sheets.open_table(destination.path)) == (["Town", "Id"], "Code")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Raw,Clean\na,\nb,\n", "No column is plainly half filled"),
        ("Raw,Clean\n", "No column is plainly half filled"),
        ("Raw,One,Two\na,A,A\nb,,\nc,,\n", '2 columns could be .* "One", "Two"'),
    ],
)
def test_no_plain_target_is_a_usage_error(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        sheets.guess_columns(sheets.open_table(text_file(tmp_path, text)))
