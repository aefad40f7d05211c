"""Each experiment's plot, for the view and for files."""

import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication

from cdebrowser.engine.core.parameters import value_text
from cdebrowser.evaluation import Evaluation, Robustness, Sweep
from cdebrowser.evaluation.edits import CHANGES
from cdebrowser.evaluation.intervals import BEST, Standing
from cdebrowser.evaluation.measures import RECALL_LEVELS, Metric
from cdebrowser.evaluation.outcomes import Outcome, metrics_of
from cdebrowser.evaluation.sweeps import Point
from cdebrowser.gui.lab.evaluate.plots import Dot, GridPlot, Plot, SeriesPlot, Tile
from cdebrowser.gui.lab.evaluate.tables import CHANGE_NAMES, standing_lines
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.figures import figure_bytes
from cdebrowser.library.export import write_file

_SAVED_SIZE = (900, 560)
# A grid's shades span at least this much, so that differences in the last digit stay pale.
_LEAST_SHADED_SPAN = 0.02


def plot_of(outcome: Outcome, metric: Metric) -> Plot:
    if isinstance(outcome, Evaluation):
        return _curves(outcome)
    if isinstance(outcome, Robustness):
        return _changes(outcome, metric)
    return _sweep_line(outcome, metric) if len(outcome.axes) == 1 else _sweep_grid(outcome, metric)


def plot_bytes(outcome: Outcome, metric: Metric, path: Path) -> bytes:
    """As PNG or SVG, by the path's ending, and at one size whatever the window's."""
    plot = plot_of(outcome, metric)
    plot.resize(*_SAVED_SIZE)
    return figure_bytes(plot, svg=path.suffix.lower() == ".svg")


def save_plot(outcome: Outcome, path: Path) -> None:
    """For the command line: needs no display."""
    if not QApplication.instance():
        QApplication(["cdebrowser", "-platform", "offscreen"] if sys.platform == "linux" else [])
        theme.apply(dark=False)
    write_file(path, plot_bytes(outcome, metrics_of(outcome)[0], path))


def _curves(evaluation: Evaluation) -> Plot:
    series = []
    for result in evaluation.results.values():
        name, points = result.method.title, zip(RECALL_LEVELS, result.precision, strict=True)
        series.append((name, [Dot(x, y, [name, f"Precision {y:.3f} at recall {x:.2f}"]) for x, y in points]))
    return SeriesPlot("Precision against recall", "Recall", "Precision", series, whole_range=True)


def _changes(robustness: Robustness, metric: Metric) -> Plot:
    series = []
    for key, method in robustness.methods.items():
        name, found = method.title, robustness.standings[key]
        dots = [
            _dot(place, found[change.key][metric.key], [name, change.label])
            for place, change in enumerate(CHANGES)
        ]
        series.append((name, dots))
    title = f"{metric.label}, with 95% intervals"
    return SeriesPlot(title, "Change to the query", metric.label, series, CHANGE_NAMES, whole_range=True)


def _sweep_line(sweep: Sweep, metric: Metric) -> Plot:
    (axis,) = sweep.axes
    names = list(map(value_text, axis.values)) if isinstance(axis.values[0], bool | str) else []
    places = range(len(names)) if names else map(float, axis.values)
    dots = [
        _dot(x, point.result.standings[metric.key], _setting_lines(sweep, point))
        for x, point in zip(places, sweep.points, strict=True)
    ]
    title = f"{metric.label} of {sweep.method.title}, with 95% intervals"
    series = [("", sorted(dots, key=lambda dot: dot.x))]
    return SeriesPlot(title, axis.parameter.label, metric.label, series, names)


def _sweep_grid(sweep: Sweep, metric: Metric) -> Plot:
    down, across = sweep.axes
    goodness = [metric.sign * point.result.means[metric.key] for point in sweep.points]
    best = max(goodness)
    span = max(best - min(goodness), _LEAST_SHADED_SPAN)
    tiles = {}
    for place, point in enumerate(sweep.points):
        standing = point.result.standings[metric.key]
        tiles[divmod(place, len(across.values))] = Tile(
            f"{standing.mean:z.3f}",
            1 - (best - goodness[place]) / span,
            standing.verdict == BEST,
            [*_setting_lines(sweep, point), *standing_lines(standing)],
        )
    title = f"{metric.label} of {sweep.method.title}, with the best outlined"
    columns, rows = (list(map(value_text, axis.values)) for axis in (across, down))
    return GridPlot(title, across.parameter.label, down.parameter.label, columns, rows, tiles)


def _dot(x: float, standing: Standing, names: Sequence[str]) -> Dot:
    return Dot(x, standing.mean, [*names, *standing_lines(standing)], (standing.low, standing.high))


def _setting_lines(sweep: Sweep, point: Point) -> list[str]:
    values = zip(sweep.axes, point.values, strict=True)
    lines = [f"{axis.parameter.label}: {value_text(value)}" for axis, value in values]
    return [*lines, f"Bins dropped: {point.dropped_text}"] if sweep.has_bins else lines
