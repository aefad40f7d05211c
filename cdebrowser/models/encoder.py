"""The installed model, loaded once for the whole program. Its libraries are imported on first use."""

import threading
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from cdebrowser import cpp_runtime
from cdebrowser.models.folder import (
    MISSING,
    PICTURE_TOWER,
    TEXT_TOWER,
    TOKEN_TABLE,
    TOKENIZER,
    ModelError,
    ModelFolder,
)

if TYPE_CHECKING:
    from cdebrowser.models.runtime import ByteMultiplier
    from cdebrowser.models.towers import PictureTower, TextTower

_loading = threading.Lock()  # one tower at a time, since loading takes several times a tower's memory


def unavailable() -> str | None:
    """Why the model cannot run now and what to do about it, or None if it can."""
    try:
        require_runtime()
    except ModelError as error:
        return str(error)
    return None if ModelFolder.locate().is_installed() else MISSING


def require_runtime() -> None:
    if not find_spec("onnxruntime"):
        raise ModelError(
            "Search by words needs the package onnxruntime, which is not installed; it has no build for "
            "Python 3.15 yet. Use Python 3.14 or older."
        )
    if lacking := cpp_runtime.lack():
        raise ModelError(f"Search by words needs {lacking}.")


def picture_tower() -> "PictureTower":
    with _loading:
        return _picture_tower(ModelFolder.locate())


def text_tower() -> "TextTower":
    with _loading:
        return _text_tower(ModelFolder.locate())


@cache
def byte_multiplier() -> "ByteMultiplier":
    require_runtime()
    from cdebrowser.models.runtime import ByteMultiplier

    return ByteMultiplier(ModelFolder.locate().converted)


def unload() -> None:
    _picture_tower.cache_clear()
    _text_tower.cache_clear()


@lru_cache(maxsize=1)
def _picture_tower(folder: ModelFolder) -> "PictureTower":
    require_runtime()
    weights = folder.checked(PICTURE_TOWER)
    from cdebrowser.models.towers import PictureTower

    return PictureTower(weights)


@lru_cache(maxsize=1)
def _text_tower(folder: ModelFolder) -> "TextTower":
    require_runtime()
    files = [folder.checked(name) for name in (TEXT_TOWER, TOKEN_TABLE, TOKENIZER)]
    from cdebrowser.models.towers import TextTower

    return TextTower(*files)
