"""How good a ranking is, and bootstrap intervals for means and for paired differences.

A mean's interval resamples the queries. A difference's interval resamples the classes and then the queries
within them: queries of one class win and lose together, so counting them as independent would certify a
lead that comes from two or three classes.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.progress import Task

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
    needed = (np.arange(_RECALL_STEPS + 1) * len(ranks) + _RECALL_STEPS - 1) // _RECALL_STEPS
    return np.asarray(best_from_here[np.maximum(needed, 1) - 1])


def _precisions(ranks: Ints) -> Floats:
    precisions: Floats = np.arange(1, len(ranks) + 1) / ranks
    return precisions


RESAMPLES = 2000
# With fewer queries the resamples are too alike: one query would make every lead look certain.
FEWEST_FOR_A_VERDICT = 10


@dataclass(frozen=True)
class Estimate:
    """A mean over the queries, with its 95% interval."""

    mean: float
    low: float
    high: float

    @property
    def text(self) -> str:
        return f"{self.mean:.3f} ±{(self.high - self.low) / 2:.3f}"

    @property
    def signed_text(self) -> str:
        return f"{self.mean:+z.3f} ({self.low:+z.3f} to {self.high:+z.3f})"


@dataclass(frozen=True)
class Difference(Estimate):
    """One method's figure minus another's, on the same queries."""

    p: float | None  # two-sided; None with too few queries to tell

    @property
    def clear(self) -> bool:
        return self.p is not None and not self.low <= 0 <= self.high


@dataclass(frozen=True)
class Standing(Estimate):
    """One method's figure, and how it stands against the best method's on the same queries."""

    difference: Difference  # this method minus the best
    verdict: str  # BEST, TIED or BEHIND
    queries: int
    draws: Floats = field(compare=False, repr=False)  # its mean in each resample of classes and queries

    def minus(self, other: "Standing") -> Difference:
        """The other must come from the same experiment, so that both saw the same resamples."""
        return _difference(self.mean - other.mean, self.draws - other.draws, self.queries)


BEST, TIED, BEHIND = "best", "not clearly behind", "behind"


def standings(
    methods: Sequence[Mapping[str, Floats]], metrics: Sequence[Metric], classes: Ints, seed: int, task: Task
) -> list[dict[str, Standing]]:
    """From each method's values per metric and query, and each query's class, its standing in each metric."""
    task.report("Computing intervals", 0, 0)
    values = np.array([[method[metric.key] for method in methods] for metric in metrics])
    by_query = _resampled_means(values, np.zeros_like(classes), seed, task)
    by_class = _resampled_means(values, classes, seed, task)
    found: list[dict[str, Standing]] = [{} for _ in methods]
    for metric, means, own, paired in zip(metrics, values.mean(axis=2), by_query, by_class, strict=True):
        best = int(np.argmax(metric.sign * means))
        for place, standing in enumerate(found):
            lead = _difference(means[place] - means[best], paired[place] - paired[best], len(classes))
            verdict = BEHIND if lead.clear else TIED
            if abs(lead.mean) <= 1e-6:
                verdict = BEST
            mean = _estimate(means[place], own[place])
            standing[metric.key] = Standing(
                mean.mean, mean.low, mean.high, lead, verdict, len(classes), paired[place]
            )
    return found


def _resampled_means(values: Floats, groups: Ints, seed: int, task: Task) -> Floats:
    """Means along the last axis. All rows see the same resamples, which is what pairs the differences."""
    means = np.empty((*values.shape[:-1], RESAMPLES))
    for draw, picks in enumerate(_resamples(groups, seed)):
        task.check()
        means[..., draw] = values @ (np.bincount(picks, minlength=len(groups)) / len(picks))
    return means


def _resamples(groups: Ints, seed: int) -> Iterator[Ints]:
    """Groups drawn with replacement, then as many members of each as it has, with replacement too."""
    rng = np.random.default_rng(seed)
    # Groups are numbered as they appear, so that their names do not steer the draws.
    _, first, members = np.unique(groups, return_index=True, return_inverse=True)
    order = np.argsort(first[members], kind="stable")
    _, starts, sizes = np.unique(first[members][order], return_index=True, return_counts=True)
    for _ in range(RESAMPLES):
        drawn = rng.integers(len(sizes), size=len(sizes))
        owners = np.repeat(drawn, sizes[drawn])
        yield order[starts[owners] + (rng.random(len(owners)) * sizes[owners]).astype(np.intp)]


def _difference(mean: float, draws: Floats, queries: int) -> Difference:
    """p is twice the share of resamples on the rarer side of 0, so it agrees with the interval."""
    lead, rounded = _estimate(mean, draws), draws.round(12)
    rarer = min(int((rounded <= 0).sum()), int((rounded >= 0).sum()))
    p = min(1, 2 * (rarer + 1) / (len(draws) + 1)) if queries >= FEWEST_FOR_A_VERDICT else None
    return Difference(lead.mean, lead.low, lead.high, p)


def _estimate(mean: float, draws: Floats) -> Estimate:
    # Rounding keeps the last bits of a sum from turning "no difference" into one.
    low, high = np.percentile(draws, [2.5, 97.5]).round(12).tolist()
    return Estimate(float(mean), low, high)
