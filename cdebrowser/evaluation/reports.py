"""The outcome of an experiment as files: tables for CSV, and JSON."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from cdebrowser.engine.core.contract import Method
from cdebrowser.errors import Error
from cdebrowser.evaluation.intervals import Standing
from cdebrowser.evaluation.measures import RECALL_LEVELS
from cdebrowser.evaluation.outcomes import Outcome
from cdebrowser.evaluation.retrieval import Evaluation, Result
from cdebrowser.evaluation.robustness import Robustness
from cdebrowser.evaluation.sweeps import Sweep
from cdebrowser.library.export import csv_text, write_file
from cdebrowser.library.paths import printable

Record: TypeAlias = dict[str, Any]

WORST_QUERIES = 20


def table_names(outcome: Outcome) -> list[str]:
    if isinstance(outcome, Evaluation):
        return ["summary", "precision-recall", "classes", "queries"]
    return ["sweep" if isinstance(outcome, Sweep) else "robustness"]


def tables_of(outcome: Outcome) -> dict[str, list[Record]]:
    """Each table by name, as rows with equal keys."""
    if isinstance(outcome, Sweep):
        return {"sweep": _sweep_rows(outcome)}
    if isinstance(outcome, Robustness):
        rows = [
            {"method": key, "change": change, **_figures(standings)}
            for key, changes in outcome.standings.items()
            for change, standings in changes.items()
        ]
        return {"robustness": rows}
    tables: dict[str, list[Record]] = {name: [] for name in table_names(outcome)}
    by_name = sorted(
        range(len(outcome.queries)), key=lambda place: outcome.corpus.names[outcome.queries[place]]
    )
    for key, result in outcome.results.items():
        parts = [_result_figures(result)], _curve_rows(result), _class_rows(outcome, key)
        for table, part in zip(tables.values(), [*parts, _query_rows(outcome, key, by_name)], strict=True):
            table += [{"method": key, **row} for row in part]
    return tables


def json_of(outcome: Outcome) -> dict[str, Record]:
    """An object for each method, under its name."""
    if isinstance(outcome, Sweep):
        swept = [axis.parameter.name for axis in outcome.axes]
        about = _about(outcome.evaluation, outcome.method)
        about["parameters"] = {
            name: value for name, value in about["parameters"].items() if name not in swept
        }
        return {outcome.method.name: {**about, "swept": swept, "sweep": _sweep_rows(outcome)}}
    if isinstance(outcome, Robustness):
        return {
            key: {
                **_about(outcome, outcome.methods[key]),
                "robustness": {change: _figures(standings) for change, standings in changes.items()},
            }
            for key, changes in outcome.standings.items()
        }
    return {
        key: {
            **_result_figures(result),
            **_about(outcome, result.method),
            "precision_recall": _curve_rows(result),
            "per_class": _class_rows(outcome, key),
            "worst_queries": _query_rows(outcome, key, outcome.worst_queries(key, WORST_QUERIES)),
        }
        for key, result in outcome.results.items()
    }


def as_json(outcome: Outcome) -> bytes:
    return json.dumps(json_of(outcome), indent=2).encode()


def as_csv(rows: Sequence[Record]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *(map(_cell, row.values()) for row in rows)])
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def export_all(outcome: Outcome, folder: Path) -> list[Path]:
    """results.json, and a CSV of each table."""
    make_folder(folder)
    files = {folder / f"{name}.csv": as_csv(rows) for name, rows in tables_of(outcome).items()}
    files[folder / "results.json"] = as_json(outcome)
    for path, content in files.items():
        write_file(path, content)
    return list(files)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"The folder “{printable(folder)}” could not be made: {error.strerror}.") from error


def _cell(value: object) -> object:
    return (
        csv_text(value) if isinstance(value, str) else round(value, 8) if isinstance(value, float) else value
    )


def _about(run: Evaluation | Robustness, method: Method) -> Record:
    return {
        "method": method.name,
        "parameters": method.settings,
        "pictures": len(run.corpus),
        "unreadable": len(run.corpus.failed),
        "queries": len(run.queries),
        "seed": run.seed,
    }


def _figures(standings: Mapping[str, Standing]) -> Record:
    """The means first, since they are what most readers of a table want."""
    figures: Record = {key: standing.mean for key, standing in standings.items()}
    for key, standing in standings.items():
        difference = standing.difference
        figures |= {
            f"{key}_low": standing.low,
            f"{key}_high": standing.high,
            f"{key}_vs_best": difference.mean,
        }
        figures |= {f"{key}_vs_best_low": difference.low, f"{key}_vs_best_high": difference.high}
        figures[f"{key}_verdict"] = standing.verdict
    return figures


def _result_figures(result: Result) -> Record:
    return {**result.means, "ms_per_query": 1000 * result.seconds_per_query, **_figures(result.standings)}


def _curve_rows(result: Result) -> list[Record]:
    points = zip(RECALL_LEVELS.tolist(), result.precision.tolist(), strict=True)
    return [{"recall": recall, "precision": precision} for recall, precision in points]


def _class_rows(evaluation: Evaluation, key: str) -> list[Record]:
    return [{"class": one.label, "queries": one.queries, **one.means} for one in evaluation.per_class(key)]


def _query_rows(evaluation: Evaluation, key: str, places: Sequence[int]) -> list[Record]:
    corpus, values = evaluation.corpus, evaluation.results[key].per_query
    return [
        {"query": corpus.names[row], "class": corpus.labels[row]}
        | {name: float(column[place]) for name, column in values.items()}
        for place, row in zip(places, evaluation.queries[list(places)], strict=True)
    ]


def _sweep_rows(sweep: Sweep) -> list[Record]:
    return [
        {axis.parameter.name: value for axis, value in zip(sweep.axes, point.values, strict=True)}
        | point.result.means
        | {"dropped_bins": point.dropped_bins, "occupied_bins": point.occupied_bins}
        | _result_figures(point.result)
        for point in sweep.points
    ]
