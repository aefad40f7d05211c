"""Which files belong to a picture: sidecars, a Live Photo's clip, Takeout's JSON, the other half of a pair.

A file belongs to the pictures whose name or stem it starts with, whatever its ending. It may lie up to two
folders further down, where editors keep their settings. A video counts as a picture, unless it belongs
to one: then it is that picture's clip.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cdebrowser.imaging import is_picture, is_video
from cdebrowser.library.disk.names import is_ignored
from cdebrowser.library.disk.paths import folded

_DEPTH = 2  # as in CaptureOne/Settings153
# Hidden folders that hold earlier states or thumbnails of everything. All others may hold settings.
_STORES = re.compile(
    r"\.(git|hg|svn|jj|stversions|appledouble|.*(trash|thumb|cache|snapshot).*)", re.IGNORECASE
)
_ORIGINALS = re.compile(r"\.(picasa)?originals", re.IGNORECASE)  # where editors keep a picture as it was
# Takeout names a JSON after its picture and a suffix, cuts that, and then adds the picture's number.
_TAKEOUT_SUFFIX, _TAKEOUT_LENGTH = "supplemental-metadata", 46
_NUMBERED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
# An edited picture shares its original's JSON. The word is in the language of the account.
_EDITED = re.compile(folded(r"-(edited|bearbeitet|modifié|editado|ha editado|modificato|bewerkt|編集済み)$"))
# Apple keeps the first edit of IMG_1234 as IMG_O1234.aae, and darktable further ones as NAME_01.CR2.xmp.
_VARIANT = re.compile(r"(?<=^img_)o(?=\d+\.aae$)|_\d\d(?=\.\w+\.xmp$)")
_SUFFIX = re.compile(r"[_-][a-z]+(?=\.)")  # as in IMG_1234_notes.txt


class Owners:
    """Tells by name alone which of one folder's pictures a file belongs to."""

    def __init__(self, pictures: Iterable[str]) -> None:
        self._folded = {picture: folded(picture) for picture in pictures}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for picture, name in self._folded.items():
            self._by_name[name].append(picture)
            self._by_name[_stem(name)].append(picture)

    def of(self, file: str) -> list[str]:
        """The closest name counts: `a.cr2.xmp` belongs to `a.cr2` alone, and `a.xmp` also to `a.jpg`.

        A picture belongs to all of its stem, itself among them.
        """
        name = folded(file)
        if is_picture(name) or file in self._folded:
            return self._by_name.get(_stem(name), [])
        if name.endswith(".json") and (owners := self.of_takeout(file)):
            return owners
        plain = _VARIANT.sub("", name).removeprefix(".")
        return self._closest(name) or self._closest(plain) or self._closest(_SUFFIX.sub("", plain))

    @cached_property
    def _by_takeout_name(self) -> dict[tuple[str, str], list[str]]:
        """By the cut name and the number."""
        found = defaultdict(list)
        for picture, name in self._folded.items():
            found[_cut(name), ""].append(picture)
            stem, ending = os.path.splitext(name)
            unnumbered, number = _split_number(stem)
            if (original := _EDITED.sub("", unnumbered)) != stem:
                found[_cut(original + ending), number].append(picture)
                found[_cut(original), number].append(picture)
        return found

    def of_takeout(self, file: str) -> list[str]:
        """The pictures for which Google Takeout would give a JSON this name."""
        stem = folded(file).removesuffix(".json")
        head, number = _split_number(stem)
        before, _, last = head.rpartition(".")
        if before and _TAKEOUT_SUFFIX.startswith(last):
            head = before
        owners = self._by_takeout_name.get((_cut(head), number), [])
        return list(dict.fromkeys(owners + self._by_name.get(stem, [])))

    def _closest(self, name: str) -> list[str]:
        while name and name not in self._by_name:
            name = name.rpartition(".")[0]
        return self._by_name.get(name, [])


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _split_number(stem: str) -> tuple[str, str]:
    found = _NUMBERED.fullmatch(stem)
    assert found
    return found[1], found[2] or ""


def _cut(name: str) -> str:
    """Takeout counts a letter with its accent as one."""
    return unicodedata.normalize("NFC", name)[:_TAKEOUT_LENGTH]


