"""Editors for the other ways to ask: a part of a picture, a few colors, or a sketch."""

from cdebrowser.gui.search.editors.colors import ColorsEditor
from cdebrowser.gui.search.editors.part import PartEditor
from cdebrowser.gui.search.editors.sketch import SketchEditor

__all__ = ["ColorsEditor", "PartEditor", "SketchEditor"]
