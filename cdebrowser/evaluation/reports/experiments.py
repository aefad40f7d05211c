"""The reports of the labeled experiment, of the robustness test and of a sweep."""

import itertools
from collections import defaultdict

from cdebrowser.engine.core.parameters import value_text
from cdebrowser.evaluation.corpus import JudgedRanking
from cdebrowser.evaluation.measures import BEST, MAP, METRICS, RECALL_LEVELS, Metric
from cdebrowser.evaluation.naming import full_title
from cdebrowser.evaluation.reports.plots import Dot, GridPlot, Plot, SeriesPlot, Tile
from cdebrowser.evaluation.reports.report import Report
from cdebrowser.evaluation.reports.tables import (
    INTERVALS,
    VERDICT_HELP,
    Cell,
    Record,
    Table,
    estimate,
    figure_cell,
    figures,
    heading,
    p_cell,
    standing_lines,
    verdict_cell,
)
from cdebrowser.evaluation.retrieval import Evaluation, Result
from cdebrowser.evaluation.robustness import CHANGES, ROBUSTNESS_METRICS, Robustness
from cdebrowser.evaluation.sweeps import Sweep
from cdebrowser.library.disk.paths import PathLike, printable

_WORST_IN_JSON = 20
_FEWEST_RESULTS = 10  # of a printed ranking


class QualityReport(Report):
    run: Evaluation

    def __init__(self, evaluation: Evaluation) -> None:
        records: dict[str, list[Record]] = defaultdict(list)
        corpus = evaluation.corpus
        queries = sorted(enumerate(evaluation.queries.tolist()), key=lambda query: corpus.names[query[1]])
        for key, result in evaluation.results.items():
            records["summary"].append({"method": key, **result_figures(result)})
            records["precision-recall"] += [
                {"method": key, "recall": recall, "precision": precision}
                for recall, precision in zip(RECALL_LEVELS.tolist(), result.precision.tolist(), strict=True)
            ]
            records["classes"] += [
                {"method": key, "class": one.label, "queries": one.queries, **one.means}
                for one in evaluation.per_class(key)
            ]
            records["queries"] += [
                {"method": key, "query": corpus.names[row], "class": corpus.labels[row]}
                | {name: float(values[place]) for name, values in result.per_query.items()}
                for place, row in queries
            ]
        for first, second in itertools.permutations(evaluation.results, 2):
            for metric in METRICS:
                lead = evaluation.difference(first, second, metric.key)
                records["pairs"].append(
                    {"method": first, "against": second, "measure": metric.key, "difference": lead.mean}
                    | {"difference_low": lead.low, "difference_high": lead.high, "p": lead.p}
                )
        super().__init__(evaluation, dict(records))

    def table(self, metric: Metric) -> Table:
        head = [
            Cell("Method"),
            Cell(f"By {metric.label}", hover=[VERDICT_HELP]),
            *map(heading, METRICS),
            Cell("ms/query", hover=["Processor time to rank the whole collection once."]),
        ]
        rows = [
            [
                self._method_cell(record["method"]),
                verdict_cell(record, metric),
                *(figure_cell(record, one) for one in METRICS),
                Cell(f"{record['ms_per_query']:.2f}", record["ms_per_query"]),
            ]
            for record in self._ranked(metric)
        ]
        return Table(head, rows, f"{INTERVALS} Lower ANMRR is better.")

    def class_table(self, metric: Metric) -> Table:
        rows = []
        for records in zip(*(self._of_method("classes", key) for key in self.run.methods), strict=True):
            means = [record[metric.key] for record in records]
            best = max(means, key=lambda mean: metric.sign * mean)
            name, queries = printable(records[0]["class"]), records[0]["queries"]
            cells = [
                Cell(f"{mean:.3f}", mean, best=mean == best, shade=1 - mean if metric.sign < 0 else mean)
                for mean in means
            ]
            rows.append([Cell(name, hover=[name]), Cell(f"{queries:,}", queries), *cells])
        return Table(
            [Cell("Class"), Cell("Queries"), *map(self._method_cell, self.run.methods)], rows, metric.help
        )

    def pair_table(self, metric: Metric, *, best_only: bool = False) -> Table:
        """Every two methods once, the better one first."""
        ranked = self._ranked(metric)
        rows = []
        for first, second in itertools.combinations([record["method"] for record in ranked], 2):
            if not best_only or first == ranked[0]["method"]:
                lead = self.run.difference(first, second, metric.key)
                cells = [Cell(lead.signed_text, lead.mean, best=lead.clear), p_cell(lead.p)]
                rows.append([self._method_cell(first), self._method_cell(second), *cells])
        head = ["Method", "Against", f"Difference in {metric.label}", "p-value"]
        caption = "Paired on the same queries, with 95% intervals. p is not corrected for many comparisons."
        return Table(list(map(Cell, head)), rows, caption)

    def ranking_json(self, key: str, query: PathLike) -> Record:
        """One query's first results, and the relevant pictures that it missed."""
        ranking = self.run.ranking(key, query)
        return self._picture(ranking.query, "query") | {
            "results": [self._result(ranking, rank) for rank in _first_ranks(ranking)],
            "missed": [self._result(ranking, rank) for rank in ranking.missed_ranks.tolist()],
        }

    def ranking_table(self, key: str, query: PathLike) -> Table:
        ranking, rows = self.run.ranking(key, query), []
        missed, asked = set(ranking.missed_ranks.tolist()), self._picture(ranking.query, "query")
        for rank in sorted({*_first_ranks(ranking), *missed}):
            result = self._result(ranking, rank)
            verdict = "right, but missed" if rank in missed else "right" if result["right"] else "wrong"
            texts = (str(rank), ranking.score_text(rank), verdict, result["class"] or "", result["picture"])
            rows.append(list(map(Cell, texts)))
        head = list(map(Cell, ("Rank", "Score", "Verdict", "Class", "Picture")))
        return Table(head, rows, printable(f"What {key} ranked for {asked['query']} ({asked['class']})."))

    def worst_table(self, count: int) -> Table:
        rows = [
            [self._method_cell(key), Cell(one["query"]), Cell(f"{one[MAP.key]:.3f}", one[MAP.key])]
            for key in self.run.methods
            for one in self._worst(key, count)
        ]
        return Table([Cell("Method"), Cell("Query"), Cell("AP")], rows, "AP is a query’s average precision.")

    def plot(self, metric: Metric) -> Plot:
        series = []
        for key, method in self.run.methods.items():
            points = ((one["recall"], one["precision"]) for one in self._of_method("precision-recall", key))
            dots = [
                Dot(x, y, [full_title(method), f"Precision {y:.3f} at recall {x:.2f}"]) for x, y in points
            ]
            series.append((full_title(method), dots))
        return SeriesPlot("Precision against recall", "Recall", "Precision", series, whole_range=True)

    def json(self) -> dict[str, Record]:
        return {
            key: {
                **self._of_method("summary", key)[0],
                **self._about(method),
                "precision_recall": self._of_method("precision-recall", key),
                "per_class": self._of_method("classes", key),
                "worst_queries": self._worst(key, _WORST_IN_JSON),
                "pairs": self._of_method("pairs", key),
            }
            for key, method in self.run.methods.items()
        }

    def _picture(self, row: int, role: str) -> Record:
        return {role: self.run.corpus.names[row], "class": self.run.corpus.labels[row]}

    def _result(self, ranking: JudgedRanking, rank: int) -> Record:
        verdict = {"score": float(ranking.scores[rank - 1]), "right": bool(ranking.right[rank - 1])}
        return {"rank": rank} | self._picture(ranking.rows[rank - 1], "picture") | verdict

    def _ranked(self, metric: Metric) -> list[Record]:
        return sorted(self.records["summary"], key=lambda record: -metric.sign * record[metric.key])

    def _worst(self, key: str, count: int) -> list[Record]:
        by_name = {record["query"]: record for record in self._of_method("queries", key)}
        rows = self.run.queries[self.run.worst_queries(key, count)]
        return [by_name[self.run.corpus.names[row]] for row in rows]


