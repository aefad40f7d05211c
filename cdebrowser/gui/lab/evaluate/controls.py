"""The side panel: the collection, the experiment, its methods and its queries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QMenu, QSpinBox, QStackedWidget

from cdebrowser.errors import ParameterError
from cdebrowser.evaluation import evaluate, measure_robustness, sweep
from cdebrowser.evaluation.naming import keyed
from cdebrowser.evaluation.reports import Outcome
from cdebrowser.evaluation.sweeps import settings_of
from cdebrowser.gui.lab.evaluate.method_list import MethodList
from cdebrowser.gui.lab.evaluate.sweep_form import SweepForm
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Choice,
    ElidedLabel,
    button,
    column,
    dropdown,
    label,
    row,
    scrolling,
    tooltip,
)


@dataclass(frozen=True)
class Experiment:
    label: str
    question: str
    explanation: str
    needs_classes: bool = True


QUALITY = Experiment(
    "Quality",
    "Which method finds the right pictures?",
    "Each query is ranked against all the other pictures, and those of its own class count as right.",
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

_SUN_QUERIES = 50
# Time grows with the square of a collection, so larger ones start with a sample.
_MOST_QUERIES_UNASKED, _LARGE_SAMPLE = 5000, 500


class Controls(QFrame):
    experiment_changed = Signal()
    run_requested = Signal()

    def __init__(self, sources: QMenu) -> None:
        super().__init__()
        self.name, self.size_text = ElidedLabel("strong"), ElidedLabel("muted")
        self.name.show_text("None chosen")
        choose = dropdown(
            "Choose", sources, "folder", "A folder of class folders, or a CSV of file and label"
        )
        self.experiments = Choice("Experiment", [one.label for one in EXPERIMENTS])
        self.experiments.chosen.connect(lambda place: self.select(EXPERIMENTS[place]))

        self.methods, self.sweep = MethodList(), SweepForm()
        self._forms = QStackedWidget()
        self._forms.addWidget(self.methods)
        self._forms.addWidget(scrolling(self.sweep))
        self.methods.changed.connect(self._check)
        self.sweep.changed.connect(self._check)

        self.sampled = QCheckBox("Only a sample of")
        self.sampled.setToolTip(tooltip("Otherwise every picture is a query. Sun’s paper uses 50."))
        self.sample_size = QSpinBox(minimum=1, maximum=999_999, value=_SUN_QUERIES)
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
            label("Queries", "heading"),
            row(self.sampled, self.sample_size),
            last,
            margin=theme.MARGIN,
        )
        layout.setStretchFactor(self._forms, 1)
        self.setLayout(layout)
        self._check()

    @property
    def experiment(self) -> Experiment:
        return EXPERIMENTS[self.experiments.current]

    def select(self, experiment: Experiment) -> None:
        self.experiments.select(EXPERIMENTS.index(experiment))
        self._forms.setCurrentIndex(int(experiment is SWEEP))
        self._check()
        self.experiment_changed.emit()

    def suggest_sample(self, pictures: int) -> None:
        if pictures > _MOST_QUERIES_UNASKED and not self.sampled.isChecked():
            self.sampled.setChecked(True)
            self.sample_size.setValue(_LARGE_SAMPLE)

    def plan(self) -> Callable[..., Outcome]:
        """The experiment as it is set up, to be called with a collection, `memory` and `task`."""
        sample, seed = self.sample_size.value() if self.sampled.isChecked() else None, self.seed.value()
        if self.experiment is SWEEP:
            method, axes = self.sweep.method, self.sweep.axes()
            settings_of(method, axes)
            return partial(sweep, method=method, axes=axes, sample=sample, seed=seed)
        methods = list(keyed(self.methods.chosen()).values())
        measure = evaluate if self.experiment is QUALITY else measure_robustness
        return partial(measure, methods=methods, sample=sample, seed=seed)

    def _check(self) -> None:
        try:
            self.plan()
            self.problem.clear()
        except ParameterError as error:
            self.problem.setText(str(error))
        self.problem.setVisible(bool(self.problem.text()))
        self.run_button.setEnabled(not self.problem.text())
