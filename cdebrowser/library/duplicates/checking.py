"""Checking a card or folder against the library, without adding it, and copying in what is missing.

Every file there is covered. The library has one only if a file of its own was read just now and accounts
for all of it.
"""

import os
import re
import stat
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, filterfalse
from pathlib import Path
from typing import NamedTuple

from cdebrowser import imaging
from cdebrowser.engine.duplicates import Relation
from cdebrowser.errors import Error
from cdebrowser.library.catalog.catalog import Entry
from cdebrowser.library.disk.attributes import lacks_attributes
from cdebrowser.library.disk.content import content_hash, content_key, is_sampled
from cdebrowser.library.disk.copying import FreeNames, copy_together
from cdebrowser.library.disk.names import is_ignored
from cdebrowser.library.disk.paths import PathLike, is_within_any, natural_key, printable, real
from cdebrowser.library.duplicates.accounting import Audit
from cdebrowser.library.duplicates.contents import JudgedPicture
from cdebrowser.library.duplicates.facts import Disk, File
from cdebrowser.library.duplicates.judging import Proof
from cdebrowser.library.duplicates.keeper import IDENTICAL, folder_merit, pixel_hold
from cdebrowser.library.duplicates.model import Checked, CheckResult, Hold, Status
from cdebrowser.library.duplicates.search import Search
from cdebrowser.library.indexing.reading import read_content
from cdebrowser.parallel import parallel_map
from cdebrowser.progress import Task
from cdebrowser.wording import listed

# What systems leave on any drive, with their trash. Every other file counts, also a hidden one.
_LITTER = re.compile(
    r"thumbs\.db|desktop\.ini|system volume information|\$recycle\.bin|@eadir"
    r"|\.(_.*|ds_store|fseventsd|spotlight-v100|temporaryitems|trashes|trash-\d+)",
    re.IGNORECASE | re.DOTALL,
)
_COPY_NUMBER = re.compile(r" \(\d+\)")
_ORDER = {status: place for place, status in enumerate(Status)}
_UNREAD = "it could not be read"
_OFFLINE = "The library’s file cannot be read now: it is offline, in the cloud or gone."
_NO_SAME_BYTES = "The library has no file with the same bytes."


class Places(NamedTuple):
    """The library's folders."""

    added: Collection[Path]
    excluded: Collection[Path]
    away: Collection[bytes]  # those that are not there now


def check_folder(search: Search, folder: PathLike, places: Places) -> CheckResult:
    if not os.fsdecode(folder) or not os.path.isdir(root := real(folder)):
        raise Error(
            f"“{printable(os.fsdecode(folder))}” is not a folder. Choose a card or a folder of pictures."
        )
    result, matching = CheckResult(root), _Matching(search, root, places)
    result.seen, result.unchecked = _list(root, search.task)
    paths = [path for path in result.seen if imaging.is_picture(path)]
    files: list[File] = []
    for done, read in enumerate(parallel_map(lambda path: _read(search, path), paths)):
        search.task.report("Reading the folder", done, len(paths))
        if read and (seen := search.disk.files(read.files)):
            files.append(seen[0])
            search.source.outside[-len(files)] = read
    result += matching.check(files)
    covered = {path for item in result for path in (item.path, *item.companions)}
    # Whatever can have companions comes before them.
    rest = sorted(result.seen, key=lambda path: not search.disk.listings.is_picture(path))
    for done, path in enumerate(rest):
        if path in covered:
            continue
        search.task.report("Reading the other files", done, len(rest))
        try:
            item = matching.check_bytes(path)
        except imaging.UnreadableError as error:
            result.unchecked.append((path, error.reason))
            continue
        covered.update(item.companions)
        (result if _holds_video(path) else result.others).append(item)
    places_in_list = {path: place for place, path in enumerate(result.seen)}
    result.sort(key=lambda item: places_in_list[item.path])
    return result


def _list(root: Path, task: Task) -> tuple[dict[Path, tuple[int, int]], list[tuple[Path, str]]]:
    """Every file with its size and time, and what cannot be looked at. Links to folders hold nothing."""
    files: dict[Path, tuple[int, int]] = {}
    faults: list[tuple[Path, str]] = []

    def note_folder(error: OSError) -> None:
        faults.append((Path(error.filename), "the folder could not be read"))

    for folder, inner, names in os.walk(root, onerror=note_folder):
        task.report("Listing the folder", len(files), 0)
        inner[:] = _in_order(inner)
        for name in _in_order(names):
            path = Path(folder, name)
            try:
                status = path.stat()
            except OSError:
                if not os.path.islink(path):
                    faults.append((path, _UNREAD))
                continue
            if name.startswith(".") and name.endswith(".icloud"):
                faults.append((path.with_name(path.stem.removeprefix(".")), "it is only in the cloud"))
            elif stat.S_ISREG(status.st_mode):
                files[path] = status.st_size, status.st_mtime_ns
    return files, faults


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(filterfalse(_LITTER.fullmatch, names), key=lambda name: natural_key(os.fsencode(name)))


