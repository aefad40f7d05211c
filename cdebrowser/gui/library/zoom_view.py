"""A picture on a dark ground, to zoom into and drag about."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy

from cdebrowser.gui.widgets.charts import Chart

GROUND = QColor("#111214")  # in both themes: a light ground would dull the photo
_CLOSEST = 4.0
_WHEEL_FACTOR = 1.25  # for each notch of 120 units
_MIDDLE = QPointF(0.5, 0.5)


class ZoomView(Chart):
    """At a zoom of 1, one pixel of the file covers one of the screen."""

    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__("Preview")
        self.image: QImage | None = None  # may have fewer pixels than the file
        self.file_size = QSizeF(1, 1)
        self._zoom: float | None = None  # None fits the picture to the view
        self._center = _MIDDLE  # the point of the picture in the middle of the view, as fractions
        self._grabbed = QPointF()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def is_fitted(self) -> bool:
        return self._zoom is None

    @property
    def zoom(self) -> float:
        room = QSizeF(self.size()) * self.devicePixelRatioF()
        return self._zoom or min(
            room.width() / self.file_size.width(), room.height() / self.file_size.height()
        )

    def show_image(self, image: QImage | None, file_size: QSizeF) -> None:
        """The zoom and the spot stay, so that two shots can be compared."""
        self.image, self.file_size = image, file_size
        self._changed()

    def set_zoom(self, zoom: float | None, around: QPointF | None = None) -> None:
        """The point of the picture at `around` stays there."""
        middle, before = QRectF(self.rect()).center(), self.frame()
        point = around or middle
        self._zoom = zoom
        after = self.frame().size()
        self._center = QPointF(
            (point.x() - before.left()) / before.width() + (middle.x() - point.x()) / after.width(),
            (point.y() - before.top()) / before.height() + (middle.y() - point.y()) / after.height(),
        )
        self._changed()

    def toggle_zoom(self, around: QPointF | None = None) -> None:
        self.set_zoom(1.0 if self.is_fitted else None, around)

    def pan(self, by: QPointF) -> None:
        frame, middle = self.frame().translated(by), QRectF(self.rect()).center()
        self._center = QPointF(
            (middle.x() - frame.left()) / frame.width(), (middle.y() - frame.top()) / frame.height()
        )
        self.update()

    def frame(self) -> QRectF:
        """Where the whole picture lies. It starts on a whole pixel, which keeps it sharp at 100%."""
        ratio = self.devicePixelRatioF()
        size = self.file_size * (self.zoom / ratio)

        def start(room: int, length: float, center: float) -> float:
            wanted = min(0, max(room - length, room / 2 - center * length))
            return round((wanted if length > room else (room - length) / 2) * ratio) / ratio

        left, top = (
            start(self.width(), size.width(), self._center.x()),
            start(self.height(), size.height(), self._center.y()),
        )
        return QRectF(QPointF(left, top), size)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, GROUND)
        if self.image is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.drawImage(self.frame(), self.image)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.zoomed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.pan(event.position() - self._grabbed)
            self._grabbed = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()
        self.toggle_zoom(event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        zoom = min(self.zoom * _WHEEL_FACTOR ** (event.angleDelta().y() / 120), max(_CLOSEST, self.zoom))
        size = self.file_size * (zoom / self.devicePixelRatioF())
        fits = size.width() <= self.width() and size.height() <= self.height()
        self.set_zoom(None if fits else zoom, event.position())

    def _changed(self) -> None:
        self.setCursor(Qt.CursorShape.ArrowCursor if self.is_fitted else Qt.CursorShape.OpenHandCursor)
        self.update()
        self.zoomed.emit()
