"""Closed lists beside the plain ways, and the time of a large match.

    python benchmarks/lists.py accuracy TASKS.jsonl
    python benchmarks/lists.py speed [ROWS [CHOICES]]

A task is `{kind, headers, choices, rows: [{input, output}]}`. Its first 20 distinct rows are typed,
and up to 300 others are scored. Each way's score is cut at one level for all the columns of a kind, chosen
with hindsight.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process, utils
from sklearn.linear_model import LogisticRegression

import wrangler
from wrangler.learners.lists import Encoder
from wrangler.task import BLANK

TYPED, SCORED = 20, 300
PRECISIONS = (0.9, 0.96)
ENCODER = Encoder()


def by_wrangler(inputs, typed, choices, headers):
    *source, target = headers
    frame = pd.DataFrame(inputs, columns=source)
    frame[target] = [answer or BLANK for answer in typed] + [None] * (len(inputs) - len(typed))
    result = wrangler.transform(frame, source, target, choices=choices, models="free").iloc[len(typed) :]
    answers = result["value"].fillna("").where(result["status"] == "ok", result["guess"])
    return answers.tolist(), result["confidence"].astype(float).fillna(0).tolist()


def by_rapidfuzz(scorer):
    def match(inputs, typed, choices, headers):
        texts = [" ".join(cells) for cells in inputs[len(typed) :]]
        found = [
            process.extractOne(text, choices, scorer=scorer, processor=utils.default_process)
            for text in texts
        ]
        return [best[0] for best in found], [best[1] for best in found]

    return match


def by_regression(inputs, typed, choices, headers):
    rest = len(inputs) - len(typed)
    if len(set(typed)) == 1:
        return typed[:1] * rest, [0.0] * rest
    vectors = ENCODER.vectors([", ".join(cells) for cells in inputs])
    model = LogisticRegression(alpha=0.1).fit(vectors[: len(typed)], typed)
    chances = model.predict_proba(vectors[len(typed) :])
    return model.classes_[chances.argmax(axis=1)].tolist(), chances.max(axis=1).tolist()


WAYS = {
    "wrangler": by_wrangler,
    "rapidfuzz WRatio": by_rapidfuzz(fuzz.WRatio),
    "rapidfuzz token_sort_ratio": by_rapidfuzz(fuzz.token_sort_ratio),
    "logistic regression": by_regression,
}


def scored(task: dict) -> pd.DataFrame:
    answers = {}
    for row in task["rows"]:
        if "".join(row["input"]).strip():
            answers.setdefault(tuple(row["input"]), row["output"])
    inputs = list(answers)
    rest, count = inputs[TYPED:], min(SCORED, len(inputs) - TYPED)
    inputs = inputs[:TYPED] + [rest[n * len(rest) // count] for n in range(count)]
    truth = [answers[cells] for cells in inputs]
    parts = []
    for way, answer in WAYS.items():
        guesses, scores = answer(inputs, truth[:TYPED], task["choices"], task["headers"])
        hits = [guess == right for guess, right in zip(guesses, truth[TYPED:], strict=True)]
        parts.append(
            pd.DataFrame(
                {"kind": task["kind"], "way": way, "hit": hits, "score": scores, "weight": 1 / count}
            )
        )
    return pd.concat(parts)


def right_at_precisions(rows: pd.DataFrame) -> pd.Series:
    """The share of rows that are filled and right, at the lowest cut that keeps each precision."""
    levels = rows.assign(right=rows["hit"] * rows["weight"]).groupby("score")[["right", "weight"]].sum()
    above = levels[::-1].cumsum() / rows["weight"].sum()
    precise = {
        f"right at {precision:.0%}": np.max(
            above["right"][above["right"] >= precision * above["weight"]].to_numpy(), initial=0
        )
        for precision in PRECISIONS
    }
    return pd.Series(precise | {"best guess": above["right"].iloc[-1]})


def accuracy(path: str) -> None:
    ENCODER.download()
    tasks = [json.loads(line) for line in Path(path).read_text("utf-8").split("\n") if line]
    long = [task for task in tasks if len({tuple(row["input"]) for row in task["rows"]}) > TYPED + 1]
    rows = pd.concat(scored(task) for task in long if task.get("choices"))
    print(rows.groupby(["kind", "way"]).apply(right_at_precisions).round(3).to_string())


def firms(rows: int, choices: int) -> tuple[list[str], list[str], list[str]]:
    """Invented firms: the list, distinct messy mentions, and the firm that each means."""
    draw = random.Random(0)
    syllables = [a + b + c for a in "bcdfghklmnprstvwz" for b in "aeiou" for c in ("", "n", "r", "l", "s")]
    trades = [
        "Logistics",
        "Foods",
        "Steel",
        "Software",
        "Print",
        "Energy",
        "Medical",
        "Travel",
        "Tools",
        "Paper",
    ]
    forms = ["Ltd", "Inc", "GmbH", "LLC", "Group"]
    names: dict[str, None] = {}
    while len(names) < choices:
        word = "".join(draw.choices(syllables, k=3)).title()
        names[f"{word} {draw.choice(trades)} {draw.choice(forms)}"] = None
    listed, mentions = list(names), {}
    while len(mentions) < rows:
        firm = draw.choice(listed)
        word, trade, form = firm.split()
        slip = draw.randrange(1, 2 * len(word))
        text = (
            f"{word[:slip]}{word[slip + 1 :]} {trade[: draw.choice((4, 9))]} {draw.choice((form, '', 'Co'))}"
        )
        mentions[draw.choice((str.upper, str.lower, str))(text.strip())] = firm
    return listed, list(mentions), list(mentions.values())


def speed(rows: str = "100000", choices: str = "10000") -> None:
    listed, texts, truth = firms(int(rows), int(choices))

    def ours(texts: list[str]) -> list[str]:
        return (
            truth[:TYPED]
            + by_wrangler([(text,) for text in texts], truth[:TYPED], listed, ["Payee", "Firm"])[0]
        )

    def cdist(scorer: Callable[..., float]) -> Callable[[list[str]], list[str]]:
        # In blocks, since the whole table of scores would not fit in memory.
        return lambda texts: [
            listed[best]
            for start in range(0, len(texts), 5000)
            for best in process.cdist(
                texts[start : start + 5000], listed, scorer=scorer, processor=utils.default_process
            ).argmax(axis=1)
        ]

    for way, match, count in (
        # The first call also loads the libraries and the rules' tables.
        ("wrangler", ours, len(texts)),
        ("wrangler again", ours, len(texts)),
        ("cdist ratio", cdist(fuzz.ratio), len(texts)),
        ("cdist WRatio", cdist(fuzz.WRatio), min(len(texts), 200)),
    ):
        start = time.process_time()
        answers = match(texts[:count])
        seconds = time.process_time() - start
        right = np.mean([answer == firm for answer, firm in zip(answers, truth, strict=False)])
        print(
            f"{way:15}{count:9,} rows {seconds:7.1f} CPU s {count / seconds:9,.0f} rows/s {right:7.1%} right"
        )


if __name__ == "__main__":
    {"accuracy": accuracy, "speed": speed}[sys.argv[1]](*sys.argv[2:])
