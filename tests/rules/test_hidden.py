"""Rows that differ from every example. Pairs are written `input→answer`, and a bar separates cells."""

import pytest

from wrangler import rules
from wrangler.task import Example, Task

PRICES = "12.31 USD→$12.31; 7.08 USD→$7.08; 145.42 USD→$145.42; 63.20 USD→$63.20; 9.99 USD→$9.99"
SURNAMES = "Ann Lee→Lee; Tom Baker→Baker; Rosa Diaz→Diaz; Omar Said→Said; Eva Holm→Holm"


def pairs(text):
    split = [pair.split("→") for pair in text.split("; ")]
    return tuple(Example(tuple(cells.split("|")), output) for cells, output in split)


def rows(*texts):
    return tuple(tuple(text.split("|")) for text in texts)


def fill(examples, *texts, taught=()):
    rule = rules.fit(Task(pairs(examples), rows(*texts), taught=taught))
    return rule, rule.apply(rows(*texts))


def vetoed(guesses):
    return (sum(guesses.evidence[name] for name in rules.VETOES) > 0).tolist()


def said(reason):
    return rules.PHRASES[reason.code].format(*reason.facts)


HIDDEN = {
    "currency": (PRICES, "21.50 USD", "78.96 EUR", "every example has “USD”, and this row has “EUR”"),
    "no unit": (PRICES, "21.50 USD", "78.96", "every example has “USD”, and this row does not"),
    "hemisphere": ("40.71 N→40.71; 51.50 N→51.50; 35.67 N→35.67", "31.19 N", "54.55 S", "this row has “S”"),
    "sign": ("$12.31→12.31; $7.08→7.08; $145.42→145.42; $63.20→63.20", "$31.10", "-$31.10", "“-” by its"),
    "unused column": ("ab|kg→AB; cde|kg→CDE; fg|kg→FG", "hi|kg", "hi|lb", "this row has “lb”"),
    "word before the answer": (
        "Ghana vs Mexico→Mexico; South Korea vs Belgium→Belgium; Norway vs Brazil→Brazil; Chile vs Peru→Peru",
        "Italy vs Spain",
        "Japan vs Costa Rica",
        "“vs”",
    ),
    "word after a number in free text": (
        "theft, $900 fine→900; night noise, $75 fine→75; parking, $120 fine→120; fraud, $600 fine→600",
        "speeding again, $240 fine",
        "arson, $200 restitution",
        "every example has “fine”",
    ),
    "days or a month": (
        "2023-04-04→2023-05-04; 2023-04-11→2023-05-11; 2023-06-28→2023-07-28; 2023-09-19→2023-10-19",
        "2024-11-03",
        "2023-01-03",
        "“2023-02-02”",
    ),
}


@pytest.mark.parametrize(("examples", "like", "unlike", "words"), HIDDEN.values(), ids=HIDDEN)
def test_a_hidden_case_is_held_back_and_a_row_like_the_examples_is_not(examples, like, unlike, words):
    _, guesses = fill(examples, like, unlike)
    assert vetoed(guesses) == [False, True]
    assert guesses.evidence["hidden"][0] == 0
    assert words in said(guesses.doubts[1])


def test_rounding_and_cutting_stay_rivals():
    rule, guesses = fill("12.31→12; 7.08→7; 145.42→145; 63.2→63", "396.24", "360.65")
    assert guesses.answers[0] == "396"
    assert {guesses.answers[1], *rule.rivals(("360.65",))} >= {"360", "361"}
    assert guesses.evidence["share"][0] == 1 > guesses.evidence["share"][1]


def test_rivals_that_agree_on_a_long_column_still_vote_on_the_row_where_they_differ():
    column = [f"{n}-{n}-{letter}" for n in range(10, 99) for letter in "EFGH"]
    rule, _ = fill("12-12-A→12; 45-45-B→45; 78-78-C→78; 31-31-D→31", *column)
    guesses = rule.apply(rows("50-50-K", "50-61-K"))
    assert guesses.doubts[0] is None
    assert guesses.doubts[1] == ("rule_rivals", ("“50”", "“61”"))


def test_what_the_program_reads_is_not_hidden():
    _, guesses = fill("3 Mar 2021→2021-03-03; 14 Mar 2021→2021-03-14; 25 Mar 2021→2021-03-25", "17 Oct 1999")
    assert guesses.answers == ["1999-10-17"]
    assert guesses.evidence["hidden"].tolist() == [0]


def test_another_year_or_a_longer_number_is_noted_but_not_held_back():
    _, guesses = fill("2019/ab/7→ab; 2019/cde/4→cde; 2019/fg/1→fg", "2020/hi/5", "2019/hi/512")
    assert vetoed(guesses) == [False, False]
    assert guesses.evidence["hidden"].tolist() == [0.25, 0.25]
    assert [doubt.code for doubt in guesses.doubts] == ["rule_lost", "rule_size"]


@pytest.mark.parametrize(
    ("examples", "row", "answer"),
    [
        (
            "Galt Police Department, CA→Galt Police Department; Elko Fire Service, NV→Elko Fire Service; "
            "Provo Police Department, UT→Provo Police Department; Ames Water Board, IA→Ames Water Board",
            "Winston-Salem Fire District No. 2, NC",
            "Winston-Salem Fire District No. 2",
        ),
        (
            "; ".join(
                f"https://shop.example/en/v2/item?id={key}→{key}" for key in ("a7Kq", "Zx-90b", "m_4", "Qe")
            ),
            "https://shop.example/en/v2/item?id=9-Zz_77.kLm",
            "9-Zz_77.kLm",
        ),
        (
            "; ".join(
                f"https://wiki.example/en/{key}→{key}" for key in ("Aachen", "Aarhus", "Abbey", "Abel")
            ),
            "https://wiki.example/en/New_York",
            "New_York",
        ),
    ],
)
def test_the_copied_part_may_vary_freely(examples, row, answer):
    _, guesses = fill(examples, row)
    assert (guesses.answers, guesses.doubts) == ([answer], [None])
    assert guesses.evidence["alike"][0] == 2
    assert guesses.evidence["odd_answer"][0] < 0.15


