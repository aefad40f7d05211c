"""Judging duplicates: miniatures nominate, thumbnails take a first look, and the full pictures prove."""

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.engine.duplicates.miniature import SIDE, Miniature
from cdebrowser.engine.duplicates.registration import Fit, Thumbnail
from cdebrowser.engine.duplicates.relation import Relation, Strictness
from cdebrowser.engine.duplicates.verdict import FirstLook

MINIATURE = Miniature()
FEATURES = (MINIATURE,)


def line_up(first: Pixels, second: Pixels) -> Fit | None:
    """How the first working picture lies in the second, if they show nearly the same."""
    fit = FirstLook(Thumbnail(first), Thumbnail(second)).fit
    return fit if fit.likeness > 0.4 else None


__all__ = ["FEATURES", "MINIATURE", "SIDE", "Relation", "Strictness", "line_up"]
