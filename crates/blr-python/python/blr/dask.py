"""Fitting data that is spread over a cluster. Needs the `dask` extra."""

import copy
from typing import Any, TypeVar

import dask.array as da
import numpy as np
from dask.delayed import delayed

from blr import _arrays
from blr._estimator import BayesianRegressor
from blr._native import Model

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
    unlike `X`. Other keywords, such as `scheduler`, go to Dask's `compute`.
    """
    if not isinstance(estimator, BayesianRegressor):
        raise TypeError(f"expected a BayesianRegressor, found a {type(estimator).__name__}")
    if estimator.half_life is not None or estimator.window is not None:
        raise ValueError(
            "a model with a half_life or a window needs its rows in order, so its partitions "
            "cannot be merged; give them to partial_fit one by one"
        )
    names = _arrays.column_names(X._meta) if hasattr(X, "columns") and hasattr(X, "_meta") else None
    X = _to_array(X)
    if X.ndim != 2:
        raise ValueError(f"X must have rows and columns, not the shape {X.shape}")
    X = X.rechunk({1: -1}) if X.numblocks[1] > 1 else X
    empty = Model(estimator._settings(), X.shape[1], names)

    arguments = [da.arange(X.numblocks[0], chunks=1), "i", X, "ij"]
    for name, values in (("y", y), ("sample_weight", sample_weight), ("precision", precision)):
        is_constant = name != "y" and (values is None or np.isscalar(values))
        arguments += [values, None] if is_constant else [_beside(X, values, name), "i"]
    # Blockwise, so that Dask fuses each summary with the making of its partition.
    summaries = da.blockwise(
        _summarize,
        "i",
        *arguments,
        empty=empty,
        align_arrays=False,
        concatenate=True,
        adjust_chunks={"i": 1},
        meta=np.empty(0, object),
    )
    parts = list(summaries.to_delayed())
    while len(parts) > 1:
        starts = range(0, len(parts), _BRANCHES)
        parts = [delayed(_merge)(*parts[start : start + _BRANCHES]) for start in starts]
    return estimator._finish_fit(parts[0].compute(**compute_options))


def _to_array(values: Any) -> Any:
    return values.to_dask_array() if hasattr(values, "to_dask_array") else da.asarray(values)


def _beside(X: Any, values: Any, name: str) -> Any:
    """Return a vector that is cut into the same rows as `X`."""
    vector = _to_array(values)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise ValueError(f"{name} must have one number for each row, not the shape {vector.shape}")
    if np.isnan(X.shape[0]) or np.isnan(vector.shape[0]):
        if vector.numblocks[0] != X.numblocks[0]:
            raise ValueError(
                f"X and {name} are cut into different partitions of unknown sizes; "
                "call compute_chunk_sizes() on both"
            )
        return vector
    if vector.shape[0] != X.shape[0]:
        raise ValueError(f"X has {X.shape[0]} rows, but {name} has {vector.shape[0]}")
    return vector.rechunk((X.chunks[0],))


def _summarize(index: Any, X: Any, y: Any, counts: Any, precision: Any, empty: Model) -> Model:
    model = copy.copy(empty)
    try:
        features, rows, _ = _arrays.features(X)
        model.learn_rows(features, _arrays.outcomes(rows, y, counts, precision))
    except ValueError as error:
        raise ValueError(f"in partition {index[0]}: {error}") from None
    return model


def _merge(first: Model, *others: Model) -> Model:
    # Dask may run a task again, so its inputs must stay as they are.
    merged = copy.copy(first)
    for other in others:
        merged.merge(other)
    return merged
