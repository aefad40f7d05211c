# mypy: ignore-errors
"""Adapters for the views that do not have a factory of their own yet."""

from PySide6.QtWidgets import QStackedLayout, QStackedWidget

from cdebrowser.gui.state.preferences import Setting, restored_method, stored_method
from cdebrowser.gui.widgets.controls import STRETCH, Choice, column, row
from cdebrowser.gui.widgets.page import Page


class CleanupPage(Page):
    shows_inspector = False

    def __init__(self, context):
        from cdebrowser.gui.cleanup import DuplicatesView

        super().__init__()
        view = DuplicatesView(context.library, context.thumbnails)
        view.search_requested.connect(context.navigation.search_with)
        view.files_changed.connect(context.library_controller.indexing.rescan)
        view.set_scope(context.scope.folder)
        context.scope.changed.connect(lambda: view.set_scope(context.scope.folder))
        context.library_controller.changed.connect(view.library_changed)
        QStackedLayout(self).addWidget(view)


class LabPage(Page):
    needs_library = False

    def __init__(self, context):
        from cdebrowser.gui.lab.compare.view import CompareView
        from cdebrowser.gui.lab.evaluate import EvaluateView
        from cdebrowser.gui.search.query_thumbnails import QueryThumbnails

        super().__init__()
        self._context, self._faces = context, QueryThumbnails(context.library.cache, self)
        self.compare = CompareView(
            context.library.searcher, context.thumbnails, context.search, context.match, self._faces
        )
        self.compare.strip_added.connect(context.commands.equip)
        compared = Setting("compared", [{"name": name} for name in ("fusion", "cde", "i-cde", "cse")])
        self.compare.add([restored_method(one) for one in context.preferences[compared]])
        context.preferences.saving.connect(
            lambda: context.preferences.__setitem__(compared, list(map(stored_method, self.compare.methods)))
        )
        self.choice, self._pages = Choice("Lab", ["Compare", "Evaluate"], "tab"), QStackedWidget()
        self._pages.addWidget(self.compare)
        self._pages.addWidget(EvaluateView())
        self.choice.chosen.connect(self._pages.setCurrentIndex)
        self.choice.chosen.connect(self.changed)
        self.setLayout(column(row(self.choice, STRETCH), self._pages))
        context.search.changed.connect(self._follow)
        context.match.changed.connect(self.changed)

    @property
    def shows_matches(self):
        return not self.choice.current

    shows_inspector = shows_sidebar = shows_matches

    @property
    def view(self):
        return None if self.choice.current else self.compare.strip

    def showEvent(self, event):
        self._follow()

    def hideEvent(self, event):
        self.compare.leave()

    def _follow(self):
        request = self._context.search.input
        if self.isVisible() and request.source is not None and request.kind.uses_method:
            self._faces.follow(request)
            self.compare.follow()


def inspector(context):
    from cdebrowser.gui.inspector.panel import Inspector

    commands = context.commands
    made = Inspector(
        context.library.cache, context.match, [commands.help, commands.save_inspector, commands.enlarge]
    )
    commands.save_inspector.triggered.connect(made.save)
    commands.enlarge.triggered.connect(made.enlarge)
    return made


FACTORIES = {
    "cleanup.page:create_page": CleanupPage,
    "lab.page:create_page": LabPage,
    "inspector.panel:create_inspector": inspector,
}
