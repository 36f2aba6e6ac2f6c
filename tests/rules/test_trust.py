import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from wrangler.rules import DIRECTIONS, learn
from wrangler.task import Example


def examples(pairs):
    return [Example((text,), output) for text, output in pairs.items()]


def fill(pairs, *texts):
    column = [(text,) for text in texts]
    rule = learn(examples(pairs), column)
    return rule, rule.apply(column)


def evidence(guesses, name):
    return guesses.evidence[name].tolist()


def test_an_extra_word_is_doubted_and_a_longer_number_is_not():
    rule, guesses = fill(
        {"red 12 a": "12", "blue 7 b": "7", "tan 30 c": "30"}, "grey 123456 d", "sky 9 blue 4 e"
    )
    assert guesses.answers[0] == "123456"
    assert [bool(doubt) for doubt in guesses.doubts] == [False, True]
    assert {guesses.answers[1], *rule.rivals(("sky 9 blue 4 e",))} >= {"9", "4"}


def test_a_rule_that_counts_nothing_is_trusted_on_any_row():
    pairs = {text: f"<{text}>" for text in ("apple", "New York", "42", "a-b, c")}
    rule, guesses = fill(pairs, "日本 (x) 3.5 / é!")
    assert (guesses.answers, guesses.doubts) == (["<日本 (x) 3.5 / é!>"], [None])
    assert rule.words.startswith("“<”, then the input")


def test_the_column_settles_day_and_month():
    pairs = {"03/03/2020": "March", "07/07/2021": "July", "11/11/2019": "November"}
    assert fill(pairs, "04/05/2020", "25/06/2020")[1].answers[0] == "May"
    assert fill(pairs, "04/05/2020", "06/25/2020")[1].answers[0] == "April"
    assert fill(pairs, "04/05/2020")[1].doubts[0].code == "rule_day_or_month"


def test_the_column_settles_the_decimal_mark():
    pairs = {"12": "24", "7": "14", "150": "300"}
    assert fill(pairs, "1,250", "3,5", "10,75")[1].answers[0] == "2.5"
    assert fill(pairs, "1,250", "3.5", "10.75")[1].answers[0] == "2500"


def test_a_typo_is_named_and_does_not_bend_the_rule():
    pairs = {
        "ann@one.org": "one.org",
        "tom@two.com": "two.com",
        "eva@three.net": "three.ent",
        "li@four.io": "four.io",
    }
    rule, guesses = fill(pairs, "bo@five.net")
    assert rule.suspect == Example(("eva@three.net",), "three.ent")
    assert guesses.answers == ["five.net"]


def test_unrelated_outputs_give_no_rule():
    assert learn(examples({"cat": "Milk jug", "dog": "Bone", "hen": "Corn"}), [("fox",)]) is None
    assert learn([], [("fox",)]) is None


def test_one_example_works_but_is_weak():
    _, one = fill({"ab-12": "12"}, "cd-34")
    _, three = fill({"ab-12": "12", "x-507": "507", "qq-9": "9"}, "cd-34")
    assert one.answers == three.answers == ["34"]
    assert evidence(one, "gain") < evidence(three, "gain")
    assert one.doubts[0].code == "rule_weak"


def test_many_examples_survive_a_few_exceptions():
    pairs = {f"item-{n}": f"#{n}" for n in range(250)} | {f"{n} boxes": f"{n}x" for n in range(247)}
    _, guesses = fill(pairs | {"item-900": "lost", "item-901": "void", "?": "Ask"}, "item-777", "888 boxes")
    assert guesses.answers == ["#777", "888x"]


def test_long_cells():
    filler = "some words, and 12 more. " * 120
    pairs = {f"{filler[: 900 * n]} ref: K{n}7; {filler}": f"K{n}7" for n in (1, 2, 3)}
    assert fill(pairs, f"{filler} ref: Z9; {filler}")[1].answers == ["Z9"]


RULES = [
    fill({"Ann Lee": "Lee", "Tom Baker": "Baker", "Rosa Diaz": "Diaz"}, "A B C")[0],
    fill({"3 Mar 2021": "2021-03-04", "9 May 1999": "1999-05-10", "31/12/2020": "2021-01-01"})[0],
    fill({"23": "20-29", "47": "40-49", "61": "60-69"})[0],
]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.text(max_size=20) | st.text("0123456789 /.,:-eEmar²", max_size=14), max_size=6))
def test_a_row_gets_the_same_result_alone_as_among_others(texts):
    rows = [(text,) for text in texts]
    for rule in RULES:
        together = rule.apply(rows)
        for position, row in enumerate(rows):
            alone = rule.apply([row])
            assert alone.answers[0] == together.answers[position]
            assert all(str(alone.evidence[n][0]) == str(together.evidence[n][position]) for n in DIRECTIONS)


def test_text_rules_load_no_tables():
    script = (
        "import sys; from wrangler.rules import learn; from wrangler.task import Example;"
        "learn([Example(('ab-cd',), 'cd'), Example(('e-fgh',), 'fgh')], [('i-j',)]);"
        "print([name for name in ('babel', 'pint', 'pycountry', 'phonenumbers') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


AWKWARD = st.text("aZé²٣ 019.,:/-%{}\\(İß\n", max_size=9)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.dictionaries(AWKWARD, AWKWARD, min_size=1, max_size=2), AWKWARD)
def test_awkward_examples_give_a_rule_or_none(pairs, text):
    if rule := learn(examples(pairs), [(text,)]):
        assert rule.apply([(text,)]).evidence.keys() == DIRECTIONS.keys()
        assert len(rule.trial().answers) == len(pairs)


def test_digits_are_not_laid_out_at_the_cost_of_another_countrys_code():
    pairs = {
        "(202) 555-0111": "202-555-0111",
        "+1 415 555 0185": "415-555-0185",
        "6175550122": "617-555-0122",
    }
    assert fill(pairs, "1 206 555 0100", "+44 20 7946 0958")[1].answers == ["206-555-0100", None]
