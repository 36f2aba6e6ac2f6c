"""Whole reviews, driven by keys."""

import asyncio
import hashlib
import json
import re
from pathlib import Path

import pytest
from columns import CODES, read_csv, write_csv
from hosted.scripted_server import ScriptedServer
from rich.cells import cell_len

from wrangler import sheets
from wrangler.assessor.store import load_assessor
from wrangler.cli import opening
from wrangler.cli.options import JobOptions
from wrangler.engine import flow
from wrangler.review import view
from wrangler.review.app import ReviewApp
from wrangler.review.dialogs import Choice
from wrangler.review.picker import Picker
from wrangler.review.state.review import Review
from wrangler.review.state.spot_check import SpotCheck
from wrangler.review.state.stopping import only_while
from wrangler.storage.paths import data_folder
from wrangler.storage.recipes import read_recipe

SOLVED = {
    f"{kind}-{n * n * 37}/{side}": f"{side} {n * n * 37}"
    for n in range(1, 6)
    for kind, side in (("INV", "north"), ("ORD", "west"), ("REF", "sea"))
}
UNTAUGHT = [(raw, "") for raw in SOLVED]
# No rule knows these.
OPPOSITE = {"hot": "cold", "up": "down", "big": "small", "fast": "slow", "rich": "poor"}
OPPOSITE |= {"good": "bad", "happy": "sad", "high": "low", "strong": "weak"}
WORDS = [(word, other if n < 5 else "") for n, (word, other) in enumerate(OPPOSITE.items())]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server(home):
    with ScriptedServer(lambda cell: OPPOSITE.get(cell, "")) as server:
        price = "price = { input = 1, output = 1 }"
        (home / "wrangler.toml").write_text(
            f'[models.mine]\nmodel = "tiny"\nbase_url = "{server.url}"\n{price}\n'
        )
        yield server


def opened(rows, targets=("Clean",), models="rules", flags="all", in_place=False, **settings):
    """With no rows, the file that is there."""
    path = write_csv("in.csv", rows) if rows else Path("in.csv")
    options = JobOptions(path, ["Raw"], list(targets), models=models, **({"min_confidence": 0.7} | settings))
    table = opening.open_table(options)
    destination = sheets.destination(table, None, in_place=in_place, force=True)
    return Review(
        opening.open_targets(options, table, flags),
        opening.open_ladder(options),
        options.settings,
        destination,
    )


def drive(review, script, size=(80, 24), **options):
    app = ReviewApp(review, **options)

    async def run():
        async with app.run_test(size=size) as pilot:

            async def press(*keys):
                for key in keys or [None]:
                    await pilot.press(*[key] if key else [])
                    await pilot.pause(0)
                    while not (
                        all(each.is_finished for each in app.workers) or isinstance(app.screen, Choice)
                    ):
                        await pilot.pause(0.02)
                    await pilot.pause(0)

            await press()
            await script(app, press)

    asyncio.run(run())
    return app


def lines(app):
    return [text for y in range(app.grid.size.height) if (text := app.grid.render_line(y).text).strip()]


def said(widget):
    return str(widget.content)


def window(app):
    return "\n".join(map(said, app.screen.query("Static")))


async def submit(app, press, text):
    app.screen.query_one("Input").value = text
    await press(None, "enter")


async def answer(app, press, text):
    await press("enter")
    await submit(app, press, text)


def run_models(review):
    return review.run(lambda _: lambda _: (), lambda _: None)


def snapshot(review):
    return review.state.snapshot(review.settings_left)


def test_teaching_from_nothing_to_a_saved_file():
    async def script(app, press):
        for _ in range(4):
            await press("n")
            await answer(app, press, SOLVED[UNTAUGHT[app.grid.rows[0]][0]])
        assert re.search(r"Rule: (\d) of \1 typed rows right; fills 11", said(app.column_panel))
        assert "wrong of 11 filled cells" in said(app.column_panel)
        await press("e", "enter", "s")

    app = drive(opened(UNTAUGHT, min_confidence=0.5), script)
    rows = read_csv("in.wrangled.csv")
    assert {row["Raw"]: row["Clean"] for row in rows} == SOLVED
    assert {row["Clean status"] for row in rows} == {"example", "ok"}
    assert len(sheets.read_known(Path("examples.csv"), 1).examples) == 4
    assert not app.review.unsaved


