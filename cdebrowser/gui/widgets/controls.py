"""Small widgets and layouts in the app's style. All text is shown as plain text."""

import html
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from cdebrowser.gui.widgets import theme
from cdebrowser.library.disk.paths import printable

Role: TypeAlias = Literal["text", "muted", "error", "heading", "strong", "title"]
Kind: TypeAlias = Literal[
    "plain", "primary", "quiet", "danger", "segment", "tab", "chip", "filter", "offer", "method"
]
STRETCH = None
Item: TypeAlias = QWidget | QLayout | int | None  # a number is that much space, and STRETCH takes the rest
Layout = TypeVar("Layout", bound=QBoxLayout)

_BOLD_SIZES = {"heading": 0.85, "strong": 1.0, "title": 1.6}


def label(text: str = "", role: Role = "text", *, wrap: bool = False) -> QLabel:
    """Pass file names through `printable`. A heading is set in capitals."""
    made = QLabel(text.upper() if role == "heading" else text)
    _give_role(made, role)
    made.setWordWrap(wrap)
    return made


def literal(text: str) -> str:
    """Text for a button or a menu, which would take an ampersand for a key's marker."""
    return text.replace("&", "&&")


def tooltip(*lines: object) -> str:
    """Tooltip text that Qt will not read as markup."""
    return (
        "<p style='white-space:pre-wrap'>"
        + "<br>".join(html.escape(printable(one)) for one in lines)
        + "</p>"
    )


def button(
    text: str, on_click: Callable[[], object] | None = None, kind: Kind = "plain", tip: str = ""
) -> QPushButton:
    made = QPushButton(text)
    made.setProperty("kind", kind)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    if tip:
        made.setToolTip(tooltip(tip))
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def action_button(action: QAction) -> QToolButton:
    """An icon-only button, named by its action."""
    made = QToolButton()
    made.setDefaultAction(action)
    made.setProperty("kind", "quiet")
    made.setAccessibleName(action.iconText())
    return made


def icon_button(icon: str, name: str, on_click: Callable[[], object] | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(theme.icon(icon))
    made.setProperty("kind", "quiet")
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def picture_button(size: QSize) -> QToolButton:
    made = QToolButton()
    made.setProperty("kind", "picture")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setIconSize(size)
    return made


def menu_button(icon: str, name: str, menu: QMenu) -> QToolButton:
    made = icon_button(icon, name)
    made.setMenu(menu)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return made


def dropdown(text: str, menu: QMenu, icon: str = "", tip: str = "") -> QPushButton:
    """A button with words that opens a menu. It shows an arrow unless it has an icon."""
    made = button(text if icon else f"{text} ▾", tip=tip)
    made.setAccessibleName(text)
    made.setMenu(menu)
    if icon:
        made.setIcon(theme.icon(icon))
    return made


def row(*items: Item, margin: int = 0, gap: int = theme.GAP) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, gap)


def column(*items: Item, margin: int = 0, gap: int = theme.GAP) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, gap)


def surface(layout: QLayout, kind: Literal["clear", "panel", "canvas", "card", "notice"] = "clear") -> QFrame:
    made = QFrame()
    made.setProperty("surface", kind)
    made.setLayout(layout)
    return made


def scrolling(content: QWidget, kind: type[QScrollArea] = QScrollArea) -> QScrollArea:
    """Scrolls up and down where the content is too tall."""
    made = kind()
    made.setWidget(content)
    made.setWidgetResizable(True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return made


def focus_first(area: QWidget) -> None:
    """Give the keyboard to the first control in an area, or to the area if it is one."""
    # A page's own tabs come last, since the user has just chosen where to be.
    for one in sorted((area, *area.findChildren(QWidget)), key=lambda one: one.property("kind") == "tab"):
        if one.focusPolicy() & Qt.FocusPolicy.TabFocus and one.isVisibleTo(area.window()) and one.isEnabled():
            # A ring on a segment that is off would look like a second choice.
            choice = one.parent()
            target = choice.buttons[choice.current] if isinstance(choice, Choice) else one
            target.setFocus()
            return


class ElidedLabel(QLabel):
    """One line that is shortened in the middle to fit, with all of it in the tooltip."""

    def __init__(self, role: Role = "text") -> None:
        super().__init__()
        _give_role(self, role)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_text(self, text: object, tip: object = None) -> None:
        self.setText(printable(text))
        self.setToolTip(tooltip(tip or text) if str(text) else "")

    def minimumSizeHint(self) -> QSize:
        return QSize(24, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text, metrics, area = self.text(), self.fontMetrics(), self.contentsRect()
        if metrics.horizontalAdvance(text) > area.width():
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


class Choice(QWidget):
    """A row of buttons of which one is on: segments for a setting, or tabs for pages."""

    chosen = Signal(int)  # by the user only

    def __init__(self, name: str, labels: Sequence[str], kind: Literal["segment", "tab"] = "segment") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons = [button(text, kind=kind) for text in labels]
        self._group = QButtonGroup(self)
        for index, one in enumerate(self.buttons):
            one.setCheckable(True)
            self._group.addButton(one, index)
            if kind == "tab":  # room for the bold type of the chosen one
                one.setMinimumWidth(QFontMetrics(theme.font(bold=True)).horizontalAdvance(one.text()) + 20)
        self._group.idClicked.connect(self.chosen)
        self.setLayout(row(*self.buttons, gap=theme.TIGHT))
        self.select(0)

    @property
    def current(self) -> int:
        return self._group.checkedId()

    def select(self, index: int) -> None:
        self.buttons[index].setChecked(True)


class Placeholder(QFrame):
    """Fills a view that has nothing to show: what is the matter, and buttons for what to do."""

    def __init__(self, title: str = "", text: str = "", buttons: Sequence[QPushButton] = ()) -> None:
        super().__init__()
        self.setProperty("surface", "canvas")
        self.title, self.text = label(title, "title", wrap=True), label(text, "muted", wrap=True)
        for one in (self.title, self.text):
            one.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.content = column(self.title, self.text, theme.GAP, row(STRETCH, *buttons, STRETCH))
        middle = surface(column(STRETCH, self.content, STRETCH))
        middle.setMaximumWidth(34 * self.fontMetrics().height())  # three long buttons fit in any font
        outer = row(STRETCH, middle, STRETCH, margin=2 * theme.MARGIN)
        outer.setStretch(1, 100)
        self.setLayout(outer)
        for one_button in buttons:
            one_button.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keeps the keyboard while buttons come and go. Qt would pass it on to the window's first tab."""
        if isinstance(watched, QPushButton):
            if event.type() == QEvent.Type.Hide and watched.hasFocus() and self.isVisible():
                self.setFocus()
            elif event.type() == QEvent.Type.Show and self.hasFocus():
                watched.setFocus()
        return False

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)


def _give_role(text: QLabel, role: Role) -> None:
    text.setTextFormat(Qt.TextFormat.PlainText)
    text.setProperty("role", role)
    if role in _BOLD_SIZES:
        text.setFont(theme.font(_BOLD_SIZES[role], bold=True))


def _filled(layout: Layout, items: Sequence[Item], margin: int, gap: int) -> Layout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
