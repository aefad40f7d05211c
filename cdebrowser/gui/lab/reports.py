"""An experiment's report in the window: its tables and plot, the worst queries, and its exports."""

import itertools
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QMenu, QSizePolicy, QStackedWidget, QWidget

from cdebrowser.evaluation import Evaluation, Report, write_scores, write_trec, write_vectors
from cdebrowser.evaluation.measures import Metric
from cdebrowser.evaluation.naming import file_stem, full_title
from cdebrowser.evaluation.reports import tables
from cdebrowser.evaluation.reports.experiments import QualityReport
from cdebrowser.evaluation.reports.plots import Plot, Rendering, Style
from cdebrowser.evaluation.reports.tables import Cell
from cdebrowser.gui.context import Context
from cdebrowser.gui.lab.failures import FailuresView
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.charts import CENTER, LEFT, RIGHT, Chart, draw_text
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Choice,
    button,
    column,
    dropdown,
    label,
    literal,
    row,
    surface,
    tooltip,
)
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.page import PictureView
from cdebrowser.gui.widgets.table import Column, Index, Role, Table, TableModel
from cdebrowser.library.disk.atomic import write_file
from cdebrowser.library.disk.paths import natural_key, printable
from cdebrowser.progress import Task
from cdebrowser.wording import plural

_OVERVIEW, _PAIRS, _CLASSES, _FAILURES = range(4)
_MOST_LISTED = 12  # files that could not be read
_TABLE_SHARE = 0.36  # of the height, so that the plot keeps the larger part
_MOST_MEASURED = 200  # rows that set the columns' widths
_HOVER_REACH = 40  # pixels
_KINDS = {".csv": "CSV table", ".json": "JSON", ".npz": "NumPy arrays", **dialogs.FIGURES}


class ReportView(QFrame):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.report: Report | None = None
        self._chosen: dict[str, str] = {}  # the last measure and method
        self.tabs = Choice("Results", ["Overview", "Pairs", "By class", "Failures"])
        self.tabs.chosen.connect(self._turn_page)
        self.subject, self._subject_label = QComboBox(), label(role="muted")  # a measure, or a method
        self.subject.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.subject.setMaximumWidth(280)
        self.subject.currentTextChanged.connect(self._choose_subject)
        self.notes_button = button("", self._tell_notes, "quiet")
        self.export_menu = ExportMenu(context, self)
        self.paper_caption, self._caption = label(wrap=True), label(role="muted", wrap=True)

        self.table, self.plot, self.failures = ReportTable("Figures"), PlotView(), FailuresView(context)
        self.failures.changed.connect(self.changed)
        self.table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        figures = column(self.table, self._caption, self.plot, STRETCH, gap=theme.TIGHT)
        figures.setStretchFactor(self.plot, 1000)
        self._pages = QStackedWidget()
        self._pages.addWidget(surface(figures))
        self._pages.addWidget(self.failures)
        export = dropdown("Export", self.export_menu, "export")
        top = row(self.tabs, STRETCH, self.notes_button, self._subject_label, self.subject, export)
        self.setLayout(column(self.paper_caption, top, self._pages))
        self.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, theme.GAP)

    @property
    def view(self) -> PictureView | None:
        return self.failures.front if self.tabs.current == _FAILURES else None

    def show_report(self, report: Report, paper_caption: str) -> None:
        if report is self.report:
            return
        self.report, labeled = report, isinstance(report, QualityReport)
        self.paper_caption.setText(paper_caption)
        self.paper_caption.setVisible(bool(paper_caption))
        self.tabs.setVisible(labeled)
        self.tabs.buttons[_PAIRS].setVisible("pairs" in report.records)
        if not labeled or self.tabs.buttons[self.tabs.current].isHidden():
            self.tabs.select(_OVERVIEW)
        failed, notes = len(report.run.corpus.failed), len(report.notes)
        parts = [f"{failed:,} could not be read"] if failed else []
        if notes:
            parts.append(plural(notes, "note"))
        self.notes_button.setText(f"{', '.join(parts)}…")
        self.notes_button.setVisible(bool(parts))
        self._turn_page()

    def show_overview(self, metric: Metric) -> None:
        self.tabs.select(_OVERVIEW)
        self._chosen["Measure"] = metric.label
        if self.report:
            self._turn_page()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_table()

    def _fit_table(self) -> None:
        self.table.setMaximumHeight(int(self.height() * (1 if self.plot.isHidden() else _TABLE_SHARE)))

    def _turn_page(self) -> None:
        report, page = self.report, self.tabs.current
        assert report
        if page == _FAILURES:
            subject, choices = "Method", [full_title(method) for method in report.run.methods.values()]
        else:
            subject, choices = "Measure", [metric.label for metric in report.metrics]
        with QSignalBlocker(self.subject):
            self.subject.clear()
            self.subject.addItems(choices)
            self.subject.setCurrentText(self._chosen.get(subject, ""))
        self.subject.setAccessibleName(subject)
        self._subject_label.setText(subject)
        self._pages.setCurrentIndex(1 if page == _FAILURES else 0)
        self.plot.setVisible(page == _OVERVIEW)
        self._fit_table()
        self._fill_page()
        self.changed.emit()

    def _choose_subject(self, text: str) -> None:
        self._chosen[self.subject.accessibleName()] = text
        self._fill_page()

    def _fill_page(self) -> None:
        report, page, chosen = self.report, self.tabs.current, self.subject.currentIndex()
        assert report
        metric = report.metrics[0 if page == _FAILURES else chosen]
        self.export_menu.offer(report, metric)
        if page == _OVERVIEW or not isinstance(report, QualityReport):
            table = report.table(metric)
            self.plot.show_plot(report.plot(metric))
        elif page == _FAILURES:
            self.failures.show_queries(report.run, list(report.run.results)[chosen])
            return
        else:
            table = report.pair_table(metric) if page == _PAIRS else report.class_table(metric)
        self.table.show_table(table)
        self._caption.setText(table.caption)

    def _tell_notes(self) -> None:
        assert self.report
        corpus, lines = self.report.run.corpus, list(self.report.notes)
        for failure in corpus.failed[:_MOST_LISTED]:
            lines.append(f"{corpus.collection.name_of(failure.path)}: {failure.reason}")
        if len(corpus.failed) > _MOST_LISTED:
            lines.append("…and more, which the command “cdebrowser evaluate” lists.")
        dialogs.tell(self, "About this collection", "\n".join(map(printable, lines)))


