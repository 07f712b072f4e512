"""The estimator's numbers, against other libraries and closed forms."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from river.linear_model import BayesianLinearRegression
from scipy import stats
from sklearn.linear_model import BayesianRidge

from blr import BayesianRegressor


def test_reproduces_river_row_by_row(data):
    ours = BayesianRegressor(prior_precision=2.0, noise_precision=25.0, fit_intercept=False)
    theirs = BayesianLinearRegression(alpha=2.0, beta=25.0)
    for x, y in zip(*data, strict=True):
        named = dict(enumerate(x))
        expected = theirs.predict_dist_one(named)
        assert_allclose(ours.predict_one(x), (expected.mu, expected.sigma), rtol=1e-9)
        ours.learn_one(x, y)
        theirs.learn_one(named, y)


@pytest.mark.parametrize("weighted", [False, True])
def test_flat_reproduces_statsmodels(data, rng, weighted):
    X, y = data
    new = rng.normal(size=(7, 4)) * 4
    precision, new_precision = (rng.uniform(0.2, 5, n) if weighted else 1.0 for n in (120, 7))
    ours = BayesianRegressor("flat").fit(X, y, precision=precision)
    theirs = sm.WLS(y, sm.add_constant(X), weights=precision).fit()
    expected = theirs.get_prediction(sm.add_constant(new), weights=new_precision)
    for noise in (True, False):
        interval = ours.predict_interval(new, 0.9, precision=new_precision, with_noise=noise)
        assert_allclose(interval, expected.conf_int(obs=noise, alpha=0.1).T, rtol=1e-9)
    assert_allclose([ours.intercept_, *ours.coef_], theirs.params, rtol=1e-9)
    assert_allclose(ours.coef_interval(with_intercept=True), theirs.conf_int().T, rtol=1e-9)
    assert_allclose(ours.coef_interval(), theirs.conf_int()[1:].T, rtol=1e-9)
    assert (ours.dof_, ours.log_evidence_) == (115, None)

    # A Student-t's variance is its squared scale times dof / (dof - 2).
    widening = 115 / 113
    assert_allclose(ours.joint_cov_, theirs.cov_params() * widening, rtol=1e-9)
    assert_array_equal(ours.coef_cov_, ours.joint_cov_[1:, 1:])
    assert_allclose([ours.intercept_sd_, *ours.coef_sd_], theirs.bse * widening**0.5, rtol=1e-9)
    curve_sd = ours.predict(new, return_std=True, with_noise=False)[1]
    assert_allclose(curve_sd, expected.se_mean * widening**0.5, rtol=1e-9)
    sd = ours.predict(new, return_std=True, precision=new_precision)[1]
    assert_allclose(sd, expected.se_obs * widening**0.5, rtol=1e-9)


def test_tuned_gaussian_reproduces_bayesian_ridge(data):
    no_hyperprior = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 0.0)
    theirs = BayesianRidge(fit_intercept=False, tol=1e-13, **no_hyperprior).fit(*data)
    ours = BayesianRegressor("gaussian", fit_intercept=False).fit(*data)
    assert_allclose(ours.coef_, theirs.coef_, rtol=1e-7)
    assert_allclose(ours.coef_cov_, theirs.sigma_, rtol=1e-7)
    assert_allclose(ours.noise_sd_**-2, theirs.alpha_, rtol=1e-7)


@pytest.mark.parametrize("diagonal", [False, True])
def test_a_stated_prior_gives_the_textbook_posterior_and_evidence(data, rng, diagonal):
    X, y = data
    root, mean, design = rng.normal(size=(5, 9)), rng.normal(size=5), sm.add_constant(X)
    cov = np.diag(np.diag(root @ root.T)) if diagonal else root @ root.T
    stated = {"prior_mean": mean, "prior_cov": np.diag(cov) if diagonal else cov}

    known = BayesianRegressor(**stated, noise_precision=4.0).fit(X, y)
    expected = np.linalg.inv(np.linalg.inv(cov) + 4 * design.T @ design)
    assert_allclose(known.joint_cov_, expected, rtol=1e-9)
    centre = expected @ (np.linalg.solve(cov, mean) + 4 * design.T @ y)
    assert_allclose([known.intercept_, *known.coef_], centre, rtol=1e-9)
    marginal = stats.multivariate_normal(design @ mean, np.eye(120) / 4 + design @ cov @ design.T)
    assert_allclose(known.log_evidence_, marginal.logpdf(y), rtol=1e-9)

    learned = BayesianRegressor("conjugate", **stated, noise_prior=(3.0, 2.0)).fit(X, y)
    shape = 2 / 3 * (np.eye(120) + design @ cov @ design.T)
    marginal = stats.multivariate_t(design @ mean, shape, df=6)
    assert_allclose(learned.log_evidence_, marginal.logpdf(y), rtol=1e-9)


def test_leave_one_out_equals_refitting(data):
    X, y = (part[:30] for part in data)
    left_out = BayesianRegressor("flat").fit(X, y).leave_one_out(X, y, level=0.8)
    design, densities = sm.add_constant(X), []
    for row in range(30):
        rest = sm.OLS(np.delete(y, row), np.delete(design, row, 0)).fit()
        at = rest.get_prediction(design[row])
        expected = [*at.predicted_mean, *at.conf_int(obs=True, alpha=0.2)[0]]
        assert_allclose([left_out.mean[row], left_out.lower[row], left_out.upper[row]], expected)
        densities.append(stats.t.logpdf(y[row], 24, at.predicted_mean[0], at.se_obs[0]))
    assert_allclose(left_out.leverage, sm.OLS(y, design).fit().get_influence().hat_matrix_diag)
    assert_allclose(left_out.log_density, np.mean(densities))
    assert_allclose(left_out.rmse, np.sqrt(np.mean((y - left_out.mean) ** 2)))
    assert left_out.coverage == np.mean((left_out.lower < y) & (y < left_out.upper))


def test_ard_holds_useless_columns_at_zero(rng):
    X = rng.normal(size=(200, 12))
    model = BayesianRegressor("ard").fit(X, 3 * X[:, 1] - 2 * X[:, 7] + rng.normal(size=200))
    assert_array_equal(np.flatnonzero(model.support_), [1, 7])
    assert_array_equal(np.flatnonzero(model.coef_), [1, 7])
    assert_array_equal(model.coef_cov_ != 0, np.outer(model.support_, model.support_))


def test_two_rows_give_infinite_covariances_and_finite_sds(data):
    X, y = data
    model = BayesianRegressor().fit(X[:2], y[:2])
    assert np.isposinf(np.diag(model.coef_cov_)).all()
    assert not np.isnan(model.joint_cov_).any()
    (mean, sd), (_, upper) = model.predict(X, return_std=True), model.predict_interval(X)
    assert np.isfinite(upper).all()
    assert_allclose(sd, (upper - mean) / stats.norm.ppf(0.975))


def test_draws_have_the_posterior_s_moments(data):
    X, y = data
    model, n = BayesianRegressor().fit(X, y), 40_000
    draws = model.sample_coef(n, 1, with_intercept=True)
    assert_array_equal(model.sample_coef(n, 1), draws[:, 1:])
    errors = draws - [model.intercept_, *model.coef_]
    whitened = np.linalg.solve(np.linalg.cholesky(model.joint_cov_), errors.T)
    assert_allclose(whitened @ whitened.T / n, np.eye(5), atol=0.03)
    curves = model.sample_y(X[:3], n, 1, with_noise=False)
    assert_allclose(curves, draws[:, 0] + X[:3] @ draws[:, 1:].T, atol=1e-12)
    sd = model.predict(X[:3], return_std=True, precision=[1, 4, 0.25])[1]
    assert_allclose(model.sample_y(X[:3], n, 2, precision=[1, 4, 0.25]).std(1), sd, rtol=0.02)


@pytest.mark.parametrize("generator", [np.random.default_rng, np.random.RandomState])
def test_a_generator_repeats_with_its_seed_and_moves_on(data, generator):
    model, source = BayesianRegressor().fit(*data), generator(3)
    first = model.sample_coef(2, source)
    assert_array_equal(model.sample_coef(2, generator(3)), first)
    assert not np.array_equal(model.sample_coef(2, source), first)
    assert not np.array_equal(model.sample_coef(2), model.sample_coef(2))
