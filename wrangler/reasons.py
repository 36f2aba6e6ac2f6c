"""Why a row is not ok, in words that a user can act on."""

from functools import cached_property

from wrangler.assessment import Assessment
from wrangler.assessor.features import Derivation, derivation, texts
from wrangler.rules import shape
from wrangler.task import BLANK, Outcome

OVER_BUDGET = "the budget does not reach this row"
STOPPED = "the run stopped before this row"
NOT_RUN = "the model was not run"
UNDER_THRESHOLD = "the confidence is under the threshold"
FAILING = "the model is failing on this column"
MODELS_DISAGREE = "two models disagree"
RULE_DISAGREES = "the rule and the model disagree"
_GUESS = "; best guess: "
_ENOUGH_EXAMPLES = 3


def doubted(outcome: Outcome, reason: str, reject: bool) -> Outcome:
    """What becomes of an answer that is under a gate, or of a row that has none."""
    if outcome.value is None:
        return outcome._replace(status="rejected", note=reason)
    if not reject:
        return outcome._replace(status="unsure", note=reason)
    note = f"{reason}{_GUESS}{outcome.value or BLANK}"
    return outcome._replace(status="rejected", value=None, note=note, guess=outcome.value)


def reason_in(note: str) -> str:
    return note.partition(_GUESS)[0]


class Reasons:
    def __init__(self, assessment: Assessment) -> None:
        self._assessment = assessment
        self._examples = assessment.task.examples
        self._shapes = {shape(example.input) for example in self._examples}
        # Beside a model, what troubles an accidental rule is of no use to the user.
        self.cites_rule = assessment.ladder.rules and (
            assessment.rule_is_credible or not assessment.ladder.models
        )

    def for_row(self, row: int) -> str:
        assessment = self._assessment
        doubt = assessment.doubts[row] if self.cites_rule else ""
        if doubt and assessment.free_answer(row) is not None:
            return doubt
        # Where no two examples look alike, another look is nothing unusual.
        if len(self._shapes) < len(self._examples) and shape(assessment.task.inputs[row]) not in self._shapes:
            return "no example looks like this row"
        return doubt or self._for_column

    @cached_property
    def _for_column(self) -> str:
        examples = self._examples
        if not examples and not self._assessment.task.instruction:
            return "there are no examples yet"
        if len(examples) < _ENOUGH_EXAMPLES:
            return "too few examples to be sure"
        if self._assessment.rule and self.cites_rule:
            return "the rule may fit the examples by chance"
        sources = texts([example.input for example in examples])
        derived: list[Derivation] = list(map(derivation, sources, [example.output for example in examples]))
        most = len(examples) / 2
        if (
            sum(d.new_digits > 0 and any(map(str.isdigit, s)) for d, s in zip(derived, sources, strict=True))
            > most
        ):
            return "needs arithmetic"
        if sum(d.new_letters + d.new_digits > 0 for d in derived) > most:
            return "needs knowledge that is not in the row"
        return (
            "the examples do not settle this row"
            if self._assessment.routes
            else "no rule explains the examples"
        )
