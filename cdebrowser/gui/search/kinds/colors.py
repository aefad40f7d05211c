"""Searching by a few colors."""

from typing import TYPE_CHECKING, Any

from cdebrowser.engine.core.contract import Matcher, Method
from cdebrowser.engine.queries.colors import ColorsMatcher, ColorTarget
from cdebrowser.gui.state.search_input import QueryKind, SearchInput
from cdebrowser.library.search.queries import ColorsQuery, Query

if TYPE_CHECKING:
    from cdebrowser.gui.search.editors.base import Editor

Targets = tuple[ColorTarget, ...]


class ColorsKind(QueryKind[Targets]):
    name, label = "colors", "Colors"
    tip = "Find pictures by a few colors"
    invitation = ("Pick a color", "Choose up to five colors above, and drag their proportions.")

    def query(self, input: SearchInput, method: Method) -> Query | None:
        targets = input.value_of(self)
        return ColorsQuery(targets) if targets else None

    def create_editor(self) -> "Editor[Targets]":
        from cdebrowser.gui.search.editors.colors import ColorsEditor

        return ColorsEditor()

    def matcher(self, method: Method) -> Matcher:
        return ColorsMatcher()

    def to_json(self, value: Targets) -> Any:
        return [[list(map(int, one.color)), float(one.share), one.spread] for one in value]

    def from_json(self, stored: Any) -> Targets:
        return tuple(ColorTarget(tuple(color), share, spread) for color, share, spread in stored)
