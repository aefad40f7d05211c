import subprocess

import numpy as np
import pytest

from cdebrowser import Library, Task
from cdebrowser.engine.registry import METHODS, make_method
from cdebrowser.errors import CanceledError
from cdebrowser.evaluation import DescriptorMemory, open_collection
from cdebrowser.evaluation.map import layout, tsne
from cdebrowser.evaluation.map.maps import collection_map, library_map
from cdebrowser.evaluation.naming import usable_methods
from tests.evaluation.labeled import banded, separable

HISTOGRAM = make_method("histogram")


def neighbors_agree(made):
    """The share of pictures whose nearest on the map has their label."""
    gaps = np.linalg.norm(made.points[:, None] - made.points, axis=2) + np.diag(np.full(len(made), np.inf))
    labels = made.groupings["Label"].groups
    return (labels[gaps.argmin(axis=1)] == labels).mean()


def by_path(made):
    return {made.path_of(row): tuple(point) for row, point in enumerate(made.points.tolist())}


@pytest.fixture
def library():
    with Library() as opened:
        yield opened


@pytest.fixture
def quick(monkeypatch):
    """Counts the layouts, and puts the points on a line in place of t-SNE."""
    calls = []

    def embed(neighbors, *rest):
        calls.append(len(neighbors))
        return np.arange(2.0 * len(neighbors)).reshape(-1, 2) + len(calls)

    monkeypatch.setattr(tsne, "embed", embed)
    return calls


def test_classes_lie_together_and_the_seed_decides_the_layout(library, tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "LANDMARKS", 40)  # the other 20 are placed among them
    library.index(banded(tmp_path, 20))
    made = library_map(library, HISTOGRAM, Task())
    assert (len(made), made.groupings["Label"].names) == (60, ["blue", "green", "red"])
    assert neighbors_agree(made) == 1
    anew, _ = collection_map(open_collection(tmp_path), HISTOGRAM, DescriptorMemory(), library, Task())
    assert np.array([by_path(anew)[path] for path in by_path(made)]) == pytest.approx(made.points, abs=0.5)


def test_a_map_is_cached_and_new_pictures_join_without_moving_the_others(library, tmp_path, quick):
    library.index(banded(tmp_path / "old", 8))
    first = by_path(library_map(library, HISTOGRAM, Task()))
    library.index(separable(tmp_path / "new", 1))
    with Library() as reopened:
        second = by_path(library_map(reopened, make_method("histogram", rerank=True), Task()))
    assert (quick, len(second)) == ([24], 27)
    assert first.items() <= second.items()
    library.index(separable(tmp_path / "new", 9))
    third = by_path(library_map(library, HISTOGRAM, Task()))
    assert by_path(library_map(library, HISTOGRAM, Task())) == third
    assert quick == [24, 51]


def test_another_version_or_setting_is_laid_out_anew(library, tmp_path, quick, monkeypatch):
    library.index(banded(tmp_path, 3))
    library_map(library, HISTOGRAM, Task())
    library_map(library, make_method("histogram", bins="rgb64"), Task())
    monkeypatch.setattr(layout, "VERSION", layout.VERSION + 1)
    library_map(library, HISTOGRAM, Task())
    assert len(quick) == 3


def test_the_cache_holds_no_place_of_a_removed_folder(library, tmp_path, quick):
    library.index(banded(tmp_path / "kept", 4), separable(tmp_path / "private", 2))
    library_map(library, HISTOGRAM, Task())
    assert library.cache.descriptors.sizes()["map histogram"][0] == 18
    library.folders.remove(tmp_path / "private")
    assert library.cache.descriptors.sizes()["map histogram"][0] == 12
    assert len(library_map(library, HISTOGRAM, Task())) == 12


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_tiny_library_has_a_map(library, tmp_path, count):
    library.index(separable(tmp_path, count))
    points = library_map(library, HISTOGRAM, Task()).points
    assert np.isfinite(points).all()
    assert len(np.unique(points, axis=0)) == 3 * count


def test_every_method_finds_the_neighbors_for_its_map(library, tmp_path, monkeypatch):
    photos, memory, graphs = open_collection(banded(tmp_path, 3)), DescriptorMemory(), []
    monkeypatch.setattr(tsne, "embed", lambda neighbors, *rest: graphs.append(neighbors) or np.zeros((9, 2)))
    for method in usable_methods(METHODS):
        _, corpus = collection_map(photos, method, memory, library, Task())
        assert graphs[-1][:, 0].tolist() == list(range(9))
        assert (corpus.classes[graphs[-1][:, 1]] == corpus.classes).all(), method.name


def test_the_queries_of_a_ground_truth_are_on_the_map_once(library, tmp_path, quick):
    (banded(tmp_path, 3) / "qrels").write_text("red/0.png 0 red/1.png 1")
    photos = open_collection(tmp_path, truth=tmp_path / "qrels")
    assert len(collection_map(photos, HISTOGRAM, DescriptorMemory(), library, Task())[0]) == 9


def test_canceling_ends_the_layouts_process_and_stores_nothing(library, tmp_path, monkeypatch):
    library.index(banded(tmp_path, 3))
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *given, **named: started.append(start(*given, **named)) or started[0]
    )
    task = Task(lambda progress: progress.stage == "Laying out the map" and task.cancel())
    with pytest.raises(CanceledError):
        library_map(library, HISTOGRAM, task)
    assert started[0].returncode not in (None, 0)
    assert "map histogram" not in library.cache.descriptors.sizes()
