"""Diagnostics as exceptions and warnings."""

import warnings
from typing import TypeAlias, TypeVar

T = TypeVar("T")
# A severity, the rendered text, the message, the hint and the place.
Note: TypeAlias = tuple[str, str, str, str | None, str | None]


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
    error.message, error.hint = message, hint
    return error


def checked(outcome: tuple[T, list[Note]], *, warn: bool = True) -> T:
    """The result of a native call. Warnings point at the caller of this function's caller."""
    result, notes = outcome
    for severity, text, *details in notes:
        if warn and severity == "warning":
            warnings.warn(_filled(Warning(text), *details), stacklevel=3)
    if faults := [note for note in notes if note[0] != "warning"]:
        kind = Failure if faults[0][0] == "failure" else Error
        raise _filled(kind("\n".join(note[1] for note in faults)), *faults[0][2:])
    return result


def _filled(diagnostic: T, *details: str | None) -> T:
    vars(diagnostic).update(zip(("message", "hint", "place"), details, strict=True))
    return diagnostic
