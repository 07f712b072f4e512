"""Data that the tests share."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(20)


@pytest.fixture
def data(rng):
    """120 rows of 4 columns on different scales, of which the third has no effect."""
    X = rng.normal(size=(120, 4)) * [1, 5, 0.5, 2] + [0, 10, -1, 3]
    return X, 2 + X @ [1.5, -0.4, 0, 0.7] + rng.normal(size=120)


@pytest.fixture
def frame(rng):
    """300 rows of two numbers, three categories and a target."""
    x, dose, kind = rng.normal(size=300), rng.uniform(0.5, 4, 300), rng.choice([*"abc"], 300)
    y = 1 + x * (1 + (kind == "b")) - 2 * (kind == "c") + np.log(dose) + rng.normal(0, 0.5, 300)
    return pd.DataFrame({"x": x, "dose": dose, "kind": kind, "y": y})
