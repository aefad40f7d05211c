"""Regenerate the tables of docs/duplicates.md.

    CDEBROWSER_DATA=... python scripts/duplicate_figures.py

CDEBROWSER_DATA holds the folders `camera` and `wang`. The figures need the `bench` extra.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from figures import DOCS, data_folder, rewrite_tables, table
from PIL import Image

from cdebrowser import imaging
from cdebrowser.library.disk.paths import natural_key
from cdebrowser.library.library import Library

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.duplicates import cases
from tests.duplicates.documents import DOCUMENTS
from tests.edits import EDITS

TABLES = ("camera", "cases", "wang")
WANG_STEP = 5  # every so many photos are used
EDITS_EACH = 3
PDQ_DISTANCE = 31  # the threshold that its authors suggest
SEED = 2029
Pair = tuple[Path, Path]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the files here, and reuse them")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    args = parser.parse_args()
    data = data_folder(parser, "camera", "wang")
    makers = {"camera": camera_table, "cases": cases_table, "wang": edits_table}
    with tempfile.TemporaryDirectory() as temporary:
        work = (args.keep or Path(temporary)).resolve()
        rewrite_tables(
            DOCS / "duplicates.md", lambda: {name: makers[name](data, work / name) for name in args.tables}
        )


def find_pictures(folder: Path) -> list[Path]:
    return sorted(filter(imaging.is_picture, folder.rglob("*")), key=lambda path: natural_key(bytes(path)))


def camera_table(data: Path, work: Path) -> str:
    """Each photo gets every other kind of copy that is a JPEG."""
    kinds = [kind for kind in cases.PLAIN_COPIES if "without loss" not in kind]
    made: Counter[str] = Counter()
    for number, source in enumerate(find_pictures(data / "camera")):
        original, rng = cases.File("jpg", source.read_bytes()), np.random.default_rng([SEED, number])
        own_kinds = kinds[number % 2 :: 2]
        made.update(own_kinds)
        if not (folder := work / str(number)).exists():
            copies = [cases.PLAIN_COPIES[kind](original, rng) for kind in own_kinds]
            cases.write(folder, [original, *copies], ["original", *own_kinds])
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        library.index(work)
        taken = Counter(path.stem for group in library.duplicates() for path in group[1:])
    rows = [[kind.capitalize().replace("opencv", "OpenCV"), made[kind], taken[kind]] for kind in kinds]
    return table(["Copy", "Files", "Taken"], rows, right=True)


def write_cases(data: Path, work: Path) -> Iterator[tuple[str, Path, Path]]:
    """Each case's row in the table, its folder and its original. Names and times tell nothing."""
    photos = [Image.fromarray(imaging.read(path, 1600).pixels) for path in find_pictures(data / "camera")]

    def photo(number: int) -> Image.Image:
        rng, whole = np.random.default_rng([SEED, number]), photos[number % len(photos)]
        width = rng.uniform(0.6, 1) * min(whole.width, 1.5 * whole.height)
        x, y = rng.uniform(0, (whole.width - width, whole.height - width / 1.5))
        return whole.resize((900, 600), Image.Resampling.LANCZOS, (x, y, x + width, y + width / 1.5))

    def document(number: int) -> Image.Image:
        return DOCUMENTS[number % len(DOCUMENTS)](number)

    rows = {
        "Copies of photos": (cases.COPIES, photo, 3),
        "Copies of documents": (cases.COPIES, document, 1),
        "Slightly retouched photos": (cases.RETOUCHED, photo, 4),
        "Versions of photos": (cases.VERSIONS, photo, 3),
        "Versions of documents": (cases.DOCUMENT_VERSIONS, document, 3),
        "Different shots": (cases.DIFFERENT, photo, 3),
        "Different documents": (cases.DIFFERENT_DOCUMENTS, int, 3),
    }
    number = 0
    for row, (kinds, source, each) in rows.items():
        for kind, make in kinds.items():
            for number in range(number + 1, number + 1 + each):  # noqa: B020
                rng, folder = np.random.default_rng([SEED, number, 1]), work / "cases" / f"{number} {kind}"
                names = "ab" if rng.random() < 0.5 else "ba"
                if not folder.exists():
                    cases.write(folder, make(source(number), rng), names)
                yield row, folder, next(folder.glob(f"{names[0]}.*"))


