import csv
import random

import numpy as np
import pytest
from columns import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from wrangler.learners import spans
from wrangler.learners.spans.keys import Index
from wrangler.learners.spans.phrases import PHRASES
from wrangler.task import BLANK, Example, Reason, Task

FINES = [
    ("The mill paid a $4,500 fine and $300 in costs", "4500"),
    ("After a $9,000 refit the ferry drew a $750 fine", "750"),
    ("A $12,000 fine was issued for 3 leaks", "12000"),
    ("For 14 late returns the shop got a $1,250 fine today", "1250"),
]


def rows(texts):
    return [text if isinstance(text, tuple) else (text,) for text in texts]


def examples(pairs):
    return tuple(Example(*rows([text]), answer) for text, answer in pairs)


def fit(pairs, others=(), **more):
    return spans.fit(Task(examples(pairs), tuple(rows(others)), **more))


def answers(pairs, *texts, **more):
    return fit(pairs, texts, **more).apply(rows(texts)).answers


def sample(name, source, target):
    with (ROOT / "samples" / name).open(encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file))
    typed = [(row[source], row[target].replace(BLANK, "")) for row in table if row[target]]
    others = [row[source] for row in table if not row[target]]
    return fit(typed, others), others


def journeys(count, seed=0):
    """Requests whose destination only the words around it give away."""
    draw = random.Random(seed)
    patterns = ["from {0} to {1}", "to {1} from {0} please", "get me to {1} tonight", "{0} bus bound for {1}"]
    patterns += ["i leave {0} and arrive in {1} by noon", "is {1} reachable from {0}"]

    def place():
        return " ".join("".join(draw.choices("aeioubdklmnrst", k=6)) for _ in range(draw.choice([1, 1, 2])))

    places = [(place(), place()) for _ in range(count)]
    return [(draw.choice(patterns).format(*pair), pair[1]) for pair in places]


def test_the_products_sample_gives_every_colour_that_a_table_knows():
    method, others = sample("products.csv", "Description", "Colour")
    guesses = method.apply(rows(others))
    sure = [
        a for a, p in zip(guesses.answers, guesses.evidence["span_chance"], strict=True) if a and p > 0.95
    ]
    assert " ".join(sure).lower() == (
        "blue brown black grey white purple pink orange teal silver black green turquoise red maroon olive "
        "white yellow gold blue pink black brown"
    )
    assert guesses.answers[others.index("Replacement filter for water jugs")] == ""
    assert method.explain(rows(others[:1]), ["blue"]) == [Reason("span_kind", ("colour",))]


def test_the_notices_sample_gives_the_amount_before_fine():
    method, others = sample("notices.csv", "Notice", "Fine")
    expected = [
        text.split(" fine")[0].rpartition("$")[2].replace(",", "") if " fine" in text else ""
        for text in others
    ]
    assert method.apply(rows(others)).answers == expected
    assert method.explain(rows(others[:1]), expected[:1]) == [Reason("span_before", ("fine",))]
    assert "without thousands separators" in method.words


@pytest.mark.parametrize(
    ("pairs", "text", "answer"),
    [
        (FINES, "Costs of $80 came with the $1,020,300.50 fine", "1020300.50"),
        (
            [("shop/new-haven/12", "New Haven"), ("shop/reno/7", "Reno"), ("shop/el-paso/301", "El Paso")],
            "shop/salt-lake-city/44",
            "Salt Lake City",
        ),
        (
            [("bus to ams at 9", "AMS"), ("late train to lhr", "LHR"), ("to cdg now", "CDG")],
            "fly to osl",
            "OSL",
        ),
        (
            [
                ("The bridge (opened February 18, 1992) carries four lanes of traffic", "1992-02-18"),
                ("A second tunnel (opened July 3, 1989) runs under the old harbour", "1989-07-03"),
                ("The long pier (opened June 6, 2004) was rebuilt after a storm", "2004-06-06"),
                ("This lock (opened October 25, 1931) is still worked by hand", "1931-10-25"),
            ],
            "Built for 300 boats, the marina (opened March 9, 1975) is now full",
            "1975-03-09",
        ),
        (
            [
                ("明日は東京へ行きます", "東京"),
                ("来週、名古屋へ出張する", "名古屋"),
                ("車で大阪へ向かった", "大阪"),
            ],
            "昨日は札幌へ飛んだ",
            "札幌",
        ),
        (
            [
                ("어제 부산에서 출발했다", "부산"),
                ("기차는 서울에서 떠난다", "서울"),
                ("회의는 내일 대전에서 열린다", "대전"),
            ],
            "우리는 광주에서 만났다",
            "광주",
        ),
        (
            [("शहर: दिल्ली, भारत", "दिल्ली"), ("नया शहर: मुंबई, भारत", "मुंबई"), ("शहर: पुणे, भारत", "पुणे")],
            "पुराना शहर: वाराणसी, भारत",
            "वाराणसी",
        ),
        (
            [
                (("ref 12", "see ref 907"), "907"),
                (("ref 3 or 4", "ref 55 now"), "55"),
                (("", "old ref 8"), "8"),
            ],
            ("ref 71", "our ref 640 stands"),
            "640",
        ),
    ],
)
def test_a_span_is_found_and_laid_out(pairs, text, answer):
    assert answers(pairs, text) == [answer]