def test_a_right_correction_is_learned_and_not_queried():
    rule, guesses = fill(PRICES + "; 634.71 EUR→€634.71", "21.50 USD", "78.96 EUR", "5.10 GBP")
    assert (rule.exceptions, rule.suspect) == ((), None)
    assert guesses.answers[:2] == ["$21.50", "€78.96"]
    assert vetoed(guesses) == [False, False, True]
    assert guesses.doubts[:2] == [None, None]
    assert guesses.evidence["unexplained"].tolist() == [0, 0, 0]
    assert guesses.evidence["support"][1] >= guesses.evidence["support"][0]


def test_two_examples_that_disagree_put_only_the_rows_like_them_in_doubt():
    examples = "N-1234→1234; N-2234→2234; N-0077→0077; N-9120→9120; N-5551→5551; N-0042→42"
    rule, guesses = fill(examples, "N-1200", "N-0099")
    assert vetoed(guesses) == [False, True]
    assert {guesses.answers[1], *rule.rivals(("N-0099",))} >= {"0099", "99"}
    assert rule.suspect is None


@pytest.mark.parametrize("misfit", ["Mia Smith→Smith-Jones", "Mia Smith→Smith "])
@pytest.mark.parametrize("more", [0, 200])
def test_one_misfit_is_an_exception(misfit, more):
    names = [f"{'Bdfgklmnprst'[n % 12].upper()}{'aeiou'[n % 5]}{'lmnrstv'[n % 7]}son" for n in range(more)]
    examples = "; ".join([SURNAMES, misfit, *(f"Jo {name}→{name}" for name in names)])
    rule, guesses = fill(examples, "Ian Ward")
    assert rule.exceptions == pairs(misfit)
    assert (rule.suspect is not None) == misfit.endswith(" ")
    assert (guesses.answers, guesses.doubts) == (["Ward"], [None])
    assert guesses.evidence["unexplained"][0] < 0.04


def test_rows_that_one_answer_would_settle_are_of_one_kind():
    texts = ("1.50 EUR", "278.96 EUR", "5.10 GBP", "21.50 USD", "33.10 USD")
    rule, _ = fill(PRICES, *texts)
    euro, other_euro, pound, dollar, other_dollar = rule.kinds(rows(*texts))
    assert (euro, dollar) == (other_euro, other_dollar)
    assert len({euro, pound, dollar}) == 3


def test_the_trial_gives_no_credit_for_a_case_that_one_example_shows():
    rule, _ = fill(PRICES + "; 634.71 EUR→€634.71", "21.50 USD")
    assert rule.trial().answers == ["$12.31", "$7.08", "$145.42", "$63.20", "$9.99", "$634.71"]
    assert vetoed(rule.trial()) == [False] * 5 + [True]
    assert fill("ab-12→12", "cd-34")[0].trial().answers == [None]


def test_the_trial_counts_the_misses_of_a_rule_that_rests_on_two_examples():
    boards = "oak planks→Wood and Boards; pine planks→Wood and Boards"
    others = "copper wire→Metal; clay pot→Garden; wool scarf→Clothing; desk lamp→Lighting; hand saw→Tools"
    rule, _ = fill(f"{boards}; {others}; olive oil→Food; chess set→Games", "elm planks")
    assert rule.trial().answers == [None] * 2 + ["Wood and Boards"] * 7


def test_taught_rows_count_for_less_than_typed_ones():
    taught = [Example((f"{n}.25 USD",), f"${n}.25") for n in range(2000)]
    taught += [Example(("4.75 EUR",), "$4.75"), Example(("3.33 USD",), "three")]
    taught += [Example((f"{n}.50 GBP",), f"£{n}.50") for n in range(300)]
    taught += [Example((f"{n}.75 USD",), f"${n}") for n in range(250)]
    rule, guesses = fill(PRICES, "8.10 USD", "8.10 GBP", "8.10 EUR", taught=tuple(taught))
    assert guesses.answers[:2] == ["$8.10", "£8.10"]
    assert vetoed(guesses) == [False, False, True]
    assert rule.exceptions == ()
    assert guesses.doubts[0] is None
    assert len(rule.trial().answers) == 5 + len(taught)


def test_the_words_name_the_columns_and_explain_each_answer():
    task = Task(pairs("Ann|Lee→Lee/Ann; Tom|Baker→Baker/Tom; Rosa|Diaz→Diaz/Rosa"), sources=("First", "Last"))
    rule = rules.fit(task)
    assert rule.words == "column “Last”, then “/”, then column “First”"
    assert [said(reason) for reason in rule.explain(rows("Li|Wu"), ["Wu/Li"])] == ["by rule"]


def test_the_telling_rows_are_found_wherever_they_stand():
    column = [(f"0{n % 9 + 1}/0{n % 7 + 1}/{1900 + n}", "12") for n in range(3000)]
    column[1234], column[2345] = ("25/06/2020", "12"), ("01/02/2020", "3,5")
    assert rules.telling(column) == [1234, 2345]
    assert rules.telling(column[::-1]) == [654, 1765]
    assert rules.telling([("06/25/2020",), ("7/13/99",), ("1/2/2020",)]) == [0, 1]
