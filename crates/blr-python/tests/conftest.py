"""Data that the tests share."""

import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(20)


@pytest.fixture
def data(rng):
    """120 rows of 4 columns on different scales, of which the third has no effect."""
    X = rng.normal(size=(120, 4)) * [1, 5, 0.5, 2] + [0, 10, -1, 3]
    return X, 2 + X @ [1.5, -0.4, 0, 0.7] + rng.normal(size=120)
