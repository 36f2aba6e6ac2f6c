"""One committee's answers, with the evidence and the chief doubt for each."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from math import log2
from operator import contains
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wrangler.rules.committee import Committee, Votes
from wrangler.rules.evidence import Findings, Objects, objects
from wrangler.rules.hidden import CLEAR, PLAIN, SLIGHT, Norm, Pieces, norms, plainest
from wrangler.rules.search import Program
from wrangler.rules.terms import DAY_MONTH_ORDER, KINDS, LENGTH, Batch, latest, quoted
from wrangler.rules.text.patterns import compiled
from wrangler.shapes import Positions, shape
from wrangler.task import BLANK, Example, Input, Reason

Values = NDArray[np.float64]

SETTLED = 5
"""Once this many examples fit, a misfit or a few are exceptions, and count for little."""
EXCEPTION_WEIGHT = 0.2
SPLIT_VOTE = 0.8
COPIED_ODDNESS = 0.1

_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]{2,}(?![^\s,.;:!?])")


class Branch:
    def __init__(
        self, committee: Committee, weights: Mapping[Example, float], sample: Sequence[Input], apart: bool
    ) -> None:
        """`weights` has the examples of every branch. `sample` has rows of the column that come this way.

        `apart` says that a plain test tells the branch's examples from the others.
        """
        self.committee, self.weights, self.sample = committee, weights, sample
        self.fitted = {e: weight for e, weight in weights.items() if committee.best.run(e.input) == e.output}
        self.support = sum(self.fitted.values())
        misfits = {example: weight for example, weight in weights.items() if example not in self.fitted}
        self._cells = cache(self._norms)
        # A misfit with another unit or sign says nothing against the rows that have the usual one.
        for example in list(misfits):
            difference = plainest(self._cells(0, False), example.input)
            if difference and difference.level == PLAIN and (self.support > 2 or committee.kin):
                del misfits[example]
        few = self.support >= SETTLED and sum(misfits.values()) <= 1 + self.support / 20
        self.misfits = {
            e: weight * (EXCEPTION_WEIGHT if few or apart else 1) for e, weight in misfits.items()
        }
        self.shapes, self.misfit_shapes = _by_shape(self.fitted), _by_shape(self.misfits)
        self._layout = lru_cache(maxsize=1 << 14)(self._judged_layout)

    def fill(self, found: Findings, rows: Sequence[Input], positions: Positions) -> None:
        """Answer the rows, which stand at `positions` of the findings."""
        votes = self.committee.vote(rows)
        found.answers[positions] = votes.answers
        found.programs[positions], found.splits[positions] = votes.programs, votes.splits
        answered = np.not_equal(votes.answers, None)
        groups = 2 * votes.programs + (votes.answers == "")
        for group in np.flatnonzero(np.bincount(groups[answered])).tolist():
            own = np.flatnonzero(answered & (groups == group))
            at: Positions | slice = positions[own]
            if positions[own[-1]] - positions[own[0]] < len(own):
                # A stretch of rows is filled far more quickly than a list of them.
                at = slice(positions[own[0]], positions[own[-1]] + 1)
            evidence, found.doubts[at] = self._judge(votes, own, found.evidence["choice"][at])
            for name, values in evidence.items():
                found.evidence[name][at] = values

    def _judge(self, votes: Votes, own: Positions, choice: NDArray[Any]) -> tuple[dict[str, Any], Objects]:
        """Return the evidence and the doubts for the rows that one program answered, all blank or none."""
        number, blank = int(votes.programs[own[0]]), not votes.answers[own[0]]
        program, cells = self.committee.programs[number], self._cells(number, blank)
        batch, answers = votes.batch.part(own), votes.answers[own].tolist()
        rows = batch.rows
        hidden, differences, alike = _hidden(cells, rows, program.pieces(batch))
        risk, risks = _risks(program, batch)
        keys, index = votes.shapes, votes.shape_numbers[own]
        miscounted, contradicted = np.array([self._layout(key, number) for key in keys])[index].T
        oddness = self.committee.likeness.oddnesses(answers)
        if all(term.kind == "constant" or any(term in c.copied for c in cells) for term in program.terms):
            # Where all the rest is as in the examples, it matters little what the copied part looks like.
            same = (alike > 1) & (hidden < SLIGHT)
            oddness[same], miscounted[same] = np.minimum(oddness[same], COPIED_ODDNESS), 0
        evidence = self._general | {
            "share": votes.share[own],
            "silent": votes.silent[own],
            "rival": votes.rival[own],
            "hidden": hidden,
            "switched": hidden == PLAIN,
            "alike": alike,
            "miscounted": miscounted,
            "contradicted": contradicted,
            "risk": risk,
            "odd_answer": oddness,
            "unchanged": blank or np.fromiter(map(contains, rows, answers, strict=True), np.bool_),
            "kind": KINDS.index(latest(term.kind for term in program.terms)),
            "price": program.bits,
            "unused": fmean(cell.unused for cell in cells),
        }
        split = (votes.share[own] < SPLIT_VOTE) | votes.rival[own]
        rivals = np.full(len(rows), None)
        rivals[split] = objects(
            self._rivalry(answers[n], votes.seconds[own[n]]) for n in np.flatnonzero(split)
        )
        fitted, total = round(self.support), round(sum(self.weights.values()))
        chief_first = (
            (risk > 0, risks),
            (len(self.weights) == 1, _one("rule_weak")),
            (hidden == PLAIN, differences),
            (split, rivals),
            (contradicted > 0.2, objects(map(self._contradiction, keys))[index]),
            (choice < 0.6, _one("rule_which_case")),
            (self.support + len(self.committee.kin) < 2 or self.committee.gain < 3, _one("rule_weak")),
            (hidden >= CLEAR, differences),
            (self._general["unexplained"] > 0.25, _one("rule_exceptions", str(fitted), str(total))),
            (hidden >= SLIGHT, differences),
            ((miscounted > 0) | (votes.silent[own] > 0.5), _one("rule_layout")),
            (
                (oddness > 0.5),
                _one("rule_odd_answer", quoted(self.committee.examples[0].output)),
            ),
            (hidden > 0, differences),
        )
        doubts = np.full(len(rows), None)
        for holds, reasons in reversed(chief_first):
            if np.any(holds):
                np.copyto(doubts, reasons, where=holds)
        return evidence, doubts

    @cached_property
    def _general(self) -> dict[str, Any]:
        """The evidence that all the branch's rows share."""
        votes = self.committee.vote(self.sample)
        given = [(a, share) for a, share in zip(votes.answers, votes.share, strict=True) if a is not None]
        likeness = self.committee.likeness
        usual = sum(1 - self.committee.trust * likeness.oddness(answer) for answer, _ in given)
        words = fmean(len(_PLAIN_WORD.findall(" ".join(example.input))) for example in self.fitted)
        return {
            "gain": log2(1 + max(self.committee.gain + 16, 0) / 8),
            "support": log2(self.support + len(self.committee.kin)),
            "unexplained": sum(self.misfits.values()) / sum(self.weights.values()),
            "usual": (usual + 1) / (len(self.sample) + 1),
            "agreement": (sum(share for _, share in given) + 1) / (len(self.sample) + 1),
            "prose": log2(1 + words),
        }

    def _norms(self, number: int, blank: bool) -> list[Norm]:
        """Return the norms for blank answers, or for the others, which a blank example says nothing about."""
        program = self.committee.programs[number]
        shown = [e for e in self.committee.examples if blank or e.output] or self.committee.examples
        typed = [example.input for example in shown if self.weights[example] == 1]
        cells = norms(program, typed or [example.input for example in shown], self.sample)
        # Taught rows settle a hidden case only if together they weigh as much as a typed one.
        kinds: dict[object, list[Example]] = {}
        for example in shown:
            if typed and self.weights[example] < 1:
                kinds.setdefault(plainest(cells, example.input), []).append(example)
        taught = [e.input for kind in kinds.values() if sum(self.weights[e] for e in kind) >= 1 for e in kind]
        return norms(program, typed + taught, self.sample) if taught else cells

    def _judged_layout(self, key: str, number: int) -> tuple[float, float]:
        """Return `miscounted` and `contradicted` for rows of a shape."""
        against = self.misfit_shapes[key]
        contradicted = against / (against + self.shapes[key]) if against else 0
        if key in self.shapes:
            return 0, contradicted
        miscounted, terms = 0.0, self.committee.programs[number].terms
        for anchor in {anchor for term in terms for anchor in term.anchors} - {LENGTH}:
            find = compiled(anchor).findall
            counts = {len(find(known)) for known in self.shapes}
            # It counts half if the examples vary in this too.
            miscounted += (len(find(key)) not in counts) * (1 if len(counts) == 1 else 0.5)
        return min(miscounted, 2), contradicted

    def _contradiction(self, key: str) -> Reason | None:
        if key not in self.misfit_shapes:
            return None
        example = next(example for example in self.misfits if shape(example.input) == key)
        return Reason("rule_contradicted", (quoted(" | ".join(example.input)),))

    def _rivalry(self, answer: str, second: str) -> Reason:
        code = "rule_day_or_month" if self._orders > 1 else "rule_rivals"
        return Reason(code, tuple(quoted(text) if text else BLANK for text in (answer, second)))

    @cached_property
    def _orders(self) -> int:
        """How many orders of day and month the likely programs read."""
        members = zip(self.committee.programs, self.committee.weights, strict=True)
        terms = [term for program, weight in members if weight > 0.1 for term in program.terms]
        return len(
            {choice for term in terms for choice, _ in term.shared if choice.startswith(DAY_MONTH_ORDER)}
        )


