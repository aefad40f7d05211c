"""The report of a sweep."""

from cdebrowser.engine.core.parameters import value_text
from cdebrowser.evaluation.intervals import BEST
from cdebrowser.evaluation.measures import Metric
from cdebrowser.evaluation.reports import tables
from cdebrowser.evaluation.reports.plots import Dot, GridPlot, Plot, SeriesPlot, Tile
from cdebrowser.evaluation.reports.quality import result_figures
from cdebrowser.evaluation.reports.report import Report
from cdebrowser.evaluation.reports.tables import Cell, Record, Table
from cdebrowser.evaluation.sweeps import Sweep

# A grid's shades span at least this much, so that differences in the last digit stay pale.
_LEAST_SHADED_SPAN = 0.02


class SweepReport(Report):
    def __init__(self, sweep: Sweep) -> None:
        self._sweep, self._parameters = sweep, [axis.parameter for axis in sweep.axes]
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
            tables.heading(metric),
            Cell("Against the best"),
            Cell("p-value"),
            Cell("Verdict", hover=[tables.VERDICT_HELP]),
        ]
        head += [Cell("Bins dropped", hover=["Colors left out of the score, per picture."])] * has_bins
        others = [one for one in self.metrics if one != metric]
        rows = []
        for record in self._points:
            values = [record[parameter.name] for parameter in self._parameters]
            lead = tables.estimate(record, f"{metric.key}_vs_best")
            cells = [Cell(value_text(value), None if isinstance(value, str) else value) for value in values]
            cells += [tables.figure_cell(record, metric), Cell(lead.signed_text, lead.mean)]
            cells += [tables.p_cell(record[f"{metric.key}_vs_best_p"]), tables.verdict_cell(record, metric)]
            cells += [Cell(_dropped_text(record), record["dropped_bins"])] * has_bins
            rows.append(cells + [Cell(f"{record[one.key]:.3f}", record[one.key]) for one in others])
        return Table([*head, *map(tables.heading, others)], rows, f"{metric.help} {tables.INTERVALS}")

    def plot(self, metric: Metric) -> Plot:
        title = f"{metric.label} of {self._sweep.method.title}"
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
                [*self._setting(record), *tables.standing_lines(record, metric)],
            )
            for record, good in zip(self._points, goodness, strict=True)
        ]
        rows, columns = (list(map(value_text, axis.values)) for axis in self._sweep.axes)
        down, across = self._parameters
        return GridPlot(f"{title}, with the best outlined", across.label, down.label, columns, rows, tiles)

    def _setting(self, record: Record) -> list[str]:
        lines = [f"{parameter.label}: {value_text(record[parameter.name])}" for parameter in self._parameters]
        return lines + [f"Bins dropped: {_dropped_text(record)}"] * self._sweep.has_bins


def _dropped_text(record: Record) -> str:
    return f"{record['dropped_bins']:.1f} of {record['occupied_bins']:.1f}"
