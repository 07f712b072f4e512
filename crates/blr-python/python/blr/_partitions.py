"""Dask collections side by side, so that one task gets the same rows of each.

A shuffle, which underlies `set_index`, `sort_values`, `merge` and `groupby`, leaves the rows of a
partition in the order in which they arrived. Dask optimises each collection alone, so `X` and `y`
of one frame would each get a shuffle of their own. Position therefore pairs rows only below the
very same shuffles. Otherwise the index must.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import dask.array as da
import numpy as np

from blr._frames import is_of

# X comes first.
Collections: TypeAlias = dict[str, Any]
Task: TypeAlias = Callable[[Collections], Any]

# The tasks of a frame's shuffles, by any method. An array's own `shuffle` is repeatable.
_SHUFFLE = re.compile("(disk|task|simple|p2p)shuffle|hashjoin|shuffle-barrier")

_REMEDY = "take them all from one Dask frame, after any merge, sort, shuffle or persist"


def map_paired(task: Task, collections: Collections) -> list[Any]:
    """Return the delayed result of `task` on each partition's rows of all the collections."""
    if _is_frame(collections["X"]) and all(
        _is_frame(each) or is_of(each, "pandas", "DataFrame", "Series")
        for each in collections.values()
    ):
        return _map_frames(task, collections)
    return _map_arrays(task, collections)


def _is_frame(values: Any) -> bool:
    is_index = is_of(values, "dask.dataframe", "Index")
    return is_of(values, "dask.dataframe", "DataFrame", "Series") and not is_index


def _shuffles(collection: Any) -> set[str]:
    """Return the names of the shuffles that a collection's rows went through."""
    names = {str(key[0] if isinstance(key, tuple) else key) for key in collection.__dask_graph__()}
    return set(filter(_SHUFFLE.search, names))


def _run(task: Task, names: list[str], number: int, parts: tuple[Any, ...]) -> Any:
    try:
        return task(dict(zip(names, parts, strict=True)))
    except ValueError as error:
        raise ValueError(f"in partition {number}: {error}") from None


def _vector(values: Any, name: str) -> Any:
    if values.ndim == 1:
        return values
    shape = (np.nan, len(values.columns)) if _is_frame(values) else values.shape
    if shape[1:] != (1,):
        raise ValueError(f"{name} must have one number for each row, not the shape {shape}")
    return getattr(values, "iloc", values)[:, 0]


def _map_arrays(task: Task, collections: Collections) -> list[Any]:
    arrays = {
        name: each.to_dask_array() if hasattr(each, "to_dask_array") else da.asarray(each)
        for name, each in collections.items()
    }
    X = arrays.pop("X")
    X = X.rechunk({1: -1}) if X.numblocks[1] > 1 else X
    arguments, shuffles = [da.arange(X.numblocks[0], chunks=1), "i", X, "ij"], _shuffles(X)
    for name, array in arrays.items():
        if _shuffles(array) != shuffles:
            raise ValueError(
                f"X and {name} were not shuffled together, and an array has no index to pair "
                f"their rows by; {_REMEDY}, and do not turn them into arrays"
            )
        arguments += [_cut_like(X, _vector(array, name), name), "i"]
    # Blockwise, so that Dask fuses each task with the making of its partition.
    results = da.blockwise(
        partial(_run_on_blocks, task, [*collections]),
        "i",
        *arguments,
        align_arrays=False,
        concatenate=True,
        adjust_chunks={"i": 1},
        meta=np.empty(0, object),
    )
    return list(results.to_delayed())


def _cut_like(X: Any, vector: Any, name: str) -> Any:
    if np.isnan(X.shape[0]) or np.isnan(vector.shape[0]):
        if vector.numblocks[0] != X.numblocks[0]:
            raise ValueError(
                f"X and {name} are cut into different partitions of unknown sizes; "
                "give both as frames, or as arrays after compute_chunk_sizes()"
            )
        return vector
    if vector.shape[0] != X.shape[0]:
        raise ValueError(f"X has {X.shape[0]} rows, but {name} has {vector.shape[0]}")
    return vector.rechunk((X.chunks[0],))


def _run_on_blocks(task: Task, names: list[str], number: Any, *blocks: Any) -> Any:
    return _run(task, names, number[0], blocks)


def _map_frames(task: Task, collections: Collections) -> list[Any]:
    import dask.dataframe as dd
    from dask.dataframe.dask_expr import new_collection

    X, *others = (
        each if _is_frame(each) else dd.from_pandas(each, npartitions=1, sort=False)
        for each in collections.values()
    )
    frames = [X, *map(_vector, others, [*collections][1:])]
    pair = _by_position
    if not _in_one_order([frame.expr.lower_completely() for frame in frames]):
        pair = _by_index
        if not all(each.known_divisions and each.divisions == X.divisions for each in frames):
            frames = [_cut_by_index(each, X.npartitions) for each in frames]
    results = dd.map_partitions(
        partial(_run_on_partitions, partial(pair, task), [*collections]),
        *frames,
        align_dataframes=False,
        enforce_metadata=False,
        clear_divisions=True,
        meta=(None, object),
    ).expr
    # Simplified together, so that unused columns are not read. Dask's further tuning would join
    # the partitions of each collection in its own way.
    plan = results.simplify().lower_completely()
    inputs = plan.dependencies()
    if not (_in_one_order(inputs) if pair is _by_position else _cut_alike(inputs)):
        plan = results.lower_completely()
    return list(new_collection(plan.fuse()).to_delayed(optimize_graph=False))


def _cut_by_index(frame: Any, partitions: int) -> Any:
    if frame.ndim == 1:
        return _cut_by_index(frame.to_frame("values"), partitions)["values"]
    return frame.shuffle(on_index=True, npartitions=partitions)


def _cut_alike(plans: list[Any]) -> bool:
    divisions = {plan.divisions for plan in plans if plan.known_divisions}
    return len(divisions) <= 1 and len({plan.npartitions for plan in plans}) == 1


def _in_one_order(plans: list[Any]) -> bool:
    """Whether rows that are cut alike cannot have been put in different orders by chance."""
    from dask.dataframe.dask_expr.io import FromGraph

    # A persisted frame no longer shows what was done to it.
    first, *others = (
        _shuffles(plan) | {step._name for step in plan.find_operations(FromGraph)} for plan in plans
    )
    return _cut_alike(plans) and all(other == first for other in others)


def _run_on_partitions(task: Task, names: list[str], *parts: Any, partition_info: Any) -> Any:
    return _run(task, names, partition_info["number"], parts)


def _by_position(task: Task, parts: Collections) -> Any:
    for name, part in parts.items():
        if not part.index.equals(parts["X"].index):
            raise ValueError(
                f"X and {name} have different indexes, so their rows cannot be paired; {_REMEDY}"
            )
    return task(parts)


def _by_index(task: Task, parts: Collections) -> Any:
    labels = parts["X"].index
    for name, part in parts.items():
        if not part.index.is_unique:
            label = part.index[part.index.duplicated()][0]
            raise ValueError(
                f"{' and '.join(parts)} were shuffled, cut or persisted apart, so only the index "
                f"can pair their rows, but that of {name} repeats {label}; {_REMEDY}"
            )
        if len(unpaired := labels.symmetric_difference(part.index, sort=False)):
            raise ValueError(f"only one of X and {name} has the index {unpaired[0]}; {_REMEDY}")
    return task({name: part.reindex(labels) for name, part in parts.items()})
