"""Hosted models: what packing saves on a real server, and how a job fares on a slow or failing one.

python benchmarks/hosted.py [--base-url URL --model NAME [--rows N]]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

from wrangler.costs import Budget, Quote
from wrangler.lms.hosted import HostedModel
from wrangler.lms.hosted.dialects import Dialect
from wrangler.lms.hosted.endpoint import Endpoint, Price
from wrangler.lms.model import Prompt, Question
from wrangler.task import Example
from wrangler.training.drills import drill

sys.path.append(str(Path(__file__).parents[1] / "tests" / "hosted"))
from scripted_server import DROP, ScriptedServer, error

Line = tuple[str, str, str]

_LATENCY = 0.2
_SERIAL_SAMPLE = 25
_SHOUTS = Prompt(
    tuple(Example((text,), text.upper()) for text in ("oak shelf 1", "tin cup 22", "red pen 333"))
)
# At a dollar a token, a bill counts tokens.
_BY_THE_TOKEN = Price(1e6, 1e6)


class Run(NamedTuple):
    tokens: int
    right: list[bool]
    quote: Quote


def measure(base_url: str | None = None, model: str | None = None, rows: int = 1000) -> list[Line]:
    real = real_server(base_url, model, rows) if base_url and model else []
    return [*real, speed(), *faults_and_a_kill()]


def real_server(base_url: str, model: str, rows: int) -> list[Line]:
    task = drill("drills/names/name_part", "hosted", rows, examples=5)
    prompt = Prompt(task.examples)
    hosted = HostedModel(Endpoint(model, model, base_url, price=_BY_THE_TOKEN, timeout=3600))

    def run(hosted: HostedModel) -> Run:
        budget = Budget()
        answers = dict(hosted.ask([Question(prompt, row.input) for row in task.rows], budget))
        right = [answers[n].text == row.output for n, row in enumerate(task.rows)]
        return Run(round(budget.spent), right, hosted.quote(prompt, [row.input for row in task.rows]))

    packed, alone = run(hosted), run(hosted.packed(1))
    work = f"{model}, {len(task.rows):,} names"
    return [
        (
            f"{work}: billed tokens, packed",
            f"{packed.tokens:,} ({packed.tokens / alone.tokens:.0%})",
            f"{alone.tokens:,} one row a request; a third or less",
        ),
        (
            f"{work}: rows right, packed",
            f"{sum(packed.right) / len(task.rows):.1%}",
            f"{sum(alone.right) / len(task.rows):.1%} one row a request; within 2 points",
        ),
        *(
            (
                f"{work}: dry run, {name}",
                f"{quote.tokens:,} ({quote.tokens / tokens - 1:+.1%}), at most {quote.most_dollars:,.0f}",
                f"{tokens:,} reported; within 15%, and under the bound",
            )
            for name, (tokens, _, quote) in (("packed", packed), ("one row a request", alone))
        ),
    ]


def speed(rows: int = 10_000) -> Line:
    def seconds(count: int, **settings: object) -> float:
        questions = [Question(_SHOUTS, (text,)) for text in _things(count)]
        model = HostedModel(Endpoint("scripted", "scripted", server.url, price=_BY_THE_TOKEN, **settings))
        start = time.perf_counter()
        answers = dict(model.ask(questions, Budget()))
        assert [answers[n].text for n in range(count)] == [text.upper() for text in _things(count)]
        return time.perf_counter() - start

    with ScriptedServer() as server:
        seconds(1)  # Pays for the imports.
        server.script = lambda call: time.sleep(_LATENCY)
        together = seconds(rows)
        serial = {"concurrency": 1}
        by_row = seconds(_SERIAL_SAMPLE, pack=1, quirks=serial) * rows / _SERIAL_SAMPLE
        sample = _SERIAL_SAMPLE * Endpoint.pack
        by_pack = seconds(sample, quirks=serial) * rows / sample
    return (
        f"{rows:,} rows at {_LATENCY * 1000:.0f} ms a request",
        f"{together:.1f} s",
        f"one at a time, scaled from {_SERIAL_SAMPLE}: {by_row:,.0f} s by the row "
        f"({by_row / together:.0f} times), "
        f"{by_pack:.0f} s by the pack ({by_pack / together:.0f} times); 20 times",
    )


def faults_and_a_kill(rows: int = 10_000) -> list[Line]:
    """The whole command, killed once half the rows are answered, and run again."""
    things, luck, halfway = _things(rows), Random(0), threading.Event()
    faults = [error(500), error(429, headers={"retry-after-ms": 50}), error(200, code=502), DROP]
    answered: list[list[str]] = []

    def script(call):
        time.sleep(_LATENCY / 4)
        if luck.random() < 0.2:
            return luck.choice([*faults, call.reply(call.lines()[1:]), call.reply(finish="length")])
        answered.append(call.rows)
        if sum(map(len, answered)) >= rows / 2:
            halfway.set()
        return None

    with ScriptedServer() as server, tempfile.TemporaryDirectory() as folder:
        server.script = script
        with Path(folder, "stock.csv").open("w", newline="") as file:
            typed = [(row[0], output) for row, output in _SHOUTS.examples]
            csv.writer(file).writerows([("Raw", "Loud"), *typed, *((text, "") for text in things)])
        command = [sys.executable, "-c", "from wrangler.cli import main; main()", "transform", "stock.csv"]
        command += ["--from", "Raw", "--to", "Loud", "--models", "openai:gpt-6-luna", "--yes", "--no-reject"]
        command += ["--min-confidence", "0"]  # So that no row is asked again out of doubt.
        settings = {
            "WRANGLER_HOME": f"{folder}/home",
            "OPENAI_BASE_URL": server.url,
            "OPENAI_API_KEY": "none",
        }
        options = {"cwd": folder, "env": os.environ | settings, "stdout": subprocess.DEVNULL}
        with subprocess.Popen(command, **options) as first:
            while not halfway.wait(0.1):
                assert first.poll() is None, "the command ended before it was halfway"
            first.kill()
        before_kill = len(answered)
        subprocess.run(command, check=True, **options)
        with Path(folder, "stock.wrangled.csv").open(newline="") as file:
            written = [(row["Raw"], row["Loud"]) for row in csv.DictReader(file)][len(typed) :]
    wrong = sum(found != (text, text.upper()) for found, text in zip(written, things, strict=True))
    times = Counter(text for pack in answered for text in pack)
    twice = {text for text in things if times[text] > 1}
    lost = sum(not twice.isdisjoint(pack) for pack in answered[:before_kill])
    work = f"{rows:,} rows, {1 - len(answered) / len(server.calls):.0%} of requests failing, kill -9 halfway"
    return [
        (f"{work}: rows lost or misplaced", str(wrong), "0"),
        (
            f"{work}: answered twice",
            f"{len(twice)} rows of {lost} requests",
            f"only requests in flight, {Dialect.concurrency} at most",
        ),
    ]


def _things(count: int) -> list[str]:
    return [f"wool hat {number}" for number in range(count)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", help="a server of your own; no key is sent")
    parser.add_argument("--model")
    parser.add_argument("--rows", type=int, default=1000)
    for line in measure(**vars(parser.parse_args())):
        print(" | ".join(line))
