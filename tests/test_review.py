"""Whole sittings, driven by keys at 80×24."""

import asyncio
from pathlib import Path

import pytest
from columns import CODES, OPPOSITES, SMALL_MODEL, read_csv, write_csv
from rich.cells import cell_len

from wrangler import sheets
from wrangler.cli import opening
from wrangler.cli.options import JobOptions
from wrangler.review import Files, ReviewApp
from wrangler.review.dialogs import Choice
from wrangler.review.picker import Picker
from wrangler.sitting import Drafts, Sitting, SpotCheck

UNTAUGHT = [
    (f"{kind}-{n * 37}/{side}", "")
    for n in range(1, 6)
    for kind, side in (("INV", "north"), ("ORD", "west"), ("REF", "sea"))
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sit(rows, script, models="rules", **settings):
    options = JobOptions(write_csv("in.csv", rows), ["Raw"], "Clean", models=models, **settings)
    table = opening.open_table(options)
    column, job = opening.open_job(options, table)
    sitting = Sitting(job, opening.open_ladder(options), options.settings, Drafts("in.csv"))
    app = ReviewApp(
        sitting, Files(column, sheets.destination(table, None, in_place=False, force=True)), yes=True
    )

    async def drive():
        async with app.run_test(size=(80, 24)) as pilot:

            async def press(*keys):
                for key in [None, *keys]:
                    await pilot.press(*[key] if key else [])
                    await pilot.pause()
                    while any(not worker.is_finished for worker in app.workers) and not isinstance(
                        app.screen, Choice
                    ):
                        await pilot.pause(0.02)
                    await pilot.pause()

            await press()
            await script(app, press)

    asyncio.run(drive())
    return app


def lines(app):
    return [app.grid.render_line(y).text for y in range(app.grid.size.height)]


def said(widget):
    return str(widget.content)


async def answer(app, press, text):
    await press("enter")
    app.screen.query_one("Input").value = text
    await press("enter")


def test_teaching_from_nothing_to_a_saved_file():
    async def script(app, press):
        for _ in range(5):
            if not app.survey.suggestions:
                break
            await press("n")
            kind, _, side = UNTAUGHT[app.grid.rows[0]][0].partition("/")
            await answer(app, press, f"{side} {kind[4:]}")
        assert "more row" in said(app.message) and "Rule: " in said(app.row_panel)
        await press("e", "enter", "s")

    app = sit(UNTAUGHT, script)
    rows = read_csv("in.wrangled.csv")
    assert [row["Clean"] for row in rows[-3:]] == ["north 185", "west 185", "sea 185"]
    assert {row["Clean status"] for row in rows} == {"example", "ok"}
    assert len(sheets.read_examples(Path("examples.csv"), 1)) == app.survey.counts["example"]
    assert not app.sitting.unsaved


def test_filter_search_group_blank_and_undo():
    async def script(app, press):
        await press("f")
        assert len(app.grid.lines) == 3 and "the examples allow two answers" in said(app.row_panel)
        await press("g")
        assert len(app.grid.lines) == 1 and "×3" in lines(app)[1]
        await press("b", "y")
        assert app.survey.counts["rejected"] == 0
        await press("u")
        assert app.survey.counts["rejected"] == 3
        await press("g", "f", "f", "f", "slash", *"CENT", "enter")
        assert [list(rows) for rows in app.grid.lines] == [[4, 6]]

    sit([*CODES, ("see notes", ""), ("not known", "")], script)


def test_a_guess_or_a_rival_can_be_taken():
    async def script(app, press):
        await press("down")
        guess, rival = app.survey.guess(1), app.survey.rivals(1)[0]
        await press("a")
        assert app.survey.rows[1][:2] == ("example", guess)
        await press("u", "1")
        assert app.survey.rows[1][:2] == ("example", rival) != ("example", guess)

    sit([("ab-cd", "cd"), ("uv-wx-yz", "")], script)


def test_moving_the_threshold_moves_the_filled_rows():
    async def script(app, press):
        assert app.survey.counts["ok"] == 3
        await press(*["right_square_bracket"] * 6)
        assert app.survey.counts["ok"] == 0 and "confidence 1.00" in said(app.column_panel)

    sit(CODES, script, min_confidence=0.88)


def test_quitting_asks_and_answers_survive_a_crash():
    async def crash(app, press):
        await press("end")
        await answer(app, press, "mine")
        await press("q")
        assert isinstance(app.screen, Choice)

    async def go_on(app, press):
        assert "Restored 1" in said(app.message) and app.survey.rows[8].value == "mine"
        await press("q", "s")

    sit(CODES, crash)
    sit(CODES, go_on)
    assert read_csv("in.wrangled.csv")[8]["Clean"] == "mine" and not Drafts("in.csv").read()


def test_models_run_only_after_the_estimate_is_agreed_to():
    async def script(app, press):
        await press("r", "escape")
        assert app.survey.counts["to run"] == 5
        await press("r", "y")
        assert app.survey.guess(5) == "bad" and not app.survey.counts["to run"]
        await press("down", "down", "down", "down", "down", "down", "a")
        assert app.survey.guess(5) == "bad"

    sit(OPPOSITES, script, SMALL_MODEL, min_success=0)


def test_a_spot_check_gives_an_interval_and_learns_the_correction():
    async def script(app, press):
        await press("c", "y", "n")
        app.screen.query_one("Input").value = "fixed"
        await press("enter")
        assert "1 of 2 right: precision 1% to 99%" in said(app.screen.query_one("Static"))
        assert "fixed" in [row.value for row in app.survey.rows]

    sit(CODES, script)
    check = SpotCheck(range(100))
    for _ in range(30):
        check.judge(True)
    assert check.interval == pytest.approx((0.025 ** (1 / 30), 1))


def test_wide_characters_and_escapes_keep_the_columns_straight():
    async def script(app, press):
        shown = [line for line in lines(app) if line.strip()]
        assert len({cell_len(line) for line in shown}) == 1 and cell_len(shown[0]) <= 80
        assert "[b]x[/b]�" in shown[2] and "\x1b" not in "".join(shown)
        await press("question_mark")
        assert "Spot-check" in said(app.screen.query_one("Static"))

    sit([("東京都千代田区丸の内一丁目九番一号東京駅", "東京"), ("[b]x[/b]\x1b[2J", "")], script)


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [(["down", "space", "up", "space", "enter"], [1, 0]), (["end", "enter", *"New", "enter"], "New")],
)
def test_the_picker_takes_several_columns_or_a_new_name(keys, chosen):
    picker = Picker("Which?", [("A", ["1"]), ("B", ["2"])], several=True, new="A new column")

    async def drive():
        async with picker.run_test() as pilot:
            await pilot.press(*keys)

    asyncio.run(drive())
    assert picker.return_value == chosen
