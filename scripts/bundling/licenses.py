"""Gathering the licenses of all that the bundle carries."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).resolve().parent
UNKNOWN = "Carried, with no license found:"

_LICENSE_PATH = re.compile(r"licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
# A bill of materials names the libraries and Rust crates inside a wheel, with their licenses and authors.
_BILL_OF_MATERIALS = re.compile(r"\.dist-info/sboms/.*\.(cdx|cyclonedx)\.json$")
# Microsoft's C and C++ runtimes, which NOTICE.txt names.
_MICROSOFT = re.compile(r"(msvcp|vcruntime|vcomp|concrt)140|ucrtbase|api-ms-win-", re.IGNORECASE)


def write(folder: Path, packages: list[metadata.Distribution], sources: list[Path]) -> None:
    """A folder for each part, and an index. `sources` are where the bundle's files came from."""
    shutil.copytree(HERE / "texts", folder / "texts")
    index = [_add_python(folder), *(_add_package(folder, package) for package in packages)]
    index.append(_add_package(folder, metadata.distribution("pyinstaller")))  # the programs start in its code

    known = [HERE.parents[1], Path(sys.base_prefix), *(package.locate_file("") for package in packages)]
    known = {Path(place).resolve() for place in known}
    for source in sources:
        if known.isdisjoint(source.resolve().parents) and _is_library(source):
            index.append(_add_system_library(folder, source))
    notice = (HERE / "NOTICE.txt").read_text("utf-8")
    (folder / "README.txt").write_text(notice + "\n" + "\n".join(index) + "\n", "utf-8")


def _add_python(folder: Path) -> str:
    (folder / "Python").mkdir()
    version = "{}.{}".format(*sys.version_info)
    places = [
        Path(sysconfig.get_path("stdlib"), "LICENSE.txt"),
        Path(sys.base_prefix, "LICENSE.txt"),  # Windows
        Path(sys.base_prefix, "LICENSE_PYTHON.txt"),  # conda on Windows
        Path(f"/usr/share/doc/python{version}/copyright"),
    ]
    for place in places:
        if place.is_file():
            shutil.copy(place, folder / "Python")
            return f"Python {version}: PSF-2.0"
    return f"{UNKNOWN} Python {version}"


def _add_package(folder: Path, package: metadata.Distribution) -> str:
    files = package.files or []
    texts = [file for file in files if _LICENSE_PATH.search(str(file)) and ".py" not in file.suffix]
    bills = [file for file in files if _BILL_OF_MATERIALS.search(str(file))]
    for file in texts + bills:
        target = folder / package.name / Path(*file.parts[1:] or file.parts)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file.locate(), target)
    named = _named_license(package)
    if not texts and not named:
        return f"{UNKNOWN} {package.name} {package.version}"
    return f"{package.name} {package.version}: {named or 'see its folder'}"


def _named_license(package: metadata.Distribution) -> str | None:
    """Older packages put a whole text where the name belongs."""
    named = package.metadata.get("License-Expression") or package.metadata.get("License")
    return named if named and named != "UNKNOWN" and "\n" not in named else None


def _is_library(source: Path) -> bool:
    return not {".so", ".dll", ".dylib"}.isdisjoint(suffix.lower() for suffix in source.suffixes)


def _add_system_library(folder: Path, library: Path) -> str:
    if _MICROSOFT.match(library.name):
        return f"{library.name}: Microsoft's terms for its runtimes"
    texts = _system_licenses(library)
    if not texts:
        print(f"{UNKNOWN} {library}", file=sys.stderr)
        return f"{UNKNOWN} {library.name}"
    (folder / library.name).mkdir(exist_ok=True)
    for text in texts:
        shutil.copy(text, folder / library.name)
    return f"{library.name}: see its folder"


def _system_licenses(library: Path) -> list[Path]:
    if shutil.which("dpkg-query"):
        owners = _lines("dpkg-query", "--search", f"*/{library.resolve().name}")
        texts = [Path("/usr/share/doc", owner.partition(":")[0], "copyright") for owner in owners]
    elif shutil.which("rpm"):
        texts = [Path(line) for line in _lines("rpm", "--query", "--licensefiles", "--file", str(library))]
    else:
        texts = []
    return [text for text in texts if text.is_file()]


def _lines(*command: str) -> list[str]:
    return subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