def _hidden(cells: Sequence[Norm], rows: Sequence[Input], pieces: Pieces) -> tuple[Values, Objects, Values]:
    """Return the level and reason of each row's plainest difference, and `alike`."""
    levels, reasons = np.zeros(len(rows)), np.full(len(rows), None)
    alike = np.full(len(rows), 2.0)
    for cell in cells:
        outlines, index = cell.outlines(rows, pieces)
        every, sharing = zip(*map(cell.judged, outlines), strict=True)
        level = np.array([found[0].level if found else 0 for found in every])[index]
        reason = objects(found[0].reason if found else None for found in every)[index]
        for n in np.flatnonzero(
            np.array([bool(found and found[0].token) for found in every])[index]
        ).tolist():
            standing = cell.standing(rows[n], every[index[n]])
            level[n], reason[n] = standing[:2] if standing else (0, None)
        np.copyto(reasons, reason, where=level > levels)
        levels = np.maximum(levels, level)
        if not cell.unused:
            alike = np.minimum(alike, np.array(sharing)[index])
    return levels, reasons, alike


def _risks(program: Program, batch: Batch) -> tuple[Values, Objects]:
    levels, reasons = np.zeros(len(batch.rows)), np.full(len(batch.rows), None)
    for reason, level_of, of in dict.fromkeys(risk for term in program.terms for risk in term.risks):
        level = np.fromiter(map(level_of, batch.values(of) if of else batch.rows), np.float64)
        np.copyto(reasons, _one("rule_risk", reason), where=level > levels)
        levels = np.maximum(levels, level)
    return levels, reasons


def _one(code: str, *facts: str) -> Objects:
    return objects([Reason(code, facts)])


def _by_shape(weights: Mapping[Example, float]) -> dict[str, float]:
    totals: Counter[str] = Counter()
    for example, weight in weights.items():
        totals.update({shape(example.input): weight})
    return totals  # type: ignore[return-value]
