"""Values that are not numbers are refused or read for what they are, in any container."""

import datetime
import pickle
from collections import deque

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import blr

STRAYS = [
    np.datetime64(5, "ns"),
    np.datetime64("2020-01-01"),
    np.datetime64("NaT", "ns"),
    np.timedelta64(5, "ns"),
    np.array(np.datetime64(5, "ns")),
    datetime.date(2020, 1, 1),
    pd.Timestamp("2020-01-01"),
    pd.NaT,
    np.ma.masked,
]
CAUSE = "turn them into numbers|masked values"


def objects(cells):
    array = np.empty(len(cells), object)
    for index, cell in enumerate(cells):
        array[index] = cell
    return array


def assert_refused(model, call, *arguments):
    before = pickle.dumps(model)
    with pytest.raises((TypeError, ValueError), match=CAUSE):
        call(*arguments)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("stray", STRAYS, ids=repr)
def test_a_date_or_a_masked_value_among_numbers(data, stray):
    X, y = data
    model, column = blr.BayesianRegressor().fit(X, y), [*y[:-1] ** 2, stray]
    rows = [[*row, cell] for row, cell in zip(X[:, :3], column, strict=True)]
    table = np.array([objects(row) for row in rows])
    for matrix in (rows, deque(map(tuple, rows)), table, list(table), pd.DataFrame(table)):
        assert_refused(model, model.fit, matrix, y)
        assert_refused(model, model.predict, matrix)
    for vector in (column, objects(column), pd.Series(objects(column))):
        assert_refused(model, model.fit, X, vector)
        assert_refused(model, model.partial_fit, X, y, vector)
        assert_refused(model, model.partial_fit, X, y, None, vector)
    assert_refused(model, model.partial_fit, X, y, stray)
    assert_refused(model, blr.BayesianRegressor(prior_mean=[0, *rows[-1]]).fit, X, y)


@pytest.mark.filterwarnings("ignore:.*masked element")
@pytest.mark.parametrize("stray", STRAYS, ids=repr)
def test_a_date_or_a_masked_value_in_one_row(data, stray):
    fitted, row = blr.BayesianRegressor().fit(*data), [1.0, 2.0, 3.0, stray]
    for model in (fitted, blr.BayesianRegressor()):
        before = pickle.dumps(model)
        for call, *arguments in [
            *((model.learn_one, x, 1.0) for x in (row, tuple(row), objects(row), deque(row))),
            (model.learn_one, np.arange(4).astype("datetime64[ns]"), 1.0),
            (model.learn_one, [1.0] * 4, stray),
            (model.learn_one, [1.0] * 4, 1.0, stray),
            (model.predict_one, row),
            (model.predict_one, [1.0] * 4, stray),
        ]:
            with pytest.raises((TypeError, ValueError), match="number|masked|NaN"):
                call(*arguments)
        assert pickle.dumps(model) == before


def test_whole_columns_of_dates_and_masked_rows(data):
    X, y = data
    model, dates = blr.BayesianRegressor(), np.arange(120).astype("datetime64[ns]")
    for vector in (dates, list(dates), pd.Series(dates), pl.Series(dates), pa.array(dates)):
        assert_refused(model, model.fit, X, vector)
    for matrix in (
        list(dates[:, None]),
        list(np.ma.masked_greater(X, 20)),
        pd.DataFrame({"t": pd.Categorical(dates)}),
        pa.table({"t": dates}),
        pa.table({"t": dates, "y": y}),
    ):
        assert_refused(model, model.fit, matrix, y)


def test_numbers_in_the_same_containers_are_read(data):
    X, y = data
    expected = blr.BayesianRegressor().fit(X, y).coef_
    for matrix in (X.tolist(), list(X), X.astype(object), list(np.ma.masked_greater(X, 1e9))):
        assert blr.BayesianRegressor().fit(matrix, objects(y)).coef_ == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cell", "dtype"),
    [
        ([1], pl.List(pl.Int128)),
        ([None], pl.List(pl.Null)),
        ([1], pl.Array(pl.UInt128, 1)),
        ({"a": None}, pl.Struct({"a": pl.Null})),
        (object(), pl.Object),
    ],
)
def test_an_unsupported_polars_column_matters_only_where_it_is_used(frame, cell, dtype):
    odd = pl.from_pandas(frame).with_columns(pl.Series("odd", [cell] * 300, dtype))
    for table in (odd, odd.lazy(), odd.to_dict()):
        assert blr.fit("y ~ x", table).coef == blr.fit("y ~ x", frame).coef
        with pytest.raises(ValueError, match="odd.*not numbers, dates or text"):
            blr.fit("y ~ odd", table)


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128, pl.Extension("count", pl.Int128)])
def test_polars_s_widest_integers_are_numbers(dtype):
    table = pl.DataFrame({"n": pl.Series([1, 2, 4, 7], dtype=dtype), "y": [3, 6, 12, 21]})
    for each in (table, table.to_dict()):
        assert blr.fit("y ~ n", each, prior="flat").coef["n"] == pytest.approx(3)


def test_an_old_polars_is_told_the_version_needed(frame, monkeypatch):
    table = pl.from_pandas(frame)
    monkeypatch.delattr(pl.DataFrame, "__arrow_c_stream__")
    monkeypatch.setattr(pl, "__version__", "1.2.1")
    with pytest.raises(ImportError, match="polars 1.3 or later.*not 1.2.1"):
        blr.fit("y ~ x", table)


# The months begin 0, 31, 60, 91 and 121 days into 2000.
DAYS = np.array([0, 31, 60, 91, 121])
MONTHS = pd.period_range("2000-01", periods=5, freq="M")
TIMES = {
    "periods": MONTHS,
    "numpy's months": np.arange("2000-01", "2000-06", dtype="datetime64[M]"),
    "durations": pd.to_timedelta(DAYS, "D"),
    "numpy's days": DAYS.astype("timedelta64[D]"),
    "numpy's hours": (24 * DAYS).astype("timedelta64[h]"),
}


@pytest.mark.parametrize("kind", TIMES)
def test_periods_are_their_start_and_durations_are_days(kind):
    times, y = TIMES[kind], 7 + 2.0 * DAYS
    for column in (times, list(times), pd.Series(objects(times), dtype=object)):
        assert blr.fit("y ~ t", {"t": column, "y": y}, prior="flat").coef["t"] == pytest.approx(2)
    with pytest.warns(blr.SkippedRowsWarning, match="1 of 6"):
        model = blr.fit("y ~ t", {"t": [None, *times], "y": [0, *y]}, prior="flat")
    assert model.coef["t"] == pytest.approx(2)
