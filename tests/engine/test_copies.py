import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from cdebrowser import imaging
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.duplicates import MINIATURE, SIDE, Strictness, candidates, group_copies, line_up
from cdebrowser.errors import CanceledError
from cdebrowser.progress import Task
from tests import edits
from tests.edits import photo


def working(image):
    return imaging.load(np.asarray(image))


def groups(images, strictness=Strictness.NORMAL, apart=(), task=None, looks=None):
    pictures = [working(image) for image in images]
    miniatures = np.array([MINIATURE.extract(Picture(one)) for one in pictures]).reshape(-1, SIDE, SIDE)

    def thumbnail(row):
        if looks is not None:
            looks.append(row)
        return imaging.unpack_thumbnail(imaging.pack_thumbnail(pictures[row]))

    return sorted(group_copies(miniatures, thumbnail, strictness, apart, task or Task()))


def lettered(image, text, at, size=20, fill="black"):
    image = image.copy()
    ImageDraw.Draw(image).text(at, text, fill, ImageFont.load_default(size))
    return image


def test_the_miniature_is_the_mean_gray_of_each_block():
    levels = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE), np.uint8)
    pixels = np.kron(levels[..., None], np.ones((8, 8, 3), np.uint8))
    assert MINIATURE.extract(Picture(pixels)).tolist() == levels.ravel().tolist()


@pytest.mark.parametrize("edit", edits.EDITS)
def test_each_edit_is_paired_with_its_own_original(edit):
    originals = [photo(seed) for seed in range(5)]
    copies = [edit(image, np.random.default_rng(seed)) for seed, image in enumerate(originals)]
    assert groups(originals + copies) == [[row, row + 5] for row in range(5)]


@pytest.mark.parametrize(
    "edit",
    [
        lambda image: image.crop((58, 38, 384, 256)),
        lambda image: image.crop((0, 0, 384, 205)),
        lambda image: image.crop((38, 0, 384, 250)).resize(image.size),
        lambda image: lettered(ImageOps.expand(image, (0, 0, 0, 45), "white"), "Greetings", (140, 265)),
        lambda image: ImageOps.expand(image, 16, "white"),
        lambda image: image.convert("L").convert("RGB"),
    ],
    ids=["corner", "one side", "scaled back", "caption below", "border", "gray"],
)
def test_other_common_edits(edit):
    assert groups([photo(1), photo(2), edit(photo(1))]) == [[0, 2]]


def test_each_strictness_adds_its_own_kind():
    original, rng = photo(3), np.random.default_rng(0)
    someone_walked_in = original.copy()
    someone_walked_in.paste(photo(4).crop((0, 0, 40, 100)), (170, 80))
    images = [original, original.resize((192, 128)), edits.cropped(original, rng), someone_walked_in]
    found = [groups(images, step) for step in Strictness]
    assert found == [[], [[0, 1]], [[0, 1, 2]], [[0, 1, 2, 3]]]


def test_a_moved_camera_makes_another_shot():
    """What is near shifts further than what is far."""
    far, near = photo(5, (420, 256)), photo(6, (420, 110))

    def shot(step):
        image = far.crop((step, 0, step + 384, 256))
        image.paste(near, (-2 * step, 146))
        return image

    assert groups([shot(0), shot(5)]) == []


def test_a_slow_pan_is_not_chained_into_one_group():
    wide = photo(7, (900, 256))
    found = groups([wide.crop((left, 0, left + 384, 256)) for left in range(0, 500, 20)], Strictness.LOOSE)
    assert found
    assert max(group[-1] - group[0] for group in found) * 20 < 384


def test_flat_smooth_and_very_dark_pictures_are_not_copies():
    rng = np.random.default_rng(0)
    flat = [Image.new("RGB", (200, 150), (level,) * 3) for level in (0, 1, 3, 128, 254, 255)]
    dark = [Image.fromarray(rng.integers(0, 14, (150, 200, 3), np.uint8)) for _ in range(4)]
    dim = [photo(seed).point(lambda value: value // 16) for seed in range(4)]
    skies = [
        Image.linear_gradient("L").point(lambda v, top=top: top + v // 3).convert("RGB") for top in (90, 99)
    ]
    assert groups(flat + dark + dim + skies, Strictness.LOOSE) == []


def test_one_caption_on_different_photos_joins_nothing():
    assert groups([edits.captioned(photo(seed), np.random.default_rng(3)) for seed in range(8)]) == []


def test_pages_with_other_words_are_not_copies():
    def page(seed):
        rng = np.random.default_rng(seed)
        lines = "\n".join(" ".join(rng.choice(edits.WORDS, 4)) for _ in range(14))
        blank = lettered(Image.new("RGB", (400, 500), "white"), "INVOICE", (30, 20), 40)
        return lettered(blank, lines, (30, 100), 18)

    assert groups([*map(page, range(6)), page(0).resize((300, 375))]) == [[0, 6]]


def test_another_color_of_a_product_is_not_a_copy():
    gray = photo(8).convert("L")
    assert groups([ImageOps.colorize(gray, "black", "white", color) for color in ("red", "blue")]) == []


def test_pairs_kept_apart_never_share_a_group():
    images = [photo(9).resize((width, width * 2 // 3)) for width in (384, 240, 210)]
    assert groups(images) == [[0, 1, 2]]
    assert groups(images, apart=[(0, 2)]) in ([[0, 1]], [[1, 2]])


def test_a_large_family_is_one_group_after_a_linear_number_of_looks():
    original, looks = photo(10, (150, 100)), []
    family = [original.resize((90 + step, 60 + step * 2 // 3)) for step in range(150)]
    assert groups(family, looks=looks) == [list(range(150))]
    assert len(looks) < 2 * 150


def test_copies_are_proposed_across_clusters_and_crowds(monkeypatch):
    monkeypatch.setattr(candidates, "CLUSTER_SIZE", 20)
    monkeypatch.setattr(candidates, "CROWD", 20)
    originals = np.random.default_rng(0).integers(0, 256, (600, SIDE, SIDE), np.uint8)
    pairs = candidates.propose(np.concatenate([originals, np.rot90(originals, axes=(1, 2))]), Task())
    assert (np.abs(pairs["first"] - pairs["second"]) == 600).sum() >= 0.99 * 600
    assert len(pairs) <= (candidates.NEIGHBORS + 1) * 1200


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (256, 1), (5, 256)])
def test_tiny_and_thin_pictures_are_survived(size):
    images = [photo(11).resize(size), photo(12).resize(size), photo(13), photo(13).rotate(180)]
    assert groups(images) == [[2, 3]]


def test_the_search_reports_progress_and_can_be_canceled():
    stages = []
    groups([photo(1), photo(1).rotate(180)], task=Task(lambda progress: stages.append(progress.stage)))
    assert len(set(stages)) > 1
    task = Task(lambda progress: task.cancel() if progress.stage == stages[-1] else None)
    with pytest.raises(CanceledError):
        groups([photo(1), photo(1).rotate(180)], task=task)


def test_lining_up_finds_where_a_mirrored_crop_lies():
    original = photo(14)
    fit = line_up(working(original), working(ImageOps.mirror(original.crop((38, 0, 384, 256)))))
    # The crop keeps x from -0.8 to 1, and the mirror sends those to 1 and -1.
    corners = fit.placement @ [[-0.802, 1], [-1, 1], [1, 1]]
    assert corners[:2] == pytest.approx(np.array([[1, -1], [-1, 1]]), abs=0.01)
    assert fit.edits == ["mirrored", "cropped differently"]
    assert line_up(working(original), working(photo(15))) is None