def _first_ranks(ranking: JudgedRanking) -> range:
    """As far as a perfect ranking would reach."""
    return range(1, 1 + min(len(ranking.rows), max(len(ranking.ranks), _FEWEST_RESULTS)))


def result_figures(result: Result) -> Record:
    milliseconds = 1000 * result.seconds_per_query
    return {**result.means, "ms_per_query": milliseconds, **figures(result.standings)}


_CHANGE_NAMES = ["\n".join(change.label.rsplit(" ", 1)) for change in CHANGES]  # on two lines


class RobustnessReport(Report):
    metrics = ROBUSTNESS_METRICS

    def __init__(self, robustness: Robustness) -> None:
        records = [
            {"method": key, "change": change, **figures(standings)}
            for key, changes in robustness.standings.items()
            for change, standings in changes.items()
        ]
        super().__init__(robustness, {"robustness": records})

    def table(self, metric: Metric) -> Table:
        def cell(record: Record) -> Cell:
            own, lines = estimate(record, metric.key), standing_lines(record, metric)
            return Cell(f"{own.mean:.3f}", own.mean, lines, shade=1 - own.mean, terminal=own.text)

        rows = [
            [self._method_cell(key), *map(cell, self._of_method("robustness", key))]
            for key in self.run.methods
        ]
        return Table([Cell("Method"), *map(Cell, _CHANGE_NAMES)], rows, metric.help)

    def plot(self, metric: Metric) -> Plot:
        series = []
        for key, method in self.run.methods.items():
            records = enumerate(self._of_method("robustness", key))
            dots = [
                Dot.of(x, record, metric, [full_title(method), CHANGES[x].label]) for x, record in records
            ]
            series.append((full_title(method), dots))
        title = f"{metric.label}, with 95% intervals"
        return SeriesPlot(title, "Change to the query", metric.label, series, _CHANGE_NAMES, whole_range=True)

    def json(self) -> dict[str, Record]:
        return {
            key: self._about(method)
            | {"robustness": {record.pop("change"): record for record in self._of_method("robustness", key)}}
            for key, method in self.run.methods.items()
        }


