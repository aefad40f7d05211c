"""The bare work that each figure is compared with. Nothing here uses CDE Browser."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts.benchmark.probe import median, seconds


def decoding(folder: str) -> float:
    from PIL import Image

    def decode(path: Path) -> None:
        with Image.open(path) as image:
            image.draft("RGB", (image.width // 8, image.height // 8))
            image.load()

    return _seconds_per_file(decode, sorted(Path(folder).iterdir()))


def phash(folder: str, count: int) -> float:
    import imagehash
    from PIL import Image

    def hash_file(path: Path) -> None:
        with Image.open(path) as image:
            imagehash.phash(image)

    return _seconds_per_file(hash_file, sorted(Path(folder).iterdir())[:count])


def walk(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                walk(entry.path)
            else:
                entry.stat()


def product() -> float:
    import numpy as np

    matrix = np.random.default_rng(0).random((1_000_000, 128), np.float32)
    return median(seconds(lambda: matrix @ matrix[0]) for _ in range(21))


def empty_window() -> float:
    """The clock's time once it shows."""
    from PySide6.QtWidgets import QApplication, QMainWindow

    application = QApplication([])
    window = QMainWindow()
    window.show()
    application.processEvents()
    return time.time()


def _seconds_per_file(work: Callable[[Path], None], files: list[Path]) -> float:
    work(files[0])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return seconds(lambda: list(pool.map(work, files))) / len(files)
