"""CCV and the correlograms against plain counts on tiny pictures."""

import itertools
from collections import Counter

import numpy as np
import pytest

from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.registry import make_method
from tests.engine.scoring import build, describe, extract
from tests.pictures import scene

RED_BIN = 48
SIZES = [(1, 1), (2, 1), (1, 9), (4, 6), (16, 11), (25, 20)]


def bins_by_hand(pixels):
    return {place: int(np.dot(pixels[place] // 64, [16, 4, 1])) for place in np.ndindex(pixels.shape[:2])}


def coherence_by_hand(pixels):
    """The count for each (bin, coherent), by flood fill."""
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge")
    means = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1)).mean(axis=(3, 4))
    unseen, counts = bins_by_hand(np.rint(means)), Counter()
    total = len(unseen)
    while unseen:
        start, bin = unseen.popitem()
        patch = [start]
        for y, x in patch:
            for place in itertools.product((y - 1, y, y + 1), (x - 1, x, x + 1)):
                if unseen.get(place) == bin:
                    del unseen[place]
                    patch.append(place)
        counts[bin, 100 * len(patch) >= total] += len(patch)
    return counts


def chances_by_hand(pixels, same_color_only):
    """The chance for each (bin, neighbor, distance), from every ordered pair of pixels."""
    pairs, totals = Counter(), Counter()
    for ((y, x), bin), ((v, u), neighbor) in itertools.permutations(bins_by_hand(pixels).items(), 2):
        if (distance := max(abs(y - v), abs(x - u))) in (1, 3, 5, 7):
            totals[bin, distance] += 1
            if bin == neighbor or not same_color_only:
                pairs[bin, neighbor, distance] += 1
    return Counter({key: count / totals[key[0], key[2]] for key, count in pairs.items()})


@pytest.mark.parametrize("size", SIZES)
def test_ccv_against_a_flood_fill(size):
    method, pixels = make_method("ccv"), scene(1, size)
    ours, theirs = coherence_by_hand(pixels), coherence_by_hand(pixels[::2])
    found = {bin: values["coherent_and_other_counts"] for bin, values in describe(method, pixels).items()}
    assert found == {bin: [ours[bin, True], ours[bin, False]] for bin, _ in ours}
    distance = sum(abs(ours[key] / ours.total() - theirs[key] / theirs.total()) for key in ours | theirs)
    matrix = build(method, [extract(method, pixels[::2])])
    assert method.score(extract(method, pixels), matrix) == pytest.approx([1 - distance / 2], abs=1e-6)


def test_ccv_shows_a_patch_of_exactly_1_percent_and_not_a_smaller_one():
    pixels = np.zeros((100, 100, 3), np.uint8)
    pixels[9:21, 69:81] = pixels[60:71, 10:22] = 255, 0, 0  # the mean takes one pixel off each side
    method = make_method("ccv")
    descriptor, (stage,) = extract(method, pixels), method.stages(Picture(pixels), RED_BIN)
    assert stage.lit[10:20, 70:80].all()
    assert stage.lit.sum() == 100
    assert stage.label == "In large patches: 53%"
    assert method.detail(descriptor, RED_BIN, descriptor).values == pytest.approx([100 / 190, 90 / 190])
    mask = method.overlay(descriptor, RED_BIN, descriptor).mask
    rows, columns = (np.array(np.nonzero(mask)) + 0.5) * 100 / len(mask)
    assert len(rows) >= 9
    assert 10 < rows.min() < rows.max() < 20
    assert 70 < columns.min() < columns.max() < 80


@pytest.mark.parametrize("name", ["autocorrelogram", "correlogram"])
@pytest.mark.parametrize("size", SIZES[:-1])
def test_correlograms_against_every_pair_of_pixels(name, size):
    method, pictures = make_method(name), (scene(1, size), scene(1, (12, 9)))
    ours, theirs = (chances_by_hand(pixels, name == "autocorrelogram") for pixels in pictures)
    query, match = (extract(method, pixels) for pixels in pictures)

    found = {}
    for bin, values in method.describe(query).items():
        assert method.overlay(query, bin, query).values.tolist() == values["chances"]
        for neighbor, chances in values.get("neighbors", {bin: values["chances"]}).items():
            found |= {(bin, neighbor, far): p for far, p in zip((1, 3, 5, 7), chances, strict=True) if p}
    assert found == pytest.approx(dict(ours), abs=1e-5)

    parts = Counter()
    for key in ours | theirs:
        parts[key[0]] += abs(ours[key] - theirs[key]) / (1 + ours[key] + theirs[key])
    pair = method.compare(query, match, {})
    assert pair.parts == pytest.approx({bin: parts[bin] for bin in {*pair.parts, *parts}}, abs=2e-4)
    assert pair.distance == pytest.approx(parts.total(), abs=5e-4)
    assert method.score(query, build(method, [match])) == pytest.approx([1 / (1 + parts.total())], abs=1e-4)
