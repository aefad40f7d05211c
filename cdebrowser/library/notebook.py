"""The window's ringed cards without Qt: as HTML for a notebook's cells, and on matplotlib axes.

Nothing is read or measured until a value is displayed, so programs that only use the values pay nothing.
"""

import base64
import html
import itertools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from cdebrowser import imaging
from cdebrowser.engine.color.marks import (
    Area,
    Block,
    Circle,
    Ink,
    Label,
    Mark,
    Scale,
    key_marks,
    plot_marks,
    ring_marks,
)
from cdebrowser.engine.color.measured import Measured, RingedColor, describe_color, ringed_color
from cdebrowser.engine.color.names import bin_name, bin_range, hex_code
from cdebrowser.engine.core.arrays import Box, Pixels
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.meaning.words import WordsMatcher
from cdebrowser.engine.methods.sun import Cde
from cdebrowser.errors import Error
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.indexing.thumbnails import read_thumbnails
from cdebrowser.library.search.explained import Explained, explain_hits
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.library.search.queries import Answer
from cdebrowser.library.search.searcher import Hit
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache
from cdebrowser.wording import score_text, time_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CARDS = 100  # each adds some 25 KB to the notebook's file
_WIDTH = 200
_PICTURE, _PLOT, _KEY = Area(0, 0, _WIDTH, 144), Area(0, 0, _WIDTH, 48), Area(0, 48, _WIDTH, 15)
# A card is white in any theme of the notebook, which gives no way to ask for its colors.
_INKS = {"text": "#1b1e24", "muted": "#59616e", "line": "#c3c9d3", "accent": "#1563c8", "card": "#ffffff"}
_CARD_STYLE = (
    f"width:{_WIDTH}px;padding:6px;box-sizing:content-box;border:1px solid {_INKS['line']};border-radius:6px;"
    f"background:{_INKS['card']};color:{_INKS['text']};font:13px sans-serif"
)


class Hits(list[Hit]):
    """A list that a notebook shows as cards."""

    @classmethod
    def shown_by(cls, display: "HitDisplay", hits: Iterable[Hit]) -> "Hits":
        return cls(hit.shown_by(display) for hit in hits)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return Hits(found) if isinstance(index, slice) else found

    def _repr_html_(self) -> str | None:
        # A list can be added to, also with the hits of another search.
        groups = itertools.groupby(self, lambda hit: getattr(hit, "display", None))
        pages = [display.html(list(hits)) if display else None for display, hits in groups]
        return "".join(filter(None, pages)) if pages and all(pages) else None


class _Card(NamedTuple):
    name: str
    note: str  # its score, or its role
    pixels: Pixels | None
    measured: Measured | None = None
    ringed: RingedColor | None = None
    box: Box | None = None


class HitDisplay:
    """Cards with a picture, its score and any box."""

    def __init__(self, cache: Cache, title: str) -> None:
        self._cache, self._title = cache, title

    def html(self, hits: list[Hit]) -> str | None:
        shown = hits[:_MOST_CARDS]
        try:
            query, explained = self._explain(shown)
            thumbnails = read_thumbnails(self._cache, {hit.picture for hit in shown})
        except Error:
            return None
        cards = [query] if query else []
        for hit in shown:
            measured, _, ringed = explained.get(hit.picture, Explained())
            name, score = _name_of(hit.image), score_text(hit.score, 1)
            cards.append(_Card(name, score, thumbnails.get(hit.picture), measured, ringed, hit.box))
        title = self._title if shown == hits else f"{self._title}: the first {len(shown)} of {len(hits):,}"
        return _page(title, cards, query.measured if query else None)

    def _explain(self, hits: list[Hit]) -> tuple[_Card | None, Mapping[int, Explained]]:
        return None, {}


class AnswerDisplay(HitDisplay):
    """With the query's card, and rings and plots."""

    def __init__(self, cache: Cache, answer: Answer) -> None:
        super().__init__(cache, answer.matcher.title)
        # The source holds all that was worked out of its picture, and a program may keep many results.
        self._answer = replace(answer, found=replace(answer.found, hits=[]), source=None)
        self._image: imaging.ImageSource | None = None
        if (source := answer.source) and source.path:
            self._image = source.path if source.time is None else imaging.FrameAt(source.path, source.time)
        elif source:
            self._image = source.picture().pixels

    def _explain(self, hits: list[Hit]) -> tuple[_Card | None, Mapping[int, Explained]]:
        if self._image is None:
            return None, {}
        source = PictureSource(self._cache, self._image)
        answer = replace(self._answer, source=source)
        by_colors = isinstance(answer.matcher, Method | WordsMatcher)
        query, explained = explain_hits(self._cache, answer, hits, Task(), by_colors=by_colors)
        return _Card(_name_of(self._image), "query", source.visible()[0], query), explained


