"""The inspector beside the results, and the cue, color or word that it is on."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from cdebrowser.engine.core.arrays import Box
from cdebrowser.gui.context import Context
from cdebrowser.gui.inspector.figure import Figure
from cdebrowser.gui.inspector.inspection import Inspecting, Inspection, Topic
from cdebrowser.gui.search.kinds import PART, WHOLE
from cdebrowser.gui.search.marking import within
from cdebrowser.gui.state.search_input import SearchInput
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, dropdown, label, row, scrolling, surface
from cdebrowser.gui.widgets.jobs import Jobs

_WORKING = "Working it out…"


class InspectorController(QObject):
    """A choice holds from match to match, until the query changes."""

    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.inspection: Inspection | None = None
        self.problem = ""
        self._match = context.match
        self._inspecting = Inspecting(context.library)
        self._cue: str | None = None
        self._asked: SearchInput | None = None
        self._visible = False
        self.jobs: Jobs[Inspection] = Jobs(self, show_failure=self._fail)
        self.jobs.succeeded.connect(self._show)
        self._match.changed.connect(self._follow)

    def set_visible(self, visible: bool) -> None:
        """Nothing is decoded while nobody looks."""
        self._visible = visible
        if visible:
            self._follow()

    def choose_cue(self, cue: str) -> None:
        self._cue = cue
        self._match.follow_word(self._match.word)  # which leaves the chosen color, and announces the change

    def choose_word(self, word: str) -> None:
        self._cue = None
        self._match.follow_word(word or None)

    def choose_bin(self, bin: int) -> None:
        if self.inspection and self.inspection.measured:
            self._match.choose(self.inspection.measured[0].view.color_bins, bin)

    def _follow(self) -> None:
        match, results = self._match, self._match.results
        if not (results and (match.card or results.answer.source)):
            self.jobs.cancel()
            self._fail("")
            return
        if not (self._asked and self._asked.same_subject(results.input)):
            self._cue = None
            self.jobs.cancel()
            self._fail(_WORKING)  # the last query's reasons must not stand beside these matches
        self._asked = results.input
        if not self._visible:
            return
        matcher, topic = match.method_ahead or results.matcher, Topic(self._cue, word=match.word)
        view = matcher.color_view
        # A method that is about colors alone opens on the color that the cards show.
        by_color = view is matcher and (self._cue == matcher.color_cue if self._cue else not matcher.reranks)
        if view and (by_color or match.follows_color or not match.card):
            topic = Topic(bin=match.bin_among(view.color_bins))
        work = partial(self._inspecting.inspect, results, match.card, matcher, topic, match.rank)
        self.jobs.start(lambda task: work(), interrupt=False)

    def _show(self, inspection: Inspection) -> None:
        self.inspection, self.problem = inspection, ""
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self.inspection, self.problem = None, message
        self.changed.emit()


class Inspector(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.setProperty("surface", "panel")
        self.setMinimumWidth(300)
        self._context, self._controller = context, context.shared(InspectorController)
        self.note = label(role="muted", wrap=True)
        self.note.setContentsMargins(theme.MARGIN, 0, theme.MARGIN, 0)
        self.figure = _connected_figure(context)
        self.save_button = _save_button(self.figure, self)
        tip = "Work out this picture’s descriptor, pixel by pixel (Ctrl+I)"
        self.workbench_button = button("Workbench", context.commands.workbench.trigger, "quiet", tip)
        self._foot = surface(row(self.workbench_button, STRETCH, self.save_button, margin=theme.TIGHT))
        body = scrolling(surface(column(self.note, self.figure, STRETCH, gap=0)))
        self.setLayout(column(body, self._foot, gap=0))
        context.commands.save_inspector.triggered.connect(self.figure.save)
        self._controller.changed.connect(self._show)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._controller.set_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._controller.set_visible(False)

    def _show(self) -> None:
        inspection = self._controller.inspection
        self.note.setText(self._controller.problem or "Select a match to see here why it fits.")
        self.note.setVisible(not inspection)
        self._foot.setVisible(bool(inspection))
        self.figure.pictures.overlays = self._context.match.overlays
        if inspection:
            self.figure.show_inspection(inspection)
        else:
            self.figure.inspection = None
        self.figure.setVisible(bool(inspection))


def _connected_figure(context: Context) -> Figure:
    figure, controller = Figure(), context.shared(InspectorController)
    figure.bin_chosen.connect(controller.choose_bin)
    figure.pictures.takes_boxes = True
    figure.pictures.box_drawn.connect(partial(_search_part, context))
    figure.cues.chosen.connect(controller.choose_cue)
    figure.words.chosen.connect(controller.choose_word)
    figure.supporters.chosen.connect(context.navigation.search_with)
    return figure


def _search_part(context: Context, drawn: tuple[str, Box]) -> None:
    (role, box), card, input = drawn, context.match.card, context.search.input
    if role == "match" and card:
        context.navigation.search_with(card.hit.image, kind=PART, value=box)
    elif input.has_picture and input.source is not None:
        shown = input.value_of(PART) if input.kind is PART else None  # of a part, only that is shown
        context.navigation.search_with(input.source, kind=PART, value=within(shown or WHOLE, box))


def _save_button(figure: Figure, parent: QWidget) -> QWidget:
    menu = QMenu(parent)

    def fill() -> None:
        menu.clear()
        menu.addAction("Everything…", figure.save)
        menu.addSeparator()
        for chart in figure.shown_charts():
            menu.addAction(f"{chart.accessibleName()}…", chart.save)

    menu.aboutToShow.connect(fill)
    made = dropdown("Save as a figure", menu, tip="All of this, or one panel, as PNG, SVG or PDF")
    made.setProperty("kind", "quiet")
    return made
