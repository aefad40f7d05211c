"""Folders and pictures that come from outside: opened, dropped or pasted."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from cdebrowser import imaging
from cdebrowser.gui.widgets import desktop, dialogs
from cdebrowser.gui.widgets.images import to_pixels
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.progress import Task


class FileDropHandler(QObject):
    folder_given = Signal(object)  # Path
    pictures_given = Signal(object, object)  # a Path or pixels, and a list of further Paths
    refused = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._parent = parent
        self.runner = Runner(self)
        self.runner.succeeded.connect(self._deliver)
        self.runner.failed.connect(self.refused)

    def choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self._parent, "Add a folder of pictures"):
            self.folder_given.emit(folder)

    def choose_pictures(self) -> None:
        patterns = " ".join(
            f"*{form}" for one in sorted(imaging.PICTURE_ENDINGS) for form in (one, one.upper())
        )
        if paths := dialogs.choose_files(
            self._parent, "Search with", f"Pictures ({patterns});;All files (*)"
        ):
            self._deliver(([], paths))

    def accepts(self, data: QMimeData) -> bool:
        return bool(desktop.files_in(data)) or data.hasImage()

    def take(self, data: QMimeData | None) -> None:
        if data and (paths := desktop.files_in(data)):
            self.runner.start(partial(_sorted_out, paths), interrupt=False)
        elif data and data.hasImage() and not (image := QImage(data.imageData())).isNull():
            self.runner.start(lambda task: ([], [imaging.load(to_pixels(image))]), interrupt=False)
        elif data and os.path.isabs(text := data.text().strip()):
            self.runner.start(
                partial(_sorted_out, [Path(line) for line in text.splitlines()]), interrupt=False
            )
        else:
            self.refused.emit("There is no picture to paste. Copy a picture or a picture file first.")

    def _deliver(self, given: tuple[list[Path], list[Path]]) -> None:
        folders, pictures = given
        for folder in folders:
            self.folder_given.emit(folder)
        if pictures:
            self.pictures_given.emit(pictures[0], pictures[1:])


def _sorted_out(paths: list[Path], task: Task) -> tuple[list[Path], list[Path]]:
    folders = [path for path in paths if os.path.isdir(path)]
    return folders, [path for path in paths if path not in folders]
