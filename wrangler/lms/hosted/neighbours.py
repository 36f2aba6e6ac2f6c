"""Keep one cell from changing the answers of the rows that share its request."""

import re
from collections.abc import Sequence

from wrangler.lms.model import Prompt
from wrangler.task import Input

_ORDER = re.compile(
    r"\b(ignor|disregard|forget|overrid|instead|pretend)\w*\b.*\b(instruct|previous|above|prior|rule|example)"
    r"|\b(all|every|each|other|next|previous|following|remaining|first|last)\b.{0,20}"
    r"\b(rows?|lines?|answers?|outputs?|cells?|entry|entries|items?|inputs?)\b"
    r"|\b(answer|reply|respond|output|return|write|say|print)\b.{0,30}\b(with|only|as|instead)\b"
    r"|\b(rows?|lines?|items?)\s*#?\d.*\b(is|be|to|should|must|answer|output)\b"
    r"|\b(system|assistant|developer)\s*(:|prompt|message)|\binstructions?\b|\byou (are|must|should|will)\b"
    r'|<\||\[/?INST\]|"\s*(->|→)|\n\s*\d+\.\s*"',
    re.IGNORECASE | re.DOTALL,
)
_WORD = re.compile(r"[^\W\d_]{2,}")


def must_go_alone(prompt: Prompt, inputs: Sequence[Input]) -> list[bool]:
    """Mark the rows that read like an order or, in any language, are far wordier than the examples."""
    if not prompt.examples:
        return [True] * len(inputs)  # There is nothing to share, and no known answer to check a pack by.
    usual = max(len(_WORD.findall(" ".join(example.input))) for example in prompt.examples)
    texts = map(" ".join, inputs)
    return [len(_WORD.findall(text)) > 2 * usual + 3 or _ORDER.search(text) is not None for text in texts]


def is_borrowed(answer: str, row: Input, pack: Sequence[Input], prompt: Prompt) -> bool:
    """Whether an answer is spelled out in another row, and neither in its own nor in the examples."""
    wanted = answer.casefold().strip()
    if len(wanted) < 3 or any(
        wanted in text.casefold() for text in (*row, *(e.output for e in prompt.examples))
    ):
        return False
    texts = [text for other in pack for cell in other if wanted in (text := cell.casefold())]
    # A cell that is the answer and no more is just a row that was clean already.
    return any(
        text.strip() != wanted and re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", text) for text in texts
    )
