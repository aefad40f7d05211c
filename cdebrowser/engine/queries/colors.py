"""Search by a few colors, their proportions, and whether each lies in one patch or is scattered."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from cdebrowser.engine.color.names import color_name, hex_code
from cdebrowser.engine.core.arrays import Arrays, Color, Descriptor, Floats, Ints, Mask, Pixels, join
from cdebrowser.engine.core.comparison import Comparison, PartKey
from cdebrowser.engine.core.contract import Matcher
from cdebrowser.engine.core.matrix import Examples, Matrix, Ranking
from cdebrowser.engine.core.ranking import best_under_ceilings
from cdebrowser.engine.queries.features import (
    PALETTE_SIZE,
    Palette,
    differences_from,
    main_shades,
    palette_shares,
    shade_of,
    unpack_places,
)
from cdebrowser.errors import ParameterError
from cdebrowser.wording import listed

Spread: TypeAlias = Literal["any", "patch", "scattered"]
SPREADS: tuple[Spread, ...] = get_args(Spread)
MOST_COLORS = 5
_HEX_CODE = re.compile(r"#?([0-9a-fA-F]{3}|[0-9a-fA-F]{6})")

# A color is counted three times: its very shade, shades near it, and its whole family.
_TOLERANCES = np.array([0.08, 0.135, 0.2], np.float32)
_NEAR = 1
_SAY = np.array([1, 0.1, 0.01], np.float32)  # of each tolerance, in how a color lies
_PRESENCE = 0.7  # a power under 1, so that the first bit of a color counts most
_WRONG_SPREAD = 0.15  # what is left of a color's points when it lies the wrong way
_QUERY = np.dtype([("color", "u1", (3,)), ("share", "<f4"), ("spread", "u1")])
_CACHED_PICTURES = 256  # what is looked up for this many stays in the processor's cache
_ROUNDING = 1.01  # keeps a ceiling above the rounding errors of a score

_SAME_COLOR = 0.12
_LEAST_SHARE = 0.04


@dataclass(frozen=True)
class ColorTarget:
    color: Color
    share: float = 1.0
    spread: Spread = "any"


def parse_color(text: str) -> Color:
    """A hex code of three or six digits, with or without the #."""
    found = _HEX_CODE.fullmatch(text.strip()) if isinstance(text, str) else None
    if not found:
        raise ParameterError(f"{text!r} is not a color. Give a hex code such as #d03020.")
    digits = found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1])
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def normalized(targets: Sequence[ColorTarget]) -> tuple[ColorTarget, ...]:
    """The targets, checked, with shares that sum to 1."""
    if not 1 <= len(targets) <= MOST_COLORS:
        raise ParameterError(f"Give 1 to {MOST_COLORS} colors, not {len(targets)}.")
    for target in targets:
        _check(target)
    largest = max(target.share for target in targets)  # dividing by it first keeps the sum finite
    total = sum(target.share / largest for target in targets)
    return tuple(replace(target, share=float(target.share / largest / total)) for target in targets)


