"""Editors for the other ways to ask: a part of a picture, a few colors, or a sketch."""

from cdebrowser.gui.editors.colors import ColorsEditor
from cdebrowser.gui.editors.part import PartEditor
from cdebrowser.gui.editors.sketch import SketchEditor

__all__ = ["ColorsEditor", "PartEditor", "SketchEditor"]
