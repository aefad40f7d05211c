"""The installed model, loaded once for the whole program. Its libraries are imported on first use."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from cdebrowser.models.folder import PICTURE_TOWER, TEXT_TOWER, TOKEN_TABLE, TOKENIZER, ModelFolder

if TYPE_CHECKING:
    from cdebrowser.models.towers import PictureTower, TextTower

_loading = threading.Lock()  # one tower at a time, since loading takes several times a tower's memory


def picture_tower() -> "PictureTower":
    with _loading:
        return _picture_tower(ModelFolder.locate())


def text_tower() -> "TextTower":
    with _loading:
        return _text_tower(ModelFolder.locate())


def unload() -> None:
    _picture_tower.cache_clear()
    _text_tower.cache_clear()


@lru_cache(maxsize=1)
def _picture_tower(folder: ModelFolder) -> "PictureTower":
    weights = folder.checked(PICTURE_TOWER)
    from cdebrowser.models.towers import PictureTower

    return PictureTower(weights)


@lru_cache(maxsize=1)
def _text_tower(folder: ModelFolder) -> "TextTower":
    files = [folder.checked(name) for name in (TEXT_TOWER, TOKEN_TABLE, TOKENIZER)]
    from cdebrowser.models.towers import TextTower

    return TextTower(*files)
