"""Build a wheel, install it into a new environment and use it outside the checkout.

Run with the Python of `.venv`, on Linux or macOS.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from environment import ROOT, create_venv, interpreter, say
from PIL import Image, ImageDraw

SAMPLE_COUNT = 300
PATIENCE = 120  # seconds

_FIND_RESOURCES = """
import sys
from cdebrowser.locations import resource
for name in sys.argv[1:]:
    assert resource(name).is_file() and resource(name).is_relative_to(sys.prefix), resource(name)
"""
_COUNT_PICTURES = """
import sys, cdebrowser
try:
    with cdebrowser.Library() as library:
        print(len(library.search(sys.argv[1], method="cde", k=1000)))
except cdebrowser.Error as error:
    print(0)
    print(error, file=sys.stderr)
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        os.chdir(folder)
        os.environ.pop("PYTHONPATH", None)
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        try:
            python, version = install(folder)
            command = python.with_name("cdebrowser")
            require(version in output(command, "--version"), f"--version says {version}")
            check_resources(python)
            query = check_search(command, folder)
            check_window(command, python, query, folder)
        finally:
            os.chdir(ROOT)


def install(folder: Path) -> tuple[Path, str]:
    pip = ("-m", "pip", "--quiet", "--disable-pip-version-check")
    output(sys.executable, *pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    create_venv(folder / "venv")
    python = interpreter(folder / "venv")
    output(python, *pip, "install", "--no-compile", wheel)
    return python, wheel.name.split("-")[1]


def check_resources(python: Path) -> None:
    resources = ROOT / "resources"
    names = [path.relative_to(resources) for path in resources.rglob("[!.]*") if path.is_file()]
    output(python, "-c", _FIND_RESOURCES, *names)
    require(bool(names), f"all {len(names)} resources are in the wheel")


def check_search(command: Path, folder: Path) -> Path:
    os.environ["CDEBROWSER_CACHE_DIR"] = str(folder / "command-cache")
    photos, query = folder / "photos", folder / "query.png"
    photos.mkdir()
    for color in ("blue", "green", "red", "yellow"):
        draw_disc(photos / f"{color}.png", color, 40)
    draw_disc(query, "red", 44)
    output(command, "index", photos)
    hits = json.loads(output(command, "search", query, "--json"))
    require(Path(hits[0]["path"]) == photos / "red.png", "a red disc finds the red disc")
    return query


def check_window(command: Path, python: Path, query: Path, folder: Path) -> None:
    os.environ["CDEBROWSER_CACHE_DIR"] = str(folder / "window-cache")
    with subprocess.Popen([command, "--demo"]) as window:
        try:
            deadline, indexed = time.monotonic() + PATIENCE, 0
            while indexed < SAMPLE_COUNT and window.poll() is None and time.monotonic() < deadline:
                time.sleep(3)
                indexed = int(output(python, "-c", _COUNT_PICTURES, query))
            require(window.poll() is None, "the window stays open")
            require(indexed == SAMPLE_COUNT, f"the window indexes the samples ({indexed} of {SAMPLE_COUNT})")
            window.terminate()
            require(window.wait(PATIENCE) == 0, "the window exits with status 0 on SIGTERM")
        finally:
            window.kill()


def draw_disc(path: Path, color: str, radius: int) -> None:
    picture = Image.new("RGB", (160, 120), "white")
    ImageDraw.Draw(picture).circle((80, 60), radius, color)
    picture.save(path)


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")
    say(f"ok: {claim}")


if __name__ == "__main__":
    main()
