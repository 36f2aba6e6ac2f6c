import gc

import pandas as pd
import pytest
from columns import CODES, OPPOSITES, SMALL_MODEL, frame, people

import wrangler

RULES = {"models": ["rules"]}


def test_transform_keeps_the_index_and_leaves_the_frame_alone():
    table = frame(CODES).set_axis(list("aabbccdde"))
    before = table.copy()
    result = wrangler.transform(table, source=["Raw"], target="Clean", **RULES)
    assert list(result.columns) == [
        "value",
        "status",
        "predicted",
        "confidence",
        "route",
        "shots",
        "cost",
        "note",
        "guess",
        "ask",
    ]
    assert list(result.index) == list("aabbccdde")
    assert result["value"].tolist()[3:] == ["east 5", "central 318", "north 62", "central 318", None, None]
    assert result["status"].tolist()[3:] == ["example", "ok", "ok", "ok", "empty", "rejected"]
    pd.testing.assert_frame_equal(table, before)


def test_preview_predicts_what_transform_reports():
    options = {"source": "Raw", "target": "Clean", "models": [SMALL_MODEL], "reject": False}
    plan, result = (use(frame(OPPOSITES), **options) for use in (wrangler.preview, wrangler.transform))
    assert list(plan.columns) == ["predicted", "route", "shots", "cost", "status", "note", "ask"]
    pd.testing.assert_frame_equal(plan[["route", "shots"]], result[["route", "shots"]])
    assert result["value"].iloc[5] == "bad"


def test_estimate_counts_what_is_in_the_journal_as_free():
    options = {"source": "Raw", "target": "Clean", "models": [SMALL_MODEL], "reject": False}
    before = wrangler.estimate(frame(OPPOSITES), **options)
    wrangler.transform(frame(OPPOSITES), **options)
    after = wrangler.estimate(frame(OPPOSITES), **options)
    assert before["rows"].sum() == 4 and before["tokens"].sum() > 20 and before["seconds"].sum() > 0
    assert after["tokens"].sum() == 0


@pytest.mark.parametrize(
    "wrap", [list, dict, pd.DataFrame, lambda pairs: [([raw], clean) for raw, clean in pairs]]
)
def test_examples_come_in_several_forms(wrap):
    result = wrangler.transform(frame(CODES[4:6]), "Raw", "New", examples=wrap(CODES[:4]), **RULES)
    assert result["value"].tolist() == ["central 318", "north 62"]


def test_numbers_are_read_as_a_sheet_shows_them():
    table = pd.DataFrame(
        {0: [5.0, 120.0, 33.0, 4012.0, 7.0, None], "id": ["#5", "#120", "#33", "#4012", None, None]}
    )
    assert wrangler.transform(table, [0], "id", **RULES)["value"].tolist()[4:] == ["#7", None]


def test_a_copy_of_an_example_takes_its_answer_even_if_blank():
    result = wrangler.transform(frame([*CODES, ("ask accounts", "(Blank)")]), "Raw", "Clean", **RULES)
    assert result[["value", "status"]].iloc[8].tolist() == ["", "ok"]


def test_a_doubtful_answer_is_only_a_guess_unless_rejects_are_off():
    table = frame([("a-b", "a"), ("x-y-z", "")])
    rejected, unsure = (
        wrangler.transform(table, "Raw", "Clean", reject=reject, **RULES).iloc[1] for reject in (True, False)
    )
    assert (rejected["status"], rejected["value"], unsure["status"]) == ("rejected", None, "unsure")
    assert (rejected["guess"], rejected["ask"]) == (unsure["value"], 1)
    assert rejected["note"].endswith(f"best guess: {unsure['value']}")


def test_an_overlong_cell_rejects_only_its_row():
    result = wrangler.transform(frame([*CODES[:5], ("x" * 20_000, "")]), "Raw", "Clean", **RULES)
    assert result["status"].tolist()[4:] == ["ok", "rejected"]


def test_a_column_with_nothing_left_to_fill():
    for use in (wrangler.transform, wrangler.preview):
        assert set(use(frame(CODES[:4]), "Raw", "Clean", models=["rules", SMALL_MODEL])["status"]) == {
            "example"
        }
    assert wrangler.estimate(frame(CODES[:4]), "Raw", "Clean", models=["rules", SMALL_MODEL]).empty


@pytest.mark.parametrize(
    ("source", "target", "words"), [("Rew", "Clean", "Raw"), ("Raw", "raw", "both a source")]
)
def test_wrong_columns_raise(source, target, words):
    with pytest.raises(wrangler.UsageError, match=words):
        wrangler.transform(frame(CODES), source, target, **RULES)


def test_several_targets_come_back_under_their_names():
    table = people(12).assign(
        First=lambda t: t["First"].where(t.index < 7), Last=lambda t: t["Last"].where(t.index < 7)
    )
    result = wrangler.transform(table, "Name", ["First", "Last"], **RULES)
    for target in ("First", "Last"):
        assert result[target, "value"].tolist() == people(12)[target].tolist()
        pd.testing.assert_frame_equal(result[target], wrangler.transform(table, "Name", target, **RULES))
    assert set(wrangler.estimate(table, "Name", ["First", "Last"], **RULES)["target"]) == {"First", "Last"}
    assert list(wrangler.preview(table, "Name", ["Last"], **RULES).columns.levels[0]) == ["Last"]


def test_a_tuple_is_one_name_in_a_frame_with_levels():
    table = frame(CODES).set_axis(pd.MultiIndex.from_tuples([("in", "raw"), ("out", "clean")]), axis=1)
    assert (
        wrangler.transform(table, ("in", "raw"), ("out", "clean"), **RULES)["value"].iloc[4] == "central 318"
    )


def test_examples_may_be_a_wider_table():
    result = wrangler.transform(people(12)[["Name"]][8:], "Name", "Last", examples=people(8), **RULES)
    assert result["value"].tolist() == people(12)["Last"].tolist()[8:]


def test_an_ok_answer_is_on_the_list_as_the_list_spells_it():
    table = people(12).assign(Last=lambda t: t["Last"].where(t.index < 8))
    lasts = people(12)["Last"].tolist()
    choices = [name.upper() for name in lasts[:-1]]
    result = wrangler.transform(table, "Name", "Last", choices=choices, models="free")
    assert result["value"].tolist() == [*lasts[:8], *choices[8:], None]


def test_an_example_off_the_list_is_kept_and_teaches_nothing():
    table = frame([("a red hat", "red"), ("a puce hat", "puce"), ("a puce hat", "")])
    with pytest.warns(UserWarning, match="'puce' for 'a puce hat' is not among the choices"):
        result = wrangler.transform(table, "Raw", "Clean", choices=["red", "blue"], **RULES)
    assert result[["value", "status"]].to_numpy().tolist()[1:] == [["puce", "example"], [None, "rejected"]]


def test_an_instruction_alone_calls_the_model_and_asks_for_confirmation():
    table = pd.DataFrame({"Country": ["France", "Japan", "Italy"]})
    result = wrangler.transform(
        table, "Country", "Capital", instruction="Name the capital city.", models=["free", SMALL_MODEL]
    )
    assert set(result["status"]) == {"rejected"}
    assert "Paris" in result["guess"][0] and set(result["ask"].dropna()) >= {1}


def test_the_callers_collector_is_left_as_it_was():
    before = gc.get_threshold()
    gc.set_threshold(900)
    try:
        with pytest.raises(wrangler.UsageError):
            wrangler.transform(frame(CODES), "missing", "Clean", models="rules")
        assert gc.get_threshold() == (900, *before[1:])
    finally:
        gc.set_threshold(*before)