@pytest.mark.parametrize(
    "pairs",
    [
        [],
        [("hot", "cold"), ("up", "down"), ("big", "small")],
        [("no colour here", ""), ("nor here", "")],
        [("red fox", "Red Fox"), ("BROWN BEAR", "Brown Bear")],
        [("3 May 2020", "2020-05-03"), ("14 June 2021", "2021-06-14")],
    ],
)
def test_there_is_no_method_where_nothing_is_picked_out(pairs):
    assert fit(pairs) is None


def test_an_example_that_is_no_span_counts_as_a_miss_and_spoils_nothing():
    method = fit([*FINES, ("A $90 fine is due", "90"), ("The fine was waived", "none")])
    assert method.trial().answers[:5] == [*(answer for _, answer in FINES), "90"]
    guesses = method.apply([("It was a $60 fine",)])
    assert guesses.answers == ["60"]
    assert guesses.doubts == [Reason("span_record", ("5", "6"))]


def test_a_span_that_is_always_typed_another_way_is_respelled():
    pairs = [(f"{town}, {land}", land) for town, land in [("Lyon", "France"), ("Bonn", "Germany")]]
    pairs += [("Turin, Italy", "Italy"), ("Porto, Portugal", "Portugal")]
    pairs += [("Ohio, United States", "USA"), ("Reno, United States", "USA")]
    assert answers(pairs, "Waco, United States", "Graz, Austria") == ["USA", "Austria"]
    once = fit(pairs[:-1])
    assert once.trial().answers[-1] == "United States"
    assert once.apply([("Waco, United States",)]).evidence["span_chance"][0] < 0.8


@pytest.mark.parametrize("text", ["set to -18 degrees", "set to 18 kelvin"])
def test_a_number_whose_neighbour_may_change_it_gets_no_answer(text):
    pairs = [
        ("oven set to 180 degrees", "180"),
        ("set to 4 degrees at night", "4"),
        ("set to 21 degrees", "21"),
    ]
    guesses = fit(pairs).apply(rows([text, "bath set to 37 degrees"]))
    assert guesses.answers == [None, "37"]
    assert guesses.doubts[0].code == "span_altered"


def test_a_cut_that_may_be_a_rounding_gets_no_answer():
    pairs = [("12.31", "12"), ("7.08", "7"), ("145.42", "145")]
    assert answers(pairs, "63.2", "102.51") == ["63", None]


def test_a_blank_is_an_answer_only_once_it_has_been_typed():
    pairs = [("a red mug", "red"), ("lamp in green", "green"), ("big blue tent", "blue")]
    unsure = fit(pairs).apply([("pack of nails",), (" ",)])
    assert "" not in unsure.answers and unsure.evidence["span_chance"][0] < 0.7
    assert answers([*pairs, ("two spare keys", "")], "pack of nails", " ") == ["", ""]


def test_a_lone_blank_is_no_test_and_each_of_two_is():
    pairs = [("a red mug", "red"), ("lamp in green", "green"), ("two spare keys", "")]
    assert fit(pairs).trial().answers == ["red", "green", None]
    assert fit([*pairs, ("six spare bulbs", "")]).trial().answers[2:] == ["", ""]


