"""The kinds of experiment, the controller that runs them, and the side panel that sets one up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QStackedWidget,
    QWidget,
)

from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.core.parameters import Parameter, Value, parameters_of, value_text
from cdebrowser.errors import Error
from cdebrowser.evaluation import (
    Collection,
    DescriptorMemory,
    Outcome,
    Report,
    evaluate,
    make_axis,
    measure_robustness,
    report_of,
    sweep,
)
from cdebrowser.evaluation.naming import all_alike, full_title, keyed, usable_methods, usual_methods
from cdebrowser.evaluation.papers import SUN_QUERIES, Setup
from cdebrowser.evaluation.sweeps import PRESETS, Axis, Preset, settings_of, suggested_values
from cdebrowser.gui.context import Context
from cdebrowser.gui.lab.collection import CollectionController
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Choice,
    ElidedLabel,
    button,
    column,
    dropdown,
    icon_button,
    label,
    row,
    scrolling,
    tooltip,
)
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.gui.widgets.parameter_form import ParameterDialog
from cdebrowser.library.library import Library
from cdebrowser.progress import Task
from cdebrowser.wording import plural

# Time grows with the square of a collection, so larger ones start with a sample.
_MOST_QUERIES_UNASKED, _LARGE_SAMPLE = 5000, 500
_ON, _OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


@dataclass(frozen=True)
class Experiment:
    label: str
    question: str
    explanation: str
    needs_classes: bool = True


QUALITY = Experiment(
    "Quality",
    "Which method finds the right pictures?",
    "Each query is ranked against the other pictures. Those of its class count as right, or those that a "
    "ground truth names.",
)
ROBUSTNESS = Experiment(
    "Robustness",
    "Does a changed copy find its original?",
    "Each query is turned, mirrored, shifted and scaled, and then searched with. This needs no classes.",
    needs_classes=False,
)
SWEEP = Experiment(
    "Sweep",
    "Which settings work best?",
    "One method is measured at several values of one or two parameters.",
)
EXPERIMENTS = (QUALITY, ROBUSTNESS, SWEEP)


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    measure: Callable[..., Outcome]  # takes a collection, `memory` and `task`
    caption: str = ""  # names the figure or table of a paper that this repeats


class ExperimentController(QObject):
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._collection = context.shared(CollectionController)
        self.finished: dict[Experiment, tuple[Plan, Report]] = {}
        self.failures: dict[Experiment, str] = {}
        self.plan: Plan | None = None  # the last one that was started
        self.jobs: Jobs[tuple[Plan, Report]] = Jobs(self, show_failure=self._fail)
        self.jobs.succeeded.connect(self._keep)
        self.jobs.busy_changed.connect(self.changed)
        self._collection.replaced.connect(self._forget)
        context.status.add_progress(self.jobs, pausable=True)

    def run(self, plan: Plan) -> None:
        self.plan = plan
        self.failures.pop(plan.experiment, None)
        self.jobs.start(partial(_measure, plan, self._collection.lister(), self._collection.memory))
        self.changed.emit()

    def is_running(self, experiment: Experiment) -> bool:
        return bool(self.jobs.busy and self.plan and self.plan.experiment is experiment)

    def _keep(self, found: tuple[Plan, Report]) -> None:
        plan, report = found
        self.finished[plan.experiment] = plan, report
        self.changed.emit()

    def _fail(self, message: str) -> None:
        if self.plan:
            self.failures[self.plan.experiment] = message
        self.changed.emit()

    def _forget(self) -> None:
        self.jobs.cancel()
        self.plan, self.finished, self.failures = None, {}, {}


def _measure(
    plan: Plan, lister: Callable[[Task], Collection], memory: DescriptorMemory, task: Task
) -> tuple[Plan, Report]:
    return plan, report_of(plan.measure(lister(task), memory=memory, task=task))


class ExperimentPanel(QFrame):
    experiment_changed = Signal()
    run_requested = Signal()

    def __init__(self, library: Library, collection: CollectionController) -> None:
        super().__init__()
        self._collection, self._listing = collection, collection.listing
        self.name, self.size_text = ElidedLabel("strong"), ElidedLabel("muted")
        choose = dropdown(
            "Choose", collection.menu(self), "folder", "A folder of class folders, or a CSV of file and label"
        )
        self.experiments = Choice("Experiment", [one.label for one in EXPERIMENTS])
        self.experiments.chosen.connect(lambda place: self.select(EXPERIMENTS[place]))

        self.methods, self.sweep = MethodList(library), SweepForm(library)
        self._forms = QStackedWidget()
        self._forms.addWidget(self.methods)
        self._forms.addWidget(scrolling(self.sweep))
        self.methods.changed.connect(self._check)
        self.sweep.changed.connect(self._check)

        self.query_text = ElidedLabel("muted")
        tip = "A file that names the queries, or a ground truth that also names their right answers"
        self.list_button = dropdown("From a file", collection.query_menu(self), tip=tip)
        self.list_button.setProperty("kind", "quiet")
        self.unlist_button = icon_button(
            "close", "Stop using this list", partial(collection.use_queries, None)
        )
        self.sampled = QCheckBox("Only a sample of")
        self.sampled.setToolTip(tooltip("Otherwise every picture is a query. Sun’s paper uses 50."))
        self.sample_size = QSpinBox(minimum=1, maximum=999_999, value=SUN_QUERIES)
        self.sample_size.setAccessibleName("Number of queries")
        self.seed = QSpinBox(maximum=999_999, prefix="Seed ")
        self.seed.setAccessibleName("Seed")
        self.seed.setToolTip(tooltip("The same seed gives the same sample and the same intervals."))
        self.sample_size.setEnabled(False)
        self.sampled.toggled.connect(self.sample_size.setEnabled)
        self.problem = label(role="error", wrap=True)
        self.run_button = button("Run", self.run_requested.emit, "primary")

        self.setProperty("surface", "panel")
        self.setFixedWidth(max(290, self.sweep.minimumSizeHint().width() + 3 * theme.MARGIN))
        last = row(self.seed, self.run_button)
        last.setStretchFactor(self.run_button, 1)
        layout = column(
            row(column(label("Collection", "heading"), self.name, gap=2), STRETCH, choose),
            self.size_text,
            theme.TIGHT,
            self.experiments,
            self._forms,
            self.problem,
            row(label("Queries", "heading"), self.query_text, STRETCH, self.list_button, self.unlist_button),
            row(self.sampled, self.sample_size),
            last,
            margin=theme.MARGIN,
        )
        layout.setStretchFactor(self._forms, 1)
        self.setLayout(layout)
        collection.changed.connect(self._show_collection)
        self._show_collection()
        self._check()

    @property
    def experiment(self) -> Experiment:
        return EXPERIMENTS[self.experiments.current]

    def select(self, experiment: Experiment) -> None:
        self.experiments.select(EXPERIMENTS.index(experiment))
        self._forms.setCurrentIndex(1 if experiment is SWEEP else 0)
        self._check()
        self.experiment_changed.emit()

    def set_up(self, setup: Setup) -> None:
        if setup.sweep:
            self.sweep.show_preset(setup.sweep)
        else:
            self.methods.choose(setup.methods)
        self._listing = None
        self._sample(setup.sample)
        self._show_collection()
        self.select(SWEEP if setup.sweep else QUALITY)

    def plan(self) -> Plan:
        sample = self.sample_size.value() if self.sampled.isChecked() else None
        seed = self.seed.value()
        if self.experiment is SWEEP:
            method, axes = self.sweep.method, self.sweep.axes()
            settings_of(method, axes)
            return Plan(SWEEP, partial(sweep, method=method, axes=axes, sample=sample, seed=seed))
        methods = list(keyed(self.methods.chosen()).values())
        measure = evaluate if self.experiment is QUALITY else measure_robustness
        return Plan(self.experiment, partial(measure, methods=methods, sample=sample, seed=seed))

    def _show_collection(self) -> None:
        collection, listing = self._collection, self._collection.listing
        self.name.show_text(collection.name or "None chosen", collection.source)
        sizes, queries, listed = "", None, collection.query_list or collection.truth
        if listing:
            classes = plural(listing.class_count, "class", "classes")
            beside = plural(len(listing.judged), "query", "queries") if listing.judged else classes
            sizes, queries = (
                f"{plural(len(listing.labels), 'picture')}, {beside}",
                listing.judged or listing.queries,
            )
        self.size_text.show_text(sizes)
        by_split = f"{len(queries):,} by the split" if queries else ""
        self.query_text.show_text(listed.name if listed else by_split)
        self.list_button.setVisible(not listed)
        self.list_button.setEnabled(bool(collection.source))
        self.unlist_button.setVisible(bool(listed))
        if listing and listing is not self._listing and not self.sampled.isChecked():
            self._sample(_LARGE_SAMPLE if len(queries or listing.labels) > _MOST_QUERIES_UNASKED else None)
        self._listing = listing

    def _sample(self, size: int | None) -> None:
        self.sampled.setChecked(size is not None)
        self.sample_size.setValue(size or self.sample_size.value())

    def _check(self) -> None:
        try:
            self.plan()
            self.problem.clear()
        except Error as error:
            self.problem.setText(str(error))
        self.problem.setVisible(bool(self.problem.text()))
        self.run_button.setEnabled(not self.problem.text())


class MethodList(QWidget):
    changed = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._methods: list[Method] = []
        self.items = QListWidget()
        self.items.setAccessibleName("Methods to compare")
        self.items.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rerank = QCheckBox("Re-rank all")
        self.rerank.setToolTip(
            tooltip("Search re-ranks Fusion and Meaning. Here all start alike, without it.")
        )
        self.rerank.clicked.connect(self._rerank_all)
        self.choose(usual_methods())
        self.items.itemChanged.connect(self.changed)
        self.items.itemActivated.connect(self._edit)
        top = row(
            label("Methods", "heading"),
            STRETCH,
            button("All", lambda: self._check_all(_ON), "quiet"),
            button("None", lambda: self._check_all(_OFF), "quiet"),
            gap=0,
        )
        self._edit_button = button("", self._edit, "quiet")
        self.items.currentRowChanged.connect(self._name_button)
        self._name_button()
        self.setLayout(column(top, self.items, row(self._edit_button, STRETCH), self.rerank, gap=theme.TIGHT))

    def choose(self, methods: Sequence[Method]) -> None:
        """List these first, checked, and the other methods below them."""
        with QSignalBlocker(self.items):
            self.items.clear()
            self._methods = []
            self.rerank.setChecked(all(method.rerank for method in methods))
            for method in methods:
                self._insert(len(self._methods), method)
            self._list_the_rest()
        self.items.setCurrentRow(0)
        self.changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        """A plug-in or the model may have come since."""
        self._list_the_rest()

    def _list_the_rest(self) -> None:
        listed = {method.name for method in self._methods}
        for method in all_alike(usable_methods(self._library.methods()), rerank=self.rerank.isChecked()):
            if method.name not in listed:
                self._insert(len(self._methods), method, checked=False)

    def chosen(self) -> list[Method]:
        return [one for place, one in enumerate(self._methods) if self.items.item(place).checkState() == _ON]

    @property
    def _current(self) -> Method:
        return self._methods[self.items.currentRow()]

    def _name_button(self) -> None:
        self._edit_button.setText(f"Settings of {self._current.label}…")

    def _insert(self, place: int, method: Method, *, checked: bool = True) -> None:
        self._methods.insert(place, method)
        self.items.insertItem(place, QListWidgetItem())
        self._describe(place, checked=checked)

    def _describe(self, place: int, *, checked: bool) -> None:
        item, method = self.items.item(place), self._methods[place]
        item.setText(full_title(method))
        item.setToolTip(tooltip(full_title(method), method.summary))
        item.setCheckState(_ON if checked else _OFF)

    def _rerank_all(self, rerank: bool) -> None:
        self._methods = all_alike(self._methods, rerank=rerank)
        for place in range(len(self._methods)):
            self._describe(place, checked=self.items.item(place).checkState() == _ON)

    def _check_all(self, state: Qt.CheckState) -> None:
        for place in range(self.items.count()):
            self.items.item(place).setCheckState(state)

    def _edit(self) -> None:
        dialog = ParameterDialog(self._current, self, addable=True)
        dialog.applied.connect(self._replace)
        dialog.added.connect(self._add)
        dialog.open()

    def _replace(self, method: Method) -> None:
        self._methods[self.items.currentRow()] = method
        self._describe(self.items.currentRow(), checked=True)

    def _add(self, method: Method) -> None:
        self.items.currentItem().setCheckState(_ON)
        if method not in self._methods:
            self._insert(self.items.currentRow() + 1, method)
        self.items.setCurrentRow(self._methods.index(method))
        self.items.currentItem().setCheckState(_ON)


class AxisForm(QWidget):
    """A parameter and its values."""

    def __init__(self, name: str, *, optional: bool) -> None:
        super().__init__()
        self._optional = optional
        self._offered: list[Parameter | None] = []
        self.choice, self.values = QComboBox(), QLineEdit()
        self.choice.setAccessibleName(name)
        self.values.setAccessibleName(f"{name}: values")
        self.choice.activated.connect(self._suggest)
        self.setLayout(column(self.choice, self.values, gap=theme.TIGHT))

    @property
    def parameter(self) -> Parameter | None:
        return self._offered[self.choice.currentIndex()]

    def offer(self, method: Method, axis: Axis | None) -> None:
        self._offered = list(parameters_of(method))
        if self._optional:
            self._offered.insert(0, None)
        self.choice.clear()
        self.choice.addItems([one.label if one else "No second parameter" for one in self._offered])
        self.choice.setCurrentIndex(self._offered.index(axis.parameter) if axis else 0)
        self._suggest()
        if axis:
            self._write(axis.values)

    def _suggest(self) -> None:
        parameter = self.parameter
        self.values.setVisible(parameter is not None)
        self._write(suggested_values(parameter) if parameter else ())
        if parameter:
            how = "List values with commas, or give a range as FIRST:LAST:STEP."
            self.values.setToolTip(tooltip(parameter.help, f"Each is {parameter.allowed}.", how))

    def _write(self, values: Iterable[Value]) -> None:
        self.values.setText(", ".join(map(value_text, values)))
        self.values.setCursorPosition(0)


class SweepForm(QWidget):
    changed = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self.method = PRESETS[0].method
        self.methods, self._fixed = QComboBox(), ElidedLabel("muted")
        self.methods.setAccessibleName("Method to sweep")
        self.methods.setMaxVisibleItems(24)
        self._list_methods()
        self.methods.activated.connect(lambda: self._show(library.method(self.methods.currentData()), []))
        self.forms = [
            AxisForm("First parameter", optional=False),
            AxisForm("Second parameter", optional=True),
        ]
        presets = [button(one.label, partial(self.show_preset, one), "quiet") for one in PRESETS]
        self.setLayout(
            column(
                row(label("Presets", "heading"), STRETCH, *presets, gap=0),
                row(self.methods, button("Settings…", self._edit, "quiet")),
                self._fixed,
                theme.TIGHT,
                label("Values to try", "heading"),
                *self.forms,
                STRETCH,
            )
        )
        self.show_preset(PRESETS[0])
        for form in self.forms:
            form.values.textChanged.connect(self.changed)
            form.choice.activated.connect(self.changed)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_methods()

    def _list_methods(self) -> None:
        for method in usable_methods(self._library.methods()):
            if self.methods.findData(method.name) < 0:
                self.methods.addItem(method.label, method.name)

    def axes(self) -> list[Axis]:
        return [
            make_axis(self.method, form.parameter.name, form.values.text())
            for form in self.forms
            if form.parameter
        ]

    def show_preset(self, preset: Preset) -> None:
        self._show(preset.method, preset.axes)

    def _show(self, method: Method, axes: list[Axis]) -> None:
        # Halfway through, one axis would belong to another method than the other.
        with QSignalBlocker(self):
            self.methods.setCurrentIndex(self.methods.findData(method.name))
            for form, axis in zip_longest(self.forms, axes):
                form.offer(method, axis)
        self._set_method(method)

    def _edit(self) -> None:
        dialog = ParameterDialog(self.method, self, addable=False)
        dialog.applied.connect(self._set_method)
        dialog.open()

    def _set_method(self, method: Method) -> None:
        self.method = method
        self._fixed.show_text(", ".join(method.setting_texts))
        self._fixed.setVisible(bool(self._fixed.text()))
        self.changed.emit()
