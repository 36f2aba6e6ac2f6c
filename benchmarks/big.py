"""Streaming beside pandas, its peak memory, and one worker against two.

python benchmarks/big.py [--rows 10000000] [--parts pandas,cores,parquet,cluster]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, suppress
from pathlib import Path

import psutil

PARTS = "pandas,cores,parquet,cluster"
NAMES = ["ada", "bo", "cyrus", "dita", "emil", "fay", "gustav", "hana", "io", "jules"]
HOSTS = ["oak", "tinworks", "red", "harbour", "mill", "quarry", "elm", "lantern"]
WRANGLE = [sys.executable, "-m", "wrangler"]
PANDAS = """
import pandas as pd
frame = pd.read_csv("long.csv", dtype=str)
frame["Host"] = frame["Mail"].str.extract("@(.*)", expand=False)
frame.to_csv("out.csv", index=False)
"""
TO_PARQUET = """
import pyarrow.csv, pyarrow.parquet
pyarrow.parquet.write_table(pyarrow.csv.read_csv("long.csv"), "long.parquet")
"""


def mails(rows: int, seed: int) -> Iterator[str]:
    """All different, so that no answer serves two rows."""
    draw = random.Random(seed)
    for _ in range(rows):
        yield f"{draw.choice(NAMES)}{draw.randrange(10 ** draw.randint(9, 12))}@{draw.choice(HOSTS)}.example"


def prepare(rows: int) -> None:
    typed = (f"{mail},{mail.partition('@')[2] * (n < 40)}\n" for n, mail in enumerate(mails(2000, 1)))
    Path("short.csv").write_text("Mail,Host\n" + "".join(typed))
    job = ["--from", "Mail", "--to", "Host", "--models", "rules", "--save-recipe", "host.json"]
    subprocess.run([*WRANGLE, "transform", "short.csv", *job], check=True, capture_output=True)
    with Path("long.csv").open("w") as file:
        file.write("Id,Mail,Amount\n")
        file.writelines(f"{n},{mail},{n % 9973 / 100}\n" for n, mail in enumerate(mails(rows, 2)))


def measure(name: str, rows: int, command: list[str]) -> None:
    """Memory is the largest sum of the resident sizes of the command and its processes."""
    for earlier in Path().glob("out.*"):
        earlier.unlink()
    start, before, peak = time.perf_counter(), os.times(), 0
    with tempfile.TemporaryFile("w+") as said:
        process = psutil.Popen(command, stdout=said, stderr=said)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
        said.seek(0)
        if process.returncode:
            sys.exit(said.read())
    seconds, after = time.perf_counter() - start, os.times()
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"| {name} | {seconds:.1f} | {busy:.1f} | {rows / seconds:,.0f} | {peak / 1e6:.0f} |", flush=True)


def apply(suffix: str, *options: object) -> list[str]:
    return [*WRANGLE, "apply", "host.json", f"long{suffix}", "-o", f"out{suffix}", *map(str, options)]


def on_cluster(rows: int, workers: int) -> None:
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        command = apply(".csv", "--scheduler", cluster.scheduler_address, "--yes")
        measure(f"Dask cluster of {workers} (CPU and memory of the command alone)", rows, command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--parts", default=PARTS)
    options = parser.parse_args()
    rows, parts = options.rows, options.parts.split(",")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["WRANGLER_HOME"] = str(Path(folder, "home"))
        prepare(rows)
        print(f"{rows:,} rows, {Path('long.csv').stat().st_size / 1e6:.0f} MB, {os.cpu_count()} cores\n")
        print("| | Seconds | CPU seconds | Rows a second | Peak MB |\n|---|--:|--:|--:|--:|")
        if "pandas" in parts:
            measure("pandas: read_csv, str.extract, to_csv", rows, [sys.executable, "-c", PANDAS])
            for flags in ("none", "all"):
                measure(f"apply --flags {flags}", rows, apply(".csv", "--flags", flags))
        for workers in (1, 2) if "cores" in parts else ():
            measure(f"apply --workers {workers}", rows, apply(".csv", "--workers", workers))
        if "parquet" in parts:
            subprocess.run([sys.executable, "-c", TO_PARQUET], check=True)
            measure("apply on Parquet", rows, apply(".parquet"))
        for workers in (1, 2) if "cluster" in parts else ():
            on_cluster(rows, workers)


if __name__ == "__main__":
    main()