# A grid's shades span at least this much, so that differences in the last digit stay pale.
_LEAST_SHADED_SPAN = 0.02


class SweepReport(Report):
    def __init__(self, sweep: Sweep) -> None:
        self._sweep, self._parameters = sweep, [axis.parameter for axis in sweep.axes]
        sweeps_reranking = any(parameter.name == "rerank" for parameter in self._parameters)
        self._title = sweep.method.label if sweeps_reranking else full_title(sweep.method)
        self._points: list[Record] = [
            {parameter.name: value for parameter, value in zip(self._parameters, point.values, strict=True)}
            | point.result.means
            | {"dropped_bins": point.dropped_bins, "occupied_bins": point.occupied_bins}
            | result_figures(point.result)
            for point in sweep.points
        ]
        super().__init__(sweep.evaluation, {"sweep": self._points})

    def table(self, metric: Metric) -> Table:
        has_bins = self._sweep.has_bins
        head = [Cell(one.label, hover=[one.help], terminal=one.name) for one in self._parameters]
        head += [
            heading(metric),
            Cell("Against the best"),
            Cell("p-value"),
            Cell("Verdict", hover=[VERDICT_HELP]),
        ]
        if has_bins:
            head.append(Cell("Bins dropped", hover=["Colors left out of the score, per picture."]))
        others = [one for one in self.metrics if one != metric]
        rows = []
        for record in self._points:
            values = [record[parameter.name] for parameter in self._parameters]
            lead = estimate(record, f"{metric.key}_vs_best")
            cells = [Cell(value_text(value), None if isinstance(value, str) else value) for value in values]
            cells += [figure_cell(record, metric), Cell(lead.signed_text, lead.mean)]
            cells += [p_cell(record[f"{metric.key}_vs_best_p"]), verdict_cell(record, metric)]
            if has_bins:
                cells.append(Cell(_dropped_text(record), record["dropped_bins"]))
            rows.append(cells + [Cell(f"{record[one.key]:.3f}", record[one.key]) for one in others])
        return Table([*head, *map(heading, others)], rows, f"{metric.help} {INTERVALS}")

    def plot(self, metric: Metric) -> Plot:
        title = f"{metric.label} of {self._title}"
        return self._line(title, metric) if len(self._parameters) == 1 else self._grid(title, metric)

    def json(self) -> dict[str, Record]:
        method, swept = self._sweep.method, [parameter.name for parameter in self._parameters]
        fixed = {name: value for name, value in method.settings.items() if name not in swept}
        return {
            method.name: self._about(method) | {"parameters": fixed, "swept": swept, "sweep": self._points}
        }

    def _line(self, title: str, metric: Metric) -> Plot:
        (axis,) = self._sweep.axes
        names = list(map(value_text, axis.values)) if isinstance(axis.values[0], bool | str) else []
        places = range(len(names)) if names else map(float, axis.values)
        points = zip(places, self._points, strict=True)
        dots = sorted(
            (Dot.of(x, one, metric, self._setting(one)) for x, one in points), key=lambda dot: dot.x
        )
        return SeriesPlot(
            f"{title}, with 95% intervals", axis.parameter.label, metric.label, [("", dots)], names
        )

    def _grid(self, title: str, metric: Metric) -> Plot:
        goodness = [metric.sign * record[metric.key] for record in self._points]
        span = max(max(goodness) - min(goodness), _LEAST_SHADED_SPAN)
        tiles = [
            Tile(
                f"{record[metric.key]:z.3f}",
                1 - (max(goodness) - good) / span,
                record[f"{metric.key}_verdict"] == BEST,
                [*self._setting(record), *standing_lines(record, metric)],
            )
            for record, good in zip(self._points, goodness, strict=True)
        ]
        rows, columns = (list(map(value_text, axis.values)) for axis in self._sweep.axes)
        down, across = self._parameters
        return GridPlot(f"{title}, with the best outlined", across.label, down.label, columns, rows, tiles)

    def _setting(self, record: Record) -> list[str]:
        lines = [f"{parameter.label}: {value_text(record[parameter.name])}" for parameter in self._parameters]
        if self._sweep.has_bins:
            lines.append(f"Bins dropped: {_dropped_text(record)}")
        return lines


def _dropped_text(record: Record) -> str:
    return f"{record['dropped_bins']:.1f} of {record['occupied_bins']:.1f}"
