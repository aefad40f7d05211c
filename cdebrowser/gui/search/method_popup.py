"""A method's description and parameters, in a panel that opens under a button."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from cdebrowser.engine.core.contract import Method
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, label, row
from cdebrowser.gui.widgets.parameter_form import ParameterForm
from cdebrowser.gui.widgets.signals import TypedSignal


class MethodPopup(QFrame):
    changed = TypedSignal[Method]()

    def __init__(self, method: Method, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("surface", "popup")
        self.setAccessibleName(f"Settings of {method.label}")
        self.form = ParameterForm(method)
        self.form.changed.connect(self.changed)
        heading = row(label(method.label, "strong"), STRETCH, button("Reset", self._reset, "quiet"))
        self.setLayout(
            column(heading, label(method.summary, "muted", wrap=True), self.form, margin=theme.MARGIN)
        )
        self.setFixedWidth(24 * self.fontMetrics().height())

    def open_below(self, anchor: QWidget) -> None:
        self.adjustSize()
        corner, room = (
            anchor.mapToGlobal(QPoint(anchor.width() - self.width(), anchor.height())),
            anchor.screen().availableGeometry(),
        )
        self.move(max(corner.x(), room.left()), min(corner.y(), room.bottom() - self.height()))
        self.show()
        next(iter(self.form.controls.values()), self).setFocus()

    def _reset(self) -> None:
        self.form.set_method(type(self.form.method)())
        self.changed.emit(self.form.method)
