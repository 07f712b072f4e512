"""Bad input names its cause and leaves the estimator as it was."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from blr import BayesianRegressor


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


def outside_its_shape(X):
    matrix = sparse.csr_array(X)
    matrix.indices[5] = 4
    return matrix


def fitted(X, y, **parameters):
    return BayesianRegressor(**parameters).fit(X, y)


BAD_ROWS = {
    "column 2 is NaN in row 77": lambda X, y: (changed(X, (77, 2), np.nan), y),
    "the target is infinite in row 3": lambda X, y: (X, changed(y, 3, -np.inf)),
    "beyond the limit": lambda X, y: (changed(X, (0, 0), 1e150), y),
    "expected 120 targets, found 119": lambda X, y: (X, y[1:]),
    "the count of row 9 is -1": lambda X, y: (X, y, changed(y**2, 9, -1)),
    "precision weight of row 4 is NaN": lambda X, y: (X, y, None, changed(y**2, 4, np.nan)),
    "sample_weight must have one number for each row": lambda X, y: (X, y, X**2),
    "Expected 2D array": lambda X, y: (y, y),
    "y should be a 1d array": lambda X, y: (X, X),
    "could not convert": lambda X, y: (changed(X.astype(object), (1, 1), "tall"), y),
    "Complex data": lambda X, y: (X + 1j, y),
    "masked values": lambda X, y: (np.ma.masked_greater(X, 20), y),
    "outside its shape": lambda X, y: (outside_its_shape(X), y),
}

BAD_CALLS = {
    "at least 2 rows": lambda model, X, y: model.fit(X[:1], y[:1]),
    "no rows": lambda model, X, y: model.fit(X[:0], y[:0]),
    "precision weights": lambda model, X, y: model.fit(X, y, np.full(120, 1 / 120)),
    "limit is 10000": lambda model, X, y: model.fit(sparse.eye_array(120, 10**7), y),
    "expecting 4 features": lambda model, X, y: model.partial_fit(X[:, :3], y),
    "expected 4 features, found 3": lambda model, X, y: model.learn_one([1, 2, 3], 4),
    "column 1 is NaN": lambda model, X, y: model.learn_one([1, np.nan, 3, 4], 4),
    "the target is NaN": lambda model, X, y: model.learn_one(X[0], np.nan),
    "numbers; column 2": lambda model, X, y: model.learn_one([1, 2, "3", 4], 4),
    "numbers; column 0": lambda model, X, y: model.predict_one(X[:4]),
    "one row of numbers": lambda model, X, y: model.predict_one(np.array(1.0)),
    "must be real number": lambda model, X, y: model.learn_one(X[0], None),
    "not a mapping": lambda model, X, y: model.learn_one(dict(enumerate(X[0])), 4),
    "different priors": lambda model, X, y: model.merge(fitted(X, y, prior="flat")),
    "half-life": lambda model, X, y: model.merge(fitted(X, y, half_life=9)),
    "expected 4 features, found 2": lambda model, X, y: model.merge(fitted(X[:, :2], y)),
    "different names": lambda model, X, y: model.merge(
        fitted(pd.DataFrame(X, columns=[*"abcd"]), y)
    ),
    "not fitted": lambda model, X, y: model.merge(BayesianRegressor()),
    "cannot merge a str": lambda model, X, y: model.merge("model"),
    "level is 95": lambda model, X, y: model.predict_interval(X, 95),
    "n is -1": lambda model, X, y: model.sample_coef(-1),
    "the limit is": lambda model, X, y: model.sample_y(X, 10**12),
    "random_state is -1": lambda model, X, y: model.sample_coef(1, -1),
    "random_state must be": lambda model, X, y: model.sample_coef(1, "seed"),
    "forgets": lambda model, X, y: fitted(X, y, window=50).leave_one_out(X, y),
}

BAD_PARAMETERS = {
    'prior is "lasso"': {"prior": "lasso"},
    'not prior="flat"': {"prior": "flat", "prior_precision": 1.0},
    'not prior="gaussian"': {"prior": "gaussian", "noise_prior": (1, 1)},
    "needs noise_prior": {"prior": "conjugate", "prior_precision": 1.0},
    "prior precision is -1": {"prior_precision": -1},
    "noise precision is 0": {"noise_precision": 0},
    "expected 5 prior means": {"prior_mean": [0, 0, 0, 0]},
    "prior_mean must have an entry": {"prior_mean": 0},
    "positive definite": {"prior_cov": np.ones((5, 5))},
    "prior_cov, not both": {"prior_cov": np.ones(5), "prior_precision": 1},
    "half-life is 1": {"half_life": 1},
    "window is -3": {"window": -3},
    "window, not both": {"half_life": 10, "window": 10},
    "does not go with half_life": {"robust": True, "half_life": 10},
    "varying_noise must be": {"varying_noise": "~ x"},
    "fit_intercept": {"fit_intercept": "no"},
}


def assert_refused(model, message, call):
    before = pickle.dumps(model)
    with pytest.raises((ValueError, TypeError), match=message):
        call()
    assert pickle.dumps(model) == before


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
@pytest.mark.parametrize("message", BAD_ROWS)
def test_bad_rows(data, method, message):
    arguments = BAD_ROWS[message](*data)
    for model in (BayesianRegressor(), fitted(*data), fitted(*data).set_params(prior="flat")):
        learn = getattr(model, method)
        assert_refused(model, message, lambda learn=learn: learn(*arguments))


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_calls(data, message):
    model = fitted(*data)
    assert_refused(model, message, lambda: BAD_CALLS[message](model, *data))


@pytest.mark.parametrize("message", BAD_PARAMETERS)
def test_bad_parameters(data, message):
    X, y = data
    model = fitted(X, y).set_params(**BAD_PARAMETERS[message])
    assert_refused(model, message, lambda: model.fit(X, y))
    assert_refused(model, message, lambda: model.merge(fitted(X, y)))
    assert_refused(model, message, lambda: model.learn_one(X[0], y[0]))


def test_flat_holds_a_dependent_column_at_zero(data):
    frame = pd.DataFrame(data[0], columns=[*"abcd"]).eval("e = a + 2 * c")
    model = BayesianRegressor("flat").fit(frame, data[1])
    assert list(model.support_) == [True, True, True, True, False]
    assert model.coef_ == pytest.approx([*BayesianRegressor("flat").fit(*data).coef_, 0])


def test_a_damaged_pickle_is_refused(data):
    with pytest.raises(ValueError, match="cannot read the pickled model"):
        pickle.loads(pickle.dumps(fitted(*data)).replace(b"summary", b"summery"))
