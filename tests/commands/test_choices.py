"""A closed list, in each way that it can be named."""

import json
from pathlib import Path

import pytest
from commands.user import JOB, column, save
from openpyxl.worksheet.datavalidation import DataValidation

# The first reads like a header, and the second needs quotes in a CSV file.
LIST = ["Original", "Harbour Supply, Inc", "Northwind Traders", "Quartz Logistics", "Velvet Bakery"]
SHOWN = [(way(entry), entry) for entry in LIST[1:] for way in (str.upper, str.lower)]
ROWS = [["Raw", "Clean"], *SHOWN, ["ORIGINAL", ""], ["Velvet bakery", ""], ["zzz 12", ""]]
COLUMN = [[entry] for entry in LIST]
WIDE = [[100 + n, entry] for n, entry in enumerate(LIST)]


def with_sheet(sheet):
    other = sheet.parent.create_sheet("My lists")
    for row in [["Approved"], [], ["Id", "Vendor"], *WIDE]:
        other.append(row)


@pytest.fixture
def choices(ran):
    """The list as the command read it, which a recipe holds."""

    def read(file, *options):
        ran("transform", file, *JOB, "--models", "rules", "--save-recipe", "r.json", *options)
        return [each["choices"] for each in json.loads(Path("r.json").read_text("utf-8"))["columns"]]

    return read


@pytest.mark.parametrize(
    ("named", "content"),
    [
        ('Original, "Harbour Supply, Inc",Northwind Traders,Quartz Logistics,Velvet Bakery', None),
        ("list.txt", "\r\n".join(LIST) + "\r\n\r\n"),
        ("list.csv", COLUMN),
        ("list.csv", "\n".join(LIST)),
        ("list.csv", [["clean"], *COLUMN]),
        ("list.csv", WIDE),
        ("list.csv", [["Id", "Vendor"], *WIDE]),
        ("list.csv!B", WIDE),
        ("list.csv!B", [["Id", "Vendor"], *WIDE]),
        ("list.csv!vendor", [["Vendor"], *COLUMN]),
        ("Clean=list.xlsx!Vendor", [["Id", "Vendor"], *WIDE]),
        ("list.xlsx!Sheet!B2:B6", [["Id", "Vendor"], *WIDE, [0, "Total"]]),
        ("My lists!Vendor", None),
        ("'My lists'!$B$4:$B$8", None),
    ],
)
def test_each_form_gives_the_whole_list(choices, named, content):
    name = named.removeprefix("Clean=").partition("!")[0]
    if isinstance(content, str):
        Path(name).write_text(content, newline="")
    elif content:
        save(name, content)
    assert choices(save("in.xlsx", ROWS, with_sheet), "--choices", named) == [sorted(LIST)]


def test_an_answer_is_on_the_list_and_spelled_as_it_is(ran):
    Path("list.txt").write_text("\n".join(LIST))
    options = ["--models", "free", "--choices", "list.txt", "--min-confidence", "0.7"]
    ran("transform", save("in.csv", ROWS), *JOB, *options)
    assert column("in.wrangled.csv")[-3:] == ["Original", "Velvet Bakery", ""]


@pytest.mark.parametrize("named", ["grades.csv", "grades.csv!A"])
def test_the_grade_a_is_no_header(choices, named):
    save("grades.csv", [["A"], ["B"], ["C"]])
    assert choices(save("in.csv", [["Raw"], ["a"]]), "--choices", named) == [["A", "B", "C"]]


def test_a_first_cell_that_may_be_a_header_is_kept_and_pointed_out(ran):
    save("list.csv", [["Vendor"], *COLUMN])
    result = ran("transform", save("in.csv", ROWS), *JOB, "--models", "free", "--choices", "list.csv")
    assert "6 choices" in result.err and "add !Vendor to the name" in result.err


def test_a_drop_down_list_is_used_unless_another_is_named(choices):
    def change(sheet):
        with_sheet(sheet)
        sheet.add_data_validation(DataValidation("list", formula1="'My lists'!$B$4:$B$8", sqref="B2:B99"))

    assert choices(save("in.xlsx", ROWS, change)) == [sorted(LIST)]
    assert choices("in.xlsx", "--choices", "Velvet Bakery,Other") == [["Other", "Velvet Bakery"]]


def test_each_target_has_its_own_list(choices):
    lists = ["--to", "Size", "--choices", "Size=small,large", "--choices", "Clean=Velvet Bakery,Other"]
    assert choices(save("in.csv", ROWS), *lists) == [["Other", "Velvet Bakery"], ["large", "small"]]


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        (["missing.csv"], "is no file"),
        (["list.csv!Vendr"], 'Did you mean "Vendor"'),
        (["empty.txt"], "is empty"),
        (["Claen=a,b"], 'Did you mean "Clean"'),
        (["a,b", "c,d"], "which --to"),
    ],
)
def test_a_list_that_is_not_plain_is_refused(wrangle, lists, message):
    save("list.csv", [["Id", "Vendor"], *WIDE])
    Path("empty.txt").write_text("\n")
    options = [word for each in lists for word in ("--choices", each)]
    result = wrangle("transform", save("in.csv", ROWS), *JOB, "--models", "free", *options)
    assert result.code == 2 and message in result.err
