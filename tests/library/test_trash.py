import os
import shutil

import pytest

import cdebrowser
from cdebrowser.errors import CanceledError
from cdebrowser.library.cleanup.trash import Outcome, Removal, plan_removals, trash_copies
from cdebrowser.progress import Task
from tests.edits import photo, write


@pytest.fixture
def group(tmp_path):
    original = write(photo(1, (48, 32)), tmp_path / "photos" / "a.png")
    for name in ("b.png", "c.png"):
        shutil.copy2(original, original.with_name(name))
    with cdebrowser.Library() as library:
        library.index(original.parent)
        return library.duplicate_groups()[0]


def trash(removals):
    moved, outcome = [], Outcome()
    trash_copies(removals, moved.append, outcome, Task())
    assert moved == [file.path for file in outcome.trashed]
    return [path.name for path in moved], [reason for _, reason in outcome.refused]


def test_the_last_copy_stays_even_if_all_are_chosen(group):
    assert trash(plan_removals([group], set(group.files))) == (["b.png", "c.png"], [])


def test_a_file_cannot_stand_as_its_own_keeper(group):
    assert trash([Removal(group.keeper, group.keeper)])[0] == []


def edit_unnoticed(path, _):
    """Neither the size nor the time gives this away."""
    before = path.stat()
    path.write_bytes(path.read_bytes()[:-1] + b"x")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replaced_by(make):
    def replace(path, other):
        path.unlink()
        make(path, other)

    return replace


@pytest.mark.parametrize("which", [0, 1], ids=["keeper", "copy"])
@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (lambda path, _: path.unlink(), "not there"),
        (edit_unnoticed, "has changed"),
        (replaced_by(lambda path, other: path.symlink_to(other)), "under another name"),
        (replaced_by(lambda path, other: path.hardlink_to(other)), "under another name"),
        (replaced_by(lambda path, _: path.mkdir()), "has changed"),
    ],
    ids=["gone", "edited", "symbolic link", "hard link", "folder"],
)
def test_nothing_is_moved_after_a_mishap_to_either_file(group, which, mishap, words):
    mishap(group.paths[which], group.paths[1 - which])
    moved, (reason,) = trash(plan_removals([group], {group.files[1]}))
    assert moved == []
    assert words in reason


def test_the_keeper_is_checked_again_for_every_file(group):
    outcome = Outcome()
    trash_copies(plan_removals([group], group.files), lambda _: group.keeper.path.unlink(), outcome, Task())
    assert outcome.trashed == [group.files[1]]
    assert [path for path, _ in outcome.refused] == [group.paths[2]]


def test_one_refusal_does_not_stop_the_others(group):
    group.paths[1].unlink()
    assert trash(plan_removals([group], group.files))[0] == ["c.png"]


def test_a_cancel_stops_and_tells_what_was_moved(group):
    outcome, task = Outcome(), Task()
    with pytest.raises(CanceledError):
        trash_copies(plan_removals([group], group.files), lambda _: task.cancel(), outcome, task)
    assert outcome == Outcome([group.files[1]], [])