@pytest.mark.parametrize("long_column", [view.LONG_COLUMN, 1])
def test_asking_takes_confirmations_corrections_and_skips_until_nothing_is_left(long_column, monkeypatch):
    monkeypatch.setattr(view, "LONG_COLUMN", long_column)
    rows, asked = [*CODES[:4], ("ask accounts", ""), ("not known yet, sorry", ""), ("REF-62/north", "")], []

    async def script(app, press):
        await press("space", None)
        while app.asking:
            asked.append(rows[app.asking.row][0])
            assert asked[-1] in window(app)
            await press(
                *{"ask accounts": ["tab"], "REF-62/north": ["enter"]}.get(asked[-1], [*"no", "enter"])
            )
        assert "Nothing more is worth asking, apart from 1 skipped row" in said(app.message)
        assert app.snapshot.counts["example"] == 6

    app = drive(opened(rows, min_confidence=1), script)
    assert sorted(asked) == sorted(raw for raw, clean in rows if not clean)
    assert app.review.state.typed == {("not known yet, sorry",): "no", ("REF-62/north",): "north 62"}


def test_a_pass_stops_when_it_is_no_longer_wanted_and_can_be_made_again():
    review = opened([(f"INV-{n}/north", f"north {n}" * (n < 14)) for n in range(10, 700)], models="free")
    wishes = iter([True] * 3)
    with only_while(lambda: next(wishes, False)):
        snapshot(review)
        pytest.fail("The pass ran to its end.")
    job, rungs = review.state.job, opening.open_ladder(JobOptions(None, models="free")).rungs(load_assessor())
    assert snapshot(review).distinct == flow.plan_job(job, rungs, load_assessor(), review.settings).preview()


def test_a_long_column_is_sampled_once_and_fitted_as_the_command_would():
    review = opened([(f"INV-{n}/north", f"north {n}" * (n < 14)) for n in range(10, 3100)])
    asked = snapshot(review).plan.assessment.fit.task.sample[0]
    review.teach({asked: f"north {asked[0][4:-6]}"})
    state = review.state
    assert len(state.pool) < 3000 and snapshot(review).plan.assessment.fit.task == state.job.task(state.rungs)


def test_a_closed_list_completes_and_queries_other_answers():
    async def script(app, press):
        await press("enter", *"so")
        assert "> South\n  South West" in window(app)
        await press("down", "enter", "down", "enter", *"nroth", "enter")
        assert "'nroth' is not among the choices" in window(app) and "1: North" in window(app)
        await press("1", "down")
        await answer(app, press, "Abroad")
        await press("escape")
        assert len(app.review.state.typed) == 2
        await press("enter", "y")

    review = opened([("a", ""), ("b", ""), ("c", "")], models="free", choices=["North,South West,South"])
    drive(review, script)
    assert list(review.state.typed.values()) == ["South West", "North", "Abroad"]


def test_filter_search_group_blank_and_undo():
    async def script(app, press):
        await press("f")
        assert len(app.grid.lines) == 3 and "Why: " in said(app.row_panel)
        await press("g")
        assert len(app.grid.lines) == 1 and "×3" in lines(app)[1]
        await press("b", "y")
        assert [app.snapshot[row][:2] for row in (8, 9, 10)] == [("example", "")] * 3
        await press("u")
        assert app.snapshot.counts["rejected"] == 3
        await press("g", "f", "f", "f", "slash", *"CENT", "enter")
        assert [list(rows) for rows in app.grid.lines] == [[4, 6]]

    drive(opened([*CODES, ("see notes", ""), ("not known", "")], min_confidence=0.5), script)


def test_a_guess_or_a_rival_can_be_taken():
    async def script(app, press):
        await press("down")
        guess, rival = app.snapshot[1].answer, app.snapshot.rivals(1)[0]
        await press("a")
        assert app.snapshot[1][:2] == ("example", guess)
        await press("u", "1")
        assert app.snapshot[1][:2] == ("example", rival) != ("example", guess)

    drive(opened([("ab-cd", "cd"), ("uv-wx-yz", "")]), script)


