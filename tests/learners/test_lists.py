"""Answers from a list: matching, classifying, and the promises of a method."""

import pickle
import random

import numpy as np
import pytest
from columns import ROOT, read_csv
from hypothesis import given, settings
from hypothesis import strategies as st

from wrangler.errors import WranglerError
from wrangler.learners import lists
from wrangler.learners.lists.phrases import PHRASES
from wrangler.task import Example, Reason, Task

VENDORS = [row["Vendor"] for row in read_csv(ROOT / "samples/vendors.csv")]
PAYMENTS = [(row["Payee"], row["Vendor"]) for row in read_csv(ROOT / "samples/payments.csv")]
PAYEES = [payee for payee, _ in PAYMENTS[8:]]
STRANGERS = {"Zephyrine Florists", "Oakenshaw Depot 30", "Alderbrook Roofing Ltd", "Petty cash"}
SURE = 0.9


def cells(texts):
    return [(text,) if isinstance(text, str) else text for text in texts]


def examples(pairs):
    return tuple(Example(*cells([text]), answer) for text, answer in pairs)


def fit(typed, rest, choices, taught=()):
    task = Task(examples(typed), tuple(cells(rest)), choices=tuple(choices), taught=examples(taught))
    return lists.fit(task, None)


def sure(method, texts):
    guesses = method.apply(cells(texts))
    rows = zip(texts, guesses.answers, guesses.evidence["chance"], strict=True)
    return {text: answer for text, answer, chance in rows if chance >= SURE}


def word(draw):
    return "".join(draw.choice("bcdfghklmnprstvz") + draw.choice("aeiou") for _ in range(4))


@pytest.mark.parametrize("typed", [0, 8])
def test_messy_names_are_matched_and_strangers_are_not(typed):
    found = sure(fit(PAYMENTS[:typed], PAYEES, VENDORS), PAYEES)
    assert len(found) >= 45 and not STRANGERS & set(found)
    assert found["HARROWGALE FRT INTERNATIONAL"] == "Harrowgale Freight International"
    assert found["Oakenshaw Dpt 21"] == "Oakenshaw Depot 21"
    shortened = {"E. Water Services": "Eastmere Water Services", "HFI": "Harrowgale Freight International"}
    assert all(name[:4].lower() in text.lower() or name == shortened[text] for text, name in found.items())


def test_initials_find_their_name_in_a_long_list():
    draw = random.Random(0)
    choices = [f"{word(draw)} {word(draw)}" for _ in range(3000)] + VENDORS
    method = fit(PAYMENTS[:8], PAYEES, choices)
    assert method.apply(cells(["HFI"])).answers == ["Harrowgale Freight International"]


@pytest.mark.parametrize("removed", ["Alderbrook Foods Ltd", "Oakenshaw Depot 21", "Inkmoor Print Studio"])
def test_a_row_whose_entry_was_removed_is_in_doubt(removed):
    whole = sure(fit([], PAYEES, VENDORS), PAYEES)
    orphans = [text for text, answer in whole.items() if answer == removed]
    assert orphans and not sure(fit([], PAYEES, [name for name in VENDORS if name != removed]), orphans)


def test_a_list_that_lacks_many_entries_makes_a_loose_match_suspect():
    draw = random.Random(0)
    names = [f"{word(draw)} {word(draw)}" for _ in range(200)]
    typed, rest = [(name[:-1], name) for name in names[:20]], [name[:-1] for name in names[20:]]
    loose = f"{names[30].split()[0]} {word(draw)}"
    whole, short = (
        fit(typed, rest, listed).apply(cells([loose, rest[0]])) for listed in (names, names[:120])
    )
    assert whole.answers == short.answers == [names[30], names[20]]
    assert short.evidence["missing"][0] > max(0.5, 2 * whole.evidence["missing"][0])
    assert short.evidence["missing"][1] < 0.01 and short.doubts[0] == Reason("no_choice_fits")


def test_the_column_shows_which_words_may_be_left_out():
    draw = random.Random(0)
    towns = [word(draw) for _ in range(80)]
    names = [
        f"{town} {('Rovers', 'Albion')[n % 2]} {('Club', 'Team')[n // 2 % 2]}" for n, town in enumerate(towns)
    ]
    method = fit([], [name.rsplit(" ", 1)[0] for name in names], names)
    texts = [f"{towns[0]} Rovers Zenith", f"{towns[0]} Zenith Club"]
    signs = method._column.spelling.signs(
        method._column.read(cells(texts)).spelled, np.arange(2), np.zeros(2, int)
    )
    assert signs["name_loss"][0] < 0.1 and signs["name_loss"][1] > 1


