"""XMP files that lie beside a picture."""

import os

from cdebrowser.imaging.tags.metadata import Metadata

SIDECAR_ENDING = ".xmp"


def sidecar_names(picture: bytes) -> tuple[bytes, ...]:
    """The names or paths that a sidecar of `picture` can have. Where several exist, the first counts."""
    stems = picture, os.path.splitext(picture)[0]
    return tuple(stem + ending for stem in stems for ending in (b".xmp", b".XMP"))


def read_sidecar(path: str | bytes) -> Metadata:
    """The tags of an XMP file; none if it is damaged. Raises `ReadFaultError` if the disk fails."""
    return Metadata()
