"""Where a model's files are, and what fetching them takes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import NamedTuple

from wrangler.errors import WranglerError
from wrangler.network import prepare_hub

# Safetensors only: other weight formats are pickles, which can run code.
_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
# Mistral's repositories hold the weights a second time, in a layout that transformers never reads.
_SECOND_COPY = "consolidated*"
_LEFT_OUT = ["*/*", _SECOND_COPY]
_LOG_IN = "log in with `hf auth login` or set HF_TOKEN"


class Size(NamedTuple):
    parameters: float
    bytes: int


# Lets a preview or a dry run speak of these without the network.
KNOWN_SIZES = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": Size(135e6, 272_000_000),
    "HuggingFaceTB/SmolLM2-360M-Instruct": Size(362e6, 727_000_000),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Size(1.71e9, 3_426_000_000),
    "HuggingFaceTB/SmolLM3-3B": Size(3.08e9, 6_168_000_000),
    "ibm-granite/granite-3.3-2b-instruct": Size(2.53e9, 5_072_000_000),
}


def on_disk(location: str) -> Path | None:
    """The folder that holds the whole model, if there is one. Never uses the network."""
    if (folder := Path(location).expanduser()).is_dir():
        return folder.resolve()
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(location, "config.json")
    except ValueError as error:
        raise _unavailable(location, "it is neither a folder nor a model's name") from error
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if _is_whole(folder) else None


def weights(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.safetensors"))


def count_parameters(folder: Path) -> float | None:
    from safetensors import SafetensorError, safe_open

    try:
        files = [safe_open(path, "numpy") for path in weights(folder) if not path.match(_SECOND_COPY)]
    except SafetensorError as error:
        raise _unavailable(str(folder), f"its weights are damaged ({error})") from error
    shapes = [file.get_slice(key).get_shape() for file in files for key in file.keys()]  # noqa: SIM118
    return float(sum(map(prod, shapes))) or None


def ask_size(location: str) -> int:
    """Ask the hub how many bytes a download would fetch."""
    from huggingface_hub import snapshot_download

    with _hub_errors(location):
        files = snapshot_download(location, allow_patterns=_FILES, ignore_patterns=_LEFT_OUT, dry_run=True)
    return sum(file.file_size or 0 for file in files if file.will_download)


def download(location: str) -> Path:
    from huggingface_hub import snapshot_download

    with _hub_errors(location):
        return Path(snapshot_download(location, allow_patterns=_FILES, ignore_patterns=_LEFT_OUT))


@contextmanager
def _hub_errors(location: str) -> Iterator[None]:
    from huggingface_hub.errors import DryRunError, GatedRepoError, RepositoryNotFoundError

    prepare_hub()
    try:
        yield
    except Exception as error:
        match (error.__cause__ or error) if isinstance(error, DryRunError) else error:
            case GatedRepoError():
                remedy = f"Ask for access on its page at huggingface.co, then {_LOG_IN}."
                raise _unavailable(location, "it is gated", remedy) from error
            case RepositoryNotFoundError():
                remedy = f"Check its name. If it is private, {_LOG_IN}."
                raise _unavailable(location, "the hub shows no such model", remedy) from error
            case cause:
                raise _unavailable(location, str(cause).strip() or type(cause).__name__) from error


def _is_whole(folder: Path) -> bool:
    """An interrupted download leaves some of the files."""
    index = folder / "model.safetensors.index.json"
    shards = (
        json.loads(index.read_bytes())["weight_map"].values() if index.exists() else ["model.safetensors"]
    )
    return all((folder / name).exists() for name in {*shards, "tokenizer_config.json"}) and any(
        (folder / name).exists() for name in ("tokenizer.json", "tokenizer.model", "vocab.json")
    )


def _unavailable(location: str, reason: str, remedy: str | None = None) -> WranglerError:
    return WranglerError(
        f"Cannot get the model {location}: {reason.splitlines()[0].rstrip('.')}.",
        remedy or "Check its name and your connection, or give the folder of a model that you have.",
    )
