"""What a job that fails raises."""

from collections.abc import Mapping
from typing import Any


class Error(Exception):
    """A job has failed. As text, it is the program's whole message.

    Attributes:
        kind: One word for the failure, such as "denied", "not_found" or "unavailable".
        cause: What went wrong.
        cure: What to do about it, if hbulk knows.
        file: The input in which it went wrong, if any.
        line: The line of that file or, for typed data, the row. Both count from 1.
    """

    kind: str
    cause: str
    cure: str | None
    file: str | None
    line: int | None


class UsageError(Error):
    """The keywords make no sense, alone or together."""


class InputError(Error):
    """A record cannot be taken as it is, or the input does not pass a gate."""


class PartialLoadError(Error):
    """Some of the cells are in the table. `cure` ends with the command that loads the rest."""


_CLASSES = {"usage": UsageError, "input": InputError, "partial": PartialLoadError}


def error_of(failure: Mapping[str, Any]) -> Error:
    """`failure` is what the program prints as "error"."""
    error = _CLASSES.get(failure["kind"], Error)(failure["message"])
    for name in "kind", "cause", "cure", "file", "line":
        setattr(error, name, failure.get(name))
    return error
