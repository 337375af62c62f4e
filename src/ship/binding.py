"""Monitors written by `stlc build`. This file needs only the shared library beside it.

Signals go by name in a mapping, such as a dict or a data frame. Each is a list or an array with
one value for each time.
"""

from __future__ import annotations

import array as _array
import ctypes as _ctypes
import datetime as _datetime
import importlib as _importlib
import mmap as _mmap
import os as _os
import threading as _threading
import typing as _typing

_ADDRESS = _ctypes.c_void_p
_SIZE = _ctypes.c_size_t
_DOUBLE = _ctypes.c_double

_STATUSES: list[tuple[str, str]] = []
_EXPORTS: dict[str, _Export] = {}
_THREAD = _threading.local()
_NAN = float("nan")
_NANOSECONDS = 10**9
_NUMPY_UNITS = [(_NANOSECONDS, "s"), (10**6, "ms"), (10**3, "us"), (1, "ns")]


class MonitorError(ValueError):
    """Input that the library refused. `status` is the C name of the reason."""

    status: str


class Verdict(_typing.NamedTuple):
    """A stretch of time with one verdict. An open end is not part of it.

    Where the robustness slopes, this has its least, or under an outer `F` its greatest.
    """

    start: float
    end: float
    robustness: float
    holds: bool
    start_open: bool
    end_open: bool


class Stretch(_typing.NamedTuple):
    """A stretch of time whose truth is certain, though its robustness may not be final."""

    start: float
    end: float
    holds: bool
    start_open: bool
    end_open: bool


class _Fit(_typing.NamedTuple):
    status: str
    parameters: dict[str, float] | None


class Projection(_Fit):
    """`status` is "tight", "always", or "never", which has no parameters.

    `at_end` names the parameters that are at an end of their range.
    """

    at_end: tuple[str, ...] = ()


class _Columns(_typing.Protocol):
    def __getitem__(self, name: str, /) -> _typing.Any: ...


class _CVerdict(_ctypes.Structure):
    _fields_ = [(name, _DOUBLE) for name in Verdict._fields[:3]] + [
        (name, _ctypes.c_int) for name in Verdict._fields[3:]
    ]


class _CUpdate(_ctypes.Structure):
    _fields_ = [
        ("verdicts", _ctypes.POINTER(_CVerdict)),
        ("count", _SIZE),
        ("robustness", _DOUBLE),
        ("holds", _ctypes.c_int),
        ("decided", _ctypes.c_int),
    ]


class _CStretch(_ctypes.Structure):
    _fields_ = [(name, _DOUBLE) for name in Stretch._fields[:2]] + [
        (name, _ctypes.c_int) for name in Stretch._fields[2:]
    ]


class _CEarly(_ctypes.Structure):
    _fields_ = [
        ("stretches", _ctypes.POINTER(_CStretch)),
        ("count", _SIZE),
        ("holds", _ctypes.c_int),
        ("decided", _ctypes.c_int),
    ]


def _load(name: str, fingerprint: int) -> _ctypes.CDLL:
    # The system keeps a library by its path, so after a rebuild only a new spelling loads it anew.
    spelling = f"{fingerprint:b}".replace("0", "./").replace("1", ".//")
    folder = _os.path.dirname(_os.path.abspath(__file__))
    file = f"lib{name}.so"

    try:
        library = _ctypes.CDLL(f"{folder}/{spelling}{file}")
    except OSError as error:
        cause = str(error).replace(spelling, "")
        raise ImportError(f"cannot load the monitors' library: {cause}") from None

    if library[f"{name}_fingerprint"]() != fingerprint:
        raise ImportError(f"{file} in {folder} comes from another build than this file does")
    return library


