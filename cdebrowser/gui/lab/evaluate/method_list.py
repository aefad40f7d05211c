"""Which methods to compare, and at which settings."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from cdebrowser.engine.core.contract import Method
from cdebrowser.evaluation.naming import usable_methods, usual_methods
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, label, row, tooltip
from cdebrowser.gui.widgets.parameter_form import ParameterForm
from cdebrowser.gui.widgets.signals import TypedSignal

_ON, _OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ParameterDialog(QDialog):
    """Edits one method. With `addable`, the new settings can also be compared with the old."""

    applied = TypedSignal[Method]()
    added = TypedSignal[Method]()

    def __init__(self, method: Method, parent: QWidget, *, addable: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Settings of {method.label}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = ParameterForm(method)
        defaults = button("Reset", lambda: self.form.set_method(type(method)()), "quiet")
        add = button("Add as a variant", self._add, tip="Keep the old settings too, and compare both.")
        apply = button("Apply", self._apply, "primary")
        apply.setDefault(True)
        buttons = row(defaults, STRETCH, button("Cancel", self.reject), add, apply)
        summary = label(method.summary, "muted", wrap=True)
        self.setLayout(column(summary, self.form, STRETCH, buttons, margin=theme.MARGIN, gap=theme.MARGIN))
        self.setMinimumWidth(420)
        add.setVisible(addable)

    def _apply(self) -> None:
        self.accept()
        self.applied.emit(self.form.method)

    def _add(self) -> None:
        self.accept()
        self.added.emit(self.form.method)


class MethodList(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._methods: list[Method] = []
        self.items = QListWidget()
        self.items.setAccessibleName("Methods to compare")
        self.items.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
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
        self.setLayout(column(top, self.items, row(self._edit_button, STRETCH), gap=theme.TIGHT))

    def choose(self, methods: Sequence[Method]) -> None:
        """List these first, checked, and the other methods below them."""
        with QSignalBlocker(self.items):
            self.items.clear()
            self._methods = []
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
        for method in usable_methods():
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
        item.setText(method.title)
        item.setToolTip(tooltip(method.title, method.summary))
        item.setCheckState(_ON if checked else _OFF)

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
