"""The task of most tests here: write a cell in capitals."""

from wrangler.costs import Budget
from wrangler.lms.hosted import HostedModel
from wrangler.lms.hosted.endpoint import Endpoint, Price
from wrangler.lms.model import Prompt, Question
from wrangler.task import Example

PROMPT = Prompt(tuple(Example((text,), text.upper()) for text in ("oak shelf", "tin cup 7", "red pen")))


def things(count):
    return [f"hat {number}" for number in range(count)]


def shouted(count):
    return [text.upper() for text in things(count)]


def questions(texts):
    return [Question(PROMPT, (text,)) for text in texts]


def model_at(server, **settings):
    """At a dollar a token, so that dollars count tokens."""
    return HostedModel(Endpoint("mine", "tiny", server.url, **{"price": Price(1e6, 1e6), **settings}))


def answers(model, texts, budget=None):
    pairs = list(model.ask(questions(texts), budget or Budget()))
    assert sorted(position for position, _ in pairs) == list(range(len(texts)))
    return [answer for _, answer in sorted(pairs)]


def texts(model, cells, budget=None):
    return [answer.text for answer in answers(model, cells, budget)]
