import bz2
import csv
import gzip
import json
import lzma
import operator
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest
from big.mail import addresses, host

from wrangler.big import sample, steps
from wrangler.big.workers import Cores

MAILS = addresses(300)


def table(late="", header="Id,Mail,Host", row="{n},{mail},", end="\n", last=None):
    """`late` stands far below the head, where only a pass over the whole file finds it."""
    lines = [header, *(row.format(n=n, mail=mail) for n, mail in enumerate(MAILS))]
    lines[250:250] = [late] if late else []
    return end.join(lines) + (end if last is None else last)


AWKWARD = {
    "plain": table(header="Id,Mail", row="{n},{mail}"),
    "line breaks in quotes": table('"' + "x,\n" * 150 + '",a@b.example,', row='"{n}\n""q""\r\n",{mail},'),
    "no last line end": table(end="\r\n", last=""),
    "old line ends": table(end="\r"),
    "all quoted": table(header='"Id";"Mail"', row='"{n}";"{mail}"'),
    "padded": table(header="Id, Mail", row="{n}, {mail}"),
    "title and hint": "\ufeffsep=|\nExport\n\n" + table(header="Id|Mail|Town", row="{n}|{mail}|x"),
    "blank lines": table("\n,,\n" * 60, last="\n,,\n" * 70),
    "one column": table("\n\n", header="Mail", row="{mail}"),
    "late backslash": table('"say \\"hi\\", you",a@b.example,'),
    "late wide row": table("7,ada7@oak.example,,,aside"),
    "late short row": table("7"),
    "late stray quote": table('"Big" Joe,a@b.example,'),
    "late typed cells": table("7,x@y.example,+1 555\n8,zed@elm.example,(blank)\n9,bo1@+44 20,"),
    "late long cell": table("7," + "x" * 10_001 + ","),
    "late accent": table("é,a@b.example,").encode("cp1252"),
    "utf-16": table("é,a@b.example,").encode("utf-16"),
    "own status": table("7,a@b.example,paid", header="Id,Mail,Host status", row="{n},{mail},due"),
}


@pytest.fixture
def both(wrangle, shrink):
    """Run a command on the table held whole and then streamed. Returns both reports."""

    def run(*arguments, workers=1):
        held = wrangle(*arguments, "-o", "held.csv", "--json")
        shrink()
        streamed = wrangle(*arguments, "-o", "streamed.csv", "--json", "--workers", workers)
        assert (held.code, streamed.code) == (0, 0), held.err + streamed.err
        assert Path("streamed.csv").read_bytes() == Path("held.csv").read_bytes()
        return json.loads(held.out), json.loads(streamed.out)

    return run


