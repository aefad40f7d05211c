"""`cdebrowser words` and `model`."""

from cdebrowser.cli.common import Commands


def register(commands: Commands) -> None:
    pass
