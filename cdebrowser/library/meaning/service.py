"""What the window needs for search by words and by meaning, as `Library.meaning`."""

import numpy as np

from cdebrowser.engine.methods.meaning.heat_map import HeatMap
from cdebrowser.library.filters.order import ordered_rows
from cdebrowser.library.filters.scope import Scope
from cdebrowser.library.indexing.descriptors import fill_descriptors
from cdebrowser.library.meaning.heat_maps import has_heat_maps, heat_map
from cdebrowser.library.meaning.method import MeaningFeature
from cdebrowser.library.search.queries import Answer
from cdebrowser.library.search.searcher import Searcher
from cdebrowser.models.encoder import text_tower
from cdebrowser.progress import Task
from cdebrowser.store.user_data import UserData

DESCRIBING = "Learning what the pictures show"
_TURNED_OFF = "meaning_turned_off"  # among the user's settings


class MeaningService:
    def __init__(self, searcher: Searcher, user_data: UserData) -> None:
        self._searcher = searcher
        self._user_data = user_data

    def is_turned_off(self) -> bool:
        """Whether the user has told the window not to use the model. Getting the model turns it on."""
        return bool(self._user_data.settings().get(_TURNED_OFF))

    def set_turned_off(self, off: bool) -> None:
        self._user_data.put_settings({_TURNED_OFF: off})

    def search_described_only(self) -> None:
        """From now on a search does not wait for the pictures that `describe` has yet to reach."""
        self._searcher.matrices.in_background.add(MeaningFeature())

    def describe(self, task: Task, workers: int | None = None) -> int:
        """Describe the pictures that are not yet, newest first. Returns how many that were."""
        catalog = self._searcher.catalog()
        pictures = catalog.listing.columns[2][ordered_rows(catalog, Scope())]
        once = pictures[np.sort(np.unique(pictures, return_index=True)[1])].tolist()
        return fill_descriptors(
            self._searcher.cache, MeaningFeature(), once, task, stage=DESCRIBING, workers=workers
        )

    def load_for_words(self) -> None:
        """Spares the first search by words a second."""
        text_tower()

    def heat_map(self, answer: Answer, picture: int, word: str | None = None) -> HeatMap | None:
        """For one of the answer's hits, and for all its words or one. None for other kinds of search."""
        thumbnail = self._searcher.cache.files.thumbnails([picture]).get(picture)
        return heat_map(answer, thumbnail, word) if thumbnail and has_heat_maps(answer) else None
