"""Data frames and files as tables, and results as frames of the kind that was given."""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from blr._native import Table

if TYPE_CHECKING:
    from blr._arrays import Floats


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


def _is(data: object, library: str, *kinds: str) -> bool:
    """Nothing can be a library's frame before that library is imported."""
    module = sys.modules.get(library)
    return module is not None and isinstance(data, tuple(getattr(module, kind) for kind in kinds))


def table(data: Any, options: ReadOptions) -> Table:
    """Return a frame, a mapping of columns, or one or several files as a table."""
    unknown = sorted(options.keys() - ReadOptions.__optional_keys__)
    if unknown:
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    missing = options.get("missing", ())
    words = [missing] if isinstance(missing, str | int | float) else missing
    reading = {**options, "missing": [str(word) for word in words]}
    if "sheet" in options:
        reading["sheet"] = str(options["sheet"])

    paths = data if isinstance(data, list | tuple) else [data]
    if all(isinstance(path, str | os.PathLike) for path in paths):
        return Table.open([os.path.expanduser(path) for path in paths], reading)
    if isinstance(data, Mapping) or _is(data, "pandas", "DataFrame"):
        data = _from_columns(data)
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(
            "data must be a pandas, polars or Arrow table, a dict of columns or a path, "
            f"not {type(data).__name__}; for arrays, use blr.BayesianRegressor"
        )
    return Table.from_stream(data.__arrow_c_stream__(), reading)


def _from_columns(columns: Any) -> Any:
    """pandas's own export would turn the index into a predictor, and fail on any mixed column."""
    import pyarrow as pa

    names, arrays = [], []
    for name, column in columns.items():
        names.append(str(name))
        try:
            arrays.append(pa.array(_without_extensions(column), from_pandas=True))
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError):
            # As text, its stray cell is reported by row, and only if the formula uses it.
            arrays.append(pa.array([None if cell is None else str(cell) for cell in column]))
    return pa.table(arrays, names=names)


def _without_extensions(column: Any) -> Any:
    """Arrow has no periods or intervals of pandas's kind."""
    if _is(getattr(column, "dtype", None), "pandas", "PeriodDtype"):
        return column.dt.to_timestamp()
    if hasattr(column, "cat") and _is(
        column.cat.categories, "pandas", "IntervalIndex", "PeriodIndex"
    ):
        return column.cat.rename_categories(str)
    return column


def frame_like(data: Any, columns: "dict[str, Floats]") -> Any:
    """Return `columns`, in which NaN stands for no value, as the kind of frame that `data` is."""
    if _is(data, "pandas", "DataFrame"):
        return sys.modules["pandas"].DataFrame(columns, index=data.index, copy=False)
    if _is(data, "polars", "DataFrame"):
        return sys.modules["polars"].DataFrame(columns, nan_to_null=True)
    if _is(data, "pyarrow", "Table", "RecordBatch", "RecordBatchReader"):
        pa = sys.modules["pyarrow"]
        return pa.table({name: pa.array(each, from_pandas=True) for name, each in columns.items()})
    return columns
