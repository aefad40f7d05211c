"""The engine's side, on vectors made up for the purpose."""

import numpy as np
import pytest

from cdebrowser.engine.core.matrix import Examples
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.meaning import space
from cdebrowser.engine.methods.meaning.heat_map import HeatMap, blocks, light_of
from cdebrowser.engine.methods.meaning.space import pack
from cdebrowser.engine.methods.meaning.vocabulary import (
    VECTORS_FILE,
    Group,
    Vocabulary,
    read_groups,
    words_of,
)
from cdebrowser.engine.methods.meaning.words import (
    ADDED_WORDS,
    OUTDONE,
    PICTURE,
    UNWANTED,
    WordsMatcher,
    words_query,
)
from cdebrowser.library.meaning import Meaning
from tests.pictures import scene

COMMON, *AXES = np.linalg.qr(np.random.default_rng(0).normal(size=(768, 768)))[0].astype(np.float32)


def unit(vector):
    return vector / np.linalg.norm(vector)


def described(subject, seed, colors=None):
    """Like the model's vectors, all share one direction. The rest is its subject's, and its own."""
    vector = unit(COMMON + 0.7 * AXES[subject] + 0.4 * AXES[100 + seed])
    return pack(vector, Picture(scene(seed if colors is None else colors)))


def ranked(matcher, query, descriptors, **feedback):
    matrix = matcher.build(descriptors, np.arange(len(descriptors), dtype=np.uint64))
    everything = np.ones(len(descriptors), bool)
    return matcher.rank(Examples(query, **feedback), matrix, len(descriptors), everything), matrix


