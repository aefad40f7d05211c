"""Searching by a part of a picture."""

from typing import TYPE_CHECKING, Any

from cdebrowser.engine.core.contract import Matcher, Method
from cdebrowser.engine.queries.part import PartMatcher
from cdebrowser.gui.state.search_input import QueryKind, SearchInput
from cdebrowser.library.search.queries import PartQuery, Query
from cdebrowser.library.search.searcher import Box

if TYPE_CHECKING:
    from cdebrowser.gui.search.editors.base import Editor

WHOLE: Box = (0, 0, 1, 1)  # the picture is a crop already


class PartKind(QueryKind[Box]):
    name, label = "part", "Part"
    tip = "Find the pictures that contain a part of one"
    invitation = ("Mark a part", "Drag a rectangle on the picture above, or drop a cropped file here.")
    busy_text = "Looking for the part…"
    uses_picture = slow = True

    def query(self, input: SearchInput, method: Method) -> Query | None:
        box = input.value_of(self)
        if input.source is None or box is None:
            return None
        return PartQuery(input.source, None if box == WHOLE else box)

    def create_editor(self) -> "Editor[Box]":
        from cdebrowser.gui.search.editors.part import PartEditor

        return PartEditor()

    def matcher(self, method: Method) -> Matcher:
        return PartMatcher()

    def value_for_outside_picture(self) -> Box:
        return WHOLE

    def from_json(self, stored: Any) -> Box:
        return tuple(stored)
