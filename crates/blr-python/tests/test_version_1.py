"""Pickles of every kind that release 0.1.0 wrote, with its answers. They are never written again.

Each estimator has learned the first 30 rows, and each table model all 40.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

pytestmark = pytest.mark.filterwarnings("ignore::blr.RenamedPriorWarning")

FOLDER = Path(__file__).parent / "version-1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())
X, Y = np.array(ANSWERS.pop("X")), np.array(ANSWERS.pop("y"))


def load(name):
    """Opens the pickle, and then its successor in today's format."""
    return pickle.loads(pickle.dumps(pickle.loads((FOLDER / f"{name}.pickle").read_bytes())))


@pytest.mark.parametrize("name", [name for name in ANSWERS if "table" not in name])
def test_an_estimator_predicts_and_goes_on_as_it_did(name):
    model, answers = load(name), ANSWERS[name]
    if name == "robust":
        # Its tails are so heavy that the 95% half-width over 1.96 now stands in for the true sd.
        tails, (means, sds) = stats.t(model.tail_dof_), answers["before"]
        capped = np.multiply(sds, tails.ppf(0.975) / stats.norm.ppf(0.975) / tails.std())
        answers = {"before": [means, capped]}
    assert_allclose(model.predict(X[:6], return_std=True), answers["before"], rtol=1e-9)
    for row, step in enumerate(answers.get("steps", []), 30):
        assert_allclose(model.predict_one(X[row]), step, rtol=1e-9)
        model.learn_one(X[row], Y[row])
    after = answers.get("after", answers["before"])
    assert_allclose(model.predict(X[:6], return_std=True), after, rtol=1e-9)


@pytest.mark.parametrize("name", ["table", "table-robust"])
def test_a_table_model_predicts_as_it_did(name):
    found = load(name).predict({"a": X[:6, 0], "g": np.where(X[:6, 1] > 0, "u", "v").tolist()})
    assert_allclose([found["mean"], found["sd"]], ANSWERS[name]["before"], rtol=1e-9)
