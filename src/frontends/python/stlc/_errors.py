"""Diagnostics as exceptions and warnings."""

import warnings
from typing import Literal, TypedDict, TypeVar

T = TypeVar("T")


class Note(TypedDict):
    """A diagnostic, as `results.rs` gives it."""

    severity: Literal["error", "failure", "warning"]
    text: str
    message: str
    hint: str | None
    place: str | None


class _Diagnostic(Exception):
    """`str` gives it as the command prints it, with the lines that it points at."""

    message: str
    hint: str | None = None
    place: str | None = None
    """`file:line:column`, where the file of the second call is `<input 2>`."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.message = text


class Error(_Diagnostic):
    """A mistake in a script or its data. Of several, the attributes are those of the first."""


class Failure(Error, AssertionError):
    """An `assert` that does not hold."""


class Warning(_Diagnostic, UserWarning):
    """Something that may be a mistake."""


def unplaced(message: str, hint: str | None = None) -> Error:
    error = Error(f"Error: {message}" + (f"\nHelp: {hint}" if hint else ""))
    error.message = message
    error.hint = hint
    return error


def caution(message: str, hint: str) -> None:
    """Warns at the caller of this function's caller."""
    warning = Warning(f"Warning: {message}\nHelp: {hint}")
    warning.message = message
    warning.hint = hint
    warnings.warn(warning, stacklevel=3)


def checked(outcome: tuple[T, list[Note]], *, warn: bool = True) -> T:
    """The result of a native call. Warnings point at the caller of this function's caller."""
    result, notes = outcome
    for note in notes:
        if warn and note["severity"] == "warning":
            warning = Warning(note["text"])
            _fill(warning, note)
            warnings.warn(warning, stacklevel=3)

    if faults := [note for note in notes if note["severity"] != "warning"]:
        kind = Failure if faults[0]["severity"] == "failure" else Error
        error = kind("\n".join(note["text"] for note in faults))
        _fill(error, faults[0])
        raise error
    return result


def _fill(diagnostic: _Diagnostic, note: Note) -> None:
    diagnostic.message = note["message"]
    diagnostic.hint = note["hint"]
    diagnostic.place = note["place"]
