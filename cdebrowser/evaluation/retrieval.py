"""The labeled experiment: every query is ranked, and scored by where its right answers land."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cdebrowser.engine.core.arrays import Floats, Ints
from cdebrowser.engine.core.contract import Method
from cdebrowser.errors import Error, ParameterError
from cdebrowser.evaluation.collection import Collection, class_fault, require_collection
from cdebrowser.evaluation.corpus import Corpus, DescriptorMemory, JudgedRanking, features_of
from cdebrowser.evaluation.measures import (
    MAP,
    METRICS,
    RECALL_LEVELS,
    Difference,
    Standing,
    interpolated_precision,
    measure,
    standings,
)
from cdebrowser.evaluation.naming import keyed
from cdebrowser.library.disk.paths import PathLike, printable
from cdebrowser.parallel import parallel_map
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

    def difference(self, first: str, second: str, measure: str = MAP.key) -> Difference:
        """The first method's figure minus the second's, with its paired interval and p-value."""
        if measure not in (keys := [metric.key for metric in METRICS]):
            raise ParameterError(f"There is no measure {measure!r}. Choose one of: {', '.join(keys)}.")
        return self.result(first).standings[measure].minus(self.result(second).standings[measure])

    def ranking(self, key: str, query: PathLike) -> JudgedRanking:
        """The ranking that was measured for one query, which is named by its path or file name."""
        path, corpus = self.corpus.collection.find(query), self.corpus
        if not (rows := [row for row in self.queries.tolist() if corpus.paths[row] == path]):
            raise ParameterError(
                f"“{printable(corpus.collection.name_of(path))}” was not one of the queries."
            )
        named = [row for row in rows if corpus.names[row] == query]  # one picture can be several queries
        return corpus.judged_ranking(self.result(key).method, (named or rows)[0])

    def result(self, key: str) -> Result:
        if key not in self.results:
            raise ParameterError(f"{key!r} was not evaluated. These were: {', '.join(self.results)}.")
        return self.results[key]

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
    methods: Sequence[Method | str],
    *,
    sample: int | None = None,
    seed: int = 0,
    memory: DescriptorMemory | None = None,
    task: Task | None = None,
) -> Evaluation:
    """Rank for each query that has something to find, or for a seeded `sample` of them.

    Pass the same `memory` again, and what it has described is not decoded a second time.
    """
    require_collection(collection)
    task, chosen = task or Task(), keyed(methods)
    if collection.class_fault:
        raise Error(collection.class_fault)
    corpus = Corpus(collection, features_of(chosen.values()), memory or DescriptorMemory(), task)
    if not collection.judged and (fault := class_fault(collection.source, corpus.labels)):
        raise Error(fault)
    queries = corpus.sample(corpus.query_rows[corpus.relevant_counts[corpus.query_rows] > 0], sample, seed)
    if collection.judged and not len(queries):
        raise Error("No query of the ground truth has a relevant picture in the collection. Check its names.")
    if not len(queries):
        raise Error(
            "No query has a readable picture of its class among those searched. Check the labels and the "
            "queries. If the parts of a split have different classes, evaluate one part alone."
        )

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
        # Taken over every possible query, so that a sample estimates the figure of all queries.
        self._most_relevant = int(corpus.relevant_counts[corpus.query_rows].max())
        self.values = {metric.key: np.empty(queries) for metric in METRICS}
        self.precision = np.zeros(len(RECALL_LEVELS))
        self.seconds = 0.0
        corpus.matrix(method)  # built here, so that it is built once and is not timed

    def rank(self, task: Task, row: int) -> tuple[Ints, float]:
        """The ranks of a query's relevant pictures, and the processor time that ranking took."""
        task.check()
        start = time.thread_time()
        return self._corpus.judged_ranking(self._method, row).ranks, time.thread_time() - start

    def record(self, place: int, ranks: Ints, seconds: float) -> None:
        for key, value in measure(ranks, self._most_relevant).items():
            self.values[key][place] = value
        self.precision += interpolated_precision(ranks)
        self.seconds += seconds
