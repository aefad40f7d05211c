"""What can be done with the selected pictures and with the results."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu

from cdebrowser.errors import Error
from cdebrowser.gui.library.preview import Preview
from cdebrowser.gui.search.page import SearchPage
from cdebrowser.gui.shell.actions import Actions
from cdebrowser.gui.state.request import Mode
from cdebrowser.gui.state.results import Results
from cdebrowser.gui.widgets import desktop, dialogs
from cdebrowser.gui.widgets.grid import Grid
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library import export
from cdebrowser.library.paths import printable
from cdebrowser.library.wording import plural
from cdebrowser.progress import Task
from cdebrowser.store.cache import Cache

_EXPORTS = {".csv": "CSV table", ".json": "JSON", ".html": "HTML contact sheet"}


class PictureCommands(QObject):
    done = Signal(object)  # a line for the status bar
    failed = Signal(str)

    def __init__(self, actions: Actions, page: SearchPage, cache: Cache) -> None:
        super().__init__(page)
        self._actions, self._page, self._cache = actions, page, cache
        self.preview: Preview | None = None
        self.menu = actions.fill_picture_menu(QMenu(page))
        self.writing, self._launching = Runner(self), Runner(self)
        self.writing.succeeded.connect(self.done)
        for runner in (self.writing, self._launching):
            runner.failed.connect(self.failed)
        self.writing.busy_changed.connect(self.enable)
        for action, command in {
            actions.search_with: self._search,
            actions.more: lambda: page.session.mark(self._selected(), liked=True),
            actions.less: lambda: page.session.mark(self._selected(), liked=False),
            actions.preview: self._open_preview,
            actions.view_outside: lambda: self._launch(desktop.open_file),
            actions.show_in_folder: lambda: self._launch(desktop.show_in_folder),
            actions.copy_path: self._copy_paths,
            actions.copy_files: lambda: self._copy(self._selected()),
            actions.copy_results: lambda: self._copy([card.hit.path for card in self._results().cards]),
            actions.export: self._export,
        }.items():
            action.triggered.connect(command)
        for grid in (page.browser, page.matches.cards):
            self._equip(grid)
        page.compare.strip_added.connect(self._equip)
        page.state_changed.connect(self.enable)

    def enable(self) -> None:
        actions, page, request = self._actions, self._page, self._page.session.request
        chosen = page.isVisible() and bool(page.grid and page.grid.selectionModel().hasSelection())
        inspected = page.isVisible() and not request.browsing and bool(page.focus.results)
        found = inspected and bool(page.focus.results and page.focus.results.cards)
        for action in (actions.search_with, actions.preview, actions.view_outside, actions.show_in_folder):
            action.setEnabled(chosen)
        actions.copy_path.setEnabled(chosen)
        for action in (actions.more, actions.less):
            action.setEnabled(chosen and request.mode == Mode.PICTURE and request.source is not None)
        actions.copy_files.setEnabled(chosen and not self.writing.busy)
        for action in (actions.copy_results, actions.export):
            action.setEnabled(found and not self.writing.busy)
        for action in (actions.save_inspector, actions.enlarge, actions.next_color, actions.previous_color):
            action.setEnabled(inspected)

    def show_in_folder(self, path: Path) -> None:
        self._launching.start(partial(desktop.show_in_folder, path), interrupt=False)

    def _equip(self, grid: Grid) -> None:
        grid.addActions(self._actions.in_grids)
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(partial(self._pop_up, grid))
        grid.selectionModel().selectionChanged.connect(self.enable)
        grid.doubleClicked.connect(self._search)

    def _pop_up(self, grid: Grid, point: QPoint) -> None:
        self.menu.popup(grid.viewport().mapToGlobal(point))

    def _selected(self) -> list[Path]:
        grid = self._page.grid
        return grid.paths(grid.selected_rows()) if grid else []

    def _current(self) -> list[Path]:
        """The one picture that the keyboard is on, if there is one."""
        grid = self._page.grid
        return grid.paths([grid.currentIndex().row()]) if grid and grid.currentIndex().isValid() else []

    def _results(self) -> Results:
        assert self._page.focus.results
        return self._page.focus.results

    def _search(self) -> None:
        if paths := self._selected():
            self._page.session.search_with(paths[0], paths[1:])

    def _launch(self, command: Callable[[Path, Task], None]) -> None:
        for path in self._current():
            self._launching.start(partial(command, path), interrupt=False)

    def _copy_paths(self) -> None:
        paths = self._selected()
        desktop.copy_paths(paths)
        self.done.emit(f"Copied {plural(len(paths), 'path')}")

    def _open_preview(self) -> None:
        if not self.preview:
            self.preview = Preview(self._cache, self._page.window())
            self.preview.stepped.connect(self._step)
        for path in self._current():
            self.preview.show_file(path)

    def _step(self, step: int) -> None:
        if (grid := self._page.grid) and 0 <= (row := grid.currentIndex().row() + step) < grid.count:
            grid.select_rows([row], row)
            grid.scrollTo(grid.cell(row))
            self._open_preview()

    def _copy(self, paths: list[Path]) -> None:
        if folder := dialogs.choose_folder(self._page, f"Copy {plural(len(paths), 'picture')} to", "save"):
            self.writing.start(partial(_copy, paths, folder))

    def _export(self) -> None:
        results = self._results()
        if path := dialogs.choose_target(self._page, "Export results", "matches", _EXPORTS):
            self.writing.start(partial(_export, results, path, self._cache))


def _copy(paths: list[Path], folder: Path, task: Task) -> str:
    failures = export.copy_files(paths, folder, task)
    summary = f"Copied {plural(len(paths) - len(failures), 'picture')} to {printable(folder)}"
    if failures:
        path, others = failures[0].path, len(failures) - 1
        why = failures[0].reason if os.path.exists(path) else "It is not there now; connect its drive"
        more = f" and {plural(others, 'other')}" if others else ""
        raise Error(f"{summary}, but not “{printable(path.name)}”{more}. {why}.")
    return summary


def _export(results: Results, path: Path, cache: Cache, task: Task) -> str:
    hits, ending = results.answer.found.hits, path.suffix.lower()
    if ending == ".html":
        content = export.as_html(hits, f"Matches for {results.request.name} ({results.matcher.label})", cache)
    else:
        content = export.as_csv(hits) if ending == ".csv" else export.as_json(hits)
    export.write_file(path, content)
    return f"Saved {printable(path)}"
