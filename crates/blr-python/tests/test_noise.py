"""The robust fit and varying noise, on rows whose truth is known."""

import copy
import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import blr
from blr import BayesianRegressor


@pytest.fixture
def fanning(rng):
    """Rows whose noise has the log variance 2 * (the second column)."""
    X = rng.uniform(-1, 1, (4000, 3)).astype(np.float32).astype(float)
    return X, X @ [1, 2, 3] + np.exp(X[:, 1]) * rng.normal(size=4000)


def test_a_robust_fit_finds_the_line_and_the_outlier(rng):
    x = np.linspace(0, 10, 50)[:, None]
    y = 2 * x[:, 0] + rng.normal(0, 0.3, 50)
    y[41] = -999
    model, plain = BayesianRegressor(robust=True).fit(x, y), BayesianRegressor().fit(x, y)
    assert_allclose(model.coef_, 2, atol=0.05)
    assert model.tail_dof_ < 5
    assert (model.n_samples_seen_, model.log_evidence_, model.noise_coef_) == (50, None, None)
    residuals, dof = (y - model.predict(x)) / model.noise_sd_, model.tail_dof_
    assert_allclose(model.trust(x, y), (dof + 1) / (dof + residuals**2))
    assert model.trust(x, y)[41] < 1e-4
    assert plain.tail_dof_ is None
    with pytest.raises(ValueError, match="robust=True"):
        plain.trust(x, y)


def test_every_prediction_uses_the_noise_at_its_row(fanning):
    model = BayesianRegressor(varying_noise=True).fit(*fanning)
    assert_allclose(model.noise_coef_, [0, 2, 0], atol=0.15)
    new = np.array([[0, -1.0, 0], [0, 1.0, 0]])
    mean, sd = model.predict(new, return_std=True)
    assert_allclose(sd, np.exp([-1, 1]), rtol=0.08)
    assert_allclose(model.predict(new, return_std=True, precision=4)[1], sd / 2, rtol=0.01)
    assert_allclose(model.predict_interval(new)[1] - mean, 1.96 * sd, rtol=0.01)
    assert_allclose(model.sample_y(new, 20_000, 0).std(axis=1), sd, rtol=0.03)
    assert_allclose(model.predict_one(new[1]), (mean[1], sd[1]))
    assert_allclose(model.leave_one_out(*fanning).sd, np.exp(fanning[0][:, 1]), rtol=0.15)


@pytest.mark.parametrize(
    ("form", "columns"),
    [
        (np.asfortranarray, [-2]),
        (lambda X: X[::-1].copy()[::-1], np.array([1])),
        (lambda X: X.astype(np.float32), (1,)),
        (sparse.csr_array, [False, True, False]),
        (lambda X: pd.DataFrame(X, columns=[*"abc"]), ["b"]),
    ],
)
def test_noise_columns_are_picked_from_any_matrix(fanning, form, columns):
    X, y = fanning
    expected = BayesianRegressor(varying_noise=[1]).fit(X, y)
    assert_allclose(expected.noise_coef_, [2], atol=0.15)
    model = BayesianRegressor(varying_noise=columns).fit(form(X), y)
    assert_array_equal(model.predict_interval(form(X)), expected.predict_interval(X))


def test_copies_and_pickles_predict_the_same(fanning):
    X, y = fanning
    model = BayesianRegressor(robust=True, varying_noise=[1]).fit(X, y)
    for twin in (copy.copy(model), pickle.loads(pickle.dumps(model))):
        assert_array_equal(twin.predict_interval(X), model.predict_interval(X))
        assert_array_equal(twin.trust(X, y), model.trust(X, y))


def test_the_rows_must_come_all_at_once(data):
    X, y = data
    model = BayesianRegressor(robust=True).fit(X, y)
    assert not hasattr(model, "partial_fit")
    for call in (
        lambda: model.learn_one(X[0], y[0]),
        lambda: BayesianRegressor().fit(X, y).merge(model),
        lambda: BayesianRegressor().fit(X, y).set_params(robust=True).learn_one(X[0], y[0]),
        lambda: blr.dask.fit(model, da.from_array(X), y),
        lambda: model.set_params(robust=False).partial_fit(X, y),
    ):
        with pytest.raises(ValueError, match="give all the rows to one fit"):
            call()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"varying_noise": [4]}, "lists 4, which is not a column"),
        ({"varying_noise": [-5]}, "lists -5, which is not a column"),
        ({"varying_noise": ["a"]}, 'lists "a", which is not a column'),
        ({"varying_noise": []}, "lists no columns"),
        ({"varying_noise": [True, False]}, "must have 4 entries"),
        ({"varying_noise": True, "noise_precision": 1}, "cannot also be given"),
    ],
)
def test_bad_noise_settings_are_refused(data, parameters, message):
    with pytest.raises((ValueError, TypeError), match=message):
        BayesianRegressor(**parameters).fit(*data)
