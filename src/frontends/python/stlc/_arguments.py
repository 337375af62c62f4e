"""Python values as a script writes them, so that the language itself checks each option."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

ColumnName: TypeAlias = str | int

# `Session.traces` has a `name` of its own.
_IN_SCRIPTS = {"name_column": "name", "value_column": "value"}


class Options(TypedDict, total=False):
    """The options of `load` that apply to a frame. `columns` maps signals to columns."""

    id: ColumnName | Sequence[ColumnName] | None
    time: ColumnName | Sequence[ColumnName] | None
    time_scale: float | None
    dt: float | None
    label: ColumnName | None
    columns: Mapping[str, ColumnName] | None
    layout: Literal["long", "columns", "rows", "readings"] | None
    time_format: str | None
    missing: str | float | Sequence[str | float] | None
    max_gap: float | None
    repeats: Literal["spread", "last"] | None
    name_column: ColumnName | None
    value_column: ColumnName | None


class FileOptions(Options, total=False):
    """All the options of `load`."""

    separator: str | None
    header: int | None
    skip: int | None
    decimal: Literal[".", ","] | None
    encoding: str | None


def check_name(name: str) -> str:
    if not isinstance(name, str) or not name.isprintable() or not name or "`" in name:
        raise ValueError(f"a name is one line of text with no backtick, not {name!r}")
    return name


def _written(option: str, value: object) -> str:
    match value:
        case str():
            return '"' + value.replace('"', '""') + '"'
        case bool():
            return str(value).lower()
        case numbers.Real():
            return str(value)
        case Mapping():
            pairs = (f"{_written(option, to)} as `{check_name(of)}`" for of, to in value.items())
            return f"[{', '.join(pairs)}]"
        case list() | tuple():
            return f"[{', '.join(_written(option, item) for item in value)}]"
    raise TypeError(f"`{option}` cannot be of type {type(value).__name__}")


def load_arguments(path: str, options: Mapping[str, object], known: frozenset[str]) -> str:
    if unknown := sorted(options.keys() - known):
        raise TypeError(f"there is no option `{unknown[0]}`; they are {', '.join(sorted(known))}")
    given = (
        f"{_IN_SCRIPTS.get(key, key)}: {_written(key, value)}"
        for key, value in options.items()
        if value is not None
    )
    return ", ".join([_written("path", path), *given])
