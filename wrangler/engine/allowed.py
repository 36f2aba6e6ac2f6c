"""Holding every route's answers to a closed list."""

from wrangler.choices import Choices
from wrangler.routes.method import Guesses
from wrangler.task import BLANK, Reason, Task


class Allowed:
    """The answers that a task allows: any, or those of its list and a blank that an example shows."""

    def __init__(self, task: Task) -> None:
        self._choices = Choices(task.choices)
        self._has_blank = any(not example.output for example in task.examples)

    def spelling(self, answer: str) -> str | None:
        """The answer as the list spells it; None if it is not allowed."""
        if not self._choices:
            return answer
        if answer.strip() in ("", BLANK):
            return "" if self._has_blank else None
        return self._choices.spelling(answer)

    def hold(self, guesses: Guesses) -> Guesses:
        if not self._choices:
            return guesses
        spelled = {given: None if given is None else self.spelling(given) for given in set(guesses.answers)}
        answers = [spelled[given] for given in guesses.answers]
        doubts = [
            Reason("off the list", (given,)) if given and kept is None else doubt
            for given, kept, doubt in zip(guesses.answers, answers, guesses.doubts, strict=True)
        ]
        return Guesses(answers, guesses.evidence, doubts)
