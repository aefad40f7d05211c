"""Judging pairs of pictures, from their thumbnails up to all that their files hold."""

import json
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from cdebrowser import imaging
from cdebrowser.engine.duplicates import Relation, Strictness
from cdebrowser.engine.duplicates.first_look import FirstLook, turn_words
from cdebrowser.engine.duplicates.lineage import (
    ENLARGED,
    SAVED,
    Lead,
    better_copy,
    either_explains_the_other,
    favoring,
)
from cdebrowser.engine.duplicates.raster import TRANSPOSING
from cdebrowser.engine.duplicates.residual import other_small_print, residual_of, same_alpha
from cdebrowser.engine.duplicates.versions import confirm_version, plain_crop
from cdebrowser.library.catalog.catalog import Entry
from cdebrowser.library.duplicates.contents import Contents, FullFile, JudgedPicture
from cdebrowser.library.duplicates.descent import Doubt, doubt_about, same_samples
from cdebrowser.library.duplicates.videos import compare_videos
from cdebrowser.parallel import Workers, batched, core_count, parallel_map
from cdebrowser.progress import Task
from cdebrowser.store.proofs import ProofRow, Proofs

# Part of every stored proof: raise it when any pair would be judged otherwise.
PROOF_VERSION = 4
SAME_GLANCE = 12  # levels; glances further apart than this differ by more than compression
SAME_EXPOSURE = 0.1  # programs round 1/60 s differently; brackets lie at least a third of a stop apart
RESIZED = "resized"
_CAMERA_FORMATS = ("raw", "heic")
# With these, the pixels lie within rounding of the other file's.
_FITTING = (None, Doubt.ORIGIN, Doubt.SPOTS, Doubt.EDITOR, Doubt.FINER)


class Proof(NamedTuple):
    """How two pictures relate. Each pair of values holds one for the first picture and one for the second."""

    relation: Relation | None = None
    winner: int = 0  # the better one to keep: 1 for the first, -1 for the second, 0 for neither
    reason: str = ""
    changes: tuple[str, ...] = ()
    # Why its pixels do not count as made from the other's. Only a test that was passed clears this.
    doubts: tuple[Doubt | None, Doubt | None] = (Doubt.OTHER_PIXELS, Doubt.OTHER_PIXELS)
    extras: tuple[str, str] = ("", "")  # what it holds beyond its pixels, and the other lacks
    tags: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # all else in it that the other lacks
    proved: bool = True  # False if only the thumbnails could be read

    def flipped(self) -> "Proof":
        return self._replace(
            winner=-self.winner, doubts=self.doubts[::-1], extras=self.extras[::-1], tags=self.tags[::-1]
        )

    @property
    def is_by_frames(self) -> bool:
        return Doubt.FRAMES in self.doubts

    def counts_at(self, strictness: Strictness) -> bool:
        """Videos are never more than versions of each other, and are listed wherever copies are."""
        return strictness.accepts(Relation.COPY if self.is_by_frames else self.relation)

    def led_by(self, lead: Lead) -> "Proof":
        return self._replace(winner=lead.winner, reason=lead.reason)


def judge(first: JudgedPicture, second: JudgedPicture) -> Proof:
    try:
        if first.moments or second.moments:
            return _judge_videos(first, second)
        return _judge(first, second, FirstLook(first.look(), second.look()))
    except (imaging.UnreadableError, MemoryError):  # a damaged thumbnail or later frame, or huge files
        return Proof(proved=False)


def _judge_videos(first: JudgedPicture, second: JudgedPicture) -> Proof:
    if not (first.moments and second.moments and (found := compare_videos(first, second))):
        return Proof()
    lead, change = found
    return _version(lead, change)._replace(doubts=(Doubt.FRAMES, Doubt.FRAMES))


