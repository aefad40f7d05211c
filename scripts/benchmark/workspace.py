"""The files and caches to measure on. Each is built when first needed, and kept."""

import json
import random
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from PIL import Image

from cdebrowser import Library, imaging
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.registry import METHODS, make_method
from cdebrowser.library.indexing.features import stored_key
from scripts.benchmark.filling import fill

MOST_FILES = 100_000
CAMERA_FILES = 300
SMALL = (128, 96)
# The others have rows of their own.
OTHER_METHODS = [name for name in METHODS if name not in ("fusion", "cde", "meaning")]
_FOLDER_SIZE = 250
_SEARCHED = [make_method().feature, make_method("cde").feature]


class Workspace:
    def __init__(self, folder: Path, data: Path, sizes: list[int]) -> None:
        self._folder = folder
        self._data = data
        self.sizes = sizes
        self.file_sizes = [size for size in sizes if size <= MOST_FILES]
        self.collections = [data / "wang", data / "holidays"]
        self.photos = sorted(file for one in self.collections for file in one.glob("*/*.jpg"))

    def camera(self) -> Path:
        """Copies that differ after their end marker, so that each is decoded."""

        def build(folder: Path) -> None:
            originals = [file.read_bytes() for file in sorted((self._data / "camera").glob("*.jpg"))]
            for number in range(CAMERA_FILES):
                (folder / f"{number:04}.jpg").write_bytes(originals[number % len(originals)] + b"%d" % number)

        return self.built("camera", CAMERA_FILES, build)

    def files(self, size: int) -> Path:
        """Small JPEGs, each another crop of a real photo."""

        def build(folder: Path) -> None:
            rng = random.Random(0)
            for first, path in enumerate(self.photos):
                photo = Image.fromarray(imaging.load(path))
                for number in range(first, size, len(self.photos)):
                    left, top, right, bottom = (rng.uniform(0, 0.25) * side for side in 2 * photo.size)
                    box = (left, top, photo.width - right, photo.height - bottom)
                    file = folder / f"{number // _FOLDER_SIZE:03}" / f"{number:06}.jpg"
                    file.parent.mkdir(exist_ok=True)
                    photo.resize(SMALL, Image.Resampling.BILINEAR, box).save(file, quality=85)

        return self.built(f"files-{size}", SMALL, build)

    def cache(self, size: int) -> Path:
        """Really indexed up to MOST_FILES, and filled beyond."""
        if size > MOST_FILES:
            return self._filled(f"cache-{size}", _SEARCHED, size)
        files = self.files(size)

        def build(folder: Path) -> None:
            with Library(folder) as library:
                library.index(files)

        return self._settled(self.built(f"cache-{size}", self._fingerprint(_SEARCHED), build))

    def every_method(self, size: int) -> Path:
        features = [make_method(name).feature for name in OTHER_METHODS]
        return self._filled(f"methods-{size}", features, size, settle=False)

    def _filled(self, name: str, features: list[Feature], size: int, *, settle: bool = True) -> Path:
        features = list(dict.fromkeys(features))

        def build(folder: Path) -> None:
            with Library(folder) as library:
                fill(library, self.photos, features, size)

        folder = self.built(name, self._fingerprint(features), build)
        return self._settled(folder) if settle else folder

    def _settled(self, cache: Path) -> Path:
        """With the default method's matrix stored, as it is after any indexing."""
        with Library(cache) as library:
            library.index()
        return cache

    def _fingerprint(self, features: Sequence[Feature]) -> str:
        """Changes when a feature gives other values, even if its version was not raised."""
        picture = Picture(imaging.load(self.photos[0]))
        values = [(stored_key(one), np.asarray(one.extract(picture)).tobytes()) for one in features]
        return xxhash.xxh3_64_hexdigest(repr(values).encode())

    def built(self, name: str, recipe: Any, build: Callable[[Path], None]) -> Path:
        folder, note = self._folder / name, self._folder / f"{name}.json"
        if note.exists() and folder.exists() and note.read_text() == json.dumps(recipe):
            return folder
        if folder.exists() and not note.exists():
            sys.exit(f"{folder} was not made by the benchmark. Choose an empty work folder.")
        say, started = partial(print, file=sys.stderr, flush=True), time.monotonic()
        say(f"Building {folder}")
        self._folder.mkdir(parents=True, exist_ok=True)
        note.write_text("unfinished")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        build(folder)
        note.write_text(json.dumps(recipe))
        say(f"Built in {time.monotonic() - started:.0f} s")
        return folder
