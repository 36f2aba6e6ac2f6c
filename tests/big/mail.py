"""The job of these tests: the host of an address, which a rule finds; or a shout, which takes a model."""

import json
import random

import pandas as pd

import wrangler

NAMES = ["ada", "bo", "cyrus", "dita", "emil", "fay", "gustav", "hana", "io", "jules"]
HOSTS = ["oak", "tinworks", "red", "harbour", "mill", "quarry", "elm", "lantern"]


def addresses(count, seed=0):
    draw = random.Random(seed)
    return [f"{draw.choice(NAMES)}{n}@{draw.choice(HOSTS)}.example" for n in range(count)]


def host(address):
    return address.partition("@")[2]


def fitted():
    mails = addresses(200, seed=1)
    frame = pd.DataFrame({"Mail": mails, "Host": [*map(host, mails[:25]), *[None] * 175]})
    return wrangler.fit(frame, "Mail", "Host", models="rules")


def shouting(path, home, server, **settings):
    """A recipe for a model alone, at a dollar a token. Any answer is ok, so that no confidence matters."""
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    (home / "wrangler.toml").write_text(
        f'[models.mine]\nmodel = "tiny"\nbase_url = "{server.url}"\n'
        f"price = {{ input = 1e6, output = 1e6 }}\n{lines}"
    )
    examples = [[[text], text.upper()] for text in ("oak shelf", "tin cup 7", "red pen")]
    column = {"sources": ["Thing"], "target": "Loud", "examples": examples, "sample": [["hat 1"], ["hat 20"]]}
    gates = {"min_success": 0.0, "min_confidence": 0.0, "reject": True}
    path.write_text(
        json.dumps(
            {"format": "wrangler recipe", "version": 1, "models": ["mine"], **gates, "columns": [column]}
        )
    )
    return path
