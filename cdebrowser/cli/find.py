"""`cdebrowser find` and `info`."""

from cdebrowser.cli.common import Commands


def register(commands: Commands) -> None:
    pass
