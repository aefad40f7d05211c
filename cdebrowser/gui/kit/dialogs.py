"""Asking and telling. Call these as `dialogs.name(...)`, so that tests can answer in the user's place."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from cdebrowser.errors import Error
from cdebrowser.gui.kit.charts import figure_bytes
from cdebrowser.library.export import write_file

FIGURES = {".png": "PNG picture", ".svg": "SVG drawing"}


def choose_folder(parent: QWidget, title: str) -> Path | None:
    pictures = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation)
    chosen = QFileDialog.getExistingDirectory(parent, title, pictures)
    return Path(chosen) if chosen else None


def choose_files(parent: QWidget, title: str, name_filter: str) -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(parent, title, "", name_filter)[0]]


def choose_target(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """Where to save. `kinds` maps endings to their names; the path always has one of them."""
    filters = {f"{name} (*{ending})": ending for ending, name in kinds.items()}
    chosen, picked = QFileDialog.getSaveFileName(parent, title, stem, ";;".join(filters))
    if not chosen or Path(chosen).suffix.lower() in kinds:
        return Path(chosen) if chosen else None
    # The dialog asked about overwriting the name as typed, not this one.
    path = Path(chosen + filters.get(picked, next(iter(kinds))))
    if path.exists() and not confirm(
        parent, f"Replace “{path.name}”?", "A file of that name exists.", "Replace"
    ):
        return None
    return path


def save_figure(widget: QWidget, stem: str) -> Path | None:
    """Ask where, and save the widget as PNG or SVG."""
    path = choose_target(widget, "Save figure", stem, FIGURES)
    if path:
        try:
            write_file(path, figure_bytes(widget, svg=path.suffix.lower() == ".svg"))
        except Error as error:
            tell(widget, "The figure was not saved", str(error))
            return None
    return path


def confirm(parent: QWidget, question: str, consequence: str, verb: str) -> bool:
    box = _box(parent, question, consequence)
    agree = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


def tell(parent: QWidget | None, headline: str, text: str) -> None:
    box = _box(parent, headline, text)
    box.exec()
    box.deleteLater()


def _box(parent: QWidget | None, headline: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("CDE Browser")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{headline}\n\n{text}")
    return box
