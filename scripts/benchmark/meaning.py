"""Search by words and by meaning: its rows, and the measurements that they run in processes of their own."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from cdebrowser import Error, Library, imaging
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.meaning.vocabulary import vocabulary
from cdebrowser.engine.methods.meaning.words import JUDGED
from cdebrowser.library.filters.counts import store_columns
from cdebrowser.library.indexing.extraction import stored_key
from cdebrowser.library.meaning import Meaning
from cdebrowser.models.encoder import picture_tower, text_tower
from cdebrowser.models.folder import PICTURE_TOWER, ModelFolder
from cdebrowser.parallel import batched, one_blas_thread, parallel_map
from cdebrowser.progress import Task
from scripts.benchmark.measures import spread_paths
from scripts.benchmark.probe import median, memory, probe, seconds
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace

_FLOAT_PICTURES = 40
_REAL_DESCRIPTORS = 100  # the large caches are filled with variations of these


def meaning(workspace: Workspace) -> Iterator[Row]:
    if problem := Meaning().unavailable():
        raise Error(problem)
    holidays = workspace.collections[1]
    found, floats = (
        probe("meaning.describing", holidays, cores=2),
        probe("meaning.float_graph", holidays, cores=2),
    )
    gain = floats / found["seconds"]
    measured = f"{ms(found['seconds'])} a picture; {gain:.2f}× as fast as the float32 graph ({ms(floats)})"
    yield Row("Describing pictures for `meaning`", measured)
    yield Row("Its peak memory", f"{found['peak']:,.0f} MB")
    yield Row("Its cache", f"{found['bytes']:.0f} bytes a picture")

    product = probe("baselines.product")
    yield Row("A bare 1,000,000×128 float32 product", ms(product), minor=True)
    for size in workspace.sizes:
        cache = workspace.cache(size)
        probe("meaning.fill", cache, holidays)
        probe("meaning.storing", cache)
        found = probe("meaning.searching", cache)
        words, picture = (_beside(found[name], product, size) for name in ("words", "picture"))
        measured = f"{words}, plus {ms(found['text'])} for the text"
        measured += f"; the first takes {ms(found['first'])}"
        yield Row(f"Words over {size:,}", measured)
        measured = f"{ms(found['judging'])} a search, and {ms(found['list'])} to load the list"
        yield Row("Of that, the cut-off at its most", measured, minor=True)
        yield Row(f"`meaning` query over {size:,}", picture)
    yield Row(f"Their peak memory over {size:,}", f"{found['peak']:,.0f} MB")


def _beside(took: float, product: float, size: int) -> str:
    return f"{ms(took)} ({took / product:.1f}× the bare product)" if size == 1_000_000 else ms(took)


def describing(folder: str) -> dict[str, float]:
    """From cached thumbnails to stored descriptors, with both towers loaded as in the window."""

    def size_on_disk() -> int:
        return sum(file.stat().st_size for file in Path(cache).iterdir() if file.is_file())

    with tempfile.TemporaryDirectory() as cache:
        with Library(cache) as library:
            count = library.index(folder).indexed
        before = size_on_disk()
        with Library(cache) as library:
            text_tower(), picture_tower()
            took = seconds(partial(library.meaning.run, Task()))
            library.search_words("a boat")
            library.search(spread_paths(library, 1)[0], "meaning")
        return {
            "seconds": took / count,
            "peak": memory(peak=True),
            "bytes": (size_on_disk() - before) / count,
        }


def float_graph(folder: str) -> float:
    """Seconds a picture for the network alone, with a picture on each core or one on both if quicker."""
    from safetensors.numpy import load_file

    from cdebrowser.models.graph import Arithmetic, picture_graph
    from cdebrowser.models.inputs import GRID, patches_of
    from cdebrowser.models.runtime import Session

    graph = picture_graph(load_file(ModelFolder.locate().checked(PICTURE_TOWER)), Arithmetic.FLOAT)
    inputs = [patches_of(imaging.load(path)) for path in sorted(Path(folder).glob("*/*"))[:_FLOAT_PICTURES]]
    masks = np.zeros((1, GRID * GRID), np.float32)

    def timed(workers: int, threads: int) -> float:
        run = partial(Session(graph, threads=threads).run, masks=masks)
        run(patches=inputs[0])
        return seconds(lambda: list(parallel_map(lambda one: run(patches=one), inputs, workers)))

    return min(timed(2, 1), timed(1, 2)) / len(inputs)


def fill(cache: str, folder: str) -> None:
    """Give each picture a real descriptor with the lowest bits of its vector changed at random."""
    feature, random = Meaning().feature, np.random.default_rng(0)
    with Library(cache) as library:
        stored = library.cache.descriptors.pictures_with(stored_key(feature))
        if not (missing := [one for one in library.catalog().pictures.tolist() if one not in stored]):
            return
        photos = sorted(Path(folder).glob("*/*"))[::4][:_REAL_DESCRIPTORS]
        real = np.array(list(parallel_map(lambda path: feature.extract(Picture(imaging.load(path))), photos)))
        for batch in batched(missing, 20_000):
            rows = random.choice(real, len(batch))
            rows[:, :500] ^= random.integers(0, 4, (len(batch), 500), np.uint8)
            library.cache.descriptors.put(
                stored_key(feature), dict(zip(batch, map(bytes, rows), strict=True))
            )


def storing(cache: str) -> None:
    """As at the end of a scan, and of describing."""
    with Library(cache) as library:
        store_columns(library.cache, library.catalog(), Task())
        library.searcher.prepared(Meaning(), library.catalog(), Task())


def searching(cache: str) -> dict[str, float]:
    with Library(cache) as library:
        first = seconds(partial(library.search_words, "a boat"))
        texts = [f"{count} boats on a lake" for count in range(11)]
        # The tower remembers these texts, so the searches that follow take no pass through it.
        text = median(seconds(partial(text_tower().vector, one)) for one in texts)
        words = median(seconds(partial(library.search_words, one, 50)) for one in texts)
        picture_tower()
        picture = median(seconds(partial(library.search, one, "meaning")) for one in spread_paths(library, 5))
    times = {"first": first, "text": text, "words": words, "picture": picture}
    return {**times, **cut_off(), "peak": memory(peak=True)}


def cut_off() -> dict[str, float]:
    """Seconds to load the list of words, and to judge as many pictures as a search does at most."""
    vocabulary.cache_clear()
    loading, vector = seconds(vocabulary), text_tower().vector("a boat")
    pictures = np.tile(vector, (JUDGED, 1))

    def judge() -> None:
        sense = vocabulary().sense_of(vector)
        assert sense
        sense.leads(pictures)

    with one_blas_thread():
        return {"list": loading, "judging": median(seconds(judge) for _ in range(5))}