class Listing(NamedTuple):
    pictures: frozenset[str]
    others: frozenset[str]  # all other files
    folders: frozenset[str]
    failed: bool = False

    @property
    def names(self) -> frozenset[str]:
        return self.pictures | self.others | self.folders


class _Belongings(NamedTuple):
    """Of one folder. Files are given by their paths from there."""

    by_picture: dict[str, list[str]]
    owners: dict[str, list[str]]


class Listings:
    """Lists each folder once, however many of its files are asked about."""

    def __init__(self) -> None:
        self._listings: dict[str, Listing] = {}
        self._belongings: dict[str, _Belongings] = {}
        self._owners: dict[str, Owners] = {}

    def of(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = _list(folder)
        return self._listings[folder]

    def renew(self, folder: str) -> bool:
        """List the folder again. True if it has gained a name; names that are gone may stay listed."""
        before, now = self._listings.get(folder), _list(folder)
        if before and before.failed == now.failed and now.names <= before.names:
            return False
        self._listings[folder] = now
        self._belongings.pop(folder, None)
        self._owners.pop(folder, None)
        return True

    def is_picture(self, path: Path) -> bool:
        """Whether it is a picture, or a video that is no picture's clip."""
        folder, name = os.path.split(path)
        return is_picture(name) or (is_video(name) and name in self.of(folder).pictures)

    def companions(self, picture: Path) -> list[Path]:
        """The files that belong to a picture, other pictures of its stem among them.

        A clip has its pictures, and all else that belongs to those.
        """
        folder, name = os.path.split(picture)
        belongings = self._belongings_in(folder)
        files = belongings.by_picture.get(name, [])
        if is_video(name) and not self.is_picture(picture):
            owners = belongings.owners.get(name, [])
            files = sorted(set(owners).union(*(belongings.by_picture[one] for one in owners)) - {name})
        return [Path(folder, file) for file in files]

    def sharing(self, picture: Path, companion: Path) -> list[Path]:
        """All the pictures that a companion of this picture belongs to."""
        folder = os.path.dirname(picture)
        owners = self._belongings_in(folder).owners.get(os.path.relpath(companion, folder), ())
        return [Path(folder, name) for name in owners]

    def _belongings_in(self, folder: str) -> _Belongings:
        if folder not in self._belongings:
            found = _Belongings(defaultdict(list), {})
            pictures, files = self.of(folder).pictures, self._other_files(folder, _DEPTH)
            if len({_stem(folded(picture)) for picture in pictures}) < len(pictures):
                files += pictures
            for file in sorted(files):
                named = self._owners_in(folder).of(os.path.basename(file))
                found.owners[file] = [picture for picture in named if picture != file]
                for picture in found.owners[file]:
                    found.by_picture[picture].append(file)
            self._belongings[folder] = found
        return self._belongings[folder]

    def _other_files(self, folder: str, depth: int) -> list[str]:
        """What is no picture, here and below, unless it belongs to a picture below."""
        listing = self.of(folder)
        files = [name for name in listing.others if not name.startswith("._")]  # those are attributes
        for name in listing.folders if depth else ():
            below = os.path.join(folder, name)
            if _ORIGINALS.fullmatch(name):
                files += [os.path.join(name, picture) for picture in self.of(below).pictures]
            if _may_hold_settings(name):
                for file in self._other_files(below, depth - 1):
                    if not self._owners_in(below).of(os.path.basename(file)):
                        files.append(os.path.join(name, file))
        return files

    def _owners_in(self, folder: str) -> Owners:
        if folder not in self._owners:
            self._owners[folder] = Owners(sorted(self.of(folder).pictures))
        return self._owners[folder]


def _may_hold_settings(folder: str) -> bool:
    return not (_STORES.fullmatch(folder) if folder.startswith(".") else is_ignored(os.fsencode(folder)))


def _list(folder: str) -> Listing:
    pictures, others, folders = set(), set(), set()
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.add(entry.name)
                elif is_picture(entry.name) and not entry.name.startswith("._"):
                    pictures.add(entry.name)
                else:
                    others.add(entry.name)
    except OSError:
        return Listing(frozenset(), frozenset(), frozenset(), failed=True)
    if videos := [name for name in others if is_video(name) and not name.startswith("._")]:
        owners = Owners(pictures)
        pictures.update(name for name in videos if not owners.of(name))
    return Listing(frozenset(pictures), frozenset(others - pictures), frozenset(folders))