def written(content):
    Path("in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return "in.csv"


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", AWKWARD)
def test_a_streamed_file_is_byte_for_byte_the_held_one(both, recipe, name):
    held, streamed = both("apply", recipe, written(AWKWARD[name]), "--no-reject")
    assert held["rows"] >= 300
    for key in ("rows", "statuses", "routes", "rejects"):
        assert streamed[key] == held[key]
    assert streamed["expected_wrong"] == pytest.approx(held["expected_wrong"], abs=0.05)


@pytest.mark.parametrize("flags", ["status", "none"])
def test_fewer_flags_are_streamed_alike(both, recipe, flags):
    both("apply", recipe, written(AWKWARD["plain"]), "--flags", flags)


def test_several_targets_are_streamed_alike(wrangle, both):
    typed = (
        f"{mail},{host(mail)},{mail.partition('@')[0]}" if n < 20 else mail for n, mail in enumerate(MAILS)
    )
    written("Mail,Host,User\n" + "\n".join(typed))
    wrangle(
        "transform",
        "in.csv",
        "--from",
        "Mail",
        "--to",
        "Host",
        "--to",
        "User",
        "--models",
        "rules",
        "--save-recipe",
        "two.json",
    )
    _, streamed = both("apply", "two.json", written(table()), "--no-reject")
    assert [each["rows"] for each in streamed["targets"]] == [300, 300]
    assert [f"{row['User']}@{row['Host']}" for row in rows_of("streamed.csv")] == MAILS


def test_it_streams_in_place_and_to_standard_output(wrangle, shrink, recipe):
    shrink()
    piped = wrangle("apply", recipe, written(table()), "-o", "-", "--workers", 1).out
    assert wrangle("apply", recipe, "in.csv", "--in-place", "--workers", 1).code == 0
    assert Path("in.csv").read_text() == piped and piped.count("\n") == 301


def test_other_processes_give_the_right_answers_in_order(both, recipe):
    both("apply", recipe, written(table()), "--no-reject", workers=2)
    assert [row["Host"] for row in rows_of("streamed.csv")] == list(map(host, MAILS))


def test_a_late_character_puts_the_mark_at_the_start(both, recipe, monkeypatch):
    monkeypatch.setattr("wrangler.words.note", lambda outcome: "é" * (outcome.status == "rejected"))
    both("apply", recipe, written(table("7,no address,")))
    assert Path("streamed.csv").read_bytes().startswith(b"\xef\xbb\xbfId,Mail")


def test_an_earlier_output_keeps_its_answers_and_remarks(wrangle, both, recipe):
    wrangle("apply", recipe, written(table("7,no address,")), "--min-confidence", 0, "-o", "first.csv")
    edited = Path("first.csv").read_text().replace("]\n200,", "] ask Bo\n200,")
    both("apply", recipe, written(edited), "--min-confidence", 0)
    assert "ask Bo" in edited and Path("streamed.csv").read_text() == edited


def test_a_rejection_holds_for_copies_in_other_blocks(wrangle, both, recipe):
    wrangle("apply", recipe, written(table(f"7,{MAILS[3]},")), "--min-confidence", 0, "-o", "first.csv")
    lines = Path("first.csv").read_text().splitlines(keepends=True)
    lines[250] = lines[250].replace(",ok,", ",rejected,")
    both("apply", recipe, written("".join(lines)), "--min-confidence", 0)
    assert [row["Host status"] for row in rows_of("streamed.csv")[2:5]] == ["ok", "rejected", "ok"]


@pytest.mark.parametrize(
    ("late", "words"), [('"7,a@b.example,', "quote in line 251"), ("7,Lee, Bo,b@c.example,x", "Line 251")]
)
def test_a_late_fault_stops_the_run_before_anything_is_written(wrangle, shrink, recipe, late, words):
    shrink()
    ran = wrangle("apply", recipe, written(table(late)), "--workers", 1)
    assert ran.code == 1 and words in ran.err
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_file_that_changes_midway_is_left_as_it_is(wrangle, shrink, recipe, monkeypatch):
    shrink()
    fill_block = steps.fill_block

    def meanwhile(*arguments):
        written(table("7,new@oak.example,"))
        return fill_block(*arguments)

    monkeypatch.setattr(steps, "fill_block", meanwhile)
    ran = wrangle("apply", recipe, written(table()), "--in-place", "--workers", 1)
    assert ran.code == 1 and "changed during the run" in ran.err
    assert [path.read_text() for path in Path().iterdir()] == [table("7,new@oak.example,")]


def test_memory_does_not_grow_with_the_rows(wrangle, shrink, recipe, monkeypatch):
    shrink(200)
    monkeypatch.setattr("wrangler.big.stream._SHOWN", 100)
    monkeypatch.setattr("wrangler.sheets.text.table._BLOCK_CHARACTERS", 10_000)
    peaks = []
    for rows in (50, 600, 2_400):
        written("Mail\n" + "\n".join(addresses(rows)))
        tracemalloc.start()
        assert wrangle("apply", recipe, "in.csv", "--workers", 1, "--force").code == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


def days():
    """Only one row, far down, shows that the day comes first; most typed rows are far down too."""
    dates = [(1 + n % 12, 1 + n // 12 % 12, 1950 + n // 144) for n in range(3000)]
    dates[2900] = (25, 3, 1999)
    typed = [n for n, (day, month, _) in enumerate(dates) if day == month][::20]
    lines = (f"{d:02}/{m:02}/{y}," + f"{y}-{m:02}-{d:02}" * (n in typed) for n, (d, m, y) in enumerate(dates))
    return "When,Iso\n" + "\n".join(lines), [f"{y}-{m:02}-{d:02}" for d, m, y in dates]


def test_transform_fits_on_the_sample_that_the_whole_column_gives(wrangle, shrink, monkeypatch):
    text, right = days()
    job = ("transform", written(text), "--from", "When", "--to", "Iso", "--models", "rules", "--no-reject")
    wrangle(*job, "-o", "held.csv", "--save-recipe", "held.json")
    shrink(200)
    monkeypatch.setattr(sample, "INPUTS", 1100)
    ran = wrangle(*job, "-o", "streamed.csv", "--save-recipe", "streamed.json", "--workers", 1)
    assert ran.code == 0
    assert [row["Iso"] for row in rows_of("streamed.csv")] == right
    assert Path("streamed.json").read_text() == Path("held.json").read_text()
    assert Path("streamed.csv").read_bytes() == Path("held.csv").read_bytes()
    assert wrangle("transform", "streamed.csv", *job[2:], "-o", "again.csv", "--workers", 1).code == 0
    assert [row["Iso"] for row in rows_of("again.csv")] == right


def test_a_dry_run_speaks_for_the_whole_file(wrangle, shrink, recipe, monkeypatch):
    shrink(500)
    monkeypatch.setattr(sample, "INPUTS", 600)
    written("Mail\n" + "\n".join(addresses(3000) * 2))
    total = json.loads(wrangle("apply", recipe, "in.csv", "--dry-run", "--json", "--workers", 1).out)["total"]
    assert total["written"] + total["rejected"] == pytest.approx(6000, rel=0.15)
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_large_file_teaches_its_typed_cells_to_a_recipe(wrangle, shrink, recipe):
    shrink()
    written(table("7,zed@far.example,far.example"))
    ran = wrangle("apply", recipe, "in.csv", "--save-recipe", "more.json", "--workers", 1)
    assert "1 new example" in ran.err and "zed@far.example" in Path("more.json").read_text()


def test_a_dry_run_of_several_files_says_which_is_which(wrangle, recipe):
    Path("few.csv").write_text("Mail\n" + "\n".join(MAILS[:7]))
    files = written(table()), "few.csv"
    found = json.loads(wrangle("apply", recipe, *files, "--dry-run", "--json").out)["targets"]
    assert [(each["file"], each["total"]["written"] + each["total"]["rejected"]) for each in found] == [
        ("in.csv", pytest.approx(300, abs=10)),
        ("few.csv", 7),
    ]


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_compressed_table_is_named_as_such(wrangle, recipe, packer):
    ran = wrangle("apply", recipe, written(packer.compress(table().encode())))
    assert ran.code == 1 and "in.csv is compressed" in ran.err


def test_a_folder_of_parts_is_refused_with_the_way_to_name_them(wrangle, recipe):
    Path("events").mkdir()
    ran = wrangle("apply", recipe, "events", "-o", "cleaned")
    assert ran.code == 2 and "*.parquet" in ran.err and not Path("cleaned").exists()


def test_each_pass_gives_every_process_its_own_first_argument():
    with closing(Cores(2)) as cores:
        for first in (10, 2000):
            tasks = [(first, n) for n in range(400)]
            assert list(cores.map(operator.add, tasks)) == list(range(first, first + 400))
