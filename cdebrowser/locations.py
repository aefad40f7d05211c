"""Where the app keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path

import appdirs

APP_NAME = "cdebrowser"
CACHE_VARIABLE = "CDEBROWSER_CACHE_DIR"


@dataclass(frozen=True)
class Locations:
    cache: Path  # can always be rebuilt
    data: Path  # what the user decided; outlives the cache

    @property
    def log_file(self) -> Path:
        return self.cache / "cdebrowser.log"


def locate(cache_dir: str | os.PathLike[str] | None = None) -> Locations:
    """A named cache folder is a library of its own and holds its user data too."""
    if named := cache_dir or os.environ.get(CACHE_VARIABLE):
        folder = Path(os.path.realpath(Path(named).expanduser()))
        return Locations(folder, folder)
    cache = _absolute(appdirs.user_cache_dir(APP_NAME, appauthor=False), ".cache")
    return Locations(cache, user_data_folder())


def user_data_folder() -> Path:
    """The system's place for this user's data, whatever cache folder is named."""
    return _absolute(appdirs.user_data_dir(APP_NAME, appauthor=False), ".local/share")


def resource(name: str) -> Path:
    """A file of `resources/`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    packaged = package / "resources"
    return (packaged if packaged.is_dir() else package.parent / "resources") / name


def _absolute(folder: str, xdg_default: str) -> Path:
    # appdirs returns a relative path for an empty XDG variable, which the XDG spec says to ignore.
    chosen = Path(folder) if os.path.isabs(folder) else Path.home() / xdg_default / APP_NAME
    return Path(os.path.realpath(chosen))
