"""Asking how pictures are to be exported, and exporting them in the background."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QButtonGroup, QDialog, QRadioButton, QSpinBox, QWidget

from cdebrowser.errors import Error
from cdebrowser.gui.context import Context
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.widgets import dialogs, theme
from cdebrowser.gui.widgets.controls import STRETCH, button, column, label, row
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.imaging import FrameAt, is_video
from cdebrowser.library import export
from cdebrowser.library.disk.atomic import write_file
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.export import contact_sheet
from cdebrowser.library.indexing.report import Failure
from cdebrowser.library.library import Library
from cdebrowser.progress import Task
from cdebrowser.wording import pictures_and_videos, plural

FORM = Setting("export_form", "copies")
LONG_SIDE = Setting("export_long_side", 2048)
_FORMS = {
    "copies": ("&Copies", "The files as they are, with their sidecars and Live Photos’ clips."),
    "resized": (
        "&Resized files, without GPS",
        "JPEGs for sharing, with the tags that Info shows, except the place.",
    ),
    "sheet": ("Contact &sheet", "One JPEG or PDF page with only the pictures, in this order."),
}
_SHEETS = {".jpg": "JPEG picture", ".pdf": "PDF page"}
_FRAMES = {".jpg": "JPEG picture", ".png": "PNG picture"}
_INDENT = 22  # lines a note up with its button's text


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, form: str, long_side: int, videos: int = 0) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.long_side = QSpinBox(minimum=64, maximum=10_000, singleStep=256, value=long_side, suffix=" px")
        self.long_side.setAccessibleName("Longest side")
        self.forms = {name: QRadioButton(text) for name, (text, _) in _FORMS.items()}
        layout, group = column(label(title, "strong"), margin=theme.MARGIN), QButtonGroup(self)
        for name, (_, note) in _FORMS.items():
            choice = self.forms[name]
            group.addButton(choice)
            layout.addLayout(column(theme.TIGHT, choice, row(_INDENT, label(note, "muted")), gap=2))
            if name == "resized":
                layout.addLayout(row(_INDENT, label("Longest side"), self.long_side, STRETCH))
        self.long_side.setEnabled(False)
        self.forms["resized"].toggled.connect(self.long_side.setEnabled)
        self.forms.get(form, self.forms["copies"]).setChecked(True)
        if videos:
            note = "Only a copy is a whole video. The other forms take the frame that its card shows."
            layout.addLayout(column(theme.TIGHT, label(note, wrap=True)))
        agree = button("Export…", self.accept, "primary")
        layout.addSpacing(theme.GAP)
        layout.addLayout(row(STRETCH, button("Cancel", self.reject), agree))
        self.setLayout(layout)
        agree.setDefault(True)

    @property
    def form(self) -> str:
        return next(name for name, choice in self.forms.items() if choice.isChecked())


class Exporter(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context = context
        self._jobs: Jobs[tuple[str, Path]] = Jobs(self, saves_files=True)
        self._jobs.succeeded.connect(self._report)
        context.status.add_progress(self._jobs)

    def offer(self, paths: Sequence[Path | FrameAt]) -> None:
        """Ask in which form, and where."""
        window, preferences = self._context.window, self._context.preferences
        title, videos = f"Export {_counted(paths, 'video')} as", sum(map(is_video, paths))
        dialog = ExportDialog(window, title, preferences[FORM], preferences[LONG_SIDE], videos)
        agreed = dialog.exec()
        dialog.deleteLater()
        if not agreed:
            return
        preferences[FORM], preferences[LONG_SIDE] = dialog.form, dialog.long_side.value()
        if preferences[FORM] != "sheet":
            self.copy(paths, preferences[LONG_SIDE] if preferences[FORM] == "resized" else None)
        elif path := dialogs.choose_target(window, "Save the contact sheet", "contact sheet", _SHEETS):
            self._jobs.queue(partial(_save_sheet, self._context.library, paths, path))

    def copy(self, paths: Sequence[Path | FrameAt], long_side: int | None = None) -> None:
        """Ask for a folder, and copy the files there or save them resized."""
        title = (
            f"{'Save' if long_side else 'Copy'} {_counted(paths, 'video frame' if long_side else 'video')} to"
        )
        if folder := dialogs.choose_folder(self._context.window, title, "save"):
            self._jobs.queue(partial(_save_files, self._context.library, paths, folder, long_side))

    def save_frame(self, frame: FrameAt, parent: QWidget) -> None:
        """Ask where, and save it at its full size."""
        if path := dialogs.choose_target(parent, "Save the frame", printable(export.stem_of(frame)), _FRAMES):
            self._jobs.queue(partial(_save_frame, frame, path))

    def _report(self, done: tuple[str, Path]) -> None:
        summary, target = done
        show = partial(self._context.navigation.show_in_folder, target)
        self._context.notices.offer(f"{summary}.", "Show in folder", show, stays=False)


def _save_files(
    library: Library, images: Sequence[Path | FrameAt], folder: Path, long_side: int | None, task: Task
) -> tuple[str, Path]:
    if long_side:
        failures = export.resize_files(_as_on_cards(library, images), folder, long_side, task)
        summary = f"Saved {_counted(images, 'video frame', failures)} to {printable(folder)}"
    else:
        failures = export.copy_files([Path(image) for image in images], folder, task)
        summary = f"Copied {_counted(images, 'video', failures)} to {printable(folder)}"
    _raise_for(failures, summary)
    return summary, folder


def _save_sheet(
    library: Library, images: Sequence[Path | FrameAt], path: Path, task: Task
) -> tuple[str, Path]:
    content, failures = contact_sheet(_as_on_cards(library, images), task, pdf=path.suffix.lower() == ".pdf")
    write_file(path, content)
    summary = f"Saved {_counted(images, 'video frame', failures)} in {printable(path)}"
    _raise_for(failures, summary)
    return summary, path


def _save_frame(frame: FrameAt, path: Path, task: Task) -> tuple[str, Path]:
    write_file(path, export.frame_file(frame, png=path.suffix.lower() == ".png"))
    return f"Saved {printable(path)}", path


def _as_on_cards(library: Library, images: Sequence[Path | FrameAt]) -> list[Path | FrameAt]:
    """A video without a time is shown at its first moment."""
    times = (library.source(image).time if is_video(image) else None for image in images)
    return [
        one if time is None else FrameAt(Path(one), time) for one, time in zip(images, times, strict=True)
    ]


def _counted(images: Sequence[Path | FrameAt], video_noun: str, failures: Sequence[Failure] = ()) -> str:
    failed = {failure.path for failure in failures}
    are_videos = [is_video(one) for one in images if Path(one) not in failed]
    return pictures_and_videos(are_videos.count(False), are_videos.count(True), video_noun)


def _raise_for(failures: Sequence[Failure], summary: str) -> None:
    if failures:
        more = f" and {plural(len(failures) - 1, 'other')}" if len(failures) > 1 else ""
        raise Error(f"{summary}, but not “{printable(failures[0].path.name)}”{more}: {failures[0].reason}.")
