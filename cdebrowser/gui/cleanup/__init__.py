"""The Duplicates tab."""

from cdebrowser.gui.cleanup.view import DuplicatesView

__all__ = ["DuplicatesView"]
