import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wrangler.engine.router import NO_CALL, OVER_BUDGET, Offers, choose, fit_budget


def chosen(chances, costs, models, floor=0.05):
    offers = Offers(np.float32(chances), np.float32(costs), np.array(models))
    return choose(offers, np.full(len(chances), floor, np.float32)).tolist()


def test_the_cheapest_likely_route_else_the_most_promising_else_none():
    chances = [[0.6, 0.9], [0.3, 0.9], [0.1, 0.3], [0.29, 0.3], [0.01, 0.04], [np.nan, np.nan]]
    assert chosen(chances, [1, 8], [0, 1]) == [0, 1, 1, 0, NO_CALL, NO_CALL]


def test_fewer_shots_only_where_they_do_as_well():
    assert chosen([[0.9, 0.6], [0.9, 0.89]], [2, 1], [0, 0]) == [0, 1]


def test_a_budget_goes_where_it_buys_the_most_cells():
    gains, dollars = np.float32([[0.5], [45], [0.9], [0.9]]), np.ones((4, 1), np.float32)
    assert fit_budget(np.zeros(4, int), gains, dollars, 2.5).tolist() == [OVER_BUDGET, 0, 0, OVER_BUDGET]


def test_a_tight_budget_steps_down_to_a_free_route():
    choices = fit_budget(
        np.array([1, 1]), np.float32([[0.4, 0.9], [np.nan, 0.9]]), np.float32([[0, 1], [0, 1]]), 1
    )
    assert choices.tolist() == [0, 1]


@given(
    arrays(np.float32, (12, 3), elements=st.floats(0, 1, width=32)),
    arrays(np.float32, (12, 3), elements=st.sampled_from([0, 2**-10, 0.25, 1])),
    arrays(np.int64, 12, elements=st.integers(NO_CALL, 2)),
    st.floats(0, 6),
)
def test_no_plan_passes_its_budget(gains, dollars, wanted, cap):
    choices = fit_budget(wanted, gains, dollars, cap)
    assert sum(float(dollars[row, route]) for row, route in enumerate(choices) if route >= 0) <= cap + 1e-9
    assert (choices[wanted == NO_CALL] == NO_CALL).all()
