"""How good one ranking is, from the ranks of its relevant pictures."""

from dataclasses import dataclass

import numpy as np

from cdebrowser.engine.core.arrays import Floats, Ints

_RECALL_STEPS = 20
RECALL_LEVELS = np.arange(_RECALL_STEPS + 1) / _RECALL_STEPS


@dataclass(frozen=True)
class Metric:
    """Something measured for each query and reported as the mean over all of them."""

    key: str
    label: str
    help: str
    lower_is_better: bool = False

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1


MAP = Metric("map", "mAP", "Mean average precision: the precision at each relevant picture, averaged.")
ANMRR = Metric(
    "anmrr", "ANMRR", "MPEG-7's retrieval rank: 0 is perfect and 1 is worst.", lower_is_better=True
)
METRICS = (
    MAP,
    Metric("p_at_10", "P@10", "The share of the first 10 results that are relevant."),
    Metric("p_at_20", "P@20", "The share of the first 20 results that are relevant."),
    Metric("recall_at_20", "Recall@20", "The share of the relevant pictures among the first 20 results."),
    Metric("r_precision", "Recall@R", "Recall after as many results as are relevant, or R-precision."),
    ANMRR,
)


def measure(ranks: Ints, most_relevant: int) -> dict[str, float]:
    """Every metric of one query. `ranks` rise from 1; `most_relevant` is GTM, as in `nmrr`.

    >>> measure(np.array([1, 4]), 2)["map"]  # (1/1 + 2/4) / 2
    0.75
    """
    relevant = len(ranks)
    in_10, in_20, in_relevant = np.searchsorted(ranks, [10, 20, relevant], side="right").tolist()
    return {
        "map": float(_precisions(ranks).mean()),
        "p_at_10": in_10 / 10,
        "p_at_20": in_20 / 20,
        "recall_at_20": in_20 / relevant,
        "r_precision": in_relevant / relevant,
        "anmrr": nmrr(ranks, most_relevant),
    }


def nmrr(ranks: Ints, most_relevant: int) -> float:
    """The normalized modified retrieval rank of MPEG-7, with K from Sun's eq. 16.

    Sun's eq. 15 is misprinted: it divides the whole numerator by NG, where only the sum of ranks should be.
    `most_relevant` is the largest number of relevant pictures that any query has.
    """
    cutoff = min(4 * len(ranks), 2 * most_relevant)
    penalty, perfect = 1.25 * cutoff, 0.5 * (1 + len(ranks))
    return float((np.where(ranks <= cutoff, ranks, penalty).mean() - perfect) / (penalty - perfect))


def interpolated_precision(ranks: Ints) -> Floats:
    """For each of RECALL_LEVELS, the best precision at that recall or beyond."""
    best_from_here = np.maximum.accumulate(_precisions(ranks)[::-1])[::-1]
    # Whole numbers, since 0.15 * 20 is a little over 3 in floating point.
    needed = -(-np.arange(_RECALL_STEPS + 1) * len(ranks) // _RECALL_STEPS)
    return np.asarray(best_from_here[np.maximum(needed, 1) - 1])


def _precisions(ranks: Ints) -> Floats:
    precisions: Floats = np.arange(1, len(ranks) + 1) / ranks
    return precisions
