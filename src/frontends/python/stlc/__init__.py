"""Signal Temporal Logic on time series: `Session` runs the stlc language on frames and arrays.

`stlc.sklearn` and `stlc.dask` are imported by name, since they need those packages.
"""

from . import _native
from ._errors import Error, Failure, Warning
from ._falsify import Falsification, Trial, falsify
from ._piecewise import Piecewise, piecewise
from ._results import Plot, Table
from ._session import Session

__all__ = [
    "Error",
    "Failure",
    "Falsification",
    "Piecewise",
    "Plot",
    "Session",
    "Table",
    "Trial",
    "Warning",
    "falsify",
    "piecewise",
]
__version__: str = _native.VERSION

# Tracebacks and pickles then give the public names, which stay when the files change.
for _name in __all__:
    globals()[_name].__module__ = __name__
