"""Two pictures that zoom and pan as one."""

import math

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from cdebrowser.gui.cleanup.pair import Pair
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.keys import ARROWS

STEP = 1.5
MOST_ZOOM = 32


class Viewpoint(QObject):
    """What both panes look at, in the pixels of the first picture."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pair: Pair | None = None
        self.zoom: float | None = None  # None fits the pane
        self.center = QPointF()
        self.lined_up = False
        self.highlighted = False

    def look_at(self, center: QPointF, zoom: float | None) -> None:
        if self.pair:
            frame = self.pair.sides[0].frame
            x, y = min(max(center.x(), 0), frame.width()), min(max(center.y(), 0), frame.height())
            self.center, self.zoom = QPointF(x, y) if zoom else frame.center(), zoom
        self.changed.emit()


class Pane(QWidget):
    def __init__(self, viewpoint: Viewpoint, side: int) -> None:
        super().__init__()
        self._view, self._side = viewpoint, side
        self._grabbed = QPointF()
        self.setAccessibleName(("The file to keep", "The copy")[side])
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 90)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        viewpoint.changed.connect(self.update)

    @property
    def zoom(self) -> float:
        """The length on the screen of one pixel of the first picture."""
        return _scale(self._from_first()) if self._view.pair else 1.0

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        if not (pair := self._view.pair):
            return
        zoom = min(self.zoom * factor, max(MOST_ZOOM, self.zoom))
        if factor < 1 and zoom <= min(
            self._fitting(pair.sides[0].frame) * 1.01, 0.99 / self.devicePixelRatio()
        ):
            self._view.look_at(self._view.center, None)
            return
        back, middle = self._from_first().inverted()[0], self._middle
        fixed = back.map(middle if around is None else around)
        self._view.look_at(fixed + (back.map(middle) - fixed) * (self.zoom / zoom), zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colors().canvas)
            if self._view.pair and (side := self._view.pair.sides[self._side]).images:
                transform = self._to_screen()
                wanted = _scale(transform) * self.devicePixelRatio() * side.file.width
                image = next((one for one in reversed(side.images) if one.width() >= wanted), side.images[0])
                # Far zoomed in, single pixels are what the user came to see.
                blocky = self._view.zoom is not None and not side.note and wanted > 4 * image.width()
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not blocky)
                painter.setTransform(transform)
                painter.drawImage(side.frame, image)
                if self._view.highlighted and (layer := self._view.pair.highlight):
                    painter.setTransform(self._from_first())
                    painter.drawImage(self._view.pair.sides[0].frame, layer)
                painter.resetTransform()
            if self.hasFocus():
                painter.setPen(theme.colors().accent)
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(STEP ** (event.angleDelta().y() / 240), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pan(event.position() - self._grabbed)
        self._grabbed = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()
        if self._view.zoom:
            self._view.look_at(self._view.center, None)
        else:
            self.zoom_by(max(2, 1 / (self.zoom * self.devicePixelRatio())), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(event.key()):
            self._pan(QPointF(*step) * (-self.height() / 8))
        else:
            super().keyPressEvent(event)

    @property
    def _middle(self) -> QPointF:
        return QPointF(self.width() // 2, self.height() // 2)

    def _pan(self, shift: QPointF) -> None:
        if self._view.pair and self._view.zoom:
            self._view.look_at(self._from_first().inverted()[0].map(self._middle - shift), self._view.zoom)

    def _onto_first(self) -> QTransform:
        return self._view.pair.onto_first if self._view.pair and self._side else QTransform()

    def _from_first(self) -> QTransform:
        return self._onto_first().inverted()[0] * self._to_screen()

    def _to_screen(self) -> QTransform:
        """From the pixels of this pane's picture."""
        view, onto = self._view, self._onto_first()
        assert view.pair
        if view.lined_up:
            return onto * self._looking_at(view.center, view.zoom or self._fitting(view.pair.sides[0].frame))
        if view.zoom:
            return self._looking_at(onto.inverted()[0].map(view.center), view.zoom * _scale(onto))
        frame = view.pair.sides[self._side].frame
        return self._looking_at(frame.center(), self._fitting(frame))

    def _looking_at(self, center: QPointF, zoom: float) -> QTransform:
        # Whole pixels, or the picture would be blurred at 100%.
        corner = (self._middle - center * zoom).toPoint()
        return QTransform.fromTranslate(corner.x(), corner.y()).scale(zoom, zoom)

    def _fitting(self, frame: QRectF) -> float:
        return min(self.width() / frame.width(), self.height() / frame.height())


def _scale(transform: QTransform) -> float:
    return math.sqrt(abs(transform.determinant()))
