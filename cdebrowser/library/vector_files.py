"""Vectors as users' .npy and .npz files."""

import os
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cdebrowser.engine.core.arrays import Floats
from cdebrowser.errors import Error
from cdebrowser.library.atomic import whole_file
from cdebrowser.library.paths import printable

NUMPY_FAULTS = (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile)


def read_vectors(file: Path, path_list: Path | None = None) -> tuple[list[Path], Floats]:
    """From an .npz with `paths` and `rows`, or an .npy with a text file that has one path on each line.

    A relative path starts from the folder of the file that names it.
    """
    try:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            arrays = {"rows": loaded}
        else:
            with loaded:
                arrays = dict(loaded)
        listed = path_list.read_text("utf-8-sig").splitlines() if path_list else arrays.get("paths")
    except NUMPY_FAULTS as error:
        cause = "it is no .npy or .npz file of plain arrays, and pickles are never loaded"
        cause = f"{path_list} is not UTF-8 text" if isinstance(error, UnicodeError) else cause
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else cause
        raise Error(printable(f"The vectors in “{file}” cannot be read: {cause}.")) from error
    tables = [array for array in arrays.values() if array.ndim == 2 and array.dtype.kind in "biuf"]
    if (rows := arrays.get("rows", tables[0] if len(tables) == 1 else None)) is None:
        raise Error(f"“{printable(file)}” needs one 2-D array named rows, with a row for each picture.")
    if listed is None or np.ndim(listed) != 1 or np.asarray(listed).dtype.kind not in "US":
        raise Error(
            f"“{printable(file)}” does not say which picture each row is for. "
            "Save an .npz with the arrays paths and rows, or name a text file with one path on each line."
        )
    folder = (path_list or file).parent
    return [folder / os.fsdecode(path) for path in list(listed) if path], rows


def write_vectors(file: Path, paths: Sequence[Path], rows: Floats) -> None:
    """An .npz that `read_vectors` takes."""
    with whole_file(file) as stream:
        np.savez(stream, paths=np.array([str(path) for path in paths], str), rows=rows)