def swatch_picture(targets: Sequence[ColorTarget]) -> Pixels:
    """A picture that stands for the query: a band for each color, dotted where it is to be scattered."""
    targets = normalized(targets)
    rows, columns = np.indices((170, 256))
    dots = np.hypot((columns + rows // 14 % 2 * 7) % 14 - 6.5, rows % 14 - 6.5) < 5
    owners = np.searchsorted(np.cumsum([target.share for target in targets]), (columns + 0.5) / 256)
    pixels = np.empty((*owners.shape, 3), np.uint8)
    for index, target in enumerate(targets):
        pixels[owners == index] = target.color
        if target.spread == "scattered":
            pixels[(owners == index) & ~dots] = 40 if sum(target.color) > 480 else 235
    return pixels


class _Fit(NamedTuple):
    """Each is targets × pictures."""

    points: Floats
    amounts: Floats
    patchiness: Floats


@dataclass(frozen=True)
class ColorsMatcher(Matcher):
    name = "colors"
    label = "Colors"
    good_score = 0.3

    @property
    def feature(self) -> Palette:
        return Palette()

    def query(self, targets: Sequence[ColorTarget]) -> Descriptor:
        return np.array(
            [(one.color, one.share, SPREADS.index(one.spread)) for one in normalized(targets)], _QUERY
        )

    def prepare(self, descriptors: Sequence[Descriptor], learned: Arrays) -> Arrays:
        records, owners = join(descriptors)
        columns = np.arange(len(records)) - np.searchsorted(owners, np.arange(len(descriptors)))[owners]
        table = np.zeros(len(descriptors) * PALETTE_SIZE, f"V{records.itemsize}")
        table[owners * PALETTE_SIZE + columns] = records.view(table.dtype)
        palettes = table.view(records.dtype).reshape(-1, PALETTE_SIZE)
        places = palettes["place"].swapaxes(1, 2).copy()
        ellipses = _ellipse(unpack_places(np.moveaxis(places, 1, 0)))
        return {
            "shades": palettes["shade"].copy(),
            "counts": palettes["count"].copy(),
            "places": places,
            "densities": palette_shares(palettes["count"]) / ellipses,
        }

    def score(self, query: Descriptor, matrix: Matrix) -> Floats:
        return matrix.map(partial(_scores, query, _table(_claims(query))))

    def rank(self, query: Examples, matrix: Matrix, k: int, allowed: Mask) -> Ranking:
        """The ranking that `score` gives, without scoring the pictures that cannot be among the best."""
        if query.liked or query.disliked or k < 1:
            return super().rank(query, matrix, k, allowed)
        targets, claims = query.descriptor, _claims(query.descriptor)
        ceilings = matrix.map(partial(_ceilings, targets, _table(claims.mean(axis=2))))
        table = _table(claims)

        def scores_of(rows: Ints) -> Floats:
            return _scores(targets, table, matrix.block_of(rows, ("shades", "counts", "places")))

        return best_under_ceilings(ceilings, scores_of, matrix, k, allowed)

    def compare(self, query: Descriptor, match: Descriptor, learned: Arrays) -> Comparison:
        fit = _fit(query, _table(_claims(query)), self.prepare([match], learned))
        parts: dict[PartKey, float] = {}
        for color, points in zip(map(tuple, query["color"].tolist()), fit.points[:, 0].tolist(), strict=True):
            parts[color] = parts.get(color, 0) + points
        return Comparison(min(1, sum(parts.values())), parts, reason=_reason(query, fit))


def _check(target: ColorTarget) -> None:
    color: object = target.color
    channels = list(color) if isinstance(color, tuple | list | np.ndarray) else []
    if len(channels) != 3 or not all(isinstance(one, Integral) and 0 <= int(one) <= 255 for one in channels):
        raise ParameterError(f"{color!r} is not a color. Give red, green and blue from 0 to 255.")
    share: object = target.share
    if not (isinstance(share, Real) and 0 < target.share < math.inf):
        raise ParameterError(
            f"The share of {hex_code(target.color)} must be a number above 0, not {share!r}."
        )
    if target.spread not in SPREADS:
        choices = ", ".join(SPREADS)
        raise ParameterError(
            f"The spread of {hex_code(target.color)} must be one of {choices}, not {target.spread!r}."
        )


def _claims(query: Descriptor) -> Floats:
    """Shades × targets × tolerances: how much of a pixel serves each target. Never more than all of it."""
    distances = np.stack([differences_from(color) for color in query["color"].tolist()])
    squares = np.square(distances[:, None] / _TOLERANCES[:, None])
    likeness = 1 / (1 + np.square(np.square(squares)))
    # Targets that both like a shade divide it, and the nearer gets more.
    pull = np.maximum(query["share"], 1e-6)[:, None] / np.square(np.square(distances) + 0.03**2)
    rivals = likeness * pull[:, None]
    claims = np.minimum(likeness, rivals / rivals.sum(axis=0))
    return np.ascontiguousarray(np.moveaxis(claims, 2, 0), np.float32)


def _table(values: Floats) -> Floats:
    """A row for each shade, padded to a power of two, at which numpy copies and multiplies rows fastest."""
    rows = values.reshape(len(values), -1)
    table = np.zeros((len(rows), 2 ** math.ceil(math.log2(rows.shape[1]))), np.float32)
    table[:, : rows.shape[1]] = rows
    return table


def _sums(weights: Floats, shades: Ints, table: Floats) -> Floats:
    """Weights × columns × pictures: over each palette, the sum of a weight times the table's row."""
    sums = np.empty((len(shades), len(weights), table.shape[1]), np.float32)
    for start in range(0, len(shades), _CACHED_PICTURES):
        some = slice(start, start + _CACHED_PICTURES)
        np.matmul(weights[:, some].swapaxes(0, 1), table.take(shades[some], axis=0), out=sums[some])
    return np.ascontiguousarray(np.moveaxis(sums, 0, 2))


def _fit(query: Descriptor, claims: Floats, block: Arrays) -> _Fit:
    """`claims` is the `_table` of `_claims`."""
    asked, spreads = query["share"][:, None], query["spread"][:, None]
    shares = palette_shares(block["counts"])
    weights = shares[None]
    if spreads.any():
        weights = np.stack([shares, *unpack_places(np.moveaxis(block["places"], 1, 0))])
        weights[1:] *= shares
    sums = _sums(weights, block["shades"], claims)[:, : len(query) * len(_TOLERANCES)]
    sums = sums.reshape(len(weights), len(query), len(_TOLERANCES), -1)
    amounts = sums[0]
    met = np.minimum(amounts / np.maximum(asked, 1e-6)[:, None], 1).mean(axis=1) ** _PRESENCE
    patchiness, fits = np.zeros_like(met), np.ones_like(met)
    if spreads.any():
        some = np.maximum(amounts, 1e-12)
        # Where the very shade is present, how it lies counts, and not how its family does.
        say = some * _SAY[:, None]
        patchiness = (_patchiness(some, sums[1:] / some) * say).sum(axis=1) / say.sum(axis=1)
        fits = np.choose(spreads, [fits, patchiness, 1 - patchiness])
    met = _as_it_lies(met, fits)
    return _Fit(asked * met * _balance(query, met, met.max(axis=0), fits), amounts[:, _NEAR], patchiness)


def _scores(query: Descriptor, claims: Floats, block: Arrays) -> Floats:
    scores: Floats = _fit(query, claims, block).points.sum(axis=0).clip(0, 1)
    return scores


def _ceilings(query: Descriptor, mean_claims: Floats, block: Arrays) -> Floats:
    """Scores that these pictures cannot exceed. They take a fraction of the time of `_fit`.

    `mean_claims` is the `_table` of each target's mean claim over the tolerances.
    """
    asked, in_patch = query["share"][:, None], query["spread"][:, None] == SPREADS.index("patch")
    shares = palette_shares(block["counts"])
    weights = np.stack([shares, block["densities"]]) if in_patch.any() else shares[None]
    sums = _sums(weights, block["shades"], mean_claims)[:, : len(query)]
    met = np.minimum(sums[0] / np.maximum(asked, 1e-6), 1) ** _PRESENCE
    fits = np.ones_like(met)
    if in_patch.any():
        # No tolerance has more than the sum of all, and shades together are no denser than the sum of each.
        amounts, densities = len(_TOLERANCES) * sums
        fits = np.where(in_patch, _blended(amounts, np.minimum(densities, 1), fits), fits)
    met = _as_it_lies(met, fits)
    total = (asked * met).sum(axis=0)  # the best-met color has at least this much
    ceilings: Floats = _ROUNDING * total * _balance(query, met, total, fits)
    return ceilings


def _as_it_lies(met: Floats, fits: Floats) -> Floats:
    return met * (_WRONG_SPREAD + (1 - _WRONG_SPREAD) * fits)


def _balance(query: Descriptor, met: Floats, best_met: Floats, fits: Floats) -> Floats:
    """A picture with some of every color is better than one with plenty of only one."""
    lacking = 1 - np.sqrt(met / np.maximum(best_met, 1e-12))
    # An accent may be missed more easily than a main color, unless it was asked to lie a certain way.
    weights = np.where(query["spread"], 1, np.sqrt(np.minimum(query["share"] * len(query), 1)))
    balance: Floats = 1 - 0.7 * (lacking * weights[:, None]).max(axis=0)
    # How a color lies counts also where its share is small.
    balance *= 0.7 + 0.3 * fits.min(axis=0)
    return balance


def _ellipse(moments: Sequence[Floats] | Floats) -> Floats:
    """The area of the ellipse that has these moments, as `unpack_places` lists them."""
    x, y, xx, yy, xy, _ = moments
    determinant = (xx - x * x) * (yy - y * y) - np.square(xy - x * y)
    area: Floats = 4 * np.pi * np.sqrt(np.maximum(determinant, 1e-12))
    return area


def _patchiness(amount: Floats, means: Floats) -> Floats:
    """1 for a color in one patch, 0 for one that is strewn about."""
    # A disc, band or block fills the ellipse of its own moments; confetti fills only its share of it.
    gathered = np.clip((amount / _ellipse(means) - amount) / np.maximum(1 - amount, 0.01), 0, 1)
    region = means[-1]
    return _blended(amount, gathered, np.minimum(region / amount, 1))


def _blended(amount: Floats, gathered: Floats, joined: Floats) -> Floats:
    # A color that fills much of the picture has no room to gather, and must only hang together.
    weight = np.clip(0.25 + amount, 0, 1)
    patchiness: Floats = np.clip(((1 - weight) * gathered + weight * joined - 0.1) / 0.75, 0, 1)
    return patchiness


def _how_it_lies(patchiness: float) -> str:
    if patchiness < 1 / 3:
        return "scattered"
    return "partly together" if patchiness < 2 / 3 else "in one patch"


def _reason(query: Descriptor, fit: _Fit) -> str:
    clauses = []
    for target, amount, patchiness in zip(query, fit.amounts[:, 0], fit.patchiness[:, 0], strict=True):
        found = f"{amount:.0%} {color_name(target['color'].tolist())}"
        if target["spread"] and amount >= 0.005:
            found += f", {_how_it_lies(patchiness)}"
        clauses.append(f"{found} ({target['share']:.0%} asked)")
    return f"The picture is about {listed(clauses)}."


def main_colors(pixels: Pixels) -> tuple[ColorTarget, ...]:
    """A picture's main colors as a query, the largest first."""
    colors = pixels.reshape(-1, 3)
    # Coarser steps than a shade's, so that a color with some texture still counts as plentiful.
    shades, which = np.unique(shade_of((colors & 0xF0 | 8).astype(np.uint8)), return_inverse=True)
    owners = main_shades(shades, np.bincount(which), MOST_COLORS, _SAME_COLOR)[1][which]
    targets = []
    for owner, share in enumerate(np.bincount(owners) / len(owners)):
        if share >= _LEAST_SHARE:
            red, green, blue = np.median(colors[owners == owner], axis=0).astype(int).tolist()
            targets.append(ColorTarget((red, green, blue), share))
    return normalized(sorted(targets, key=lambda target: -target.share))
