"""The default prior as Python's users meet it."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

import blr

HERE = Path(__file__).parent
COMMAND_TESTS = HERE.parents[1] / "blr-cli/tests/command"


def test_ample_rows_give_least_squares(frame, data):
    summary = blr.fit("y ~ x * kind + dose", frame).summary()
    peer = smf.ols("y ~ x * kind + dose", frame).fit()
    for each in summary["coefficients"]:
        name = each["name"].replace("(intercept)", "Intercept").replace("[", "[T.")
        expected = [peer.params[name], *peer.conf_int().loc[name], 0, peer.df_resid]
        found = [each[key] for key in ("mean", "lower", "upper", "prior_share", "dof")]
        assert_allclose(found, expected, rtol=1e-9)
    assert_allclose(summary["r_squared"], peer.rsquared, rtol=1e-9)
    assert [(each["name"], each["columns"], each["edf"]) for each in summary["terms"]] == [
        ("x", 1, 1),
        ("kind", 2, 2),
        ("dose", 1, 1),
        ("x:kind", 2, 2),
    ]

    X, y = data
    model, peer = blr.BayesianRegressor().fit(X, y), sm.OLS(y, sm.add_constant(X)).fit()
    assert_allclose(model.coef_interval(with_intercept=True), peer.conf_int().T, rtol=1e-9)
    assert_allclose(model.r_squared_, peer.rsquared, rtol=1e-9)
    assert not model.prior_share_.any()


def test_the_prior_decides_coefficients_that_outnumber_the_rows(rng):
    X, y = rng.normal(size=(10, 30)), rng.normal(size=10)
    model = blr.BayesianRegressor().fit(X, y)
    assert model.prior_share_.shape == (30,)
    assert (model.prior_share_ > 0.99).all()
    assert_allclose(model.r_squared_, model.score(X, y), rtol=1e-9)


@pytest.mark.parametrize("rows", [3, 4, 5])
def test_an_imputer_draws_from_few_rows(rows):
    table = np.array([[0, 10.0], [2, 20.5], [4, 30.0], [6, 39.8], [8, 50.1]])[:rows]
    gappy = np.vstack([table, [3, np.nan]])
    imputer = IterativeImputer(blr.BayesianRegressor(), sample_posterior=True, random_state=0)
    assert abs(imputer.fit_transform(gappy)[-1, 1] - 25) < 15


def test_a_new_level_is_widened_or_refused(frame, tmp_path):
    model, new = blr.fit("y ~ x + kind", frame), frame[:4].assign(kind=["a", "b", "c", "d"], x=0.0)
    with pytest.warns(blr.UnusualRowsWarning, match='`d` in `kind`.*new_levels="error"'):
        found = model.predict(new)
    assert_allclose(found["mean"][3], found["mean"][:3].mean())
    assert found["mean_sd"][3] > found["mean"][:3].std()
    assert "has not seen" in model.check(new, held_out=True)["notes"][0]
    for call in (
        lambda **how: model.predict(new, output=tmp_path / "out.csv", **how),
        lambda **how: model.sample_y(new, 3, **how),
        lambda **how: model.sample_y(new, 3, output=tmp_path / "out.csv", **how),
    ):
        with pytest.warns(blr.UnusualRowsWarning):
            call()
        with pytest.raises(ValueError, match="has not seen the level `d`"):
            call(new_levels="error")
    for method in (model.check, model.plot, model.report):
        with pytest.raises(ValueError, match="has not seen the level `d`"):
            method(new, held_out=True, new_levels="error")
    with pytest.raises(ValueError, match="`widen` or `error`"):
        model.predict(new, new_levels="ignore")


def test_an_update_outside_a_basis_warns():
    model = blr.fit("y ~ spline(x, 10)", COMMAND_TESTS / "cases/range1.csv")
    with pytest.warns(blr.UnusualRowsWarning, match="500 rows outside the range"):
        model.update(COMMAND_TESTS / "cases/range2.csv")


def test_an_update_changes_the_prior_with_or_without_rows(frame):
    expected = blr.fit("y ~ x + kind", frame).coef
    for model in (
        blr.fit("y ~ x + kind", frame, prior="ridge").update(prior="auto"),
        blr.fit("y ~ x + kind", frame[:99], prior="ridge").update(frame[99:], prior="auto"),
    ):
        assert model.coef == pytest.approx(expected, rel=1e-9)
    with pytest.raises(TypeError, match="needs data"):
        model.update()
    wide = blr.fit("y ~ x + dose + kind", frame[:2])
    with pytest.raises(ValueError, match="flat"):
        wide.update(frame[2:3], prior="flat")
    assert (wide.rows, wide.summary()["prior"]) == (2, "auto")


def test_a_released_auto_is_ridge_and_says_so_once(data):
    def opened(name):
        with pytest.warns(blr.RenamedPriorWarning, match='prior="auto"') as caught:
            model = pickle.loads((HERE / f"version-1/{name}.pickle").read_bytes())
        assert len(caught) == 1
        return pickle.loads(pickle.dumps(copy.deepcopy(model)))

    assert opened("table").summary()["prior"] == "ridge"
    estimator = opened("auto")
    assert estimator.prior == "ridge"
    assert estimator.prior_share_.all()
    X, y = data
    estimator.set_params(prior="auto").partial_fit(X[:, : estimator.n_features_in_], y)
    assert not estimator.prior_share_.any()
    with pytest.warns(blr.RenamedPriorWarning, match=r'update\(prior="auto"\)'):
        blr.load(COMMAND_TESTS / "version-1/auto.json")
