"""A small sentence encoder on ONNX Runtime, which turns a text into a vector of its meaning."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property, lru_cache
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from wrangler.errors import WranglerError
from wrangler.network import prepare_hub
from wrangler.routes.method import Numbers

DEFAULT = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 96
MOST_REMEMBERED = 20_000
_BATCH = 16
_DEFAULT_BYTES = 23_700_000
_USUAL_BYTES = 120_000_000
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_REMEDY = f"Name a repository or folder that holds {_TOKENIZER} and {_NETWORKS[1]}, such as {DEFAULT}."


class Encoder:
    """`name` is a Hugging Face repository or a folder. Only `download` uses the network."""

    def __init__(self, name: str = DEFAULT) -> None:
        self.name = name
        self._vector = lru_cache(MOST_REMEMBERED)(self._encode)

    def __reduce__(self) -> tuple[Callable[[str], Encoder], tuple[str]]:
        return kept_encoder, (self.name,)

    @property
    def download_bytes(self) -> int:
        """0 when it is on disk. Only the default's size is known; another's is that of a multilingual one."""
        if Path(self.name).expanduser().is_dir() or (self._find(_TOKENIZER) and self._find(*_NETWORKS)):
            return 0
        return _DEFAULT_BYTES if self.name == DEFAULT else _USUAL_BYTES

    def download(self) -> None:
        from huggingface_hub import hf_hub_download, list_repo_files

        if not self.download_bytes:
            return
        prepare_hub()
        try:
            files = list_repo_files(self.name)
            networks = [file for file in _NETWORKS if file in files]
            if not networks or _TOKENIZER not in files:
                raise WranglerError(f"{self.name} is not an encoder in the ONNX format.", _REMEDY)
            for file in (_TOKENIZER, networks[0]):
                hf_hub_download(self.name, file)
        except WranglerError:
            raise
        except Exception as error:  # The hub passes on the errors of its HTTP client, which share no parent.
            raise WranglerError(
                f"The encoder {self.name} could not be downloaded: {_first_line(error)}",
                "Check its name and the connection, or name a folder that holds it.",
            ) from error

    def vectors(self, texts: Sequence[str]) -> Numbers:
        """A row of length 1 for each text."""
        self._loaded  # noqa: B018  Before the threads, which would each load it.
        # A text is too short to share among cores, so each takes its own.
        with ThreadPoolExecutor(min(8, os.process_cpu_count() or 1)) as threads:
            return np.concatenate(list(threads.map(self._stack, batched(texts, _BATCH, strict=False))))

    def _stack(self, texts: Sequence[str]) -> Numbers:
        return np.stack([self._vector(text[: 10 * MOST_TOKENS]) for text in texts])

    def _encode(self, text: str) -> Numbers:
        # One text a call: a quantised network scales by the whole batch, so texts would affect each other.
        tokenizer, session = self._loaded
        ids = np.array([tokenizer.encode(text.encode(errors="replace").decode()).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        try:
            output = session.run(None, {slot.name: given[slot.name] for slot in session.get_inputs()})[0]
        except Exception as error:  # ONNX Runtime's errors share no parent.
            raise WranglerError(f"{self.name} does not encode text: {_first_line(error)}", _REMEDY) from error
        vector: Numbers = output.reshape(-1, output.shape[-1]).mean(axis=0, dtype=np.float32)
        return vector / np.linalg.norm(vector)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer

        words, network = self._find(_TOKENIZER), self._find(*_NETWORKS)
        if not (words and network):
            raise WranglerError(f"The files of the encoder {self.name} are not on this computer.", _REMEDY)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            tokenizer = Tokenizer.from_file(words)
            session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has an error class to catch.
            raise WranglerError(
                f"The encoder {self.name} could not be loaded: {_first_line(error)}",
                f"Delete {Path(words).parent} and download it again.",
            ) from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_TOKENS)
        return tokenizer, session

    def _find(self, *files: str) -> str | None:
        """The path of the first of these files that is on disk."""
        from huggingface_hub import try_to_load_from_cache

        folder = Path(self.name).expanduser()
        if folder.is_dir():
            return next((str(folder / file) for file in files if (folder / file).is_file()), None)
        try:
            paths = [try_to_load_from_cache(self.name, file) for file in files]
        except ValueError as error:
            raise WranglerError(f"{self.name} is neither a folder nor a repository.", _REMEDY) from error
        return next((path for path in paths if isinstance(path, str)), None)


@cache
def kept_encoder(name: str) -> Encoder:
    """One for each process, so that it stays loaded between jobs and between a worker's tasks."""
    return Encoder(name)


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."
