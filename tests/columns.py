"""Small columns that several tests fill."""

import csv
import random
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).parents[1]
SMALL_MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"

# A rule fills the first rows of this; the last is unlike any example.
CODES = [
    ("INV-2041/north", "north 2041"),
    ("ORD-77/west", "west 77"),
    ("REF-90310/south", "south 90310"),
    ("INV-5/east", "east 5"),
    ("ORD-318/central", ""),
    ("REF-62/north", ""),
    ("ORD-318/central", ""),
    ("", ""),
    ("ask accounts", ""),
]

# No rule knows these.
OPPOSITES = [("hot", "cold"), ("up", "down"), ("big", "small"), ("fast", "slow"), ("rich", "poor")]
OPPOSITES += [(word, "") for word in ("good", "happy", "high", "strong", "good")]


def frame(rows):
    return pd.DataFrame([(raw, clean or None) for raw, clean in rows], columns=["Raw", "Clean"])


def write_csv(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("Raw", "Clean"), *rows])
    return Path(path)


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def people(count):
    """Made-up names, with both parts."""
    draw = random.Random(0)
    parts = [
        ["".join(draw.choices("abeghiklmnoprstu", k=draw.randint(4, 8))).title() for _ in "fl"]
        for _ in range(count)
    ]
    return pd.DataFrame(
        [(f"{first} {last}", first, last) for first, last in parts], columns=["Name", "First", "Last"]
    )
