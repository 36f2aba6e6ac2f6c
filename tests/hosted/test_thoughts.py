"""Replies that hold more than the answer."""

import pytest
from hosted.shouting import answers, model_at, shouted, texts, things

from wrangler.lms.hosted.endpoint import Price

DRAFT = 'Peut-être:\n1. "hat 0" -> "WRONG"\n"HAT 0"'


def logprob(token):
    return {"HAT": -0.5, "WRON": -9.0}.get(token, 0.0)


@pytest.mark.parametrize("pack", [1, 20])
@pytest.mark.parametrize(
    "thought",
    [
        f"{DRAFT}\n</think>\n\n",
        f'{DRAFT} or 5" long</think>\n',
        f"{DRAFT}</think>",
        f'<think>{DRAFT}"</think>',
    ],
)
def test_a_thought_is_no_part_of_the_answer_or_its_probability(server, thought, pack):
    server.script = lambda call: call.reply([thought + "\n".join(call.lines())], logprob=logprob)
    found = answers(model_at(server, pack=pack), things(2))
    assert [(answer.text, answer.logprob) for answer in found] == [("HAT 0", -0.5), ("HAT 1", -0.5)]
    assert len(server.calls) == (2 if pack == 1 else 1)


@pytest.mark.parametrize("text", ["a</think>b", '"</think>"', "</think>"])
def test_an_answer_may_spell_the_closing_tag(server, text):
    server.solve = lambda _: text
    assert texts(model_at(server), ["hat"]) == [text]


def test_a_draft_in_a_thought_that_never_ends_is_no_answer(server):
    server.script = lambda call: call.reply(["<think>", *call.lines()])
    assert texts(model_at(server), things(2)) == [None, None]


def test_content_may_be_a_list_of_parts(server):
    def in_parts(call):
        text = "\n".join(call.lines())
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}
        parts = [thought, {"type": "text", "text": text[:9]}, None, {"type": "text", "text": text[9:]}]
        return call.reply(message={"content": parts}, logprob=logprob)

    server.script = in_parts
    found = answers(model_at(server), things(2))
    assert [(answer.text, answer.logprob) for answer in found] == [("HAT 0", -0.5), ("HAT 1", -0.5)]


@pytest.mark.parametrize(("shown", "lost"), [("", 1), ("Okay, the user wants", 4)])
def test_a_model_whose_reasoning_has_no_mark_is_given_room(server, shown, lost):
    server.script = lambda call: (
        call.reply([shown], finish="length") if call.body["max_tokens"] < 1000 else None
    )
    assert texts(model_at(server, price=Price(0, 0)), things(5)) == shouted(5)
    assert sum(call.body["max_tokens"] < 1000 for call in server.calls) == lost
