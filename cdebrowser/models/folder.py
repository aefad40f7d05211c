"""Where the converted model lies, and whether it is whole."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import xxhash

from cdebrowser.errors import Error
from cdebrowser.locations import user_data_folder

MODEL_VARIABLE = "CDEBROWSER_MODEL_DIR"
FORMAT = 1  # of the converted files. Raise it when they change, and the model is fetched anew.
PICTURE_TOWER, TEXT_TOWER = "picture.safetensors", "text.safetensors"
TOKEN_TABLE, TOKENIZER = "tokens.bin", "tokenizer.model"
MISSING = "Search by words and by meaning needs a model. Get it with: cdebrowser model --download"
_FILES = (PICTURE_TOWER, TEXT_TOWER, TOKEN_TABLE, TOKENIZER)
_MANIFEST = "manifest.json"
_PREFIX = "cdebrowser-siglip2"


class ModelError(Error):
    """The model is missing or damaged, or could not be fetched."""


@dataclass(frozen=True)
class ModelFolder:
    """`root` may hold the user's own files too, so everything lies in subfolders with our prefix."""

    root: Path

    @classmethod
    def locate(cls) -> "ModelFolder":
        named = os.environ.get(MODEL_VARIABLE)
        return cls(
            Path(os.path.abspath(os.path.expanduser(named))) if named else user_data_folder() / "model"
        )

    @property
    def converted(self) -> Path:
        return self.root / f"{_PREFIX}-v{FORMAT}"

    @property
    def downloads(self) -> Path:
        return self.root / f"{_PREFIX}-download"

    @property
    def lock_file(self) -> Path:
        return self.root / f"{_PREFIX}.lock"

    def subfolders(self) -> list[Path]:
        """The model, a part of a download, and models in earlier formats."""
        return list(self.root.glob(f"{_PREFIX}-*"))

    def size(self) -> int:
        return sum(map(folder_size, self.subfolders()))

    def is_installed(self) -> bool:
        """A quick look, at sizes only."""
        try:
            manifest = self._manifest()
            return all((self.converted / name).stat().st_size == manifest[name][0] for name in _FILES)
        except (OSError, ValueError, LookupError, TypeError):
            return False

    def is_intact(self) -> bool:
        return self.is_installed() and all(map(self._is_intact, _FILES))

    def checked(self, name: str) -> Path:
        """The path of one of the model's files, once its content has been checked."""
        if not self.is_installed():
            raise ModelError(MISSING)
        if not self._is_intact(name):
            with suppress(OSError):
                (self.converted / _MANIFEST).unlink()
            raise ModelError("The model's files are damaged. Get it again with: cdebrowser model --download")
        return self.converted / name

    def write_manifest(self) -> None:
        """The last step of installing. Files without a manifest do not count as a model."""
        manifest = {name: _size_and_checksum(self.converted / name) for name in _FILES}
        (self.converted / _MANIFEST).write_text(json.dumps(manifest), "utf-8")

    def _manifest(self) -> dict[str, list[int]]:
        manifest: dict[str, list[int]] = json.loads((self.converted / _MANIFEST).read_bytes())
        return manifest

    def _is_intact(self, name: str) -> bool:
        return _size_and_checksum(self.converted / name) == self._manifest()[name]


def folder_size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("*"))


def _size_and_checksum(path: Path) -> list[int]:
    digest = xxhash.xxh3_64()
    with path.open("rb") as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
        return [stream.tell(), digest.intdigest()]
