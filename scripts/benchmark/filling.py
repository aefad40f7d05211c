"""Caches that are filled with perturbed real descriptors, where decoding that many files would take hours."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import xxhash

from cdebrowser import Library, imaging
from cdebrowser.engine.core.arrays import Descriptor
from cdebrowser.engine.core.contract import Feature
from cdebrowser.engine.core.picture import Picture
from cdebrowser.library.indexing.features import stored_key
from cdebrowser.library.parallel import parallel_map
from cdebrowser.store.records import NewFile, NewPicture, Stamp

# Fields that say which color a record is about. All others are measurements.
_NAMING_FIELDS = {"bin", "neighbor", "shade", "shades", "color", "mask"}


def fill(library: Library, photos: Sequence[Path], features: Sequence[Feature], size: int) -> None:
    """The files are those of an offline drive, and have no thumbnails."""

    def describe(path: Path) -> list[Descriptor]:
        picture = Picture(imaging.load(path))
        return [feature.extract(picture) for feature in features]

    real = list(zip(*parallel_map(describe, photos), strict=True))
    keys, rng = [stored_key(feature) for feature in features], np.random.default_rng(0)
    for start in range(0, size, len(photos)):
        directory = os.fsencode(library.locations.cache / "offline" / str(start))
        files = []
        for number, *values in zip(range(start, size), *(_perturbed(one, rng) for one in real), strict=False):
            name, picture = (
                b"%d.jpg" % number,
                NewPicture(256, 171, None, b"", dict(zip(keys, values, strict=True))),
            )
            stamp = Stamp(1, 1, 1, number + 1)
            files.append(NewFile(directory, name, stamp, hash=xxhash.xxh3_128_digest(name), picture=picture))
        library.cache.files.add(files)


def _perturbed(descriptors: Sequence[Descriptor], rng: np.random.Generator) -> Iterator[bytes]:
    """Each measurement changes by up to 10%, within the range that it really takes."""
    records = np.frombuffer(bytearray(b"".join(one.tobytes() for one in descriptors)), descriptors[0].dtype)
    fields = [records[name] for name in records.dtype.names or () if name not in _NAMING_FIELDS]
    for values in fields or [records]:
        changed = values * (0.9 + 0.2 * rng.random(values.shape, np.float32))
        changed = np.clip(changed, values.min(), values.max())
        values[...] = changed if values.dtype.kind == "f" else np.rint(changed)
    for part in np.split(records, np.cumsum([len(one) for one in descriptors[:-1]])):
        yield part.tobytes()
