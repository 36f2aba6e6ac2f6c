"""What the last run left in a column, and what the user has done to it since."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from wrangler.sheets.cells import composed, typed_answer
from wrangler.sheets.grid import Cells
from wrangler.sheets.notes import STATUSES, Note, check, check_input, check_terms, read_note
from wrangler.sheets.respelling import respelled
from wrangler.task import Input, Status

_NO_NOTE = Note()
_USUAL_THRESHOLD = 0.9
_RETAUGHT_SHARE = 0.3


class Earlier(NamedTuple):
    """An answer of Wrangler's that is still in its cell."""

    value: str
    status: Status
    """`ok` or `unsure`."""
    confidence: float | None
    note: str
    """Wrangler's words, without the mark and the user's remark."""
    terms: str
    """The mark's check of the job's terms; empty in a mark of version 1."""
    same_input: bool = True
    """False if the mark shows that the answer was for another input."""

    def is_current(self, terms: str) -> bool:
        """True only if the mark shows that the input and the job's terms are what they were."""
        return self.same_input and self.terms == check_terms(terms)


class LastRun:
    """Rows are keyed by their position among the data rows."""

    def __init__(
        self,
        inputs: Sequence[Input],
        answers: Cells,
        statuses: Cells,
        confidences: Cells,
        notes: Cells,
        unescape: Callable[[str], str],
        is_text_table: bool,
    ) -> None:
        self._inputs, self._statuses, self._confidences = inputs, statuses.texts, confidences.texts
        self._notes = {at: read_note(unescape(text)) for at, text in _filled(notes.texts)}
        texts = self._texts = {at: unescape(text) for at, text in _filled(answers.texts) if text.strip()}
        self._other_input = {
            at for at, note in self._notes.items() if note.input and note.input != check_input(inputs[at])
        }
        # Typing the status `example` adopts an answer.
        noted = {
            at: (texts.get(at, ""), note)
            for at, note in self._notes.items()
            if note.answer and at not in answers.locked and self.status(at) != "example"
        }
        intact = {at for at, (text, note) in noted.items() if note.vouches_for(text, answers.numbers.get(at))}
        self.respelled = respelled(noted, intact, confidences.texts) if is_text_table else {}
        self.filled = intact | self.respelled.keys()
        """The cells that still hold Wrangler's answer."""
        self.vetoed = self._vetoed()
        self.own = {at: text for at, text in texts.items() if at not in self.filled and at not in self.vetoed}

    def status(self, at: int) -> str:
        return self._statuses[at].strip().lower()

    def flags(self, at: int) -> tuple[Status, float | None]:
        """The status and confidence of a filled cell."""
        status: Status = "rejected" if at in self.vetoed else "ok" if self.status(at) == "ok" else "unsure"
        return status, _number(self._confidences[at])

    def earlier(self) -> dict[int, Earlier]:
        found = {}
        for at in sorted(self.filled - self.vetoed):
            note, same_input = self._notes[at], at not in self._other_input
            found[at] = Earlier(
                composed(self.respelled.get(at, self._texts.get(at, ""))),
                *self.flags(at),
                note.words,
                note.terms,
                same_input,
            )
        return found

    def remarks(self) -> dict[int, str]:
        """Words in a status or confidence cell move to the note, since those cells are written again."""
        remarks = {at: note.remark for at, note in self._notes.items() if note.remark}
        strays = [(at, text) for at, text in _filled(self._statuses) if self.status(at) not in STATUSES]
        strays += [(at, text) for at, text in _filled(self._confidences) if _number(text) is None]
        for at, text in strays:
            remarks[at] = f"{remarks.get(at, '')} {text.strip()}".strip()
        return remarks

    def is_unproven(self, at: int) -> bool:
        return self.status(at) in ("ok", "unsure") and not self._note(at).is_marked

    def is_fresh(self, at: int) -> bool:
        note = self._note(at)
        if note.example:
            return at in self._other_input or not self._is_old_example(at)
        return self.status(at) != "example" or note.is_marked

    def is_retaught(self) -> bool:
        """True if the user changed or cleared so many of the last run's examples that the job is another."""
        shown = [at for at, note in self._notes.items() if note.example]
        changed = sum(not self._is_old_example(at) or at in self.vetoed for at in shown)
        return changed > 0 and changed >= _RETAUGHT_SHARE * len(shown)

    def overruled(self, typed: dict[int, str], earlier: dict[int, Earlier]) -> set[int]:
        replaced = {
            old
            for at, text in typed.items()
            if (old := self._note(at).answer or self._note(at).example) not in ("", check(text))
            and at not in self._other_input
        }
        return {at for at in earlier if self._notes[at].answer in replaced} if replaced else set()

    def moved(self) -> list[int]:
        """Rows that would pass for the user's, though they hold what another row's mark was written for."""
        left = {(note.answer or note.example, note.input) for note in map(self._note, self._other_input)}
        unclaimed = [at for at in self.own if self.status(at) != "example"]
        whole = [at for at in unclaimed if left and self._checks(at) in left]
        inputs_left = {each for _, each in left}
        paired_anew = [
            at
            for at in self._other_input
            if self._is_old_example(at) and check_input(self._inputs[at]) in inputs_left
        ]
        return whole or (paired_anew if len(paired_anew) > 1 else self._shuffled(unclaimed))

    def _shuffled(self, rows: Iterable[int]) -> list[int]:
        """Judged by the answers alone. Corrections trade labels too, but seldom rare ones or most of them."""
        changed = {at: check(self.own[at]) for at in rows}
        if not changed:
            return []
        written = Counter(note.answer for note in self._notes.values() if note.answer)
        lost = Counter(
            note.answer
            for at, note in self._notes.items()
            if note.answer and at not in self.filled and self.status(at) != "example"
        )
        strays = [at for at, answer in changed.items() if answer in lost]
        rare = sum(written[changed[at]] == 1 for at in strays)
        traded = (Counter(changed[at] for at in strays if not self._note(at).input) & lost).total()
        has_inputs = any(note.input for note in self._notes.values())
        return strays if rare >= 4 or (not has_inputs and traded >= max(6, written.total() / 3)) else []

    def _vetoed(self) -> set[int]:
        """Another answer in a row marked rejected is a correction, whoever rejected the row."""
        rejected = [at for at, _ in _filled(self._statuses) if self.status(at) == "rejected"]
        passed = {self._confidences[at] for at in self.filled if self.status(at) == "ok"} if rejected else ()
        threshold = min([_USUAL_THRESHOLD, *filter(None, map(_number, passed))])
        has_marks = any(note.is_marked for note in self._notes.values())

        def is_vetoed(at: int) -> bool:
            note = self._note(at)
            if not note.is_marked:
                # A remark took the place of the whole note, but the confidence shows that the row was ok.
                return has_marks and (_number(self._confidences[at]) or 0) >= threshold
            is_cleared = at not in self._texts and bool(note.answer or note.example)
            return is_cleared or at in self.filled or self._is_old_example(at)

        return set(filter(is_vetoed, rejected))

    def _is_old_example(self, at: int) -> bool:
        return at in self._texts and self._note(at).example == check(typed_answer(self._texts[at]))

    def _checks(self, at: int) -> tuple[str, str]:
        return check(typed_answer(self._texts[at])), check_input(self._inputs[at])

    def _note(self, at: int) -> Note:
        return self._notes.get(at, _NO_NOTE)


def _filled(texts: Sequence[str]) -> Iterable[tuple[int, str]]:
    return compress(enumerate(texts), texts) if any(texts) else ()


@lru_cache(maxsize=1024)
def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None
