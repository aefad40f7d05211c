"""What the reports of all experiments have in common."""

import csv
import io
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from cdebrowser.engine.core.contract import Method
from cdebrowser.errors import Error
from cdebrowser.evaluation.measures import METRICS, Metric
from cdebrowser.evaluation.naming import full_title
from cdebrowser.evaluation.reports.plots import Plot
from cdebrowser.evaluation.reports.tables import Cell, Record, Table
from cdebrowser.evaluation.retrieval import Evaluation
from cdebrowser.evaluation.robustness import Robustness
from cdebrowser.library.disk.atomic import write_file
from cdebrowser.library.disk.paths import PathLike, printable
from cdebrowser.library.export import csv_text
from cdebrowser.wording import plural


class Report(ABC):
    """`records` holds every figure once, by the name of its CSV. Tables, plots and JSON are views of it."""

    metrics: ClassVar[Sequence[Metric]] = METRICS  # the main one comes first

    def __init__(self, run: Evaluation | Robustness, records: Mapping[str, list[Record]]) -> None:
        self.run, self.records = run, records

    @abstractmethod
    def table(self, metric: Metric) -> Table: ...

    @abstractmethod
    def plot(self, metric: Metric) -> Plot: ...

    @abstractmethod
    def json(self) -> dict[str, Record]:
        """An object for each method, under its name."""

    @property
    def scope(self) -> str:
        """Such as `1,000 pictures, 10 classes, 50 queries, seed 0, no re-ranking`."""
        run = self.run
        parts = [plural(run.corpus.picture_count, "picture")]
        if run.corpus.database_size < run.corpus.picture_count:
            parts.append(f"{run.corpus.database_size:,} in the database")
        if isinstance(run, Evaluation) and not run.corpus.judged:
            parts.append(plural(len(run.corpus.class_labels), "class", "classes"))
        parts += [plural(len(run.queries), "query", "queries"), f"seed {run.seed}"]
        reranked = {method.rerank for method in run.methods.values()}
        if len(reranked) > 1:
            return ", ".join([*parts, "only some re-ranked"])
        return ", ".join([*parts, "re-ranked" if any(reranked) else "no re-ranking"])

    @property
    def notes(self) -> list[str]:
        """What the user should know about how the collection was read, apart from its failed files."""
        return self.run.corpus.notes if isinstance(self.run, Evaluation) else []

    def json_file(self) -> bytes:
        return json.dumps(self.json(), indent=2).encode()

    def csv_file(self, name: str) -> bytes:
        text, rows, methods = io.StringIO(), self.records[name], self.run.methods
        if "method" in rows[0]:
            rows = [row | {"rerank": methods[row["method"]].rerank} for row in rows]
        csv.writer(text).writerows([rows[0], *(map(_csv_cell, row.values()) for row in rows)])
        return text.getvalue().encode("utf-8-sig", "backslashreplace")

    def export(self, folder: PathLike) -> list[Path]:
        """results.json, and a CSV of each table."""
        folder = make_folder(folder)
        files = {folder / f"{name}.csv": self.csv_file(name) for name in self.records}
        files[folder / "results.json"] = self.json_file()
        for path, content in files.items():
            write_file(path, content)
        return list(files)

    def _of_method(self, name: str, key: str) -> list[Record]:
        rows = (row for row in self.records.get(name, ()) if row["method"] == key)
        return [{field: value for field, value in row.items() if field != "method"} for row in rows]

    def _method_cell(self, key: str) -> Cell:
        method = self.run.methods[key]
        title = full_title(method)
        return Cell(
            title, hover=[title, method.summary], terminal=f"{key} (re-ranked)" if method.rerank else key
        )

    def _about(self, method: Method) -> Record:
        return {
            "method": method.name,
            "parameters": method.settings,
            "pictures": self.run.corpus.picture_count,
            "database": self.run.corpus.database_size,
            "unreadable": len(self.run.corpus.failed),
            "queries": len(self.run.queries),
            "seed": self.run.seed,
        }


def make_folder(path: PathLike) -> Path:
    folder = Path(os.fsdecode(path))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"The folder “{printable(folder)}” could not be made: {error.strerror}.") from error
    return folder


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return csv_text(value)
    return round(value, 8) if isinstance(value, float) else value
