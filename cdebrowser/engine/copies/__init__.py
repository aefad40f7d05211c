"""Finding edited copies: candidates from miniatures, then alignment, then a close look at thumbnails."""

from cdebrowser.engine.copies.miniature import Miniature

FEATURES = (Miniature(),)

__all__ = ["FEATURES", "Miniature"]
