"""Commands on pictures: those that are selected or found, and those that are opened, dropped or pasted."""

import os
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QImage

from cdebrowser import imaging
from cdebrowser.gui.context import Context
from cdebrowser.gui.export import Exporter
from cdebrowser.gui.library.preview import Preview
from cdebrowser.gui.picks import PicksController
from cdebrowser.gui.search.kinds import ORIGINAL
from cdebrowser.gui.widgets import desktop, dialogs
from cdebrowser.gui.widgets.images import to_pixels
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.library import export
from cdebrowser.library.disk.atomic import write_file
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.library import Library
from cdebrowser.library.search.searcher import Hit
from cdebrowser.progress import Task
from cdebrowser.wording import plural

_EXPORTS = {".csv": "CSV table", ".json": "JSON", ".html": "HTML contact sheet"}
_Given = tuple[Sequence[Path], Sequence[Path | imaging.Pixels]]  # folders, and pictures


class PictureCommands(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        commands, selection, search = context.commands, context.selection, context.search
        self.writing: Jobs[str] = Jobs(self, saves_files=True)
        self._launching: Jobs[None] = Jobs(self)
        self._dating: Jobs[date] = Jobs(self)
        self._dating.succeeded.connect(context.navigation.show_day)
        self.writing.succeeded.connect(context.status.flash)
        context.status.add_progress(self.writing)
        context.navigation.file_manager_requested.connect(partial(self._launch, desktop.show_in_folder))
        for action, command in {
            commands.search_with: lambda: selection.with_images(self._search),
            commands.more: lambda: selection.with_images(partial(search.add_examples, liked=True)),
            commands.less: lambda: selection.with_images(partial(search.add_examples, liked=False)),
            commands.find_original: self._find_original,
            commands.same_day: self._show_same_day,
            commands.preview: lambda: context.shared(Preview).toggle(),
            commands.view_outside: lambda: self._launch(desktop.open_file, selection.current),
            commands.show_in_folder: lambda: self._launch(desktop.show_in_folder, selection.current),
            commands.copy_path: lambda: selection.with_paths(self._copy_paths),
            commands.pick: lambda: selection.with_paths(context.shared(PicksController).add),
            commands.export_pictures: lambda: selection.with_images(context.shared(Exporter).offer),
            commands.export: self._export_results,
        }.items():
            action.triggered.connect(command)

    def enable(self, *, matches_shown: bool) -> None:
        context, commands = self._context, self._context.commands
        results = context.match.results if matches_shown else None
        for action in (commands.more, commands.less):
            action.setEnabled(bool(context.selection.count and results and results.input.kind.uses_method))
        commands.toggle_stack.setEnabled(context.selection.in_stack)
        commands.export.setEnabled(bool(results and results.cards))
        for action in (
            commands.save_inspector,
            commands.next_color,
            commands.previous_color,
        ):
            action.setEnabled(bool(results))

    def _search(self, paths: list[Path | imaging.FrameAt]) -> None:
        self._context.navigation.search_with(paths[0], paths[1:])

    def _find_original(self) -> None:
        if path := self._context.selection.current:
            self._context.navigation.search_with(self._context.selection.image_of(path), kind=ORIGINAL)

    def _show_same_day(self) -> None:
        if path := self._context.selection.current:
            self._dating.start(lambda task: self._context.library.info(path).date.date())

    def _launch(self, command: Callable[[Path, Task], None], path: Path | None) -> None:
        if path:
            self._launching.queue(partial(command, path))

    def _copy_paths(self, paths: list[Path]) -> None:
        desktop.copy_paths(paths)
        self._context.status.flash(f"Copied {plural(len(paths), 'path')}")

    def _export_results(self) -> None:
        """The selected matches if there are several, or else all."""
        if self._context.selection.count > 1:
            self._context.selection.with_paths(self._export_list)
        else:
            self._export_list([])

    def _export_list(self, only: list[Path]) -> None:
        results = self._context.match.results
        assert results
        hits = [card.hit for card in results.cards if not only or card.hit.path in only]
        title = f"Matches for {results.input.name} ({results.matcher.label})"
        if path := dialogs.choose_target(self._context.window, "Export results", "matches", _EXPORTS):
            self.writing.queue(partial(_export, hits, title, path, self._context.library))


def _export(hits: list[Hit], title: str, path: Path, library: Library, task: Task) -> str:
    if (ending := path.suffix.lower()) == ".html":
        content = export.as_web_page(hits, title, library.thumbnails(hit.picture for hit in hits))
    else:
        content = export.as_csv(hits) if ending == ".csv" else export.as_json(hits)
    write_file(path, content)
    return f"Saved {printable(path)}"


class FileDropHandler(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self.jobs: Jobs[_Given] = Jobs(self)
        self.jobs.succeeded.connect(self._deliver)

    def add_folder(self, folder: Path) -> None:
        self._context.library_controller.indexing.add(folder)
        self._context.navigation.show_tab("library")

    def choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self._context.window, "Add a folder of pictures"):
            self.add_folder(folder)

    def choose_pictures(self) -> None:
        if paths := dialogs.choose_pictures(self._context.window, "Search with"):
            self._deliver(([], paths))

    def accepts(self, data: QMimeData) -> bool:
        return bool(desktop.files_in(data)) or data.hasImage()

    def take(self, data: QMimeData | None) -> None:
        if data and (paths := desktop.files_in(data)):
            self.jobs.queue(partial(_folders_and_files, paths))
        elif data and data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self.jobs.queue(lambda task: ([], [imaging.load(to_pixels(image))]))
        elif data and os.path.isabs(text := data.text().strip()):
            self.jobs.queue(partial(_folders_and_files, [Path(line) for line in text.splitlines()]))
        else:
            self._context.notices.say("There is no picture to paste. Copy a picture or a picture file first.")

    def _deliver(self, given: _Given) -> None:
        folders, pictures = given
        for folder in folders:
            self.add_folder(folder)
        if pictures:
            others = [one for one in pictures[1:] if isinstance(one, Path)]
            self._context.thumbnails.renew_files()
            self._context.navigation.search_with(pictures[0], others, outside=True)


def _folders_and_files(paths: list[Path], task: Task) -> tuple[list[Path], list[Path]]:
    folders = [path for path in paths if os.path.isdir(path)]
    return folders, [path for path in paths if path not in folders]
