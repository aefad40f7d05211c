"""Where the good matches of a ranking end."""

from collections.abc import Sequence

_SURELY_GOOD, _STEEP_DROP = 0.7, 0.1


def good_count(scores: Sequence[float], floor: float) -> int:
    """They end at the floor, or sooner at the steepest drop."""
    above = sum(score >= floor for score in scores)
    drops = {
        place: scores[place - 1] - scores[place]
        for place in range(1, min(above + 1, len(scores)))
        if scores[place] < _SURELY_GOOD and scores[place - 1] - scores[place] > _STEEP_DROP
    }
    return max(drops, key=lambda place: drops[place], default=above)
