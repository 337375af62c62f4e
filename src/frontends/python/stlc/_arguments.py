"""What the native module is given besides frames: the options of `load`, and shards to read."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias, TypedDict

ColumnName: TypeAlias = str | int
# The value of an option, as `options.rs` reads it.
Plain: TypeAlias = "str | bool | float | list[Plain] | dict[str, Plain]"
# What grids rest on. Each fact is a least and a greatest value, under its key.
Facts: TypeAlias = dict[tuple[int, int, int], tuple[float, float]]
# Files that are tested together. See `dask/testing.rs`.
Wave: TypeAlias = tuple[int, list[str]]


class Options(TypedDict, total=False):
    """The options of `load` that apply to a frame. `columns` maps signals to columns."""

    id: ColumnName | Sequence[ColumnName] | None
    time: ColumnName | Sequence[ColumnName] | None
    time_scale: float | None
    time_unit: Literal["ns", "us", "ms", "s", "min", "h", "d"] | None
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
    sheet: str | int | None


@dataclass(frozen=True)
class Request:
    """How to load some shards. See `dask/request.rs`."""

    folder: str
    patterns: list[str]
    options: dict[str, Plain]


@dataclass(frozen=True)
class Subject:
    """Some traces of a session, and what is known of them. See `behaviours.rs`."""

    traces: str
    signals: list[str]
    flags: list[str]
    labels: list[str] | None = None


@dataclass(frozen=True)
class Range:
    """What one input of a simulator may be. See `falsification.rs`."""

    name: str
    low: float
    high: float
    step: float | None
    pieces: int


def check_name(name: str) -> str:
    if not isinstance(name, str) or not name.isprintable() or not name or "`" in name:
        raise ValueError(f"a name is one line of text with no backtick, not {name!r}")
    return name


def plain_options(options: Mapping[str, object], known: frozenset[str]) -> dict[str, Plain]:
    """The options that are given. The native module checks each value against its option."""
    if unknown := sorted(options.keys() - known):
        raise TypeError(f"there is no option `{unknown[0]}`; they are {', '.join(sorted(known))}")
    return {option: _plain(option, value) for option, value in options.items() if value is not None}


def _plain(option: str, value: object) -> Plain:
    match value:
        case str() | bool():
            return value
        case Fraction():
            return float(value)
        case numbers.Real():
            # A narrow float means the decimal that it prints as: 0.1, and not 0.10000000149.
            return float(str(value))
        case Mapping():
            return {check_name(signal): _plain(option, column) for signal, column in value.items()}
        case list() | tuple():
            return [_plain(option, item) for item in value]
    raise TypeError(f"`{option}` cannot be of type {type(value).__name__}")
