"""A template as a step of a scikit-learn pipeline."""

import json
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ._columns import as_array, library
from ._errors import checked, unplaced
from ._frames import TIME_NAMES
from ._session import Session

__all__ = ["Projector"]


class Projector(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each trace into its tightest parameters, which are NaN where its status is `never`.

    `template` is what `project` would be given after `script`. A sample is one trace: a row of a 2-D
    array, an item of a list of frames, or a (signal, time) slice of a 3-D array whose signals are
    named by `signals`. `time` and `dt` are as for `load`. `fit` fixes `grids_`, for `transform`.
    """

    grids_: dict[str, dict[str, Any]]

    def __init__(
        self,
        script: str,
        template: str,
        *,
        signals: Sequence[str] | None = None,
        time: str | int | None = None,
        dt: float | None = None,
    ) -> None:
        self.script = script
        self.template = template
        self.signals = signals
        self.time = time
        self.dt = dt

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        return self._fit(X)

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        session = self._session(X)
        ranges = [(grid["low"], grid["high"], grid["step"]) for grid in self.grids_.values()]
        checked(session._native.project_on(f"`the traces`, {self.template}\n", ranges), warn=False)
        table = session.run("points")
        if json.loads(table._extras)["grids"] != self.grids_:
            raise unplaced("the template has changed since `fit`")
        return np.column_stack([table._columns[name] for name in self.grids_])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(list(self.grids_), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def _fit(self, X: Any) -> NDArray[np.float64]:
        table = self._session(X).run(f"project(`the traces`, {self.template}\n)")
        self.grids_ = json.loads(table._extras)["grids"]
        return np.column_stack([table._columns[name] for name in self.grids_])

    def _session(self, X: Any) -> Session:
        session = Session()
        session.run(self.script)
        session.traces("the traces", self._data(X), time=self.time, dt=self.dt)
        return session

    def _data(self, X: Any) -> object:
        # Taking some samples of a list can leave them in an array or a series of objects.
        if isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1 and X.dtype == object:
            items = list(X)
            if all(library(item) or isinstance(item, dict) for item in items):
                if any(np.ndim(v) > 1 for d in items if isinstance(d, dict) for v in d.values()):
                    raise ValueError("each item of X is one trace, so its arrays are 1-D")
                return items
            if len({np.shape(item) for item in items}) > 1:
                return [self._one(as_array(item)) for item in items]
            X = items
        array = as_array(X)
        levels = X.index.names if library(X) == "pandas" else ()
        headings = (*getattr(X, "columns", ()), *levels)
        is_long = any(str(heading).strip().lower() in TIME_NAMES for heading in headings)
        if is_long or array.ndim not in (2, 3) or array.dtype.kind not in "fiub":
            raise ValueError(
                "X is a 2-D or 3-D array of numbers, or a list with a frame for each trace; "
                "split a long frame with `[trace for _, trace in frame.groupby(id)]`"
            )
        if self.time is not None:
            raise ValueError("`time` names a column of each frame in a list; arrays take `dt`")
        return self._by_signal(array.swapaxes(0, 1) if array.ndim == 3 else array[None])

    def _one(self, trace: NDArray[Any]) -> object:
        return self._by_signal(np.atleast_2d(trace)[:, None])

    def _by_signal(self, arrays: NDArray[Any]) -> object:
        if self.signals is None and len(arrays) == 1:
            return arrays[0]
        if len(set(self.signals or ())) != len(arrays) or len(self.signals or ()) != len(arrays):
            raise ValueError(f"`signals` must name each signal of X once, and X has {len(arrays)}")
        return dict(zip(self.signals or (), arrays, strict=True))
