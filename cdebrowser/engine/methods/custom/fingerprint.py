"""A number that changes with a function's behavior, so that changed code is never answered from the cache."""

import functools
import os
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType

import numpy as np
import xxhash

from cdebrowser.engine.core.arrays import Pixels

_DEEPEST = 6  # references are followed this far, which stops short of a whole neural network's objects
_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def fingerprint(function: Callable[[Pixels], object]) -> int:
    """Hashes the code, all that it refers to, and its answer to a fixed picture.

    The answer reveals what the code does not, such as other weights in a file.
    """
    digest = xxhash.xxh3_64()
    for piece in _pieces(function, set(), 0):
        digest.update(piece)
    rows, columns = np.indices((96, 128))
    probe = np.dstack([2 * rows, 2 * columns, rows * columns % 256]).astype(np.uint8)
    with suppress(Exception, SystemExit):  # the error comes again with a real picture, which is then named
        digest.update(np.asarray(function(probe), np.float32).tobytes())
    return digest.intdigest()


def _pieces(value: object, seen: set[int], depth: int) -> Iterator[bytes]:
    if isinstance(value, str | bytes | int | float | complex | np.generic | os.PathLike | None):
        yield ascii(value).encode()
    elif id(value) not in seen and depth <= _DEEPEST:
        seen.add(id(value))
        if isinstance(value, np.ndarray) and value.dtype != object:
            yield value.tobytes()
        elif isinstance(value, CodeType):
            yield value.co_code + ascii(value.co_names).encode()
            for constant in value.co_consts:
                yield from _pieces(constant, seen, depth)
        elif isinstance(value, ModuleType):
            yield _module_state(value)
        else:
            for part in _references(value):
                yield from _pieces(part, seen, depth + 1)


def _references(value: object) -> list[object]:
    if isinstance(value, FunctionType):
        if module := _installed_module(value.__module__):
            return [value.__code__, module]
        named = [value.__globals__.get(name) for name in sorted(_names(value.__code__))]
        cells = []
        for cell in value.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                cells.append(cell.cell_contents)
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *named]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return [*sorted(map(ascii, value))]
    if isinstance(value, type):
        return (
            [_installed_module(value.__module__)]
            if _installed_module(value.__module__)
            else [*vars(value).values()]
        )
    return [type(value), *getattr(value, "__dict__", {}).values()]


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)


def _installed_module(name: str | None) -> ModuleType | None:
    module = sys.modules.get(name or "")
    file = getattr(module, "__file__", None)
    return module if name in sys.builtin_module_names or (file and file.startswith(_INSTALLED)) else None


def _module_state(module: ModuleType) -> bytes:
    """The version of the package, and the bytes of the module's own file."""
    package = sys.modules.get(module.__name__.partition(".")[0])
    state = ascii((module.__name__, vars(package or module).get("__version__"))).encode()
    if (file := vars(module).get("__file__")) and file.endswith(".py"):
        with suppress(OSError):
            state += Path(file).read_bytes()
    return state
