"""What the inspector shows of a query and one match: measured in the background, and put into words."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage

from cdebrowser import imaging
from cdebrowser.engine.color.measured import Measured, ringed_color
from cdebrowser.engine.color.names import bin_title
from cdebrowser.engine.core.arrays import Arrays, Box, Descriptor, Floats, Ints, Mask, Pixels
from cdebrowser.engine.core.comparison import Comparison
from cdebrowser.engine.core.contract import Feature, Matcher
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.core.ranking import DIFFUSION, FEEDBACK, POINTS
from cdebrowser.engine.core.vector_method import VectorMethod
from cdebrowser.engine.core.visuals import SHARE, Detail, Highlight, Illustration, Measure, Overlay, Windows
from cdebrowser.engine.methods.fusion.explanation import ABSENT_COLORS, COLOR_EDGES, NOTHING
from cdebrowser.engine.methods.fusion.sameness import SAME, SAME_CAPTION
from cdebrowser.engine.methods.meaning.heat_map import HeatMap
from cdebrowser.engine.methods.meaning.method import COLORS
from cdebrowser.engine.methods.meaning.words import ADDED_WORDS, PICTURE
from cdebrowser.engine.points import Agreement
from cdebrowser.gui.search.parts import color_of, whole_points
from cdebrowser.gui.state.results import Card, Results
from cdebrowser.gui.state.search_input import name_of
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.library.library import Library
from cdebrowser.library.meaning import followable_words
from cdebrowser.library.search.parts import FIT
from cdebrowser.library.search.picture_source import PictureSource
from cdebrowser.wording import plural

_HALF_A_POINT = 0.005
_DARK = 80  # lit pixels below this level would not stand out from a dark ground
_ACTIONS = (FEEDBACK, ADDED_WORDS, DIFFUSION, POINTS)
# For the cues that belong to no place in the pictures, which therefore stay unlit.
_UNLIT = {
    COLOR_EDGES: "Color changes about as often and as sharply in both, whichever colors they have.",
    ABSENT_COLORS: "Both have none, or less than usual, of some colors that other pictures have.",
    NOTHING: "No cue speaks for this match.",
    COLORS: "This is what their shades add, beyond what the pair would score in unrelated colors.",
    SAME: SAME_CAPTION,
    PICTURE: "This is what the match scored with the picture alone.",
}
_SUPPORT = "Re-ranking links the two by way of other pictures that are close to both, most of all these."
_CLOSE, _FAR = 0.85, 0.6  # the smaller value over the larger


@dataclass(frozen=True)
class Topic:
    """What the user has chosen to see. With neither a cue nor a color, it is the largest drawn cue."""

    cue: str | None = None
    bin: int | None = None
    word: str | None = None  # one of the query's words, in place of all


@dataclass(frozen=True, eq=False)
class Side:
    """One picture of the pair."""

    role: str  # "query" or "match"
    name: str
    image: QImage  # with what counts for the chosen cue or color lit
    size: QSize  # of the working picture
    original: bool  # False if only the thumbnail could be had
    box: Box | None = None
    measured: Measured | None = None
    bins: Ints | None = None  # of every pixel
    overlay: Overlay | None = None
    detail: Detail | None = None
    stages: tuple[tuple[str, QImage], ...] = ()
    vector: Floats | None = None  # under a user's own method


@dataclass(frozen=True, eq=False)
class Supporter:
    """A picture through which re-ranking linked the match to the query."""

    path: Path
    image: QImage


@dataclass(frozen=True, eq=False)
class Inspection:
    matcher: Matcher
    sides: list[Side]  # words have no picture, and a query that has no match yet stands alone
    comparison: Comparison | None
    rank: int | None
    cue: str | None = None  # the one that the pictures show
    bin: int | None = None  # the color that the pictures show, if they show one
    caption: str = ""
    supporters: list[Supporter] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # those that can be followed one by one
    word: str | None = None
    written_in: str = ""  # "name", "caption" or "keyword", where the words stand in the file
    agreement: Agreement | None = None  # if the pictures show the points that agree

    @property
    def query(self) -> Side | None:
        return next((side for side in self.sides if side.role == "query"), None)

    @property
    def match(self) -> Side | None:
        return next((side for side in self.sides if side.role == "match"), None)

    @property
    def measured(self) -> list[Measured]:
        return [side.measured for side in self.sides if side.measured]

    def color(self, bin: int | None) -> QColor | None:
        return color_of(bin, *(one.profile for one in self.measured))


@dataclass(frozen=True, eq=False)
class Opened:
    """A decoded picture, from the library or from a collection."""

    role: str
    name: str
    picture: Picture
    descriptor: Callable[[Feature], Descriptor]
    original: bool = True
    box: Box | None = None


@dataclass(frozen=True, eq=False)
class Pair:
    """What is inspected. The slow things are functions, which only their own cue calls."""

    matcher: Matcher
    learned: Arrays
    pictures: list[Opened]
    comparison: Comparison | None
    rank: int | None = None
    agreement: Agreement | None = None
    written_in: str = ""
    words: list[str] = field(default_factory=list)
    supporters: Callable[[], list[Supporter]] = list
    heat_map: Callable[[str | None], HeatMap | None] = lambda word: None


def inspect(pair: Pair, topic: Topic) -> Inspection:
    matcher, comparison = pair.matcher, pair.comparison
    sides, cue = [_plain_side(opened, matcher) for opened in pair.pictures], _cue_of(pair, topic)
    plain = Inspection(matcher, sides, comparison, pair.rank, cue, written_in=pair.written_in)
    if plain.measured and (topic.bin is not None or cue is None):
        return _by_color(plain, pair.pictures, topic.bin)
    if plain.measured and cue and cue == matcher.color_cue:
        drawn = _illustration(pair, cue)
        return _by_color(plain, pair.pictures, drawn.bin if drawn else None)
    if comparison and (cue == FIT or (cue == POINTS and pair.agreement)):
        return replace(plain, caption=comparison.reason, agreement=pair.agreement)
    if cue == DIFFUSION:
        supporters = pair.supporters()
        return replace(plain, caption=_SUPPORT if supporters else "", supporters=supporters)
    if cue in (POINTS, FEEDBACK):
        return plain
    if cue and (drawn := _illustration(pair, cue)):
        sides = [_highlighted(*one) for one in zip(sides, pair.pictures, drawn.highlights, strict=True)]
        return replace(plain, sides=sides, caption=drawn.caption)
    if cue in _UNLIT:
        return replace(plain, caption=_UNLIT[cue])
    return _by_meaning(plain, pair, topic.word)


def _cue_of(pair: Pair, topic: Topic) -> str | None:
    cues = pair.comparison.by_cue() if pair.comparison else {}
    if topic.cue in cues:
        return topic.cue
    # These tell most, even where they are not the largest.
    for cue in (FIT, ADDED_WORDS):
        if cue in cues:
            return cue
    if pair.agreement and POINTS in cues:
        return POINTS
    drawn = [cue for cue in cues if cue not in (COLOR_EDGES, ABSENT_COLORS, COLORS, FEEDBACK)]
    return max(drawn, key=cues.__getitem__, default=None)


def _illustration(pair: Pair, cue: str) -> Illustration | None:
    if len(pair.pictures) < 2:
        return None
    query, match = pair.pictures
    descriptors = [one.descriptor(pair.matcher.feature) for one in pair.pictures]
    return pair.matcher.illustrate(cue, (query.picture, match.picture), descriptors, pair.learned)


def _by_meaning(plain: Inspection, pair: Pair, word: str | None) -> Inspection:
    word = word if word in pair.words else None
    if not (heat := pair.heat_map(word)):
        return plain
    match = replace(plain.sides[-1], image=to_image(heat.over(pair.pictures[-1].picture.pixels)))
    return replace(plain, sides=[*plain.sides[:-1], match], caption=heat.caption, words=pair.words, word=word)


class Inspecting:
    """Of a search in the library. It keeps the last few pictures decoded, and is for one thread."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._open = lru_cache(4)(_open_source)
        self._source = lru_cache(4)(self._source_of)

    def inspect(
        self, results: Results, card: Card | None, matcher: Matcher, topic: Topic, rank: int | None = None
    ) -> Inspection:
        """`matcher` may be another than the results', whose own are not in yet. `rank` is as shown."""
        answer, pictures = results.answer, self._pictures(results, card)
        same_matrix = matcher.matrix_key == results.matcher.matrix_key
        pair = Pair(matcher, answer.found.learned if same_matrix else matcher.learn([]), pictures, None)
        if card and card.written_in:  # that, and not the model, is why it matched
            pair = replace(pair, written_in=card.written_in, rank=rank or card.rank)
        elif card and card in results.cards and matcher is results.matcher:
            pair = replace(
                pair,
                comparison=_ranked_comparison(results, card, pictures[-1].descriptor(matcher.feature)),
                rank=rank or card.rank,
                agreement=card.hit.agreement,
                words=followable_words(answer),
                supporters=partial(self._supporters, card),
                heat_map=partial(self._library.meaning.heat_map, answer, card.hit.picture),
            )
        elif len(pictures) == 2:
            ours, theirs = (one.descriptor(matcher.feature) for one in pictures)
            pair = replace(pair, comparison=matcher.compare(ours, theirs, pair.learned))
        return inspect(pair, topic)

    def _pictures(self, results: Results, card: Card | None) -> list[Opened]:
        pictures = []
        if asked := results.answer.source:
            # Each search makes its own source, but a file need not be decoded again for that.
            known = self._source(asked.path, asked.cached) if asked.path and asked.cached else asked
            name = results.input.picture_name if asked.path else results.input.name
            pictures.append(self._open("query", name, known))
        if card:
            hit = card.hit
            match = self._open("match", name_of(hit.image), self._source(hit.path, hit.picture))
            pictures.append(replace(match, box=hit.box))
        return pictures

    def _supporters(self, card: Card) -> list[Supporter]:
        everything = self._library.catalog().select()
        files = [file for picture in card.hit.supporters for file in everything.files_of(picture)[:1]]
        entries, thumbnails = self._library.entries(files), self._library.thumbnails(card.hit.supporters)
        return [
            Supporter(entry.path, to_image(thumbnails[entry.picture]))
            for file in files
            if (entry := entries.get(file)) and entry.picture in thumbnails
        ]

    def _source_of(self, path: Path, picture: int) -> PictureSource:
        """`picture` tells the file's content apart from what it held before an edit."""
        return self._library.source(path, picture)


