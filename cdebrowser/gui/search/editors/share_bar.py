"""A bar of colors whose borders can be dragged."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from cdebrowser.engine.color.names import color_name
from cdebrowser.engine.queries.colors import ColorTarget
from cdebrowser.gui.search.editors import base
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.grid import inside
from cdebrowser.gui.widgets.keys import ARROWS

LEAST_SHARE = 0.03
_KEY_STEP = 0.05


class ShareBar(base.Control):
    keys = tuple(ARROWS)

    def __init__(self) -> None:
        usage = "Drag the borders. Left and Right go to a color; Up and Down ask for more or less of it."
        super().__init__("Proportions", usage)
        self.targets: tuple[ColorTarget, ...] = ()
        self._current = 0
        self._drag: tuple[int, tuple[ColorTarget, ...]] | None = None  # the border, and the targets before
        self.setFixedHeight(36)

    def set_targets(self, targets: tuple[ColorTarget, ...]) -> None:
        self.targets, self._drag = targets, None
        self._current = max(0, min(self._current, len(targets) - 1))
        self.setEnabled(len(targets) > 1)
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.update()

    def bands(self) -> list[QRectF]:
        area = self.area()
        ends = accumulate(target.share for target in self.targets)
        return [
            QRectF(
                area.x() + (end - target.share) * area.width(),
                area.y(),
                target.share * area.width(),
                area.height(),
            )
            for target, end in zip(self.targets, ends, strict=True)
        ]

    def draw(self, painter: QPainter) -> None:
        if not self.targets:
            base.draw_empty(painter, self.area(), "No colors yet")
            return
        bands = self.bands()
        painter.setFont(theme.font(0.9))
        for target, band in zip(self.targets, bands, strict=True):
            painter.fillRect(band, QColor(*target.color))
            text = f"{target.share:.0%}"
            if painter.fontMetrics().horizontalAdvance(text) + 8 < band.width():
                painter.setPen(theme.ink_on(QColor(*target.color)))
                painter.drawText(band, Qt.AlignmentFlag.AlignCenter, text)
        painter.setPen(theme.colors().line)
        painter.drawRect(self.area())
        if self.has_keys():
            base.outline(painter, inside(bands[self._current], 1))
        painter.setPen(QColor(0, 0, 0, 170))
        painter.setBrush(QColor("white"))
        for band in bands[:-1]:
            painter.drawRoundedRect(QRectF(band.right() - 2.5, band.center().y() - 9, 5, 18), 2, 2)

    def press(self, event: QKeyEvent) -> None:
        across, down = ARROWS[event.key()]
        self._current = (self._current + across) % len(self.targets)
        if down:
            self.targets = _grown(self.targets, self._current, -down * _KEY_STEP)
            self.tell_edit(event)
        target = self.targets[self._current]
        self.announce(f"{target.share:.0%} {color_name(target.color)}")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            distances = [abs(band.right() - event.position().x()) for band in self.bands()[:-1]]
            self._drag = (distances.index(min(distances)), self.targets)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self._drag = None  # the release went elsewhere
        if self._drag:
            area = self.area()
            self.targets = _with_border(
                self._drag[1], self._drag[0], (event.position().x() - area.x()) / area.width()
            )
            self.update()
            self.editing.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and drag[1] != self.targets:
            self.edited.emit()


def _with_border(targets: Sequence[ColorTarget], border: int, place: float) -> tuple[ColorTarget, ...]:
    """The two colors at a border trade their shares."""
    left, right = targets[border : border + 2]
    both, start = left.share + right.share, sum(target.share for target in targets[:border])
    least = min(LEAST_SHARE, both / 2)
    share = base.clamped(place - start, least, both - least)
    return (
        *targets[:border],
        replace(left, share=share),
        replace(right, share=both - share),
        *targets[border + 2 :],
    )


def _grown(targets: Sequence[ColorTarget], index: int, step: float) -> tuple[ColorTarget, ...]:
    """One color gains a step, and the others give way by what they can spare."""
    most = 1 - LEAST_SHARE * (len(targets) - 1)
    share = base.clamped(targets[index].share + step, LEAST_SHARE, most)
    spare = [max(target.share - LEAST_SHARE, 1e-9) * (at != index) for at, target in enumerate(targets)]
    shares = [LEAST_SHARE + (most - share) * one / sum(spare) for one in spare]
    shares[index] = share
    return tuple(replace(target, share=one) for target, one in zip(targets, shares, strict=True))
