"""Inputs that vary in time, for `falsify`."""

import math
import operator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

Kind = Literal["constant", "linear"]


@dataclass(frozen=True)
class Piecewise:
    """A function of time, which takes a number or an array. It keeps its first and last value
    outside its `times`."""

    times: tuple[float, ...]
    values: tuple[float, ...]
    kind: Kind = "constant"

    def __call__(self, time: ArrayLike) -> Any:
        if self.kind == "linear":
            return np.interp(np.asarray(time, float), self.times, self.values)
        piece = np.searchsorted(self.times[1:], np.asarray(time, float), side="right")
        return np.asarray(self.values)[piece]


@dataclass(frozen=True)
class PiecewiseRange:
    """What `piecewise` gives."""

    low: float
    high: float
    step: float | None
    times: tuple[float, ...]
    kind: Kind


def piecewise(
    low: float,
    high: float,
    *,
    pieces: int,
    duration: float,
    kind: Kind = "constant",
    step: float | None = None,
) -> PiecewiseRange:
    """A range of inputs that stay between `low` and `high`, in equal pieces from time 0.

    The simulator is given a `Piecewise`. A constant one has a value for each piece, and a linear
    one for each end of a piece. With a `step`, values are `low`, `low + step` and so on.
    """
    if kind not in ("constant", "linear"):
        raise ValueError(f'`kind` is "constant" or "linear", not {kind!r}')
    if not 1 <= operator.index(pieces) <= 1000:
        raise ValueError(f"`pieces` is from 1 to 1000, not {pieces}")
    if not 0 < duration < math.inf:
        raise ValueError(f"`duration` must be a number above 0, not {duration}")

    count = pieces + 1 if kind == "linear" else pieces
    times = tuple(float(duration) * index / pieces for index in range(count))
    return PiecewiseRange(low, high, step, times, kind)