def test_moving_the_threshold_moves_the_filled_rows():
    async def script(app, press):
        assert app.snapshot.counts["ok"] == 0
        app.action_thresholds(0, -0.48)
        await press("left_square_bracket", "right_curly_bracket")
        assert app.snapshot.counts["ok"] == 3 and "(ok from 50%)" in said(app.column_panel)
        assert app.review.settings.min_success == 0.2

    drive(opened(CODES, min_confidence=1), script)


def test_quitting_asks_and_answers_survive_a_crash():
    async def crash(app, press):
        await press("end")
        await answer(app, press, "mine")
        await press("q")
        assert isinstance(app.screen, Choice)

    async def go_on(app, press):
        assert "Restored 1" in said(app.message) and app.snapshot[8].value == "mine"
        await press("q", "s")

    drive(opened(CODES), crash)
    drive(opened(CODES), go_on)
    assert read_csv("in.wrangled.csv")[8]["Clean"] == "mine" and not opened(CODES).restored


def test_a_draft_of_version_1_is_restored():
    place = json.dumps([str(Path("in.csv").resolve()), "Raw", "Clean"])
    draft = data_folder() / f"drafts-{hashlib.sha256(place.encode()).hexdigest()[:16]}.json"
    draft.write_text('{"version": 1, "answers": [[["ask accounts"], "mine"], [["gone"], "x"]]}')
    assert opened(CODES).state.typed == {("ask accounts",): "mine"}


def test_several_targets_share_one_undo_one_write_and_one_recipe():
    async def script(app, press):
        await press("t")
        for row, kind in enumerate(["INV", "ORD", "REF", "INV"]):
            app.go_to(row)
            await answer(app, press, kind)
        await press("t")
        assert app.snapshot[0].value == "north 2041"
        await press("u")
        assert app.snapshot[0].value == "INV" and app.snapshot.counts["example"] == 3
        await press("s")
        assert "holds your examples and a sample of the column's cells" in said(app.message)
        await press("p")
        await submit(app, press, "other.json")

    drive(
        opened(CODES, ["Clean", "Kind"], flags="status", min_confidence=0.5), script, recipe=Path("job.json")
    )
    assert list(read_csv("in.wrangled.csv")[5].values()) == ["REF-62/north", "north 62", "REF", "ok", "ok"]
    recipe = read_recipe(Path("job.json"))
    assert [len(column.task.examples) for column in recipe.columns] == [4, 3]
    assert read_recipe(Path("other.json")) == recipe


def test_models_run_for_every_target_only_after_one_estimate_is_agreed_to(server):
    async def script(app, press):
        await press("r")
        assert 'answer 8 inputs for "Clean", "Again"' in window(app) and "127.0.0.1" in window(app)
        await press("escape", "s")
        assert app.snapshot.counts["waiting"] == 4 and "to run" in lines(app)[-1] and not server.calls
        row = read_csv("in.wrangled.csv")[-1]
        assert row["Clean status"] == "rejected" and "the model was not run" in row["Clean note"]
        await press("r", "y", "s")
        assert re.search(r"mine: (\d) of \1 typed rows right; fills 4", said(app.column_panel))

    Path("in.csv").write_text("Raw,Clean,Again\n" + "".join(f"{a},{b},{b}\n" for a, b in WORDS))
    review = opened(None, ["Clean", "Again"], "rules,mine", min_success=0, min_confidence=0.3, budget=1)
    drive(review, script)
    rows = read_csv("in.wrangled.csv")
    assert [row["Clean"] for row in rows] == [row["Again"] for row in rows] == list(OPPOSITE.values())
    assert rows[-1]["Clean note"].startswith("by mine")
    assert review.settings_left.budget == pytest.approx(1 - server.billed(1, 1)) != 1


def test_a_models_answers_outlast_new_examples_and_follow_the_threshold(server):
    review = opened(WORDS, models="rules,mine", min_success=0, min_confidence=1)
    run_models(review)
    assert (snapshot(review)[8].status, snapshot(review)[8].guess) == ("rejected", "weak")
    review.teach({("good",): "bad"})
    assert review.state.job.fresh == {("good",)} and snapshot(review)[8].guess == "weak"
    review.move_thresholds(0, -0.7)
    assert snapshot(review)[8][:2] == ("ok", "weak") and not run_models(review)
    review.undo()
    assert snapshot(review)[5][:2] == ("ok", "bad")


