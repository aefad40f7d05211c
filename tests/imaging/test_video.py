"""Reading videos: frames by time, as players show them, their tags, and files that are no good."""

import os
import signal
from contextlib import suppress
from datetime import datetime
from fractions import Fraction

import av
import numpy as np
import pytest

from cdebrowser import Error, imaging
from cdebrowser.imaging import FrameAt, Video
from cdebrowser.imaging.video import decoder, reader
from cdebrowser.imaging.video.tags import camcorder_tags, metadata_of
from tests.pictures import save, scene
from tests.videos import SIZE, difference, save_video, shots

CONTAINERS = {
    "mp4": ("libx264", "mp4"),
    "m4v": ("libx264", "mp4"),
    "mov": ("libx264", "mov"),
    "3gp": ("mpeg4", "3gp"),
    "avi": ("mpeg4", "avi"),
    "mts": ("libx264", "mts"),
    "mkv": ("libx264", "mkv"),
    "webm": ("libvpx", "webm"),
    "mpg": ("mpeg2video", "mpg"),
    "wmv": ("wmv2", "wmv"),
}


def numbered(count):
    """Frames that grow lighter."""
    return [np.full((48, 64, 3), 20 + 2 * number, np.uint8) for number in range(count)]


def reason_for(path):
    with pytest.raises(imaging.UnreadableError) as raised:
        imaging.read(path)
    assert path.name in str(raised.value)
    return raised.value.reason


@pytest.mark.parametrize(
    ("ending", "codec", "format_name"),
    [
        *((ending, *rest) for ending, rest in CONTAINERS.items()),
        ("avi", "libx264", "avi"),
        ("mov", "libx265", "mov"),
        ("webm", "libvpx-vp9", "webm"),
    ],
)
def test_every_container_gives_the_frame_at_a_time_and_steps(tmp_path, ending, codec, format_name):
    frames = [scene(seed, (64, 48)) for seed in range(100)]
    path = save_video(frames, tmp_path / f"a.{ending}", codec, rate=25, key_every=20)

    def shown(frame):
        return int(np.argmin([difference(frame.pixels, one) for one in frames]))

    with Video(path) as video:
        for number in (90, 3, 41, 40, 39, 99, 0):
            frame = video.frame_at(number / 25 + 0.02, None)
            assert (shown(frame), frame.time) == (number, pytest.approx(number / 25, abs=0.002))
        assert shown(video.frame_after(59 / 25, None)) == 60
        assert shown(video.frame_before(60 / 25, None)) == 59
        assert video.frame_before(0, None) is video.frame_after(99 / 25, None) is None
        assert [shown(frame) for frame in video.frames(1.48, 1.68, None)] == [37, 38, 39, 40, 41, 42]
        for frame in list(video.survey()):
            assert shown(frame) == round(25 * frame.time)
        details = video.details
    assert (details.width, details.height, details.metadata.format) == (64, 48, format_name)
    assert details.duration == pytest.approx(4, abs=0.1)


def test_a_recording_that_states_no_duration_is_measured(tmp_path):
    path = save_video(shots([1, 2, 3]), tmp_path / "a.webm", "libvpx", live="1")
    assert imaging.read(path).duration == pytest.approx(3)
    assert difference(imaging.load(FrameAt(path, 2.5)), scene(3, SIZE)) < 8


def surveyed(path):
    with path.open("rb") as file:
        return [round(frame.time, 1) for frame in decoder.Decoder(file).survey()]


def test_a_survey_takes_key_frames_and_looks_between_those_that_lie_far_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(decoder, "_TINY_PIXEL_SECONDS", 0)
    assert surveyed(save_video(numbered(50), tmp_path / "phone.mp4")) == [0, 1, 2, 3, 4]
    sparse = surveyed(save_video(numbered(100), tmp_path / "sparse.mp4", key_every=50))
    assert sparse[0] == 0 and 5 in sparse and np.diff([*sparse, 10]).max() < 0.9
    assert len(surveyed(save_video(numbered(50), tmp_path / "intra.avi", "mpeg4", key_every=1))) <= 17


