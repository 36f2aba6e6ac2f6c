"""A Hugging Face causal model, by name or folder."""

import platform
import time
from collections.abc import Generator, Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from os.path import commonprefix
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from wrangler.costs import Budget, Quote
from wrangler.errors import WranglerError
from wrangler.lms.local import checkpoint, pace, template
from wrangler.lms.model import Answer, Prompt, Question
from wrangler.lms.tokens import vocabulary_of
from wrangler.task import Input

if TYPE_CHECKING:
    from wrangler.lms.local.runner import Runner

_DEFAULTS = ("hf:HuggingFaceTB/SmolLM2-360M-Instruct", "hf:HuggingFaceTB/SmolLM3-3B")
_USABLE_MEMORY = 0.6
_GUESSED_PARAMETERS = 3e9
_SAMPLE = 500
# Each of these rows is compared with the whole list.
_SAMPLE_WITH_LIST = 10


def installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def default_models() -> list[LocalModel]:
    """The default models that fit in this machine's memory together."""
    if not installed():
        return []
    import psutil

    # Weights stay in 16 bits on x86 and on Apple's GPUs; other processors need float32.
    keeps_half = platform.machine().lower() in ("x86_64", "amd64") or platform.system() == "Darwin"
    room = psutil.virtual_memory().total * _USABLE_MEMORY / (2.6 if keeps_half else 4.4)
    models = [LocalModel(name) for name in _DEFAULTS]
    return [
        model for n, model in enumerate(models) if sum(m.parameters or 0 for m in models[: n + 1]) <= room
    ]


class LocalModel:
    host = None
    template = template.VERSION

    def __init__(self, name: str) -> None:
        self.name = name
        self.location = name.removeprefix("hf:")
        self._known = checkpoint.KNOWN_SIZES.get(self.location)

    @cached_property
    def _folder(self) -> Path | None:
        return checkpoint.on_disk(self.location)

    @property
    def identity(self) -> str:
        """The folder's name is a hub model's revision; size and time tell a retrained one apart."""
        files = [path.stat() for path in checkpoint.weights(self._folder)] if self._folder else []
        stamps = ",".join(f"{file.st_size}@{file.st_mtime_ns}" for file in files)
        return f"hf:{self._folder or self.location} {stamps} {template.VERSION}"

    @cached_property
    def parameters(self) -> float | None:
        if self._known:
            return self._known.parameters
        return checkpoint.count_parameters(self._folder) if self._folder else None

    @property
    def download_bytes(self) -> int | None:
        return 0 if self._folder else self._known and self._known.bytes

    def size_on_hub(self) -> int:
        """Like `download_bytes`, but it may use the network."""
        return self.download_bytes or checkpoint.ask_size(self.location)

    def check(self) -> None:
        if not self._folder:
            checkpoint.ask_size(self.location)

    def quote(self, prompt: Prompt, inputs: Sequence[Input]) -> Quote:
        count = vocabulary_of(self.location).count
        sample = inputs[:: len(inputs) // (_SAMPLE_WITH_LIST if prompt.choices else _SAMPLE) + 1]
        if prompt.chat:
            texts = ["".join(template.request(prompt, cells)) for cells in sample]
            shared = commonprefix(texts) if len(texts) > 1 else ""  # noqa: RUF071
            own = [text[len(shared) :] for text in texts]
        else:
            shared = template.opening(prompt)
            own = [template.hints(prompt, cells) + template.row(cells) for cells in sample]
        per_row = fmean(map(count, own)) if own else 0
        known = [example.output for example in prompt.examples] or prompt.choices[:_SAMPLE]
        answers = [count(template.answer(text)) for text in known]
        read = count(shared) + per_row * len(inputs)
        written = (fmean(answers) if answers else per_row) * len(inputs)
        return Quote(round(read), round(written), pace.seconds(self._size, read + written))

    def ask(self, questions: Sequence[Question], budget: Budget) -> Generator[tuple[int, Answer]]:
        if not self._folder:
            self._folder = checkpoint.download(self.location)
            vars(self).pop("parameters", None)
        runner = _load(self._folder, self.identity)
        start, tokens = time.perf_counter(), 0
        for position, answer in runner.ask(questions):
            tokens += answer.tokens
            yield position, answer
        pace.note(self._size, tokens, time.perf_counter() - start)

    @property
    def _size(self) -> float:
        return self.parameters or _GUESSED_PARAMETERS


@cache
def _load(folder: Path, identity: str) -> Runner:
    """Loaded models stay loaded, until their files change."""
    from wrangler.lms.local.runner import Runner

    try:
        return Runner(folder)
    except Exception as error:
        reason = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise WranglerError(
            f"Cannot load the model in {folder}: {reason}.",
            "Name a causal language model with safetensors weights that fits in memory.",
        ) from error
