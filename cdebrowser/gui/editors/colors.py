"""Choose up to five colors, their proportions, and how each should lie."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QComboBox, QFrame, QSizePolicy, QWidget

from cdebrowser.engine.arrays import Color
from cdebrowser.engine.color_names import color_name, hex_code
from cdebrowser.engine.queries.colors import MOST_COLORS, SPREADS, Wish, normalized
from cdebrowser.engine.queries.main_colors import main_colors
from cdebrowser.gui.editors import base
from cdebrowser.gui.editors.chooser import ColorChooser, named
from cdebrowser.gui.editors.share_bar import ShareBar
from cdebrowser.gui.kit import theme, widgets
from cdebrowser.gui.kit.images import to_pixels
from cdebrowser.gui.kit.keys import ARROWS, CHOOSE

_SPREAD_LABELS = {"any": "Any spread", "patch": "One patch", "scattered": "Scattered"}


class Dropper(base.ImageControl):
    picked = Signal(object)
    keys = (*ARROWS, *CHOOSE)

    def __init__(self) -> None:
        usage = "Click a color to add it, or go to it with the arrow keys and press Space."
        super().__init__("Picture to take colors from", usage, tallest=92)

    def draw(self, painter: QPainter) -> None:
        painter.drawImage(self.area(), self.image)
        if self.has_keys():
            base.outline(painter, base.around(self.point(self.pointer), 4), oval=True)

    def press(self, event: QKeyEvent) -> None:
        if event.key() in CHOOSE:
            self.picked.emit(self._color_at(self.pointer))
        else:
            self.step_pointer(event.key())
            self.announce(color_name(self._color_at(self.pointer)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.area().contains(event.position()):
            self.picked.emit(self._color_at(self.fraction(event.position())))

    def _color_at(self, place: QPointF) -> Color:
        """As it is shown, so that the grain of the original does not decide."""
        size = self.area().size().toSize().expandedTo(QSize(1, 1))
        shown = self.image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        x, y = round(place.x() * (size.width() - 1)), round(place.y() * (size.height() - 1))
        return base.rgb(shown.pixelColor(x, y))


class WishRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._chip = QFrame()
        self._chip.setFixedSize(12, 20)
        self.name = widgets.label(wrap=True)
        self.name.setFont(theme.font(0.85))
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.spread = QComboBox()
        self.spread.setFont(theme.font(0.9))
        self.spread.setStyleSheet("QComboBox { padding: 5px 0 5px 6px }")
        self.spread.addItems([_SPREAD_LABELS[spread] for spread in SPREADS])
        self.spread.setToolTip(widgets.tooltip("How this color should lie in the picture"))
        self.remove_button = widgets.icon_button("close", "Remove")
        self.remove_button.setIconSize(QSize(11, 11))
        layout = widgets.row(self._chip, self.name, self.spread, self.remove_button, gap=theme.TIGHT)
        layout.setContentsMargins(base.INSET, 0, 0, 0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_wish(self, wish: Wish) -> None:
        name, edge = color_name(wish.color), theme.edge_for(QColor(*wish.color)).name()
        style = f"background: {hex_code(wish.color)}; border: 1px solid {edge}; border-radius: 3px"
        if style != self._chip.styleSheet():
            self._chip.setStyleSheet(style)
        self.name.setText(name)
        self.setToolTip(f"{wish.share:.0%} {named(wish.color)}")
        self.spread.setCurrentIndex(SPREADS.index(wish.spread))
        self.spread.setAccessibleName(f"How the {name} lies")
        self.remove_button.setAccessibleName(f"Remove {name}")


class ColorsEditor(base.Editor):
    def __init__(self) -> None:
        super().__init__()
        self.chooser, self.dropper = ColorChooser(), Dropper()
        self.main_button = widgets.button(
            "Use its\nmain colors", self._take_main_colors, tip="Replace the colors with this picture's own"
        )
        self._source = widgets.surface(widgets.row(self.dropper, self.main_button, gap=theme.TIGHT))
        self.bar, self.rows = ShareBar(), [WishRow() for _ in range(MOST_COLORS)]
        self.hint = widgets.label(role="muted", wrap=True)
        listed = widgets.column(*self.rows, gap=2)
        self.setLayout(
            widgets.column(
                self.chooser, self._source, self.bar, listed, self.hint, widgets.STRETCH, gap=theme.TIGHT
            )
        )
        self.chooser.picked.connect(self._add)
        self.dropper.picked.connect(self._add)
        self._follow(self.bar, self._refresh)
        for index, row in enumerate(self.rows):
            row.spread.activated.connect(partial(self._set_spread, index))
            row.remove_button.clicked.connect(partial(self._remove, index))
        self.set_picture(None)
        self.set_wishes(())

    @property
    def wishes(self) -> tuple[Wish, ...]:
        """Their shares sum to 1, unless there are none."""
        return self.bar.wishes

    def set_wishes(self, wishes: Sequence[Wish]) -> None:
        self._pending.stop()
        self.bar.set_wishes(normalized(wishes) if wishes else ())
        self._refresh()

    def set_picture(self, image: QImage | None) -> None:
        """A picture to take colors from."""
        self.dropper.show_image(image)
        self._source.setVisible(not self.dropper.image.isNull())

    def _change(self, wishes: Sequence[Wish]) -> None:
        self.set_wishes(wishes)
        self._edited()

    def _add(self, color: Color) -> None:
        if any(wish.color == color for wish in self.wishes):
            self.chooser.complain(f"That {color_name(color)} is already chosen.")
        elif len(self.wishes) == MOST_COLORS:
            self.chooser.complain(f"{MOST_COLORS} colors at most. Remove one first.")
        else:
            self._change([*self.wishes, Wish(color, 1 / max(1, len(self.wishes)))])

    def _remove(self, index: int, _checked: bool = False) -> None:
        if index == len(self.wishes) - 1 and self.rows[index].remove_button.hasFocus():
            (self.rows[index - 1].remove_button if index else self.chooser.swatches).setFocus()
        self._change(self.wishes[:index] + self.wishes[index + 1 :])

    def _set_spread(self, index: int, choice: int) -> None:
        wishes = list(self.wishes)
        wishes[index] = replace(wishes[index], spread=SPREADS[choice])
        self._change(wishes)

    def _take_main_colors(self) -> None:
        self._change(main_colors(to_pixels(self.dropper.image.scaled(64, 64))[..., :3]))

    def _refresh(self) -> None:
        count = len(self.wishes)
        for row, wish in zip(self.rows, self.wishes, strict=False):
            row.show_wish(wish)
        for index, row in enumerate(self.rows):
            row.setVisible(index < count)
        self.chooser.mark([wish.color for wish in self.wishes])
        self.hint.setText(
            "Drag the bar's borders to set the proportions."
            if count > 1
            else f"Click up to {MOST_COLORS} colors."
        )
        self.hint.setVisible(count < MOST_COLORS - 1)
