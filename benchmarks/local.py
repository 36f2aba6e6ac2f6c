"""A local model through `wrangler.transform`, beside transformers' own `generate` in the same number type."""

import torch
import transformers
from columns import SMALL, column, seconds

import wrangler
from wrangler.api.frames import read_frame
from wrangler.lms import shots
from wrangler.lms.local import checkpoint, template
from wrangler.lms.local.weights import load_network

_ROWS = 200
# One at a time is slow and steady, so a part of the rows tells its pace.
_ROWS_ALONE = 32


def measure() -> list[tuple[str, str, str]]:
    job = {"source": "Raw", "target": "Clean", "models": [SMALL], "reject": False}
    wrangler.transform(column("names/name_part", 4), **job)
    frame, results = column("addresses/address_part", _ROWS), []
    ours = seconds(lambda: results.append(wrangler.transform(frame, **job)))

    folder = checkpoint.on_disk(SMALL.removeprefix("hf:"))
    network = load_network(folder, pack=False)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, padding_side="left")
    line_ends = [token for token in range(len(tokenizer)) if "\n" in tokenizer.decode(token)]
    task = read_frame(frame, "Raw", ["Clean"])[0].task([])
    questions = shots.questions(task, [(raw,) for raw in frame["Raw"][5:]], len(task.examples))
    prompts = [template.opening(each.prompt) + template.row(each.input) for each in questions]
    answers = []

    @torch.inference_mode()
    def generate(texts: list[str], size: int) -> None:
        answers.clear()
        for start in range(0, len(texts), size):
            tokens = tokenizer(texts[start : start + size], return_tensors="pt", padding=True)
            written = network.generate(**tokens, max_new_tokens=64, do_sample=False, eos_token_id=line_ends)
            texts_written = tokenizer.batch_decode(written[:, tokens.input_ids.shape[1] :])
            answers.extend(map(template.read_answer, texts_written))

    alone = seconds(lambda: generate(prompts[:_ROWS_ALONE], 1)) * _ROWS / _ROWS_ALONE
    batched = seconds(lambda: generate(prompts, 16))
    same = sum(a == b for a, b in zip(results[0]["value"][5:], answers, strict=True))
    work = f"{_ROWS} addresses on SmolLM2-360M-Instruct, {str(network.dtype).removeprefix('torch.')}"
    return [
        (
            work,
            f"{ours:.1f} s: {alone / ours:.1f} times faster",
            f"row by row {alone:.0f} s (from {_ROWS_ALONE} rows); target 10",
        ),
        (
            work,
            f"{batched / ours:.1f} times faster; {same} answers the same",
            f"batches of 16 {batched:.0f} s; target 6",
        ),
    ]
