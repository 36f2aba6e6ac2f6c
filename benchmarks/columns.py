"""Generated columns, and a stopwatch."""

import time
from collections.abc import Callable

import pandas as pd

from wrangler.task import BLANK
from wrangler.training.drills import drill

SMALL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
LARGE = "hf:HuggingFaceTB/SmolLM3-3B"


def column(family: str, rows: int, examples: int = 5, variant: str = "benchmark") -> pd.DataFrame:
    """Distinct rows of one drill, as Raw and Clean, with the first few answers typed."""
    task = drill(f"drills/{family}", variant, rows, examples)
    typed = [(pair.input[0], pair.output or BLANK) for pair in task.examples]
    return pd.DataFrame(typed + [(pair.input[0], None) for pair in task.rows], columns=["Raw", "Clean"])


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start
