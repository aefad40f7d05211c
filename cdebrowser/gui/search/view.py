"""The Search tab's cards, what it says about them, and what stands in their place when there are none."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QStackedWidget

from cdebrowser.engine.core.arrays import Box
from cdebrowser.gui.context import Context
from cdebrowser.gui.search.cards import CardButton, MatchGrid
from cdebrowser.gui.search.kinds import PART
from cdebrowser.gui.state.matches import Matches, MatchesController, Message
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.state.results import Card, Listing, Results
from cdebrowser.gui.state.search import SearchController
from cdebrowser.gui.state.search_input import SearchInput
from cdebrowser.gui.text import TextController
from cdebrowser.gui.widgets.charts import clamp
from cdebrowser.gui.widgets.controls import STRETCH, Placeholder, button, literal, row
from cdebrowser.imaging import FrameAt
from cdebrowser.wording import plural

CARD_WIDTH = Setting("card_width", 0)  # 0 until the user has sized the cards
_WIDEST_OFFER = 340  # pixels
_FIRST_WIDTHS = (170, 240)  # on a small screen, and from a large one up


class MatchesView(QStackedWidget):
    def __init__(self, context: Context, controller: MatchesController) -> None:
        super().__init__()
        self._context, self._controller = context, controller
        self._text = context.shared(TextController)
        self._shown: Matches | None = None
        self._user_chose = False  # whether the user, and not the ranking, chose the selected card
        self._first_width = clamp(int(context.window.width() / 8), *_FIRST_WIDTHS)
        self.cards = MatchGrid(context, context.preferences[CARD_WIDTH] or self._first_width)
        self.again_button = button("Try again", controller.ask_again)
        self.other_button = button("Choose another picture…", context.commands.open_picture.trigger)
        self.widen_button = button("Search the whole library", context.scope.clear)
        self.meaning_button = button("Search by what pictures show…", context.commands.meaning.trigger)
        self.text_button = button("Search the text in pictures…", context.commands.text.trigger)
        self.wordless_button = button("Show all that pass the filters", context.typed.drop_words)
        self.alone_button = button("Search for the words alone", context.search.drop_picture, "primary")
        self.weak_button = button("Show the closest anyway", self._show_weak)
        self._weak_wanted: SearchInput | None = None
        ways_on = (
            self.again_button,
            self.other_button,
            self.alone_button,
            self.wordless_button,
            self.meaning_button,
            self.weak_button,
            self.widen_button,
        )
        self.placeholder = Placeholder(buttons=ways_on)
        for one in ways_on:
            one.hide()
        self.offer_button = button("", lambda: context.typed.accept(context.typed.offers), "primary")
        self.placeholder.content.insertLayout(3, row(STRETCH, self.offer_button, STRETCH))
        self.placeholder.content.addLayout(row(STRETCH, self.text_button, STRETCH))
        self.text_button.installEventFilter(self.placeholder)
        self.text_button.hide()
        self.addWidget(self.cards)
        self.addWidget(self.placeholder)
        context.commands.equip(self.cards)
        self.cards.double_clicked.connect(context.commands.search_with.trigger)
        self.cards.card_chosen.connect(self._inspect)
        self.cards.button_pressed.connect(self._press)
        self.cards.box_drawn.connect(self._search_part)
        self.cards.scroll_bar.valueChanged.connect(self._extend_at_end)
        controller.changed.connect(self._follow)
        self._text.enabled_changed.connect(self._follow)
        self._text.running.busy_changed.connect(self._follow)
        context.typed.changed.connect(self._show_offers)
        self._show_offers()
        context.preferences.saving.connect(self._remember)

    def inspect_query(self) -> None:
        self.cards.select_card(None)
        self._inspect(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """It comes here when the cards cannot scroll further, also if they all fit."""
        if event.angleDelta().y() < 0:
            self._controller.show_more()

    def _follow(self) -> None:
        matches, message, search = self._controller.matches, self._controller.message, self._context.search
        if matches is not self._shown:
            self._show(matches)
        words, results = search.input.words, matches.results if matches else None
        # Words that were typed after a search with a picture may have been meant alone.
        both = bool(words) and search.input.has_picture
        weak = bool(both and results and results.cards and not results.good_count)
        narrowed = bool(search.options.scope.filters) and not search.input.kind.nothing_found
        if message or self._weak_wanted is search.input:
            weak = False
        empty = weak or bool(matches and not matches.found.cards and not message)
        if empty:
            message = why_none(search, results)
            if words and self._text.enabled:
                so_far = " that has been read so far" if self._text.running.busy else ""
                message = replace(
                    message, text=f"{message.text} The text in pictures{so_far} was searched too."
                )
        if message:
            self.placeholder.say(message.title, message.text)
            self.again_button.setVisible(message.can_retry)
            self.other_button.setVisible(message.can_retry and search.input.has_picture)
            only_words = empty and bool(words) and not search.input.has_picture
            self.alone_button.setVisible(empty and bool(words) and not only_words)
            self.meaning_button.setVisible(only_words and not search.options.meaning_on)
            self.text_button.setVisible(only_words and not self._text.enabled)
            self.weak_button.setVisible(weak)
            self.wordless_button.setVisible(only_words and narrowed)
            self.widen_button.setVisible(empty and narrowed)
        if weak:
            self.cards.select_card(None)
            self._context.match.show(None)
        self.setCurrentWidget(self.placeholder if message else self.cards)

    def _show(self, matches: Matches | None) -> None:
        cards, last, self._shown = self.cards, self._shown, matches
        chosen, place, paths = cards.card, cards.selection.current, set(cards.paths(cards.selection.cells()))
        before, now = (one.found.input if one else None for one in (last, matches))
        if not (before and now and before.same_subject(now)):
            self._user_chose = False
        with QSignalBlocker(cards.scroll_bar):  # a shorter list is not the user reaching its end
            cards.show_matches(matches)
        card = cards.cards[0] if cards.cards else None
        if self._user_chose and card and now:
            same = next((one for one in cards.cards if chosen and one.hit.path == chosen.hit.path), None)
            if same or not chosen:
                card = same
            elif chosen.hit.path in now.examples:  # it has left the list, and the next takes its place
                card = cards.cards[min(place or 0, cards.count - 1)]
            else:
                self._user_chose = False
        cards.select_card(card, [one for one in cards.cards if self._user_chose and one.hit.path in paths])
        grew = last and matches and before is now and len(matches.found.cards) >= len(last.found.cards)
        if not (grew or self._user_chose):
            cards.scroll_bar.setValue(0)
        self._publish(card)

    def _show_offers(self) -> None:
        """Words that find nothing may hold a year or a camera."""
        labels = " and ".join(offer.term.label for offer in self._context.typed.offers)
        text = self.fontMetrics().elidedText(labels, Qt.TextElideMode.ElideRight, _WIDEST_OFFER)
        self.offer_button.setText(literal(f"Filter by {text}"))
        self.offer_button.setVisible(bool(labels))

    def _show_weak(self) -> None:
        self._weak_wanted = self._context.search.input
        self._follow()
        self.cards.select_card(self.cards.cards[0])
        self._publish(self.cards.card)

    def _inspect(self, card: Card | None) -> None:
        self._user_chose = True
        self._publish(card)

    def _publish(self, card: Card | None) -> None:
        results = self._shown.results if self._shown else None
        rank = self.cards.rank_of(card) if card else None
        self._context.match.show(results, card if results else None, rank)

    def _press(self, pressed: tuple[CardButton, Path | FrameAt]) -> None:
        which, path = pressed
        if which == CardButton.OPEN:
            self._context.commands.preview.trigger()
        elif which == CardButton.SEARCH:
            self._context.navigation.search_with(path)
        else:
            self._context.search.add_examples([path], liked=which == CardButton.MORE)

    def _search_part(self, drawn: tuple[Card, Box]) -> None:
        card, box = drawn
        self._context.navigation.search_with(card.hit.image, kind=PART, value=box)

    def _extend_at_end(self, value: int) -> None:
        if value and value == self.cards.scroll_bar.maximum():
            self._controller.show_more()

    def _remember(self) -> None:
        if self._context.preferences[CARD_WIDTH] or self.cards.cell_width != self._first_width:
            self._context.preferences[CARD_WIDTH] = self.cards.cell_width


def heading_text(matches: Matches, *, stacked: bool) -> str:
    found = matches.found
    if not found.cards:
        return ""
    if isinstance(found, Listing):
        return found.heading
    shown, good = len(found.cards), found.good_count
    if good == shown:
        seen = found.answer.found.searched - found.answer.found.left_out
        hidden = shown - len(matches.stacks) if stacked else 0
        in_stacks = f", with {plural(hidden, 'copy', 'copies')} in stacks" if hidden else ""
        return f"The {shown:,} closest of {plural(seen, 'picture')}{in_stacks}"
    if stacked:
        good = sum(any(card.rank <= good for card in stack) for stack in matches.stacks)
    if good > 1:
        return f"{good:,} good matches, best first"
    if good:
        return "1 good match"
    if found.input.words and not found.input.has_picture:
        return f"{found.answer.verdict} · These come closest"
    return found.answer.verdict


def status_text(matches: Matches) -> str:
    if not ((results := matches.results) and results.answer.found.searched):
        return ""
    if not results.answer.found.left_out:
        return _seen(results)
    return f"{_seen(results)}; the others are not described yet"


def _seen(results: Results) -> str:
    found = results.answer.found
    if not found.left_out:
        return f"Searched {plural(found.searched, 'picture')}"
    # A count would contradict the progress beside it, which is newer and counts identical files once.
    seen = found.searched - found.left_out
    if percent := 100 * seen // found.searched:
        return f"Searched {percent}% of the pictures"
    return "Searched under 1% of the pictures" if seen else "Searched none of the pictures"


def why_none(search: SearchController, results: Results | None) -> Message:
    input, options = search.input, search.options
    if input.kind.nothing_found and input.has_picture:
        return Message(*input.kind.nothing_found)
    narrowed = " Only the chosen folder and filters were searched." if options.scope.filters else ""
    if input.words and input.has_picture:
        text = f"The words were added to the search with {input.picture_name}."
        return Message(f"No good match for this picture with “{input.words}”", f"{text}{narrowed}")
    if input.words and not options.meaning_on:
        text = "What the pictures show was not searched, since that is not turned on."
        return Message(f"No file name or tag has “{input.words}”", f"{text}{narrowed}")
    if results and results.answer.found.left_out:
        text = f"{_seen(results)} so far. More are added as the model learns what they show."
        return Message("No match yet", f"{text}{narrowed}")
    title = "No other pictures here" if input.has_picture else "No pictures here"
    if options.hide_own_folder and input.has_picture:
        return Message(title, "The pictures in the query’s own folder are hidden. Untick that above.")
    if narrowed:
        return Message(title, "Nothing in the chosen folder passes the filters.")
    return Message(title, "Add a folder of pictures. Matches appear as soon as some are indexed.")
