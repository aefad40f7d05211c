"""An experiment's report: its table and plot, and for labeled runs the classes and the worst queries."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QSizePolicy, QStackedWidget

from cdebrowser.evaluation import Report
from cdebrowser.evaluation.reports.quality import QualityReport
from cdebrowser.gui.lab.evaluate.export_menu import ExportMenu
from cdebrowser.gui.lab.evaluate.plot_view import PlotView
from cdebrowser.gui.lab.evaluate.table_view import TableView
from cdebrowser.gui.lab.evaluate.worst import WorstQueries
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, Choice, column, dropdown, label, row, surface
from cdebrowser.gui.widgets.jobs import Runner

_OVERVIEW, _CLASSES, _WORST = range(3)
_WORST_CAPTION = "The lowest average precision (AP) comes first. Click a picture to search with it."


class Results(QFrame):
    search_requested = Signal(object, object, object)  # as EvaluateView's

    def __init__(self, saver: Runner) -> None:
        super().__init__()
        self._report: Report | None = None
        self.tabs = Choice("Results", ["Overview", "By class", "Worst queries"], "tab")
        self.tabs.chosen.connect(self._turn_page)
        # What the page shows: a measure, or on the page of worst queries a method.
        self.subject, self._subject_label = QComboBox(), label(role="muted")
        self.subject.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.subject.setMaximumWidth(280)
        self.subject.currentIndexChanged.connect(self._fill_page)
        self.export_menu = ExportMenu(saver, self)
        export = dropdown("Export", self.export_menu, "export")

        self.table, self.classes, self.worst = TableView("Figures"), TableView("By class"), WorstQueries()
        self.table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.worst.chosen.connect(self._request_search)
        self.plot = PlotView()
        self._captions = [label(role="muted", wrap=True) for _ in range(3)]
        self._overview = column(self.table, self._captions[_OVERVIEW], gap=theme.TIGHT)
        self._overview.addSpacing(theme.GAP)
        self._overview.addWidget(self.plot, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(surface(self._overview))
        self._pages.addWidget(surface(column(self.classes, self._captions[_CLASSES])))
        self._pages.addWidget(surface(column(self.worst, self._captions[_WORST])))

        top = row(self.tabs, STRETCH, self._subject_label, self.subject, export)
        self.setLayout(column(top, self._pages))
        self.setContentsMargins(theme.MARGIN, theme.GAP, theme.MARGIN, theme.GAP)

    def show_report(self, report: Report) -> None:
        if report is self._report:
            return
        self._report, labeled = report, isinstance(report, QualityReport)
        for tab in self.tabs.buttons[_CLASSES:]:
            tab.setVisible(labeled)
        if not labeled:
            self.tabs.select(_OVERVIEW)
        self._turn_page()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.table.setMaximumHeight(int(self.height() * 0.36))  # the plot keeps the larger part

    def _turn_page(self) -> None:
        report, page = self._report, self.tabs.current
        assert report
        if isinstance(report, QualityReport) and page == _WORST:
            subject, choices = "Method", [result.method.title for result in report.run.results.values()]
        else:
            subject, choices = "Measure", [metric.label for metric in report.metrics]
        with QSignalBlocker(self.subject):
            earlier = self.subject.currentText()
            self.subject.clear()
            self.subject.addItems(choices)
            self.subject.setCurrentText(earlier)
        self.subject.setAccessibleName(subject)
        self._subject_label.setText(subject)
        for widget in (self._subject_label, self.subject):
            widget.setVisible(page != _OVERVIEW or not isinstance(report, QualityReport))
        self._pages.setCurrentIndex(page)
        self._fill_page()

    def _fill_page(self) -> None:
        report, page, chosen = self._report, self.tabs.current, self.subject.currentIndex()
        assert report
        metric = report.metrics[0 if page == _WORST else chosen]
        self.export_menu.offer(report, metric)
        if page == _OVERVIEW or not isinstance(report, QualityReport):
            table = report.table(metric)
            self.table.show_table(table)
            self.plot.show_plot(report.plot(metric))
            caption = table.caption
        elif page == _CLASSES:
            table = report.class_table(metric)
            self.classes.show_table(table)
            caption = table.caption
        else:
            self.worst.show_queries(report.run, list(report.run.results)[chosen])
            caption = _WORST_CAPTION
        self._captions[page].setText(caption)

    def _request_search(self, query: Path) -> None:
        assert isinstance(self._report, QualityReport)
        result = list(self._report.run.results.values())[self.subject.currentIndex()]
        self.search_requested.emit(query, result.method, self._report.run.corpus.collection.root)