class _ReportModel(TableModel[Sequence[Cell]]):
    def __init__(self) -> None:
        super().__init__([], lambda row: [cell.text for cell in row])
        self.head: Sequence[Cell] = ()
        self.name_columns = 1  # how many at the left hold names and not figures

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        cell = self.rows[index.row()][index.column()]
        return cell.text if role == Role.DisplayRole else self._style(cell, index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role == Role.DisplayRole or section >= len(self.head):
            return super().headerData(section, orientation, role)
        return self._style(self.head[section], section, role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.head):
            self.layoutAboutToBeChanged.emit()
            self.rows = sorted(
                self.rows,
                key=lambda row: (row[column].value or 0, natural_key(row[column].text.encode())),
                reverse=order == Qt.SortOrder.DescendingOrder,
            )
            self.layoutChanged.emit()

    def _style(self, cell: Cell, column: int, role: int) -> object:
        match role:
            case Role.ToolTipRole if cell.hover:
                return tooltip(*cell.hover)
            case Role.AccessibleDescriptionRole:
                return ". ".join(cell.hover)
            case Role.FontRole if cell.best:
                return theme.font(bold=True)
            case Role.BackgroundRole if cell.shade:
                return theme.faded(theme.colors().accent, 0.35 * cell.shade)
            case Role.TextAlignmentRole:
                return LEFT if column < self.name_columns else RIGHT
        return None


class ReportTable(Table[Sequence[Cell]]):
    """Asks for the height of its rows."""

    def __init__(self, name: str) -> None:
        self._report = _ReportModel()
        super().__init__(name, self._report)
        self.setSelectionMode(Table.SelectionMode.ExtendedSelection)
        self.setSortingEnabled(True)

    def show_table(self, table: tables.Table) -> None:
        self.header().setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        self.ensurePolished()
        width_of = QFontMetrics(theme.font(bold=True)).horizontalAdvance
        columns, with_figures = [], []
        for place, title in enumerate(table.head):
            cells = [row[place] for row in table.rows[:_MOST_MEASURED]]
            widest = max((cell.text for cell in cells), key=width_of, default="")
            columns.append(Column(title.text, f"{widest}  ", share=1))  # the spaces are room for bold type
            if place and any(cell.value is not None for cell in cells):
                with_figures.append(place)
        self._report.head, self._report.name_columns = table.head, min(with_figures, default=1)
        self.show_rows(table.rows, -1, columns)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        rows = max(0, self.sizeHintForRow(0)) * len(self._report.rows)
        bars = self.header().sizeHint().height() + self.horizontalScrollBar().sizeHint().height()
        return QSize(sum(self.least_widths(folded=False)), rows + bars)


class PlotView(Chart):
    def __init__(self) -> None:
        super().__init__("Plot")
        self.plot: Plot | None = None
        self.rendering: Rendering | None = None
        self._image = QImage()
        self._asked: object = None
        self._waiting_text = ""
        self._jobs: Jobs[Rendering] = Jobs(self)
        self._jobs.failed.connect(self._say)
        self._jobs.succeeded.connect(self._keep)
        self.setMinimumHeight(220)

    def show_plot(self, plot: Plot) -> None:
        self.plot, self.rendering = plot, None
        self._jobs.cancel()
        self._asked = None
        self.setAccessibleName(plot.title)
        self._say("Drawing…")

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors, plot = theme.colors(), self.plot
        series = [color.name() for color in colors.series]
        font = self.fontInfo().family()
        style = Style(colors.panel.name(), colors.text.name(), colors.line.name(), series, font)
        asked = (self.width(), self.height(), self.devicePixelRatioF(), style)
        if plot and asked != self._asked:
            self._asked = asked
            self._jobs.start(lambda task: plot.render(*asked))
        if self.rendering:
            painter.drawImage(area, self._image)
        else:
            draw_text(painter, area, self._waiting_text, colors.muted, CENTER)

    def hover_lines(self, point: QPointF) -> Sequence[str]:
        if not self.rendering:
            return ()
        distances = np.hypot(*(self.rendering.places - (point.x(), point.y())).T)
        return self.rendering.hovers[int(distances.argmin())] if distances.min() < _HOVER_REACH else ()

    def _say(self, text: str) -> None:
        self._waiting_text = text
        self.update()

    def _keep(self, rendering: Rendering) -> None:
        self.rendering, self._image = rendering, to_image(rendering.pixels)
        self.update()


class ExportMenu(QMenu):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self._context = context
        self._jobs: Jobs[Path] = Jobs(self, saves_files=True)
        self._jobs.succeeded.connect(self._report_saved)
        context.status.add_progress(self._jobs)
        self._by_method = {
            ("scores", write_scores): QMenu("Score matrix", self),
            ("vectors", write_vectors): QMenu("Vectors", self),
        }

    def offer(self, report: Report, metric: Metric) -> None:
        self.clear()
        for name in report.records:
            self._add(
                self, f"{name.capitalize()} as CSV…", f"{name}.csv", partial(_write_table, report, name)
            )
        self._add(
            self,
            "Everything as JSON…",
            "results.json",
            lambda path, task: write_file(path, report.json_file()),
        )
        self.addSeparator()
        for ending in dialogs.FIGURES:
            text = f"Plot as {ending.removeprefix('.').upper()}…"
            self._add(self, text, f"plot{ending}", lambda path, task: report.plot(metric).save(path))
        if isinstance(report, QualityReport):
            self.addSeparator()
            self.addAction("Rankings as TREC files…", partial(self._save_trec, report.run))
            for (kind, write), menu in self._by_method.items():
                menu.clear()
                self.addMenu(menu)
                for key, method in report.run.methods.items():
                    text = f"{literal(full_title(method))}…"
                    self._add(menu, text, f"{file_stem(key)}.{kind}.npz", partial(write, report.run, key))

    def _add(self, menu: QMenu, text: str, name: str, write: Callable[[Path, Task], None]) -> None:
        def work(path: Path, task: Task) -> Path:
            write(path, task)
            return path

        def save() -> None:
            ending = Path(name).suffix
            if path := dialogs.choose_target(self._context.window, "Export", name, {ending: _KINDS[ending]}):
                self._jobs.queue(partial(work, path))

        menu.addAction(text, save)

    def _save_trec(self, evaluation: Evaluation) -> None:
        if parent := dialogs.choose_folder(
            self._context.window, "Choose where to make a folder of TREC files"
        ):
            self._jobs.queue(partial(_write_trec, evaluation, parent))

    def _report_saved(self, path: Path) -> None:
        self._context.status.flash(f"Saved {printable(path)}")


def _write_table(report: Report, name: str, path: Path, task: Task) -> None:
    write_file(path, report.csv_file(name))


def _write_trec(evaluation: Evaluation, parent: Path, task: Task) -> Path:
    """Into a new folder, since no dialog has asked about replacing earlier files."""
    folders = (parent / (f"trec-{number}" if number > 1 else "trec") for number in itertools.count(1))
    folder = next(one for one in folders if not os.path.lexists(one))
    write_trec(evaluation, folder, task=task)
    return folder
