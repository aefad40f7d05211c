"""One method, and the values to try for one or two of its parameters."""

from collections.abc import Iterable
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.core.parameters import Parameter, Value, parameters_of, value_text
from cdebrowser.engine.registry import make_method
from cdebrowser.evaluation import make_axis
from cdebrowser.evaluation.naming import usable_methods
from cdebrowser.evaluation.sweeps import PRESETS, Axis, Preset, suggested_values
from cdebrowser.gui.lab.evaluate.method_list import ParameterDialog
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, ElidedLabel, button, column, label, row, tooltip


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
        self._offered = [*[None] * self._optional, *parameters_of(method)]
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

    def __init__(self) -> None:
        super().__init__()
        self.method = PRESETS[0].method
        self.methods, self._fixed = QComboBox(), ElidedLabel("muted")
        self.methods.setAccessibleName("Method to sweep")
        self.methods.setMaxVisibleItems(24)
        self._list_methods()
        self.methods.activated.connect(lambda: self._show(make_method(self.methods.currentData()), []))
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
        for method in usable_methods():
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
