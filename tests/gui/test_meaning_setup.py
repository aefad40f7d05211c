"""Turning search by words on and off, and the describing that follows."""

import threading

import pytest

from cdebrowser.gui.meaning import MeaningController
from cdebrowser.library.meaning import Meaning, MeaningFeature
from cdebrowser.models.folder import TEXT_TOWER, ModelFolder
from cdebrowser.models.install import install
from cdebrowser.progress import Task
from tests.meaning.hub import hub
from tests.meaning.tiny import tiny_files, tiny_model
from tests.pictures import save, scene

__all__ = ["hub", "tiny_files", "tiny_model"]


def open_dialog(user):
    return user.context.shared(MeaningController).offer()


def described(user):
    return user.context.library.cache.descriptors.sizes().get(MeaningFeature().key, [0])[0]


def method(user):
    return user.context.search.options.method.name


def test_nothing_is_downloaded_until_the_user_agrees(user, photos, hub):
    user.start(photos)
    dialog = open_dialog(user)
    assert "huggingface.co" in dialog.state.text()
    user.click(dialog.close_button)
    assert (hub.requests, method(user)) == ([], "fusion")

    user.click(open_dialog(user).download_button)
    assert not dialog.isVisible()
    assert (method(user), described(user)) == ("meaning", 12)


def test_a_failed_download_is_explained_and_files_from_a_folder_serve(user, photos, hub, answer):
    hub.status = 503
    user.start(photos)
    dialog = open_dialog(user)
    user.click(dialog.download_button)
    assert dialog.problem.isVisible()
    assert "HTTP 503" in dialog.problem.text()
    answer("choose_folder", hub.files)
    user.click(dialog.folder_button)
    assert described(user) == 12


def test_the_users_choices_outlast_a_restart(user, photos, tiny_model):
    user.start(photos)
    assert method(user) == "meaning"
    user.context.search.set_options(method=user.context.library.method("cde"))
    user.quit()
    user.start()
    assert method(user) == "cde"
    user.context.search.set_options(method=Meaning())
    user.click(open_dialog(user).off_button)
    assert method(user) == "fusion"
    user.quit()

    save(scene(20), photos / "new.png")
    user.start()
    assert described(user) == 12
    user.click(open_dialog(user).on_button)
    assert (method(user), described(user)) == ("meaning", 13)


def test_a_choice_is_stored_while_the_window_is_still_open(user, photos, tiny_model):
    user.start(photos)
    user.context.shared(MeaningController).turn_off()
    user.wait()
    assert user.context.library.user_data.settings()["meaning_turned_off"]


def test_removing_the_model_turns_it_off(user, photos, tiny_files, answer):
    install(folder := ModelFolder.locate(), Task(), tiny_files)
    user.start(photos)
    answer("confirm", True)
    dialog = open_dialog(user)
    user.click(dialog.remove_button)
    assert (folder.size(), method(user), user.notice) == (0, "fusion", "")
    assert dialog.download_button.isVisible()


def test_a_damaged_model_is_reported(user, photos, tiny_files):
    install(folder := ModelFolder.locate(), Task(), tiny_files)
    tower = folder.converted / TEXT_TOWER
    tower.write_bytes(tower.read_bytes()[::-1])
    user.start(photos)
    assert "damaged" in user.notice
    assert method(user) == "fusion"


@pytest.fixture
def slowly(monkeypatch):
    """Pictures take a moment each, until this is set."""
    hurry, extract = threading.Event(), MeaningFeature.extract
    monkeypatch.setattr(MeaningFeature, "extract", lambda *given: (hurry.wait(0.3), extract(*given))[1])
    monkeypatch.setattr("cdebrowser.gui.analysis.core_count", lambda: 2)
    return hurry


def test_a_pause_outlasts_a_scan_and_a_restart_goes_on(user, photos, tiny_model, slowly):
    user.start(photos, wait=False)
    controller, indexing = user.context.shared(MeaningController), user.context.library_controller.indexing
    line = user.window.status.lines[controller.running]
    user.until(lambda: "%" in line.text.text() and line.isVisible() and described(user))
    user.click(line.pause_button, wait=False)
    indexing.rescan()
    user.until(lambda: not indexing.jobs.busy)
    assert controller.running.task.paused
    assert "paused" in line.text.text()
    assert (described(user) < 12, method(user)) == (True, "fusion")
    user.quit()
    slowly.set()
    user.start()
    assert (described(user), method(user)) == (12, "meaning")
