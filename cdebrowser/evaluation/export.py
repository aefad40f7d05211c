"""An evaluation as files for other programs: NumPy arrays, which hold no pickles, and trec_eval's."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np

from cdebrowser.engine.core.arrays import Floats
from cdebrowser.errors import ParameterError
from cdebrowser.evaluation.naming import file_stem
from cdebrowser.evaluation.reports.report import make_folder
from cdebrowser.evaluation.retrieval import Evaluation
from cdebrowser.library.disk.atomic import whole_file
from cdebrowser.library.disk.paths import PathLike, real
from cdebrowser.parallel import parallel_map
from cdebrowser.progress import Task

_VECTORS_AT_ONCE = 256


def write_scores(evaluation: Evaluation, key: str, path: PathLike, task: Task | None = None) -> None:
    """`scores` is queries × database, as they were ranked. A query's score with itself or its junk is NaN."""
    corpus, method, work = evaluation.corpus, evaluation.result(key).method, task or Task()
    queries = sorted(evaluation.queries.tolist(), key=corpus.names.__getitem__)
    database = sorted(range(corpus.database_size), key=corpus.names.__getitem__)
    corpus.matrix(method)  # built before the threads ask for it

    def rows() -> Iterable[Floats]:
        for done, ranking in enumerate(parallel_map(partial(corpus.judged_ranking, method), queries)):
            work.report("Writing scores", done, len(queries))
            scores = np.full(corpus.database_size, np.nan, np.float32)
            scores[ranking.rows] = ranking.scores
            yield scores[database]

    texts = {
        "queries": [corpus.names[row] for row in queries],
        "query_labels": [corpus.labels[row] or "" for row in queries],
        "database": [corpus.names[row] for row in database],
        "database_labels": [corpus.labels[row] or "" for row in database],
    }
    _write(real(path), "scores", (len(queries), len(database)), rows(), texts)


def write_vectors(evaluation: Evaluation, key: str, path: PathLike, task: Task | None = None) -> None:
    """`rows` has a vector for each of `paths`, as the library's own export does."""
    corpus, method, work = evaluation.corpus, evaluation.result(key).method, task or Task()
    order = sorted(range(corpus.picture_count), key=corpus.names.__getitem__)
    descriptors = [corpus.descriptors[method.feature][row] for row in order]
    learned = corpus.matrix(method).learned

    def rows() -> Iterable[Floats]:
        for start in range(0, len(order), _VECTORS_AT_ONCE):
            work.report("Writing vectors", start, len(order))
            yield method.vectors(descriptors[start : start + _VECTORS_AT_ONCE], learned)

    texts = {
        "paths": [str(corpus.paths[row]) for row in order],
        "labels": [corpus.labels[row] or "" for row in order],
    }
    _write(real(path), "rows", (len(order), method.vectors(descriptors[:1], learned).shape[1]), rows(), texts)


def _write(
    path: Path, name: str, shape: tuple[int, int], rows: Iterable[Floats], texts: Mapping[str, Sequence[str]]
) -> None:
    """The large array is written row by row, since it may not fit in memory."""
    with whole_file(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        for text_name, values in texts.items():
            with archive.open(f"{text_name}.npy", "w") as member:
                np.save(member, np.array(values, str))
        with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            np.lib.format.write_array_header_1_0(
                member, {"descr": "<f4", "fortran_order": False, "shape": shape}
            )
            for row in rows:
                member.write(row.astype("<f4").tobytes())


def write_trec(
    evaluation: Evaluation, folder: PathLike, depth: int | None = None, task: Task | None = None
) -> list[Path]:
    """qrels.txt, and METHOD.run for each method with the best `depth` results of each query, or all."""
    if depth is not None and depth < 1:
        raise ParameterError(f"The depth of a TREC run must be 1 or more, not {depth}.")
    task, folder = task or Task(), make_folder(folder)
    ids = [quote(os.fsencode(name)) for name in evaluation.corpus.names]
    files = {folder / "qrels.txt": _judgments(evaluation, ids, task)}
    for key in evaluation.results:
        files[folder / f"{file_stem(key)}.run"] = _run(evaluation, key, ids, depth or len(ids), task)
    for path, chunks in files.items():
        with whole_file(path) as stream:
            stream.writelines(chunk.encode() for chunk in chunks)
    return list(files)


def falling_scores(scores: Floats) -> Floats:
    """The scores to six places, each lowered just enough to lie below the one before.

    trec_eval ignores the rank column and orders equal scores by name, which would undo our order.
    """
    places = np.arange(len(scores))
    millionths = np.minimum.accumulate(np.rint(scores.astype(float) * 1e6) + places) - places
    return np.asarray(millionths / 1e6)


def _judgments(evaluation: Evaluation, ids: list[str], task: Task) -> Iterator[str]:
    for done, query in enumerate(evaluation.queries.tolist()):
        task.report("Writing judgments", done, len(evaluation.queries))
        yield "".join(f"{ids[query]} 0 {ids[row]} 1\n" for row in evaluation.corpus.relevant(query).tolist())


def _run(evaluation: Evaluation, key: str, ids: list[str], depth: int, task: Task) -> Iterator[str]:
    method, tag, queries = evaluation.results[key].method, file_stem(key), evaluation.queries.tolist()
    evaluation.corpus.matrix(method)  # built before the threads ask for it
    rankings = parallel_map(partial(evaluation.corpus.search, method, k=depth), queries)
    for done, (query, ranking) in enumerate(zip(queries, rankings, strict=True)):
        task.report(f"Writing {tag}.run", done, len(queries))
        results = zip(ranking.rows.tolist(), falling_scores(ranking.scores).tolist(), strict=True)
        yield "".join(
            f"{ids[query]} Q0 {ids[row]} {rank} {score:.6f} {tag}\n"
            for rank, (row, score) in enumerate(results, 1)
        )