def _holds_video(path: Path) -> bool:
    if imaging.is_video(path):
        with suppress(imaging.UnreadableError), imaging.open_file(path) as stream:
            imaging.check_video(stream)
            return True
    return False


def _read(search: Search, path: Path) -> JudgedPicture | None:
    """None if it cannot be read as a picture. Content that the library has is not decoded."""
    stored = search.cache.files
    try:
        status = os.stat(path)
        content = read_content(path, lambda digest: stored.picture_with(digest) is not None)
        known = None if content.decoded else stored.picture_with(content.hash)
        if known and (twin := search.source.judged({known}).get(known)):
            like = twin.files[0]
            size, taken, thumbnail = (like.width, like.height), like.taken, twin.thumbnail
        else:
            decoded = content.decoded or imaging.read(path)
            size, taken = (decoded.width, decoded.height), decoded.metadata.taken
            thumbnail = imaging.pack_thumbnail(decoded.pixels)
    except (imaging.UnreadableError, OSError):
        return None
    file = Entry(path, known or 0, content.hash, status.st_size, status.st_mtime, *size, taken)
    return JudgedPicture((file,), thumbnail)


class _Matching:
    def __init__(self, search: Search, root: Path, places: Places) -> None:
        self._search, self._root, self._places = search, root, places
        self._disk = Disk(lambda path: is_within_any(os.fsencode(path), places.away))
        self._audit = Audit({}, search.task, self._disk.listings)

    def check_bytes(self, path: Path) -> Checked:
        """For a video or any other file: the library has it only byte for byte."""
        with imaging.open_file(path) as stream:
            size, key = os.fstat(stream.fileno()).st_size, content_key(stream, path)
            content = content_hash(stream, self._search.task.check) if is_sampled(path, size) else key
        indexed = self._own_files(self._search.cache.files.picture_with(key) or 0)
        best = Checked(path, Status.NEW, None, _NO_SAME_BYTES, self._companions(path), size)
        if away := next((one for one in indexed if not one.readable), None):
            best = replace(best, status=Status.OFFLINE, match=away.entry.path, reason=_OFFLINE)
        for match in chain((one.entry.path for one in indexed if one.readable), self._namesakes(path, size)):
            if self._audit.hash_of(match) != content:
                continue
            if not (findings := self._audit.lacking_at(path, match)):
                return replace(best, status=Status.IDENTICAL, match=match, reason="")
            reason = _of_the_library(findings[0].sentence)
            best = replace(best, status=Status.BETTER, match=match, reason=reason)
        return best

    def _namesakes(self, path: Path, size: int) -> Iterator[Path]:
        """In the library's folders. The index does not know what is no picture or video."""
        for folder, name in self._by_name.get(_plain_name(path.name), ()):
            with suppress(OSError):
                if stat.S_ISREG((status := Path(folder, name).lstat()).st_mode) and status.st_size == size:
                    yield Path(folder, name)

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        wanted = {_plain_name(name) for _, _, names in os.walk(self._root) for name in names}
        found, left_out = defaultdict(list), [self._root, *self._places.excluded]
        for top in self._places.added:
            for folder, inner, names in os.walk(top):
                self._search.task.check()
                if any(map(real(folder).is_relative_to, left_out)):
                    inner.clear()
                    continue
                inner[:] = [name for name in inner if not is_ignored(os.fsencode(name))]
                for name in names:
                    if (plain := _plain_name(name)) in wanted:
                        found[plain].append((folder, name))
        return found

    def _companions(self, path: Path) -> tuple[Path, ...]:
        listings = self._disk.listings
        return tuple(one for one in listings.companions(path) if not listings.is_picture(one))

    def check(self, files: Sequence[File]) -> list[Checked]:
        """The search knows the nth of these as its picture -n."""
        found = {}
        for number, file in enumerate(files, 1):
            self._search.task.report("Reading the library’s files", number, len(files))
            found[-number] = self._closest(file.entry, [(file.entry.picture, IDENTICAL)])
        # Without a twin at hand, the library may still have it as good or better.
        unsettled = [number for number, one in found.items() if one.status in (Status.OFFLINE, Status.NEW)]
        for number, matches in self._search.matches(unsettled).items():
            self._search.task.check()
            other = self._closest(files[-number - 1].entry, matches)
            found[number] = min(found[number], other, key=lambda one: _ORDER[one.status])
        return list(found.values())

    def _closest(self, file: Entry, pictures: Iterable[tuple[int, Proof]]) -> Checked:
        best = Checked(file.path, Status.NEW, None, "", self._companions(file.path), file.size)
        for picture, proof in pictures:
            for match in self._own_files(picture):
                status, reason = self._verdict(file, match, proof)
                if _ORDER[status] >= _ORDER[best.status]:
                    continue
                if not match.readable or self._audit.hash_of(match.entry.path) == match.entry.hash:
                    best = replace(best, status=status, match=match.entry.path, reason=reason)
                elif best.status is Status.NEW:
                    damaged = f"The library’s “{printable(match.entry.path)}” is damaged or has changed."
                    best = replace(best, reason=damaged)
        return best

    def _own_files(self, picture: int) -> list[File]:
        """Backups last. Those in the checked folder would be lost with it, and do not count."""
        files = self._disk.files(self._search.source.files([picture]).get(picture, ()))
        places = ((one, real(one.entry.path) if one.link else Path(one.folder.real)) for one in files)
        outside = [one for one, place in places if not place.is_relative_to(self._root)]
        return sorted(outside, key=lambda one: -folder_merit(str(one.entry.path.parent)))

    def _verdict(self, file: Entry, match: File, proof: Proof) -> tuple[Status, str]:
        """By the first three tests of a clean-up. `proof` has the file first."""
        if proof.relation is Relation.VERSION:
            changes = ", ".join(proof.changes)
            return (
                Status.VERSION,
                f"It is the same shot: {changes}." if changes else "It may be the same shot.",
            )
        if not match.readable or not proof.proved:
            return Status.OFFLINE, _OFFLINE
        if proof.winner > 0:
            return Status.BETTER, f"It is better than the library’s file: {proof.reason}."
        findings = self._audit.lacking_at(file.path, match.entry.path)
        lacking = [*filter(None, [proof.extras[0]]), *proof.tags[0]]
        lacking += [phrase for finding in findings for phrase in finding.lacking]
        if lacking:
            return Status.BETTER, f"It has {listed(lacking)} that the library’s file lacks."
        if held := pixel_hold(proof.flipped()):
            hold, sentence = held
            status = Status.VERSION if hold is Hold.PIXELS else Status.BETTER
            return status, _of_the_library(sentence)
        if findings:
            return Status.BETTER, _of_the_library(findings[0].sentence)
        return Status.IDENTICAL if proof.relation is Relation.IDENTICAL else Status.COPY, ""


