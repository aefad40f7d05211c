"""What the window remembers between starts. It lies with the user's folders and outlives the cache."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeAlias

from cdebrowser.engine.core.contract import Method
from cdebrowser.engine.registry import DEFAULT_METHOD, make_method
from cdebrowser.errors import Error, ParameterError
from cdebrowser.store.user_data import UserData

StoredMethod: TypeAlias = dict[str, Any]  # "name", and the settings that differ from its defaults


@dataclass
class Preferences:
    """A field keeps its name and meaning once released."""

    theme: str = "system"
    geometry: str = ""  # Qt's own form, in hex
    sidebar_width: int = 250
    inspector_width: int = 390
    thumbnail_width: int = 150
    card_width: int = 215
    overlays: bool = True
    k: int = 50
    hide_own_folder: bool = False
    method: StoredMethod = field(default_factory=lambda: {"name": DEFAULT_METHOD})
    compared: list[StoredMethod] = field(
        default_factory=lambda: [{"name": name} for name in (DEFAULT_METHOD, "cde", "i-cde", "cse")]
    )

    @classmethod
    def load(cls, user_data: UserData) -> "Preferences":
        stored = {}
        with suppress(Error):  # the window says what is wrong with the file when it reads the folders
            stored = user_data.settings()
        return cls(**{one.name: stored[one.name] for one in fields(cls) if one.name in stored})

    def save(self, user_data: UserData) -> None:
        with suppress(Error):  # a full disk must not keep the window from closing
            user_data.put_settings(asdict(self))


def stored_method(method: Method) -> StoredMethod:
    return {"name": method.name} | method.changed_settings


def restored_method(stored: StoredMethod) -> Method:
    """The default, if this version has no such method or setting."""
    settings = dict(stored)
    try:
        return make_method(settings.pop("name"), **settings)
    except ParameterError:
        return make_method()
