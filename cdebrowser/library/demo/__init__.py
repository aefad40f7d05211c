"""Sample pictures that the app draws itself."""

from cdebrowser.library.demo.samples import draw_samples

__all__ = ["draw_samples"]
