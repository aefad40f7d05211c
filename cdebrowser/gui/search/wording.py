"""What the Search tab says about its matches, or about having none."""

from cdebrowser.gui.state.listing import Listing
from cdebrowser.gui.state.matches import Matches, Message
from cdebrowser.gui.state.search import SearchController
from cdebrowser.library.wording import plural


def heading(matches: Matches) -> str:
    found = matches.found
    if isinstance(found, Listing):
        if found.input.words:
            return f"{plural(found.total, 'picture')} by name, caption or keyword"
        return f"{plural(found.total, 'picture')}, newest first · Double-click one to search with it"
    shown, good = len(found.cards), found.good_count
    if not shown:
        return ""
    if good == shown:
        return f"The {shown:,} closest of {plural(found.answer.found.searched, 'picture')}"
    return f"{plural(good, 'good match', 'good matches')}, best first" if good else "No good match"


def status(matches: Matches) -> str:
    if not (results := matches.results):
        return ""
    found = results.answer.found
    if not found.left_out:
        return f"Searched {plural(found.searched, 'picture')}"
    seen = f"Searched {found.searched - found.left_out:,} of {plural(found.searched, 'picture')}"
    return f"{seen} · {results.matcher.label} has not described the others yet"


def why_none(search: SearchController) -> Message:
    input, options = search.input, search.options
    narrowed = " Only the chosen folder and filters were searched." * bool(options.scope.filters)
    if input.words:
        return Message(
            f"No picture matches “{input.words}”", f"No name, caption or keyword has these words.{narrowed}"
        )
    title = "No other pictures here" if input.has_picture else "No pictures here"
    if options.hide_own_folder and input.has_picture:
        return Message(title, "The pictures in the query’s own folder are hidden. Untick that above.")
    if narrowed:
        return Message(title, "Nothing in the chosen folder passes the filters.")
    return Message(title, "Add a folder of pictures. Matches appear as soon as some are indexed.")