@pytest.mark.parametrize("ending", ["mp4", "mkv", "mts", "avi"])
def test_a_survey_of_a_large_film_leaps_and_takes_a_bounded_number_of_frames(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(decoder, "_LARGE_BYTES", 0)
    monkeypatch.setattr(decoder, "_MOST_LOOKS", 4)
    times = surveyed(save_video(shots([1], 10), tmp_path / f"a.{ending}", CONTAINERS[ending][0]))
    assert times == [0, 3, 6, 9]


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_frames_are_upright(tmp_path, degrees):
    path = save_video(shots([1]), tmp_path / "a.mp4", prepare=lambda one: one.set_display_rotation(degrees))
    decoded, upright = imaging.read(path), np.rot90(scene(1, SIZE), degrees // 90)
    assert (decoded.height, decoded.width) == upright.shape[:2]
    assert difference(decoded.pixels, upright) < 8


def test_pixels_are_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    decoded = imaging.read(save_video(shots([1], size=(96, 96)), tmp_path / "a.mp4", prepare=widen))
    assert (decoded.width, decoded.height, decoded.pixels.shape) == (128, 96, (96, 128, 3))


def test_an_interlaced_frame_shows_one_instant(tmp_path):
    def interlace(stream):
        stream.options = {"x264-params": "tff=1", "crf": "8"}

    woven = np.full((96, 128, 3), 60, np.uint8)
    woven[0::2, 20:50] = woven[1::2, 70:100] = 220  # a bar that moves between the two fields
    pixels = imaging.read(save_video([woven] * 5, tmp_path / "a.mts", prepare=interlace), None).pixels
    assert pixels[:, 25:45].min() > 200 and pixels[:, 75:95].max() < 80


@pytest.mark.parametrize(("curve", "white"), [(18, 0.75), (16, 0.58)])  # HLG and PQ, by ITU-R BT.2408
def test_hdr_white_becomes_white(tmp_path, curve, white):
    def mark(stream):
        stream.pix_fmt = "yuv420p10le"
        stream.codec_context.color_trc, stream.codec_context.color_primaries = curve, 9

    frames = [np.full((48, 64, 3), round(255 * white), np.uint8)] * 3
    assert imaging.load(save_video(frames, tmp_path / "a.mov", prepare=mark)).min() >= 250


def test_colors_follow_the_named_matrix_and_range(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", 10, width=64, height=48)
        stream.codec_context.colorspace, stream.codec_context.color_range = 1, 2  # BT.709, full
        planes = np.repeat(np.array([54, 99, 255], np.uint8), [64 * 48, 32 * 24, 32 * 24])  # pure red there
        frame = av.VideoFrame.from_ndarray(planes.reshape(72, 64), "yuv420p")
        frame.colorspace, frame.color_range = 1, 2
        container.mux(stream.encode(frame) + stream.encode())
    assert imaging.load(tmp_path / "a.mp4")[24, 32] == pytest.approx([255, 0, 0], abs=3)


@pytest.mark.parametrize(
    ("format_name", "tags", "taken"),
    [
        ("mp4", {"creation_time": "2022-07-24T21:10:56.000000Z", "location": "+47.5-2.9/"}, "23:10:56"),
        (
            "mp4",
            {"creation_time": "2022-07-24T21:10:56Z", "com.samsung.android.utc_offset": "-0500"},
            "16:10:56",
        ),
        (
            "mov",
            {
                "creation_time": "2026-01-01T00:00:00Z",
                "com.apple.quicktime.creationdate": "2022-07-24T11:25:40+0300",
            },
            "11:25:40",
        ),
        ("avi", {"creation_time": "2022-07-24 20:52:00"}, "20:52:00"),
        ("mp4", {"creation_time": "1970-01-01T00:00:00.000000Z", "date": "2022"}, None),
    ],
)
def test_the_date_is_on_the_local_clock(format_name, tags, taken):
    assert metadata_of(format_name, tags).taken == (taken and f"2022-07-24 {taken}")


@pytest.mark.parametrize(
    ("zone", "saved", "taken"),
    [
        ("JST-9", "2022-07-24T12:00:03+09:00", "12:00:00"),  # a camera's own clock, when filming began
        ("JST-9", "2022-07-24T12:01:03+09:00", "12:00:00"),  # and when it ended
        ("JST-9", "2022-07-24T12:01:03+00:00", "14:00:00"),  # a phone's UTC
        ("JST-9", "2023-01-01T12:00:00+09:00", "14:00:00"),  # a later copy tells nothing
        ("UTC0", "2022-07-24T12:00:03+00:00", "14:00:00"),  # nor does a computer that runs on UTC
    ],
)
def test_the_files_date_tells_a_cameras_own_clock_from_utc(tmp_path, time_zone, zone, saved, taken):
    time_zone(zone)
    tags = {"creation_time": "2022-07-24T12:00:00Z", "location": "+47.5-2.9/"}
    path = save_video(numbered(60), tmp_path / "a.mp4", rate=1, tags=tags)
    seconds = datetime.fromisoformat(saved).timestamp()
    os.utime(path, (seconds, seconds))
    with Video(path) as video:
        assert video.details.metadata.taken == f"2022-07-24 {taken}"


def test_a_camcorders_message_gives_date_and_maker():
    tags = camcorder_tags(
        bytes(180) + b"MDPM" + bytes.fromhex("03 1804201107 1930 0000000047000000 0000 03 09 e010110000")
    )
    found = metadata_of("mts", tags)
    assert (found.taken, found.camera) == ("2011-07-30 00:00:09", "Canon")


@pytest.mark.parametrize(
    ("name", "size", "taken", "camera"),
    [
        ("with-gps.mov", (320, 568), "2019-07-24 11:25:40", "Apple iPhone 6"),
        ("IMG_7943.MOV", (480, 640), "2026-03-23 15:57:19", "Apple iPhone 13 Pro"),
        ("PXL_20220724_210650210.NIGHT.mp4", (1920, 1440), "2022-07-24 23:10:56", None),
        ("MVI_4823.AVI", (640, 480), "2012-09-10 20:52:00", None),
        ("sony.mts", (1920, 1080), "2019-04-24 22:24:00", "Sony ILCE-7M3"),
        ("bikes.mp4", (640, 272), None, None),
    ],
)
def test_real_videos(real_data, name, size, taken, camera):
    with Video(real_data / "videos" / name) as video:
        frames, details = list(video.survey()), video.details
        for frame in frames:
            assert difference(video.frame_at(frame.time, 256).pixels, frame.pixels) < 3
    tags = details.metadata
    assert ((details.width, details.height), tags.taken, tags.camera) == (size, taken, camera)


@pytest.mark.parametrize("ending", [ending for ending in CONTAINERS if ending != "mpg"])
def test_a_cut_file_says_so(tmp_path, ending):
    path = save_video(shots(range(3)), tmp_path / f"a.{ending}", CONTAINERS[ending][0])
    os.truncate(path, path.stat().st_size * 2 // 3 | 1)
    assert "cut short" in reason_for(path)


def test_other_bad_files_name_their_cause(tmp_path):
    (tmp_path / "empty.mp4").touch()
    assert "empty" in reason_for(tmp_path / "empty.mp4")
    assert "not a video" in reason_for(save(scene(1), tmp_path / "photo.mov", format="JPEG"))
    with av.open(str(tmp_path / "sound.mp4"), "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux(stream.encode(silence) + stream.encode())
    assert "only audio" in reason_for(tmp_path / "sound.mp4")
    keys = {"encryption_scheme": "cenc-aes-ctr", "encryption_key": "1" * 32, "encryption_kid": "2" * 32}
    assert "encrypted" in reason_for(save_video(shots([1]), tmp_path / "locked.mp4", **keys))


def test_a_frame_over_the_limit_is_refused_without_being_decoded(tmp_path):
    path = save_video(shots([1]), tmp_path / "huge.avi", "wmv2")
    size = b"".join(side.to_bytes(4, "little") for side in SIZE)
    path.write_bytes(path.read_bytes().replace(size, (9000).to_bytes(4, "little") * 2))
    assert "9,000 × 9,000 pixels, over the limit of 40 megapixels" in reason_for(path)


@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile real.mts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.mts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_does_not_lead_to_the_video_that_it_names(tmp_path, text):
    save_video(shots([1]), tmp_path / "real.mts")
    (tmp_path / "list.mp4").write_text(text)
    assert "not a video" in reason_for(tmp_path / "list.mp4")


@pytest.mark.parametrize("ending", ["mp4", "avi", "mkv", "mts", "wmv", "mpg"])
def test_random_damage_gives_frames_or_a_cause(tmp_path, ending):
    path = save_video(shots(range(2)), tmp_path / f"a.{ending}", CONTAINERS[ending][0])
    sound, rng, read = np.fromfile(path, np.uint8), np.random.default_rng(0), 0
    for _ in range(12):
        damaged = sound.copy()
        damaged[rng.integers(0, len(sound), 30)] = rng.integers(0, 256, 30)
        damaged.tofile(path)
        with suppress(imaging.UnreadableError), Video(path) as video:
            times = [frame.time for frame in video.survey()]
            assert times and times == sorted(set(times)) and video.details.duration > 0
            read += 1
    assert read


def test_a_time_must_lie_in_a_video(tmp_path):
    path = save_video(shots([1]), tmp_path / "a.mp4")
    with pytest.raises(Error, match="seconds long"):
        imaging.load(FrameAt(path, 30))
    with pytest.raises(Error, match="not a video"):
        imaging.load(FrameAt(save(scene(1), tmp_path / "a.png"), 0))
    with pytest.raises(Error, match="number of seconds"):
        FrameAt(path, -1)


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize(("name", "cause"), [("SIGSTOP", "hung"), ("SIGKILL", "crashed")])
def test_a_decoder_that_hangs_or_crashes_costs_one_file(tmp_path, monkeypatch, name, cause):
    path = save_video(shots([1]), tmp_path / "a.mp4")
    with Video(path) as video, monkeypatch.context() as patch:
        patch.setattr(reader, "PATIENCE_SECONDS", 0.3)
        os.kill(video._call(os.getpid), getattr(signal, name))
        with pytest.raises(imaging.UnreadableError, match=cause):
            video.frame_at(0, None)
    assert difference(imaging.load(path), scene(1, SIZE)) < 8


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_a_decoder_that_died_while_idle_costs_no_file(tmp_path):
    path = save_video(shots([1]), tmp_path / "a.mp4")
    with Video(path) as video:
        process = video._call(os.getpid)
    os.kill(process, signal.SIGKILL)
    assert imaging.read(path).duration == pytest.approx(1)
