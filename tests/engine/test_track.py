"""Track records, and what agreement is worth."""

import numpy as np
import pytest

from wrangler.assessor.agreement import Opinion
from wrangler.assessor.store import load_assessor
from wrangler.assessor.track import Variation, untested
from wrangler.routes.likeness import bunching
from wrangler.routes.method import numbers, sigmoid
from wrangler.task import Example, Task, scatter


def chance(hits, tests, expected=0.0, row=0.0, doubt=4.0):
    track = untested(Variation(1.0, 1.0), doubt)
    track = track.tested(numbers([expected] * tests), numbers([1] * hits + [0] * (tests - hits)))
    return float(sigmoid(track.adjust(numbers([row])))[0])


def test_a_clean_record_lifts_a_route_and_a_poor_one_sinks_it():
    assert chance(20, 20) > 0.93 and chance(4, 4) < chance(20, 20)
    assert chance(14, 20) < 0.75 and chance(14, 20, expected=3, row=3) < 0.8


def test_misses_on_hard_rows_count_for_less():
    assert chance(14, 20, expected=-1, row=2) > 0.9 > chance(14, 20, expected=2, row=2)


@pytest.mark.parametrize("odds", [-2, 0, 1, 2.2])
def test_with_no_tests_a_known_route_keeps_its_gates_chance(odds):
    assert chance(0, 0, row=odds, doubt=0) == pytest.approx(1 / (1 + np.exp(-odds)), abs=0.02)


def says(kind, answer, odds, held=False, rate=0.5):
    flag = np.array([held])
    return Opinion(
        kind,
        np.array([answer], object),
        numbers([odds]),
        numbers([0]),
        numbers(flag),
        flag,
        rate,
        kind == "model",
    )


def best(*opinions):
    return float(np.nanmax(load_assessor().check(opinions, {})))


def test_agreement_lifts_and_disagreement_lowers():
    model = says("model", "a", 1.5)
    assert best(model, says("lists", "b", 1)) < best(model) < best(model, says("lists", "a", 1))


def test_only_a_model_with_a_good_record_vouches_for_a_hidden_case():
    rule = says("rules", "a", 5, held=True, rate=0.95)
    assert best(rule) < 0.9 and best(rule, says("spans", "a", 6, rate=0.99)) < 0.9
    assert (
        best(rule, says("model", "a", 6, rate=5 / 6)) < 0.9 <= best(rule, says("model", "a", 6, rate=21 / 22))
    )


def test_a_learner_does_not_overrule_a_proven_rule_on_a_row_unlike_the_examples():
    rule = says("rules", "a", -1, rate=0.95)
    assert best(rule, says("spans", "b", 6)) >= 0.9
    assert best(rule._replace(hidden=numbers([0.75])), says("spans", "b", 6)) < 0.9


def test_the_top_of_a_sorted_column_is_bunched_and_a_fair_sample_is_not():
    rows = [(f"{town} depot {n * 37}",) for town in ("Ash", "Brixworth", "Corve", "Dun") for n in range(40)]
    top, fair = (
        bunching(
            Task(tuple(Example(row, "") for row in typed), tuple(sorted({*rows} - {*typed}, key=scatter)))
        )
        for typed in (rows[:16], rows[::10])
    )
    assert top > 0.15 > 0.05 > fair
