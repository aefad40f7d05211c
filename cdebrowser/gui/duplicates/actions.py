"""Commands of this tab, each declared once for its key, its button and its menu."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from cdebrowser.gui.kit.widgets import Kind, button


def command(owner: QWidget, text: str, run: Callable[[], object], *keys: str) -> QAction:
    """Its keys work while the focus is anywhere in `owner`."""
    action = QAction(text, owner)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    action.triggered.connect(lambda: run())
    owner.addAction(action)
    return action


def button_for(action: QAction, text: str = "", kind: Kind = "plain") -> QPushButton:
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made = button(text or action.text(), action.trigger, kind, f"{action.text()} ({key})" if key else "")
    made.setAccessibleName(action.text())
    made.setEnabled(action.isEnabled())
    action.enabledChanged.connect(made.setEnabled)
    return made


def menu_button(text: str, *actions: QAction) -> QPushButton:
    made = button(f"{text} ▾")
    made.setAccessibleName(text)
    menu = QMenu(made)
    menu.addActions(actions)
    made.setMenu(menu)
    return made
