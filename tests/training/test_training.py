import gzip
import json
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from columns import OPPOSITES, SMALL_MODEL, people
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from wrangler.assessor import store
from wrangler.assessor.trees import MOST_LEAVES
from wrangler.lms.evidence.derivation import derivation
from wrangler.lms.local import template
from wrangler.training import answers, fitting, metrics, own, paper, rebuild
from wrangler.training.drills import FAMILIES, drills
from wrangler.training.evaluation import without
from wrangler.training.flatten import flatten
from wrangler.training.placing import place
from wrangler.training.records import append_records, read_records
from wrangler.training.tables import group_number

SHIPPED = store.MODELS / "drills.jsonl.gz"


@pytest.fixture(scope="module")
def records():
    """Real records of the smallest model, from two laps of the drills."""
    names = {task.name for task in islice(drills(), len(FAMILIES))}
    return [
        record for record in read_records(SHIPPED) if record.system == SMALL_MODEL and record.task in names
    ]


def test_drills_are_seeded_and_visit_every_family():
    lap = list(islice(drills(3), len(FAMILIES)))
    assert lap == list(islice(drills(3), len(FAMILIES))) != list(islice(drills(4), len(FAMILIES)))
    assert {task.group for task in lap} == set(FAMILIES)
    for task in lap:
        inputs = [pair.input for pair in task.examples + task.rows]
        assert task.rows and len(set(inputs)) == len(inputs) and (task.examples or task.instruction)


def test_the_shipped_data_matches_the_code():
    shipped = read_records(SHIPPED)
    targets = {
        (t.name, pair.input): pair.output
        for t in islice(drills(), 10 * len(FAMILIES))
        for pair in t.examples + t.rows
    }
    assert {record.template for record in shipped} == {template.VERSION}
    assert {len(record.examples) for record in shipped} >= {1, 2, 3, 5, 10}
    assert all(targets[record.task, record.input] == record.target for record in shipped)


def test_the_evidence_has_not_drifted_from_what_the_assessor_was_fitted_on():
    """If this fails, rebuild models/ as docs/training.md says."""
    fitted_on = json.loads((store.MODELS / rebuild.FINGERPRINT).read_text())
    assert rebuild.fingerprint(store.load_assessor()) == pytest.approx(fitted_on, rel=0.01, abs=0.003)
    assert {name.partition(":")[0] for name in fitted_on} == {*store.load_assessor().gates, "forecast"}


def test_a_derivation_tells_copying_from_computing():
    copied, computed = derivation("Lee, Ann (07)", "ANN Lee 7"), derivation("3.5 km", "3500 metres")
    assert (copied.copied, copied.recased, copied.new_digits) == (1, 1, 0)
    assert (computed.copied, computed.new_digits, computed.new_letters) == (0, 4, 6)


def test_metrics_on_a_worked_case():
    chances, right = np.float32([0.25, 0.25, 0.75, 0.75]), np.array([False, True, True, True])
    assert metrics.score(chances, right) == pytest.approx((5 / 6, 0.1875, 0.0625, 0.125, 0.25))
    assert metrics.rejects(chances, right, 0.5) == pytest.approx((0.5, 0.5, 1, 1 / 3))
    assert paper.TEXT_FEATURES == 54


def test_a_group_is_never_on_both_sides_of_a_split():
    group = next(iter(FAMILIES))
    for rows in own.read_tables(store.MODELS / own.FEATURES):
        assert group_number(group) in rows.groups and group_number(group) not in without(rows, {group}).groups


def test_a_model_left_out_of_training_is_placed_near_its_ability(records):
    whole, tables = own.current()
    (known,) = [system for system in whole.systems if system.name == SMALL_MODEL]
    others = replace(whole, systems=[system for system in whole.systems if system != known])
    assessor = fitting.refit(
        others, fitting.Shipped._make(without(rows, set(), known.ability) for rows in tables)
    )
    assert place(assessor, own.observed(records), SMALL_MODEL) == pytest.approx(known.ability, abs=0.7)


def test_one_command_builds_an_assessor_from_records_and_tasks(wrangle, records):
    append_records(Path("records.jsonl"), records[:120])
    rows = [{"input": [name], "output": last} for name, _, last in people(60).to_numpy()]
    task = {"id": "names", "group": "names", "kind": "mechanical", "headers": ["Name", "Last"], "examples": 5}
    Path("tasks.jsonl").write_text(json.dumps(task | {"rows": rows}))
    assert wrangle("train", "records.jsonl", "--tasks", "tasks.jsonl", "--export", "built").code == 0
    built = store.read_assessor(Path("built/assessor.npz").resolve())
    assert [system.name for system in built.systems] == [SMALL_MODEL]
    assert built.weights != store.load_assessor().weights and built.weights["rules odds"] > 0


