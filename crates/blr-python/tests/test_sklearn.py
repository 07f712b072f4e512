"""The estimator behaves as scikit-learn's users expect."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import RFE
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from blr import BayesianRegressor


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning", "ignore::blr.FitWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        BayesianRegressor(),
        BayesianRegressor(fit_intercept=False),
        BayesianRegressor("ard"),
        BayesianRegressor(robust=True),
        BayesianRegressor(varying_noise=True),
        BayesianRegressor(prior_precision=0.1, noise_precision=2.0),
        BayesianRegressor(prior_precision=0.1, noise_prior=(2.0, 1.0)),
    ],
    ids=repr,
)
def test_passes_every_estimator_check(estimator):
    results = check_estimator(estimator)
    assert sum(result["status"] == "passed" for result in results) > 50
    # The check for other array libraries runs only where SciPy is set up for them.
    others = {result["check_name"] for result in results if result["status"] != "passed"}
    assert others <= {"check_array_api_input"}
    check_dataframe_column_names_consistency("BayesianRegressor", estimator)


def test_scaling_in_a_pipeline_changes_nothing(data):
    X, y = data
    piped = make_pipeline(StandardScaler(), BayesianRegressor()).fit(X, y)
    expected = BayesianRegressor().fit(X, y).predict(X, return_std=True)
    assert_allclose(piped.predict(X, return_std=True), expected, rtol=1e-8)


def test_grid_search_finds_the_degree(rng):
    x = rng.uniform(-2, 2, (80, 1))
    y = x[:, 0] ** 3 - x[:, 0] + rng.normal(0, 0.2, 80)
    pipeline = make_pipeline(PolynomialFeatures(include_bias=False), BayesianRegressor())
    grid = {"polynomialfeatures__degree": [1, 2, 3], "bayesianregressor__prior": ["auto", "flat"]}
    search = GridSearchCV(pipeline, grid, error_score="raise").fit(x, y)
    assert search.best_params_["polynomialfeatures__degree"] == 3
    assert search.best_score_ > 0.97


def test_feature_elimination_drops_the_useless_column(data):
    assert_array_equal(
        RFE(BayesianRegressor(), n_features_to_select=3).fit(*data).support_, [1, 1, 0, 1]
    )


def test_precision_weights_can_be_routed(data, rng):
    weights = {"precision": rng.uniform(0.1, 10, 120)}
    expected = cross_val_score(BayesianRegressor(), *data, params=weights)
    with sklearn.config_context(enable_metadata_routing=True):
        model = BayesianRegressor().set_fit_request(precision=True)
        assert_array_equal(cross_val_score(model, *data, params=weights), expected)


@pytest.mark.filterwarnings("ignore::blr.FitWarning")
def test_a_clone_has_the_parameters_and_no_rows(data):
    model = BayesianRegressor(prior_precision=2.0, prior_mean=[0, 1, 2, 3, 4]).fit(*data)
    twin = clone(model)
    assert twin.get_params() == model.get_params()
    assert not hasattr(twin, "coef_")
    with pytest.raises(NotFittedError):
        twin.predict(data[0])


@pytest.mark.parametrize("forgetting", [{}, {"half_life": 30}, {"window": 25}])
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
)
def test_a_copy_goes_on_bit_for_bit_and_alone(data, duplicate, forgetting):
    X, y = data
    model = BayesianRegressor(**forgetting).fit(X[:70], y[:70])
    model.predict_one(X[70])
    model.learn_one(X[70], y[70])
    twin = duplicate(model)

    def go_on(estimator):
        steps = zip(X[71:], y[71:], strict=True)
        return [(estimator.predict_one(x), estimator.learn_one(x, target)) for x, target in steps]

    theirs = go_on(twin)
    assert model.n_samples_seen_ == 71
    assert go_on(model) == theirs
    assert_array_equal(twin.coef_, model.coef_)


def test_new_parameters_wait_for_the_next_rows_and_then_apply_to_all(data):
    X, y = data
    model = BayesianRegressor().fit(X[:60], y[:60])
    before = model.predict(X)
    model.set_params(prior="flat", fit_intercept=False)
    assert_array_equal(model.predict(X), before)
    by_row = copy.copy(model)
    for x, target in zip(X[60:], y[60:], strict=True):
        by_row.learn_one(x, target)
    expected = np.linalg.lstsq(X, y)[0]
    assert_allclose(model.partial_fit(X[60:], y[60:]).coef_, expected, rtol=1e-10)
    assert_allclose(by_row.coef_, expected, rtol=1e-10)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_column_names_are_kept_checked_and_used_in_errors(data, frame):
    X, y = data
    columns = dict(zip("abcd", X.T, strict=True))
    model = pickle.loads(pickle.dumps(BayesianRegressor().fit(frame(columns), y)))
    assert list(model.feature_names_in_) == ["a", "b", "c", "d"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame(dict(reversed(columns.items()))))
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        model.predict(X)
    with pytest.raises(ValueError, match="`c` is infinite in row 0"):
        model.predict(frame({**columns, "c": np.full(120, np.inf)}))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_shows_in_a_notebook_at_every_stage(data):
    model = BayesianRegressor()
    for rows in (slice(0, 0), slice(0, 1), slice(1, None)):
        assert "BayesianRegressor" in model.partial_fit(data[0][rows], data[1][rows])._repr_html_()
