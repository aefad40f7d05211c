"""Videos in a clean-up and on a card."""

import os
import shutil

import numpy as np
import pytest

from cdebrowser import Error, Task, imaging
from cdebrowser.errors import CanceledError
from cdebrowser.library.cleanup.review import Review
from cdebrowser.library.cleanup.trash import Outcome
from cdebrowser.library.disk import content, copying
from tests.cleanup.support import clean_up, contents, names, undo
from tests.pictures import save, scene
from tests.videos import LIVE, save_video, shots


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copy(source, target)


def pan(seed, count, size=(128, 96)):
    wide = scene(seed, (size[0] + 2 * count, size[1]))
    return [wide[:, 2 * step : 2 * step + size[0]] for step in range(count)]


def large_video(path, byte=0):
    """Its padding is past the size from which videos are known by samples, and `byte` lies between two."""
    padding = bytearray(34 << 20)
    padding[3_000_000] = byte
    with save_video(shots([1]), path).open("ab") as file:
        file.write((len(padding) + 8).to_bytes(4) + b"free" + padding)
    return path


def members(library, strictness="strict"):
    groups = library.copies.groups(None, strictness, Task())
    return {one.file.path.name: (group.keeper.path.name, one) for group in groups for one in group.members}


def test_a_large_video_is_identical_only_by_all_its_bytes(library, photos, trash):
    kept = large_video(photos / "a.mp4")
    same, other = copy(kept, photos / "backup/b.mp4"), large_video(photos / "backup/c.mp4", 1)
    library.index(photos)
    assert len(library.catalog().pictures) == 1
    assert library.duplicates() == library.duplicates(strictness="identical") == [[kept, same]]
    assert "some of its bytes differ" in members(library)["c.mp4"][1].held_back
    review = Review(library.copies.groups(None, "strict", Task()))
    review.tick_safe()
    assert names(clean_up(library, review.removals(), trash)) == ["b.mp4"]
    assert names(undo(library)) == ["b.mp4"]

    large_video(kept, 2)  # damage that no sample shows
    assert not clean_up(library, review.removals(), trash).moved
    assert names(clean_up(library, library.cleanup.plan_files([other], Task()).going, trash)) == ["c.mp4"]
    assert [one.status for one in library.check(large_video(photos.parent / "card/a.mp4", 3).parent)] == [
        "new"
    ]


def test_a_large_video_that_the_user_deletes_is_read_once(library, photos, trash, monkeypatch):
    video, reads, read = large_video(photos / "a.mp4"), [], content.content_hash
    library.index(photos)
    monkeypatch.setattr(content, "content_hash", lambda *given: reads.append(1) or read(*given))
    outcome = clean_up(library, library.cleanup.plan_files([video], Task()).going, trash)
    assert (names(outcome), len(reads)) == (["a.mp4"], 1)
    assert names(undo(library)) == ["a.mp4"]


@pytest.mark.parametrize("moment", ["before the move", "after the move"])
def test_reading_a_large_video_can_be_canceled(library, photos, trash, monkeypatch, moment):
    spare = copy(large_video(photos / "a.mp4"), photos / "backup/a.mp4")
    library.index(photos)
    review, task, read = Review(library.copies.groups(None, "strict", Task())), Task(), content.content_hash
    review.tick_safe()
    if moment == "before the move":
        monkeypatch.setattr(content, "content_hash", lambda *given: task.cancel() or read(*given))
    else:
        trash.after = lambda path: task.cancel()
    with pytest.raises(CanceledError):
        library.cleanup.trash(review.removals(), trash, outcome := Outcome(), task)
    assert (spare.exists(), outcome.moved, trash.count(), library.cleanup.history()) == (True, {}, 0, [])


def test_the_four_tests_hold_for_videos(library, photos):
    kept = save_video(shots([1]), photos / "a.mp4")
    for name in ("plain.mp4", "subtitled.mp4", "listed.mp4", "shot.mp4"):
        copy(kept, photos / "backup" / name)
    (photos / "backup/subtitled.en.srt").write_text("Hello")
    (photos / "backup/evening.m3u").write_text("listed.mp4\n")
    save(scene(2), photos / "backup/shot.jpg")
    library.index(photos)
    library.cleanup.choose_keeper(kept, [])
    holds = {name: member.hold for name, (_, member) in members(library).items()}
    assert holds == {
        "plain.mp4": None,
        "subtitled.mp4": "companion",
        "listed.mp4": "named",
        "shot.mp4": "companion",
    }


