"""Whatever scikit-learn accepts, in the forms that the compiled module reads.

Plain arrays pass through untouched. Nothing here looks for NaN: the core finds it at no cost.
"""

import datetime
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from blr._frames import is_of

Floats: TypeAlias = NDArray[np.float64]
SparseRows: TypeAlias = tuple[Floats, NDArray[np.uintp], NDArray[np.uintp], int]
Features: TypeAlias = Floats | NDArray[np.float32] | SparseRows
Outcomes: TypeAlias = tuple[Floats, Floats | None, Floats | None]
Row: TypeAlias = Sequence[float] | NDArray[Any] | Mapping[Any, float]

_FLOAT = np.dtype(np.float64)
# pandas's own dates, durations and NaT derive from those of `datetime`.
_TIMES = (np.datetime64, np.timedelta64, datetime.date, datetime.time, datetime.timedelta)
_SCALARS = (float, int, str, np.generic)


def _is_plain(array: Any, ndim: int) -> bool:
    return (
        type(array) is np.ndarray
        and array.dtype == _FLOAT
        and array.ndim == ndim
        and array.flags.aligned
    )


def refuse_disguised(values: Any, name: str) -> None:
    """Refuse, at any depth, what conversion would pass off as numbers.

    It drops a mask, which brings back the values under it. It counts a date or a duration in
    ticks, whose length differs from one array to the next, and NaT as -9e18 of them.
    """
    if isinstance(values, list | tuple):
        cells = values
    elif np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; remove those rows or fill them in")
    elif isinstance(values, _TIMES):
        raise _time_error(name, type(values).__name__)
    elif is_of(values, "pyarrow", "Table", "RecordBatch"):
        cells = values.columns
    elif hasattr(values, "__array__") and not _has_number_types(values, name):
        array = np.asarray(values)
        _has_number_types(array, name)
        cells = array.ravel().tolist() if array.dtype == object else []
    elif isinstance(values, Sequence) and not isinstance(values, str | bytes | memoryview):
        cells = list(values)
    else:
        return
    # By type, so that no Python code runs for each plain number.
    kinds = set(map(type, cells))
    if kinds and kinds <= {list, tuple}:
        kinds = set(map(type, chain.from_iterable(cells)))
    if not all(issubclass(kind, _SCALARS) and not issubclass(kind, _TIMES) for kind in kinds):
        for cell in cells:
            refuse_disguised(cell, name)


def _has_number_types(values: Any, name: str) -> bool:
    """Whether an array or a frame says that it holds only numbers. It must not say dates."""
    dtypes = [values.dtype] if hasattr(values, "dtype") else set(getattr(values, "dtypes", [None]))
    for dtype in dtypes:
        if getattr(dtype, "kind", "") in ("m", "M") or getattr(dtype, "is_temporal", bool)():
            raise _time_error(name, dtype)
    return all(
        getattr(dtype, "kind", "O") in "biuf" or getattr(dtype, "is_numeric", bool)()
        for dtype in dtypes
    )


def _time_error(name: str, kind: object) -> TypeError:
    return TypeError(f"{name} holds {kind} values; turn them into numbers, or use blr.fit")


def features(X: Any) -> tuple[Features, int, int]:
    """Return a matrix of features with its numbers of rows and columns."""
    if not (_is_plain(X, 2) and X.shape[1]):
        refuse_disguised(X, "X")
        X = check_array(
            X,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=False,
            ensure_min_samples=0,
            input_name="X",
        )
        if issparse(X):
            values = np.require(X.data, np.float64, ["C", "A"])
            columns, starts = X.indices.astype(np.uintp), X.indptr.astype(np.uintp)
            return (values, columns, starts, X.shape[1]), X.shape[0], X.shape[1]
        X = np.require(X, X.dtype.newbyteorder("="), "A")
    return X, X.shape[0], X.shape[1]


def column_names(X: Any) -> list[str] | None:
    """Return the names of a data frame's columns, by scikit-learn's rules."""
    if type(X) is np.ndarray:
        return None
    # It sets attributes, and the real estimator must not change before the fit succeeds.
    blank = BaseEstimator()
    validate_data(blank, X, skip_check_array=True)
    names = getattr(blank, "feature_names_in_", None)
    return None if names is None else list(names)


def _numbers(values: Any, name: str) -> Floats:
    refuse_disguised(values, name)
    array = check_array(
        values,
        dtype=np.float64,
        ensure_2d=False,
        ensure_all_finite=False,
        ensure_min_samples=0,
        input_name=name,
    )
    return np.require(array, np.float64, ["C", "A"])


def _targets(y: Any) -> Floats:
    if y is None:
        raise ValueError("BayesianRegressor requires y to be passed, but the target y is None")
    vector = y if _is_plain(y, 1) else column_or_1d(_numbers(y, "y"), warn=True)
    return np.ascontiguousarray(vector)


def weights(values: Any, rows: int, name: str) -> Floats | None:
    """Return a vector of weights. One number stands for every row."""
    if values is None:
        return None
    if isinstance(values, float | int | np.number):
        refuse_disguised(values, name)
        return np.full(rows, values, np.float64)
    vector: Floats = values if _is_plain(values, 1) else _numbers(values, name)
    if vector.ndim != 1:
        raise ValueError(f"{name} must have one number for each row, not the shape {vector.shape}")
    return np.ascontiguousarray(vector)


def outcomes(rows: int, y: Any, sample_weight: Any, precision: Any) -> Outcomes:
    """Return the targets, the counts and the precision weights of some rows."""
    counts = weights(sample_weight, rows, "sample_weight")
    return _targets(y), counts, weights(precision, rows, "precision")


def parameter(values: Any, name: str, ndims: tuple[int, ...]) -> Floats | None:
    """Return a parameter that is a vector or a matrix."""
    if values is None:
        return None
    refuse_disguised(values, name)
    array = np.array(values, np.float64)
    if array.ndim not in ndims:
        raise ValueError(
            f"{name} must have an entry for each coefficient, intercept first, "
            f"not the shape {array.shape}"
        )
    return array


def row_names(x: Any) -> list[str] | None:
    """Return the names in one row, if it is a mapping or a series labelled with strings."""
    if isinstance(x, Mapping):
        return [str(key) for key in x]
    if hasattr(x, "keys") and all(isinstance(key, str) for key in x.index):
        return list(x.index)
    return None


def row(x: Any, names: list[str] | None) -> Any:
    """Return one row as a list or an array, in the order of `names` if it has names itself."""
    own = row_names(x)
    if own is not None and names is not None:
        by_name = {str(key): value for key, value in x.items()}
        if sorted(own) != sorted(names):
            missing, unknown = sorted({*names} - {*own}), sorted({*own} - {*names})
            raise ValueError(
                f"x must have each of the model's columns once; missing: {missing}, "
                f"unknown: {unknown}"
            )
        return [by_name[name] for name in names]
    if isinstance(x, Mapping):
        raise TypeError("the model's columns have no names, so x must be a sequence, not a mapping")
    refuse_disguised(x, "x")
    array = np.asarray(x)
    if array.ndim != 1:
        raise ValueError(f"x must be one row of numbers, not of the shape {array.shape}")
    return array
