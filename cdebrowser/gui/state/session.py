"""The current request and the options that it is asked with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.registry import DEFAULT_METHOD
from cdebrowser.gui.state.preferences import (
    Preferences,
    Setting,
    StoredMethod,
    restored_method,
    stored_method,
)
from cdebrowser.gui.state.request import History, Mode, Request
from cdebrowser.gui.state.scope import ScopeController
from cdebrowser.library.filters.scope import Scope

MOST_EXAMPLES = 50
METHOD: Setting[StoredMethod] = Setting("method", {"name": DEFAULT_METHOD})
RESULT_COUNT = Setting("k", 50)
HIDE_OWN_FOLDER = Setting("hide_own_folder", False)


@dataclass(frozen=True)
class Options:
    method: Method
    k: int
    scope: Scope
    hide_own_folder: bool


class Session(QObject):
    """Holds no results: each view that shows some asks for its own when this changes."""

    changed = Signal()
    refused = Signal(str)

    def __init__(self, preferences: Preferences, scope: ScopeController, parent: QObject) -> None:
        super().__init__(parent)
        self._preferences = preferences
        method = restored_method(preferences[METHOD])
        self.options = Options(method, preferences[RESULT_COUNT], scope.current, preferences[HIDE_OWN_FOLDER])
        scope.changed.connect(lambda: self.set_options(scope=scope.current))
        preferences.saving.connect(self._remember)
        self.history = History()
        self.editing = False  # while an editor's own change is announced

    @property
    def request(self) -> Request:
        return self.history.current

    @property
    def scope(self) -> Scope:
        request = self.request
        hiding = self.options.hide_own_folder and request.mode.needs_picture
        return self.options.scope.hiding_folder_of(request.path if hiding else None)

    def set_options(self, **changes: Any) -> None:
        if (options := replace(self.options, **changes)) != self.options:
            self.options = options
            self.changed.emit()

    def search_with(
        self, source: Path | Pixels, others: Sequence[Path] = (), *, outside: bool = False
    ) -> None:
        """`others` are further examples of what is wanted."""
        if self._fits(1 + len(others)):
            # A part is chosen from a picture, so picking one must not leave that mode.
            mode = Mode.PART if self.request.mode == Mode.PART and not others else Mode.PICTURE
            cropped = outside and mode == Mode.PART
            picture = {"source": source, "liked": tuple(others), "disliked": (), "box": None}
            self._push(mode=mode, cropped=cropped, browsing=False, **picture)

    def set_mode(self, mode: Mode) -> None:
        browsing = mode.needs_picture and self.request.source is None
        if (mode, browsing) != (self.request.mode, self.request.browsing):
            self._push(mode=mode, browsing=browsing)

    def browse(self) -> None:
        if not self.request.browsing:
            self._push(browsing=True)

    def show_results(self) -> None:
        if self.request.browsing:
            self._push(browsing=False)

    def mark(self, paths: Sequence[Path], *, liked: bool) -> None:
        request = self.request
        likes, dislikes = (
            [one for one in side if one not in paths] for side in (request.liked, request.disliked)
        )
        (likes if liked else dislikes).extend(paths)
        if self._fits(1 + len(likes) + len(dislikes)):
            self._push(liked=tuple(likes), disliked=tuple(dislikes), browsing=False)

    def unmark(self, paths: Sequence[Path]) -> None:
        self._push(
            liked=tuple(one for one in self.request.liked if one not in paths),
            disliked=tuple(one for one in self.request.disliked if one not in paths),
        )

    def edit(self, **changes: Any) -> None:
        """A stroke or a drag is not a step of the history."""
        self.history.amend(replace(self.request, browsing=False, **changes))
        self.editing = True
        self.changed.emit()
        self.editing = False

    def go(self, step: int) -> None:
        self.history.go(step)
        self.changed.emit()

    def _remember(self) -> None:
        preferences, options = self._preferences, self.options
        preferences[METHOD] = stored_method(options.method)
        preferences[RESULT_COUNT], preferences[HIDE_OWN_FOLDER] = options.k, options.hide_own_folder

    def _push(self, **changes: Any) -> None:
        self.history.push(replace(self.request, **changes))
        self.changed.emit()

    def _fits(self, examples: int) -> bool:
        if examples > MOST_EXAMPLES:
            self.refused.emit(
                f"A search can use up to {MOST_EXAMPLES} pictures, not {examples:,}. Choose fewer."
            )
        return examples <= MOST_EXAMPLES
