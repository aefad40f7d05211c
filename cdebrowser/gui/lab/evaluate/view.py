"""Opens a collection, runs experiments on it in the background, and shows how things stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QWidget

from cdebrowser.errors import Error
from cdebrowser.evaluation import Collection, DescriptorMemory, Outcome, Report, open_collection, report_of
from cdebrowser.evaluation.collection import require_classes
from cdebrowser.gui.lab.evaluate.controls import ROBUSTNESS, Controls, Experiment
from cdebrowser.gui.lab.evaluate.results import Results
from cdebrowser.gui.lab.evaluate.status import StatusLine
from cdebrowser.gui.widgets import desktop, dialogs
from cdebrowser.gui.widgets.controls import STRETCH, Placeholder, button, column, row, surface
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.paths import printable
from cdebrowser.library.wording import plural
from cdebrowser.progress import Task

_INVITATION = (
    "Measure how well each method finds pictures",
    "Choose or drop a folder whose subfolders are the classes, such as buses/ and horses/, or a CSV of file "
    "and label. Any folder will do for the robustness test. Your library stays as it is.",
)
_MOST_SUGGESTED = 4  # as buttons; the menu lists all


@dataclass(frozen=True)
class _Survey:
    """What listing a collection showed."""

    pictures: int
    classes: int
    class_fault: str | None

    @property
    def text(self) -> str:
        return f"{plural(self.pictures, 'picture')}, {plural(self.classes, 'class', 'classes')}"


class EvaluateView(QWidget):
    search_requested = Signal(object, object, object)  # the query's Path, the Method, the collection's root

    def __init__(self) -> None:
        super().__init__()
        self._source: Path | None = None
        self._survey: _Survey | None = None
        self._memory = DescriptorMemory()
        self._reports: dict[Experiment, Report] = {}
        self._running: Experiment | None = None
        self._failure: str | None = None
        self._runner, self._saver = Runner(self), Runner(self)
        self._runner.succeeded.connect(self._keep)
        self._runner.failed.connect(self._fail)
        self._runner.busy_changed.connect(self._refresh)

        self._sources = QMenu(self)
        self.controls, self.results = Controls(self._sources), Results(self._saver)
        self.controls.run_requested.connect(self.run)
        self.controls.experiment_changed.connect(self._turn_to_experiment)
        self.results.search_requested.connect(self.search_requested)
        self.status = StatusLine(self._runner, self._saver)

        self._run_button = button("Run", self.run, "primary")
        self._robustness_button = button("Test robustness instead", partial(self.controls.select, ROBUSTNESS))
        self._choosers = [
            button("Choose a folder…", self._choose_folder, "primary"),
            button("Open a CSV…", self._choose_list),
        ]
        self.placeholder = Placeholder(buttons=[self._run_button, *self._choosers, self._robustness_button])
        self._folders: list[Path] | None = None
        self._suggested: list[QPushButton] = []
        self._suggestions = surface(column(gap=0))
        self.placeholder.content.addLayout(row(STRETCH, self._suggestions, STRETCH))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.placeholder)
        self._pages.addWidget(self.results)

        self.setAcceptDrops(True)
        main = column(self._pages, self.status, gap=0)
        main.setStretchFactor(self._pages, 1)
        self.placeholder.setProperty("surface", "panel")
        panels = row(self.controls, surface(main, "panel"), gap=2)
        self.setLayout(row(surface(panels, "canvas")))
        self.suggest_folders([])
        self._refresh()

    def suggest_folders(self, folders: Sequence[Path]) -> None:
        """Offer the library's folders as collections."""
        if self._folders == list(folders):
            return  # rebuilding would take a button from under the pointer
        self._folders = list(folders)
        self._sources.clear()
        self._sources.addAction("Folder…", self._choose_folder)
        self._sources.addAction("CSV of file and label…", self._choose_list)
        self._sources.addSeparator()
        for old in self._suggested:
            old.hide()
            old.deleteLater()
        self._suggested, layout = [], self._suggestions.layout()
        assert layout
        for folder in folders:
            name = self.fontMetrics().elidedText(
                printable(folder.name or folder), Qt.TextElideMode.ElideMiddle, 300
            )
            text, choose = f"Use “{name.replace('&', '&&')}”", partial(self.open_collection, folder)
            self._sources.addAction(text, choose)
            if len(self._suggested) < _MOST_SUGGESTED:
                self._suggested.append(button(f"{text} from your library", choose, "quiet", str(folder)))
                layout.addWidget(self._suggested[-1])
                self._suggested[-1].show()

    def open_collection(self, path: Path) -> None:
        """A folder or a CSV. It is listed now, and its pictures are read when an experiment runs."""
        self._source, self._survey, self._memory = Path(path), None, DescriptorMemory()
        self._reports.clear()
        self.controls.name.show_text(self._source.name or self._source, self._source)
        self._start(None, partial(_survey_of, self._source))

    def run(self) -> None:
        """Run the chosen experiment, or first ask for a collection."""
        if not self._source:
            self._choose_folder()
        elif self.controls.run_button.isEnabled():
            work = partial(_measure, self.controls.plan(), self._source, self._memory)
            self._start(self.controls.experiment, work)

    def shut_down(self) -> None:
        self._runner.shut_down()
        self._saver.shut_down()
        self.results.worst.shut_down()
        self.results.plot.shut_down()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if len(desktop.files_in(event.mimeData())) == 1:
            desktop.accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        desktop.accept_as_copy(event)
        self.open_collection(desktop.files_in(event.mimeData())[0])

    def _choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "Choose a folder whose subfolders are the classes"):
            self.open_collection(folder)

    def _choose_list(self) -> None:
        kinds = "Lists (*.csv *.tsv *.txt);;All files (*)"
        if paths := dialogs.choose_files(self, "Open a CSV of file and label", kinds):
            self.open_collection(paths[0])

    def _start(self, experiment: Experiment | None, work: Callable[[Task], object]) -> None:
        self._running, self._failure = experiment, None
        self._runner.start(work)
        self._refresh()

    def _keep(self, found: tuple[_Survey, Report | None]) -> None:
        self._survey, report = found
        if report and self._running:
            self._reports[self._running] = report
        else:
            self.controls.suggest_sample(self._survey.pictures)
        self._refresh()

    def _fail(self, message: str) -> None:
        self._failure = message
        self._refresh()

    def _turn_to_experiment(self) -> None:
        if self._survey:
            self._failure = None
        self._refresh()

    def _refresh(self) -> None:
        survey, experiment = self._survey, self.controls.experiment
        self.controls.size_text.show_text(survey.text if survey else "")
        working = self._runner.busy and self._running in (None, experiment)
        report = None if working or self._failure else self._reports.get(experiment)
        self.status.describe(report)
        self._pages.setCurrentWidget(self.results if report else self.placeholder)
        if report:
            self.results.show_report(report)
        elif working:
            self._say("Measuring…" if self._running else "Finding pictures…", experiment.explanation, [])
        elif self._failure:
            self._say("This collection could not be evaluated", self._failure, self._choosers)
        elif not self._source:
            self._say(*_INVITATION, self._choosers)
        elif survey and survey.class_fault and (experiment.needs_classes or survey.pictures < 2):
            other = [self._robustness_button] if survey.pictures >= 2 else []
            self._say("No usable classes", survey.class_fault, [*self._choosers, *other])
        else:
            self._say(experiment.question, experiment.explanation, [self._run_button])

    def _say(self, title: str, text: str, buttons: Sequence[QPushButton]) -> None:
        self.placeholder.say(title, text)
        for one in (self._run_button, *self._choosers, self._robustness_button):
            one.setVisible(one in buttons)
        self._suggestions.setVisible(self._choosers[0] in buttons)


def _survey_of(source: Path, task: Task) -> tuple[_Survey, None]:
    return _surveyed(open_collection(source, task)), None


def _measure(
    plan: Callable[..., Outcome], source: Path, memory: DescriptorMemory, task: Task
) -> tuple[_Survey, Report]:
    """Lists the collection anew, since the user may have sorted it meanwhile."""
    collection = open_collection(source, task)
    return _surveyed(collection), report_of(plan(collection, memory=memory, task=task))


def _surveyed(collection: Collection) -> _Survey:
    labels, fault = collection.labels.values(), None
    try:
        require_classes(collection.source, labels)
    except Error as error:
        fault = str(error)
    return _Survey(len(labels), len(set(labels) - {None}), fault)
