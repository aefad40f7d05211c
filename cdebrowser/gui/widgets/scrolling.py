"""A scroll area that is no taller than its content."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QScrollArea, QSizePolicy


class SnugScroll(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        if not (content := self.widget()):
            return super().sizeHint()
        wanted = content.sizeHint()
        height = content.heightForWidth(self.width()) if content.hasHeightForWidth() else -1
        return QSize(wanted.width(), wanted.height() if height < 0 else height)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().event(event)
