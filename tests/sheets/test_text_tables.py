import csv
import io
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets.kit import column_of, csv_rows, fill, inputs_of, outcomes_for, text_file, write

from wrangler import sheets
from wrangler.errors import UsageError, WranglerError
from wrangler.sheets.cells import composed


def without_checks(text):
    return re.sub(r"\[w2:[\w+/]+\]", "#", re.sub(r"\[w2:[\w+/]{12}\]", "", text))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_output_keeps_the_dialect_and_every_other_byte(tmp_path, separator, end):
    def spelled(text):
        return text.replace("~", separator).replace("$", end)

    path = text_file(tmp_path, spelled('Id~Raw~Clean$00501~"na"~"NA"$$1E5~"a$b"~$NA~x'))
    assert without_checks(fill(path).read_bytes().decode()) == spelled(
        "Id~Raw~Clean~Clean status~Clean confidence~Clean note$"
        '00501~"na"~"NA"~example~~$$1E5~"a$b"~"A$B"~ok~0.90~#$NA~x~X~ok~0.90~#'
    )


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff"), ("cp1252", "")],
)
def test_output_keeps_the_encoding(tmp_path, encoding, mark):
    path = text_file(tmp_path, f"{mark}Raw\nMuñoz\n€5\n", encoding)
    lines = fill(path).read_bytes().decode(encoding).splitlines()
    assert [line.split(",")[:2] for line in lines] == [
        [mark + "Raw", "Clean"],
        ["Muñoz", "MUÑOZ"],
        ["€5", "€5"],
    ]


@pytest.mark.parametrize("before", [0, 5_000])
@pytest.mark.parametrize("text", ["✅", "€5", "Œuvre ™", "é", "東京都", "±5 µm", "Muñoz", "£3 – “x”"])
def test_one_accent_is_read_rightly_in_each_encoding_that_excel_saves(tmp_path, text, before):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        if text.encode(encoding, "replace").decode(encoding) == text:
            path = text_file(tmp_path, "Raw,Clean\n" + "Bob,\n" * before + f"{text},{text}\n", encoding)
            assert inputs_of(path)[-1] == text


@pytest.mark.parametrize(
    ("answer", "encoding", "is_marked"), [("5 €", None, True), ("5", None, False), ("5 €", "utf-8", False)]
)
def test_ascii_that_gains_other_characters_is_marked_as_utf8(tmp_path, answer, encoding, is_marked):
    path = text_file(tmp_path, "Raw\n" + "a\n" * 10_001 + "b\n")
    output = fill(path, {"a": "1", "b": answer}.get, encoding=encoding)
    assert output.read_bytes().startswith(b"\xef\xbb\xbfRaw," if is_marked else b"Raw,")
    assert [row[1] for row in csv_rows(output)] == ["Clean", *["1"] * 10_001, answer]


def test_the_csv_modules_limit_is_left_alone():
    code = "from csv import field_size_limit as f; n = f(); import wrangler.sheets; exit(f() != n)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (r'"Monitor 24\", black"', 'Monitor 24", black'),
        (r'"Pipe 3\" long"', 'Pipe 3" long'),
        (r'"Frame 8\""', 'Frame 8"'),
        (r'"say \"hi\" in C:\temp\\"', 'say "hi" in C:\\temp\\'),
        ('"two\\"\nlines"', 'two"\nlines'),
        (r'"C:\temp\"', "C:\\temp\\"),
        (r'"{""a"": ""x\""y""}"', r'{"a": "x\"y"}'),
        (r"5\" nail", r"5\" nail"),
    ],
)
@pytest.mark.parametrize("before", [0, 700])
def test_a_backslash_escapes_a_quote_only_where_the_file_needs_that(tmp_path, field, value, before):
    path = text_file(tmp_path, "Raw,Sku,Clean\n" + '"a","A-1",\n' * before + f'{field},"B-2"\n"b","C-3",\n')
    output = fill(path, str)
    assert field + ',"B-2",' in output.read_text()
    assert inputs_of(output)[-2:] == inputs_of(output, "Clean", "Next")[-2:] == [value, "b"]
    assert inputs_of(output, "Sku")[-2:] == ["B-2", "C-3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('Raw,Id\n"a\\", b",1\n"c\nd",2\n"e\\",3\n"f",4\n', "Line 5 .* backslash"),
        ('Id,Raw,Sku,Clean\n1,"a\nb",A-1,1\n2,Desk, black,B-2,\n3,c,C-3,\n', "Line 4 .* 5 fields .* has 4"),
        ("Id,Raw\n1,Ann\n2,Smith, Bo\n", "Line 3"),
        ("Id,Raw\n1,3\n2,3,50\n", "Line 3"),
        ("Name,Raw\nAnn,Oslo\nSmith,Bo,Rome\n", "Line 3"),
        ("Raw,Clean\nAnn,A\nLee,Bo,\nKing,Cy,\n", "Line 3"),
        ("Raw,Clean\nLee, Bo,\nKing, Cy,\n", "Line 2"),
        ("Id,Raw\nr1,1,a\nr2,2,b\n", "Line 2"),
    ],
)
def test_values_that_may_have_slipped_stop_the_job_at_their_line(tmp_path, text, message):
    with pytest.raises(WranglerError, match=message):
        inputs_of(text_file(tmp_path, text))


