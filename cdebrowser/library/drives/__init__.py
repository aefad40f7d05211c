"""Telling drives apart, and keeping each drive's pictures with it wherever it is mounted."""

from cdebrowser.store.drives import Drive, drive_of

__all__ = ["Drive", "drive_of"]