def _open_source(role: str, name: str, source: PictureSource) -> Opened:
    pixels, original = source.visible()
    picture = source.picture() if original else Picture(pixels)

    def descriptor(feature: Feature) -> Descriptor:
        try:
            return source.descriptor(feature)
        except imaging.UnreadableError:
            return feature.extract(picture)

    return Opened(role, name, picture, descriptor, original)


def _ranked_comparison(results: Results, card: Card, stored: Descriptor) -> Comparison:
    """A reason speaks of the pair alone, and must not deny a match that other parts made good."""
    ranked = card.comparison or results.answer.split(card.hit, stored)
    is_good = card.rank <= results.good_count and not {POINTS, FIT} & set(ranked.context)
    if not (ranked.reason and ranked.context and is_good):
        return ranked
    alone = results.answer.split(replace(card.hit, context={}), stored)
    if alone.score - sum(alone.parts[part] for part in alone.context) >= (results.matcher.good_score or 0):
        return ranked
    part = max(ranked.context, key=ranked.parts.__getitem__)
    return replace(ranked, reason=f"The likeness alone is weak. “{part}” makes this a good match.")


def _plain_side(opened: Opened, matcher: Matcher) -> Side:
    picture, view = opened.picture, matcher.color_view
    size = QSize(picture.width, picture.height)
    side = Side(opened.role, opened.name, to_image(picture.pixels), size, opened.original, opened.box)
    if view:
        measured = Measured.of(view, opened.descriptor(view.feature))
        return replace(side, measured=measured, bins=view.color_bins.of(picture))
    if isinstance(matcher, VectorMethod):
        return replace(side, vector=opened.descriptor(matcher.feature))
    return side