def test_saving_in_place_asks_before_it_changes_ok_cells():
    async def script(app, press):
        await press("s")
        assert "this empties 3 ok cells" in window(app)
        await press("escape")
        assert Path("in.csv").read_bytes() == before
        await press("s", "y")

    opened(CODES, in_place=True, min_confidence=0.5).save(lambda _: None)
    before = Path("in.csv").read_bytes()
    drive(opened(None, in_place=True, min_confidence=1), script)
    assert read_csv("in.csv")[5]["Clean status"] == "rejected"


def test_a_spot_check_gives_an_interval_and_its_rows_become_examples():
    async def script(app, press):
        await press("c", "y", "n")
        await submit(app, press, "fixed")
        assert "1 of 2 right: precision 1% to 99%" in window(app)
        (confirmed,), _ = typed = app.review.state.typed
        assert list(typed.values()) == [SOLVED[confirmed], "fixed"] and app.snapshot.counts["example"] == 7

    drive(opened([*list(SOLVED.items())[:5], *UNTAUGHT[5:]], min_confidence=0.5), script)
    check = SpotCheck(range(100))
    for _ in range(30):
        check.judge(True)
    assert check.interval == pytest.approx((0.025 ** (1 / 30), 1))


def test_wide_characters_and_escapes_keep_the_columns_straight():
    async def script(app, press):
        shown = lines(app)
        assert len({cell_len(line) for line in shown}) == 1 and cell_len(shown[0]) < 80
        assert "[b]x[/b]�" in shown[2] and "\x1b" not in "".join(shown) and shown[2].endswith("rejected ")
        await press("question_mark")
        assert "Spot-check" in window(app) and not app.screen.query_one(".dialog").max_scroll_y

    drive(opened([("東京都千代田区丸の内一丁目九番一号東京駅", "東京"), ("[b]x[/b]\x1b[2J", "")]), script)


@pytest.mark.parametrize(("width", "is_beside"), [(150, False), (200, True)])
def test_a_wide_terminal_shows_cells_whole(width, is_beside):
    text = "The harbour board imposed a fine on a trawler that landed 1,200 kg over its quota"

    async def script(app, press):
        await press()
        assert text in lines(app)[1] and "the harbour board" in lines(app)[1]
        assert cell_len(lines(app)[1]) == app.grid.scrollable_content_region.width
        assert (app.row_panel.region.x > 0) == is_beside

    drive(opened([(text, "the harbour board"), ("none", "")]), script, size=(width, 30))


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [
        (["down", "space", "up", "space", "enter"], ["B", "A"]),
        (["end", "enter", *"New", "enter"], ["New"]),
        (["space", "end", "space", "X", "enter", "end", "enter", "Y", "enter"], ["A", "X", "Y"]),
    ],
)
def test_the_picker_takes_several_columns_and_new_names(keys, chosen):
    assert picked(keys, new="A new column") == chosen


@pytest.mark.parametrize("likely", [["B"], ["A", "B"]])
def test_enter_alone_takes_the_likely_columns(likely):
    assert picked(["enter"], likely=likely) == likely


def test_another_choice_replaces_the_likely_columns():
    assert picked(["end", "enter", "X", "enter"], likely=["A", "B"], new="A new column") == ["X"]


def picked(keys, **options):
    picker = Picker("Which?", [("A", ["1"]), ("B", ["2"])], several=True, **options)

    async def run():
        async with picker.run_test() as pilot:
            await pilot.press(*keys)

    asyncio.run(run())
    return picker.return_value


def test_a_row_that_is_jumped_to_is_not_hidden_by_the_window_for_its_answer():
    async def script(app, press):
        app.go_to(40)
        await press("enter")
        [line] = (y for y, text in enumerate(lines(app)) if text.startswith(">"))
        assert app.grid.region.y + line < app.screen.query_one(".dialog").region.y

    drive(opened([(f"row {n}", "") for n in range(80)]), script)
