"""Users' own functions and vectors, and the export of any method's."""

import json
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import cdebrowser
from cdebrowser.cli.main import main
from cdebrowser.engine import plugins
from cdebrowser.engine.methods.custom import fingerprint
from cdebrowser.engine.registry import METHODS
from tests.engine.usable import USABLE
from tests.pictures import save, scene

PLUGIN = """import cdebrowser
SCALE = {}
def tones(pixels):
    return pixels.mean(axis=(0, 1)) ** SCALE
cdebrowser.register("tones", tones, metric="l2")
"""


@pytest.fixture
def files(tmp_path):
    return [save(scene(seed, (64, 48)), tmp_path / f"photos/{seed:02}.png") for seed in range(12)]


@pytest.fixture
def library(files):
    with cdebrowser.Library() as library:
        library.index(files[0].parent)
        yield library


def quarters(pixels):
    return pixels.reshape(2, 24, 2, 32, 3).mean(axis=(1, 3)).ravel()


def expected_scores(metric, rows):
    ours = rows[:1]
    if metric == "cosine":
        return 1 - cdist(ours, rows, "cosine")[0]
    if metric == "intersection":
        return np.minimum(ours, rows).sum(axis=1) / ours.sum()
    if metric == "chi2":
        return 1 / (1 + ((ours - rows) ** 2 / (ours + rows)).sum(axis=1) / 2)
    return 1 / (1 + cdist(ours, rows, {"l1": "cityblock", "l2": "euclidean"}[metric])[0])


@pytest.mark.parametrize("metric", ["cosine", "l1", "l2", "chi2", "intersection"])
@pytest.mark.parametrize("way", ["function", "vectors"])
def test_each_metric_ranks_by_its_formula(library, files, way, metric):
    rows = np.array([quarters(cdebrowser.load(file)) for file in files])
    if way == "function":
        cdebrowser.register("mine", quarters)
    else:
        library.add_vectors("mine", files, rows)
    hits = library.search(files[0], "mine", 11, **({} if metric == "cosine" else {"metric": metric}))
    scores = expected_scores(metric, rows)
    order = np.argsort(-scores)[1:]
    assert [hit.path for hit in hits] == [files[row] for row in order]
    assert [hit.score for hit in hits] == pytest.approx(scores[order], rel=1e-4)
    assert library.compare(files[0], hits[0].path, "mine", metric=metric).score == pytest.approx(
        hits[0].score
    )
    assert len(library.search(files[0], "mine", metric=metric, rerank=True, unlike=[files[1]])) == 10


def test_negative_cosines_keep_their_order(library, files):
    angles = np.linspace(0, 3, 12)
    library.add_vectors("turn", files, np.column_stack([np.cos(angles), np.sin(angles)]))
    hits = library.search(files[0], "turn")
    assert ([hit.path for hit in hits], hits[-1].score) == (files[1:], 0)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: [np.nan] * 3, "NaN"),
        (lambda: [1, 2], "2 values"),
        (lambda: None, "numbers"),
    ],
)
@pytest.mark.parametrize("culprit", [0, 1, 7])
def test_a_fault_of_the_function_names_the_picture(library, files, fault, words, culprit):
    bad = cdebrowser.load(files[culprit]).tobytes()
    cdebrowser.register("mine", lambda pixels: fault() if pixels.tobytes() == bad else pixels[0, 0])
    with pytest.raises(cdebrowser.Error, match=f"{culprit:02}.png.*{words}"):
        library.search(files[0], "mine")


def test_a_fault_in_vectors_names_the_picture(library, files):
    rows = np.ones((12, 4))
    for paths, values, words in (
        ([*files[:11], files[0].with_name("gone.png")], rows, "gone.png"),
        (files, np.where(np.arange(12)[:, None] == 5, np.nan, rows), "05.png.*NaN"),
        (files, [*rows[:11], [1]], "11.png.*1 values"),
        (files, rows[:3], "12 paths and 3 rows"),
    ):
        with pytest.raises(cdebrowser.Error, match=words):
            library.add_vectors("mine", paths, values)
    assert "mine" not in library.methods()
    library.add_vectors("mine", iter(files[:6]), rows[:6])
    assert len(library.search(files[0], "mine")) == 5
    with pytest.raises(cdebrowser.Error, match=r"08\.png"):
        library.search(files[8], "mine")


@pytest.mark.parametrize("name", ["fusion", "CDE", "../up", "", "a:b"])
def test_a_name_that_is_taken_or_unusable_is_refused(library, files, name):
    with pytest.raises(cdebrowser.Error, match="name"):
        cdebrowser.register(name, quarters)
    with pytest.raises(cdebrowser.Error, match="name"):
        library.add_vectors(name, files, np.ones((12, 2)))


def test_vectors_outlive_the_cache_and_follow_a_moved_file(library, files):
    library.add_vectors("mine", files, np.eye(12) + np.eye(12, k=1))
    library.close()
    library.cache.path.unlink()
    moved = files[1].rename(files[1].with_name("moved.png"))
    with cdebrowser.Library() as again:
        again.index()
        assert again.search(files[0], "mine")[0].path == moved


