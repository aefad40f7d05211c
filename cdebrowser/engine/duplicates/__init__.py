"""Finding edited copies: candidates from miniatures, then alignment, then a close look at thumbnails."""

from cdebrowser.engine.duplicates.grouping import group_copies
from cdebrowser.engine.duplicates.lineup import line_up
from cdebrowser.engine.duplicates.miniature import SIDE, Miniature
from cdebrowser.engine.duplicates.relation import Relation, Strictness

MINIATURE = Miniature()
FEATURES = (MINIATURE,)

__all__ = ["FEATURES", "MINIATURE", "SIDE", "Relation", "Strictness", "group_copies", "line_up"]
