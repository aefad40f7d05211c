"""Going through many pictures a few at a time, with progress."""

from collections.abc import Iterator

from cdebrowser.progress import Task

BATCH = 128


def batches(count: int, stage: str, task: Task) -> Iterator[slice]:
    for start in range(0, count, BATCH):
        task.report(stage, start, count)
        yield slice(start, start + BATCH)
