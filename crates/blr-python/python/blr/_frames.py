"""Data frames and files as tables, and results as frames of the kind that was given."""

import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypedDict, cast

from blr._native import Table

if TYPE_CHECKING:
    from blr._arrays import Floats
    from blr._native import Conventions

# How the values that stand for none are written.
_NOTHING = {"None", "nan", "<NA>", "NaT"}

_ARROW_UNITS = ("s", "ms", "us", "ns")


class ReadingWarning(UserWarning):
    """Something beside the rows was passed over, such as a title, a footer or another file."""


class ReadOptions(TypedDict, total=False):
    """How to read a file, or a frame's columns of text. The defaults find it out."""

    delimiter: str
    decimal: str
    encoding: str
    header: bool
    skip_rows: int
    sheet: str | int
    missing: Sequence[str | float] | str | float
    date_order: str


def is_of(data: object, library: str, *kinds: str) -> bool:
    """Nothing can be a library's frame before that library is imported."""
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, kind) for kind in kinds))


def files(data: Any) -> list[str] | None:
    """Return the paths that `data` is made of, if it is."""
    paths = data if isinstance(data, list | tuple) else [data]
    are_paths = all(isinstance(path, str | os.PathLike) for path in paths)
    return [os.path.expanduser(path) for path in paths] if are_paths else None


@contextmanager
def table(
    data: Any, options: ReadOptions, remembered: "Conventions | None" = None
) -> Iterator[Table]:
    """Give `data` as a table, and afterwards warn of what reading it passed over."""
    rows = _open(data, options, remembered)
    yield rows
    for note in rows.notes():
        warnings.warn(note, ReadingWarning, stacklevel=4)


def _open(data: Any, options: ReadOptions, remembered: "Conventions | None" = None) -> Table:
    """Return a frame, a mapping of columns, or files and folders as a table."""
    unknown = sorted(options.keys() - ReadOptions.__optional_keys__)
    if unknown:
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    missing = options.get("missing")
    words = [] if missing is None else [missing] if _is_scalar(missing) else missing
    reading = {**options, "missing": [str(word) for word in cast(Sequence[object], words)]}
    reading["remembered"] = remembered
    if "sheet" in options:
        reading["sheet"] = str(options["sheet"])

    if (paths := files(data)) is not None:
        return Table.open(paths, reading)
    if for_files := sorted(
        options.keys() & {"delimiter", "encoding", "header", "skip_rows", "sheet"}
    ):
        raise TypeError(f"{for_files[0]} is for files, and data is not a path")
    if is_of(data, "polars", "DataFrame", "LazyFrame"):
        data = _from_polars(data)
    elif isinstance(data, Mapping):
        data = _from_columns(_aligned(data))
    elif is_of(data, "pandas", "DataFrame"):
        data = _from_columns(data)
    is_column = is_of(data, "pandas", "Series") or is_of(data, "polars", "Series")
    if is_column or not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(
            "data must be a pandas, polars or Arrow table, a dict of named columns or a path, "
            f"not {type(data).__name__}; for arrays, use blr.BayesianRegressor"
        )
    return Table.from_stream(data.__arrow_c_stream__(), reading)


def _from_polars(frame: Any) -> Any:
    pl = sys.modules["polars"]
    if not hasattr(pl.DataFrame, "__arrow_c_stream__"):
        raise ImportError(f"blr needs polars 1.3 or later to read its frames, not {pl.__version__}")
    frame = frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    return pl.DataFrame([_importable(column) for column in frame.get_columns()])


def _importable(column: Any) -> Any:
    """polars writes nulls and 128-bit integers in its own way, and one such fails a whole frame."""
    pl, dtype = sys.modules["polars"], column.dtype
    if getattr(dtype, "is_extension", bool)():
        return _importable(column.ext.storage())
    if dtype.is_nested():
        # Whatever it holds, it is refused where a formula uses it, and only there.
        return pl.Series(column.name, [], pl.List(pl.Boolean)).extend_constant(None, len(column))
    if dtype == pl.Null:
        return column.cast(pl.String)
    return column.cast(pl.Float64) if str(dtype) in ("Int128", "UInt128") else column