def test_reencoded_and_trimmed_videos_are_listed_and_never_safe(library, photos):
    frames = pan(1, 30) + shots([2], 2) + pan(3, 30)
    save_video(frames, photos / "whole.mp4")
    small = save_video([one[::2, ::2] // 2 + one[1::2, 1::2] // 2 for one in frames], photos / "small.mkv")
    twin = copy(small, photos / "backup/small twin.mkv")
    save_video(frames[13:67], photos / "part.avi", "mpeg4")
    save_video(frames[:35] + pan(4, 45), photos / "another ending.mp4")
    save_video(frames[::-1], photos / "backward.mp4")
    library.index(photos)
    keeper, part = members(library)["part.avi"]
    assert (keeper, part.relation, part.changes, part.hold) == ("whole.mp4", "version", ("trimmed",), "video")
    assert part.held_back.startswith("It looks like a part of the file to keep")
    assert library.duplicates() == library.duplicates(strictness="identical") == [[small, twin]]
    twin.unlink()
    library.index()
    found = members(library)
    assert set(found) == {"part.avi", "small.mkv"}
    assert "may be re-encoded" in found["small.mkv"][1].held_back


def test_videos_that_share_only_a_layout_are_not_decoded(library, photos, monkeypatch):
    for name, sky in (("noon", (120, 170, 250)), ("dusk", (250, 140, 40))):
        frame = np.full((96, 128, 3), 40, np.uint8)
        frame[:48] = sky
        save_video([frame] * 10, photos / f"{name}.mp4")
    library.index(photos)
    monkeypatch.setattr(imaging, "Video", lambda path: pytest.fail("a video was opened"))
    assert members(library) == {}


def test_a_live_photo_goes_whole_also_when_the_user_gives_it_up(library, photos, trash):
    photo = save(scene(1), photos / "IMG_1.jpg")
    save_video(shots([1]), photos / "IMG_1.mov", tags=LIVE)
    still = copy(photo, photos / "sent/still.jpg")
    before = contents(photos)
    library.index(photos)
    library.cleanup.choose_keeper(still, [])
    review = Review(library.copies.groups(None, "strict", Task()))
    assert not review.safe
    review.tick(review.pairs_of(review.groups[0]))
    for removals in (review.removals(), library.cleanup.plan_files([photo], Task()).going):
        assert names(clean_up(library, removals, trash)) == ["IMG_1.jpg", "IMG_1.mov"]
        undo(library)
        assert contents(photos) == before


@pytest.fixture
def card(library, photos):
    card = photos.parent / "card"
    copy(save_video(shots([1]), photos / "had.mp4"), card / "DCIM/renamed.mp4")
    save_video(shots([2]), card / "DCIM/new.mp4")
    save(scene(3), card / "DCIM/live.jpg")
    save_video(shots([3]), card / "DCIM/live.mov", tags=LIVE)
    for name in ("DCIM/new.THM", "DCIM/cut.jpg", "voice.wav", ".hidden/track.gpx", "My.photoslibrary/db"):
        (card / name).parent.mkdir(exist_ok=True)
        (card / name).write_bytes(np.random.default_rng(len(name)).bytes(100))
    library.index(photos)
    return card


def test_a_card_can_be_erased_once_every_file_is_copied(library, photos, card):
    lacking = {
        path.relative_to(card): held for path, held in contents(card).items() if path.stem != "renamed"
    }
    (card / ".DS_Store").write_bytes(b"litter")
    assert library.check(card).verdict == "Do not erase the folder “card” yet: 6 files have not been copied."
    with pytest.raises(Error, match="erased with the card"):
        library.check(card, copy_to=card / "DCIM")
    assert library.check(card, copy_to=(target := photos / "new")).erasable
    assert {path.relative_to(target): held for path, held in contents(target).items()} == lacking
    library.index()
    assert [one.path.name for one in library.check(card).missing] == ["track.gpx"]  # scans skip its folder


def test_a_copy_that_reads_back_wrong_is_removed_and_keeps_the_card(library, photos, card, monkeypatch):
    def spoil(target, attributes):
        if target.name == "live.mov":
            target.write_bytes(bytes(os.path.getsize(target)))

    monkeypatch.setattr(copying, "write_attributes", spoil)
    result = library.check(card, copy_to=photos / "new")
    assert (result.erasable, [path.name for path in result.not_copied]) == (False, ["live.jpg"])
    assert not list(photos.rglob("live.*"))


def test_a_file_that_arrives_after_the_check_keeps_the_card(library, photos, card):
    result = library.check(card)
    (card / "late.txt").write_text("late")
    library.copies.copy_missing(result, photos / "new", Task())
    assert result.verdict == "Do not erase the folder “card” yet: 1 file could not be checked."