def test_collect_records_sittings_under_hashes(wrangle):
    rows = [{"input": [raw], "output": clean} for raw, clean in OPPOSITES[:5]]
    Path("tasks.jsonl").write_text(json.dumps({"id": "words", "group": "words", "examples": 3, "rows": rows}))
    command = "collect", SMALL_MODEL, "a.jsonl.gz", "--tasks", "tasks.jsonl", "--hashed", "--yes"
    assert wrangle(*command).code == 0 and "0 tasks" in wrangle(*command).out
    assert {"down", "slow"} <= {answer.text for answer in answers.read(Path("a.jsonl.gz")).values()}
    assert b"fast" not in gzip.decompress(Path("a.jsonl.gz").read_bytes())


def test_train_learns_a_new_model_mends_its_cache_and_forgets(wrangle, records, home):
    append_records(Path("mine.jsonl"), [record._replace(system="mine") for record in records[:60]])
    assert "mine" in wrangle("train", "mine.jsonl").out
    (cached,) = home.glob("assessor-*.npz")
    cached.write_bytes(b"damaged")
    assert (
        store.load_assessor().systems
        == store.load_assessor().systems
        != store.read_assessor(store.SHIPPED).systems
    )
    assert cached.stat().st_size > 1000
    assert "mine" not in wrangle("train", "--forget").out


def test_evaluate_scores_ours_beside_the_papers_and_draws(wrangle, records):
    append_records(Path("records.jsonl.gz"), records)
    report = json.loads(wrangle("evaluate", "records.jsonl.gz", "--plots", "plots", "--json").out)
    auroc = {row["predictor"]: row["auroc"] for row in report["scores"] if row["system"] == "all"}
    assert auroc["paper's, split by group"] < auroc["ours, split by group"] < auroc["our check"]
    assert len(report["ablation"]) == 5 and report["rejects"][0]["threshold"] == 0.01
    assert sorted(path.name for path in Path("plots").iterdir()) == ["cost-accuracy.png", "reliability.png"]


def test_collect_records_a_real_model_and_resumes(wrangle):
    assert "2 tasks" in wrangle("collect", SMALL_MODEL, "r.jsonl.gz", "--drills", "2", "--yes").out
    assert "1 task " in wrangle("collect", SMALL_MODEL, "r.jsonl.gz", "--drills", "3", "--yes").out
    found = read_records(Path("r.jsonl.gz"))
    assert len({(record.task, record.input) for record in found}) == len(found) >= 12
    assert all(record.correct == (record.output == record.target) for record in found)


def test_calibrate_places_a_model(wrangle):
    (before,) = json.loads(wrangle("models", "--models", SMALL_MODEL, "--json").out)["models"]
    ran = wrangle("calibrate", SMALL_MODEL, "--yes")
    (after,) = json.loads(wrangle("models", "--models", SMALL_MODEL, "--json").out)["models"]
    assert "150 generated rows" in ran.err and after["calibration"] == "calibrated"
    assert after["ability"] == pytest.approx(before["ability"], abs=1)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{", "record 1"),
        ('{"task": "t"}', "lacks 'correct'"),
        ('{"version": 9}', "newer Wrangler"),
        ("[]", "record 1"),
    ],
)
def test_a_bad_record_is_named(wrangle, line, words):
    Path("bad.jsonl").write_text(line)
    ran = wrangle("train", "bad.jsonl")
    assert ran.code == 1 and words in ran.err


def test_the_arrays_predict_what_scikit_learn_does():
    rng = np.random.default_rng(0)
    values = rng.integers(0, 9, (3000, 6)).astype(np.float32) / 7
    right = (values[:, 0] * values[:, 1] + rng.normal(0, 0.2, 3000) > values[:, 2]) ^ (
        missing := values[:, 3] > 1
    )
    values[missing, 3] = values[:100, 0] = np.nan
    with threadpool_limits(1):
        fitted = HistGradientBoostingClassifier(max_iter=20, max_leaf_nodes=MOST_LEAVES).fit(values, right)
        values[50:150, 1] = np.nan  # missing where fitting never saw it missing
        assert flatten(fitted).log_odds(values) == pytest.approx(fitted.decision_function(values), abs=1e-5)