@pytest.mark.parametrize("text", ["Raw,Clean\na,A,\nb,,\n", "Name,Raw\nx,a\ny,b,,\n"])
def test_separators_at_the_end_of_rows_are_harmless(tmp_path, text):
    assert inputs_of(text_file(tmp_path, text)) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("May 1, 2023;7;Nora;open\nJune 7, 2023;8;Owen\nJuly 4, 2023;9\n", "May 1, 2023"),
        ("1,5\tx\ty\n2,5\tx\n3,5\tx\n", "1,5"),
        ("1,a;b;c,x\n2,a;b,y\n3,c;d,z\n", "1"),
        ("1, a; b\n2, c; d; e\n", "1"),
    ],
)
def test_a_ragged_file_is_split_at_the_mark_that_no_value_explains(tmp_path, text, first):
    assert inputs_of(text_file(tmp_path, text), "A", header_row=0)[0] == first


@pytest.mark.parametrize(("separator", "first"), [("tab", "a;b:c"), (";", "a"), (":", "a;b")])
def test_the_separator_can_be_named(tmp_path, separator, first):
    path = text_file(tmp_path, "a;b:c\td\n")
    assert inputs_of(path, "A", header_row=0, separator=separator) == [first]
    with pytest.raises(UsageError, match="--separator"):
        inputs_of(path, separator=separator * 2)


@pytest.mark.parametrize(
    ("text", "encoding"), [("Привет", "cp1251"), ("北京市朝阳", "gbk"), ("abc", "utf-16-le")]
)
def test_other_encodings_can_be_named(tmp_path, text, encoding):
    path = text_file(tmp_path, f"Raw\n{text}\n", encoding)
    assert csv_rows(fill(path, encoding=encoding), encoding)[1][:2] == [text, text.upper()]


@pytest.mark.parametrize("encoding", ["klingon", "ascii", "hex"])
def test_a_wrong_encoding_is_a_usage_error(tmp_path, encoding):
    with pytest.raises(UsageError, match=encoding):
        inputs_of(text_file(tmp_path, "Raw\né\n"), encoding=encoding)


def test_an_answer_that_the_encoding_lacks_rejects_its_row(tmp_path):
    path = text_file(tmp_path, "Raw\nLodz\nMuñoz\n", "cp1252")
    rows = csv_rows(fill(path, {"Lodz": "Łódź", "Muñoz": "Ñ"}.get), "cp1252")
    assert rows[1][:3] == ["Lodz", "", "rejected"]
    assert "UTF-8" in rows[1][4]
    assert rows[2][:3] == ["Muñoz", "Ñ", "ok"]


@pytest.mark.parametrize(
    ("text", "inputs", "rows"),
    [
        ("sep=;\nRaw;Id\na,b;1\n", ["a,b"], [2]),
        ("Sales report\n\nId,Raw\n1,a\n2,b\n", ["a", "b"], [4, 5]),
        ("Raw,exported today\n\nId,Raw,Clean\n1,a,A\n", ["a"], [4]),
        ("Id,Raw\n1\n2,b,extra\n,\n   \n5,e\n,\n", ["", "b", "", "e"], [2, 3, 4, 6]),
        ("Raw\nSmith, Ann\n\n12,5\n", ["Smith, Ann", "", "12,5"], [2, 3, 4]),
        ("Id;Raw\n1,5;2,5\n3,5;4,5\n", ["2,5", "4,5"], [2, 3]),
        ('Id, Raw\n1, a\n2, "b, c"\n3,"d, e"\n', ["a", "b, c", "d, e"], [2, 3, 4]),
        ('Id,Raw\n1,"Big" Joe\n2,5" nail\n', ['"Big" Joe', '5" nail'], [2, 3]),
        (" RAW ,Id\n a ,1\ne\u0301,2\n", [" a ", "é"], [2, 3]),
    ],
)
def test_awkward_layouts_read_the_same_before_and_after_filling(tmp_path, text, inputs, rows):
    path = text_file(tmp_path, text)
    for each in (path, fill(path)):
        assert inputs_of(each) == inputs
        assert list(column_of(each).row_numbers) == rows


