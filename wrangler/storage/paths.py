"""Where Wrangler keeps its state: the platform's user folders, or all under WRANGLER_HOME."""

import os
from pathlib import Path

import platformdirs

from wrangler.errors import WranglerError


def config_folder() -> Path:
    """Holds the user's own wrangler.toml. It may not exist."""
    return _folder(platformdirs.user_config_path("wrangler"))


def data_folder() -> Path:
    """Holds what cost the user money or work: the journal, calibrations and typed answers."""
    return _private(_folder(platformdirs.user_data_path("wrangler")))


def cache_folder() -> Path:
    """Holds what can be made again for free."""
    return _private(_folder(platformdirs.user_cache_path("wrangler")))


def _folder(usual: Path) -> Path:
    return Path(os.environ.get("WRANGLER_HOME") or usual).expanduser()


def _private(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise WranglerError(
            f"Cannot use the folder {folder}: {error.strerror}.",
            "Set WRANGLER_HOME to a folder that you can write to.",
        ) from error
    return folder
