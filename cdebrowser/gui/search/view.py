"""The Search tab's matches, and what stands in their place when there are none."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from cdebrowser.gui.search.card_buttons import CardButton
from cdebrowser.gui.search.cards import Cards
from cdebrowser.gui.state.match_selection import MatchSelection
from cdebrowser.gui.state.request import Mode
from cdebrowser.gui.state.results import Card, Results, find_results
from cdebrowser.gui.state.session import Session
from cdebrowser.gui.state.thumbnails import Thumbnails
from cdebrowser.gui.widgets.controls import Placeholder, button
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.search.searcher import Searcher
from cdebrowser.library.wording import plural
from cdebrowser.progress import Progress

_INVITATIONS = {
    Mode.PICTURE: ("Choose a picture", "Pick one in the Library tab, or drop, paste or open any picture."),
    Mode.PART: ("Mark a part", "Drag a rectangle on the picture on the left, or drop a cropped file here."),
    Mode.COLORS: ("Pick a color", "Choose up to five colors on the left, and drag their proportions."),
    Mode.SKETCH: (
        "Paint a few blobs",
        "Paint rough colors on the left. Where you paint nothing, anything matches.",
    ),
}


class MatchesView(QStackedWidget):
    def __init__(
        self,
        searcher: Searcher,
        thumbnails: Thumbnails,
        session: Session,
        focus: MatchSelection,
        card_width: int,
    ) -> None:
        super().__init__()
        self._searcher, self._session, self._focus = searcher, session, focus
        self._asked: tuple[object, ...] = ()
        self._followed = False  # whether the user, and not the ranking, chose the selected card
        self._stopped = False
        self.runner = Runner(self)
        self.cards = Cards(thumbnails, focus, card_width)
        self.again_button = button("Try again", self._ask_again)
        self.whole_button = button("It is a crop already", lambda: session.edit(cropped=True))
        self.placeholder = Placeholder(buttons=[self.again_button, self.whole_button])
        self.addWidget(self.cards)
        self.addWidget(self.placeholder)
        self.runner.succeeded.connect(self._show)
        self.runner.failed.connect(self._fail)
        self.runner.progressed.connect(self._wait)
        self.cards.card_chosen.connect(self._inspect)
        self.cards.button_pressed.connect(self._press)

    @property
    def results(self) -> Results | None:
        return self.cards.results

    @property
    def status(self) -> str:
        if not (results := self.results) or self.currentWidget() is self.placeholder:
            return ""
        found, good = results.answer.found, results.good_count
        parts = [f"{len(results.cards):,} closest of {plural(found.searched, 'picture')}"]
        if good < len(results.cards):
            parts.append(f"weaker from rank {good + 1:,} on" if good else "none is close")
        if found.left_out:
            parts.append(f"{found.left_out:,} offline and not yet described by this method")
        return " · ".join(parts)

    def follow(self) -> None:
        """Answer the session's request, unless that is what is shown."""
        session, request = self._session, self._session.request
        if self._asked == (request, session.options):
            self._focus.show(self.results, self.cards.card)
            return
        self._asked, self._stopped = (request, session.options), False
        if not request.is_complete:
            self.runner.cancel()
            self._say(*_INVITATIONS[request.mode])
            return
        last = self.results
        if last and last.request is request and last.measured:
            self._focus.look_ahead(session.options.method)
        elif last and not (last.request.mode == request.mode and last.request.same_source(request)):
            self._clear()
        # While painting, letting each search end shows more than starting over. A part is too slow for it.
        self._start(interrupt=not session.editing or request.mode == Mode.PART)

    def refresh(self) -> None:
        """The library has changed."""
        if self._asked and self._session.request.is_complete and not (self.runner.busy or self._stopped):
            self._start(interrupt=False)

    def leave(self) -> None:
        """Another view has come to the front."""
        self.runner.cancel()
        self._asked = ()

    def stop(self) -> None:
        self._say("Search canceled", "What was worked out so far is kept for the next try.", again=True)

    def inspect_query(self) -> None:
        self.cards.select_card(None)
        self._inspect(None)

    def _start(self, *, interrupt: bool) -> None:
        session, options = self._session, self._session.options
        arguments = (self._searcher, session.request, options.method, options.k, session.scope, self.results)
        self.runner.start(partial(find_results, *arguments), interrupt=interrupt)

    def _ask_again(self) -> None:
        self._asked = ()
        self.follow()

    def _show(self, results: Results) -> None:
        cards, last = self.cards, self.results
        chosen, paths = cards.card, cards.paths(cards.selected_rows())
        same_question = bool(last and last.request is results.request)
        marking = bool(last and last.measured and last.request.same_source(results.request))
        self._followed &= same_question or marking
        cards.show_results(results)
        card = results.cards[0] if results.cards else None
        if self._followed and chosen and card:
            # A card that was marked has left the list, and the next takes its place.
            card = results.card_of(chosen.hit.path) or results.cards[min(chosen.rank, len(results.cards)) - 1]
            cards.select_card(card, [one for one in results.cards if one.hit.path in paths])
        else:
            card = None if self._followed else card
            cards.select_card(card)
        if not same_question and not self._followed:
            cards.scrollToTop()
        if results.cards:
            self.setCurrentWidget(cards)
        else:
            self._stand_in("No other pictures here", self._why_none())
        self._focus.show(results, card)

    def _why_none(self) -> str:
        if self._session.options.hide_own_folder:
            return "Results from the query’s own folder are hidden. Untick that on the left to see them."
        if self._session.options.scope.filters:
            return "The selected folder holds nothing to compare with. Choose “All pictures” on the left."
        return "Add a folder of pictures. Matches appear as soon as some are indexed."

    def _wait(self, progress: Progress) -> None:
        """A short wait keeps the old cards. Progress means a long one, where they would mislead."""
        last, method = self.results, self._session.options.method
        if self._session.request.mode != Mode.PICTURE:
            if not last:
                self._stand_in("Searching…", "")
        elif not last or last.matcher.matrix_key != method.matrix_key:
            self._stand_in(
                f"Preparing {method.label}…", "This is worked out once for each picture, and then kept."
            )

    def _fail(self, message: str) -> None:
        self._say("The search did not work", message, again=True)

    def _say(self, title: str, text: str, *, again: bool = False) -> None:
        self._stopped = True
        self._clear()
        self._stand_in(title, text, again=again)

    def _stand_in(self, title: str, text: str, *, again: bool = False) -> None:
        request = self._session.request
        self.placeholder.say(title, text)
        self.again_button.setVisible(again)
        self.whole_button.setVisible(request.mode == Mode.PART and not request.is_complete)
        self.setCurrentWidget(self.placeholder)

    def _clear(self) -> None:
        self._followed = False
        self.cards.show_results(None)
        self.setCurrentWidget(self.cards)
        self._focus.show(None)

    def _inspect(self, card: Card | None) -> None:
        self._followed = True
        self._focus.show(self.results, card)

    def _press(self, pressed: CardButton, path: Path) -> None:
        if pressed == CardButton.SEARCH:
            self._session.search_with(path)
        else:
            self._session.mark([path], liked=pressed == CardButton.MORE)