def test_a_single_column_with_commas_is_not_split(tmp_path):
    path = text_file(tmp_path, "Raw\n12,5\n7\n")
    assert "one column" in column_of(path).messages[0]
    assert csv_rows(fill(path), delimiter=";")[1][:3] == ["12,5", "12,5", "ok"]


def test_new_columns_follow_the_widest_row(tmp_path):
    rows = csv_rows(fill(text_file(tmp_path, "Raw,Id\na\nb,2,extra\nc,3\n")))
    assert [row[:4] for row in rows[:3]] == [
        ["Raw", "Id", "", "Clean"],
        ["a", "", "", "A"],
        ["b", "2", "extra", "B"],
    ]


def test_a_file_that_quotes_everything_gets_quoted_cells(tmp_path):
    assert (
        fill(text_file(tmp_path, '"Id","Raw"\n"1","a"\n')).read_text().count('"1","a","A","ok","0.90"') == 1
    )


@pytest.mark.parametrize("text", ['Raw,Id\na,1\n"b,2\nc,3\n', 'Raw,Id\na,1\n"b,2\n"c",3\n', 'Raw\na\n"b'])
def test_an_open_quote_never_swallows_rows(tmp_path, text):
    with pytest.raises(WranglerError, match="line 3"):
        inputs_of(text_file(tmp_path, text))


@pytest.mark.parametrize(
    ("example", "answer", "written"),
    [
        ("x", "=1+1", "'=1+1"),
        ("x", "@SUM(A1)", "'@SUM(A1)"),
        ("x", " =A1", "' =A1"),
        ("x", "'=A1", "''=A1"),
        ("x", "-1,234.50", "-1,234.50"),
        ("-5", "+1-555-0100", "'+1-555-0100"),
        ("+1-555-0199", "+1-555-0100", "+1-555-0100"),
        ("+1-555-0199", "+1+cmd|x", "'+1+cmd|x"),
        ("+1-555-0199", "=1-555", "'=1-555"),
    ],
)
def test_written_cells_never_run_as_formulas(tmp_path, example, answer, written):
    output = fill(text_file(tmp_path, f"Raw,Clean\na,{example}\nb,\n"), lambda _: answer)
    assert csv_rows(output)[2][1] == written
    assert column_of(output).typed == {0: example}


def test_notes_and_headers_never_run_as_formulas(tmp_path):
    path = text_file(tmp_path, "Raw\n" + "x" * (sheets.MAX_CELL_LENGTH * 20) + "\nb\n")
    column = column_of(path, target="=Sum")
    assert column.problems == {0: "the Raw cell is over 10,000 characters"}
    column.problems[0] = "=HYPERLINK()"
    destination = sheets.destination(sheets.open_table(path), None, in_place=False, force=False)
    write(column, outcomes_for(column), destination)
    rows = [line.split(",") for line in destination.path.read_text().splitlines()]
    assert rows[0][1:3] == ["'=Sum", "'=Sum status"]
    assert rows[1][4].startswith("'=HYPERLINK()")
    assert rows[2][:2] == ["b", "B"]


def test_standard_input_goes_to_standard_output(monkeypatch, capsysbinary):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Raw\tId\r\né\t1\r\n".encode("cp1252"))))
    assert sheets.sheet_names(Path("-")) == []
    fill(Path("-"))
    assert capsysbinary.readouterr().out.splitlines()[1].startswith(b"\xe9\t1\t\xc9\tok\t")


cells = st.text(
    st.sampled_from(" ,;\t\"'\\\r\n=-+a1é") | st.characters(codec="utf-8", min_codepoint=1), max_size=8
)


@given(
    rows=st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_table_round_trips(tmp_path_factory, rows, separator, encoding, quoting):
    table = [["Raw", "Clean", "Other"], *([f"{n}{raw}", "", other] for n, (raw, _, other) in enumerate(rows))]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(table)
    path = text_file(tmp_path_factory.mktemp("table"), text.getvalue(), encoding)
    assert inputs_of(path) == [composed(row[0]) for row in table[1:]]

    output = fill(path, lambda raw: rows[int(raw[0])][1])
    written = csv_rows(output, "utf-8-sig" if encoding == "utf-8" else encoding, delimiter=separator)
    assert [(row[0], row[2]) for row in written] == [(row[0], row[2]) for row in table]
    for row, (_, answer, _) in zip(written[1:], rows, strict=True):
        assert row[1] in (answer, "'" + answer)
        assert not row[1].lstrip().startswith(("=", "@"))
    assert column_of(output).typed == {}
