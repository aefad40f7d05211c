"""The sidebar's upper half: what is being searched for, in each mode."""

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from cdebrowser.gui.search.card_bars import MAIN_COLORS
from cdebrowser.gui.search.editors import ColorsEditor, PartEditor, SketchEditor
from cdebrowser.gui.search.marks import Marks
from cdebrowser.gui.search.query_thumbnails import QueryThumbnails
from cdebrowser.gui.search.swatches import Swatches
from cdebrowser.gui.state.match_selection import MatchSelection
from cdebrowser.gui.state.request import Mode
from cdebrowser.gui.state.session import Session
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.charts import CENTER, Chart
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    focus_first,
    label,
    row,
    surface,
)
from cdebrowser.gui.widgets.grid import draw_picture, inside
from cdebrowser.gui.widgets.keys import CHOOSE
from cdebrowser.gui.widgets.parameter_form import ParameterForm

_HEADINGS = ("Query", "Part", "Colors", "Sketch")


class QueryPicture(Chart):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__("Query picture")
        self.image: QImage | None = None
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_image(self, image: QImage | None) -> None:
        self.image = image
        self.setToolTip("Open a picture…" if image is None else "Inspect the query alone")
        self.update()

    def heightForWidth(self, width: int) -> int:
        return width * 5 // 8

    def sizeHint(self) -> QSize:
        return QSize(210, 140)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        colors = theme.colors()
        if self.image is not None:
            draw_picture(painter, area, self.image)
        else:
            painter.setPen(colors.muted)
            painter.setFont(theme.font())
            text = "Click a picture in the library, or drop, paste or open any picture"
            painter.drawText(inside(area, theme.MARGIN), CENTER | Qt.TextFlag.TextWordWrap, text)
        if self.image is None or self.hasFocus():
            painter.setPen(QPen(colors.text if self.hasFocus() else colors.line, 1.5, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(inside(area, 1), theme.RADIUS, theme.RADIUS)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """It has no values to show under the pointer."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in CHOOSE:
            self.clicked.emit()
        else:
            super().keyPressEvent(event)


class QueryPanel(QWidget):
    open_requested = Signal()

    def __init__(self, session: Session, focus: MatchSelection, faces: QueryThumbnails) -> None:
        super().__init__()
        self._session, self._focus, self._faces = session, focus, faces
        self._shown, self._comparing = session.request, False
        self._heading = label("", "heading")
        self.open_button = button("Open…", self.open_requested.emit, "quiet", "Search with any picture file")
        self.picture, self.name = QueryPicture(), ElidedLabel()
        self.part, self.colors, self.sketch = PartEditor(), ColorsEditor(), SketchEditor()
        self.hide_own = QCheckBox("Hide results from its folder")
        self.liked, self.disliked = Marks("More like"), Marks("Less like")
        self.swatches = Swatches(focus)
        self.all_colors = button("", kind="quiet")
        self.all_colors.setCheckable(True)
        self._hint = label("", "muted", wrap=True)
        heading = row(label("Colors in the query", "heading"), STRETCH, self.all_colors)
        self._palette = surface(column(theme.TIGHT, heading, self._hint, self.swatches, gap=theme.TIGHT))
        self.weights = ParameterForm(session.options.method, everyday=True)
        self._weighing = surface(column(theme.TIGHT, label("What matters", "heading"), self.weights))
        inputs = (self.picture, self.part, self.colors, self.sketch)
        self._inputs = dict(zip(Mode, inputs, strict=True))
        top = row(self._heading, STRETCH, self.open_button)
        rest = (self.name, self.hide_own, self.liked, self.disliked, self._palette, self._weighing)
        self.setLayout(column(top, *inputs, *rest, STRETCH))
        self._connect()
        self._follow_session()

    def set_comparing(self, comparing: bool) -> None:
        """Each row of a comparison has settings of its own."""
        self._comparing = comparing
        self._follow_focus()

    def take_keys(self) -> None:
        focus_first(self._inputs[self._session.request.mode])

    def _connect(self) -> None:
        session = self._session
        self.part.changed.connect(lambda: session.edit(box=self.part.box))
        self.colors.changed.connect(lambda: session.edit(targets=self.colors.targets))
        self.sketch.changed.connect(lambda: session.edit(sketch=self.sketch.rgba))
        self.hide_own.toggled.connect(lambda on: session.set_options(hide_own_folder=on))
        self.weights.changed.connect(lambda method: session.set_options(method=method))
        self.all_colors.toggled.connect(self.swatches.show_all)
        self.liked.removed.connect(session.unmark)
        self.disliked.removed.connect(session.unmark)
        session.changed.connect(self._follow_session)
        self._focus.changed.connect(self._follow_focus)
        self._faces.changed.connect(self._show_faces)

    def _follow_session(self) -> None:
        request, options = self._session.request, self._session.options
        self._faces.follow(request)
        if not self._session.editing:
            self.part.set_box(request.box)
            if self.colors.targets != request.targets:
                self.colors.set_wishes(request.targets)
            if request.sketch is not self._shown.sketch:
                self.sketch.set_rgba(request.sketch)
        self._shown = request
        for mode, one in self._inputs.items():
            one.setVisible(mode == request.mode)
        has_picture = request.mode.needs_picture and request.source is not None
        self._heading.setText(_HEADINGS[request.mode].upper())
        self.open_button.setVisible(request.mode.needs_picture)
        self.name.show_text(request.name, request.path)
        self.name.setVisible(has_picture)
        self.hide_own.setVisible(has_picture and bool(request.path))
        with QSignalBlocker(self.hide_own):
            self.hide_own.setChecked(options.hide_own_folder)
        self.weights.set_method(options.method)
        self._show_faces()
        self._follow_focus()

    def _follow_focus(self) -> None:
        results, request = self._focus.results, self._session.request
        if results and not results.request.same_source(request):
            results = None
        query = results.measured if results and request.mode == Mode.PICTURE else None
        self._palette.setVisible(bool(query) and not request.browsing)
        weighable = bool(query and self.weights.controls) and not self._comparing
        self._weighing.setVisible(weighable and not request.browsing)
        if query:
            self._hint.setText(f"Pick one to move the {query.view.overlay_label.lower()} to it")
            self.all_colors.setText(f"All {len(query.profile.bins)}")
            self.all_colors.setVisible(len(query.profile.bins) > MAIN_COLORS)

    def _show_faces(self) -> None:
        request, face = self._session.request, self._faces.source
        marks = self._faces.marks if request.mode == Mode.PICTURE else {}
        self.liked.show_marks(request.liked, marks)
        self.disliked.show_marks(request.disliked, marks)
        if (face := None if face is None or face.isNull() else face) is not self.picture.image:
            self.picture.show_image(face)
            self.part.set_picture(face)
            self.part.set_box(request.box)
            self.colors.set_picture(face)
