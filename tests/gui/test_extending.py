"""What a programmer adds shows up in the window: a kind of query, a plug-in, vectors."""

import numpy as np
import pytest
from PySide6.QtWidgets import QSpinBox

from cdebrowser.engine.queries.colors import ColorTarget
from cdebrowser.engine.registry import METHODS
from cdebrowser.gui.search.editors.base import Editor
from cdebrowser.gui.search.kinds import KINDS
from cdebrowser.gui.shell.own_methods import OwnMethods
from cdebrowser.gui.state.search_input import QueryKind
from cdebrowser.gui.widgets.controls import row
from cdebrowser.library.search.queries import ColorsQuery
from tests.pictures import save


class GrayEditor(Editor[int]):
    def __init__(self):
        super().__init__()
        self.level = QSpinBox(maximum=255)
        self.level.editingFinished.connect(self.changed)
        self.setLayout(row(self.level))

    @property
    def value(self):
        return self.level.value()

    def set_value(self, value):
        self.level.setValue(value or 0)


class GrayKind(QueryKind[int]):
    name, label, tip = "gray", "Gray", "Find pictures by a shade of gray"
    invitation = ("Type a level", "From 0 to 255.")

    def query(self, input, method):
        level = input.value_of(self)
        return None if level is None else ColorsQuery((ColorTarget((level,) * 3, 1),))

    def create_editor(self):
        return GrayEditor()


@pytest.fixture
def grays(tmp_path):
    for level in (20, 120, 230):
        save(np.full((40, 60, 3), level, np.uint8), tmp_path / f"grays/{level}.png")
    return tmp_path / "grays"


@pytest.fixture(autouse=True)
def only_built_in_methods():
    before = set(METHODS)
    yield
    for name in set(METHODS) - before:
        del METHODS[name]


def test_a_new_kind_of_query_needs_only_its_place_in_the_list(user, grays, monkeypatch):
    monkeypatch.setattr("cdebrowser.gui.context.KINDS", [*KINDS, GrayKind()])
    window = user.start(grays)
    user.click(window.top_bar.kind_buttons["gray"])
    assert user.search.matches.placeholder.title.text() == "Type a level"
    user.type_into(user.search.query.editor.level, "225")
    assert user.matches[0].stem == "230"
    assert user.figure.inspection.comparison.score == pytest.approx(user.cards.cards[0].hit.score, abs=0.01)
    user.quit()
    user.start()
    assert (user.search.query.editor.value, user.matches[0].stem) == (225, "230")


def test_a_plug_in_is_run_and_is_there_at_the_next_start(user, grays, tmp_path, answer):
    plugin = tmp_path / "level.py"
    plugin.write_text("import cdebrowser\ncdebrowser.register('level', lambda p: [p.mean()], metric='l1')")
    user.start(grays, grays / "230.png")
    answer("choose_files", [plugin])
    user.choose_from(user.context.shared(OwnMethods).menu, "Run a plug-in")
    user.wait()
    assert [card.hit.distance for card in user.cards.cards] == pytest.approx([110, 210])
    user.window.grab()
    switch = user.open_settings().form.controls["rerank"]
    switch.setFocus()
    user.press("Space")
    assert user.context.match.results.matcher.reranks
    user.quit()
    del METHODS["level"]
    user.start()
    assert user.context.match.results.matcher.title == "level (rerank=true)"


def test_a_plug_in_that_fails_says_why(user, grays, tmp_path, answer):
    (plugin := tmp_path / "broken.py").write_text("1 / 0")
    user.start(grays)
    answer("choose_files", [plugin])
    user.choose_from(user.context.shared(OwnMethods).menu, "Run a plug-in")
    user.wait()
    assert "broken.py” failed with ZeroDivisionError" in user.notice


def test_vectors_from_a_file_rank_the_matches(user, grays, tmp_path, answer):
    paths = [str(grays / f"{level}.png") for level in (20, 120, 230)]
    np.savez(tmp_path / "My vectors.npz", paths=paths, rows=[[1, 0], [0, 1], [1, 0.1]])
    user.start(grays, grays / "20.png")
    answer("choose_files", [tmp_path / "My vectors.npz"])
    user.choose_from(user.context.shared(OwnMethods).menu, "Add vectors")
    user.wait()
    assert user.search.method.button.accessibleName() == "Method: my-vectors"
    assert [path.stem for path in user.matches] == ["230", "120"]