def _of_the_library(sentence: str) -> str:
    """A clean-up's sentence, as a check says it."""
    return sentence.replace("the file to keep", "the library’s file")


def _plain_name(name: str) -> str:
    """Without the number that a copy gets if its name is taken."""
    return _COPY_NUMBER.sub("", name).lower()


def copy_in(result: CheckResult, destination: Path, task: Task) -> None:
    """Copy the missing files with their companions and subfolders, and note in `result` how each fared."""
    root, items, names = result.folder, result.missing, FreeNames()
    if real(destination).is_relative_to(root):
        raise Error("That folder would be erased with the card. Choose one in another place.")
    try:
        for done, item in enumerate(items):
            task.report("Copying and verifying", done, len(items))
            try:
                targets = names.free(item.path, destination / item.path.parent.relative_to(root))
                copies = {one: targets[one] for one in (item.path, *item.companions)}
                copy_together(copies, task.check)
                if any(lacks_attributes(copy, of=source) for source, copy in copies.items()):
                    raise OSError("the copy lacks its tags from the file manager, so choose another place")
            except OSError as error:
                result.not_copied[item.path] = error.strerror or str(error)
            except KeyError:
                result.not_copied[item.path] = "a companion of it has gone since the check"
            else:
                result.copied[item.path] = targets[item.path]
                result.not_copied.pop(item.path, None)
    finally:
        _note_changes(result)


def _note_changes(result: CheckResult) -> None:
    """The window can stay open for long between a check and the copying."""
    files, faults = _list(result.folder, Task())
    faults += [(path, "it changed after the check") for path in files if files[path] != result.seen.get(path)]
    for item in result.files:
        if not item.missing and item.match and not os.path.exists(item.match):
            faults.append((item.path, "the library’s file has gone since the check"))
    result.unchecked = list(dict([*faults, *result.unchecked]).items())