def _judge(first: JudgedPicture, second: JudgedPicture, look: FirstLook) -> Proof:
    own, other = first.files[0], second.files[0]
    unlike = Proof().led_by(favoring(own.width * own.height, other.width * other.height, "more pixels"))
    similar = unlike._replace(relation=Relation.SIMILAR)
    if not look.may_be_copies:
        raw_pair = imaging.is_raw(own.path) != imaging.is_raw(other.path)
        if look.relation is None or (look.relation is Relation.SIMILAR and not raw_pair):
            return unlike._replace(relation=look.relation)
    # The tags alone tell the frames of a burst apart, which saves decoding them.
    if (
        look.peak_gap > SAME_GLANCE
        and own.taken
        and other.taken
        and _other_shots(first.tags(), second.tags())
    ):
        return similar if look.relation else unlike
    if _may_be_plain_crop(own, other, look) and (
        crop := plain_crop(look.first.pixels, look.second.pixels, look.fit)
    ):
        return _version(crop.lead, *crop.changes, *turn_words(look.fit.turn))
    if (one := first.read()) is None or (another := second.read()) is None:
        return unlike._replace(relation=look.relation, proved=False)
    proof = _compare(one, another, look)
    if proof is None:
        return similar if look.relation else unlike
    items, other_items = (imaging.read_items(file.content, file.path.name) for file in (one, another))
    return proof._replace(
        tags=(imaging.items_lacking(items, other_items), imaging.items_lacking(other_items, items))
    )


def _compare(first: FullFile, second: FullFile, look: FirstLook) -> Proof | None:
    """None if they are neither copies nor versions."""
    own, other = first.picture, second.picture
    own_raw, other_raw = own.metadata.format == "raw", other.metadata.format == "raw"
    if own.frames != other.frames or _other_samples(first, second, look.turn):
        return None
    if own_raw and other_raw:
        return _as_copies(first, second, Lead(0), look.turn)
    apart = _other_shots(own.metadata, other.metadata)
    if own_raw or other_raw:
        # A RAW's preview can be toned quite unlike its JPEG, so the same moment counts too.
        same_moment = own.metadata.taken and other.metadata.taken
        if apart or not (same_moment or look.relation in (Relation.COPY, Relation.VERSION)):
            return None
        return _version(favoring(own_raw, other_raw, "camera RAW"), "developed")
    one, another = first.raster(), second.raster()
    if look.may_be_copies:
        turned = another.turned(look.turn)
        # Where a plain copy is likely, the exact test comes first, which spares it the tolerant one.
        copies = None
        if look.peak_gap <= SAME_GLANCE and not apart and not look.turn:
            copies = _as_copies(first, second, better_copy(one, turned), look.turn)
        if copies and any(doubt in _FITTING for doubt in copies.doubts):
            return copies
        if (residual := residual_of(one, turned)).same:
            if other_small_print(one, turned) or not same_alpha(one, turned):
                return None
            if not _later_frames_look_the_same(first, second, look.turn):
                return None
            # Someone may have corrected the clock, but then the pixels differ by compression alone.
            if apart and not (residual.within_own_loss or either_explains_the_other(one, turned)):
                return None
            return copies or _as_copies(first, second, better_copy(one, turned), look.turn)
    if apart or own.frames > 1 or look.relation not in (Relation.COPY, Relation.VERSION):
        return None
    if not (version := confirm_version(one, another, look.fit)):
        return None
    return _version(_with_camera(version.lead, first, second), *version.changes, *turn_words(look.fit.turn))


def _version(lead: Lead, *changes: str) -> Proof:
    return Proof(Relation.VERSION, lead.winner, lead.reason, changes)


def _as_copies(first: FullFile, second: FullFile, lead: Lead, turn: int) -> Proof:
    """For two files that look the same. `lead` is what their pixels say of which came first."""
    own, other = first.picture, second.picture
    (width, height), (other_width, other_height) = first.size, second.size
    if turn & TRANSPOSING:
        other_width, other_height = other_height, other_width
    if (width - other_width) * (height - other_height) < 0:  # neither holds all the detail
        return _version(lead, "stretched")
    own_video, other_video = own.encoding.extras.get("video"), other.encoding.extras.get("video")
    if own_video != other_video:
        return _version(favoring(bool(own_video), bool(other_video), "has the motion"), "motion")
    extras = _extras(first, second), _extras(second, first)
    lead = _keeper_of_copies(first, second, lead, extras)
    resized = (width, height) != (other_width, other_height)
    if turn:
        return _version(lead, *([RESIZED] if resized else []), *turn_words(turn))
    if resized:
        change = RESIZED
    else:
        change = "saved again" if own.metadata.format == other.metadata.format else "converted"
    doubts = _doubts(first, second, lead)
    source = favoring(doubts[1] is None, doubts[0] is None, "more detail" if resized else SAVED)
    if source.winner and source.winner != lead.winner and lead.reason != ENLARGED and not any(extras):
        lead = source
    return Proof(Relation.COPY, lead.winner, lead.reason, (change,), doubts, extras)


