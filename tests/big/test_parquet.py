import json
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from big.mail import addresses, host
from sheets.kit import column_of, fill, inputs_of

MAILS = addresses(200)
OTHERS = {
    "id": pa.array(range(200), pa.uint16()),
    "price": pa.array([Decimal("1.50"), None] * 100, pa.decimal128(9, 2)),
    "at": pa.array(range(200), pa.timestamp("ns", "Europe/Oslo")),
    "tags": pa.array([["a", None], None] * 100),
    "place": pa.array([{"x": 1.5, "y": b"\xff"}] * 200),
    "kind": pa.array(["b", "a"] * 100).dictionary_encode(),
}


def saved(path, columns, **options):
    pq.write_table(pa.table(columns, metadata={"owner": "accounts"}), path, **options)
    return path


def test_other_columns_keep_their_types_held_or_streamed(wrangle, shrink, recipe):
    shrink()
    saved("in.parquet", {"Mail": MAILS, **OTHERS}, row_group_size=90, compression="zstd")
    assert wrangle("apply", recipe, "in.parquet", "--no-reject", "--workers", 1).code == 0
    before, after = pq.read_table("in.parquet"), pq.read_table("in.wrangled.parquet")
    assert after.select(before.column_names).to_pylist() == before.to_pylist()
    assert after.schema.types == [*before.schema.types, pa.string(), pa.string(), pa.float64(), pa.string()]
    assert after["Host"].to_pylist() == list(map(host, MAILS))
    assert after.schema.metadata == {b"owner": b"accounts"}
    assert pq.read_metadata("in.wrangled.parquet").row_group(0).column(0).compression == "ZSTD"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wrangler.big.stream.HELD_BYTES", 10**9)
        wrangle("apply", recipe, "in.parquet", "--no-reject", "-o", "held.parquet")
    assert Path("held.parquet").read_bytes() == Path("in.wrangled.parquet").read_bytes()


@pytest.mark.parametrize(
    ("kind", "typed", "answer", "stored"),
    [
        (pa.int32(), 5, "7", 7),
        (pa.float64(), 0.1 + 0.2, "2.5", 2.5),
        (pa.decimal128(5, 2), Decimal("1.00"), "2.50", Decimal("2.50")),
        (pa.bool_(), False, "TRUE", True),
        (pa.date32(), date(2020, 1, 2), "2024-03-04", date(2024, 3, 4)),
        (pa.timestamp("us"), datetime(2020, 1, 2), "2024-03-04", datetime(2024, 3, 4)),
        (pa.timestamp("ms"), datetime(2020, 1, 2, 3), "2024-03-04 00:00:00", datetime(2024, 3, 4)),
        (pa.large_string(), "x", "=1+1", "=1+1"),
        (pa.string_view(), "x", "y", "y"),
        (pa.dictionary(pa.int32(), pa.string()), "x", "x", "x"),
    ],
)
def test_a_target_keeps_its_type_and_is_known_again(tmp_path, kind, typed, answer, stored):
    path = saved(
        tmp_path / "in.parquet", {"Raw": ["a", "b", "c"], "Clean": pa.array([typed, None, None], kind)}
    )
    output = fill(path, {"b": answer}.get)
    assert pq.read_table(output)["Clean"].equals(pa.chunked_array([[typed, stored, None]], kind))
    again = column_of(output)
    assert (
        list(again.typed) == [0] and again.earlier[1].value == answer and again.earlier[1].confidence == 0.9
    )
    assert pq.read_table(fill(output, {"b": answer}.get)).equals(pq.read_table(output))


@pytest.mark.parametrize("late", ["007", "n/a", "1.5", "99999999999999999999"])
def test_one_answer_that_does_not_fit_makes_the_target_text(tmp_path, shrink, late):
    shrink(2)
    frame = pd.DataFrame(
        {"Raw": list("abcde"), "Clean": pd.array([5, *[None] * 4], "Int64")}, index=list("vwxyz")
    )
    frame.to_parquet(tmp_path / "in.parquet")
    after = pd.read_parquet(fill(tmp_path / "in.parquet", {"b": "1", "c": "2", "d": "3", "e": late}.get))
    assert after["Clean"].to_dict() == {"v": "5", "w": "1", "x": "2", "y": "3", "z": late}


def test_values_are_read_as_a_frame_shows_them(tmp_path):
    columns = {
        "a": (pa.array([0.1, None, 2], pa.float32()), ["0.1", "", "2"]),
        "b": (pa.array([2**62 + 1, None, 0]), [str(2**62 + 1), "", "0"]),
        "c": (pa.array([b"caf\xc3\xa9", b"\xff", None]), ["café", "", ""]),
        "d": (pa.array([0, 10**7, None], pa.date32()), ["1970-01-01", "", ""]),
        "e": (pa.array([[1], None, []]), ["", "", ""]),
    }
    path = saved(tmp_path / "in.parquet", {name: array for name, (array, _) in columns.items()})
    assert {name: inputs_of(path, name) for name in columns} == {
        name: own[1] for name, own in columns.items()
    }
    assert [list(column_of(path, name).problems) for name in "cde"] == [[1], [1], [0, 2]]


def test_every_command_reads_it(wrangle):
    saved("in.parquet", {"Mail": MAILS, "Host": [*map(host, MAILS[:25]), *[None] * 175]})
    saved("new.parquet", {"Mail": MAILS[100:]})
    saved("known.parquet", {"Mail": MAILS[:25], "Host": list(map(host, MAILS[:25]))})
    assert json.loads(wrangle("preview", "in.parquet", "--models", "rules", "--json").out)["rule"]
    job = (
        "--from",
        "Mail",
        "--to",
        "Host",
        "--examples",
        "known.parquet",
        "--models",
        "rules",
        "--no-reject",
    )
    assert wrangle("transform", "new.parquet", *job, "--in-place").code == 0
    assert pd.read_parquet("new.parquet")["Host"].tolist() == list(map(host, MAILS[100:]))


def test_a_file_with_no_rows_gains_the_columns(wrangle, recipe):
    saved("in.parquet", {"Mail": pa.array([], pa.string())})
    assert wrangle("apply", recipe, "in.parquet", "--flags", "status").code == 0
    assert pq.read_table("in.wrangled.parquet").column_names == ["Mail", "Host", "Host status"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["cut.parquet"], "cannot be read as Parquet"),
        (["in.parquet", "-o", "out.csv"], "ends in .parquet"),
        (["in.csv", "-o", "out.parquet"], "ends in .csv"),
        (["in.parquet", "--header-row", 0], "Leave out --header-row"),
    ],
)
def test_bad_input_gets_one_clear_error(wrangle, recipe, arguments, words):
    Path("cut.parquet").write_bytes(Path(saved("in.parquet", {"Mail": MAILS})).read_bytes()[:-50])
    Path("in.csv").write_text("Mail\na@b.example\n")
    ran = wrangle("apply", recipe, *arguments)
    assert ran.code and words in ran.err


def test_without_pyarrow_the_extra_is_named(wrangle, recipe, monkeypatch):
    saved("in.parquet", {"Mail": MAILS})
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "wrangler.sheets.parquet.table", raising=False)
    assert "sheet-wrangler[big]" in wrangle("apply", recipe, "in.parquet").err
