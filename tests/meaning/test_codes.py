"""A very large library is searched through short codes. Here a small one is made to count as such."""

import numpy as np
import pytest
from PIL import Image

from cdebrowser import Library, Task
from cdebrowser.engine.core.matrix import Examples
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.meaning import codes, space
from cdebrowser.engine.methods.meaning.space import pack
from cdebrowser.engine.methods.meaning.words import WordsMatcher, words_query
from cdebrowser.library import storage
from cdebrowser.library.meaning import Meaning
from tests.pictures import scene

RANDOM = np.random.default_rng(0)
COMMON, *SUBJECTS = RANDOM.normal(size=(101, 768)).astype(np.float32) / 768**0.5
COUNT, MEMBERS = 1200, 12
PLAIN = Meaning(rerank=False)


@pytest.fixture(scope="module")
def collection():
    pictures = [Picture(scene(seed)) for seed in range(7)]
    noise = RANDOM.normal(size=(COUNT, 768)) / 768**0.5
    vectors = COMMON + 0.6 * np.repeat(SUBJECTS, MEMBERS, axis=0) + 0.5 * noise
    descriptors = [pack(vector, pictures[row % 7]) for row, vector in enumerate(vectors)]
    tiebreak = np.arange(COUNT, dtype=np.uint64)
    return descriptors, PLAIN.build(descriptors, tiebreak), codes.Coded(PLAIN).build(descriptors, tiebreak)


@pytest.mark.parametrize("kind", ["words", "minus", "words and picture", "picture", "feedback"])
@pytest.mark.parametrize("step", [1, 2])
def test_codes_lead_to_the_exact_rows_and_scores(collection, monkeypatch, kind, step):
    monkeypatch.setattr(codes, "CANDIDATES", 60)
    descriptors, exact, coded = collection
    words, ours = 0.25 * SUBJECTS[3], descriptors[3 * MEMBERS]
    matcher, query = {
        "words": (WordsMatcher(PLAIN, "x", False), Examples(words_query(words, None))),
        "minus": (WordsMatcher(PLAIN, "x", False), Examples(words_query(words, None, [0.25 * SUBJECTS[4]]))),
        "words and picture": (WordsMatcher(PLAIN, "x", True), Examples(words_query(words, ours))),
        "picture": (PLAIN, Examples(ours)),
        "feedback": (PLAIN, Examples(ours, (descriptors[500],), (descriptors[700],))),
    }[kind]
    allowed = np.arange(COUNT) % step == 0
    expected = matcher.rank(query, exact, 5, allowed)
    found = codes.Coded(matcher).rank(query, coded, 5, allowed)
    assert found.rows.tolist() == expected.rows.tolist()
    assert found.scores == pytest.approx(expected.scores, abs=1e-5)


def test_a_library_answers_alike_through_stored_codes_which_leave_with_the_descriptors(
    tiny_model, tmp_path, monkeypatch
):
    (photos := tmp_path / "photos").mkdir()
    for seed in range(8):
        Image.fromarray(scene(seed)).save(photos / f"{seed}.png")

    def answers(library):
        liked = library.search(
            photos / "0.png", "meaning", like=[photos / "1.png"], unlike=[photos / "2.png"]
        )
        return [
            (hit.path, round(hit.score, 4), hit.good) for hit in (*liked, *library.search_words("a boat"))
        ]

    with Library(tmp_path / "cache") as library:
        library.index(photos)
        expected, key = answers(library), codes.Coded(Meaning()).matrix_key
        library.meaning.remove_results()
        monkeypatch.setattr(codes, "CODED_FROM", 1)
        monkeypatch.setattr("cdebrowser.library.search.matrices.SMALL_BELOW", 1)
        library.meaning.run(Task())
        assert key in library.cache.matrices.sizes()
    with Library(tmp_path / "cache") as library:
        library.meaning.set_in_background(True)
        assert answers(library) == expected
        Image.fromarray(scene(9)).save(photos / "9.png")
        (photos / "7.png").unlink()
        library.index()
        assert len(library.search_words("a boat")) == 7
        library.meaning.run(Task())
        assert {hit.path for hit in library.search_words("a boat")} == set(photos.iterdir())
        storage.clear(library, ["meaning"])
        assert key not in library.cache.matrices.sizes()


def test_codes_estimate_a_product_to_a_tenth_even_far_from_the_librarys_axes(collection):
    """16 levels leave 0.107 of a normal value's deviation (Max 1960), and so of a sum of such values."""
    _, exact, coded = collection
    words = np.random.default_rng(1).normal(size=(8, 768)).astype(np.float32)
    true = space.plain_products(words, exact.blocks[0])
    estimated = codes.Products(words, coded.learned, PLAIN.multiplier())(coded.blocks[0])
    errors = np.sqrt(np.square(estimated - true).mean(axis=1))
    assert errors / true.std(axis=1) == pytest.approx(0.107, abs=0.02)
