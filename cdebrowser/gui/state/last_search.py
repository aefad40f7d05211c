"""The search in the form in which it is stored between starts."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from cdebrowser.engine.core.arrays import Pixels
from cdebrowser.gui.state.search_input import PICTURE, QueryKind, SearchInput

_VERSION = 1


def input_to_json(input: SearchInput) -> dict[str, Any]:
    source = input.source
    return {
        "version": _VERSION,
        "kind": input.kind.name,
        "words": input.words,
        "path": str(source) if isinstance(source, Path) else None,
        "pixels": pixels_to_json(source) if isinstance(source, np.ndarray) else None,
        "liked": list(map(str, input.liked)),
        "disliked": list(map(str, input.disliked)),
        "values": {kind.name: kind.to_json(one) for kind, one in input.values.items() if one is not None},
    }


def input_from_json(stored: dict[str, Any], kinds: Sequence[QueryKind[Any]]) -> SearchInput:
    """An empty input, if another version stored it."""
    if stored.get("version") != _VERSION:
        return SearchInput()
    named = {kind.name: kind for kind in kinds}
    path, pixels, values = stored["path"], stored["pixels"], stored["values"]
    return SearchInput(
        named.get(stored["kind"], PICTURE),
        stored["words"],
        Path(path) if path else pixels_from_json(pixels) if pixels else None,
        tuple(map(Path, stored["liked"])),
        tuple(map(Path, stored["disliked"])),
        {kind: kind.from_json(values[name]) for name, kind in named.items() if name in values},
    )


def pixels_to_json(pixels: Pixels) -> str:
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()


def pixels_from_json(text: str) -> Pixels:
    return np.array(Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"]))
