"""Finding edited copies: candidates from miniatures, then alignment, then a close look at thumbnails."""

from cdebrowser.engine.copies.grouping import group_copies
from cdebrowser.engine.copies.lineup import line_up
from cdebrowser.engine.copies.miniature import SIDE, Miniature
from cdebrowser.engine.copies.verdict import Strictness

MINIATURE = Miniature()
FEATURES = (MINIATURE,)

__all__ = ["FEATURES", "MINIATURE", "SIDE", "Strictness", "group_copies", "line_up"]
