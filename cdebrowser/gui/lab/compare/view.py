"""The Compare tab: a row of top results for each chosen method."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QMenu, QStackedLayout

from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.registry import METHODS, make_method
from cdebrowser.gui.lab.compare.figure import COLUMNS, ComparisonFigure
from cdebrowser.gui.lab.compare.row import Row, Strip
from cdebrowser.gui.lab.compare.side_by_side import SideBySide
from cdebrowser.gui.search.method_popup import MethodPopup
from cdebrowser.gui.search.query_thumbnails import QueryThumbnails
from cdebrowser.gui.state.match_selection import MatchSelection
from cdebrowser.gui.state.results import Card, Results, find_results
from cdebrowser.gui.state.session import Session
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import (
    STRETCH,
    Placeholder,
    button,
    column,
    dropdown,
    row,
    scrolling,
    surface,
    tooltip,
)
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.search.searcher import Searcher


class CompareView(QFrame):
    """Rows are answered one after another, so that the quick ones do not wait for a slow one."""

    strip_added = Signal(object)

    def __init__(
        self,
        searcher: Searcher,
        thumbnails: Thumbnails,
        session: Session,
        focus: MatchSelection,
        faces: QueryThumbnails,
    ) -> None:
        super().__init__()
        self.setProperty("surface", "canvas")
        self._searcher, self._thumbnails, self._session, self._focus = searcher, thumbnails, session, focus
        self._faces = faces
        self.rows: list[Row] = []
        self._waiting: list[Row] = []
        self._asked: tuple[object, ...] = ()
        self._card: Card | None = None
        self._active: Row | None = None
        self._hovered: Path | None = None
        self.runner = Runner(self)
        self.runner.succeeded.connect(self._show)
        self.runner.failed.connect(self._fail)
        menu = QMenu(self, toolTipsVisible=True)
        for name, method in METHODS.items():
            menu.addAction(method.label, partial(self._add_named, name)).setToolTip(tooltip(method.summary))
        self.add_button = dropdown("Add a method", menu, "add")
        self._list = column(margin=theme.TIGHT, gap=0)
        self.save_button = button("Save as a figure…", self._save, tip="As PNG or SVG")
        self.pair_button = button(
            "Side by side…", self._open_pair, tip="Inspect the selected picture under every method"
        )
        self.side_by_side: SideBySide | None = None
        buttons = row(self.add_button, STRETCH, self.pair_button, self.save_button, margin=theme.GAP)
        self._scroller = scrolling(surface(column(self._list, STRETCH)))
        self._content = surface(column(self._scroller, buttons, gap=0))
        self.placeholder = Placeholder(buttons=[button("Try again", self._ask_again)])
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._content)
        self._pages.addWidget(self.placeholder)

    @property
    def methods(self) -> list[Method]:
        return [one.method for one in self.rows]

    @property
    def strip(self) -> Strip | None:
        return (self._active or self.rows[0]).strip if self.rows else None

    @property
    def status(self) -> str:
        return "Point at a picture to find it in the other rows. “Side by side” shows why they differ."

    def add(self, methods: Sequence[Method]) -> None:
        for method in methods:
            added = Row(method, self._thumbnails)
            added.strip.hovered.connect(self._hover)
            added.strip.card_chosen.connect(partial(self._inspect, added))
            added.strip.stepped.connect(partial(self._step, added))
            added.why_button.clicked.connect(partial(self._explain, added))
            added.settings_button.clicked.connect(partial(self._open_settings, added))
            added.remove_button.clicked.connect(partial(self._remove, added))
            self._list.addWidget(added)
            self.rows.append(added)
            self.strip_added.emit(added.strip)
        self.setTabOrder(self.rows[-1].strip if self.rows else self, self.add_button)
        self.setTabOrder(self.add_button, self.pair_button)
        self.setTabOrder(self.pair_button, self.save_button)

    def follow(self) -> None:
        session = self._session
        asked = (session.request, session.options.k, session.scope)
        if asked != self._asked:
            if not (self._focus.results and self._focus.results.request.same_source(session.request)):
                self._card = None
            elif not self._asked:
                self._card = self._focus.card
            self._asked, self._active = asked, None
            self._ask(self.rows)
        elif self._active:
            self._inspect(self._active, self._card)

    def refresh(self) -> None:
        if self._asked and not self._waiting:
            self._waiting = list(self.rows)
            self._next()

    def leave(self) -> None:
        self.runner.cancel()
        self._asked, self._waiting = (), []

    def stop(self) -> None:
        self._say("Comparison canceled", "What was worked out so far is kept for the next try.")

    def inspect_query(self) -> None:
        if self._active:
            self._inspect(self._active, None)

    def _ask(self, rows: Sequence[Row]) -> None:
        for one in rows:
            one.strip.show_results(None)
        self._waiting = [one for one in self.rows if one in rows or one in self._waiting]
        self._pages.setCurrentWidget(self._content)
        self._point_out()
        self._next()

    def _ask_again(self) -> None:
        self._ask([one for one in self.rows if not one.strip.results])

    def _next(self) -> None:
        if not self._waiting:
            self.runner.cancel()
            return
        session = self._session
        arguments = (session.request, self._waiting[0].method, session.options.k, session.scope)
        self.runner.start(partial(find_results, self._searcher, *arguments, self._focus.results))

    def _show(self, results: Results) -> None:
        done = self._waiting.pop(0)
        done.strip.show_results(results)
        for card in results.cards[:COLUMNS]:
            self._thumbnails.get(card.hit.picture)  # a saved figure also needs those that are out of sight
        self._next()
        if self._active in (None, done):
            self._inspect(done, self._card or next(iter(results.cards), None))
        self._point_out()

    def _fail(self, message: str) -> None:
        self._say("The comparison did not work", message)

    def _say(self, title: str, text: str) -> None:
        self.placeholder.say(title, text)
        self._pages.setCurrentWidget(self.placeholder)

    def _inspect(self, chosen: Row, card: Card | None) -> None:
        results = chosen.strip.results
        own = results.card_of(card.hit.path) if results and card else None
        self._active, self._card = chosen, own or card
        for one in self.rows:
            if one.strip.card is not (wanted := own if one is chosen else None):
                one.strip.select_card(wanted)
        self._focus.show(results, self._card)
        self._point_out()

    def _explain(self, chosen: Row) -> None:
        self._inspect(chosen, self._card)
        chosen.strip.scrollTo(chosen.strip.currentIndex())

    def _hover(self, path: Path | None) -> None:
        if path != self._hovered:
            self._hovered = path
            self._point_out()

    def _point_out(self) -> None:
        for one in self.rows:
            one.point_out(
                self._hovered, self._card.hit.path if self._card else None, inspected=one is self._active
            )
            one.remove_button.setEnabled(len(self.rows) > 1)
        self.save_button.setEnabled(all(one.strip.results for one in self.rows))
        self.pair_button.setEnabled(self.save_button.isEnabled() and bool(self._card))

    def _answers(self) -> list[Results]:
        return [one.strip.results for one in self.rows if one.strip.results]

    def _open_pair(self) -> None:
        self.side_by_side = self.side_by_side or SideBySide(self._searcher.cache, self)
        if self._card:
            self.side_by_side.show_pair(self._answers(), self._card)

    def _step(self, start: Row, step: int) -> None:
        """Go to the same rank in the row above or below."""
        if (
            0 <= (place := self.rows.index(start) + step) < len(self.rows)
            and (strip := self.rows[place].strip).count
        ):
            strip.setCurrentIndex(strip.cell(min(max(start.strip.currentIndex().row(), 0), strip.count - 1)))
            strip.setFocus()
            self._scroller.ensureWidgetVisible(self.rows[place])

    def _save(self) -> None:
        selected = self._card.hit.path if self._card else None
        figure = ComparisonFigure(self._answers(), self._faces.source, selected, self._thumbnails)
        figure.setParent(self)
        dialogs.save_figure(figure, "comparison")
        figure.deleteLater()

    def _add_named(self, name: str) -> None:
        self.add([make_method(name)])
        self._ask(self.rows[-1:])

    def _open_settings(self, chosen: Row) -> None:
        popup = MethodPopup(chosen.method, self)
        popup.changed.connect(partial(self._change, chosen))
        popup.open_below(chosen.settings_button)

    def _change(self, chosen: Row, method: Method) -> None:
        chosen.method = method
        if chosen is self._active:
            self._focus.look_ahead(method)
        self._ask([chosen])

    def _remove(self, gone: Row) -> None:
        self.rows.remove(gone)
        gone.hide()
        gone.deleteLater()
        self._ask([])
        if gone is self._active:
            self._inspect(self.rows[0], self._card)
