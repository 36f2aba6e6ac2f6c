"""A Hugging Face causal model, by name or folder."""

import platform
from collections.abc import Generator, Sequence
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from wrangler.errors import WranglerError
from wrangler.lms.budget import Budget
from wrangler.lms.local import checkpoint, template
from wrangler.lms.model import Answer, Prompt, Question, Quote
from wrangler.task import Input

if TYPE_CHECKING:
    from wrangler.lms.local.runner import Runner

_DEFAULTS = ("hf:HuggingFaceTB/SmolLM2-360M-Instruct", "hf:HuggingFaceTB/SmolLM3-3B")
_USABLE_MEMORY = 0.6
_GUESSED_PARAMETERS = 3e9


def installed() -> bool:
    return all(find_spec(package) for package in ("torch", "transformers"))


def default_models() -> list["LocalModel"]:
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

    def quote(self, prompt: Prompt, inputs: Sequence[Input]) -> Quote:
        read = len(template.opening(prompt)) // 3 + sum(len(template.row(cells)) for cells in inputs) // 3
        return Quote(read, 0, read * 2 * (self.parameters or _GUESSED_PARAMETERS) / 150e9)

    def ask(self, questions: Sequence[Question], budget: Budget) -> Generator[tuple[int, Answer], None, None]:
        self._folder = self._folder or checkpoint.download(self.location)
        yield from _load(self._folder, self.identity).ask(questions)


@cache
def _load(folder: Path, identity: str) -> "Runner":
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
