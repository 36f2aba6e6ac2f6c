import pickle
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from wrangler.choices import Choices
from wrangler.engine.allowed import Allowed
from wrangler.lms import shots
from wrangler.lms.model import Prompt, Question
from wrangler.storage import journal
from wrangler.task import Example, Task


def typed(count, width=1):
    return tuple(Example((f"row {n}" * width,), f"ROW {n}") for n in range(count))


def prompt_of(task, count=5):
    return shots.questions(task, [("x",)], count)[0].prompt


@pytest.mark.parametrize(
    ("task", "counts"),
    [
        (Task(typed(4)), [4, 3, 2, 1]),
        (Task(typed(40), instruction="Shout"), [20, 10, 5, 3, 2, 1, 0]),
        (Task(typed(40, width=40)), [10, 5, 3, 2, 1]),
        (Task(tuple(Example((f"{n}" + "語" * 60,), "x") for n in range(20))), [10, 5, 3, 2, 1]),
        (Task((), choices=("a", "b")), [0]),
        (Task(()), []),
    ],
)
def test_shot_counts(task, counts):
    assert shots.counts(task) == counts


def test_a_question_depends_on_no_other_row():
    task = Task(typed(30), sources=("Name",), target="Loud", choices=("A", "B"))
    alone = shots.questions(task, [("b",)], 20)
    among = shots.questions(task._replace(sample=(("z",),), taught=typed(3)), [("a",), ("b",)], 20)
    assert among[1:] == alone
    assert among[0].prompt == Prompt(typed(20), None, ("Name", "Loud"), ("A", "B"))


@pytest.mark.parametrize(
    "headers", [("input 1", "input 2", "output"), ("A", "B"), ("0", "Unnamed: 1"), ("Column1", ""), ("",)]
)
def test_headers_that_say_nothing_are_left_out(headers):
    assert prompt_of(Task(typed(2), sources=headers[:-1], target=headers[-1])) == Prompt(typed(2))


@pytest.mark.parametrize("headers", [("input", "Surname"), ("名", "姓")])
def test_one_telling_header_is_enough(headers):
    assert prompt_of(Task(typed(2), sources=headers[:-1], target=headers[-1])).headers == headers


def test_a_blank_is_shown_wherever_it_was_typed():
    prompt = prompt_of(Task((*typed(30), Example(("n/a",), "")), choices=("A",)))
    assert prompt.shows_blank and len(prompt.examples) == 5


@pytest.mark.parametrize(
    ("examples", "tried", "prompts", "most_shots"),
    [(1, 0, 0, 0), (2, 1, 1, 1), (10, 9, 9, 9), (11, 11, 2, 6), (20, 20, 2, 10), (3000, 40, 2, 20)],
)
def test_no_trial_row_is_in_its_own_prompt(examples, tried, prompts, most_shots):
    task = Task(typed(examples))
    trial = shots.trial(task)
    assert len({question.input for question, _ in trial}) == len(trial) == tried
    assert len({question.prompt for question, _ in trial}) == prompts
    assert max((len(question.prompt.examples) for question, _ in trial), default=0) == most_shots
    for question, right in trial:
        assert (question.input, right) in set(task.examples) - set(question.prompt.examples)


def test_a_blank_is_tried_only_once_the_prompt_shows_one():
    task = Task((*typed(2), Example(("n/a",), ""), Example(("?",), "")))
    assert [question.input for question, _ in shots.trial(task)] == [("row 1",), ("?",)]


def test_a_lone_example_with_an_instruction_is_tried_in_a_chat():
    ((question, right),) = shots.trial(Task(typed(1), instruction="Shout"))
    assert (question.prompt, right) == (Prompt((), "Shout", chat=True), "ROW 0")


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        (' "acme  LTD" ', "Acme Ltd"),
        ("“Bolt”", "Bolt"),
        ("it", "it"),
        ("IT", "IT"),
        ("It", None),
        ("Acme", None),
        ("", None),
    ],
)
def test_an_answer_is_spelled_as_the_list_spells_it(said, meant):
    assert Allowed(Task(typed(1), choices=("Acme Ltd", "Bolt", "IT", "it"))).spelling(said) == meant


def test_a_blank_is_on_the_list_once_typed_and_any_answer_is_without_a_list():
    assert Allowed(Task((Example(("?",), ""),), choices=("A",))).spelling(" ") == ""
    assert Allowed(Task(())).spelling(" Any ") == " Any "


def test_every_field_of_a_prompt_changes_its_key():
    plain = Prompt(typed(1))
    changes = {"headers": ("a", "b")}, {"choices": Choices("ab")}, {"choices": Choices("ac")}, {"chat": True}
    keys = [str(plain._replace(**change).key) for change in ({}, *changes)]
    assert len(set(keys)) == 5


def test_an_answer_in_the_first_release_s_journal_is_found():
    assert journal.contents() == []
    with closing(sqlite3.connect(journal.path(), isolation_level=None)) as file:
        key = bytes.fromhex("9b56676c0fe42bf1c4dd6957ec8b1aad")
        file.execute("INSERT INTO answers VALUES (?, 'tiny', 'f', 0, 0, 1, 0)", [key])
    question = Question(Prompt((Example(("é", "b"), "c"),), "Join"), ("d", "e"))
    assert journal.recall(SimpleNamespace(identity="tiny"), [question])[0].text == "f"


def test_a_list_travels_without_its_hash():
    choices = Choices(("a", "b"))
    assert hash(choices) == hash(("a", "b"))
    copy = pickle.loads(pickle.dumps(choices))
    assert (copy, vars(copy)) == (choices, {})
