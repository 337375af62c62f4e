"""Whatever `traces` is given, as tables of columns with a row for each instant."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from ._columns import Column, as_array, column, library
from ._errors import unplaced

TIME_NAMES = ("t", "time")


@dataclass
class Frame:
    """See `traces/frame.rs`."""

    rows: int
    columns: list[Column]
    width: int | None = None
    only_signal: int | None = None


def frames(name: str, data: Any, options: Mapping[str, Any]) -> tuple[list[Frame], dict[str, Any]]:
    """The frames, and the options of `load` that read them."""
    if not isinstance(data, list | tuple):
        data = [data]
    elif any(isinstance(each, list | tuple | Real) for each in data):
        raise TypeError("a list holds frames or arrays; for a list of samples, use `numpy.array`")
    given = {key: value for key, value in options.items() if value is not None}
    made = [_frame(name, each, given) for each in data]
    if any(settled != made[0][1] for _, settled in made):
        raise unplaced(f"{name}: the frames of a list must all be laid out alike")
    return [frame for frame, _ in made], made[0][1] if made else given


def _frame(name: str, data: Any, options: dict[str, Any]) -> tuple[Frame, dict[str, Any]]:
    is_bare = isinstance(data, np.ndarray) and data.dtype.names is None
    layout = options.get("layout")
    _refuse_numbered_headings(name, data, options)
    if is_bare and data.ndim == 2 and layout in ("long", "columns"):
        named = [("", values) for values in data.T]
    elif is_bare and "time" in options:
        hint = "give `dt`, or a dict that has the times too"
        raise unplaced(f"{name}: an array of one signal has no column for `time`", hint)
    else:
        named = [(name, data)] if is_bare else _named(name, data)
    for heading, values in named:
        if len(_shape(values)) not in (1, 2):
            problem = f"`{heading}` has {len(_shape(values))} dimensions, not 1 or 2"
            raise unplaced(f"{name}: {problem}", "give a dict with an array for each signal")
    if any(len(_shape(values)) == 2 for _, values in named):
        frame, options = _by_row(name, named, options)
    else:
        lengths = [len(values) for _, values in named]
        for (heading, _), length in zip(named, lengths, strict=True):
            if length != lengths[0]:
                first = f"`{named[0][0]}` has {lengths[0]}"
                raise unplaced(f"{name}: `{heading}` has {length} rows, but {first}")
        columns = [replace(column(values), name=heading) for heading, values in named]
        if library(data) == "pandas":
            for level in columns[data.shape[1] if data.ndim == 2 else 1 :]:
                level.is_index = True
        frame = Frame(max(lengths, default=0), columns)
    if is_bare:
        options = options if "time" in options else {"dt": 1, **options}
        frame.only_signal = 0 if len(named) == 1 else None
    return frame, options


def _refuse_numbered_headings(name: str, data: Any, options: dict[str, Any]) -> None:
    """To `load`, 1 is the first column. To pandas it is the one labelled 1, usually the second."""
    headings: list[Any] = list(data if isinstance(data, Mapping) else ())
    if library(data) == "pandas":
        headings = list(getattr(data, "columns", ()))
    columns = options.get("columns")
    wanted = [each for key in ("id", "time", "label") for each in _listed(options.get(key, []))]
    for number in wanted + list(columns.values() if isinstance(columns, Mapping) else ()):
        if (
            isinstance(number, Integral)
            and number in headings
            and headings.index(number) + 1 != number
        ):
            raise unplaced(
                f"{name}: {number} could be a column's place, from 1, or the column labelled {number}",
                f'give the label as text, as in "{number}"',
            )


def _shape(values: Any) -> tuple[int, ...]:
    return (len(values),) if library(values) == "pyarrow" else tuple(values.shape)


def _array(name: str, heading: object, values: Any) -> Any:
    try:
        return values if library(values) else as_array(values)
    except ValueError as error:
        hint = "pad them with NaN, or give a list with a dict for each trace"
        raise unplaced(f"{name}: the rows of `{heading}` differ in length", hint) from error


def _named(name: str, data: Any) -> list[tuple[str, Any]]:
    """Each column's name and values. The field of a struct is `outer.inner`, as in Parquet."""
    source = library(data)
    if isinstance(data, np.ndarray):
        return [(heading, data[heading]) for heading in data.dtype.names or ()]
    if isinstance(data, Mapping):
        _refuse_unaligned(name, data)
        return [(str(heading), _array(name, heading, values)) for heading, values in data.items()]
    if source == "pandas" and hasattr(data, "index") and hasattr(data, "ndim"):
        return _of_pandas(data.to_frame() if data.ndim == 1 else data)
    if source == "polars" and hasattr(data, "to_frame"):
        return _fields(data.name, data)
    if source == "polars" and hasattr(data, "get_columns"):
        return [field for series in data.get_columns() for field in _fields(series.name, series)]
    # An Arrow array has a type, where a table has a schema.
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "type"):
        import pyarrow

        table = pyarrow.table(data)
        while any(map(pyarrow.types.is_struct, table.schema.types)):
            table = table.flatten()
        return list(zip(table.column_names, table.columns, strict=True))
    raise TypeError(
        "traces come from a pandas, polars or Arrow table, a dict of arrays, an array, "
        f"or a list of these, not from {type(data).__name__}"
    )


def _refuse_unaligned(name: str, data: Mapping[Any, Any]) -> None:
    """Columns are paired by position, where pandas would pair its series by their indexes."""
    series = [
        (heading, values)
        for heading, values in data.items()
        if library(values) == "pandas" and hasattr(values, "index") and values.ndim == 1
    ]
    for heading, values in series[1:]:
        if len(values) == len(series[0][1]) and not values.index.equals(series[0][1].index):
            raise unplaced(
                f"{name}: `{series[0][0]}` and `{heading}` have different indexes",
                "`pandas.DataFrame` pairs them by index, and `to_numpy` by position",
            )


