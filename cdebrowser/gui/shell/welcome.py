"""What an empty library shows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel

from cdebrowser.gui.shell.actions import Actions
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import Placeholder, button, column, label
from cdebrowser.gui.widgets.page import Page
from cdebrowser.locations import resource


class Welcome(Page):
    shows_sidebar = shows_inspector = False

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.choose_button = button("Choose a folder…", actions.add_folder.trigger, "primary")
        self.samples_button = button("Try the sample pictures", actions.samples.trigger)
        message = Placeholder(
            "Find the picture that you have in mind",
            "Choose a folder of photos, or drop one here. Then click a picture or type a few words, and see "
            "why each match fits.",
            [self.choose_button, self.samples_button],
        )
        logo = QLabel()
        logo.setPixmap(QIcon(str(resource("icon.svg"))).pixmap(96, 96))
        promise = label(
            "Everything stays on this computer, and your photos are never changed.", "muted", wrap=True
        )
        for one in (logo, promise):
            one.setAlignment(Qt.AlignmentFlag.AlignCenter)
        message.content.insertWidget(0, logo)
        message.content.insertSpacing(1, theme.GAP)
        message.content.addSpacing(theme.MARGIN)
        message.content.addWidget(promise)
        self.setLayout(column(message))
