"""Installing and removing the model."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cdebrowser.models import source
from cdebrowser.models.download import download
from cdebrowser.models.encoder import require_runtime, unload
from cdebrowser.models.folder import ModelError, ModelFolder, folder_size
from cdebrowser.progress import Task


def install(folder: ModelFolder, task: Task, files: Path | None = None) -> bool:
    """Download and convert the model, or convert the published `files`. False if it was there already."""
    require_runtime()
    if folder.is_intact():
        return False
    with _exclusive(folder):
        needed = source.KEPT_BYTES - folder_size(folder.converted)
        if files is None:
            _require_room(folder, needed + source.download_bytes() - folder_size(folder.downloads))
            download(folder.downloads, task)
        else:
            _check(files, task)
            _require_room(folder, needed)
        _convert(files or folder.downloads, folder, task)
        for leftover in set(folder.subfolders()) - {folder.converted, files}:
            shutil.rmtree(leftover)
    return True


def remove(folder: ModelFolder) -> int:
    """Delete the model and any part of a download. Returns the bytes freed."""
    if not folder.subfolders():
        return 0
    with _exclusive(folder):
        freed = folder.size()
        for subfolder in folder.subfolders():
            shutil.rmtree(subfolder)
    return freed


@contextmanager
def _exclusive(folder: ModelFolder) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        folder.root.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.lock_file, timeout=0):
            unload()
            yield
    except Timeout:
        raise ModelError("Another CDE Browser is installing the model. Wait until it has finished.") from None
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise ModelError(
                f"The disk that holds “{folder.root}” is full. Make room and try again."
            ) from error
        raise ModelError(f"“{error.filename or folder.root}” cannot be used: {error.strerror}.") from error


def _require_room(folder: ModelFolder, needed: int) -> None:
    if (free := shutil.disk_usage(folder.root).free) < needed:
        raise ModelError(
            f"Installing the model needs {needed / 1e9:.1f} GB, and the disk that holds “{folder.root}” has "
            f"{free / 1e9:.1f} GB free. Make room and try again."
        )


def _check(files: Path, task: Task) -> None:
    origin = f"{source.REPOSITORY} on Hugging Face, revision {source.REVISION[:7]}"
    for file in source.FILES:
        path = files / file.name
        if not path.is_file():
            raise ModelError(f"There is no {file.name} in “{files}”. Copy it there from {origin}.")
        if not file.matches(path, task):
            raise ModelError(f"“{path}” is damaged or belongs to another model. Copy it again from {origin}.")


def _convert(files: Path, folder: ModelFolder, task: Task) -> None:
    from cdebrowser.models.convert import convert

    shutil.rmtree(folder.converted, ignore_errors=True)
    folder.converted.mkdir()
    try:
        convert(files, folder.converted, task)
        folder.write_manifest()
    except BaseException:
        shutil.rmtree(folder.converted, ignore_errors=True)
        raise
