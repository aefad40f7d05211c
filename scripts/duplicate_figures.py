"""Regenerate the figures of docs/duplicates.md, or time the search on many pictures.

    CDEBROWSER_DATA=... python scripts/duplicate_figures.py
    CDEBROWSER_DATA=... python scripts/duplicate_figures.py --time 100000

CDEBROWSER_DATA holds the folders `wang` and `holidays`. The figures need the `bench` extra.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from figures import data_folder, table
from PIL import Image

from cdebrowser.cli.common import shown_progress
from cdebrowser.engine.duplicates import Strictness
from cdebrowser.library.indexing.scan import find_pictures
from cdebrowser.library.library import Library
from cdebrowser.library.parallel import core_count, parallel_map
from cdebrowser.progress import Progress, Task

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.edits import EDITS, captioned, recompressed

COLLECTIONS = ("wang", "holidays")
COPIES = 3
HASH_DISTANCE = 10
SEED = 2026
Pair = tuple[Path, Path]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--time", type=int, metavar="N", help="time the search on N different files")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the files here, and reuse them")
    args = parser.parse_args()
    data = data_folder(parser, *COLLECTIONS)
    with tempfile.TemporaryDirectory() as temporary:
        work = (args.keep or Path(temporary)).resolve()
        if args.time:
            time_search(data, work / str(args.time), args.time)
        else:
            for name in COLLECTIONS:
                print_figures(data / name, work / name)


def print_figures(collection: Path, work: Path) -> None:
    """Files are named `<number of the original>-<edit>.jpg`."""
    photos = work / "photos"
    photos.mkdir(parents=True, exist_ok=True)
    for number, source in enumerate(find_pictures(collection)):
        (photos / f"{number}-original.jpg").write_bytes(source.read_bytes())
        rng, image = np.random.default_rng([SEED, number]), Image.open(source).convert("RGB")
        for index in rng.choice(len(EDITS), COPIES, replace=False):
            EDITS[index](image, rng).save(photos / f"{number}-{EDITS[index].__name__}.jpg", quality=90)
    files = sorted(photos.iterdir())
    with Library(work / "cache") as library, shown_progress() as task:
        library.index(photos, task=task)
        reported = {
            f"CDE Browser, {step}": pairs_of(library.duplicates(strictness=step, task=task))
            for step in (Strictness.STRICT, Strictness.NORMAL, Strictness.LOOSE)
        }
    reported |= hash_pairs(files)

    kinds = [edit.__name__ for edit in EDITS]
    made = Counter(kind_of(file) for file in files)
    print(f"\n{collection.name}: {made.pop('original'):,} photos and {made.total():,} copies\n")
    found = [
        Counter(kind_of(file) for file in files if tuple(sorted((file, original_of(file)))) in pairs)
        for pairs in reported.values()
    ]
    rows = {kind.capitalize(): [counts[kind] / made[kind] for counts in found] for kind in kinds}
    rows["**All copies found**"] = [counts.total() / made.total() for counts in found]
    rows["**Reported pairs that are true**"] = [true_share(pairs) for pairs in reported.values()]
    cells = [[name, *(f"{share:.1%}" for share in shares)] for name, shares in rows.items()]
    print(table(["", *reported], cells, right=True))


def hash_pairs(files: list[Path]) -> dict[str, set[Pair]]:
    import imagehash

    def hashes(file: Path) -> list[int]:
        image = Image.open(file).convert("L")
        return [int(str(imagehash.phash(one)), 16) for one in (image, *map(image.transpose, Image.Transpose))]

    codes = np.array([hashes(file) for file in files], np.uint64)
    near = [np.bitwise_count(codes[:, :1] ^ turned) <= HASH_DISTANCE for turned in codes.T]
    return {
        name: {(files[a], files[b]) for a, b in np.argwhere(np.triu(matches | matches.T, 1))}
        for name, matches in (("pHash", near[0]), ("pHash, 8 turns", np.any(near, axis=0)))
    }


def write_collages(data: Path, work: Path, count: int) -> None:
    """Collages of random parts of the photos. Every tenth file is an edited copy of the one before it, and
    every fiftieth a variant of one and the same picture."""
    sources = [path for name in COLLECTIONS for path in find_pictures(data / name)]

    @cache
    def photo(index: int) -> Image.Image:
        return Image.open(sources[index]).convert("RGB").resize((320, 240))

    def collage(number: int) -> Image.Image:
        rng, image = np.random.default_rng([SEED, number]), Image.new("RGB", (320, 240))
        x, y = rng.integers((110, 80), (210, 160)).tolist()
        for left, top, right, bottom in ((0, 0, x, y), (x, 0, 320, y), (0, y, x, 240), (x, y, 320, 240)):
            width, height = right - left, bottom - top
            at_x, at_y = rng.integers((321 - width, 241 - height)).tolist()
            part = photo(rng.integers(len(sources))).crop((at_x, at_y, at_x + width, at_y + height))
            image.paste(part, (left, top))
        return image

    def variant(image: Image.Image, rng: np.random.Generator) -> Image.Image:
        return recompressed(captioned(image, rng), rng)

    def write(number: int) -> None:
        rng, original, kind = np.random.default_rng(number), number, "original"
        if number % 10 == 9:
            edit = EDITS[rng.integers(len(EDITS))]
            original, kind = number - 1, edit.__name__
        elif number % 50 == 5:
            original, kind, edit = 0, f"variant{number}", variant
        path = work / "photos" / f"{original // 1000}" / f"{original}-{kind}.jpg"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            image = collage(original)
            (image if kind == "original" else edit(image, rng)).save(path, quality=85)

    for _ in parallel_map(write, range(count)):
        pass


def time_search(data: Path, work: Path, count: int) -> None:
    write_collages(data, work, count)
    starts: dict[str, float] = {}
    reports: list[float] = []

    def note_stage(progress: Progress) -> None:
        reports.append(time.perf_counter())
        starts.setdefault(progress.stage, reports[-1])

    with Library(work / "cache") as library:
        with shown_progress() as task:
            library.index(work / "photos", task=task)
        start, start_cpu = time.perf_counter(), time.process_time()
        groups = library.duplicates(task=Task(note_stage))
        end = time.perf_counter()
        cpu = time.process_time() - start_cpu
    print(f"{count:,} files on {core_count()} cores: {end - start:.1f} s, {cpu:.1f} s of processor time")
    for stage, seconds in zip(starts, np.diff([*starts.values(), end]), strict=True):
        print(f"  {stage}: {seconds:.1f} s")
    print(f"Longest wait for a progress report: {np.diff([start, *reports, end]).max():.1f} s")
    found = [file for group in map(set, groups) for file in group if original_of(file) in group - {file}]
    variants = sum(kind_of(file).startswith("variant") for file in found)
    mixed = sum(len(set(map(original_of, group))) > 1 for group in groups)
    print(f"Copies found with their original: {len(found) - variants:,} of {count // 10:,}")
    print(f"Variants found with their original: {variants:,} of {len(range(5, count, 50)):,}")
    print(f"Groups that mix originals: {mixed:,} of {len(groups):,}")


def pairs_of(groups: Iterable[list[Path]]) -> set[Pair]:
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def true_share(pairs: set[Pair]) -> float:
    return sum(original_of(one) == original_of(other) for one, other in pairs) / max(len(pairs), 1)


def kind_of(file: Path) -> str:
    return file.stem.partition("-")[2]


def original_of(file: Path) -> Path:
    return file.with_stem(file.stem.partition("-")[0] + "-original")


if __name__ == "__main__":
    main()
