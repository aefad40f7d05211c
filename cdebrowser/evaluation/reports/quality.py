"""The report of the labeled experiment."""

from collections import defaultdict

from cdebrowser.evaluation.measures import MAP, METRICS, RECALL_LEVELS, Metric
from cdebrowser.evaluation.reports import tables
from cdebrowser.evaluation.reports.plots import Dot, Plot, SeriesPlot
from cdebrowser.evaluation.reports.report import Report
from cdebrowser.evaluation.reports.tables import Cell, Record, Table
from cdebrowser.evaluation.retrieval import Evaluation, Result
from cdebrowser.library.paths import printable

_WORST_IN_JSON = 20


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
        super().__init__(evaluation, dict(records))

    def table(self, metric: Metric) -> Table:
        head = [
            Cell("Method"),
            Cell("By mAP", hover=[tables.VERDICT_HELP]),
            *map(tables.heading, METRICS),
            Cell("ms/query", hover=["Processor time to rank the whole collection once."]),
        ]
        rows = [
            [
                self._method_cell(record["method"]),
                tables.verdict_cell(record, MAP),
                *(tables.figure_cell(record, one) for one in METRICS),
                Cell(f"{record['ms_per_query']:.2f}", record["ms_per_query"]),
            ]
            for record in sorted(self.records["summary"], key=lambda record: -record[MAP.key])
        ]
        return Table(head, rows, f"{tables.INTERVALS} Lower ANMRR is better.")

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
            dots = [Dot(x, y, [method.title, f"Precision {y:.3f} at recall {x:.2f}"]) for x, y in points]
            series.append((method.title, dots))
        return SeriesPlot("Precision against recall", "Recall", "Precision", series, whole_range=True)

    def json(self) -> dict[str, Record]:
        return {
            key: {
                **self._of_method("summary", key)[0],
                **self._about(method),
                "precision_recall": self._of_method("precision-recall", key),
                "per_class": self._of_method("classes", key),
                "worst_queries": self._worst(key, _WORST_IN_JSON),
            }
            for key, method in self.run.methods.items()
        }

    def _worst(self, key: str, count: int) -> list[Record]:
        by_name = {record["query"]: record for record in self._of_method("queries", key)}
        rows = self.run.queries[self.run.worst_queries(key, count)]
        return [by_name[self.run.corpus.names[row]] for row in rows]


def result_figures(result: Result) -> Record:
    milliseconds = 1000 * result.seconds_per_query
    return {**result.means, "ms_per_query": milliseconds, **tables.figures(result.standings)}
