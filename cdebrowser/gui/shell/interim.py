# mypy: ignore-errors
"""Adapters for the views that do not have a factory of their own yet."""

from PySide6.QtWidgets import QStackedLayout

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
    "inspector.panel:create_inspector": inspector,
}
