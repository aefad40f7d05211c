"""Searching by a rough painting."""

from typing import TYPE_CHECKING, Any

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.core.contract import Matcher, Method
from cdebrowser.engine.queries.sketch import SketchMatcher
from cdebrowser.gui.state.last_search import pixels_from_json, pixels_to_json
from cdebrowser.gui.state.search_input import QueryKind, SearchInput
from cdebrowser.library.search.queries import Query, SketchQuery

if TYPE_CHECKING:
    from cdebrowser.gui.search.editors.base import Editor


class SketchKind(QueryKind[Pixels]):
    name, label = "sketch", "Sketch"
    tip = "Find pictures by a rough painting"
    invitation = ("Paint a few blobs", "Paint rough colors above. Where you paint nothing, anything matches.")

    def query(self, input: SearchInput, method: Method) -> Query | None:
        rgba = input.value_of(self)
        return None if rgba is None else SketchQuery(rgba)

    def create_editor(self) -> "Editor[Pixels]":
        from cdebrowser.gui.search.editors.sketch import SketchEditor

        return SketchEditor()

    def matcher(self, method: Method) -> Matcher:
        return SketchMatcher()

    def to_json(self, value: Pixels) -> Any:
        return pixels_to_json(value)

    def from_json(self, stored: Any) -> Pixels:
        return pixels_from_json(stored)
