"""The sentence encoder, and what it adds."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from columns import ROOT, read_csv
from huggingface_hub import try_to_load_from_cache

from wrangler.errors import WranglerError
from wrangler.learners import lists
from wrangler.learners.lists import ranker
from wrangler.task import Example, Task
from wrangler.training import lists as training

COMMENTS = [Example((row["Comment"],), row["Topic"]) for row in read_csv(ROOT / "samples/comments.csv")]
TOPICS = ("Delivery", "Billing", "Product quality", "Account access")
KNOWN = {
    ("Shipping took three weeks",): "Delivery",
    ("I was overcharged by ten pounds",): "Billing",
    ("Feels cheap and flimsy",): "Product quality",
    ("How do I change my password?",): "Account access",
}


@pytest.fixture(scope="module")
def encoder():
    encoder = lists.Encoder()
    encoder.download()
    return encoder


@pytest.fixture
def folder(encoder, tmp_path):
    snapshot = Path(try_to_load_from_cache(encoder.name, "tokenizer.json")).parent
    shutil.copy(snapshot / "tokenizer.json", tmp_path)
    shutil.copy(snapshot / "onnx/model_quantized.onnx", tmp_path / "model.onnx")
    return tmp_path


def comments(typed):
    return Task(tuple(COMMENTS[:typed]), tuple(row.input for row in COMMENTS[typed:]), choices=TOPICS)


@pytest.mark.parametrize("typed", [0, 12])
def test_comments_are_sorted_by_meaning(encoder, typed):
    method = lists.fit(comments(typed), encoder)
    guesses = method.apply([*KNOWN, ("Are you hiring at the moment?",)])
    assert guesses.answers[:4] == list(KNOWN.values()) and "meaning" in method.words
    assert guesses.evidence["chance"][4] < min(0.9, *guesses.evidence["chance"][:4])
    alone = pickle.loads(pickle.dumps(method)).apply(list(KNOWN)[1:2])
    assert all(alone.evidence[name][0] == guesses.evidence[name][1] for name in lists.DIRECTIONS)
    assert guesses.evidence["peers"][:4].min() > 0.5 and 0.1 < guesses.evidence["share"][0] < 0.4


def test_it_is_loaded_only_where_meaning_helps(tmp_path):
    names = Task((), (("ACME LTD.",), ("Globex Corp",)), choices=("Acme Ltd", "Globex Corp."))
    amounts = Task((), (("12",), ("3400",)), choices=("small", "large"))
    for task in (names, amounts):
        assert not lists.fit(task, lists.Encoder(str(tmp_path))).wants_encoder
    assert lists.fit(comments(12), None).wants_encoder


def test_a_folder_serves_and_no_text_affects_another(encoder, folder):
    local = lists.Encoder(str(folder))
    vectors = local.vectors(["a late parcel " * 500, "a late parcel", "", "\ud800"])
    assert local.download_bytes == encoder.download_bytes == 0
    assert np.array_equal(vectors[1], encoder.vectors(["a late parcel"])[0])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)


def test_an_absent_encoder_gives_its_size_and_is_not_fetched(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert 20e6 < lists.Encoder().download_bytes < 30e6
    with pytest.raises(WranglerError, match="not on this computer"):
        lists.Encoder().vectors(["text"])
    assert not any(tmp_path.iterdir())


def test_a_damaged_or_misnamed_encoder_gets_a_clear_error(folder):
    (folder / "model.onnx").write_text("half a download")
    with pytest.raises(WranglerError, match="could not be loaded"):
        lists.Encoder(str(folder)).vectors(["text"])
    with pytest.raises(WranglerError, match="neither a folder nor a repository"):
        lists.Encoder(str(folder / "missing")).download()


def test_training_finds_that_spelling_matters_and_stores_it(encoder, tmp_path, monkeypatch):
    vendors = [row["Vendor"] for row in read_csv(ROOT / "samples/vendors.csv")]
    rows = [
        {"input": [text], "output": name} for name in vendors for text in (name.upper(), name[:-3], name[1:])
    ]
    priors = training.fit_priors(
        list(training.episodes({"group": "a", "choices": vendors, "rows": rows}, encoder))
    )
    training.save(priors, path := tmp_path / "priors.jsonl")
    monkeypatch.setattr(ranker, "PRIORS", path)
    stored = ranker.shipped.__wrapped__()["given"]
    assert np.allclose(stored.slopes, priors["given"].slopes, atol=0.006)
    assert json.loads(path.read_text().splitlines()[0])["sign"] == "cosine" and stored.slopes[0, 0] > 0


def test_the_shipped_priors_are_distributions():
    priors = ranker.shipped()
    assert len(priors) == 4 and all(
        np.linalg.eigvalsh(prior.covariance).min() > 0 for prior in priors.values()
    )
