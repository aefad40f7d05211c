"""Search by words and by meaning in the window: getting the model, and the heat maps of the cards."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from cdebrowser.engine.registry import make_method
from cdebrowser.gui.analysis import AnalysisController, AnalysisDialog
from cdebrowser.gui.context import Context
from cdebrowser.gui.state.preferences import Setting
from cdebrowser.gui.widgets import dialogs
from cdebrowser.gui.widgets.controls import button
from cdebrowser.gui.widgets.images import to_image
from cdebrowser.gui.widgets.jobs import Jobs
from cdebrowser.library.disk.paths import printable
from cdebrowser.library.library import Library
from cdebrowser.library.meaning import Meaning, has_heat_maps
from cdebrowser.library.search.queries import Answer
from cdebrowser.models import source
from cdebrowser.models.folder import ModelFolder
from cdebrowser.models.install import install, remove
from cdebrowser.progress import Task
from cdebrowser.wording import size_text

WAS_ON = Setting("meaning_was_on", False)  # so that the user's own choice of method survives a restart
_MOST_LIT = 60  # thumbnails that are kept under their light


class MeaningController(AnalysisController):
    title = "Search by words"
    purpose = (
        "Type what you remember, such as “the camel by the ruins”, in your own language. A click on a "
        "picture then also finds others that show the same thing."
    )
    privacy = "The model runs on this computer. No photo and no search leaves it."
    finished = "All pictures can now be found by words."
    # Getting the model is the consent, also by the command, so it is on unless the user says otherwise.
    turned_off = Setting("meaning_turned_off", False)

    def __init__(self, context: Context) -> None:
        super().__init__(context, context.library.meaning)
        self.folder = ModelFolder.locate()
        self.enabled_changed.connect(self._tell_search)
        self.running.succeeded.connect(self._choose_method)
        context.commands.meaning.triggered.connect(self.offer)
        self._tell_search()

    def install_model(self, files: Path | None = None) -> None:
        """Download the model, or take it from `files`, and turn it on. It needs the user's consent."""
        self.setup.queue(partial(install, self.folder, files=files))
        self.turn_on()

    def remove_model(self) -> None:
        self.setup.queue(lambda task: remove(self.folder))

    def _make_dialog(self) -> AnalysisDialog:
        return MeaningDialog(self._context, self)

    def _run(self, task: Task) -> int:
        self._context.library.meaning.load_for_words()
        return super()._run(task)

    def _tell_search(self) -> None:
        search = self._context.search
        if not self.enabled:
            self._context.preferences[WAS_ON] = False
            if isinstance(search.options.method, Meaning):
                search.set_options(method=make_method())
        search.set_options(meaning_on=self.enabled)

    def _choose_method(self) -> None:
        """Not before the model has seen every picture, or a click would search only some for hours."""
        preferences, search = self._context.preferences, self._context.search
        if self.enabled and not preferences[WAS_ON]:
            preferences[WAS_ON] = True
            if search.options.method == make_method():
                search.set_options(method=Meaning())


class MeaningDialog(AnalysisDialog):
    """Also asks before the model is downloaded."""

    _controller: MeaningController

    def __init__(self, context: Context, controller: MeaningController) -> None:
        super().__init__(context, controller)
        self.download_button = button("", controller.install_model, "primary")
        self.folder_button = button(
            "From a folder…",
            self._install_from_folder,
            tip=f"Without a network: choose a folder with {source.WEIGHTS} and {source.TOKENIZER}.",
        )
        self.remove_button = button("", self._remove_model)
        self._buttons.insertWidget(0, self.folder_button)
        self._buttons.insertWidget(1, self.remove_button)
        self._buttons.addWidget(self.download_button)

    def _show_state(self) -> None:
        super()._show_state()
        folder = self._controller.folder
        idle, installed = not self._controller.setup.busy, folder.is_installed()
        size = folder.size() if idle else 0
        if not installed:
            self.state.setText(
                f"This needs one download of {size_text(source.download_bytes())} from huggingface.co: the "
                f"model {source.NAME}, by Google (Apache 2.0 license). "
                f"{size_text(source.KEPT_BYTES)} are kept."
            )
        self.place.setText(printable(f"The model is kept in {folder.root}"))
        self.place.show()
        self.download_button.setText("Go on downloading" if size else "Download and turn on")
        self.download_button.setVisible(idle and not installed)
        self.folder_button.setVisible(idle and not installed)
        self.remove_button.setText(f"Remove the model ({size_text(size)})…")
        self.remove_button.setVisible(size > 0)

    def _install_from_folder(self) -> None:
        if files := dialogs.choose_folder(self, f"Choose the folder with {source.WEIGHTS}", "model"):
            self._controller.install_model(files)

    def _remove_model(self) -> None:
        consequence = "Search by words then needs a new download. Your photos and index are kept."
        if dialogs.confirm(self, "Remove the model?", consequence, "Remove"):
            self._controller.remove_model()


class HeatMaps(QObject):
    """Thumbnails under the model's light. Each takes a pass through the network, so it is made on demand."""

    ready = Signal()

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self._answer: Answer | None = None
        self._word: str | None = None
        self._maps: dict[int, QImage | None] = {}
        self._asked: int | None = None  # the picture that was asked for last
        self.jobs: Jobs[tuple[int, QImage | None]] = Jobs(self)
        self.jobs.succeeded.connect(self._keep)

    def set_answer(self, answer: Answer | None) -> None:
        """The maps stay if it answers the same query, as when more pictures have been described."""
        earlier, self._answer = self._answer, answer
        if not (earlier and answer and earlier.query.tobytes() == answer.query.tobytes()):
            self._word = None
            self._forget()

    def follow(self, word: str | None) -> None:
        """One of the answer's words, or None for all."""
        if word != self._word:
            self._word = word
            self._forget()

    def get(self, picture: int) -> QImage | None:
        """The map if it is there. Otherwise `ready` follows when it is."""
        answer, word = self._answer, self._word
        if answer and has_heat_maps(answer) and picture not in self._maps and picture != self._asked:
            self._asked = picture
            self.jobs.start(lambda task: (picture, _lit(self._library, answer, picture, word)))
        return self._maps.get(picture)

    def _forget(self) -> None:
        self.jobs.cancel()
        self._maps, self._asked = {}, None
        self.ready.emit()

    def _keep(self, made: tuple[int, QImage | None]) -> None:
        picture, lit = made
        self._maps[picture] = lit
        if len(self._maps) > _MOST_LIT:
            del self._maps[next(iter(self._maps))]
        self.ready.emit()


def _lit(library: Library, answer: Answer, picture: int, word: str | None) -> QImage | None:
    heat_map, pixels = (
        library.meaning.heat_map(answer, picture, word),
        library.thumbnails([picture]).get(picture),
    )
    return to_image(heat_map.over(pixels)) if heat_map and pixels is not None else None