def test_a_row_that_matches_nothing_is_blank_only_if_examples_show_blanks():
    blanks = [(text, "") for text in ("Cash withdrawal", "Wobbly Jam Jars", "Transfer to savings")]
    assert fit(PAYMENTS[:8] + blanks, PAYEES, VENDORS).apply(cells(["Zephyrine Florists"])).answers == [""]
    guesses = fit(PAYMENTS[:8], PAYEES, VENDORS, taught=blanks).apply(cells(["Zephyrine Florists"]))
    assert guesses.answers[0] in VENDORS and guesses.doubts == [Reason("no_choice_fits")]


def test_numbers_must_agree():
    texts = [f"store no {n}" for n in (9, 12, 15, 21, 112)]
    method = fit(
        [(f"store no {n}", f"Store {n}") for n in range(1, 9)], texts, [f"Store {n}" for n in range(14)]
    )
    assert sure(method, texts) == {"store no 9": "Store 9", "store no 12": "Store 12"}


def test_choices_that_differ_only_in_marks_are_told_apart():
    texts = ["A+", "a-", "AB+", "c#", "C++"]
    found = sure(fit([], texts, ["A+", "A-", "AB+", "AB-", "C", "C++", "C#"]), texts)
    assert list(found.values()) == ["A+", "A-", "AB+", "C#", "C++"]


def test_one_cell_can_settle_the_label():
    draw = random.Random(0)
    regions = dict(
        zip(["K1", "K2", "K3", "K4", "K5"], ["North", "South", "West", "South", "North"], strict=True)
    )
    rows = [(f"{word(draw)} {word(draw)} {word(draw)}", draw.choice(list(regions))) for _ in range(120)]
    method = fit([(row, regions[row[1]]) for row in rows[:20]], rows[20:], ["North", "South", "West"])
    assert sure(method, rows[20:]) == {row: regions[row[1]] for row in rows[20:]}


def test_alike_rows_back_an_answer_and_a_lone_row_keeps_its_chance():
    draw = random.Random(0)
    stems = {"x": "kolibri", "y": "manatus"}
    rows = [(f"{stems[label]} {word(draw)}", label) for label in "xy" * 40]
    method = fit(rows[:12], [text for text, _ in rows[12:]], "xy")
    guesses = method.apply(cells(["kolibri zzz", "manatus zzz", "qqq"]))
    peers, chances = guesses.evidence["peers"], guesses.evidence["chance"]
    assert guesses.answers[:2] == ["x", "y"] and peers[:2].min() > 0.9
    assert peers[2] == pytest.approx(chances[2], abs=0.01)
    assert guesses.evidence["share"][:2] == pytest.approx([0.5, 0.5], abs=0.03)


def test_thresholds_are_learned_and_the_gaps_stay_in_doubt():
    def band(text):
        amount = int(text[1:].replace(",", ""))
        return "small" if amount < 4000 else "medium" if amount < 7500 else "large"

    texts = [f"${amount:,}" for amount in random.Random(0).sample(range(10_000), 200)]
    method = fit([(text, band(text)) for text in texts[:25]], texts[25:], ["small", "medium", "large"])
    found = sure(method, texts[25:])
    assert len(found) > 100 and all(answer == band(text) for text, answer in found.items())


def test_labels_that_cannot_be_learned_are_never_sure():
    draw = random.Random(0)
    rows = [(f"{word(draw)} {word(draw)}", draw.choice("xyz")) for _ in range(150)]
    rest = [text for text, _ in rows[20:]]
    assert not sure(fit(rows[:20], rest, "xyz"), rest)


def test_the_top_of_a_sorted_file_does_not_hide_the_other_labels():
    draw = random.Random(0)
    towns = sorted({word(draw).title() for _ in range(40)})
    rows = [
        (f"{town}{tail}", f"{town} FC") for town in towns for tail in ("", " F.C.", " Club", " XI", " Town")
    ]
    rest = dict(rows[20:])
    found = sure(fit(rows[:20], rest, [f"{town} FC" for town in towns]), list(rest))
    assert len(found) > 0.9 * len(rest) and found.items() <= rest.items()


@pytest.mark.parametrize("listed", [VENDORS, []])
def test_the_trial_of_a_row_never_sees_its_answer(listed):
    typed = [(text, answer) for text, answer in sure(fit([], PAYEES, VENDORS), PAYEES).items()]
    changed = [(typed[0][0], "Saltmarrow Travel"), *typed[1:]]
    right, wrong = (fit(pairs, [], listed).trial() for pairs in (typed, changed))
    assert right.answers[0] == wrong.answers[0] == typed[0][1]
    for name in lists.DIRECTIONS if listed else ():
        np.testing.assert_equal(wrong.evidence[name][0], right.evidence[name][0])
    # A suggested list is one answer longer for the change, which moves the chance a little.
    assert wrong.evidence["chance"][0] == pytest.approx(right.evidence["chance"][0], abs=0.02)
    assert set(right.evidence) == set(lists.DIRECTIONS)