def _keeper_of_copies(first: FullFile, second: FullFile, lead: Lead, extras: tuple[str, str]) -> Lead:
    own_palette, other_palette = first.picture.encoding.palette, second.picture.encoding.palette
    widths = sorted(max(one.size) for one in (first, second))
    if own_palette != other_palette and widths[1] < 2 * widths[0]:
        return favoring(other_palette, own_palette, "more colors")
    if not (lead.winner and lead.certain) and bool(extras[0]) != bool(extras[1]):
        return favoring(bool(extras[0]), bool(extras[1]), f"has {extras[0] or extras[1]}")
    if (lead := _with_camera(lead, first, second)).winner:
        return lead
    own, other = first.content, second.content
    return favoring(own.startswith(other), other.startswith(own), "the whole file")


def _doubts(first: FullFile, second: FullFile, lead: Lead) -> tuple[Doubt | None, Doubt | None]:
    """The likelier child is tested first. If it passes, its source is the better file and is not tested."""
    if lead.winner < 0:
        return _doubts(second, first, lead.flipped())[::-1]
    if same_samples(first, second):
        return None, None
    about_second = doubt_about(second, source=first)
    if about_second is None and lead.winner:
        return Doubt.OTHER_PIXELS, None
    return doubt_about(first, source=second), about_second


def _with_camera(lead: Lead, first: FullFile, second: FullFile) -> Lead:
    """Where the pixels do not decide, the camera's own format and tags do."""
    if lead.winner and lead.certain:
        return lead

    def marks(file: FullFile) -> tuple[bool, bool, bool]:
        tags = file.picture.metadata
        in_own_format = bool(tags.camera) and tags.format in _CAMERA_FORMATS
        return bool(tags.camera), in_own_format, file.path.suffix.lower() != ".dng"

    reasons = "has the camera’s tags", "the camera’s own format", "the camera’s own format"
    for own, other, reason in zip(marks(first), marks(second), reasons, strict=True):
        if own != other:
            return favoring(own, other, reason)
    return lead


def _extras(first: FullFile, second: FullFile) -> str:
    """What the first holds beyond its 8-bit pixels, and the second does not."""
    own, other = first.picture.encoding, second.picture.encoding
    held = [name for name, digest in own.extras.items() if other.extras.get(name) != digest]
    if first.picture.first.alpha is not None and second.picture.first.alpha is None:
        held.append("transparency")
    if own.lossless and own.bits > max(other.bits, 8):
        held.append(f"{own.bits} bits a channel")
    return ", ".join(held)


def _other_shots(first: imaging.Metadata, second: imaging.Metadata) -> bool:
    """Whether the capture times differ, or the exposures do, as in a bracket taken within one second."""
    if first.taken and second.taken and first.taken != second.taken:
        return True
    if first.subsecond is not None and second.subsecond is not None and first.subsecond != second.subsecond:
        return True
    settings = [(tags.exposure_time, tags.f_number, tags.iso) for tags in (first, second)]
    return any(
        one and other and not math.isclose(one, other, rel_tol=SAME_EXPOSURE)
        for one, other in zip(*settings, strict=True)
    )


def _other_samples(first: FullFile, second: FullFile, turn: int) -> bool:
    """Whether sensor data, or samples that are deeper than 8 bits and were stored without loss, differ."""
    own, other = first.picture.encoding, second.picture.encoding
    raw = first.picture.metadata.format == second.picture.metadata.format == "raw"
    if not (own.samples and other.samples):
        return raw
    alike = own.lossless and other.lossless and first.size == second.size and not turn
    return (raw or alike) and own.samples != other.samples


def _later_frames_look_the_same(first: FullFile, second: FullFile, turn: int) -> bool:
    if first.picture.frames == 1:
        return True
    for own, other in zip(first.frames(), second.frames(), strict=False):
        if abs(own.duration_ms - other.duration_ms) > 10:  # GIF keeps time in hundredths of a second
            return False
        one, another = first.raster(own), second.raster(other).turned(turn)
        if not (residual_of(one, another).same and same_alpha(one, another)):
            return False
    return True


def _may_be_plain_crop(first: Entry, second: Entry, look: FirstLook) -> bool:
    """Other formats than JPEG can have pages or frames, which only the files tell."""
    jpegs = all(file.path.suffix.lower() in (".jpg", ".jpeg") for file in (first, second))
    return jpegs and not look.may_be_copies and look.relation is Relation.VERSION


