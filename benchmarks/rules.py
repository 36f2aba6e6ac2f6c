"""How fast rules are found and applied, on generated columns."""

import random
import statistics
import time
from collections.abc import Callable
from datetime import date, timedelta

from wrangler.rules import learn, telling
from wrangler.task import Example

ROWS = 100_000


def _word(draw: random.Random) -> str:
    return "".join(draw.choices("abeghiklmnoprstu", k=draw.randint(4, 9))).capitalize()


def _name(draw: random.Random) -> Example:
    first, last = _word(draw), _word(draw)
    return Example((f"{first} {last}",), f"{last}, {first[0]}.")


def _domain(draw: random.Random) -> Example:
    domain = _word(draw).lower() + ".example"
    return Example((f"{_word(draw)}@{domain}",), domain)


def _date(draw: random.Random) -> Example:
    day = date(1900, 1, 1) + timedelta(days=draw.randrange(70_000))
    return Example((f"{day.day} {day:%b %Y}",), day.isoformat())


def _amount(draw: random.Random) -> Example:
    cents = draw.randrange(10**5, 10**8)
    return Example((f"{cents / 100:.2f}",), f"${(cents + 50) // 100:,}")


def _noise(draw: random.Random) -> Example:
    return Example((f"{_word(draw)} {draw.randrange(1000)}",), _word(draw))


def _column(make: Callable[[random.Random], Example], size: int, seed: int = 0) -> list[Example]:
    draw = random.Random(seed)
    return [make(draw) for _ in range(size)]


def measure() -> list[tuple[str, str, str]]:
    """Return rows of work, measured figure and target. Times are processor time."""
    results, searches = [], []
    for seed in range(3):
        for make in (_name, _domain, _date, _amount, _noise):
            rows = _column(make, 200, seed)
            start = time.process_time()
            learn(rows[:4], [row.input for row in rows])
            searches.append(time.process_time() - start)
    results.append(("find a rule or give up, median", f"{statistics.median(searches):.2f} s", "0.3 s"))
    results.append(("find a rule or give up, slowest", f"{max(searches):.2f} s", "a few seconds"))
    for label, make, target in (
        ("name", _name, "100,000 rows/s"),
        ("e-mail", _domain, "100,000 rows/s"),
        ("date", _date, "none"),
        ("number", _amount, "none"),
    ):
        rows = _column(make, ROWS)
        inputs = [row.input for row in rows]
        rule = learn(rows[:4], inputs)
        assert rule is not None
        start = time.process_time()
        answers = rule.apply(inputs).answers
        speed = ROWS / (time.process_time() - start)
        right = sum(answer == row.output for answer, row in zip(answers, rows, strict=True)) / ROWS
        results.append((f"apply the {label} rule", f"{speed:,.0f} rows/s, {right:.1%} right", target))
    start = time.process_time()
    telling(inputs)
    results.append((f"find the telling rows of {ROWS:,}", f"{time.process_time() - start:.2f} s", "0.3 s"))
    return results


if __name__ == "__main__":
    for result in measure():
        print("{:36}{:34}{}".format(*result))
