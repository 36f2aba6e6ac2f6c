"""Measure every speed figure beside its peer.

python benchmarks/run.py [files rules routing local review hosted]
"""

import importlib
import multiprocessing
import os
import sys
import tempfile


def report(name: str) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["WRANGLER_HOME"] = home
        for row in importlib.import_module(name).measure():
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    print("| Work | Measured | Peer or target |\n|---|---|---|", flush=True)
    for name in sys.argv[1:] or ["files", "rules", "routing", "local", "review", "hosted"]:
        # A process each, so that one part's loaded models count in no other's memory.
        part = multiprocessing.get_context("spawn").Process(target=report, args=[name])
        part.start()
        part.join()
        if part.exitcode:
            sys.exit(part.exitcode)
