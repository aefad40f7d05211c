"""One open video in FFmpeg. Only a worker process imports this: see `reader.py`."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple, NoReturn, TypeAlias, cast

import av
import av.filter
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import Type as SideData
from av.stream import Discard, Disposition
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from cdebrowser.imaging.color import coded_space, to_srgb
from cdebrowser.imaging.containers import span_of
from cdebrowser.imaging.limits import MAX_FRAME_PIXELS
from cdebrowser.imaging.opening import UnreadableError
from cdebrowser.imaging.pixels import WORKING_SIZE, Size, fit, upright, upright_size
from cdebrowser.imaging.video.container import DEMUXERS, ENCRYPTED, checked_format
from cdebrowser.imaging.video.frames import Header, VideoFrame
from cdebrowser.imaging.video.tags import camcorder_tags

DAMAGED = "the video is damaged, or uses a variant of its format that is not supported"

_SAME_TIME = 0.0006  # times that were rounded to milliseconds still name their frame
_NEAR_SECONDS = 2  # a frame so far ahead is reached sooner by decoding on than by seeking
_USUAL_RATE = 25
_CAMCORDER_BYTES = 64 << 10  # the first frame begins within these

# A survey looks at a frame this often at most, and in a long film less often.
_LOOK_SECONDS, _MOST_LOOKS = 0.45, 2000
_LONG_GAP_SECONDS = 2.1  # whole shots can lie between key frames that are further apart
_LARGE_BYTES = 128 << 20  # a survey of a larger film leaps from key frame to key frame, and reads little else
_MOST_HELD_BYTES = 32 << 20
_TINY_PIXEL_SECONDS = 2_000_000  # a second of full HD, which is decoded whole in a blink

_UNNAMED_MATRIX = 2  # in ITU-T H.273
_HD_LINES = 720
_SCALING = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
# EXIF's orientation by the signs of the display matrix's upper left four.
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}

Packet: TypeAlias = "av.Packet[Any]"


class _Timed(NamedTuple):
    time: float
    frame: av.VideoFrame


class _Look(NamedTuple):
    """What the first frame that is decoded tells of all."""

    size: Size  # with square pixels, before it is turned
    orientation: int | None


def _refuse_to_open(*request: object) -> NoReturn:
    raise UnreadableError("it only refers to other files")


class Decoder:
    """Keeps its place, so that the next frame costs only itself."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        whole = span_of(file)
        self._format, self._bytes = checked_format(whole), whole.size
        self._scaler = VideoReformatter()
        self._look: _Look | None = None
        self._latest = 0.0  # the time of the latest packet so far
        self._has_met_end = False
        self._frames: Iterator[_Timed] = iter(())
        self._current: _Timed | None = None
        self._following: _Timed | None = None
        tags = camcorder_tags(whole.read(0, _CAMCORDER_BYTES)) if self._format == "mts" else {}
        self._open()
        # AVI has no times for reordered frames, and FFmpeg works them out only for older codecs.
        self._counts_frames = self._format == "avi" and self._codec.name in ("h264", "hevc")
        self._origin = (self._container.start_time or 0) / av.time_base
        self._rate = float(self._stream.average_rate or self._stream.guessed_rate or _USUAL_RATE)
        self._stated_duration = max(0, self._container.duration or 0) / av.time_base
        tags |= {**self._stream.metadata, **self._container.metadata}
        self._tags = {name.lower(): value for name, value in tags.items()}
        if self._tags.keys() & {"enc_key_id", "encryption", "asf_protection_type"}:
            raise UnreadableError(ENCRYPTED)

    def close(self) -> None:
        self._container.close()

    def header(self) -> Header:
        if not (self._stated_duration or self._has_met_end):  # a browser's recording tells none
            self._rewind()
            for _ in self._packets():
                pass
        if self._look is None:
            self._turn_to(0)
        assert self._look
        size = upright_size(self._look.size, self._look.orientation)
        duration = self._stated_duration or self._latest + 1 / self._rate
        return Header(self._format, *size, duration, self._rate, self._tags)

    def frame_at(self, time: float, long_side: int | None) -> VideoFrame:
        return self._render(self._turn_to(time), long_side)

    def frame_after(self, time: float, long_side: int | None) -> VideoFrame | None:
        self._turn_to(time)
        return self._render(self._following, long_side) if self._following else None

    def frame_before(self, time: float, long_side: int | None) -> VideoFrame | None:
        current = self._turn_to(time)
        earlier = self._turn_to(current.time - 2 * _SAME_TIME)
        return self._render(earlier, long_side) if earlier.time < current.time else None

    def survey(self) -> Iterator[VideoFrame]:
        """Working pictures from all over the video, in order: at least one, and cheap to decode."""
        spacing = max(_LOOK_SECONDS, self._stated_duration / _MOST_LOOKS)
        self._rewind()
        is_large = self._bytes > _LARGE_BYTES and self._stated_duration
        last = -math.inf
        for timed in self._leaps(spacing) if is_large else self._sweep(spacing):
            if timed.time > last:
                last = timed.time
                yield self._render(timed, WORKING_SIZE)
        if last < 0:  # no frame is marked as a key frame, or an edit has cut it off
            yield self.frame_at(0, WORKING_SIZE)

    def _open(self) -> None:
        self._file.seek(0)
        self._container: InputContainer = av.open(
            # Without the file's name, from which FFmpeg could work out those of other files.
            SimpleNamespace(read=self._file.read, seek=self._file.seek, tell=self._file.tell),
            "r",
            format=DEMUXERS[self._format],
            options={"skip_frame": "all"},  # to learn what the streams are, no frame need be decoded
            container_options={"protocol_whitelist": "none"},
            metadata_errors="replace",
            io_open=_refuse_to_open,
        )
        self._stream = _main_stream(self._container)
        self._codec = self._stream.codec_context
        if self._codec is None:
            raise UnreadableError("its video codec is not supported")
        width, height = self._codec.width, self._codec.height
        if width * height > MAX_FRAME_PIXELS:
            megapixels = MAX_FRAME_PIXELS // 1_000_000
            raise UnreadableError(
                f"its frames have {width:,} × {height:,} pixels, over the limit of {megapixels} megapixels"
            )
        self._codec.options = {"max_pixels": str(MAX_FRAME_PIXELS)}  # frames can grow later on
        for other in self._container.streams:
            if other.index != self._stream.index:
                other.discard = Discard.all
        self._is_at_start = True
        self._unshown: deque[int | None] = deque()  # the times of the frames that the codec still holds

    def _rewind(self) -> None:
        """By opening it anew, since not every container can seek to its very first frame."""
        self._frames, self._current, self._following = iter(()), None, None
        if not self._is_at_start:
            self._container.close()
            self._open()

    def _seek(self, time: float, *, backward: bool) -> bool:
        self._is_at_start = False
        self._unshown.clear()
        with suppress(av.FFmpegError, OverflowError):
            ticks = round((time + self._origin) / (self._stream.time_base or 1))
            self._container.seek(ticks, stream=self._stream, backward=backward)
            return True
        return False

    def _turn_to(self, time: float) -> _Timed:
        """The frame that shows at this time. Before the first one, that is the first."""
        time += _SAME_TIME
        if not (self._current and self._current.time <= time <= self._current.time + _NEAR_SECONDS):
            self._start_before(time)
        if self._current is None:
            raise UnreadableError(DAMAGED)
        while self._following and self._following.time <= time:
            self._current, self._following = self._following, next(self._frames, None)
        return self._current

    def _start_before(self, time: float) -> None:
        """Containers without an index seek only roughly, so this may have to go further back."""
        target, margin = min(time, self._stated_duration or time), 1.0
        while target > _NEAR_SECONDS / 2 and self._seek(target, backward=True):
            self._start_decoding(_from_key_frame(self._packets()))
            if self._current and self._current.time <= time:
                return
            target, margin = target - margin, 2 * margin
        self._rewind()
        self._start_decoding(self._packets())

    def _start_decoding(self, packets: Iterable[Packet]) -> None:
        if not self._codec.is_open:
            self._codec.thread_type = "AUTO"  # somebody waits for these frames
        self._codec.skip_frame = "DEFAULT"
        self._frames = self._decoded_in_full(packets)
        self._current, self._following = next(self._frames, None), next(self._frames, None)

    def _leaps(self, spacing: float) -> Iterator[_Timed]:
        """Key frames only, with nothing read between them."""
        time = -math.inf
        while key := next(
            (one for one in self._packets() if one.is_keyframe and self._time(one) > time), None
        ):
            yield from self._decoded_in_full([key])
            time = self._time(key) + spacing
            if time > self._stated_duration:
                return
            self._seek(time, backward=False)  # if it fails, reading on gets there too

    def _sweep(self, spacing: float) -> Iterator[_Timed]:
        """Key frames, which need no others to be decoded, and the frames between those that lie far apart."""
        long_gap = max(_LONG_GAP_SECONDS, 4 * spacing)
        pixels = self._codec.width * self._codec.height
        if 0 < self._stated_duration <= max(_LONG_GAP_SECONDS, _TINY_PIXEL_SECONDS / max(1, pixels)):
            long_gap = 0
        elif not self._counts_frames:
            self._codec.skip_frame = "NONREF"  # no other frame needs these, and they lie close to the rest
        held: list[Packet] = []  # from the latest key frame on, in case the next is long in coming
        held_bytes, is_decoding = 0, False
        due = key_due = -math.inf  # a key frame often marks a cut, so only another one puts it off
        for packet in self._packets():
            frames: Iterable[_Timed] = ()
            if packet.is_keyframe:
                if is_decoding:
                    yield from (one for one in self._decoded_in_full([]) if one.time >= due)
                held, held_bytes, is_decoding = [packet], packet.size, False
                if self._time(packet) >= key_due:
                    due, key_due = self._time(packet) + spacing, self._time(packet) + spacing / 2
                    yield from self._decoded_in_full([packet])
            elif is_decoding:
                frames = self._decoded([packet])
            elif held:
                held.append(packet)
                held_bytes += packet.size
                if self._time(packet) > self._time(held[0]) + long_gap or held_bytes > _MOST_HELD_BYTES:
                    frames, held, is_decoding = self._decoded(held), [], True
            for timed in frames:
                if timed.time >= due:
                    due = timed.time + spacing
                    yield timed

    def _packets(self) -> Iterator[Packet]:
        """Damage to the container ends them."""
        self._is_at_start = False
        with suppress(av.FFmpegError):
            for packet in self._container.demux(self._stream):
                if self._counts_frames:
                    packet.pts = packet.dts
                if packet.size:
                    self._latest = max(self._latest, self._time(packet))
                    yield packet
        self._has_met_end = True

    def _decoded(self, packets: Iterable["Packet | None"]) -> Iterator[_Timed]:
        """A damaged packet costs only its frame."""
        for packet in packets:
            frames = []
            with suppress(av.FFmpegError):
                frames = self._codec.decode(packet)
                if self._counts_frames and packet:
                    self._unshown.append(packet.pts)
            for frame in frames:
                if self._unshown:
                    frame.pts = self._unshown.popleft()
                self._look = self._look or _Look(self._square_size(frame), _orientation_of(frame))
                yield _Timed(self._time(frame), frame)

    def _decoded_in_full(self, packets: Iterable[Packet]) -> Iterator[_Timed]:
        """With the frames that the codec holds back to reorder them."""
        yield from self._decoded(packets)
        held_back = list(self._decoded([None]))
        self._codec.flush_buffers()
        self._unshown.clear()
        yield from held_back

    def _time(self, item: "Packet | av.VideoFrame") -> float:
        ticks = item.dts if item.pts is None else item.pts
        if ticks is None:
            return self._latest
        return max(0.0, round(float(ticks * (self._stream.time_base or 1)) - self._origin, 6))

    def _square_size(self, frame: av.VideoFrame) -> Size:
        aspect = self._stream.sample_aspect_ratio or 1
        if not 1 / 4 <= aspect <= 4:  # a damaged header must not blow the frame up
            aspect = 1
        return max(1, round(frame.width * aspect)), frame.height

    def _render(self, timed: _Timed, long_side: int | None) -> VideoFrame:
        assert self._look
        time, frame = timed
        width, height = fit(self._square_size(frame), long_side)
        shrinks = height < frame.height
        scaled = self._scaler.reformat(
            _one_field(frame) if frame.interlaced_frame else frame,
            width,
            height,
            "rgb24",
            src_colorspace=self._matrix_of(frame),
            src_color_range=frame.color_range,
            interpolation=_SCALING if shrinks else Interpolation.BICUBIC | Interpolation.FULL_CHR_H_INT,
            threads=1,
        )
        pixels = to_srgb(
            cast(Any, scaled.to_ndarray()), coded_space((frame.color_primaries, frame.color_trc))
        )
        return VideoFrame(time, upright(pixels, self._look.orientation))

    def _matrix_of(self, frame: av.VideoFrame) -> Colorspace | None:
        """HD that names no color matrix has BT.709, unless FFmpeg wrote it, whose default is BT.601."""
        is_from_ffmpeg = self._tags.get("encoder", "").startswith("Lav")
        is_hd = min(frame.width, frame.height) >= _HD_LINES
        is_unnamed = frame.colorspace == _UNNAMED_MATRIX
        return Colorspace.ITU709 if is_unnamed and is_hd and not is_from_ffmpeg else None


def _main_stream(container: InputContainer) -> av.VideoStream:
    """The largest one that is no album's cover."""
    streams = [one for one in container.streams.video if not one.disposition & Disposition.attached_pic]
    if not streams:
        raise UnreadableError("it holds only audio, and no video" if container.streams.audio else DAMAGED)
    return max(streams, key=lambda one: one.width * one.height if one.codec_context else 0)


def _from_key_frame(packets: Iterator[Packet]) -> Iterator[Packet]:
    for packet in packets:
        if packet.is_keyframe:
            yield packet
            yield from packets


def _orientation_of(frame: av.VideoFrame) -> int | None:
    matrix = frame.side_data.get(SideData.DISPLAYMATRIX)
    if matrix is None:
        return None
    corner = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2]
    signs = np.rint(corner / max(1, np.abs(corner).max())).astype(int)
    return _ORIENTATIONS.get(tuple(signs.ravel().tolist()))


def _one_field(frame: av.VideoFrame) -> av.VideoFrame:
    """Every other line of an interlaced frame: they show one instant, and need no frames around them."""
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, _USUAL_RATE)
    )
    graph.link_nodes(source, graph.add("field"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    return graph.vpull()
