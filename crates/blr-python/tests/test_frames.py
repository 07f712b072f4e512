"""Formulas fitted to frames of every kind."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose, assert_array_equal

import blr

FORMULA = "y ~ x * kind + log(dose)"

KINDS = {
    "pandas": (lambda frame: frame, pd.DataFrame),
    "pandas categories": (lambda frame: frame.astype({"kind": "category"}), pd.DataFrame),
    "pandas objects": (lambda frame: frame.astype(object), pd.DataFrame),
    "pandas nullable": (lambda frame: frame.convert_dtypes(), pd.DataFrame),
    "polars": (pl.from_pandas, pl.DataFrame),
    "polars categories": (
        lambda frame: pl.from_pandas(frame).cast({"kind": pl.Categorical}),
        pl.DataFrame,
    ),
    "arrow": (pa.table, pa.Table),
    "arrow batches": (lambda frame: pa.table(frame).to_reader(70), pa.Table),
    "dict": (lambda frame: frame.to_dict("list"), dict),
}


@pytest.mark.parametrize("kind", KINDS)
def test_flat_reproduces_statsmodels_and_answers_in_kind(frame, kind):
    convert, answer = KINDS[kind]
    model, theirs = (
        blr.fit(FORMULA, convert(frame), prior="flat"),
        smf.ols("y ~ x * kind + np.log(dose)", frame).fit(),
    )
    predictions = model.predict(convert(frame.drop(columns="y")), level=0.9)
    assert type(predictions) is answer
    expected = theirs.get_prediction(frame).summary_frame(alpha=0.1)
    for ours, name in {
        "mean": "mean",
        "lower": "obs_ci_lower",
        "upper": "obs_ci_upper",
        "mean_lower": "mean_ci_lower",
        "mean_upper": "mean_ci_upper",
    }.items():
        assert_allclose(np.asarray(predictions[ours]), expected[name], rtol=1e-9)
    assert_allclose(model.coef["kind[b]"], theirs.params["kind[T.b]"], rtol=1e-9)
    assert (model.formula, model.rows) == (FORMULA, 300)


@pytest.mark.parametrize(
    ("options", "parameters", "arguments"),
    [
        ({}, {}, {}),
        ({"prior": "ard"}, {"prior": "ard"}, {}),
        ({"noise_sd": 0.5}, {"noise_precision": 4.0}, {}),
        ({"weights": "dose"}, {}, {"precision": "dose"}),
        ({"counts": "dose"}, {}, {"sample_weight": "dose"}),
        ({"prior_precision": 9.0, "prior_mean": np.arange(3.0), "noise_precision": 2.0}, None, {}),
    ],
)
@pytest.mark.filterwarnings("ignore::blr.FitWarning")
def test_options_mean_what_they_do_in_the_estimator(frame, options, parameters, arguments):
    X, weights = frame[["x", "dose"]], {name: frame[column] for name, column in arguments.items()}
    expected = blr.BayesianRegressor(**(options if parameters is None else parameters))
    expected.fit(X, frame["y"], **weights)
    predictions = blr.fit("y ~ x + dose", frame, **options).predict(frame)
    moments = expected.predict(X, return_std=True, precision=weights.get("precision"))
    assert_allclose(predictions[["mean", "sd"]].T, moments, rtol=1e-8)


def test_a_pandas_index_is_kept_and_is_no_predictor(frame):
    shuffled = frame[["x", "y"]].sample(frac=1, random_state=0).rename_axis("id")
    model = blr.fit("y ~ .", shuffled)
    assert list(model.coef) == ["(intercept)", "x"]
    assert model.predict(shuffled).index.equals(shuffled.index)


def test_dates_periods_and_bins_from_pandas(frame):
    months = pd.period_range("2000-01", periods=300, freq="M")
    frame = frame.assign(
        month=months, date=months.to_timestamp(), bin=pd.cut(frame["dose"], [0, 2, 9])
    )
    frame["y"] = 0.5 * (frame["date"] - pd.Timestamp("1970-01-01")).dt.days + frame["x"]
    for column in ("month", "date"):
        assert_allclose(blr.fit(f"y ~ {column} + x", frame, prior="flat").coef[column], 0.5)
    assert list(blr.fit("y ~ bin", frame).coef)[1:] == ["bin[(2, 9]]"]


@pytest.mark.parametrize("kind", ["pandas", "pandas objects", "pandas nullable", "polars", "arrow"])
def test_rows_with_missing_values_are_skipped_counted_and_left_unpredicted(frame, kind):
    holed = frame.assign(
        x=frame["x"].mask(frame.index == 3), kind=frame["kind"].mask(frame.index == 8)
    )
    with pytest.warns(blr.SkippedRowsWarning, match="skipped 2 of 300 rows") as caught:
        model = blr.fit(FORMULA, KINDS[kind][0](holed))
    assert caught[0].filename == __file__
    assert model.coef == pytest.approx(blr.fit(FORMULA, holed.dropna()).coef)
    means = pa.table(model.predict(KINDS[kind][0](holed)))["mean"]
    assert_array_equal(np.flatnonzero(means.is_null()), [3, 8])
    assert_array_equal(np.flatnonzero(np.isnan(model.sample_y(holed, 1))), [3, 8])


def test_a_mixed_column_matters_only_where_it_is_used(frame):
    mixed = frame.assign(dose=frame["dose"].astype(object).mask(frame.index == 41, "lots"))
    assert blr.fit("y ~ x", mixed).coef == blr.fit("y ~ x", frame).coef
    with pytest.raises(ValueError, match="row 42, column .dose.*lots"):
        blr.fit("y ~ dose", mixed)


def test_files_are_read_with_their_options(frame, tmp_path):
    paths, expected = [tmp_path / "a.csv", str(tmp_path / "b.csv.gz")], blr.fit(FORMULA, frame[1:])
    holed = frame.assign(x=frame["x"].mask(frame.index == 0, -999))
    holed[:100].to_csv(paths[0], sep="!", decimal=",", index=False)
    holed[100:].to_csv(paths[1], sep="!", decimal=",", index=False)
    with pytest.warns(blr.SkippedRowsWarning):
        model = blr.fit(FORMULA, paths, delimiter="!", decimal=",", missing=-999)
    assert model.coef == pytest.approx(expected.coef, rel=1e-8)


def test_updates_and_merges_equal_one_fit(frame):
    formula, parts = "y ~ spline(x, 6) + kind", [part for _, part in frame.groupby("kind")]
    whole = blr.fit(formula, frame)
    updated, merged = (blr.fit(formula, parts[0], like=whole) for _ in range(2))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(updated.update, parts[1:])) == [updated] * 2
    for part in parts[1:]:
        assert merged.merge(blr.fit(formula, part, like=whole)) is merged
    for model in (updated, merged):
        assert_allclose(model.predict(frame), whole.predict(frame), rtol=1e-8)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]
)
def test_a_copy_is_equal_and_separate(frame, duplicate):
    model = blr.fit(FORMULA, frame)
    twin = duplicate(model)
    assert_array_equal(twin.predict(frame), model.predict(frame))
    assert (twin.update(frame, again=True).rows, model.rows) == (600, 300)
    for result in (model.check(frame), blr.compare(["y ~ x", FORMULA], frame)):
        assert (duplicate(result), repr(duplicate(result))) == (result, repr(result))


REFUSALS = {
    "has no column|no column": (
        ValueError,
        lambda model, frame: model.update(frame.drop(columns="x")),
    ),
    "row 300.*inf": (
        ValueError,
        lambda model, frame: model.update(frame.assign(y=[0] * 299 + [np.inf])),
    ),
    "zebra": (
        ValueError,
        lambda model, frame: model.predict(frame.assign(kind="zebra"), new_levels="error"),
    ),
    "level is 95": (ValueError, lambda model, frame: model.predict(frame, 95)),
    r"only one of the models has `C\(kind\)`": (
        ValueError,
        lambda model, frame: model.merge(blr.fit("y ~ x", frame)),
    ),
    "other must be a model": (TypeError, lambda model, frame: model.merge(frame)),
    "data must be": (TypeError, lambda model, frame: model.predict(np.ones((3, 3)))),
    "named columns": (TypeError, lambda model, frame: model.predict(pl.Series([1.0]))),
    "nowhere.csv": (FileNotFoundError, lambda model, frame: model.update("nowhere.csv")),
    "nowhere.json": (FileNotFoundError, lambda model, frame: blr.load("nowhere.json")),
    "cannot be opened as a model": (ValueError, lambda model, frame: blr.load(__file__)),
    "must be a formula": (TypeError, lambda model, frame: blr.fit(frame, frame["y"])),
    "y ~ poly": (ValueError, lambda model, frame: blr.fit("y ~ poly(x", frame)),
    "no prior": (ValueError, lambda model, frame: blr.fit(FORMULA, frame, prior="lasso")),
    "'weight'": (TypeError, lambda model, frame: blr.fit(FORMULA, frame, weight="dose")),
    "weights": (TypeError, lambda model, frame: blr.fit(FORMULA, frame, weights=frame["dose"])),
    "decimal is": (ValueError, lambda model, frame: blr.fit(FORMULA, frame, decimal=";")),
    "flat sequence": (TypeError, lambda model, frame: model.update(frame.to_dict())),
    "for files": (TypeError, lambda model, frame: model.update(frame, skip_rows=5)),
    "no rows": (ValueError, lambda model, frame: blr.fit(FORMULA, frame[:0])),
    "list of formulas": (TypeError, lambda model, frame: blr.compare(frame, [FORMULA])),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_name_the_cause_and_change_nothing(frame, message):
    (error, call), model = REFUSALS[message], blr.fit(FORMULA, frame)
    before = pickle.dumps(model)
    with pytest.raises(error, match=message):
        call(model, frame)
    assert pickle.dumps(model) == before


def test_fitting_a_polars_frame_imports_no_other_library():
    script = (
        "import sys, blr, polars as pl; frame = pl.DataFrame({'x': [1, 2, 4], 'y': [2, 3, 7]});"
        "blr.fit('y ~ x', frame).predict(frame); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "scipy", "pandas", "pyarrow"} & {*loaded}


def test_dicts_and_lazy_frames_give_the_fit_of_the_frame(frame):
    expected, polars = blr.fit(FORMULA, frame).coef, pl.from_pandas(frame)
    for data in (
        {**frame.to_dict("series"), "y": frame["y"][::-1]},
        polars.to_dict(),
        polars.lazy().with_columns(note=None, big=pl.lit(1, pl.Int128)),
    ):
        assert blr.fit(FORMULA, data).coef == pytest.approx(expected)


def test_one_row_can_be_a_dict_of_values(frame):
    model = blr.fit(FORMULA, frame)
    expected = model.predict(frame)["mean"][0]
    assert model.predict(frame.iloc[0].to_dict())["mean"] == pytest.approx([expected])


def test_a_categorical_keeps_its_levels_as_they_are(rng):
    for levels in (["1.1", "1.10", "1.2"], ["AS", "EU", "NA"], [1, 2, "a"]):
        data = pd.DataFrame({"g": pd.Categorical(levels * 8), "y": rng.normal(size=24)})
        assert list(blr.fit("y ~ 0 + g", data).coef) == [f"g[{level}]" for level in levels]


def test_months_count_in_days_and_a_single_precision_sentinel_is_missing():
    months = np.arange("2020-01", "2020-07", dtype="datetime64[M]")
    days = months.astype("datetime64[D]").astype(np.float32)
    days[2] = -999.9
    with pytest.warns(blr.SkippedRowsWarning):
        model = blr.fit("y ~ t", {"t": months, "y": days}, missing=-999.9)
    assert model.coef["t"] == pytest.approx(1)


def test_the_estimator_refuses_dates():
    dates = pd.DataFrame({"t": pd.date_range("2020", periods=5), "x": range(5)})
    for X in (dates, pl.from_pandas(dates), dates[["t"]].to_numpy()):
        with pytest.raises(TypeError, match="turn them into numbers"):
            blr.BayesianRegressor().fit(X, range(5))


def test_a_declared_order_of_levels_gives_the_reference_and_the_order():
    order, levels = ["low", "mid", "high"], ["mid", "low", "high"] * 6
    y = [
        {"low": 1, "mid": 3, "high": 7}[level] + (-0.1, 0.1)[row % 2]
        for row, level in enumerate(levels)
    ]
    for data in (
        pd.DataFrame({"g": pd.Categorical(levels, order), "y": y}),
        pl.DataFrame({"g": pl.Series(levels, dtype=pl.Enum(order)), "y": y}),
    ):
        found = blr.fit("y ~ g", data).summary()["coefficients"]
        assert [each["name"] for each in found] == ["(intercept)", "g[mid]", "g[high]"]
        assert_allclose([each["mean"] for each in found], [1, 2, 6])