def _by_color(plain: Inspection, pictures: list[Opened], bin: int | None) -> Inspection:
    first, sides = plain.measured[0], []
    view = first.view
    if bin is None:
        bin = ringed_color(plain.measured[-1], first, plain.comparison).bin
    for side, measured, opened in zip(plain.sides, plain.measured, pictures, strict=True):
        stages = view.stages(opened.picture, bin)
        sides.append(
            replace(
                side,
                image=lit(opened.picture.pixels, view.color_bins.of(opened.picture) == bin),
                overlay=view.overlay(measured.descriptor, bin, first.descriptor),
                detail=view.detail(measured.descriptor, bin, first.descriptor),
                stages=tuple((stage.label, lit(stage.pixels, stage.lit)) for stage in stages),
            )
        )
    return replace(plain, sides=sides, cue=plain.matcher.color_cue, bin=bin)


def _highlighted(side: Side, opened: Opened, highlight: Highlight) -> Side:
    pixels = opened.picture.pixels
    if highlight.pixels is not None:
        height, width, _ = pixels.shape
        blocks = cv2.resize(highlight.pixels, (width, height), interpolation=cv2.INTER_NEAREST)
        pixels = np.asarray(blocks, np.uint8)
    image = to_image(pixels) if highlight.light is None else lit(pixels, highlight.light)
    return replace(side, image=image, overlay=highlight.overlay)


