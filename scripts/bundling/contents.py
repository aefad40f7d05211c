"""What the bundle carries beyond what PyInstaller finds, and what it leaves out."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

ROOT = Path(__file__).resolve().parents[2]
RESOURCES = ROOT / "resources"

Entry = tuple[str, str, str]  # PyInstaller's record of a file: its name in the bundle, its source, its kind

# Linux. The others stay the system's own, since they must match its drivers, fonts and themes.
CARRIED_SYSTEM_LIBRARIES = [
    # Qt needs these, and many desktops lack them.
    *(f"libxcb-{name}.so*" for name in ("cursor", "icccm", "image", "keysyms", "render-util", "util")),
    # Python needs these, and their names differ between systems.
    *(
        f"lib{name}.so*"
        for name in ("bz2", "crypto", "expat", "ffi", "lzma", "mpdec", "sqlite3", "ssl", "uuid")
    ),
]

# It has matplotlib list all fonts anew at each start, in a folder that a killed worker leaves behind.
UNWANTED_HOOKS = ["pyi_rth_mplconfig"]
if sys.platform == "linux":
    UNWANTED_HOOKS.append("pyi_rth_pyside6")  # it loads Qt for every command, even where Qt cannot run

# It serves all packages, and so stays where Windows finds it for any of them.
_CPP_RUNTIME = re.compile(r"(msvcp|vcomp|vcruntime)140(_\w+)?\.dll", re.IGNORECASE)

# No supported format is compressed with these.
_UNUSED_CODECS = (
    "aec apng avif bcn bitshuffle blosc blosc2 brunsli cms gif h5checksum heif jetraw jpegls jpegxs lz4 lz4f "
    "lzf lzfse lzham lzo meshopt mozjpeg pcodec pglz qoi quantize rcomp rgbe snappy sperr spng sz3 szip tiff "
    "ultrahdr zfp zlibng zopfli"
)
_UNUSED_MODULES = [
    *("curses", "readline", "tkinter", "PySide6.QtNetwork", "onnx.reference"),
    *(f"imagecodecs._{codec}" for codec in _UNUSED_CODECS.split()),
]
_UNUSED_FILES = [
    "onnxruntime/capi/libonnxruntime.*",  # for programs in C; the Python module holds a copy
    "onnxruntime/capi/onnxruntime.dll",
    "cv2/opencv_videoio_ffmpeg*",  # videos are read by PyAV
    "PySide6/opengl32sw.dll",
    "api-ms-win-*.dll",  # Windows 10 has these two of its own, and loads no others
    "ucrtbase.dll",
    "PySide6/*translations/*",
    "PySide6/*plugins/egldeviceintegrations/*",
    "PySide6/*plugins/generic/*",
    *(
        f"PySide6/*plugins/platforms/*{name}*"
        for name in ("direct2d", "eglfs", "linuxfb", "minimal", "vkkhr", "vnc")
    ),
    "*Qt6EglF[Ss]*",
    "*Qt6Network*",
    "matplotlib/mpl-data/sample_data/*",
    *(  # the plots have no formulas, and use DejaVu Sans, plain and bold
        f"matplotlib/mpl-data/fonts/{name}*"
        for name in ("afm/", "pdfcorefonts/", "ttf/cm", "ttf/STIX", "ttf/*Serif", "ttf/*Mono", "ttf/*Oblique")
    ),
    "sklearn/datasets/*",
]


def needed_packages() -> list[metadata.Distribution]:
    """The project's dependencies on this system, with the extra `jxl`, and theirs in turn."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    waiting = [(line, "") for line in project["dependencies"] + project["optional-dependencies"]["jxl"]]
    seen: set[tuple[str, str]] = set()
    packages = {}
    while waiting:
        line, asked_extra = waiting.pop()
        requirement = Requirement(line)
        if requirement.marker and not requirement.marker.evaluate({"extra": asked_extra}):
            continue
        name = canonicalize_name(requirement.name)
        packages[name] = metadata.distribution(name)
        for extra in ("", *requirement.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                waiting += [(needed, extra) for needed in packages[name].requires or []]
    return [packages[name] for name in sorted(packages)]


def hidden_modules() -> list[str]:
    """Those that are imported by a computed name."""
    own = [
        ".".join(file.relative_to(ROOT).with_suffix("").parts) for file in ROOT.glob("cdebrowser/**/[!_]*.py")
    ]
    codecs = collect_submodules("imagecodecs", lambda name: name.startswith("imagecodecs._"))
    others = ["rapidocr.main", "tzdata"]
    if sys.platform == "darwin":
        others.append("_cffi_backend")  # xattr's compiled module imports it
    return [*own, *(name for name in codecs if name not in _UNUSED_MODULES), *others]


def data_files() -> list[tuple[str, str]]:
    reading_text = collect_data_files("rapidocr", includes=["*.yaml", "models/*.onnx"])
    return [(str(RESOURCES), "cdebrowser/resources"), *reading_text]


def cpp_runtime() -> list[tuple[str, str]]:
    """onnxruntime and rawpy expect it of Windows, which may lack it. Qt's wheel has a copy."""
    files = metadata.distribution("shiboken6").files or []
    return [(str(file.locate()), ".") for file in files if fnmatch(file.name, "msvcp140*.dll")]


def unused_modules(packages: list[metadata.Distribution]) -> list[str]:
    """Libraries import much that is optional, and the app must not depend on what else is installed."""
    needed = {"cdebrowser"} | {canonicalize_name(package.name) for package in packages}
    others = [
        module
        for module, owners in metadata.packages_distributions().items()
        if module.isidentifier() and needed.isdisjoint(map(canonicalize_name, owners))
    ]
    return [*_UNUSED_MODULES, *others]


def without_unused_files(entries: list[Entry]) -> list[Entry]:
    def is_unused(name: str) -> bool:
        return any(fnmatch(name.replace(os.sep, "/"), pattern) for pattern in _UNUSED_FILES)

    return [
        (name, source, kind)
        for name, source, kind in entries
        if not is_unused(name) and not (kind == "SYMLINK" and is_unused(source))
    ]


def in_their_folders(entries: list[Entry], packages: list[metadata.Distribution]) -> list[Entry]:
    """On Windows. PyInstaller moves the DLLs of packages outside site-packages, and then takes many twice."""
    homes = {Path(package.locate_file("")) for package in packages}
    placed = {}
    for name, source, kind in entries:
        home = next((parent for parent in Path(source).parents if parent in homes), None)
        if home and kind == "BINARY" and not _CPP_RUNTIME.fullmatch(name):
            name = str(Path(source).relative_to(home))
        placed[name.lower()] = (name, source, kind)
    return list(placed.values())


def strip_debug_symbols(library: Path, scratch: Path) -> None:
    """On Linux. `strip` lays out anew a library that a wheel's builder patched, and is known to break some.

    So the result is taken only if all that gets loaded lies where it did.
    """
    stripped = scratch / "stripped"
    run = subprocess.run(["strip", "--strip-debug", "-o", stripped, library], capture_output=True)
    if run.returncode == 0 and _segments(stripped) == _segments(library):
        shutil.copyfile(stripped, library)


def _segments(library: Path) -> bytes:
    return subprocess.run(["readelf", "--segments", "--wide", library], capture_output=True).stdout