def _fields(heading: str, series: Any) -> list[tuple[str, Any]]:
    if not hasattr(series.dtype, "fields"):
        return [(heading, series)]
    inner = series.struct.unnest().get_columns()
    return [field for each in inner for field in _fields(f"{heading}.{each.name}", each)]


def _of_pandas(frame: Any) -> list[tuple[str, Any]]:
    """The levels of the index follow the columns, if they have names or may be times."""
    named = [(str(heading), series) for heading, series in frame.items()]
    taken = {heading.strip().lower() for heading, _ in named}
    for number, heading in enumerate(frame.index.names):
        level = frame.index.get_level_values(number)
        if heading is None and level.dtype.kind in "Mm" and taken.isdisjoint(TIME_NAMES):
            heading = "time"
        if heading is None and level.dtype.kind == "f":
            heading = f"__index_level_{number}__"
        if heading is not None and heading not in frame.columns:
            named.append((str(heading), level))
    return named


def _by_row(
    name: str, named: list[tuple[str, Any]], options: dict[str, Any]
) -> tuple[Frame, dict[str, Any]]:
    """2-D arrays with a trace in each row. Laid flat, they are a long table's columns as they are."""
    if options.get("layout", "rows") != "rows":
        raise unplaced(
            f"{name}: a 2-D array in a dict has a trace in each row, and no other layout"
        )
    options = {key: value for key, value in options.items() if key != "layout"}
    count, width = shape = next(_shape(each) for _, each in named if len(_shape(each)) == 2)
    times = (
        {options["time"].strip().lower()}
        if isinstance(options.get("time"), str)
        else set(TIME_NAMES)
    )
    columns, signals = [], []
    for number, (heading, values) in enumerate(named, 1):
        is_time = heading.strip().lower() in times or options.get("time") == number
        if is_time and "dt" not in options:
            options.setdefault("time", number)
        if _shape(values) == shape:
            flat = column(np.asanyarray(values).reshape(-1))
            signals += [] if is_time else [flat]
        elif _shape(values) == (width if is_time else count,):
            flat = replace(column(values), stretch=1 if is_time else width)
        else:
            raise unplaced(
                f"{name}: `{heading}` has the shape {_shape(values)}, beside arrays of {shape}",
                "the time has a value for each column, and any other 1-D array one for each row",
            )
        columns.append(replace(flat, name=heading))
    if "time" not in options:
        options.setdefault("dt", 1)
    if "id" in options:
        _refuse_repeats(name, named, options["id"])
    else:
        columns.append(Column("signed", np.arange(1, count + 1, dtype=np.int64), stretch=width))
        options["id"] = len(columns)
    frame = Frame(count * width, columns, width)
    if frame.rows and signals:
        frame = _trimmed(name, frame, signals, _listed(options.get("missing", [])))
    return frame, options


def _listed(option: Any) -> list[Any]:
    return list(option) if isinstance(option, list | tuple) else [option]


def _refuse_repeats(name: str, named: list[tuple[str, Any]], wanted: Any) -> None:
    """Two rows with one id would be joined into one trace."""
    keys = {each.strip().lower() if isinstance(each, str) else each for each in _listed(wanted)}
    parts = [
        [str(cell).strip() for cell in np.asarray(values).tolist()]
        for number, (heading, values) in enumerate(named, 1)
        if keys & {number, heading.strip().lower()}
    ]
    seen = set()
    for trace in map("/".join, zip(*parts, strict=False)):
        if trace in seen:
            raise unplaced(f"{name}: two traces are named `{trace}`")
        seen.add(trace)


def _as_stored(numbers: list[float], dtype: Any) -> Any:
    """Marks as a column of narrow floats rounds them, less those beyond its range."""
    if dtype.kind != "f":
        return numbers
    exact = np.array(numbers, float)
    with np.errstate(over="ignore", under="ignore"):
        stored = exact.astype(dtype)
    return stored[(stored == exact) | (np.isfinite(stored) & (stored != 0))]


def _trimmed(name: str, frame: Frame, signals: list[Column], marks: list[Any]) -> Frame:
    """A trace lasts from its first value to its last, so padding goes, at the cost of a copy."""
    shape, numbers = (-1, frame.width or 1), []
    for mark in marks:
        with suppress(TypeError, ValueError):
            numbers.append(float(mark))

    def filled(samples: Any) -> Any:
        anywhere: Any = np.False_
        for signal in signals:
            if signal.values.size == 0:
                return np.True_
            values = signal.values.reshape(shape)[:, samples]
            if signal.kind == "word":
                has = values >= 0
            else:
                has = ~np.isnan(values) & ~np.isin(values, _as_stored(numbers, values.dtype))
            if signal.missing.size:
                has &= ~signal.missing.reshape(shape)[:, samples]
            anywhere = anywhere | has
        return anywhere

    if filled([0, -1]).all():
        return frame
    has = filled(slice(None))
    if not (rows := has.any(axis=1)).all():
        raise unplaced(f"{name}, row {rows.argmin() + 1}: this row has no samples")
    begun = np.logical_or.accumulate(has, axis=1)
    kept = np.flatnonzero(begun & np.logical_or.accumulate(has[:, ::-1], axis=1)[:, ::-1])

    def gathered(each: Column) -> Column:
        values, missing = (
            array[kept // each.stretch % array.size] if array.size else array
            for array in (each.values, each.missing)
        )
        return replace(each, values=values, missing=missing, stretch=1)

    return Frame(kept.size, [gathered(each) for each in frame.columns])