def lit(pixels: Pixels, light: Mask | Floats) -> QImage:
    """The lit pixels as they are, and the rest gray: dark, or pale if the lit ones are dark themselves."""
    height, width, _ = pixels.shape
    stretched = cv2.resize(light.astype(np.float32), (width, height), interpolation=cv2.INTER_LINEAR)
    weight = stretched[..., None]
    gray = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None].astype(np.float32)
    brightness = float((pixels.max(axis=2, keepdims=True) * weight).sum() / max(weight.sum(), 1e-6))
    rest = 130 + 0.25 * gray if light.any() and brightness < _DARK else 0.24 * gray
    return to_image(np.rint(pixels * weight + rest * (1 - weight)).astype(np.uint8))


class _ColorIn(NamedTuple):
    """One color in one picture."""

    share: float
    value: float  # by the method's measure
    dropped: bool


def explain(inspection: Inspection) -> str:
    """Why two pictures match, in plain words."""
    comparison = inspection.comparison
    if inspection.bin is None:
        return _explain_cue(inspection)
    if comparison and comparison.distance is not None and comparison.reason:
        return comparison.reason
    return _explain_color(inspection, inspection.bin)


def _explain_cue(inspection: Inspection) -> str:
    if inspection.written_in:
        return f"The words are in its {inspection.written_in}, which puts it first."
    comparison, sentences = inspection.comparison, []
    if not comparison:
        return "Select a match to see why it fits."
    cue, cues = inspection.cue, comparison.by_cue()
    if cue in _ACTIONS and not inspection.agreement:
        sentences.append(_change(comparison, cue))
    elif cue in cues and cue not in comparison.context and cues[cue] < _HALF_A_POINT:
        sentences.append(f"This adds {'under half a point' if cues[cue] else 'nothing'} here.")
    if cue not in _UNLIT or cues[cue] >= _HALF_A_POINT:
        sentences.append(inspection.caption)
    if cue in (POINTS, ADDED_WORDS) or not (cue in comparison.context or cue in _UNLIT):
        sentences.append(comparison.reason)
    if inspection.agreement and cue == POINTS and abs(cues[cue]) < _HALF_A_POINT:
        sentences.append("The score is the same without them.")
    return " ".join(sentence for sentence in dict.fromkeys(sentences) if sentence)


