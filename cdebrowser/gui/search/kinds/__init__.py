"""The kinds of query, in the order of their buttons. A new kind is one module, named here."""

from typing import Any

from cdebrowser.gui.search.kinds.colors import ColorsKind
from cdebrowser.gui.search.kinds.original import ORIGINAL
from cdebrowser.gui.search.kinds.part import PartKind
from cdebrowser.gui.search.kinds.sketch import SketchKind
from cdebrowser.gui.state.search_input import PICTURE, QueryKind

KINDS: list[QueryKind[Any]] = [PICTURE, PartKind(), ColorsKind(), SketchKind(), ORIGINAL]