def test_taught_rows_teach_but_weigh_less():
    nicknames = [("the lot by the canal", "Saltmarrow Travel"), ("lot by the canal", "Saltmarrow Travel")]
    methods = [
        fit(PAYMENTS[:8], PAYEES, VENDORS, taught=nicknames),
        fit(PAYMENTS[:8] + nicknames, PAYEES, VENDORS),
    ]
    taught, typed = (method.apply(cells(["that lot by the canal"])) for method in methods)
    assert taught.answers == typed.answers == ["Saltmarrow Travel"]
    assert taught.evidence["chance"][0] < typed.evidence["chance"][0]
    assert len(methods[0].trial().answers) == 10


def test_typed_rows_past_the_limit_are_still_tried(monkeypatch):
    for module in ("model", "matcher"):
        monkeypatch.setattr(f"wrangler.learners.lists.{module}.MOST_TYPED", 5)
    assert fit(PAYMENTS[:8], PAYEES, VENDORS).trial().answers == [answer for _, answer in PAYMENTS[:8]]


def test_a_row_is_judged_alike_in_any_company_and_after_pickling():
    draw = random.Random(0)
    method = fit(PAYMENTS[:8], PAYEES, VENDORS + [word(draw) for _ in range(200)])
    together, copy = method.apply(cells(PAYEES * 20)), pickle.loads(pickle.dumps(method))
    for row in (0, 9, 22, 300, 1020):
        alone = copy.apply(cells([(PAYEES * 20)[row]]))
        assert (alone.answers[0], alone.doubts[0]) == (together.answers[row], together.doubts[row])
        for name in lists.DIRECTIONS:
            np.testing.assert_equal(alone.evidence[name][0], together.evidence[name][row])


def test_repeated_answers_suggest_a_list():
    typed = [
        (f"{kind} {n}", kind.upper()) for n, kind in enumerate(["ink", "tape", "ink", "glue", "tape", "ink"])
    ]
    assert lists.suggested(Task(examples(typed))) == ("INK", "TAPE", "GLUE")
    method = fit(typed, ["ink 77", "string 8"], [])
    guesses = method.apply(cells(["ink 77", "string 8"]))
    assert guesses.answers[0] == "INK" and guesses.doubts[1] == Reason("new_answer")
    assert guesses.evidence["suggested"].tolist() == [1, 1] and guesses.evidence["chance"][1] < 0.5
    assert method.trial().answers[3] != "GLUE"


@pytest.mark.parametrize(
    "typed", [[], PAYMENTS[:8], [(str(n), "same") for n in range(9)], [("a", "x"), ("b", "x")]]
)
def test_without_a_list_there_is_no_method(typed):
    assert fit(typed, PAYEES, []) is None


def test_too_many_choices_are_refused():
    with pytest.raises(WranglerError, match="100,001 choices"):
        fit([], [], map(str, range(lists.MOST_CHOICES + 1)))


def test_it_says_where_an_answer_came_from_and_what_else_it_could_be():
    method = fit([*PAYMENTS[:8], ("the lot by the canal", "Saltmarrow Travel")], PAYEES, VENDORS)
    rows = cells(["Inkmore Print Studio", "lot by the canal"])
    reasons = method.explain(rows, ["Inkmoor Print Studio", "Saltmarrow Travel"])
    assert [PHRASES[code].format(*facts) for code, facts in reasons] == [
        "closest to 'Inkmoor Print Studio'",
        "like the typed row 'the lot by the canal'",
    ]
    (answer,) = method.apply(cells(["Alderbrook"])).answers
    assert {answer, method.rivals(("Alderbrook",))[0]} == {"Alderbrook Foods Ltd", "Alderbrook Logistics Ltd"}
    first, second, other = method.kinds(cells(["Inkmoor", "INKMOOR PRINT", "Kestrelon"]))
    assert first == second != other


TEXTS = st.text(max_size=8) | st.sampled_from(["", " ", "1", "-2.5", "1e999", "a b", "\ud800", "x " * 2000])


@settings(max_examples=50)
@given(st.lists(TEXTS, min_size=1, max_size=30), st.lists(st.tuples(TEXTS, TEXTS), max_size=9), st.data())
def test_any_text_gets_an_answer_from_the_list(choices, rows, data):
    answers = st.sampled_from([*choices, "", "not on the list"])
    typed = [(row, data.draw(answers)) for row in rows[:6]]
    method = fit(typed, rows[6:], choices)
    if method is None:
        assert not any(choices)
        return
    allowed = {*filter(None, choices), *(answer for _, answer in typed if not answer)}
    for guesses, count in ((method.apply(rows), len(rows)), (method.trial(), len(typed))):
        assert len(guesses.answers) == count and set(guesses.answers) <= allowed
        assert np.all((guesses.evidence["chance"] >= 0) & (guesses.evidence["chance"] <= 1))
        assert all(PHRASES[code].format(*facts) for code, facts in guesses.doubts)
    assert len(method.explain(rows, method.apply(rows).answers)) == len(rows)
