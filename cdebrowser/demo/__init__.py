"""Sample pictures that the app draws itself."""

from cdebrowser.demo.samples import draw_samples

__all__ = ["draw_samples"]
