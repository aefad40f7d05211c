"""Saving an experiment's tables, plot and rankings."""

import itertools
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from cdebrowser.evaluation import Evaluation, Report
from cdebrowser.evaluation.measures import Metric
from cdebrowser.evaluation.reports.quality import QualityReport
from cdebrowser.evaluation.trec import write_trec
from cdebrowser.gui.widgets import dialogs
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.export import write_file
from cdebrowser.progress import Task


class ExportMenu(QMenu):
    """Files are written by `runner`, whose result is the path that was saved."""

    def __init__(self, runner: Runner, parent: QWidget) -> None:
        super().__init__(parent)
        self._runner, self._owner = runner, parent
        runner.busy_changed.connect(self._enable)

    def offer(self, report: Report, metric: Metric) -> None:
        self.clear()
        for name in report.records:
            self.addAction(f"{name.capitalize()} as CSV…", partial(self._save_table, report, name))
        self.addAction("Everything as JSON…", partial(self._save_json, report))
        self.addSeparator()
        for ending in dialogs.FIGURES:
            self.addAction(f"Plot as {ending[1:].upper()}…", partial(self._save_plot, report, metric, ending))
        if isinstance(report, QualityReport):
            self.addSeparator()
            self.addAction("Rankings as TREC files…", partial(self._save_trec, report.run))
        self._enable()

    def _enable(self) -> None:
        """One export at a time: of several that wait, the runner would keep only the newest."""
        for action in self.actions():
            action.setEnabled(not self._runner.busy)

    def _save_table(self, report: Report, name: str) -> None:
        if path := dialogs.choose_target(self._owner, "Export table", f"{name}.csv", {".csv": "CSV table"}):
            self._write(path, lambda: write_file(path, report.csv_file(name)))

    def _save_json(self, report: Report) -> None:
        if path := dialogs.choose_target(self._owner, "Export results", "results.json", {".json": "JSON"}):
            self._write(path, lambda: write_file(path, report.json_file()))

    def _save_plot(self, report: Report, metric: Metric, ending: str) -> None:
        kinds = {ending: dialogs.FIGURES[ending]}
        if path := dialogs.choose_target(self._owner, "Export plot", f"plot{ending}", kinds):
            self._write(path, lambda: report.plot(metric).save(path))

    def _save_trec(self, evaluation: Evaluation) -> None:
        if parent := dialogs.choose_folder(self._owner, "Choose where to make a folder of TREC files"):
            self._runner.start(partial(_write_trec, evaluation, parent))

    def _write(self, path: Path, write: Callable[[], None]) -> None:
        def work(task: Task) -> Path:
            write()
            return path

        self._runner.start(work)


def _write_trec(evaluation: Evaluation, parent: Path, task: Task) -> Path:
    """Into a new folder, since no dialog has asked about replacing earlier files."""
    folders = (parent / (f"trec-{number}" if number > 1 else "trec") for number in itertools.count(1))
    folder = next(one for one in folders if not os.path.lexists(one))
    write_trec(evaluation, folder, task=task)
    return folder
