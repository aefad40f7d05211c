"""The default method: copies, small libraries, re-ranking, weights, marks and the split of a score."""

import io
from functools import cache

import numpy as np
import pytest
from PIL import Image

from cdebrowser.engine.color.bins import BINS
from cdebrowser.engine.core import contract, ranking
from cdebrowser.engine.core.matrix import Examples
from cdebrowser.engine.core.ranking import DIFFUSION, FEEDBACK
from cdebrowser.engine.methods.fusion import Fusion, method, space
from cdebrowser.engine.methods.fusion.sameness import SAME
from cdebrowser.engine.registry import make_method
from scripts.draw_prior import draw_prior
from tests.engine.scoring import build, extract
from tests.pictures import scene

FUSION = Fusion()
OF_COLOR = {"spread", "how colors meet", "colors that both lack"}  # the other cues under that weight
RED, BLUE, YELLOW, GRAY = (200, 30, 30), (30, 60, 200), (230, 220, 40), (128, 128, 128)


def described(pictures):
    return [extract(FUSION, np.ascontiguousarray(pixels)) for pixels in pictures]


@cache
def library(count):
    """From 256 pictures on, rows are projected; below that they are whole."""
    descriptors = described(scene(seed) for seed in range(300)) if count == 300 else library(300)[0][:count]
    return descriptors, build(FUSION, descriptors)


def rank(descriptor, matrix, k=None, without=(), using=FUSION, **marks):
    allowed = ~np.isin(np.arange(len(matrix)), without)
    return using.rank(Examples(descriptor, **marks), matrix, k or len(matrix), allowed)


def jpeg(image, quality):
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=quality)
    return np.asarray(Image.open(stream))


def shots(pixels, count, most=8):
    """Frames of one scene from a camera that wanders by up to `most` pixels."""
    rng = np.random.default_rng(0)
    for top, left in rng.integers(0, most, (count, 2)):
        frame = pixels[top : top - most, left : left - most]
        yield np.clip(frame + rng.normal(0, 2, frame.shape), 0, 255).astype(np.uint8)