def _change(comparison: Comparison, action: str) -> str:
    """In the whole points of the list, which add up to the score."""
    cues = comparison.by_cue()
    change = dict(zip(cues, whole_points(list(cues.values())), strict=True))[action]
    if not change:
        return f"{action} left the score as it was."
    return f"{action} {'raised' if change > 0 else 'lowered'} the score by {plural(abs(change), 'point')}."


def _explain_color(inspection: Inspection, bin: int) -> str:
    if not inspection.color(bin):
        where = "in neither picture" if len(inspection.sides) > 1 else "not in this picture"
        return f"The selected color is {where}."
    view = inspection.measured[0].view
    name, measure = bin_title(view.color_bins, bin), view.measure
    found = [_color_in(measured, bin) for measured in inspection.measured]
    if len(found) == 1:
        [only] = found
        assert only
        rest = "" if measure == SHARE else f", and its {measure.label.lower()} is {measure.text(only.value)}"
        return f"{name} covers {SHARE.text(only.share)} of this picture{rest}."
    ours, theirs = found
    comparison, lead = inspection.comparison, name
    # A method may draw colors without scoring them one by one.
    if comparison and any(isinstance(key, int) for key in comparison.parts):
        lead = f"{name} {_contribution(comparison, bin)}"
    if not (ours and theirs):
        return f"{lead}: only the {'query' if ours else 'match'} has it."
    if ours.dropped or theirs.dropped:
        where = "the query" if ours.dropped else "the match"
        if ours.dropped and theirs.dropped:
            where = "both pictures"
        return f"{lead}: it has a small share and a high entropy in {where}, so it was dropped."
    covers = f"it covers {SHARE.text(ours.share)} of the query and {SHARE.text(theirs.share)} of the match"
    if isinstance(windows := inspection.sides[0].overlay, Windows) and windows.partners is not None:
        covers += ", and is compared between the windows that bear the same number"
    if measure != SHARE:
        covers += _likeness(measure, ours.value, theirs.value)
    return f"{lead}: {covers}."


def _color_in(measured: Measured, bin: int) -> _ColorIn | None:
    profile = measured.profile
    if (place := profile.find(bin)) is None:
        return None
    return _ColorIn(float(profile.shares[place]), float(profile.values[place]), bool(profile.dropped[place]))


def _contribution(comparison: Comparison, bin: int) -> str:
    part = comparison.parts.get(bin, 0)
    if comparison.distance is not None:
        return f"makes {SHARE.text(part / (comparison.distance or 1))} of the difference"
    decimals = 1 if 0 < abs(part) < 0.03 else 0
    points = f"{100 * abs(part):.{decimals}f}"
    if part < 0:
        return f"takes {points} off the score"
    return f"gives {points} of the {100 * comparison.score:.0f} points"


def _likeness(measure: Measure, ours: float, theirs: float) -> str:
    """Equal values do not mean that a color lies alike: a solid disc and confetti have the same entropy."""
    ratio = min(ours, theirs) / max(ours, theirs) if ours or theirs else 1
    if ratio >= _CLOSE:
        degree = "is about the same"
    elif ratio >= _FAR:
        degree = "differs somewhat"
    else:
        degree = "differs a lot"
    values = f"{measure.text(ours).removesuffix(' ' + measure.unit)} and {measure.text(theirs)}"
    name = measure.label.lower() if measure.unit == "bits" else f"“{measure.label.lower()}”"
    return f", and its {name} {degree} ({values})"
