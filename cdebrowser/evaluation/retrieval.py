"""The labeled experiment: every query is ranked against the rest, and its class is what is relevant."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.engine.core.contract import Method
from cdebrowser.evaluation.collection import Collection, require_classes
from cdebrowser.evaluation.corpus import Corpus
from cdebrowser.evaluation.descriptors import DescriptorMemory
from cdebrowser.evaluation.intervals import Standing, standings
from cdebrowser.evaluation.measures import MAP, METRICS, RECALL_LEVELS, interpolated_precision, measure
from cdebrowser.evaluation.naming import keyed
from cdebrowser.library.parallel import parallel_map
from cdebrowser.progress import Task


@dataclass(frozen=True)
class Result:
    """How one method did."""

    method: Method
    standings: Mapping[str, Standing]  # by metric key
    per_query: Mapping[str, Floats]  # by metric key, in the order of `Evaluation.queries`
    precision: Floats  # the mean interpolated precision at each of RECALL_LEVELS
    seconds_per_query: float  # processor time to rank the whole collection once

    @property
    def means(self) -> dict[str, float]:
        return {key: standing.mean for key, standing in self.standings.items()}


@dataclass(frozen=True)
class ClassResult:
    label: str
    queries: int
    means: Mapping[str, float]  # by metric key


@dataclass(frozen=True)
class Evaluation:
    corpus: Corpus
    queries: Ints  # rows of the corpus
    seed: int
    results: Mapping[str, Result]  # by method name; see `naming.keyed`

    @property
    def methods(self) -> dict[str, Method]:
        return {key: result.method for key, result in self.results.items()}

    def per_class(self, key: str) -> list[ClassResult]:
        """One method's means for each class that has a query, by label."""
        classes = self.corpus.classes[self.queries]
        counts = np.bincount(classes)
        sums = {name: np.bincount(classes, values) for name, values in self.results[key].per_query.items()}
        return [
            ClassResult(
                self.corpus.class_labels[place],
                int(counts[place]),
                {name: float(totals[place] / counts[place]) for name, totals in sums.items()},
            )
            for place in np.flatnonzero(counts)
        ]

    def worst_queries(self, key: str, count: int) -> list[int]:
        """The places in `queries` where one method's average precision is lowest, worst first."""
        precisions = self.results[key].per_query[MAP.key]
        return [int(place) for place in np.argsort(precisions, kind="stable")[:count]]


def evaluate(
    collection: Collection,
    methods: Sequence[Method],
    *,
    sample: int | None = None,
    seed: int = 0,
    memory: DescriptorMemory | None = None,
    task: Task | None = None,
) -> Evaluation:
    """Query with every picture that has a classmate, or with a seeded `sample` of them.

    Pass the same `memory` again, and what it has described is not decoded a second time.
    """
    task, chosen = task or Task(), keyed(methods)
    require_classes(collection.source, collection.labels.values())
    corpus = Corpus(collection, [method.feature for method in methods], memory or DescriptorMemory(), task)
    require_classes(collection.source, corpus.labels)
    queries = corpus.sample(np.flatnonzero(corpus.relevant_counts), sample, seed)

    runs = []
    for place, method in enumerate(chosen.values()):
        run = _Run(corpus, method, len(queries))
        for done, outcome in enumerate(parallel_map(partial(run.rank, task), queries.tolist())):
            run.record(done, *outcome)
            task.report("Ranking", place * len(queries) + done + 1, len(chosen) * len(queries))
        runs.append(run)
    compared = standings([run.values for run in runs], METRICS, corpus.classes[queries], seed, task)
    results = {
        key: Result(method, standing, run.values, run.precision / len(queries), run.seconds / len(queries))
        for (key, method), standing, run in zip(chosen.items(), compared, runs, strict=True)
    }
    return Evaluation(corpus, queries, seed, results)


class _Run:
    """One method's queries. A ranking is reduced to its measures at once, and dropped."""

    def __init__(self, corpus: Corpus, method: Method, queries: int) -> None:
        self._corpus, self._method = corpus, method
        # Taken over the whole collection, so that a sample estimates the figure of all queries.
        self._most_relevant = int(corpus.relevant_counts.max())
        self.values = {metric.key: np.empty(queries) for metric in METRICS}
        self.precision = np.zeros(len(RECALL_LEVELS))
        self.seconds = 0.0
        corpus.matrix(method)  # built here, so that it is built once and is not timed

    def rank(self, task: Task, row: int) -> tuple[Ints, float]:
        """The ranks of a query's relevant pictures, and the processor time that ranking took."""
        task.check()
        start = time.thread_time()
        ranking = self._corpus.search(self._method, row, len(self._corpus))
        seconds = time.thread_time() - start
        classes = self._corpus.classes
        return np.flatnonzero(classes[ranking.rows] == classes[row]) + 1, seconds

    def record(self, place: int, ranks: Ints, seconds: float) -> None:
        for key, value in measure(ranks, self._most_relevant).items():
            self.values[key][place] = value
        self.precision += interpolated_precision(ranks)
        self.seconds += seconds