def test_answers_are_held_to_the_choices():
    pairs = [("a Red mug", "Red"), ("lamp in Green", "Green"), ("big Blue tent", "Blue")]
    method = fit(pairs, choices=("Red", "Green", "Blue", "Black"))
    guesses = method.apply(rows(["one BLACK sock", "one Pink sock"]))
    assert guesses.answers == ["Black", None]
    assert guesses.doubts[1] == Reason("span_unlisted", ("Pink",))


def test_two_fitting_spans_are_rivals():
    method, row = fit(FINES), ("It paid a $200 fine and then a $900 fine",)
    guesses = method.apply([row])
    assert {*guesses.answers, method.rivals(row)[0]} == {"200", "900"}
    assert guesses.evidence["span_rival"][0] > 0.01


def test_it_improves_with_more_rows_and_bears_wrong_taught_ones():
    known, unseen = journeys(400), journeys(100, seed=1)
    inputs = rows(text for text, _ in unseen)

    def right(method):
        return sum(a == answer for a, (_, answer) in zip(method.apply(inputs).answers, unseen, strict=True))

    taught = [
        (text, text.split()[0] if n % 12 == 0 else answer) for n, (text, answer) in enumerate(known[1:])
    ]
    helped = fit(known[:1], inputs, taught=examples(taught))
    assert right(fit(known[:1], inputs)) < 90
    assert right(fit(known[:40], inputs)) > 95 and right(helped) > 95
    assert len(helped.trial().answers) == len(known)


def test_the_trial_cannot_learn_a_row_from_itself():
    draw = random.Random(0)
    texts = [["".join(draw.choices("abcdefgh", k=7)) for _ in range(8)] for _ in range(24)]
    pairs = [(" ".join(words), draw.choice(words)) for words in texts]
    trial = fit(pairs).trial()
    assert sum(a == answer for a, (_, answer) in zip(trial.answers, pairs, strict=True)) < 9
    assert trial.evidence["span_record"].max() < 0.4 and not trial.evidence["span_seen"].any()


def test_rows_of_one_wording_are_of_one_kind():
    known = journeys(60)
    texts = ["get me to tabori tonight", "get me to lumesa tonight", "is tabori reachable from lumesa"]
    first, second, third = fit(known).kinds(rows(texts))
    assert first == second != third


def test_the_answer_is_found_in_a_very_long_cell():
    filler = "The hearing went on for 3 days, and $40 was spent on tea. " * 85
    pairs = [(f"{filler[: 58 * n]}{text}. {filler}", answer) for n, (text, answer) in enumerate(FINES)]
    assert answers(pairs, f"{filler}It ended in a $7,700 fine. {filler}") == ["7700"]


FITTED = fit([*FINES, ("Nothing was found", "")])
TEXTS = st.text(max_size=30) | st.lists(st.sampled_from([*"$,(-. 5", "a", " fine", "200", "東"])).map("".join)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXTS), max_size=5))
def test_a_row_is_judged_alone_and_every_reason_has_words(inputs):
    together = FITTED.apply(inputs)
    assert together.evidence.keys() == FITTED.trial().evidence.keys() == spans.DIRECTIONS.keys()
    for n, row in enumerate(inputs):
        alone = FITTED.apply([row])
        assert (alone.answers, alone.doubts) == ([together.answers[n]], [together.doubts[n]])
        assert all(alone.evidence[name][0] == values[n] for name, values in together.evidence.items())
        assert FITTED.kinds([row]) == [FITTED.kinds(inputs)[n]]
    for code, facts in [*together.doubts, *FITTED.explain(inputs, [a or "" for a in together.answers])]:
        assert all(fact in PHRASES[code].format(*facts) for fact in facts)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXTS, TEXTS, TEXTS), min_size=1, max_size=4))
def test_any_examples_give_a_whole_trial_or_no_method(parts):
    method = fit({f"{before} {answer} {after}": answer for before, answer, after in parts}.items())
    if method:
        trial = method.trial()
        assert all(len(v) == len(trial.answers) and np.isfinite(v).all() for v in trial.evidence.values())


def test_the_index_finds_its_keys_and_no_others():
    keys = np.random.default_rng(0).integers(-(2**63), 2**63, 40_000)
    index = Index(keys[:20_000])
    assert (index.keys[index.find(keys[:20_000])] == keys[:20_000]).all()
    assert not index.find(keys[20_000:]).any()