# --- Many pairs

Pair = tuple[int, int]
_Batch = list[tuple[JudgedPicture | None, JudgedPicture | None]]
_MOST_THREADS = 4  # each holds two pictures at full size
_PAGE = 500
_BATCH_PAIRS = 8
_SMALL_PIXELS = 1_000_000  # of a picture; judging a larger one holds Python's lock for little of the time


class Prover:
    """Proofs from the cache, or else made now and stored."""

    def __init__(self, store: Proofs, source: Contents, task: Task) -> None:
        self._store, self._source, self._task = store, source, task
        self._known: dict[Pair, Proof] = {}
        self._loaded: set[int] = set()

    def __getitem__(self, pair: Pair) -> Proof:
        first, second = pair
        ordered = pair if first < second else (second, first)
        if ordered not in self._known:
            self.prepare([ordered])
        proof = self._known[ordered]
        return proof if first < second else proof.flipped()

    def prepare(self, pairs: Iterable[Pair]) -> None:
        """Have these at hand. The missing ones are judged on several cores."""
        wanted = {(min(pair), max(pair)) for pair in pairs}.difference(self._known)
        if unseen := {first for first, _ in wanted} - self._loaded:
            self._loaded |= unseen
            for row in self._store.of(unseen):
                self._known[row.first, row.second] = _proof_of(row.relation, row.winner, row.details)
        if missing := sorted(wanted.difference(self._known)):
            self._judge(missing)

    def _judge(self, pairs: list[Pair]) -> None:
        fresh: list[ProofRow] = []
        next_commit = time.monotonic() + 2
        workers, threads = Workers(judge_pairs), min(core_count(), _MOST_THREADS)
        batches = parallel_map(partial(_judge_somewhere, workers), self._batches(pairs), threads)
        proofs = chain.from_iterable(batches)
        try:
            with workers, closing(batches):
                for done, (pair, proof) in enumerate(zip(pairs, proofs, strict=True), 1):
                    self._known[pair] = proof
                    if proof.proved and pair[0] > 0:
                        fresh.append(_row_of(pair, proof))
                    if fresh and time.monotonic() > next_commit:
                        self._store.put(fresh)
                        fresh, next_commit = [], time.monotonic() + 2
                    self._task.report("Comparing the files", done, len(pairs))
        finally:
            if fresh:
                self._store.put(fresh)

    def _batches(self, pairs: list[Pair]) -> Iterator[_Batch]:
        """Large pictures go singly, so that a cancel acts soon."""
        size = min(_BATCH_PAIRS, 1 + len(pairs) // (4 * _MOST_THREADS))
        for page in batched(pairs, _PAGE):
            judged = self._source.judged({picture for pair in page for picture in pair})
            for batch in batched([(judged.get(first), judged.get(second)) for first, second in page], size):
                yield from [batch] if _is_small(batch) else batched(batch, 1)


def judge_pairs(batch: _Batch) -> list[Proof]:
    return [judge(first, second) if first and second else Proof(proved=False) for first, second in batch]


def _judge_somewhere(workers: Workers[_Batch, Proof], batch: _Batch) -> list[Proof]:
    return workers.run(batch) if _is_small(batch) else judge_pairs(batch)


def _is_small(batch: _Batch) -> bool:
    files = (one.files[0] for pair in batch for one in pair if one)
    # A video is decoded in another process anyway.
    return all(file.duration is None and file.width * file.height <= _SMALL_PIXELS for file in files)


def _row_of(pair: Pair, proof: Proof) -> ProofRow:
    doubts = [doubt and doubt.name for doubt in proof.doubts]
    details = json.dumps([proof.reason, proof.changes, doubts, proof.extras, proof.tags])
    return ProofRow(*pair, proof.relation, proof.winner, details)


@lru_cache(1024)  # most proofs say one of a few things
def _proof_of(relation: str | None, winner: int, details: str) -> Proof:
    reason, changes, doubts, extras, tags = json.loads(details)
    first, second = (Doubt[name] if name else None for name in doubts)
    related = Relation(relation) if relation else None
    return Proof(
        related,
        winner,
        reason,
        tuple(changes),
        (first, second),
        tuple(extras),
        (tuple(tags[0]), tuple(tags[1])),
    )
