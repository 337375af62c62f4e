"""The search for an input that breaks a formula."""

import numbers
import operator
import os
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, Literal, TypeAlias, Unpack

from . import _native
from ._arguments import Options, Plain, Range, plain_options
from ._deadline import Caller
from ._errors import Error, Warning, checked
from ._frames import Frame, frames
from ._piecewise import Piecewise, PiecewiseRange

# A trace with the options that read it, or why there is none.
Simulated: TypeAlias = tuple[list[Frame], dict[str, Plain]] | str
Bounds: TypeAlias = Sequence[float] | range | PiecewiseRange


@dataclass(frozen=True)
class Trial:
    """One simulation. `robustness` is None if it gave no verdict, and `error` says why it failed."""

    point: dict[str, Any]
    outcome: Literal["pass", "fail", "vacuous", "inconclusive", "error"]
    robustness: float | None
    error: str | None
    requirement: str | None


@dataclass(frozen=True)
class Falsification:
    """What `falsify` found. If that is nothing, `point` is the one that came nearest."""

    found: bool
    point: dict[str, Any]
    robustness: float
    simulations: int
    requirement: str
    history: list[Trial] = field(repr=False)


def falsify(
    simulate: Callable[..., object],
    script: str,
    formula: str | None,
    ranges: Mapping[str, Bounds],
    budget: int = 1000,
    seed: int = 0,
    *,
    timeout: float | None = None,
    **options: Unpack[Options],
) -> Falsification:
    """Seeks a point at which the trace `simulate(**point)` breaks a formula.

    `script` declares the signals and names that `formula` uses. If that is None, it is all of the
    script's requirements. A range is `(low, high)`, `(low, high, step)`, a `range` of whole
    numbers, or a `piecewise`. The trace and the `options` are as for `Session.traces`.

    A simulation that raises an exception, or takes over `timeout` seconds, counts toward the
    `budget` and the search goes on. By default that is 20 times the slowest so far, and at least 10.
    """
    _check(simulate, budget, seed, timeout)
    plain_options(options, Options.__optional_keys__)

    session = _native.Session(1, "native")
    checked(session.run(script, ""))
    axes = [_range(name, bounds) for name, bounds in ranges.items()]
    search = checked(session.falsification(formula, axes, budget, seed))

    history: list[Trial] = []
    raised: BaseException | None = None
    with closing(Caller()) as caller:
        while attempt := search.attempt():
            values, seconds = attempt
            point = _point(ranges, iter(values))
            simulated, error = _simulate(
                caller, partial(simulate, **point), timeout or seconds, options
            )
            trial = Trial(point, **checked(session.record(search, simulated)))

            # If the cause is a mistake, a slow simulator should not have to repeat it first.
            if trial.error and not history:
                message = f"the first simulation failed, and the search goes on: {trial.error}"
                warnings.warn(Warning(message), stacklevel=2)
            history.append(trial)
            raised = raised or error

    try:
        best = history[checked(session.conclude(search))]
    except Error as error:
        raise error from raised
    assert best.robustness is not None and best.requirement is not None
    found = best.outcome == "fail"
    return Falsification(
        found, best.point, best.robustness, len(history), best.requirement, history
    )


def _check(simulate: object, budget: int, seed: int, timeout: float | None) -> None:
    if not callable(simulate):
        raise TypeError("`simulate` is a function that gives a trace")
    if not 1 <= operator.index(budget) <= _native.MAX_BUDGET:
        raise ValueError(f"`budget` is from 1 to {_native.MAX_BUDGET}, not {budget}")
    if not 0 <= operator.index(seed) < 2**64:
        raise ValueError(f"`seed` is from 0 to 2**64 - 1, not {seed}")
    if timeout is not None and not timeout > 0:
        raise ValueError(f"`timeout` is a number of seconds above 0, or `math.inf`, not {timeout}")


def _range(name: str, bounds: Bounds) -> Range:
    if isinstance(bounds, PiecewiseRange):
        return Range(name, bounds.low, bounds.high, bounds.step, len(bounds.times))
    if isinstance(bounds, range) and bounds:
        ends = sorted([bounds[0], bounds[-1]])
        return Range(name, ends[0], ends[1], abs(bounds.step), 1)

    # A list of three is more likely meant as three choices than as a range with a step.
    lengths = (2, 3) if isinstance(bounds, tuple) else (2,)
    given = list(bounds) if hasattr(bounds, "__iter__") else []
    if len(given) not in lengths or not all(isinstance(each, numbers.Real) for each in given):
        raise TypeError(
            f"the range of `{name}` is `(low, high)`, `(low, high, step)`, "
            f"a `range` or a `piecewise`, not {bounds!r}"
        )
    return Range(name, given[0], given[1], given[2] if len(given) == 3 else None, 1)


def _point(ranges: Mapping[str, Bounds], values: Iterator[float]) -> dict[str, Any]:
    point: dict[str, Any] = {}
    for name, bounds in ranges.items():
        if isinstance(bounds, PiecewiseRange):
            own = tuple(islice(values, len(bounds.times)))
            point[name] = Piecewise(bounds.times, own, bounds.kind)
        elif isinstance(bounds, range):
            point[name] = int(next(values))
        else:
            point[name] = next(values)
    return point


def _simulate(
    caller: Caller, simulate: Callable[[], object], seconds: float, options: Options
) -> tuple[Simulated, BaseException | None]:
    """The trace or the reason that there is none, and any exception behind that."""
    outcome = caller.call(simulate, seconds)
    if outcome is None:
        return f"it was stopped after {seconds:.3g} s; `timeout` sets that", None

    try:
        data = outcome.result()
        if data is None or isinstance(data, str | os.PathLike):
            return f"it gave {data!r}, and not a frame or a dict of arrays", None
        all_frames, settled = frames("the simulator's trace", data, options)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # noqa: BLE001
        return traceback.format_exception_only(error)[0].strip(), error
    return (all_frames, plain_options(settled, Options.__optional_keys__)), None
