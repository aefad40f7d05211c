"""What each experiment's table holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from cdebrowser.engine.core.parameters import value_text
from cdebrowser.evaluation import Evaluation, Robustness, Sweep
from cdebrowser.evaluation.edits import CHANGES
from cdebrowser.evaluation.intervals import BEST, Standing
from cdebrowser.evaluation.measures import MAP, METRICS, Metric
from cdebrowser.evaluation.outcomes import Outcome
from cdebrowser.library.paths import printable


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # to sort by
    hover: Sequence[str] = ()
    best: bool = False
    shade: float = 0  # from 0 to 1


@dataclass(frozen=True)
class Table:
    head: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    caption: str


CHANGE_NAMES = ["\n".join(change.label.rsplit(" ", 1)) for change in CHANGES]  # on two lines
_INTERVALS = "± is half the 95% bootstrap interval, and the best is bold."
_VERDICT_HELP = "“Behind” only where the 95% interval of the difference, on the same queries, leaves out 0."


def table_of(outcome: Outcome, metric: Metric) -> Table:
    if isinstance(outcome, Evaluation):
        return _summary(outcome)
    return _changes(outcome, metric) if isinstance(outcome, Robustness) else _settings(outcome, metric)


def class_table(evaluation: Evaluation, metric: Metric) -> Table:
    rows = []
    for results in zip(*map(evaluation.per_class, evaluation.results), strict=True):
        means = [one.means[metric.key] for one in results]
        best = max(means, key=lambda mean: metric.sign * mean)
        name, queries = printable(results[0].label), results[0].queries
        figures = [
            Cell(f"{mean:.3f}", mean, best=mean == best, shade=1 - mean if metric.lower_is_better else mean)
            for mean in means
        ]
        rows.append([Cell(name, hover=[name]), Cell(f"{queries:,}", queries), *figures])
    methods = [Cell(result.method.title) for result in evaluation.results.values()]
    return Table(
        [Cell("Class"), Cell("Queries"), *methods], rows, f"{metric.help} Each class’s best is bold."
    )


def standing_lines(standing: Standing) -> list[str]:
    figure = f"{standing.mean:.3f}, 95% interval {standing.low:.3f} to {standing.high:.3f}"
    if standing.verdict == BEST:
        return [figure, "The best"]
    return [figure, f"{standing.verdict.capitalize()} the best: {standing.difference.signed_text}"]


def _summary(evaluation: Evaluation) -> Table:
    head = [
        Cell("Method"),
        Cell("By mAP", hover=[_VERDICT_HELP]),
        *map(_heading, METRICS),
        Cell("ms/query", hover=["Processor time to rank the whole collection once."]),
    ]
    rows = [
        [
            Cell(result.method.title, hover=[result.method.title, result.method.summary]),
            _verdict(result.standings[MAP.key]),
            *map(_figure, result.standings.values()),
            Cell(f"{1000 * result.seconds_per_query:.2f}", result.seconds_per_query),
        ]
        for result in sorted(evaluation.results.values(), key=lambda result: -result.means[MAP.key])
    ]
    return Table(head, rows, f"{_INTERVALS} Lower ANMRR is better.")


def _changes(robustness: Robustness, metric: Metric) -> Table:
    head = [Cell("Method"), *map(Cell, CHANGE_NAMES)]
    rows = []
    for key, method in robustness.methods.items():
        found = [robustness.standings[key][change.key][metric.key] for change in CHANGES]
        figures = [
            Cell(f"{one.mean:.3f}", one.mean, standing_lines(one), shade=1 - one.mean) for one in found
        ]
        rows.append([Cell(method.title, hover=[method.title, method.summary]), *figures])
    return Table(head, rows, f"{metric.help} Shading marks the loss.")


def _settings(sweep: Sweep, metric: Metric) -> Table:
    head = [Cell(axis.parameter.label, hover=[axis.parameter.help]) for axis in sweep.axes]
    head += [_heading(metric), Cell("Against the best"), Cell("Verdict", hover=[_VERDICT_HELP])]
    head += [Cell("Bins dropped", hover=["Colors left out of the score, per picture."])] * sweep.has_bins
    rows = []
    for point in sweep.points:
        standing = point.result.standings[metric.key]
        cells = [Cell(value_text(value), None if isinstance(value, str) else value) for value in point.values]
        lead = standing.difference
        cells += [_figure(standing), Cell(lead.signed_text, lead.mean), _verdict(standing)]
        rows.append(cells + [Cell(point.dropped_text, point.dropped_bins)] * sweep.has_bins)
    return Table(head, rows, f"{metric.help} {_INTERVALS}")


def _heading(metric: Metric) -> Cell:
    return Cell(metric.label, hover=[metric.help])


def _figure(standing: Standing) -> Cell:
    return Cell(standing.text, standing.mean, standing_lines(standing), standing.verdict == BEST)


def _verdict(standing: Standing) -> Cell:
    return Cell(standing.verdict, hover=standing_lines(standing), best=standing.verdict == BEST)