def _nanoseconds(time: _typing.Any) -> float | None:
    """A date since 1970, or a duration, as a whole number. None for anything else."""
    if type(time) in (float, int):
        return None
    if isinstance(time, (_datetime.date, _datetime.timedelta)) and hasattr(time, "to_numpy"):
        time = time.to_numpy()  # pandas' times have nanoseconds, which Python's lack.

    if getattr(getattr(time, "dtype", None), "kind", "") in ("m", "M"):
        if _importlib.import_module("numpy").isnat(time):
            return _NAN
        # numpy's own nanoseconds reach only from 1678 to 2262.
        whole = time.astype(f"{time.dtype.kind}8[s]")
        rest = (time - whole).astype("m8[ns]")
        return int(whole.astype("i8")) * _NANOSECONDS + int(rest.astype("i8"))

    if isinstance(time, _datetime.time):
        time = _datetime.datetime.combine(_datetime.date.min, time)
    if isinstance(time, _datetime.datetime):
        offset = time.utcoffset() or _datetime.timedelta()
        time = time.replace(tzinfo=None) - _datetime.datetime.fromisoformat("1970-01-01") - offset
    elif isinstance(time, _datetime.date):
        time = time - _datetime.date(1970, 1, 1)
    if isinstance(time, _datetime.timedelta):
        return time // _datetime.timedelta(microseconds=1) * 1000
    return None


def _number(time: _typing.Any) -> _typing.Any:
    """A time that may be one of numpy's scalars, as one of Python's numbers."""
    if type(time) in (float, int):
        return time
    kind = getattr(getattr(time, "dtype", None), "kind", "")
    if kind == "f":
        # The double nearest to a single would put 0.1 at 0.10000000149.
        return float(str(time)) if time.itemsize < 8 else float(time)
    return int(time) if kind in ("i", "u") else time


class _Clock:
    """Turns times into doubles with no loss, by counting from the first where that is needed."""

    def __init__(self, first: _typing.Any, unit: int) -> None:
        self._unit = unit
        self._start = _nanoseconds(first)
        number = _number(first)
        is_long = isinstance(number, int) and abs(number) > 2**52
        self.origin: int = number if is_long else 0

    def read(self, time: _typing.Any) -> _typing.Any:
        nanoseconds = _nanoseconds(time)
        if nanoseconds is not None and self._start is not None:
            return (nanoseconds - self._start) / self._unit
        if nanoseconds is None and self._start is None:
            return _number(time) - self.origin if self.origin else _number(time)
        raise TypeError(
            f"times must all be numbers, or all dates or durations, but one is {time!r}"
        )


