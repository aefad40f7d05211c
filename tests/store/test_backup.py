"""The automatic copy of what the user decided."""

import sqlite3
from contextlib import closing, suppress

import pytest

from cdebrowser.store.database import DamagedError, StorageError
from cdebrowser.store.user_data import UserData


@pytest.fixture
def data(tmp_path):
    with closing(UserData(tmp_path / "data")) as data:
        data.put_folder(tmp_path)
        data.put_settings({"size": 3})
        data.put_folder(tmp_path / "private", excluded=True)
        yield data


def decided(data):
    return data.folders(), data.folders(excluded=True), data.settings()


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda _: b"no database" * 500, lambda sound: sound[: len(sound) // 2]]
)
def test_a_damaged_file_is_set_aside_and_restored_with_the_last_change(data, caplog, damage):
    before = decided(data)
    for aside in ("library.damaged", "library.damaged-2"):
        data.close()
        damaged = damage(data.path.read_bytes())
        data.path.write_bytes(damaged)
        assert decided(data) == before
        assert data.path.with_name(aside).read_bytes() == damaged
        assert aside in data.take_damage_notice()
        assert "restored" in caplog.text
    data.put_settings({"size": 4})
    assert (data.settings(), data.take_damage_notice()) == ({"size": 4}, None)


def test_damage_to_any_one_page_loses_nothing(data):
    before = decided(data)
    data.close()
    sound = data.path.read_bytes()
    for start in range(0, len(sound), 8192):
        data.path.write_bytes(sound[:start] + bytes(8192) + sound[start + 8192 :])
        assert decided(data) == before
        data.close()


def test_a_file_that_is_emptied_while_in_use_is_restored(data):
    before = decided(data)
    with suppress(OSError):  # Windows may refuse it
        data.path.write_bytes(b"")
    assert decided(data) == before


def test_an_empty_file_without_a_copy_is_no_new_library(data, monkeypatch):
    monkeypatch.setattr("cdebrowser.store.backup._CREATION_SECONDS", 0)
    data.close()
    data.copy.unlink()
    data.path.write_bytes(b"")
    with pytest.raises(DamagedError, match="is damaged"):
        data.folders()
    assert data.path.read_bytes() == b""


def test_a_fault_that_the_copy_shares_is_restored_only_once(data):
    with data.writing() as connection:
        connection.execute("DELETE FROM settings")
        connection.execute("DROP TABLE settings")
    for message in ("has been restored", "is damaged", "is damaged"):
        with pytest.raises(DamagedError, match=message):
            data.settings()
    assert len(list(data.path.parent.glob("*.damaged*"))) == 1


def test_a_copy_that_could_not_be_renewed_is_renewed_at_the_next_start(data, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", lambda file: (_ for _ in ()).throw(OSError("full")))
        data.put_settings({"size": 4})
    for _ in range(2):
        data.close()
        assert data.settings() == {"size": 4}
        data.close()
        data.path.write_bytes(b"")


def test_a_file_from_a_newer_version_is_not_replaced_by_the_copy(data):
    data.close()
    with closing(sqlite3.connect(data.path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = data.path.read_bytes()
    with pytest.raises(StorageError, match="newer version"):
        data.folders()
    assert data.path.read_bytes() == before


def test_too_old_a_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StorageError, match=r"needs SQLite 3\.32 or newer"):
        UserData(tmp_path).folders()