@dataclass(frozen=True, eq=False)
class PairDisplay:
    method: Method
    images: Sequence[imaging.ImageSource]  # the query and the match, as `to_keep` gives them

    def html(self, comparisons: list[Comparison]) -> str | None:
        try:
            pictures = [Picture(imaging.load(image)) for image in self.images]
        except Error:
            return None
        [comparison], view = comparisons, self.method.color_view or Cde()
        query, match = (Measured.of_picture(view, picture) for picture in pictures)
        names, ringed = [_name_of(image) for image in self.images], ringed_color(match, query, comparison)
        cards = [
            _Card(names[0], "query", pictures[0].pixels, query, ringed),
            _Card(names[1], score_text(comparison.score, 1), pictures[1].pixels, match, ringed),
        ]
        cues = ", ".join(f"{cue} {100 * part:.1f}" for cue, part in comparison.by_cue().items())
        title = f"{self.method.title}: score {score_text(comparison.score, 1)}"
        return _page(f"{title} ({cues})" if cues else title, cards, query)


def to_keep(image: imaging.ImageSource, picture: Callable[[], Picture]) -> imaging.ImageSource:
    """A file as it is, and of anything else only the working picture, which is small."""
    return image if isinstance(image, str | bytes | os.PathLike) else picture().pixels


def _name_of(image: object) -> str:
    if not isinstance(image, str | bytes | os.PathLike):
        return "Picture"
    name = os.path.basename(os.fsdecode(image))
    return f"{time_text(image.time)} of {name}" if isinstance(image, imaging.FrameAt) else name


def _page(title: str, cards: Sequence[_Card], query: Measured | None) -> str:
    measured = [card.measured for card in cards if card.measured]
    scale = Scale.of(measured) if measured else None
    shown = "".join(_card_html(card, scale, query) for card in cards)
    # These classes keep a notebook from reading the dollar signs of a file name as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{_text(title)}</p>'
        f'<div style="display:flex;flex-wrap:wrap;gap:8px">{shown}</div></div>'
    )


def _card_html(card: _Card, scale: Scale | None, query: Measured | None) -> str:
    measured, bin, plot, tip = card.measured, card.ringed.bin if card.ringed else None, "", [card.name]
    other = None if query is measured else query
    if measured and scale:
        marks = plot_marks(_PLOT, measured, scale, other, bin)
        if bin is not None:
            marks += key_marks(_KEY, measured, other, bin)
            tip += describe_color(bin, {"this picture": measured, "the query": other})
        plot = f'<svg width="{_WIDTH}" height="{_KEY.bottom}" style="display:block">{_svg(marks)}</svg>'
    lines = "&#10;".join(map(_text, tip))
    return (
        f'<div style="{_CARD_STYLE}" title="{lines}">'
        f'<div style="position:relative;height:{_PICTURE.height}px">{_picture_html(card)}</div>'
        '<div style="display:flex;gap:6px;margin:3px 0">'
        '<span style="flex:1;overflow:hidden;text-overflow:ellipsis;white-space:nowrap">'
        f"{_text(card.name)}</span><b>{_text(card.note)}</b></div>{plot}</div>"
    )


def _picture_html(card: _Card) -> str:
    """The picture, and over it a drawing of the same size, which clips the rings."""
    if card.pixels is None:
        return ""
    rows, columns, _ = card.pixels.shape
    zoom = min(_PICTURE.width / columns, _PICTURE.height / rows)
    frame = Area(0, 0, columns * zoom, rows * zoom)
    jpeg = base64.b64encode(imaging.pack_thumbnail(card.pixels)).decode()
    over = ""
    if card.measured and card.ringed:
        over = _svg(_rings(card.measured, card.ringed.bin, frame, columns))
    if card.box:
        x, y, width, height = (f"{part:.2%}" for part in card.box)
        place = f'x="{x}" y="{y}" width="{width}" height="{height}" fill="none"'
        over += f'<rect {place} stroke="black" stroke-width="3.6" opacity="0.45"/>'
        over += f'<rect {place} stroke="white" stroke-width="2"/>'
    left, top = (_PICTURE.width - frame.width) / 2, (_PICTURE.height - frame.height) / 2
    size = f"width:{frame.width:.2f}px;height:{frame.height:.2f}px"
    style = f'style="position:absolute;margin:0;overflow:hidden;left:{left:.2f}px;top:{top:.2f}px;{size}"'
    photo = f'<img {style} alt="{_text(card.name)}" src="data:image/jpeg;base64,{jpeg}"/>'
    return f"{photo}<svg {style}>{over}</svg>"


