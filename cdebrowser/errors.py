"""Errors that a user can cause. Each message says what happened and what to do."""


class Error(Exception):
    """Base of every error that a user can cause."""


class ParameterError(Error, ValueError):
    """A method or parameter that does not exist, or a value outside its range."""


class DescriptorError(Error):
    """A feature cannot describe one picture. The caller adds the picture's name."""


class CanceledError(Error):
    """Long work was stopped on request."""

    def __init__(self) -> None:
        super().__init__("Canceled.")
