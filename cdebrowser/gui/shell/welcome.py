"""What an empty library shows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel

from cdebrowser.gui.shell.actions import Actions
from cdebrowser.gui.widgets import theme
from cdebrowser.gui.widgets.controls import Placeholder, button, label
from cdebrowser.locations import resource


class Welcome(Placeholder):
    def __init__(self, actions: Actions) -> None:
        self.choose_button = button("Choose a folder…", actions.add_folder.trigger, "primary")
        self.samples_button = button("Try the sample pictures", actions.samples.trigger)
        super().__init__(
            "Find pictures by how they look",
            "Choose a folder of photos, or drop one here. Then click any picture to see its closest matches, "
            "and why they match.",
            [self.choose_button, self.samples_button],
        )
        logo = QLabel()
        logo.setPixmap(QIcon(str(resource("icon.svg"))).pixmap(96, 96))
        promise = label(
            "Everything stays on this computer, and your photos are never changed.", "muted", wrap=True
        )
        for one in (logo, promise):
            one.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.content.insertWidget(0, logo)
        self.content.insertSpacing(1, theme.GAP)
        self.content.addSpacing(theme.MARGIN)
        self.content.addWidget(promise)
