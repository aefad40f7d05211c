"""Text in pictures: reading beside rapidocr's defaults, and searching beside a search by words."""

import random
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from cdebrowser import Error, Library, Task
from cdebrowser.library.meaning import Meaning
from cdebrowser.library.text import pack_text
from cdebrowser.models import ocr
from cdebrowser.models.encoder import text_tower
from cdebrowser.models.runtime import load_onnxruntime
from cdebrowser.parallel import batched
from scripts.benchmark.probe import median, memory, probe, processor_seconds
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace
from scripts.text_figures import data, vocabulary

_ONE_DOCUMENT_IN = 20
_QUERIES = (
    *("total", "warranty", "tax", "invoice number", "thank you please come again", "12.50", "0355423228"),
    *("statonery", "jalan 47500", "camel", "receipt"),
)


def text(workspace: Workspace) -> Iterator[Row]:
    if problem := ocr.unavailable():
        raise Error(problem)
    folder = workspace.built("documents", _ONE_DOCUMENT_IN, with_one_document)
    ours, peer = probe("text.reading", folder), probe("text.reading_with_defaults", folder)
    gain = peer / ours["seconds"]
    measured = (
        f"{ms(ours['seconds'])} a file; {gain:.1f}× as fast as rapidocr's defaults; {ours['peak']:,.0f} MB"
    )
    yield Row("Reading text", measured)

    size = workspace.file_sizes[-1]
    if not Meaning().unavailable():
        probe("meaning.fill", workspace.cache(size), workspace.photos)
    found = probe("text.searching", workspace.cache(size))
    work = f"Search by text over {size:,}"
    measured = f"{ms(found['text'])}; the slowest {ms(found['slowest'])}; the first {ms(found['first'])}"
    yield Row(work, measured)
    if words := found.get("words"):
        yield Row("A search by words there", ms(words), minor=True)


def with_one_document(folder: Path) -> None:
    """The photos repeat, and differ after their end marker."""
    photos = sorted(data("camera").glob("*.jpg"))
    for number in range(_ONE_DOCUMENT_IN - 1):
        (folder / f"{number}.jpg").write_bytes(photos[number % len(photos)].read_bytes() + b"%d" % number)
    shutil.copy(data("receipts") / "245.jpg", folder / "document.jpg")


def reading(folder: str) -> dict[str, float]:
    """From indexed files to stored text, with the loading of the networks."""
    with tempfile.TemporaryDirectory() as cache, Library(cache) as library:
        count = library.index(folder).indexed
        took = processor_seconds(partial(library.text.run, Task(), workers=1))
    return {"seconds": took / count, "peak": memory(peak=True)}


def reading_with_defaults(folder: str) -> float:
    """But on one thread, since threads that wait for work would count against it."""

    def read() -> None:
        load_onnxruntime()
        from rapidocr import RapidOCR

        settings = {"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
        engine = RapidOCR(params=settings)
        for file in files:
            engine(file)

    files = sorted(Path(folder).iterdir())
    return processor_seconds(read) / len(files)


def searching(cache: str) -> dict[str, float]:
    """One picture in twenty is given 40 lines of the receipts' words and of prices, for the time being."""
    chance, words = random.Random(0), vocabulary()

    def document() -> bytes:
        lines = (f"{' '.join(chance.sample(words, 3))} {chance.uniform(1, 99):.2f}" for _ in range(40))
        read = "\n".join(lines)
        return pack_text(read, np.full((len(read), 4), 0.5)).tobytes()

    with Library(cache) as library:
        for batch in batched(library.catalog().pictures.tolist(), 10_000):
            library.text.store({one: b"" if one % _ONE_DOCUMENT_IN else document() for one in batch})
    with Library(cache) as library:
        found = {"first": processor_seconds(partial(library.search_text, "boat"))}
        each = [processor_seconds(partial(library.search_text, one)) for one in _QUERIES]
        found |= {"text": median(each), "slowest": max(each)}
        library.text.remove_results()
        if not Meaning().unavailable():
            library.search_words("a boat")
            for one in _QUERIES:  # the tower remembers them, so that only the search itself is timed
                text_tower().vector(one)
            found["words"] = median(processor_seconds(partial(library.search_words, one)) for one in _QUERIES)
    return found
