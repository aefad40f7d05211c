"""Install a wheel, and then the last commit by its git URL, in a new environment, and use each elsewhere.

Run with the Python of `.venv`, on Linux or macOS. Words are tried if $CDEBROWSER_TEST_MODEL holds the model.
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
from PIL.ExifTags import GPS, IFD

from cdebrowser.models.folder import ModelFolder

SAMPLE_COUNT = 300
PATIENCE = 120  # seconds
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")
LISBON = {
    GPS.GPSLatitudeRef: "N",
    GPS.GPSLatitude: (38.0, 43.0, 0.0),
    GPS.GPSLongitudeRef: "W",
    GPS.GPSLongitude: (9.0, 8.0, 0.0),
}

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
        os.environ["CDEBROWSER_MODEL_DIR"] = str(folder / "no-model")
        try:
            create_venv(folder / "venv")
            python = interpreter(folder / "venv")
            command = python.with_name("cdebrowser")
            output(sys.executable, *PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
            (wheel,) = folder.glob("*.whl")
            version = wheel.name.split("-")[1]
            query = draw_photos(folder)
            for name, source in {"wheel": wheel, "git": f"git+{ROOT.as_uri()}"}.items():
                say(f"From {name}:")
                output(python, *PIP, "install", "--no-compile", "--only-binary=:all:", source)
                os.environ["CDEBROWSER_CACHE_DIR"] = str(folder / f"{name}-cache")
                require(version in output(command, "--version"), f"--version says {version}")
                check_resources(python)
                check_search(command, query, folder / "photos")
                check_words(command, folder / "photos")
                if source == wheel:
                    check_window(command, python, query, folder)
                output(python, *PIP, "uninstall", "--yes", "cdebrowser")
        finally:
            os.chdir(ROOT)


def check_resources(python: Path) -> None:
    resources = ROOT / "resources"
    names = [path.relative_to(resources) for path in resources.rglob("[!.]*") if path.is_file()]
    output(python, "-c", _FIND_RESOURCES, *names)
    require(bool(names), f"all {len(names)} resources are in the wheel")


def check_search(command: Path, query: Path, photos: Path) -> None:
    output(command, "index", photos)
    hits = json.loads(output(command, "search", query, "--json"))
    require(Path(hits[0]["path"]) == photos / "red.png", "a red disc finds the red disc")
    found = output(command, "find", "place:lisbon").splitlines()
    require(found == [str(photos / "green.png")], "a place finds the picture taken there")


def check_words(command: Path, photos: Path) -> None:
    model = os.environ.get("CDEBROWSER_TEST_MODEL", "")
    if not ModelFolder(Path(model)).is_installed():
        say("skipped: words, since there is no model")
        return
    hits = json.loads(output(command, "words", "a blue circle", "--json", CDEBROWSER_MODEL_DIR=model))
    require(Path(hits[0]["path"]) == photos / "blue.png", "words find the blue disc")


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


def draw_photos(folder: Path) -> Path:
    """Discs of four colors, and beside them a query that is like the red one."""
    (folder / "photos").mkdir()
    for color in ("blue", "green", "red", "yellow"):
        draw_disc(folder / "photos" / f"{color}.png", color, 40)
    draw_disc(folder / "query.png", "red", 44)
    return folder / "query.png"


def draw_disc(path: Path, color: str, radius: int) -> None:
    picture = Image.new("RGB", (160, 120), "white")
    ImageDraw.Draw(picture).circle((80, 60), radius, color)
    exif = Image.Exif()
    if color == "green":
        exif[IFD.GPSInfo] = LISBON
    picture.save(path, exif=exif)


def output(*command: str | Path, **variables: str) -> str:
    return subprocess.check_output(command, text=True, env=os.environ | variables)


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {claim}")
    say(f"ok: {claim}")


if __name__ == "__main__":
    main()
