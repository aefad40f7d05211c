from collections import Counter
from itertools import groupby

import numpy as np
import pytest

from cdebrowser.demo import draw_samples
from cdebrowser.errors import CanceledError, Error
from cdebrowser.imaging import load
from cdebrowser.progress import Task


def files(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "samples"
    draw_samples(folder, Task())
    return folder


def test_the_samples_are_a_labeled_collection_of_colorful_pictures(samples):
    classes = Counter(path.parent.name for path in files(samples))
    assert classes.total() == 300
    assert len(classes) >= 10
    assert min(classes.values()) >= 20
    pictures = [load(path) for path in files(samples)]
    assert len({picture.shape for picture in pictures}) >= 5
    assert min(picture.std(axis=(0, 1)).max() for picture in pictures) > 10


def test_only_the_copies_are_identical(samples):
    copies = list(samples.rglob("*-copy.jpg"))
    assert len(copies) >= 3
    for copy in copies:
        assert copy.read_bytes() == copy.with_name(copy.name.replace("-copy", "")).read_bytes()
    assert len({path.read_bytes() for path in files(samples)}) == 300 - len(copies)


def test_same_color_sets_share_their_working_histogram_exactly(samples):
    sets = groupby(files(samples / "same-colors"), lambda path: path.name.split("-")[0])
    sets = [[load(path) for path in paths] for _, paths in sets]
    assert len(sets) >= 3
    for first, *others in sets:
        assert others
        for other in others:
            assert sorted(other.reshape(-1, 3).tolist()) == sorted(first.reshape(-1, 3).tolist())
            assert np.any(other != first, axis=2).mean() > 0.2


def test_a_second_run_draws_only_what_is_missing_and_draws_it_alike(samples):
    removed = {path: path.read_bytes() for path in files(samples)[::23]}
    for path in removed:
        path.unlink()
    kept = {path: path.stat().st_mtime_ns for path in files(samples)}
    seen = []
    draw_samples(samples, Task(seen.append))
    assert {path: path.read_bytes() for path in removed} == removed
    assert {path: path.stat().st_mtime_ns for path in kept} == kept
    assert [(step.done, step.total) for step in seen] == [(done, 300) for done in range(len(kept), 301)]


def test_canceling_leaves_only_whole_pictures(tmp_path):
    task = Task(lambda step: step.done == 3 and task.cancel())
    with pytest.raises(CanceledError):
        draw_samples(tmp_path, task)
    assert 3 <= len(files(tmp_path)) < 300
    assert all(path.suffix == ".jpg" and load(path).any() for path in files(tmp_path))


def test_a_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Error, match="Cannot write the sample pictures"):
        draw_samples(tmp_path / "file" / "samples", Task())
