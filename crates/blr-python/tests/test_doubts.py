"""Tables that would mislead a fit. They are those of the command's tests."""

from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import blr
from blr import BayesianRegressor

CASES = Path(__file__).parents[2] / "blr-cli/tests/command/cases"


def test_the_scale_is_no_smaller_than_the_rounding():
    ticks = pd.read_csv(CASES / "robust-ticks.csv")
    model = BayesianRegressor(robust=True).fit(ticks[["x"]], ticks.y)
    assert_allclose([model.intercept_, *model.coef_], [-2, 3], rtol=0.05)
    assert model.noise_sd_ > 0.288


@pytest.mark.parametrize("settings", [{"robust": True}, {"noise": "~ g"}])
def test_a_target_of_mostly_one_value_is_refused(settings):
    with pytest.raises(ValueError, match="same value"):
        blr.fit("y ~ g", CASES / "promo.csv", **settings)


def test_a_wild_input_is_named():
    path = CASES / "wild-input.csv"
    for data, place in [(path, "line 2"), (pd.read_csv(path), "row 1")]:
        with pytest.warns(blr.FitWarning, match=f"{place}: `x` is 9999.*missing="):
            model = blr.fit("y ~ x", data)
        assert place in model.check(data)["findings"][0]


def test_a_prior_that_holds_the_intercept_says_how_to_free_it():
    rows = pd.read_csv(CASES / "ridge-intercept.csv")
    advice = 'conflicts with the rows.*prior="ridge"'
    with pytest.warns(blr.FitWarning, match=advice):
        blr.fit("y ~ x", rows, prior_precision=10)
    with pytest.warns(blr.FitWarning, match=advice):
        BayesianRegressor(prior_precision=10).fit(rows[["x"]], rows.y)
    for settings in [{"prior": "ridge"}, {"prior_cov": [1e6, 10]}]:
        freed = BayesianRegressor(**settings).fit(rows[["x"]], rows.y)
        assert_allclose([freed.intercept_, *freed.coef_], [80, 3], rtol=0.1)
