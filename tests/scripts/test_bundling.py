"""What goes into the bundle. scripts/check_bundle.py tries the bundle itself."""

import ctypes
import os
import shutil
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec

import pytest

pytest.importorskip("PyInstaller")

from scripts.bundling import build, contents, launch, licenses


def test_only_what_the_project_needs_is_carried():
    packages = contents.needed_packages()
    names = {package.name.lower() for package in packages}
    assert {"numpy", "socksio", "shiboken6"} <= names  # directly, by an extra, and by another package
    left_out = set(contents.unused_modules(packages))
    assert {"pytest", "pip", "PyInstaller"} <= left_out
    assert left_out.isdisjoint({"cdebrowser", "cv2", "PIL", "socksio"})


def test_a_file_that_is_left_out_takes_its_link_along():
    library = os.path.join("onnxruntime", "capi", "libonnxruntime.so.1")
    kept = (os.path.join("onnxruntime", "capi", "libonnxruntime_providers_shared.so"), "/source", "BINARY")
    entries = [(library, "/source", "BINARY"), ("libonnxruntime.so.1", library, "SYMLINK"), kept]
    assert contents.without_unused_files(entries) == [kept]


def test_a_library_is_carried_once_and_the_runtime_where_all_find_it():
    package = metadata.distribution("av")
    codec, runtime = os.path.join("av.libs", "x265.dll"), os.path.join("shiboken6", "msvcp140_1.dll")
    in_place = (codec, str(package.locate_file(codec)), "BINARY")
    at_the_top = [
        ("msvcp140_1.dll", str(package.locate_file(runtime)), "BINARY"),
        ("python3.dll", "/python/python3.dll", "BINARY"),
    ]
    entries = [("x265.dll", in_place[1], "BINARY"), in_place, *at_the_top]
    assert contents.in_their_folders(entries, [package]) == [in_place, *at_the_top]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("strip"), reason="it needs Linux's binutils")
def test_symbols_are_stripped_only_where_that_moves_nothing(tmp_path):
    def stripped(module):
        library = shutil.copyfile(find_spec(module).origin, tmp_path / "library.so")
        before = library.read_bytes()
        contents.strip_debug_symbols(library, tmp_path)
        return before, library.read_bytes()

    _, plain = stripped("kiwisolver._cext")
    assert b".debug_info" not in plain
    ctypes.CDLL(shutil.copy(tmp_path / "library.so", tmp_path / "loaded.so"))
    before, patched = stripped("av.video.frame")  # its wheel's builder renamed the libraries that it needs
    headers = slice(64, 64 + 56 * before[56])  # ELF's table of segments
    assert patched[headers] == before[headers]


def test_every_part_has_its_license_or_is_named_as_lacking_one(tmp_path):
    packages = [metadata.distribution(name) for name in ("imagecodecs", "shiboken6")]
    libraries = [tmp_path / "libstranger.so.1", tmp_path / "MSVCP140.dll"]
    licenses.write(tmp_path / "licenses", packages, libraries)
    index = (tmp_path / "licenses/README.txt").read_text("utf-8").splitlines()
    assert [line for line in index if licenses.UNKNOWN in line] == [f"{licenses.UNKNOWN} libstranger.so.1"]
    assert any(line.startswith("shiboken6") and "LGPL-3.0" in line for line in index)
    assert (tmp_path / "licenses/imagecodecs/licenses/LICENSE-libpng").is_file()


def test_the_crates_inside_a_wheel_are_named(tmp_path):
    licenses.write(tmp_path / "licenses", [metadata.distribution("tzfpy")], [])
    [bill] = (tmp_path / "licenses/tzfpy/sboms").glob("*cyclonedx.json")
    assert "pyo3" in bill.read_text("utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="only there the bundle changes the path")
@pytest.mark.parametrize("original", [None, "/mine"])
def test_programs_that_the_app_starts_get_the_users_own_library_path(monkeypatch, original):
    variables = {"LD_LIBRARY_PATH": "/app/_internal"}
    if original:
        variables["LD_LIBRARY_PATH_ORIG"] = original
    monkeypatch.setattr(os, "environ", variables)
    launch.give_back_the_environment()
    assert variables.get("LD_LIBRARY_PATH") == original


def test_a_worker_whose_parent_is_gone_ends_quietly():
    command = [sys.executable, "-m", "scripts.bundling.launch", "--worker"]
    run = subprocess.run(command, cwd=contents.ROOT, input=b"", capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")


@pytest.mark.skipif(sys.platform != "linux", reason="the workflow checks the other systems' archives")
def test_the_archive_keeps_links_and_the_right_to_run(tmp_path):
    app = tmp_path / "CDE Browser"
    app.mkdir()
    (app / "cdebrowser").touch(0o755)
    (app / "link").symlink_to("cdebrowser")
    shutil.unpack_archive(build.compress(app), tmp_path / "elsewhere")
    link = tmp_path / "elsewhere/CDE Browser/link"
    assert os.readlink(link) == "cdebrowser"
    assert os.access(link, os.X_OK)
