import math

import numpy as np
import pytest

from cdebrowser import Error
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.registry import make_method
from cdebrowser.evaluation.papers import sheets
from cdebrowser.evaluation.papers import worked_example as example
from tests.pictures import scene

PRINTED = list(map(example.parse_histogram, example.PAPER_HISTOGRAMS))


def test_the_worked_example_gives_suns_figures():
    values = np.array([example.equation_values(shares) for shares in PRINTED])
    assert values[:, 0] == pytest.approx([1.875] * 3)
    assert values[:, 3] == pytest.approx([2.41, 2.60, 3.57], abs=0.005)
    assert values[:, 4] == pytest.approx([3.43, 3.95, 6.58], abs=0.005)
    assert values[:, 2] * values[:, 0] == pytest.approx(values[:, 3])
    assert example.distances(PRINTED) == pytest.approx({(1, 2): 0.52, (1, 3): 3.15, (2, 3): 2.63}, abs=0.01)


def test_an_edited_histogram_still_adds_up_to_one():
    rng, shares = np.random.default_rng(0), PRINTED[0]
    for ring, share in zip(rng.integers(10, size=200), rng.uniform(-0.3, 1.3, 200), strict=True):
        shares = example.with_share(shares, ring, share)
        assert (shares.sum(), shares[ring]) == pytest.approx((1, np.clip(share, 0, 1)))


@pytest.mark.parametrize("text", ["", "0 0", "1 -1", "1/0", "nan", "1e999", "1 " * 65])
def test_a_histogram_that_makes_no_sense_is_refused(text):
    with pytest.raises(Error):
        example.parse_histogram(text)


def test_a_discs_rings_hold_the_odd_numbers():
    pixels = np.zeros((201, 201, 3), np.uint8)
    pixels[np.hypot(*np.mgrid[-100:101, -100:101]) <= 100] = (255, 0, 0)
    counts = sheets.annular_histogram(Picture(pixels), make_method("cde"), 8).rows[0][2].content.values
    assert counts / counts.sum() == pytest.approx(np.arange(1, 20, 2) / 100, abs=0.002)


def test_only_l1_tells_alaouis_black_and_white_pair_apart():
    sheet = sheets.turned_pictures(Picture(scene(0)), make_method("cse", windows=4), 0)
    assert [line.split()[-1] for line in sheet.rows[0][2].lines] == ["1.000", "0.000", "1.000"]


def test_global_entropy_counts_gray_levels_wherever_they_lie():
    pixels = np.repeat(np.arange(0, 256, 32, dtype=np.uint8), 3 * 24).reshape(8, 24, 3)
    titles = [row[1].title for row in sheets.global_entropy(Picture(pixels), make_method("cse"), 0).rows]
    assert titles == [f"Pixels at each gray level. Eq. 3: {math.log2(8):.3f} bits"] * 2


def test_a_median_filter_takes_a_stray_pixel_out_of_its_window():
    pixels = np.zeros((40, 40, 3), np.uint8)
    pixels[:, :20], pixels[5, 30] = 255, 255
    counted = sheets.levels(Picture(pixels), make_method("che", windows=4), 511).rows[1]
    assert [panel.windows for panel in counted[:2]] == [
        [["400", "1"], ["400", "0"]],
        [["400", "0"], ["400", "0"]],
    ]


@pytest.mark.parametrize(
    "settings", [{}, {"filter": "laplacian"}, {"levels": 3, "windows": 4, "filter": "mean"}]
)
def test_the_levels_add_up_to_the_value_that_search_uses(settings):
    method, picture = make_method("che", **settings), Picture(scene(3))
    profile = method.profile(method.feature.extract(picture))
    for bin, value in list(zip(profile.bins, profile.values, strict=True))[::5]:
        shown = float(sheets.levels(picture, method, bin).result.split()[-2])
        assert shown == pytest.approx(value, abs=0.001)