def cases_table(data: Path, work: Path) -> str:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        written = list(write_cases(data, work))
        library.index(work / "cases")
        for row, folder, original in written:
            strict, normal = library.duplicates(folder), library.duplicates(folder, strictness="normal")
            found = {
                "all": True,
                "taken": strict,
                "normal": normal,
                "keeper": normal and normal[0][0] == original,
                "pdq": pdq_pairs(sorted(folder.iterdir())),
            }
            counts[row].update(name for name, true in found.items() if true)
    head = ["", "Pairs", "Taken", "Grouped by `normal`", "By PDQ", "The original is the keeper"]
    rows = [
        [
            *(row, count["all"], count["taken"], count["normal"], count["pdq"]),
            "" if row.startswith("Different") else f"{count['keeper']} of {count['normal']}",
        ]
        for row, count in counts.items()
    ]
    return table(head, rows, right=True)


def edits_table(data: Path, work: Path) -> str:
    """Files are named `<number of the original>-<edit>.jpg`."""
    photos = work / "photos"
    if not photos.exists():
        photos.mkdir(parents=True)
        for number, source in enumerate(find_pictures(data / "wang")[::WANG_STEP]):
            (photos / f"{number}-original.jpg").write_bytes(source.read_bytes())
            rng, image = np.random.default_rng([SEED, number]), Image.open(source).convert("RGB")
            for index in rng.choice(len(EDITS), EDITS_EACH, replace=False):
                EDITS[index](image, rng).save(photos / f"{number}-{EDITS[index].__name__}.jpg", quality=90)
    files = sorted(photos.iterdir())
    for file in files:
        os.utime(file, (1e9, 1e9))
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        library.index(photos)
        groups = {f"`{step}`": library.duplicates(strictness=step) for step in ("normal", "loose")}
    reported = {name: pairs_of(some) for name, some in groups.items()} | {"PDQ": pdq_pairs(files)}

    made = Counter(kind_of(file) for file in files if kind_of(file) != "original")
    found = [
        Counter(kind_of(file) for file in files if tuple(sorted((file, original_of(file)))) in pairs)
        for pairs in reported.values()
    ]
    for kind, count in made.items():
        print(kind, *(f"{name} {one[kind] / count:.1%}" for name, one in zip(reported, found, strict=True)))
    rows = {"Edits found": [one.total() / made.total() for one in found]}
    rows["Reported pairs that are true"] = [
        share(original_of(one) == original_of(other) for one, other in pairs) for pairs in reported.values()
    ]
    cells = [[name, *(f"{value:.1%}" for value in values)] for name, values in rows.items()]
    kept = [
        share(kind_of(one[0]) == "original" for one in some if original_of(one[0]) in one)
        for some in groups.values()
    ]
    cells.append(["The original is the keeper", *(f"{value:.1%}" for value in kept), ""])
    return table(["", *reported], cells, right=True)


def pdq_pairs(files: Sequence[Path]) -> set[Pair]:
    """Over all eight turns and mirrorings."""
    import pdqhash

    bits = np.array(
        [pdqhash.compute_dihedral(imaging.read(file, 512).pixels)[0] for file in files], np.float32
    )
    signs = 2 * bits - 1
    near = np.any(
        [signs[:, 0] @ turned.T >= 256 - 2 * PDQ_DISTANCE for turned in signs.swapaxes(0, 1)], axis=0
    )
    return {(files[one], files[other]) for one, other in np.argwhere(np.triu(near | near.T, 1))}


def pairs_of(groups: Iterable[list[Path]]) -> set[Pair]:
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def share(answers: Iterable[bool]) -> float:
    return float(np.mean(list(answers) or [0]))


def kind_of(file: Path) -> str:
    return file.stem.partition("-")[2]


def original_of(file: Path) -> Path:
    return file.with_stem(file.stem.partition("-")[0] + "-original")


if __name__ == "__main__":
    main()
