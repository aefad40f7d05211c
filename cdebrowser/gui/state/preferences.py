"""What the window remembers between starts. It lies with the user's folders and outlives the cache."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Signal

from cdebrowser.engine.core.contract import Method
from cdebrowser.errors import Error
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.library.library import Library

T = TypeVar("T")
StoredMethod: TypeAlias = dict[str, Any]  # "name", and the settings that differ from its defaults


@dataclass(frozen=True)
class Setting(Generic[T]):
    """Declared where it is used. Its value is stored as JSON. A released name keeps its meaning."""

    name: str
    default: T


class Preferences(QObject):
    saving = Signal()  # the last moment to set a value

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self._stored: dict[str, Any] = {}
        self._changed: dict[str, Any] = {}
        self._writes: Jobs[None] = Jobs(self, finish_at_close=True)
        with suppress(Error):  # the window says what is wrong with the file when it reads the folders
            self._stored = self._library.user_data.settings()

    def __getitem__(self, setting: Setting[T]) -> T:
        value = self._stored.get(setting.name)
        return value if isinstance(value, type(setting.default)) else setting.default

    def __setitem__(self, setting: Setting[T], value: T) -> None:
        """It is stored at once, since the computer may be shut down with the window open."""
        is_new = value != self[setting]
        self._stored[setting.name] = self._changed[setting.name] = value
        if is_new:
            changed = dict(self._changed)
            self._writes.start(lambda task: self._write(changed), interrupt=False)

    def restored_method(self, stored: StoredMethod) -> Method:
        """The default, if the library has no such method or this version no such setting."""
        settings = dict(stored)
        try:
            return self._library.method(settings.pop("name", ""), **settings)
        except Error:
            return self._library.method()

    def save(self) -> None:
        self.saving.emit()
        self._write(self._changed)

    def _write(self, values: dict[str, Any]) -> None:
        with suppress(Error):  # a full disk must not keep the window from closing
            self._library.user_data.put_settings(values)


def stored_method(method: Method) -> StoredMethod:
    return {"name": method.name} | method.changed_settings
