"""The base of the inspector's panels."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy

from cdebrowser.gui.inspector.inspection import Inspection
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.charts import RIGHT, Chart, draw_text

_REPORT_WIDTH = 640


class InspectorChart(Chart):
    """Its height follows its width."""

    bin_chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.inspection: Inspection | None = None
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    @property
    def line(self) -> int:
        return self.fontMetrics().height() + 4

    @property
    def selected_bin(self) -> int | None:
        """A saved figure marks no selection."""
        return self.inspection.bin if self.inspection and not theme.is_on_paper() else None

    def applies_to(self, inspection: Inspection) -> bool:
        return True

    def bin_at(self, point: QPointF) -> int | None:
        return None

    def is_clickable(self, point: QPointF) -> bool:
        return self.bin_at(point) is not None

    def show_inspection(self, inspection: Inspection) -> None:
        self.inspection = inspection if self.applies_to(inspection) else None
        if self.parent():
            self.setVisible(bool(self.inspection))
        self.updateGeometry()
        self.update()

    def for_report(self, inspection: Inspection) -> "InspectorChart":
        """This panel alone, at a size for print. It is never shown."""
        twin = self.blank()
        twin.show_inspection(inspection)
        twin.resize(_REPORT_WIDTH, twin.heightForWidth(_REPORT_WIDTH))
        return twin

    def blank(self) -> "InspectorChart":
        return type(self)()  # type: ignore[call-arg]

    def save(self) -> None:
        if self.inspection:
            twin = self.for_report(self.inspection)
            twin.setParent(self.window())
            dialogs.save_figure(twin, "-".join(self.accessibleName().lower().replace("'", "").split()))
            twin.deleteLater()

    def draw_heading(self, painter: QPainter, title: str, note: str = "") -> None:
        """A note that has no room beside the title is left out."""
        area, font = QRectF(0, 0, self.width(), self.line), painter.font()
        room = area.width() - painter.fontMetrics().horizontalAdvance(note) - theme.GAP
        painter.setFont(theme.font(bold=True))
        fits = painter.fontMetrics().horizontalAdvance(title) <= room
        draw_text(painter, area, title, theme.colors().text)
        painter.setFont(font)
        if fits:
            draw_text(painter, area, note, theme.colors().muted, RIGHT)

    def sizeHint(self) -> QSize:
        return QSize(220, self.heightForWidth(self.width()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (bin := self.bin_at(event.position())) is not None:
            self.bin_chosen.emit(bin)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        clickable = self.is_clickable(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor)
        super().mouseMoveEvent(event)
