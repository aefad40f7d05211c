"""The Search tab: a heading with switches, the methods, the query, and the matches."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from cdebrowser.gui.context import Context
from cdebrowser.gui.meaning import MeaningController
from cdebrowser.gui.search.grid_figure import GridFigure
from cdebrowser.gui.search.method_bar import MethodChooser, MethodSettings
from cdebrowser.gui.search.query_band import QueryBand
from cdebrowser.gui.search.view import MatchesView, heading_text, status_text
from cdebrowser.gui.state.matches import MatchesController
from cdebrowser.gui.state.search_input import SearchInput
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    action_button,
    button,
    column,
    focus_first,
    row,
)
from cdebrowser.gui.widgets.grid import Grid
from cdebrowser.gui.widgets.keys import switch_for
from cdebrowser.gui.widgets.page import Page

_BUSY_AFTER_MS = 200  # a search that ends sooner should not flash a bar


class SearchPage(Page):
    shows_matches = True

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, commands = context, context.commands
        self.controller = controller = MatchesController(
            context.library, context.search, context.match, context.library_controller, self
        )
        self.heading = ElidedLabel("muted")
        self.busy_bar = QProgressBar(maximum=0, textVisible=False)
        self.busy_bar.setAccessibleName("Searching")
        self.busy_bar.setFixedWidth(60)
        self.method, self.settings = MethodChooser(context), MethodSettings(context.search)
        self.meaning_button = button("Also by what they show…", commands.meaning.trigger, "quiet")
        self.stack_switch = switch_for(commands.stack_copies, "Stack copies")
        self.overlay_switch = switch_for(commands.overlays, "Rings and bars")
        self.query, self.matches = QueryBand(context), MatchesView(context, controller)
        self.save_button = action_button(commands.save_matches)
        self._figure = GridFigure(context, self.matches.cards)
        top = row(
            theme.TIGHT,
            self.heading,
            self.busy_bar,
            STRETCH,
            self.meaning_button,
            self.stack_switch,
            self.overlay_switch,
            self.save_button,
            gap=6,
        )
        above = column(top, self.method, self.settings, self.query, gap=6)
        above.setContentsMargins(theme.GAP + theme.TIGHT, 6, theme.MARGIN + 1, 0)
        whole = column(above, self.matches, gap=0)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        self._busy = QTimer(self, singleShot=True, interval=_BUSY_AFTER_MS)
        self._connect()
        self.query.start()
        self.matches.cards.set_stacked(commands.stack_copies.isChecked())
        self._refresh()

    @property
    def needs_library(self) -> bool:  # type: ignore[override]
        """A picture from outside can be inspected by itself."""
        return not self._context.search.input.has_picture

    @property
    def has_details(self) -> bool:
        has_cards = self.matches.currentWidget() is self.matches.cards and self.matches.cards.count
        return bool(has_cards or self._context.search.input.has_picture)

    @property
    def explains(self) -> bool:
        return not self.controller.matches or bool(self.controller.results)

    @property
    def view(self) -> Grid:
        return self.matches.cards

    @property
    def status(self) -> str:
        return status_text(self.controller.matches) if self.controller.matches else ""

    @property
    def areas(self) -> list[QWidget]:
        switches = (self.meaning_button, self.stack_switch, self.overlay_switch, self.save_button)
        return [*switches, self.method, self.settings, *filter(None, [self.query.editor]), self.query]

    def take_keys(self) -> None:
        search = self._context.search
        editing = self.query.editor and (search.input.has_picture or not search.input.kind.uses_picture)
        focus_first(self.query.editor if editing and self.query.editor else self.matches)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.controller.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.controller.set_active(False)
            self._context.commands.save_matches.setEnabled(False)

    def _connect(self) -> None:
        context, controller = self._context, self.controller
        self.query.picture.clicked.connect(self.matches.inspect_query)
        self.matches.cards.selection.changed.connect(self.changed)
        context.commands.stack_copies.toggled.connect(self.matches.cards.set_stacked)
        context.commands.stack_copies.toggled.connect(self._refresh)
        context.commands.method_settings.toggled.connect(self._open_settings)
        context.commands.save_matches.triggered.connect(self._figure.save)
        context.commands.toggle_stack.triggered.connect(self._toggle_stack)
        context.shared(MeaningController).analyzed.connect(controller.refresh_soon)
        context.status.add_progress(controller.jobs, on_cancel=controller.stop)
        controller.jobs.busy_changed.connect(lambda busy: self._busy.start() if busy else self._refresh())
        for signal in (self._busy.timeout, controller.changed, context.search.changed):
            signal.connect(self._refresh)

    def _toggle_stack(self) -> None:
        if self.isVisible():
            self.matches.cards.toggle_stack(self.matches.cards.selection.leading)

    def _open_settings(self, opened: bool) -> None:
        self._refresh()
        if opened:
            focus_first(self.settings.form)

    def _refresh(self) -> None:
        input, matches = self._context.search.input, self.controller.matches
        busy = self.controller.searching and not self._busy.isActive()
        found = (
            heading_text(matches, stacked=self._context.commands.stack_copies.isChecked()) if matches else ""
        )
        if found and (folder := self._context.scope.folder) and not input.kind.nothing_found:
            found += f" · Only in “{folder.name}”"
        self.heading.show_text(input.kind.busy_text if busy else found)
        self.busy_bar.setVisible(busy)
        self._context.commands.save_matches.setEnabled(self.matches.cards.isVisible())
        for control in (self.stack_switch, self.overlay_switch, self.save_button):
            control.setVisible(self.matches.currentWidget() is self.matches.cards)
        self.query.show_failed(bool(self.controller.message and self.controller.message.can_retry))
        by_model = bool(input.words and self._context.search.options.meaning_on)
        by_method = input.kind.uses_method and input.has_picture and not by_model
        self.method.setVisible(by_method)
        listed = bool(input.words and matches and matches.found.cards and not by_model)
        self.meaning_button.setVisible(listed and not input.has_picture)
        self._context.commands.method_settings.setEnabled(by_method)
        self.settings.setVisible(by_method and self._context.commands.method_settings.isChecked())
        self.overlay_switch.setText(_overlays_text(input, by_model=by_model))
        self.changed.emit()


def _overlays_text(input: SearchInput, *, by_model: bool) -> str:
    if input.kind.uses_method and input.has_picture:
        return "Rings and bars"
    return "Light what fits" if input.kind.uses_method and by_model else "Bars"
