"""Fitting data that is spread over a cluster. Needs the `dask` extra."""

import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
from dask.base import is_dask_collection
from dask.delayed import delayed

from blr import _arrays
from blr._estimator import BayesianRegressor
from blr._native import Model
from blr._partitions import Collections, map_paired

__all__ = ["fit"]

_Estimator = TypeVar("_Estimator", bound=BayesianRegressor)

# How many summaries one task merges.
_BRANCHES = 8


def fit(
    estimator: _Estimator,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    precision: Any = None,
    **compute_options: Any,
) -> _Estimator:
    """Fit `estimator` to Dask arrays or data frames, and return it.

    Each partition is summarised where it lies, and the summaries are merged in a tree, so no
    rows travel. The result is that of `estimator.fit` on all the rows, up to rounding.

    `y`, `sample_weight` and `precision` are as in `BayesianRegressor.fit`, and may be chunked
    unlike `X`. Columns of one frame keep their rows together, whatever was done to it. Frames
    that were shuffled, cut or persisted apart are paired by their index, which must not repeat.
    Other keywords, such as `scheduler`, go to Dask's `compute`.
    """
    if not isinstance(estimator, BayesianRegressor):
        raise TypeError(f"expected a BayesianRegressor, found a {type(estimator).__name__}")
    if estimator.half_life is not None or estimator.window is not None:
        raise ValueError(
            "a model with a half_life or a window needs its rows in order, so its partitions "
            "cannot be merged; give them to partial_fit one by one"
        )
    is_frame = is_dask_collection(X) and hasattr(X, "columns")
    names = _arrays.column_names(X._meta) if is_frame else None
    if np.ndim(X) != 2:
        raise ValueError(f"X must have rows and columns, not {np.ndim(X)} dimensions")
    empty = Model(estimator._settings(), len(X.columns) if is_frame else np.shape(X)[1], names)

    weights = {"sample_weight": sample_weight, "precision": precision}
    constants = {name: each for name, each in weights.items() if each is None or np.isscalar(each)}
    collections = {"X": X, "y": y} | {
        name: weights[name] for name in weights if name not in constants
    }
    for name, values in collections.items():
        if not is_dask_collection(values):
            _arrays.refuse_disguised(values, name)
    parts = map_paired(partial(_summarize, empty, constants), collections)
    while len(parts) > 1:
        starts = range(0, len(parts), _BRANCHES)
        parts = [delayed(_merge)(*parts[start : start + _BRANCHES]) for start in starts]
    return estimator._finish_fit(parts[0].compute(**compute_options))


def _summarize(empty: Model, constants: dict[str, Any], parts: Collections) -> Model:
    model, arguments = copy.copy(empty), parts | constants
    features, rows, _ = _arrays.features(arguments.pop("X"))
    model.learn_rows(features, _arrays.outcomes(rows, **arguments))
    return model


def _merge(first: Model, *others: Model) -> Model:
    # Dask may run a task again, so its inputs must stay as they are.
    merged = copy.copy(first)
    for other in others:
        merged.merge(other)
    return merged
