"""Regenerate the pictures in docs/images from the sample pictures. Needs no display."""

import os
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtWidgets import QApplication, QWidget

from cdebrowser.gui.app import create_application
from cdebrowser.gui.shell.window import COMPARE, MainWindow
from cdebrowser.gui.widgets.jobs import Runner
from cdebrowser.library.library import Library

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
QUERY = "sunset/sunset-03.jpg"


def main() -> None:
    create_application()
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        library.user_data.put_settings({"theme": "dark"})
        window = MainWindow(library)
        window.showNormal()
        window.resize(1360, 800)
        window.commands.samples.trigger()
        settle(window)
        window.search_with(window.library_controller.indexing.samples / QUERY)
        save(window, window, "search")
        window.commands.themes[1].trigger()
        window.search.inspector.enlarge()
        save(window, window.search.inspector.enlarged.figure, "inspector")
        window.search.inspector.enlarged.close()
        window.show_tab(COMPARE)
        save(window, window, "compare")
        window.close()


def settle(window: MainWindow) -> None:
    """Until nothing but the watch for changes has worked for a second."""
    runners = [
        one
        for one in window.findChildren(Runner)
        if one.parent() is not window.library_controller.change_monitor
    ]
    calm_since = time.monotonic()
    while time.monotonic() < calm_since + 1:
        QApplication.processEvents()
        time.sleep(0.01)
        if any(runner.busy for runner in runners):
            calm_since = time.monotonic()


def save(window: MainWindow, widget: QWidget, name: str) -> None:
    settle(window)
    widget.grab().save(str(IMAGES / f"{name}.png"))
    print(IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
