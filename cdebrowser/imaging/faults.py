"""Why a file gave no picture."""

from cdebrowser.errors import Error


class UnreadableError(Error):
    """A file that gives no picture. `reason` is the cause alone, without the file's name."""

    def __init__(self, reason: str, name: str = "") -> None:
        super().__init__(reason, name)
        self.reason = reason
        self.name = name

    def __str__(self) -> str:
        # Bytes of a name that are not UTF-8 could not be printed.
        printable = self.name.encode(errors="backslashreplace").decode()
        return f"Cannot read {printable or 'the picture'}: {self.reason}"


class MissingFileError(UnreadableError):
    """There is no such file."""


class MissingExtraError(UnreadableError):
    """The format needs an optional package. The reason gives the install command."""


class ReadFaultError(UnreadableError):
    """The disk, network, permissions or memory failed, not the picture: worth trying again."""


class CloudOnlyError(ReadFaultError):
    """The file is a placeholder, which reading would download."""
