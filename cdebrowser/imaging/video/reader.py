"""Reading a video's frames. The decoding is done in a worker process, which the next video uses again."""

import atexit
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from itertools import count
from typing import TYPE_CHECKING, Any, Self, TypeVar

from cdebrowser.imaging.opening import FilePath, ReadFaultError, UnreadableError, open_file
from cdebrowser.imaging.tags.metadata import Metadata
from cdebrowser.imaging.video.frames import Header, VideoFrame
from cdebrowser.imaging.video.tags import is_live_clip, metadata_of
from cdebrowser.parallel import CHECK_SECONDS, Worker, WorkerDiedError

if TYPE_CHECKING:
    from cdebrowser.imaging.video.decoder import Decoder

Result = TypeVar("Result")

PATIENCE_SECONDS = 30.0  # for one frame
_MOST_IDLE = 4


@dataclass(frozen=True)
class VideoDetails:
    width: int  # upright, with square pixels
    height: int
    duration: float  # in seconds
    rate: float  # frames a second, on average
    metadata: Metadata
    is_live_clip: bool  # recorded as the moving half of a Live Photo


class Video:
    """An open video, for one thread at a time. Every method can raise `UnreadableError`.

    Times are seconds from the start. Frames are at most `long_side` large, or of full size for None.
    Going forward by a little is quick, and any other move decodes from the key frame before.

        with Video(path) as video:
            frame = video.frame_at(12.5, 1280)
            following = video.frame_after(frame.time, 1280)
    """

    def __init__(self, path: FilePath, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called while the decoder is waited for, such as a task's. It may raise to give up."""
        self._name, self._check = os.fsdecode(path), check
        with open_file(path) as file:  # most faults need no worker to be told
            self._modified = os.fstat(file.fileno()).st_mtime
        self._worker: Worker | None = None
        try:
            self._find_worker()
            self._call(partial(_open, os.path.abspath(self._name)))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the file."""
        with suppress(UnreadableError):
            self._call(_close)
        if self._worker:
            _put_back(self._worker)
            self._worker = None

    @cached_property
    def details(self) -> VideoDetails:
        header: Header = self._call(partial(_ask, "header"))
        file_times = []
        with suppress(OSError, ValueError, OverflowError):  # a damaged file can state any length
            saved = datetime.fromtimestamp(self._modified, UTC)
            file_times = [saved - timedelta(seconds=header.duration), saved]
        metadata = metadata_of(header.format, header.tags, file_times)
        return VideoDetails(
            header.width, header.height, header.duration, header.rate, metadata, is_live_clip(header.tags)
        )

    def frame_at(self, time: float, long_side: int | None) -> VideoFrame:
        """The frame that shows at this time, or the last one. Playing asks for the time on its clock."""
        frame: VideoFrame = self._call(partial(_ask, "frame_at", time, long_side))
        return frame

    def frame_after(self, time: float, long_side: int | None) -> VideoFrame | None:
        """One step on from the frame at this time. None at the end."""
        frame: VideoFrame | None = self._call(partial(_ask, "frame_after", time, long_side))
        return frame

    def frame_before(self, time: float, long_side: int | None) -> VideoFrame | None:
        """One step back from the frame at this time. None at the start."""
        frame: VideoFrame | None = self._call(partial(_ask, "frame_before", time, long_side))
        return frame

    def frames(self, start: float, end: float, long_side: int | None) -> Iterator[VideoFrame]:
        """Every frame in order, from the one at `start` to the one at `end`."""
        frame = self.frame_at(start, long_side)
        yield frame
        while (following := self.frame_after(frame.time, long_side)) and frame.time < following.time <= end:
            frame = following
            yield frame

    def survey(self) -> Iterator[VideoFrame]:
        """Working pictures from all over the video, in order. Ask for nothing else until they end."""
        self._call(_begin_survey)
        while frame := self._call(_survey_on):
            yield frame

    def _find_worker(self) -> None:
        """One that has just answered, so that a video is never blamed for an earlier fault."""
        while idle := _take_idle():
            self._worker = idle
            with suppress(UnreadableError):
                return self._call(_load_decoder)
        try:
            self._worker = Worker()
            self._call(_load_decoder)
        except (OSError, ImportError, UnreadableError) as error:
            raise ReadFaultError("the video decoder could not be started", self._name) from error

    def _call(self, work: Callable[[], Result]) -> Result:
        if self._worker is None:
            raise ReadFaultError("it is no longer open", self._name)
        # Counting the waits leaves out the time for which the task is paused or the computer sleeps.
        waits = count(1)

        def check() -> None:
            self._check()
            if next(waits) * CHECK_SECONDS > PATIENCE_SECONDS:
                raise _HangError

        try:
            return self._worker.call(work, check)
        except UnreadableError as error:
            raise type(error)(error.reason, self._name) from None
        except BaseException as error:
            self._worker.close()
            self._worker = None
            if isinstance(error, _HangError):
                reason = f"the decoder hung on it, and was stopped after {PATIENCE_SECONDS:g} seconds"
                raise UnreadableError(reason, self._name) from None
            if isinstance(error, WorkerDiedError):
                raise UnreadableError("the decoder crashed on it", self._name) from None
            raise


class _HangError(Exception):
    pass


# Starting a worker takes far longer than reading a frame.
_idle: list[Worker] = []
_idle_lock = threading.Lock()


def _take_idle() -> Worker | None:
    with _idle_lock:
        return _idle.pop() if _idle else None


def _put_back(worker: Worker) -> None:
    with _idle_lock:
        if len(_idle) < _MOST_IDLE:
            _idle.append(worker)
            return
    worker.close()


@atexit.register
def end_idle_decoders(keep: int = 0) -> None:
    with _idle_lock:
        while len(_idle) > keep:
            _idle.pop().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # two processes must not talk to one worker


# What follows runs in the worker, which has one video open at a time.


class _Session:
    files = ExitStack()
    decoder: "Decoder"
    survey: Iterator[VideoFrame]
    # A survey's next frame is decoded while the caller looks at the last.
    surveyor: ThreadPoolExecutor
    coming: Future[VideoFrame | None]


def _load_decoder() -> None:
    import cdebrowser.imaging.video.decoder  # noqa: F401


def _open(path: str) -> None:
    from cdebrowser.imaging.video.decoder import Decoder

    file = _Session.files.enter_context(open_file(path))
    _Session.decoder = _explained(partial(Decoder, file))
    _Session.files.callback(_Session.decoder.close)


def _close() -> None:
    _explained(_Session.files.close)


def _ask(method: str, *arguments: object) -> Any:
    return _explained(partial(getattr(_Session.decoder, method), *arguments))


def _begin_survey() -> None:
    _Session.survey = _Session.decoder.survey()
    _Session.surveyor = _Session.files.enter_context(ThreadPoolExecutor(1))
    _look_ahead()


def _look_ahead() -> None:
    _Session.coming = _Session.surveyor.submit(lambda: next(_Session.survey, None))


def _survey_on() -> VideoFrame | None:
    frame = _explained(_Session.coming.result)
    _look_ahead()
    return frame


def _explained(work: Callable[[], Result]) -> Result:
    from av import FFmpegError

    from cdebrowser.imaging.video.decoder import DAMAGED

    try:
        return work()
    except UnreadableError:
        raise
    except MemoryError:
        raise ReadFaultError("there was not enough free memory to decode it") from None
    except Exception as error:  # a damaged file can make nearly anything go wrong
        if isinstance(error, OSError) and not isinstance(error, FFmpegError):
            raise ReadFaultError(error.strerror or str(error)) from None
        raise UnreadableError(DAMAGED) from None
