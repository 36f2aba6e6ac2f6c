"""Measure every speed figure beside its peer: python benchmarks/run.py [files routing local review hosted]"""

import importlib
import os
import sys
import tempfile

if __name__ == "__main__":
    print("| Work | Measured | Peer or target |\n|---|---|---|")
    for name in sys.argv[1:] or ["files", "rules", "routing", "local", "review", "hosted"]:
        with tempfile.TemporaryDirectory() as home:
            os.environ["WRANGLER_HOME"] = home
            for row in importlib.import_module(name).measure():
                print(f"| {' | '.join(row)} |", flush=True)
