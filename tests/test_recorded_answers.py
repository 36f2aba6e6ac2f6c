import gzip
import json
from collections import Counter

import pytest

from wrangler.errors import WranglerError
from wrangler.lms.model import Answer, Prompt, Question
from wrangler.task import Example, scatter
from wrangler.training import answers
from wrangler.training.sittings import recorded_sittings

FIRST, SECOND = (Question(Prompt((Example(("oak",), "OAK"),)), (text,)) for text in ("private", "other"))


def test_answers_come_back_and_no_row_is_kept(tmp_path):
    path = tmp_path / "answers.jsonl.gz"
    answers.append(path, "hf:a", [(FIRST, Answer("x", logprob=-0.12345, weakest=-0.1, tokens=9))])
    answers.append(path, "hf:a", [(SECOND, Answer(None, "too long"))])
    found = answers.read(path)
    assert found[answers.key("hf:a", FIRST._replace(draft="y"))] == Answer("x", "", -0.123, -0.1)
    assert found[answers.key("hf:a", SECOND)].text is None
    assert answers.key("hf:b", FIRST) not in found and answers.key("hf:a", FIRST, "arrows-0") not in found
    assert not any(word in gzip.decompress(path.read_bytes()) for word in (b"private", b"oak", b"OAK"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"plain", "Cannot read"),
        (gzip.compress(b'{"version": 1}\n')[:-9], "Cannot read"),
        (gzip.compress(b"[]\n"), "Cannot read"),
        (gzip.compress(b'{"version": 2}\n'), "newer Wrangler"),
    ],
    ids=["not gzip", "cut off", "no record", "newer"],
)
def test_a_file_that_is_no_store_is_a_clear_error(tmp_path, content, cause):
    (path := tmp_path / "answers").write_bytes(content)
    with pytest.raises(WranglerError, match=cause):
        answers.read(path)


def sittings_of(tmp_path, names, **fields):
    rows = [{"input": [text], "output": text.upper()} for n in range(100) for text in (f"hat {n}", " ")] * 2
    tasks = ({"id": name, "group": "hats", "examples": 5, "rows": rows, **fields} for name in names)
    (path := tmp_path / "tasks.jsonl").write_text("".join(json.dumps(task) + "\n" for task in tasks))
    return recorded_sittings(path)


def test_a_column_is_typed_in_several_ways(tmp_path):
    fields = {"kind": "mechanical", "headers": ["Item", "Label"]}
    sittings = sittings_of(tmp_path, map(str, range(40)), **fields)
    ways = Counter(sitting.name.partition("#")[2] for sitting in sittings)
    assert ways["own"] == ways["top"] + ways["spread"] == 40 and len(ways) == 5
    for name, _, _, task, rows, column, shots in sittings:
        way, typed = name.partition("#")[2], set(task.examples)
        assert len(column) == 100 and len(rows) == 16 and not typed & set(rows)
        assert column.index(rows[-1]) > 85
        assert list(task.examples) == sorted(typed, key=lambda example: scatter(example.input))
        assert len(typed) == {"own": 5, "fewer": 5, "top": 20, "spread": 20, "instructed": 0}[way]
        assert (typed == set(column[: len(typed)])) == (way != "spread")
        assert (shots == len(typed)) == (way != "fewer")
        assert task.instruction == ("Give the Label for this Item." if way == "instructed" else None)
    assert sittings_of(tmp_path, ["7"], **fields) == [one for one in sittings if one.name.startswith("7#")]


def test_a_short_task_asks_its_trial_and_eight_rows(tmp_path):
    sitting = sittings_of(tmp_path, ["short"])[0]
    asked = sitting.questions()
    assert sitting.kind == "short" and len(asked) == 4 + 8
    assert all(right == question.input[0].upper() for question, right in asked)
    assert asked[-1][0].prompt == Prompt(sitting.task.examples)


def test_a_file_that_holds_no_tasks_is_a_clear_error(tmp_path):
    with pytest.raises(WranglerError, match="Cannot read the tasks"):
        sittings_of(tmp_path, ["broken"], rows=[{}])
