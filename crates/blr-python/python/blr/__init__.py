"""Bayesian linear regression that needs no tuning.

`fit` fits a formula to a data frame. `BayesianRegressor` is a scikit-learn estimator for
arrays, and `blr.dask.fit` fits one to Dask arrays.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from blr._frames import ReadingWarning
from blr._native import Figure, __version__
from blr._table import TableModel, compare, fit, load
from blr._warnings import FitWarning, RenamedPriorWarning, SkippedRowsWarning, UnusualRowsWarning

if TYPE_CHECKING:
    from blr import dask as dask
    from blr._estimator import BayesianRegressor
    from blr._fitted import LeaveOneOut

__all__ = [
    "BayesianRegressor",
    "Figure",
    "FitWarning",
    "LeaveOneOut",
    "ReadingWarning",
    "RenamedPriorWarning",
    "SkippedRowsWarning",
    "TableModel",
    "UnusualRowsWarning",
    "__version__",
    "compare",
    "fit",
    "load",
]

# scikit-learn and Dask take a second to import, so they wait until they are needed.
_HOMES = {"BayesianRegressor": "blr._estimator", "LeaveOneOut": "blr._fitted"}


def __getattr__(name: str) -> object:
    if name in _HOMES:
        value = globals()[name] = getattr(import_module(_HOMES[name]), name)
        return value
    if name == "dask":
        return import_module("blr.dask")
    raise AttributeError(f"module 'blr' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