def patch(color, *, top=True, period=8, ground=GRAY):
    """Stripes of a color over half of a plain ground."""
    pixels = np.full((128, 128, 3), ground, np.uint8)
    half = pixels[:64] if top else pixels[64:]
    half[:, np.arange(128) % period < period // 2] = color
    return pixels


def test_it_is_the_default_and_stores_under_3_kb():
    assert make_method() == FUSION
    assert library(1)[0][0].nbytes < 3000


def test_the_stored_prior_is_what_the_blocks_measure_now():
    assert np.abs(np.load(space.PRIOR_FILE).astype(int) - draw_prior()).mean() < 0.5


def test_a_large_library_has_rows_of_128_bytes():
    rows = library(300)[1].blocks[0]["rows"]
    assert (rows.shape, rows.dtype) == ((300, 128), np.uint8)


@pytest.mark.parametrize("count", [1, 2, 10, 300])
@pytest.mark.parametrize("using", [FUSION, Fusion(color=2, layout=0, texture=0.3), Fusion(0, 0, 0)], ids=repr)
def test_an_identical_picture_comes_first_with_a_full_score(count, using):
    descriptors, matrix = library(count)
    found = rank(descriptors[-1], matrix, using=using)
    assert (found.rows[0], found.scores[0]) == (count - 1, 1)
    assert sorted(found.rows) == list(range(count))
    assert (np.diff(found.scores) <= 0).all()
    assert 0 <= found.scores[-1] <= found.scores[0] <= 1


@pytest.mark.parametrize("size", [(256, 171), (97, 64), (150, 256)])
def test_a_mirror_changes_no_measure(size):
    pixels = scene(3, size)
    values, mirrored = (method.unpack([one])[0] for one in described([pixels, pixels[:, ::-1]]))
    assert np.abs(values - mirrored).max() <= 1


@pytest.mark.parametrize("shortlist", [600, 5])
def test_copies_come_before_other_shots_of_the_scene(shortlist, monkeypatch):
    monkeypatch.setattr(Fusion, "shortlist_size", shortlist)
    pixels = scene(1000, (256, 176))
    image = Image.fromarray(pixels)
    copies = [pixels[:, ::-1], jpeg(image, 25), jpeg(image.reduce(2), 70), np.asarray(image.reduce(4))]
    matrix = build(FUSION, described([*copies, *shots(pixels, 12, most=24)]) + library(300)[0])
    found = rank(described([pixels])[0], matrix, 10)
    assert sorted(found.rows[:4]) == [0, 1, 2, 3]
    assert found.scores[3] > 0.9


def test_a_mirror_image_scores_just_under_the_picture_itself():
    same, mirrored = described([scene(3, (256, 176)), scene(3, (256, 176))[:, ::-1]])
    found = rank(same, build(FUSION, [mirrored, same]))
    assert found.rows.tolist() == [1, 0]
    assert [f"{score:.0%}" for score in found.scores] == ["100%", "99%"]


@pytest.mark.parametrize("count", [0, 10, 300])
def test_plain_pictures_match_by_their_color_and_not_for_being_plain(count):
    colors = [(205, 34, 30), BLUE, YELLOW, GRAY, (0, 0, 0), (255, 255, 255), RED]
    grain = np.random.default_rng(0).normal(0, 1, (len(colors), 96, 128, 1))
    *others, query = described((grain + np.reshape(colors, (-1, 1, 1, 3))).clip(0, 255).astype(np.uint8))
    found = rank(query, build(FUSION, others + library(count)[0]))
    scores = dict(zip(found.rows.tolist(), found.scores, strict=True))
    assert found.rows[0] == 0
    assert scores[0] > FUSION.good_score > max(scores[row] for row in range(1, len(others)))


def test_plain_pictures_of_equal_lightness_are_not_copies():
    across, down = np.zeros((2, 256, 256, 3), np.uint8)
    across[::2], down[:, ::2] = 255, 255
    assert SAME not in FUSION.compare(*described([across, down]), FUSION.learn([])).parts


@pytest.mark.parametrize("count", [2, 10, 300])
def test_a_query_like_nothing_in_the_library_has_no_good_match(count):
    noise = np.random.default_rng(0).integers(0, 256, (176, 256, 3), np.uint8)
    assert rank(described([noise])[0], library(count)[1]).scores[0] < FUSION.good_score


@pytest.mark.parametrize("count", [2, 10, 260])
def test_near_identical_frames_match_each_other_far_better_than_another_scene(count):
    frames = described(shots(scene(5, (128, 96)), count, most=4))
    matrix = build(FUSION, frames)
    worst = rank(frames[0], matrix).scores.min()
    assert worst > 0.8
    assert rank(library(300)[0][9], matrix).scores.max() < worst - 0.1


def test_a_gray_library_still_tells_scenes_apart():
    grays = [scene(seed, (128, 96))[..., [1, 1, 1]] for seed in range(8)]
    descriptors = described(shot for gray in grays for shot in shots(gray, 3))
    matrix = build(FUSION, descriptors)
    for row, descriptor in enumerate(descriptors):
        found = rank(descriptor, matrix)
        assert set(found.rows[:3] // 3) == {row // 3}
        assert np.median(found.scores) < FUSION.good_score < found.scores[2]


@pytest.mark.parametrize("marked", [False, True])
def test_scores_depend_neither_on_k_nor_on_blocks(marked, monkeypatch):
    monkeypatch.setattr(Fusion, "shortlist_size", 40)
    descriptors, matrix = library(300)
    marks = {"liked": (descriptors[1],), "disliked": (descriptors[2],)} if marked else {}
    whole = rank(descriptors[0], matrix, without=[0, 1, 2], **marks)
    assert sorted(whole.rows) == list(range(3, 300))
    monkeypatch.setattr(contract, "BLOCK_SIZE", 64)
    split = build(FUSION, descriptors)
    for k in (1, 7, 41, 120):
        found = rank(descriptors[0], split, k, without=[0, 1, 2], **marks)
        assert found.rows.tolist() == whole.rows[:k].tolist()
        assert found.scores == pytest.approx(whole.scores[:k], abs=1e-4)


@pytest.mark.parametrize("count", [10, 300])
@pytest.mark.parametrize("using", [FUSION, Fusion(color=0.2, layout=2)], ids=repr)
def test_a_ranked_score_is_the_pairs_plus_support_and_no_cue_is_negative(count, using):
    descriptors, matrix = library(count)
    found = rank(descriptors[0], matrix, 10, using=using)
    assert found.context[DIFFUSION].any()
    for row, score, backing in zip(found.rows, found.scores, found.context[DIFFUSION], strict=True):
        pair = using.compare(descriptors[0], descriptors[row], matrix.learned)
        assert pair.score + backing == pytest.approx(score, abs=1e-4)
        ranked = pair.in_ranking(float(score), {DIFFUSION: float(backing)})
        for parts in (ranked.parts, ranked.cues):
            assert sum(parts.values()) == pytest.approx(float(score), abs=1e-9)
            assert min(value for key, value in parts.items() if key != DIFFUSION) >= 0


@pytest.mark.parametrize("count", [0, 10, 300])
def test_the_terms_of_the_explanation_add_up_to_the_real_product(count):
    learned, pair = library(count)[1].learned, library(300)[0][20:22]
    values, even = method.unpack(pair)[0], np.ones(3)
    product, *squares = (
        method.space.product_terms(values[rows], even, learned).sum() for rows in ([0, 1], [0, 0], [1, 1])
    )
    ours, theirs = FUSION.vectors(pair, learned)
    rounding = 3e-3 if count == 300 else 1e-4  # a large library's rows are bytes
    assert product / np.sqrt(np.prod(squares)) == pytest.approx(ours @ theirs, abs=rounding)


@pytest.mark.parametrize("count", [10, 300])
@pytest.mark.parametrize("examples", [1, 2])
@pytest.mark.parametrize("using", [FUSION, Fusion(color=2, layout=0, texture=0.3)], ids=repr)
def test_a_scan_gives_the_likeness_of_the_exported_vectors(count, examples, using):
    descriptors, matrix = library(count)
    vectors = using.vectors(descriptors, matrix.learned)
    expected = ((1 + vectors[:examples] @ vectors.T) / 2) ** 4
    assert using.scan(descriptors[:examples], matrix) == pytest.approx(expected, abs=1e-5)


def test_only_shared_colors_get_a_part():
    pair = described([patch(RED, ground=BLUE), patch(RED, top=False, ground=YELLOW)])
    parts = FUSION.compare(*pair, FUSION.learn([])).parts
    assert [key for key in parts if isinstance(key, int)] == [BINS["hsv81"].assign(np.uint8([[RED]])).item()]


@pytest.mark.parametrize(("kept", "row"), [("color", 0), ("layout", 1), ("texture", 2)])
def test_each_weight_brings_the_picture_that_shares_that_cue(kept, row):
    dark, light = (60, 20, 20), (20, 40, 20)  # red and green of equal lightness
    rivals = [patch(dark, top=False, period=32), patch(light, period=4), patch(light, top=False)]
    matrix = build(FUSION, described(rivals) + library(10)[0])
    using, query = Fusion(**{"color": 0, "layout": 0, "texture": 0, kept: 1}), described([patch(dark)])[0]
    assert using.matrix_key == FUSION.matrix_key
    assert rank(query, matrix, using=using).rows[0] == row
    cues = using.compare(query, described(rivals)[row], matrix.learned).cues
    assert {cue.lower() for cue, part in cues.items() if part} - OF_COLOR == {kept}


def test_marks_raise_what_is_like_the_liked_and_lower_what_is_like_the_disliked():
    descriptors = described(shots(scene(500), 3)) + library(40)[0]
    matrix, query, marked = build(FUSION, descriptors), descriptors[10], (descriptors[0],)
    assert sorted(rank(query, matrix, 2, [0, 10], liked=marked).rows) == [1, 2]
    before, after = (rank(query, matrix, without=[0, 10], disliked=marks) for marks in ((), marked))
    for row in (1, 2):
        assert after.scores[after.rows == row] < 0.6 * before.scores[before.rows == row]
        assert after.context[FEEDBACK][after.rows == row] < 0


@pytest.mark.parametrize("using", [FUSION, Fusion(rerank=False)], ids=repr)
@pytest.mark.parametrize("mark", ["liked", "disliked"])
def test_the_part_of_a_mark_is_what_it_changed_and_the_other_parts_stay(using, mark):
    descriptors = described(shots(scene(500), 4)) + library(40)[0]
    matrix = build(FUSION, descriptors)
    before = rank(descriptors[0], matrix, without=[0], using=using)
    marks = {mark: (descriptors[20],), "marked_rows": [20]}
    after = rank(descriptors[0], matrix, without=[0, 20], using=using, **marks)
    places = [before.rows.tolist().index(row) for row in after.rows]
    assert after.context[FEEDBACK] == pytest.approx(after.scores - before.scores[places], abs=1e-6)
    assert after.context[FEEDBACK].min() < -0.01
    for label, parts in before.context.items():
        assert after.context[label] == pytest.approx(parts[places], abs=1e-6)


def test_a_dislike_leaves_the_scores_of_pictures_that_are_unlike_it():
    descriptors = described([*shots(scene(500), 4), *shots(scene(501), 4)]) + library(40)[0]
    matrix, plain = build(FUSION, descriptors), Fusion(rerank=False)
    before, after = (
        rank(descriptors[0], matrix, 3, [0, 4], plain, disliked=disliked)
        for disliked in ((), (descriptors[4],))
    )
    assert after.rows.tolist() == before.rows.tolist()
    assert after.scores == pytest.approx(before.scores, abs=1e-5)


@pytest.mark.parametrize("contrast", [1, 0.8, 1.3])
def test_a_black_and_white_export_finds_its_original_before_other_black_and_white_pictures(contrast):
    def gray(seed):
        luma = np.asarray(Image.fromarray(scene(seed)).convert("L"), float)[..., None].repeat(3, axis=2)
        return np.clip(128 + contrast * (luma - 128), 0, 255).astype(np.uint8)

    matrix = build(FUSION, library(300)[0] + described(map(gray, range(1000, 1014))))
    for seed in range(8):
        found = rank(described([gray(seed)])[0], matrix, 20)
        assert found.rows[0] == seed
        if contrast == 1:  # a stronger or weaker contrast is a texture that the gray ones do share
            assert (found.rows >= 300).sum() <= 5


@pytest.mark.parametrize("seed", range(3))
def test_support_hides_no_drop_after_the_shots_of_a_scene(seed):
    descriptors = described(shots(scene(600 + seed, (128, 96)), 4)) + library(300)[0]
    found = rank(descriptors[0], build(FUSION, descriptors), 60, without=[0])
    assert FUSION.good_count(found.scores.tolist()) == 3


def test_an_outlier_finds_nothing_better_than_its_best_pair():
    angles = np.array([1.2, *np.linspace(0, 0.5, 40)])
    cosines = np.cos(angles - angles[:, None]).astype(np.float32)
    direct = cosines[:1, 1:] / 2
    found = ranking.Diffusion(cosines, 1)
    assert found.level(found.lift(direct, 1)[0], direct[0], 1).max() == pytest.approx(direct.max())


def test_the_supporters_of_a_picture_lie_between_it_and_the_query():
    angles = np.linspace(0, 2, 81)
    found = ranking.Diffusion(np.cos(angles - angles[:, None]).astype(np.float32), 1)
    assert all(0 <= supporter < 30 for supporter in found.supporters(np.array([30]))[0])


def test_support_follows_a_chain_of_neighbors_and_not_a_gap():
    # Two arcs of a circle. The far end of the first is as distant from its start as the second arc is.
    angles = np.concatenate([np.linspace(0, 1, 40), np.linspace(-1, -2, 40)])
    backing = ranking.Diffusion(np.cos(angles - angles[:, None]).astype(np.float32), 1).support()[0]
    assert backing[38] > 0.3
    assert backing[39] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("size", [1, 49, 301])
def test_the_inverse_by_halves_is_an_inverse(size):
    rows = np.random.default_rng(size).standard_normal((size, 2 * size), np.float32)
    matrix = rows @ rows.T
    assert ranking._inverse(matrix) @ matrix == pytest.approx(np.eye(size), abs=1e-3)


def disc(color, ground, radius=25):
    inside = np.hypot(*(np.indices((96, 128)) - [[[48]], [[64]]]))[..., None] < radius
    return np.where(inside, color, ground).astype(np.uint8)


def test_a_drawing_matches_no_photo_that_shares_only_its_ground():
    def grainy(seed):
        grain = np.random.default_rng(seed).normal(0, 12, (96, 128, 1))
        return (scene(seed, (128, 96)) + grain).clip(0, 255).astype(np.uint8)

    def on_a_ground(seed):
        pixels = np.full((96, 128, 3), 235, np.uint8)
        pixels[30:66, 40:88] = grainy(seed)[:36, :48]
        return pixels

    def good(pixels, descriptors):
        found = rank(described([pixels])[0], build(FUSION, descriptors), 50)
        return found.scores[0], found.rows[: FUSION.good_count(found.scores.tolist(), found.belonging)]

    photos, light = described([*map(grainy, range(80)), *map(on_a_ground, range(10))]), (235, 235, 235)
    scores, matches = zip(*(good(disc(color, light), photos) for color in (RED, YELLOW, GRAY)), strict=True)
    assert max(scores) > FUSION.good_score
    assert not any(map(len, matches))
    assert set(good(on_a_ground(20), photos)[1]) >= set(range(80, 90))
    assert good(disc(RED, light), photos + described([disc(RED, light, 35)]))[1].tolist() == [90]

    def blocks(seed):
        """With enough outlines to pass for the detail of a photo."""
        colors = np.random.default_rng(seed).integers(40, 200, (6, 8, 3))
        pixels = np.full((192, 256, 3), 235, np.uint8)
        pixels[60:132, 80:176] = colors.repeat(12, axis=0).repeat(12, axis=1)
        return pixels

    scores, matches = zip(*(good(blocks(seed), photos) for seed in range(5)), strict=True)
    assert max(scores) > FUSION.good_score
    assert not any(map(len, matches))
    assert good(blocks(0), photos + described([blocks(1)]))[1].tolist() == [90]