def _elapsed(times: _typing.Any, unit: int) -> _typing.Any:
    """Times that a double holds with no loss. Dates and durations count in `unit` nanoseconds."""
    if hasattr(times, "__array__"):
        numpy = _importlib.import_module("numpy")
        if getattr(getattr(times, "dtype", None), "tz", None):
            times = getattr(times, "array", times).tz_convert(None)  # numpy has no zones.
        held = numpy.asanyarray(getattr(times, "values", times))
        if held.dtype.kind == "M":
            # Months and years have no one length, but their first days do have dates.
            held = held.astype(numpy.promote_types(held.dtype, "M8[D]"), copy=False)
        if held.dtype.kind in "mM":
            # numpy's nanoseconds reach only 292 years, so the unit is as coarse as it can be.
            size, name = next(each for each in _NUMPY_UNITS if unit % each[0] == 0)
            return (held - held[:1]) / numpy.timedelta64(unit // size, name)
        if held.dtype.kind in "iu":
            return held.astype("i8") - held[:1].astype("i8")
        if held.dtype.kind == "f" and held.itemsize < 8:
            return held.astype(str).astype(float)
        if held.dtype.kind != "O" or held.ndim != 1:
            return held
        times = held.tolist()

    is_unordered = isinstance(times, (_typing.Mapping, _typing.AbstractSet, bytes))
    if is_unordered or not isinstance(times, _typing.Iterable):
        return times
    listed = list(times)
    kinds = set(map(type, listed))
    if kinds <= {float}:
        return listed
    if kinds == {int}:
        return [time - listed[0] for time in listed]
    return list(map(_Clock(listed[0], unit).read, listed))


def _doubles(values: _typing.Any, what: str) -> _ctypes.Array[_ctypes.c_double]:
    """The values as C sees them, with no copy if they are contiguous doubles already."""
    try:
        if hasattr(values, "__array__"):
            held = _importlib.import_module("numpy").asanyarray(values)
            if held.ndim != 1 or held.dtype.kind not in "biufO":
                raise TypeError(f"it has the shape {held.shape} and the type {held.dtype}")
            held = held.astype(float, order="C", copy=False)
            held = held.filled(float("nan")) if hasattr(held, "mask") else held
            address = held.ctypes.data
        elif isinstance(values, (_typing.Mapping, _typing.AbstractSet, bytes)):
            raise TypeError(f"it is a {type(values).__name__}")
        else:
            held = _array.array("d", iter(values))
            address = held.buffer_info()[0]
    except (TypeError, ValueError, OverflowError) as error:
        raise TypeError(f"{what} must be a list or an array of numbers: {error}") from None

    # An array that is made from an address does not keep its memory alive.
    doubles = (_DOUBLE * len(held)).from_address(address)
    vars(doubles)["held"] = held
    return doubles


def _holds_word(value: object, word: str, name: str, last: float) -> float:
    """As in `load`, outer spaces do not count, and an empty cell keeps the `last` answer."""
    if isinstance(value, str):
        text = value.strip()
        return text == word if text else last
    is_nan = isinstance(value, float) and str(value) == "nan"
    if value is None or is_nan or type(value).__name__ == "NAType":
        return last
    raise TypeError(f"the signal {name!r} must be text, but it has {value!r}")


def _each_holds_word(
    values: _typing.Iterable[object], word: str, name: str, is_sparse: bool
) -> list[float]:
    holds = [_NAN]
    for value in values:
        holds.append(_holds_word(value, word, name, _NAN if is_sparse else holds[-1]))
    return holds[1:]


def _memory(size: int) -> _ctypes.Array[_ctypes.c_char]:
    """Sizes are for the worst case, and mapped pages cost nothing until they are used."""
    try:
        pages = _mmap.mmap(-1, max(size, 1), access=_mmap.ACCESS_COPY)
    except OSError:
        raise MemoryError(f"the monitor needs {size} bytes") from None
    return (_ctypes.c_char * len(pages)).from_buffer(pages)


class _Export:
    def __init__(
        self,
        library: _ctypes.CDLL,
        name: str,
        symbol: str,
        inputs: list[tuple[str, str | None]],
        parameters: tuple[str, ...],
        formulas: tuple[str, ...],
        classes: tuple[str, ...],
        is_sparse: bool,
        time_unit: float | None,
        lacking: dict[str, str],
    ) -> None:
        self.name = name
        self.parameters = parameters
        self.formulas = formulas
        # The seconds that 1 stands for in its times, if that is known.
        self.time_unit = time_unit
        # A text signal is an input for each word that it is compared with.
        self.signals = tuple(dict(inputs))

        self._unit = max(1, round((time_unit or 1) * _NANOSECONDS))
        self._inputs = inputs
        self._classes = classes
        self._library = library
        self._symbol = symbol
        self._lacking = lacking
        self._is_sparse = is_sparse
        self._size = self._function("workspace_size", _SIZE)
        _EXPORTS[name] = self

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return __getattr__, (self.name,)

    def __repr__(self) -> str:
        return f"<{self.name}: {'; '.join(self.formulas)}>"

    def _function(self, name: str, result: type = _ctypes.c_int) -> _typing.Any:
        if name in self._lacking:
            raise TypeError(f"{self.name}: {self._lacking[name]}")
        function = getattr(self._library, f"{self._symbol}_{name}")
        function.restype = result
        return function

    def _check(self, code: int) -> None:
        if code:
            error = MonitorError(f"{self.name}: {_STATUSES[code][1]}")
            error.status = _STATUSES[code][0]
            raise error

    def _signals(self, given: _Columns) -> list[tuple[str, str | None, _typing.Any]]:
        """Each input's signal, the word that it is compared with, and what was given for it."""
        found = []
        for name, word in self._inputs:
            try:
                found.append((name, word, given[name]))
            except Exception as error:
                wanted = ", ".join(self.signals)
                message = f"{self.name} needs the signal {name!r}; its signals are {wanted}"
                raise ValueError(message) from error
        return found

    def _parameters(self, given: _typing.Mapping[str, float]) -> _ctypes.Array[_ctypes.c_double]:
        if set(given) != set(self.parameters):
            wanted = ", ".join(self.parameters) or "none"
            got = ", ".join(given) or "none"
            raise TypeError(f"the parameters of {self.name} are {wanted}, but it was given {got}")
        return _doubles([given[name] for name in self.parameters], "the parameters")

    def _columns(self, signals: _Columns, length: int) -> list[_ctypes.Array[_ctypes.c_double]]:
        columns = []
        for signal, word, given in self._signals(signals):
            if word is not None:
                given = _each_holds_word(given, word, signal, self._is_sparse)
            column = _doubles(given, f"the signal {signal!r}")
            if len(column) != length:
                raise ValueError(f"there are {length} times but {len(column)} of {signal!r}")
            columns.append(column)
        return columns

    def _run(
        self,
        name: str,
        times: _typing.Any,
        signals: _Columns,
        results: int,
        *parameters: object,
        kind: _typing.Any = _DOUBLE,
    ) -> tuple[list[int], list[float]]:
        function = self._function(name)
        times = _doubles(_elapsed(times, self._unit), "times")
        columns = self._columns(signals, len(times))
        pointers = (_ADDRESS * len(columns))(*map(_ctypes.addressof, columns))
        trace = (times, pointers, _SIZE(len(times)))

        flags = (_ctypes.c_int * results)()
        values = (kind * results)()
        size = self._size(_SIZE(len(times)))
        while True:
            if len(getattr(_THREAD, "workspace", "")) <= size:
                _THREAD.workspace = _memory(size + 1)
            code = function(*trace, *parameters, _THREAD.workspace, _SIZE(size), flags, values)
            if not size or _STATUSES[code][0] != "STLC_TOO_SMALL":
                break
            size *= 4  # A moving function adds rows across uneven steps.

        self._check(code)
        return list(flags), list(values)


class Formula(_Export):
    """A formula or a template."""

    def monitor(
        self, times: _typing.Any, signals: _Columns, /, **parameters: float
    ) -> tuple[bool, float]:
        """The verdict and the robustness of a trace."""
        holds, robustness = self._run("monitor", times, signals, 1, self._parameters(parameters))
        return bool(holds[0]), robustness[0]

    def pending(self, times: _typing.Any, signals: _Columns, /, **parameters: float) -> bool:
        """Whether a trace shows neither its verdict nor the opposite."""
        given = self._parameters(parameters)
        _, pending = self._run("pending", times, signals, 1, given, kind=_ctypes.c_int)
        return bool(pending[0])

    def project(self, times: _typing.Any, signals: _Columns, /) -> Projection:
        """The tightest parameters on the template's grids that a trace satisfies."""
        fit, values = self._run("project", times, signals, len(self.parameters))
        status = ("tight", "never", "always")[fit[0]]
        parameters = None if status == "never" else dict(zip(self.parameters, values))

        ends = (_ctypes.c_int * len(values))()
        self._check(self._function("at_end")(_doubles(values, "the parameters"), ends))
        projection = Projection(status, parameters)
        projection.at_end = tuple(name for name, end in zip(self.parameters, ends) if end)
        return projection

    def stream(
        self,
        parameters: _typing.Mapping[str, float] | None = None,
        /,
        *,
        rate: float,
        tick: float = 0.0,
        **named: float,
    ) -> Stream:
        """A monitor for samples at least `1 / rate` apart. Parameters go by name."""
        return Stream(self, {**(parameters or {}), **named}, rate, tick)


class Classifier(_Export):
    """Clusters, each with a formula."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The class of each cluster, if they were learned from labels."""
        return self._classes

    def monitor(self, times: _typing.Any, signals: _Columns, /) -> list[tuple[bool, float]]:
        """The verdict and the robustness of each cluster's formula."""
        holds, robustness = self._run("classify", times, signals, len(self.formulas))
        return list(zip(map(bool, holds), robustness))

    def classify(self, times: _typing.Any, signals: _Columns, /) -> list[int]:
        """The clusters whose formula a trace satisfies: none, one or several."""
        return [label for label, (holds, _) in enumerate(self.monitor(times, signals)) if holds]


class Stream:
    """Takes one sample at a time. Use it from one thread at a time."""

    def __init__(
        self, formula: Formula, parameters: _typing.Mapping[str, float], rate: float, tick: float
    ) -> None:
        self._formula = formula
        self._update = _CUpdate()
        self._early = _CEarly()
        self._clock: _Clock | None = None
        self._latest = [_NAN] * len(formula._inputs)

        init = formula._function("init")
        self._push = formula._function("push")
        self._finish = formula._function("finish")
        self._ask_early = formula._function("early")

        settings = (formula._parameters(parameters), _DOUBLE(rate), _DOUBLE(tick))
        size = formula._function("early_size", _SIZE)(*settings)
        self._state = _memory(size)
        formula._check(init(self._state, _SIZE(size), *settings))

    def _verdicts(self, code: int) -> list[Verdict]:
        self._formula._check(code)
        self._formula._check(self._ask_early(self._state, _ctypes.byref(self._early)))
        origin = self._clock.origin if self._clock else 0
        return [
            Verdict(
                start=verdict.start + origin,
                end=verdict.end + origin,
                robustness=verdict.robustness,
                holds=verdict.holds > 0,
                start_open=verdict.start_open > 0,
                end_open=verdict.end_open > 0,
            )
            for verdict in self._update.verdicts[: self._update.count]
        ]

    def push(self, time: _typing.Any, signals: _Columns, /) -> list[Verdict]:
        """Takes each signal's value at a later time, and gives the verdicts that are now final.

        Dates and durations count from the first, in the `time_unit` or else in seconds.
        """
        numbers = [
            given if word is None else _holds_word(given, word, name, last)
            for (name, word, given), last in zip(self._formula._signals(signals), self._latest)
        ]
        values = (_DOUBLE * len(numbers))(*numbers)

        clock = self._clock or _Clock(time, self._formula._unit)
        elapsed = _DOUBLE(clock.read(time))
        code = self._push(self._state, elapsed, values, _ctypes.byref(self._update))

        # A sample that is refused leaves no trace.
        if not code:
            self._clock = clock
            if not self._formula._is_sparse:
                self._latest = numbers
        return self._verdicts(code)

    def finish(self) -> list[Verdict]:
        """Ends the stream, and gives the remaining verdicts. `answer` is then that of `monitor`."""
        return self._verdicts(self._finish(self._state, _ctypes.byref(self._update)))

    @property
    def answer(self) -> tuple[bool, float]:
        """The verdict and the robustness of the whole formula, on the verdicts so far."""
        if not self._update.verdicts:
            raise ValueError(f"{self._formula.name} has no answer before its first sample")
        return bool(self._update.holds), self._update.robustness

    @property
    def decided(self) -> bool:
        """Whether the verdict of `answer` can no longer change."""
        return bool(self._update.decided)

    @property
    def early(self) -> list[Stretch]:
        """The stretches whose truth the last `push` or `finish` has shown, in order of time.

        Each time comes once, as soon as it can, so a later sample may show an earlier time.
        """
        origin = self._clock.origin if self._clock else 0
        return [
            Stretch(
                start=stretch.start + origin,
                end=stretch.end + origin,
                holds=stretch.holds > 0,
                start_open=stretch.start_open > 0,
                end_open=stretch.end_open > 0,
            )
            for stretch in self._early.stretches[: self._early.count]
        ]

    @property
    def decision(self) -> bool | None:
        """Whether the whole formula holds, from the first sample that shows it. None until then."""
        return bool(self._early.holds) if self._early.decided else None


# Exports are looked up and not bound, so that one may be named like a built-in that is used above.
def __getattr__(name: str) -> _typing.Any:
    if name not in _EXPORTS:
        raise AttributeError(f"there is no {name!r}; the exports are {', '.join(_EXPORTS)}")
    return _EXPORTS[name]


def __dir__() -> list[str]:
    return [*globals(), *_EXPORTS]
