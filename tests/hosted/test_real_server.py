"""Against `transformers serve` and a real, tiny model."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from wrangler.costs import Budget
from wrangler.errors import WranglerError
from wrangler.lms.hosted import HostedModel
from wrangler.lms.hosted.endpoint import Endpoint, Price
from wrangler.lms.local import checkpoint
from wrangler.lms.model import Prompt, Question
from wrangler.task import Example

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = Prompt(tuple(Example((f"{name}@mail.org",), name) for name in ("anna", "peter", "maria")))
NAMES = ["john", "david", "laura"]
INPUTS = [(f"{name}@mail.org",) for name in NAMES]


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    model = HostedModel(Endpoint("served", MODEL, f"http://127.0.0.1:{port}/v1", price=Price(1e6, 1e6)))
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--dtype", "float32"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    log = tmp_path_factory.mktemp("served") / "log"
    checkpoint.download(MODEL)
    environment = os.environ | {"OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process,
    ):
        try:
            deadline = time.monotonic() + 600
            while not is_listening(port):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield model
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("pack", [1, 20])
def test_answers_and_usage_match_the_quote(served, pack):
    model, budget = served.packed(pack), Budget()
    found = dict(model.ask([Question(PROMPT, row) for row in INPUTS], budget))
    assert [found[n].text for n in range(len(NAMES))] == NAMES
    quote = model.quote(PROMPT, INPUTS)
    assert quote.tokens == pytest.approx(budget.spent, rel=0.15)
    assert budget.spent <= quote.most_dollars


def test_check_reaches_it(served):
    served.check()


def test_another_models_name_is_an_error(served):
    other = HostedModel(Endpoint("other", "absent", served.endpoint.base_url))
    with pytest.raises(WranglerError, match="no model named absent"):
        list(other.ask([Question(PROMPT, INPUTS[0])], Budget()))
