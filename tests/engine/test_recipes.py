"""A recipe's answers depend on the row alone."""

import pickle

import pandas as pd
import pytest
from columns import people
from hypothesis import given, settings
from hypothesis import strategies as st

import wrangler
from wrangler.assessor.store import load_assessor
from wrangler.engine.fit import Fit
from wrangler.engine.job import EARLIER
from wrangler.engine.teach import pupil_of
from wrangler.routes.free import free_rungs
from wrangler.task import Answered, Example, Task

FIELDS = ["value", "status", "confidence", "route", "note", "guess"]
FIRMS = [
    "Northwind Paper",
    "Harbour Freight",
    "Copperleaf Foods",
    "Kestrel Tools",
    "Lumen Optics",
    "Oakline Desks",
]
DAYS = [f"{day:02}/{month:02}/2026" for month in (1, 4, 11) for day in (2, 3, 5, 9, 12)]
TEXTS = [
    f"{lead} a fine of {n * 35} after {n} days" for n in range(2, 12) for lead in ("Paid", "Order 7 drew")
]
COLUMNS = {
    "rule": (dict(people(40)[["Name", "Last"]].to_numpy()) | {"Bo de Wit": "de Wit", "n/a": ""}, None),
    "dates": ({day: f"2026-{day[3:5]}-{day[:2]}" for day in [*DAYS, "25/06/2026"]}, None),
    "list": (
        {spell(firm): firm for spell in (str.upper, "{} Ltd".format, lambda t: t[:-2]) for firm in FIRMS},
        FIRMS,
    ),
    "span": ({text: text.split(" of ")[1].split()[0] for text in TEXTS}, None),
}


def table(answers, typed=6):
    return pd.DataFrame(
        {"Raw": list(answers), "Clean": [*list(answers.values())[:typed], *[None] * (len(answers) - typed)]}
    )


@pytest.fixture(scope="module", params=COLUMNS)
def fitted(request):
    answers, choices = COLUMNS[request.param]
    recipe = wrangler.fit(table(answers), "Raw", "Clean", choices=choices, models="free")
    # Rows that the recipe has not seen, beside those that it has.
    rows = [*answers, *(text.replace("2", "7").replace("a", "o") for text in answers), "", "31/12/2026"]
    frame = pd.DataFrame({"Raw": rows})
    return recipe, frame, recipe.apply(frame)


@settings(max_examples=8)
@given(data=st.data())
def test_order_and_batching_change_nothing(fitted, data):
    recipe, frame, whole = fitted
    rows = data.draw(st.lists(st.sampled_from(range(len(frame))), min_size=1, max_size=12))
    pd.testing.assert_frame_equal(recipe.apply(frame.iloc[rows])[FIELDS], whole.iloc[rows][FIELDS])


def test_saving_and_pickling_change_nothing(fitted, tmp_path):
    recipe, frame, whole = fitted
    recipe.save(tmp_path / "recipe.json")
    assert (whole["status"] == "ok").sum() > 6
    for copy in (wrangler.load(tmp_path / "recipe.json"), pickle.loads(pickle.dumps(recipe))):
        pd.testing.assert_frame_equal(copy.apply(frame), whole)


@pytest.mark.parametrize("name", COLUMNS)
def test_transform_is_fit_and_apply_however_the_rows_are_sorted(name):
    answers, choices = COLUMNS[name]
    frame, options = table(answers), {"choices": choices, "models": "free"}
    result = wrangler.transform(frame, "Raw", "Clean", **options)
    shuffled = wrangler.transform(frame.sample(frac=1, random_state=1), "Raw", "Clean", **options)
    pd.testing.assert_frame_equal(shuffled.sort_index(), result)
    applied = wrangler.fit(frame, "Raw", "Clean", **options).apply(frame)
    pd.testing.assert_frame_equal(applied[FIELDS], result[FIELDS])


def test_a_convention_of_the_first_file_holds_for_the_next():
    answers = {"02/02/2026": "2026-02-02", "07/07/2025": "2025-07-07", "11/11/2024": "2024-11-11"}
    answers |= {f"0{n}/0{n}/202{n}": f"202{n}-0{n}-0{n}" for n in (1, 3, 4)} | dict.fromkeys(
        ["25/06/2026", "30/01/2026"]
    )
    recipe = wrangler.fit(table(answers), "Raw", "Clean", models="rules", reject=False)
    assert recipe.apply(pd.DataFrame({"raw": ["04/05/2027"]}))["value"].tolist() == ["2027-05-04"]


def test_a_new_kind_of_row_is_rejected_until_it_is_learned():
    recipe = wrangler.fit(
        table(dict(people(40)[["Name", "Last"]].to_numpy())), "Raw", "Clean", models="rules"
    )
    later = pd.DataFrame({"Raw": [f"{last}, {first}" for _, first, last in people(12).to_numpy()]})
    assert recipe.apply(later)["note"].str.contains("never saw a row laid out like this").all()
    later["Clean"] = people(12)["Last"].where(later.index < 8)
    assert recipe.apply(later)["status"].tolist()[7:] == ["example", *["rejected"] * 4]
    assert recipe.learn(later).apply(later[["Raw"]])["value"].tolist() == people(12)["Last"].tolist()


def test_cells_of_an_earlier_output_teach_no_pupil_and_a_models_answers_do():
    rows = [Example((name,), last) for name, _, last in people(40).to_numpy()]
    fit = Fit(Task(tuple(rows[:5])), free_rungs(None), load_assessor())
    earlier, bought = (
        pupil_of(fit, [Answered(*row, 0.97, route) for row in rows[5:]]) for route in (EARLIER, "hf:teacher")
    )
    assert earlier is None and bought.teachers == ["hf:teacher"]
