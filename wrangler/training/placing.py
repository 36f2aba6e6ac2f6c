"""The ability of a model that the assessor was not trained on."""

from bisect import bisect_left
from collections.abc import Sequence

from wrangler.assessor.assessor import Assessor
from wrangler.lms import evidence
from wrangler.routes.method import sigmoid
from wrangler.routes.protocol import Skill
from wrangler.training.observing import Case, is_right, lead_in
from wrangler.training.tables import stack, table

_ABILITIES = [step / 20 for step in range(-120, 121)]
_PRIOR_SPREAD = 2.0


def place(assessor: Assessor, cases: Sequence[Case], name: str) -> float:
    """The ability under which as many of a model's rows are expected to be right as were."""
    own = [(case, heard) for case in cases for heard in case.models if heard.name == name]
    rows = stack(
        [
            table(
                evidence.foreseen(heard.questions, lead_in(case, assessor)),
                is_right(heard.guesses.answers, case.truths),
                case.group,
                1,
            )
            for case, heard in own
        ]
    )
    prior = assessor.prior(own[0][1].parameters).ability

    def surplus(ability: float) -> float:
        expected = sigmoid(assessor.forecast(Skill(ability), rows.evidence(), len(rows.right))).sum()
        # The prior keeps a clean sweep from meaning an endless ability.
        return float(expected - rows.right.sum() + (ability - prior) / _PRIOR_SPREAD**2)

    return _ABILITIES[bisect_left(_ABILITIES, 0.0, hi=len(_ABILITIES) - 1, key=surplus)]