@pytest.mark.parametrize("closed", [False, True])
def test_one_librarys_vectors_do_not_show_up_in_another(library, files, tmp_path, capsys, closed):
    library.add_vectors("mine", files, np.eye(12) + np.eye(12, k=1))
    if closed:
        library.close()
    with cdebrowser.Library(tmp_path / "other") as other:
        other.index(files[0].parent)
        with pytest.raises(cdebrowser.Error, match="no method 'mine'") as refusal:
            other.search(files[0], "mine")
        assert "mine" not in str(refusal.value).partition("Choose")[2]
        assert main(["methods", "--json", "--cache-dir", str(tmp_path / "other")]) == 0
        assert "mine" not in json.loads(capsys.readouterr().out)
        assert main(["methods", "--json"]) == 0
        assert "mine" in json.loads(capsys.readouterr().out)

        other.add_vectors("mine", files, np.eye(12) + np.eye(12, k=2))
        assert other.search(files[0], "mine")[0].path == files[2]
        assert library.search(files[0], "mine")[0].path == files[1]
        other.vector_sets.remove("mine")
        assert library.search(files[0], "mine")[0].path == files[1]


def test_changed_code_is_not_answered_from_the_cache(library, files, tmp_path, capsys):
    means = np.array([cdebrowser.load(file).mean(axis=(0, 1)) for file in files])
    for scale in (1, 2, 1):
        (tmp_path / "mine.py").write_text(PLUGIN.format(scale))
        assert (
            main(["search", str(files[0]), "-m", "tones", "--plugin", str(tmp_path / "mine.py"), "--json"])
            == 0
        )
        nearest = np.sort(cdist(means[:1] ** scale, means**scale)[0])[1]
        assert json.loads(capsys.readouterr().out)[0]["distance"] == pytest.approx(nearest, rel=1e-3)


@pytest.mark.parametrize("line", ["--plugin {} search", "part --plugin {}"])
def test_a_plugin_can_be_named_before_a_command_and_for_a_part(library, files, tmp_path, line):
    (plugin := tmp_path / "mine.py").write_text(PLUGIN.format(1))
    assert main([*(word.format(plugin) for word in line.split()), str(files[0]), "-m", "tones"]) == 0


def test_unchanged_code_is_answered_from_the_cache(library, files, tmp_path):
    def counted(pixels):
        with (tmp_path / "calls").open("a") as calls:
            calls.write(".")
        return pixels[0, 0]

    def calls_of_a_search():
        (tmp_path / "calls").write_text("")
        cdebrowser.register("mine", counted)
        library.search(files[0], "mine")
        return len((tmp_path / "calls").read_text())

    assert calls_of_a_search() > len(files)
    assert calls_of_a_search() == 1  # on the fixed picture, which tells whether the function has changed


def test_the_fingerprint_sees_helpers_closures_and_files(tmp_path):
    def with_limit(limit):
        def helper(pixels):
            return pixels[0, 0] * (len(pixels) < limit)  # alike for the fixed picture under both limits

        return lambda pixels: helper(pixels)

    assert fingerprint(with_limit(200)) == fingerprint(with_limit(200)) != fingerprint(with_limit(201))
    found = set()
    for weight in (1, 2):
        np.save(tmp_path / "weights.npy", [weight])
        found.add(fingerprint(lambda pixels: np.load(tmp_path / "weights.npy")))
    assert len(found) == 2


def test_an_entry_point_is_listed_at_once_and_imported_on_use(files, tmp_path, monkeypatch):
    (info := tmp_path / "corner-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: corner\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[cdebrowser.methods]\ncorner = corner_plugin:describe\n")
    (tmp_path / "corner_plugin.py").write_text("def describe(pixels):\n    return pixels[0, 0]\n")
    monkeypatch.syspath_prepend(tmp_path)
    plugins.register_entry_points.__wrapped__()
    assert "corner" in METHODS
    assert "corner_plugin" not in sys.modules
    assert cdebrowser.compare(files[0], files[0], "corner").score == pytest.approx(1)


@pytest.mark.parametrize("name", USABLE)
def test_every_method_exports_a_row_for_each_file(library, files, name):
    paths, rows = library.vectors(name)
    assert paths == files
    assert np.isfinite(rows).all()
    assert len(np.unique(rows, axis=0)) == 12


def test_exported_vectors_come_back_as_a_method_that_ranks_alike(library, files, tmp_path):
    assert main(["vectors", str(tmp_path / "out.npz")]) == 0
    assert main(["vectors", str(tmp_path / "out.npz"), "--add", "again"]) == 0
    own, again = library.search(files[0], rerank=False), library.search(files[0], "again")
    assert [hit.path for hit in own] == [hit.path for hit in again]


def test_a_pickle_is_never_loaded(library, tmp_path, capsys):
    np.savez(tmp_path / "objects.npz", paths=np.array([object()]), rows=np.ones((1, 2)))
    assert main(["vectors", str(tmp_path / "objects.npz"), "--add", "mine"]) == 1
    assert "pickles are never loaded" in capsys.readouterr().err


def test_an_npy_takes_its_paths_from_a_list_as_windows_saves_it(library, files, tmp_path):
    np.save(tmp_path / "rows.npy", np.eye(12) + np.eye(12, k=1))
    (tmp_path / "list.txt").write_bytes(
        "".join(f"photos/{file.name}\r\n" for file in files).encode("utf-8-sig")
    )
    assert (
        main(["vectors", str(tmp_path / "rows.npy"), "--add", "mine", "--paths", str(tmp_path / "list.txt")])
        == 0
    )
    assert library.search(files[0], "mine")[0].path == files[1]


@pytest.mark.parametrize("method", ["fusion", "cde"])
def test_a_pair_in_the_library_has_the_score_of_the_search(library, files, method):
    for hit in library.search(files[0], method, rerank=True):
        pair = library.compare(files[0], hit.path, method, rerank=True)
        assert pair.score == pytest.approx(hit.score) == sum(pair.parts.values())