def _is_scalar(value: object) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__")


def _aligned(columns: Mapping[Any, Any]) -> Any:
    """Pair pandas's series by their index, as pandas does, and repeat single values."""
    for name, column in columns.items():
        if isinstance(column, Mapping) or getattr(column, "ndim", 1) > 1:
            raise TypeError(f"column {name!r} must be a flat sequence of values, or one value")
    if any(is_of(column, "pandas", "Series") for column in columns.values()):
        return sys.modules["pandas"].DataFrame(dict(columns))
    rows = max((len(column) for column in columns.values() if not _is_scalar(column)), default=1)
    return {name: [each] * rows if _is_scalar(each) else each for name, each in columns.items()}


def _from_columns(columns: Any) -> Any:
    """pandas's own export would turn the index into a predictor, and fail on any mixed column."""
    import pyarrow as pa

    names, arrays = [], []
    for name, column in columns.items():
        names.append(str(name))
        try:
            arrays.append(pa.array(_in_arrow_s_types(column), from_pandas=True))
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError):
            # As text, its stray cell is reported by row, and only if the formula uses it.
            cells = (str(cell) for cell in column)
            text = pa.array([None if cell in _NOTHING else cell for cell in cells], pa.string())
            arrays.append(text.dictionary_encode() if _has(column, "CategoricalDtype") else text)
    return pa.table(arrays, names=names)


def _has(column: object, pandas_type: str) -> bool:
    return is_of(getattr(column, "dtype", None), "pandas", pandas_type)


def _in_arrow_s_types(column: Any) -> Any:
    """Arrow has no periods or intervals of pandas's kind, and no times in days, months or years."""
    if is_of(column, "polars", "Series"):
        return _importable(column).to_arrow()
    if isinstance(column, list | tuple) or getattr(column, "dtype", None) == "object":
        column = _typed_times(column)
    if is_of(column, "numpy", "ndarray") and column.dtype.kind in "mM":
        return column.astype(f"{column.dtype.kind}8[us]") if _is_coarse(column.dtype) else column
    if _has(column, "PeriodDtype"):
        return getattr(column, "dt", column).to_timestamp()
    if _has(column, "CategoricalDtype") and is_of(
        column.dtype.categories, "pandas", "IntervalIndex", "PeriodIndex"
    ):
        return getattr(column, "cat", column).rename_categories(str)
    return column


def _is_coarse(dtype: Any) -> bool:
    return sys.modules["numpy"].datetime_data(dtype) not in {(unit, 1) for unit in _ARROW_UNITS}


def _typed_times(cells: Any) -> Any:
    """Return loose periods, or numpy's dates or durations, as an array of their type."""
    first = next((cell for cell in cells if str(cell) not in _NOTHING), None)
    is_period = is_of(first, "pandas", "Period")
    if not (is_period or is_of(first, "numpy", "datetime64", "timedelta64")):
        return cells
    cells = [None if str(cell) in _NOTHING else cell for cell in cells]
    if not all(isinstance(cell, type(first) | None) for cell in cells):
        return cells
    if is_period:
        return [None if cell is None else cell.start_time for cell in cells]
    return sys.modules["numpy"].array(cells, type(first))


def frame_like(data: Any, columns: "dict[str, Floats]") -> Any:
    """Return `columns`, in which NaN stands for no value, as the kind of frame that `data` is."""
    if is_of(data, "pandas", "DataFrame"):
        return sys.modules["pandas"].DataFrame(columns, index=data.index, copy=False)
    if is_of(data, "polars", "DataFrame", "LazyFrame"):
        return sys.modules["polars"].DataFrame(columns, nan_to_null=True)
    if is_of(data, "pyarrow", "Table", "RecordBatch", "RecordBatchReader"):
        pa = sys.modules["pyarrow"]
        return pa.table({name: pa.array(each, from_pandas=True) for name, each in columns.items()})
    return columns
