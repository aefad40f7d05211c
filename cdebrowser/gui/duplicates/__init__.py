"""The Duplicates tab."""

from cdebrowser.gui.duplicates.view import DuplicatesView

__all__ = ["DuplicatesView"]
