"""Search by words and by meaning: its rows, and the measurements that they run in processes of their own."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from cdebrowser import Error, Library, imaging
from cdebrowser.engine.core.picture import Picture
from cdebrowser.engine.methods.meaning import codes
from cdebrowser.engine.methods.meaning.vocabulary import read_groups, vocabulary, words_of
from cdebrowser.engine.methods.meaning.words import JUDGED
from cdebrowser.library.filters.counts import store_columns
from cdebrowser.library.indexing.extraction import stored_key
from cdebrowser.library.meaning import Meaning
from cdebrowser.library.search.searcher import Hit
from cdebrowser.models.encoder import picture_tower, text_tower
from cdebrowser.models.folder import PICTURE_TOWER, ModelFolder
from cdebrowser.parallel import batched, one_blas_thread, parallel_map
from cdebrowser.progress import Task
from scripts.benchmark.measures import spread_paths
from scripts.benchmark.probe import median, memory, probe, seconds
from scripts.benchmark.row import Row, ms
from scripts.benchmark.workspace import Workspace

_FLOAT_PICTURES = 40
_REAL_DESCRIPTORS = 300  # the large caches are filled with crosses of these
_QUARTER = 192  # a descriptor begins with three runs of so many bytes, which hold four values in each column
_HITS, _RECALL_QUERIES = 50, 30


def meaning(workspace: Workspace) -> Iterator[Row]:
    if problem := Meaning().unavailable():
        raise Error(problem)
    holidays = workspace.collections[1]
    found, floats = (
        probe("meaning.describing", holidays, cores=2),
        probe("meaning.float_graph", holidays, cores=2),
    )
    gain = floats / found["seconds"]
    measured = f"{ms(found['seconds'])} a picture; {gain:.2f}× as fast as in float32; {found['peak']:,.0f} MB"
    yield Row("Describing pictures", measured)
    yield Row("Its cache", f"{found['bytes']:.0f} bytes a picture", minor=True)

    product = probe("baselines.product")
    yield Row("A bare 1,000,000×128 float32 product", ms(product), minor=True)
    for size in workspace.sizes:
        cache = workspace.cache(size)
        probe("meaning.fill", cache, workspace.photos)
        probe("meaning.storing", cache)
        found = probe("meaning.searching", cache)
        words, picture = (_beside(found[name], product, size) for name in ("words", "picture"))
        measured = f"{words}, plus {ms(found['text'])} for the text; the first {ms(found['first'])}"
        yield Row(f"Words over {size:,}", measured)
        measured = f"{ms(found['judging'])} a search, and {ms(found['list'])} to load the list"
        yield Row("Of that, the cut-off at its most", measured, minor=True)
        yield Row(f"`meaning` query over {size:,}", f"{picture}; {found['peak']:,.0f} MB with words")
        if size >= codes.CODED_FROM:
            shares = probe("meaning.recall", cache).items()
            parts = [f"{np.mean(some):.1%} for {kind} (at worst {min(some):.0%})" for kind, some in shares]
            yield Row(f"Found of the exact first {_HITS}", "; ".join(parts))


def _beside(took: float, product: float, size: int) -> str:
    return f"{ms(took)} ({took / product:.1f}× the product)" if size == 1_000_000 else ms(took)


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


def fill(cache: str, photos: list[str]) -> None:
    """Give each picture a real descriptor that has taken up to half of its vector's values from another."""
    feature, random = Meaning().feature, np.random.default_rng(0)
    with Library(cache) as library:
        stored = library.cache.descriptors.pictures_with(stored_key(feature))
        if not (missing := [one for one in library.catalog().pictures.tolist() if one not in stored]):
            return
        photos = photos[:: len(photos) // _REAL_DESCRIPTORS]
        real = np.array(list(parallel_map(lambda path: feature.extract(Picture(imaging.load(path))), photos)))
        for batch in batched(missing, 20_000):
            rows, others = random.choice(real, (2, len(batch)))
            taken = random.random((len(batch), _QUARTER)) < random.uniform(0.1, 0.5, (len(batch), 1))
            np.copyto(rows[:, : 3 * _QUARTER], others[:, : 3 * _QUARTER], where=np.tile(taken, 3))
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
        words = median(seconds(partial(library.search_words, one, _HITS)) for one in texts)
        picture_tower()
        picture = median(seconds(partial(library.search, one, "meaning")) for one in spread_paths(library, 5))
    times = {"first": first, "text": text, "words": words, "picture": picture}
    return {**times, **cut_off(), "peak": memory(peak=True)}


def recall(cache: str) -> dict[str, list[float]]:
    """For each query, the share of an exact search's hits that the search through codes has too."""
    with Library(cache) as library:
        words = np.random.default_rng(0).choice(words_of(read_groups()), _RECALL_QUERIES).tolist()
        by_picture = partial(library.search, method="meaning", k=_HITS)
        kinds = {
            "words": [partial(library.search_words, word, _HITS) for word in words],
            "pictures": [partial(by_picture, path) for path in spread_paths(library, _RECALL_QUERIES)],
        }

        def found(searches: Sequence[Callable[[], list[Hit]]]) -> list[set[Path]]:
            return [{hit.path for hit in search()} for search in searches]

        shares = {}
        for kind, searches in kinds.items():
            coded = found(searches)
            with patch.object(codes, "CODED_FROM", math.inf):
                exact = found(searches)
            shares[kind] = [len(ours & true) / len(true) for ours, true in zip(coded, exact, strict=True)]
        return shares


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