def _rings(measured: Measured, bin: int, frame: Area, picture_width: int) -> list[Circle]:
    rings, color = measured.rings(bin), measured.color(bin)
    return ring_marks(rings, color, frame, picture_width) if rings and color else []


def _svg(marks: Iterable[Mark]) -> str:
    shapes = []
    for mark in marks:
        match mark:
            case Circle(x, y, radius, width, color, opacity):
                shapes.append(
                    f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{radius:.2f}" fill="none" stroke="{_code(color)}" '
                    f'stroke-width="{width:.2f}" opacity="{opacity:.2f}"/>'
                )
            case Block(area, ink):
                edge = "" if isinstance(ink, str) else ' stroke="black" stroke-opacity="0.15"'
                shapes.append(
                    f'<rect x="{area.left:.2f}" y="{area.top:.2f}" width="{area.width:.2f}" '
                    f'height="{area.height:.2f}" fill="{_code(ink)}"{edge}/>'
                )
            case Label(x, y, text, ink, align):
                anchor = "start" if align == "left" else "end"
                shapes.append(
                    f'<text x="{x:.2f}" y="{y:.2f}" dy="0.35em" font-size="10" text-anchor="{anchor}" '
                    f'fill="{_code(ink)}">{_text(text)}</text>'
                )
    return "".join(shapes)


def _code(ink: Ink) -> str:
    return _INKS[ink] if isinstance(ink, str) else hex_code(ink)


def _text(text: str) -> str:
    return html.escape(printable(text))


def draw_descriptor(axes: "Axes", pixels: Pixels, measured: Measured, bin: int) -> None:
    """The picture under one color's rings, and below it the bars. Both have true data coordinates."""
    from matplotlib import patches

    rows, columns, _ = pixels.shape
    frame, bins = Area(-0.5, -0.5, columns, rows), measured.view.color_bins
    axes.imshow(pixels)
    outline = patches.Rectangle((frame.left, frame.top), columns, rows, transform=axes.transData)
    for ring in _rings(measured, bin, frame, columns):
        style = {"linewidth": ring.width, "edgecolor": hex_code(ring.color), "alpha": ring.opacity}
        circle = axes.add_patch(patches.Circle((ring.x, ring.y), ring.radius, fill=False, **style))
        circle.set_clip_path(outline)
    axes.set_title(f"{bin_name(bins, bin).capitalize()}, bin {bin}\n{bin_range(bins, bin)}", fontsize="small")

    # The room for the plot goes by the longer side, so that a tall or a flat picture still has a usable one.
    side = max(rows, columns)
    left = frame.left - (side - columns) / 2
    axes.set(xlim=(left, left + side), ylim=(frame.bottom + 0.46 * side, frame.top))
    axes.set_axis_off()
    place = (left + 0.14 * side, frame.bottom + 0.04 * side, 0.86 * side, 0.28 * side)
    _draw_bars(axes.inset_axes(place, transform=axes.transData), measured, bin)


def _draw_bars(axes: "Axes", measured: Measured, ringed: int) -> None:
    """Every color, since a figure can be enlarged where a card cannot."""
    profile, measure = measured.profile, measured.view.measure
    places = profile.bins.searchsorted(measured.bins_by_share)
    shares, unit = profile.shares[places], "" if measure.unit in ("", "%") else f" ({measure.unit})"
    bars = axes.bar(
        shares.cumsum() - shares,
        profile.values[places],
        shares,
        align="edge",
        color=profile.colors[places] / 255,
        edgecolor=_INKS["muted"],
        linewidth=0.3,
    )
    bars[measured.bins_by_share.index(ringed)].set(edgecolor=_INKS["accent"], linewidth=1.6, zorder=3)
    axes.set_yscale("symlog" if measure.logarithmic else "linear")
    axes.set(xlim=(0, 1), ylim=(0, measure.ceiling))
    axes.set_xlabel("Share of the picture, color by color", fontsize="small")
    axes.set_ylabel(f"{measure.label}{unit}", fontsize="small")
    axes.tick_params(labelsize="x-small")
    axes.spines[["top", "right"]].set_visible(False)
