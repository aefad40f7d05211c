"""Use the app that bundle.py built, or its archive, with no Python on the path.

Run with the Python of `.venv`. The window needs a display. Words are tried if $CDEBROWSER_TEST_MODEL holds
the model.
"""

import argparse
import ast
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from bundling.licenses import UNKNOWN
from checks import (
    check_files,
    check_search,
    check_text,
    check_window,
    check_words,
    draw_photos,
    output,
    require,
)
from environment import ROOT

# Those of its libraries that the app uses. The C++ runtime is not part of Windows.
_IN_WINDOWS_10 = (
    "advapi32 authz avicap32 bcrypt bcryptprimitives comctl32 comdlg32 crypt32 d3d9 d3d11 d3d12 dbghelp "
    "dwmapi dwrite dxgi gdi32 icuuc imm32 iphlpapi kernel32 mpr mscms msvcrt ncrypt netapi32 ntdll ole32 "
    "oleaut32 propsys psapi rpcrt4 secur32 setupapi shell32 shlwapi uiautomationcore user32 userenv uxtheme "
    "version winmm ws2_32 wtsapi32"
)

# It runs inside the app, as a plug-in.
_PROBE = """
import importlib, io, os, sys, zoneinfo
from functools import partial
import cdebrowser
from cdebrowser.parallel import Worker

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # as the app does before it imports onnxruntime
for name in os.environ["MODULES"].split():
    importlib.import_module(name)
assert sys.prefix not in os.environ.get("LD_LIBRARY_PATH", "").split(":")
if sys.platform == "win32":
    import ctypes
    kernel, found = ctypes.windll.kernel32, ctypes.create_unicode_buffer(1000)
    kernel.GetModuleHandleW.restype = ctypes.c_void_p
    for library in ("msvcp140", "msvcp140_1", "vcomp140", "vcruntime140", "vcruntime140_1"):
        kernel.GetModuleFileNameW(ctypes.c_void_p(kernel.GetModuleHandleW(library)), found, len(found))
        assert found.value.lower().startswith(sys.prefix.lower()), f"{library} is {found.value}"
zoneinfo.reset_tzpath([])
zoneinfo.ZoneInfo("Europe/Lisbon")

import matplotlib, numpy, onnx.helper
assert matplotlib.get_cachedir().endswith("cdebrowser-fonts")
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
points = TSNE(perplexity=2, max_iter=250).fit_transform(numpy.eye(8))
figure = Figure()
figure.subplots().plot(points)
for kind in ("png", "svg"):
    figure.savefig(io.BytesIO(), format=kind)

with Worker() as worker:
    assert worker.call(os.getpid) != os.getpid()
    assert worker.call(partial(onnx.helper.make_opsetid, "", 17)).version == 17
cdebrowser.register("probe", lambda pixels: pixels.mean(axis=(0, 1)))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("app", type=Path, help="the archive, or the app's folder")
    given = parser.parse_args().app.resolve()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary).resolve()
        app = given if given.is_dir() else unpack(given, folder / "unpacked")
        programs = app / "Contents/MacOS" if sys.platform == "darwin" else app
        ending = ".exe" if sys.platform == "win32" else ""
        command = programs / f"cdebrowser{ending}"
        window_command = command if sys.platform == "linux" else programs / f"CDE Browser{ending}"

        os.chdir(folder)
        try:
            isolate(folder)
            query = draw_photos(folder)
            check_licenses(app)
            if sys.platform == "win32":
                check_windows_files(app)
            check_search(command, query, folder / "photos")
            check_words(command, folder / "photos")
            check_files(command, query, folder)
            check_text(command, folder)
            check_inside(window_command, folder)
            check_window(command, folder, window_command)
        finally:
            os.chdir(ROOT)


def unpack(archive: Path, into: Path) -> Path:
    if sys.platform == "darwin":
        subprocess.run(["ditto", "-x", "-k", archive, into], check=True)
    else:
        shutil.unpack_archive(archive, into)
    (app,) = into.iterdir()
    return app


def isolate(folder: Path) -> None:
    for variable in ("PYTHONPATH", "VIRTUAL_ENV", "LD_LIBRARY_PATH"):
        os.environ.pop(variable, None)
    os.environ["PATH"] = str(folder / "nothing")
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # or else scikit-learn warns that `cat` is not on the path
    os.environ["CDEBROWSER_CACHE_DIR"] = str(folder / "cache")
    os.environ["CDEBROWSER_MODEL_DIR"] = str(folder / "no-model")


def check_licenses(app: Path) -> None:
    licenses = app / ("Contents/Resources/licenses" if sys.platform == "darwin" else "licenses")
    unknown = [line for line in (licenses / "README.txt").read_text("utf-8").splitlines() if UNKNOWN in line]
    require(not unknown, " ".join(["all that it carries has a license", *unknown]))


def check_windows_files(app: Path) -> None:
    """A builder's computer has libraries that a user's lacks, so running the app cannot show this."""
    import pefile  # it comes with PyInstaller on Windows

    files = [file for file in app.rglob("*") if file.suffix.lower() in (".exe", ".dll", ".pyd")]
    supplied = {file.name.lower() for file in files} | {f"{name}.dll" for name in _IN_WINDOWS_10.split()}
    needed = set()
    for file in files:
        with pefile.PE(file, fast_load=True) as binary:
            imports = pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]
            binary.parse_data_directories([imports], import_dllnames_only=True)
            needed |= {one.dll.decode().lower() for one in getattr(binary, "DIRECTORY_ENTRY_IMPORT", [])}
    lacking = sorted(name for name in needed - supplied if not name.startswith("api-ms-win-"))
    require(
        not lacking, " ".join([f"its {len(files)} binaries need only each other and Windows 10", *lacking])
    )

    for name, subsystem in (("CDE Browser.exe", "GUI"), ("cdebrowser.exe", "CUI")):
        with pefile.PE(app / name) as program:
            resources = {entry.id for entry in program.DIRECTORY_ENTRY_RESOURCE.entries}
            require(pefile.RESOURCE_TYPE["RT_GROUP_ICON"] in resources, f"{name} has an icon")
            expected = pefile.SUBSYSTEM_TYPE[f"IMAGE_SUBSYSTEM_WINDOWS_{subsystem}"]
            require(program.OPTIONAL_HEADER.Subsystem == expected, f"{name} is a {subsystem} program")


def check_inside(program: Path, folder: Path) -> None:
    modules = imported_modules()
    (folder / "probe.py").write_text(_PROBE)
    methods = output(program, "methods", "--plugin", folder / "probe.py", MODULES=" ".join(modules))
    require("probe" in methods, f"a plug-in runs, starts a worker and imports all {len(modules)} modules")
    orphan = subprocess.run([program, "--worker"], input=b"", capture_output=True, timeout=60)
    require((orphan.returncode, orphan.stderr) == (0, b""), "a worker whose parent is gone ends quietly")


def imported_modules() -> list[str]:
    """All libraries that the source imports, as far as this system has it. Much is imported on first use."""
    names = set()
    for file in ROOT.glob("cdebrowser/**/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module)
    foreign = [name for name in names if not name.startswith("cdebrowser")]
    return sorted(name for name in foreign if find_spec(name.partition(".")[0]))


if __name__ == "__main__":
    main()