@pytest.fixture(scope="module")
def subjects():
    """Five pictures of each of eight subjects."""
    return [described(seed // 5, seed) for seed in range(40)]


@pytest.mark.parametrize("seed", range(5))
def test_a_descriptor_keeps_the_vector_in_under_900_bytes(seed):
    vector = np.random.default_rng(seed).normal(size=768)
    vector[:3] = 10, -8, 6  # the model has a few values this large
    descriptor = pack(unit(vector), Picture(scene(seed)))
    assert descriptor.nbytes < 900
    assert Meaning().vectors([descriptor], {})[0] @ unit(vector) > 0.997


def test_the_compact_rows_give_the_cosines_of_the_centered_vectors(subjects):
    learned = Meaning().learn(subjects)
    rows = np.array([unit(row) for row in Meaning().vectors(subjects, learned) - learned["center"]])
    block = space.prepare(subjects, learned)
    assert space.Probes(block, learned).meaning_cosines(block) == pytest.approx(rows @ rows.T, abs=1e-4)
    assert np.diag(space.Probes(block, learned).tint_cosines(block)) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("rerank", [False, True])
def test_pictures_of_the_subject_come_first_and_the_good_matches_end_with_them(subjects, rerank):
    method = Meaning(rerank=rerank)
    ranking, _ = ranked(method, described(2, 50), subjects)
    assert set(ranking.rows[:5]) == set(range(10, 15))
    assert method.good_count(ranking.scores.tolist()) == 5
    assert method.good_count(ranked(method, described(20, 50), subjects)[0].scores.tolist()) == 0


@pytest.mark.parametrize("count", [1, 2, 12])
def test_a_small_library_of_one_subject_still_matches_it(count):
    ranking, _ = ranked(Meaning(), described(0, 50), [described(0, seed) for seed in range(count)])
    assert Meaning().good_count(ranking.scores.tolist()) >= 1


def test_looks_order_the_pictures_of_a_subject_but_bring_in_no_other(subjects):
    query = pack(unit(COMMON + 0.7 * AXES[2]), Picture(scene(13)[::-1]))
    other_subject = pack(unit(COMMON + 0.7 * AXES[30]), Picture(np.roll(scene(13), 30, axis=1)))
    ranking, _ = ranked(Meaning(looks=2, rerank=False), query, [*subjects, other_subject])
    assert ranking.rows[0] == 13
    assert set(ranking.rows[:5]) == set(range(10, 15))
    plain, _ = ranked(Meaning(looks=0, rerank=False), query, subjects)
    assert np.ptp(plain.scores[:5]) < np.ptp(ranking.scores[:5]) / 5


def test_a_copy_comes_first_even_if_the_model_sees_it_differently(subjects):
    ranking, _ = ranked(Meaning(), described(2, 50), [*subjects, described(3, 51, colors=50)])
    assert ranking.rows[0] == 40


def test_the_parts_of_a_score_add_up_to_it(subjects):
    words = 0.2 * AXES[2]
    cases = [
        (Meaning(rerank=False), subjects[11]),
        (WordsMatcher(Meaning(), "two", False), words_query(words, None)),
        (WordsMatcher(Meaning(), "two", True), words_query(words, subjects[11])),
    ]
    for matcher, query in cases:
        ranking, matrix = ranked(matcher, query, subjects)
        for row, score in zip(ranking.rows, ranking.scores, strict=True):
            pair = matcher.compare(query, subjects[row], matrix.learned)
            assert pair.score == pytest.approx(score, abs=1e-4)
            assert sum(pair.parts.values()) == pytest.approx(score, abs=1e-4)
            assert min(value for key, value in pair.parts.items() if key != ADDED_WORDS) >= 0


def test_added_words_get_what_they_changed(subjects):
    before, _ = ranked(Meaning(), subjects[11], subjects)
    matcher, query = WordsMatcher(Meaning(), "two", True), words_query(0.2 * AXES[2], subjects[11])
    after, matrix = ranked(matcher, query, subjects)
    alone = dict(zip(before.rows.tolist(), before.scores.tolist(), strict=True))
    assert after.context[ADDED_WORDS].min() < 0
    for row, score, change in zip(after.rows, after.scores, after.context[ADDED_WORDS], strict=True):
        pair = matcher.compare(query, subjects[row], matrix.learned)
        expected = {PICTURE: alone[row], ADDED_WORDS: score - alone[row]}
        assert pair.in_ranking(score, {ADDED_WORDS: change}).parts == pytest.approx(expected, abs=1e-5)


def test_good_matches_for_words_end_at_the_floor_or_far_below_the_best(subjects):
    matcher = WordsMatcher(Meaning(), "words", False)

    def good(*cosines):
        vector = sum(cosine * axis for cosine, axis in zip(cosines, AXES, strict=False)) / (0.7 / 1.65**0.5)
        return matcher.good_count(ranked(matcher, words_query(vector, None), subjects)[0].scores.tolist())

    assert [good(0.07), good(0.11, 0.065), good(0.11, 0.085), good(0.18, 0.10)] == [0, 5, 10, 5]


def text(**cosines):
    """A text's vector with these cosines to the pictures of the subjects a to h, and a side of its own."""
    vector = sum(cosine * AXES[ord(name) - ord("a")] for name, cosine in cosines.items()) / (0.7 / 1.65**0.5)
    return vector + AXES[300 + sum(ord(name) - ord("a") + 1 for name in cosines) + 40 * len(cosines)]


LISTED = {
    "animal": text(a=0.09, b=0.09),
    "elephant": text(a=0.14),
    "horse": text(b=0.14),
    "zebra": text(a=0.1, e=0.001, f=0.001),
    "face": text(c=0.11),
    "meadow": text(d=0.12),
    "anna": text(c=0.12, g=0.001),
}
GROUPS = [
    Group(("elephant", "horse", "zebra"), ("animal",)),
    Group(("face",), role="people"),
    Group(("meadow",), role="setting"),
    Group(("anna",), role="name"),
]


def judged(vector, descriptors, unwanted=()):
    """The subjects of the good matches, and the ranking."""
    sense = Vocabulary(GROUPS, np.array(list(LISTED.values()))).sense_of(vector)
    matcher = WordsMatcher(Meaning(), "words", False, sense)
    ranking, _ = ranked(matcher, words_query(vector, None, unwanted), descriptors)
    assert (np.diff(ranking.scores) <= 0).all()
    return set(ranking.rows[: matcher.good_count(ranking.scores.tolist())] // 5), ranking


def test_a_picture_is_good_only_if_no_other_word_fits_it_far_better(subjects):
    good, ranking = judged(LISTED["zebra"], subjects)
    assert (good, set(ranking.rows[:5])) == (set(), set(range(5)))
    assert (ranking.scores - ranking.context[OUTDONE])[0] == pytest.approx(0.73, abs=0.03)
    assert judged(LISTED["elephant"], subjects)[0] == {0}
    assert judged(text(a=0.11, h=0.1), subjects)[0] == {7}  # though the elephants are closer


def test_a_broad_word_matches_its_kinds_and_a_minus_lowers_one(subjects):
    assert judged(LISTED["animal"], subjects)[0] == {0, 1}
    good, ranking = judged(LISTED["animal"], subjects, [LISTED["horse"]])
    assert good == {0}
    assert set(ranking.rows[ranking.context[UNWANTED] < -0.1] // 5) == {1}


def test_a_name_or_an_unknown_word_matches_no_people(subjects):
    assert judged(LISTED["face"], subjects)[0] == {2}
    assert judged(LISTED["anna"], subjects)[0] == set()
    assert judged(text(c=0.115, e=0.001, f=0.001, g=0.001), subjects)[0] == set()
    assert judged(text(c=0.15, e=0.001, f=0.001, g=0.001), subjects)[0] == {2}  # an apt phrase


def test_the_shipped_vectors_are_those_of_the_listed_words():
    with np.load(VECTORS_FILE) as stored:
        assert stored["words"].tolist() == words_of(read_groups())


def test_words_combine_with_a_picture_and_with_likes_and_dislikes(subjects):
    words = 0.22 * (AXES[1] + AXES[2])  # fits two subjects equally
    both, alone = WordsMatcher(Meaning(), "", True), WordsMatcher(Meaning(), "", False)
    for subject, other in ((1, 2), (2, 1)):
        rankings = (
            ranked(both, words_query(words, described(subject, 50)), subjects),
            ranked(alone, words_query(words, None), subjects, liked=(described(subject, 50),)),
            ranked(alone, words_query(words, None), subjects, disliked=(described(other, 50),)),
        )
        for ranking, _ in rankings:
            assert set(ranking.rows[:5] // 5) == {subject}


def test_a_block_is_a_patch_with_its_neighbors():
    grids = blocks(14).reshape(14, 14, 14, 14)
    assert np.argwhere(grids[0, 13]).tolist() == [[0, 12], [0, 13], [1, 12], [1, 13]]
    assert grids[5, 8].sum() == grids[5, 8, 4:7, 7:10].sum() == 9


def test_the_upper_half_of_the_cosines_is_lit():
    cosines = np.full((14, 14), 0.02)
    cosines[2:4, 10:12], cosines[12, 0] = 0.14, 0.07
    light = light_of(cosines)
    assert np.array_equal(light, cosines == 0.14)
    assert light_of(np.zeros((14, 14))).min() == 1


def test_a_lit_part_looks_brighter_than_the_rest_also_if_it_is_the_darker_one():
    pixels, light = np.full((56, 56, 3), 180, np.uint8), np.zeros((14, 14))
    pixels[28:], light[7:] = 20, 1
    shown = HeatMap(light, "").over(pixels)
    assert shown[-1].mean() > shown[0].mean()
