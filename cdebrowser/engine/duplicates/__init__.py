"""Judging duplicates: miniatures nominate, thumbnails take a first look, and the full pictures prove."""

from cdebrowser.engine.duplicates.miniature import SIDE, Miniature
from cdebrowser.engine.duplicates.relation import Relation, Strictness

MINIATURE = Miniature()
FEATURES = (MINIATURE,)


__all__ = ["FEATURES", "MINIATURE", "SIDE", "Relation", "Strictness"]
