"""Relevance feedback: one score from a picture's scores against the liked and the disliked examples."""

import numpy as np

from cdebrowser.engine.core.arrays import Floats

FEEDBACK = "Your likes and dislikes"


def combine(scores: Floats, liked_count: int) -> Floats:
    """`scores` is examples × pictures. The liked examples come first, and the query is one of them."""
    if len(scores) == 1:
        return np.asarray(scores[0])
    liked = _nearness(scores[:liked_count])
    if liked_count < len(scores):
        disliked = _nearness(scores[liked_count:])
        # Only a picture that is closer to the disliked examples than to the liked ones loses anything.
        liked *= np.where(liked > 0, np.square(liked / np.maximum(disliked, np.abs(liked) + 1e-9)), 1)
    return liked


def _nearness(scores: Floats) -> Floats:
    """Halfway between the score for the closest example and the mean score for all."""
    nearness: Floats = (scores.mean(axis=0) + scores.max(axis=0)) / 2
    return nearness
