"""The report of the robustness test."""

from cdebrowser.evaluation.edits import CHANGES
from cdebrowser.evaluation.measures import Metric
from cdebrowser.evaluation.reports.plots import Dot, Plot, SeriesPlot
from cdebrowser.evaluation.reports.report import Report
from cdebrowser.evaluation.reports.tables import Cell, Record, Table, estimate, figures, standing_lines
from cdebrowser.evaluation.robustness import ROBUSTNESS_METRICS, Robustness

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
            dots = [Dot.of(x, record, metric, [method.title, CHANGES[x].label]) for x, record in records]
            series.append((method.title, dots))
        title = f"{metric.label}, with 95% intervals"
        return SeriesPlot(title, "Change to the query", metric.label, series, _CHANGE_NAMES, whole_range=True)

    def json(self) -> dict[str, Record]:
        return {
            key: self._about(method)
            | {"robustness": {record.pop("change"): record for record in self._of_method("robustness", key)}}
            for key, method in self.run.methods.items()
        }
