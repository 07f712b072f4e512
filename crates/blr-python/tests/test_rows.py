"""However the rows arrive, the model is the same."""

import array
import math
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from blr import BayesianRegressor


def assert_same_fit(model, expected):
    for name in ("coef_", "intercept_", "joint_cov_", "noise_sd_", "dof_"):
        assert_allclose(getattr(model, name), getattr(expected, name), rtol=1e-8, err_msg=name)


def unaligned(X):
    records = np.zeros(len(X), [("flag", "i1"), ("values", "f8", X.shape[1:])])
    records["values"] = X
    return records["values"]


def with_split_entries(X):
    halves = sparse.csr_array(X / 2)
    parts = (np.repeat(halves.data, 2), np.repeat(halves.indices, 2), halves.indptr * 2)
    return sparse.csr_array(parts, shape=X.shape)


IN_PLACE = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "part of wider rows": lambda X: np.hstack([X, X])[:, : X.shape[1]],
    "part of longer columns": lambda X: np.asfortranarray(np.vstack([X, X]))[: len(X)],
    "every other column": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "rows backwards": lambda X: X[::-1].copy()[::-1],
    "both backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "float32": lambda X: X.astype(np.float32),
    "frame": pd.DataFrame,
}
CONVERTED = {
    "lists": np.ndarray.tolist,
    "integers": lambda X: X.astype(np.int16),
    "objects": lambda X: X.astype(object),
    "big-endian": lambda X: X.astype(">f8"),
    "unaligned": unaligned,
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_array,
    "coo of integers": lambda X: sparse.coo_array(X.astype(int)),
    "repeated sparse entries": with_split_entries,
}


@pytest.fixture
def whole_numbers(rng):
    X = rng.integers(-3, 4, (20_000, 6)).astype(float)
    return X, X @ np.arange(6) + rng.normal(size=len(X))


@pytest.mark.parametrize("form", IN_PLACE | CONVERTED)
def test_every_form_of_matrix_gives_the_same_bits(whole_numbers, form):
    X, y = whole_numbers
    given, expected = (IN_PLACE | CONVERTED)[form](X), BayesianRegressor().fit(X, y)
    model = BayesianRegressor().fit(given, y)
    assert_array_equal(model.coef_, expected.coef_)
    assert_array_equal(model.predict(given, return_std=True), expected.predict(X, return_std=True))


@pytest.mark.parametrize("form", IN_PLACE)
def test_floats_are_read_without_a_copy(whole_numbers, form):
    X, y = whole_numbers
    given, model = IN_PLACE[form](X), BayesianRegressor()
    model.fit(given, y)
    tracemalloc.start()
    model.fit(given, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size


@pytest.mark.parametrize("form", [list, pd.Series, unaligned, lambda y: np.repeat(y, 2)[::2]])
def test_every_form_of_vector_gives_the_same_bits(data, form):
    X, y = data
    model = BayesianRegressor().fit(X, form(y), form(y**2), form(abs(y)))
    assert_array_equal(model.coef_, BayesianRegressor().fit(X, y, y**2, abs(y)).coef_)


@pytest.mark.parametrize(
    "form",
    [
        list,
        tuple,
        pd.Series,
        unaligned,
        lambda x: array.array("d", x),
        lambda x: x.astype(np.float32),
        lambda x: x.astype(">f8"),
        lambda x: [int(value) for value in x],
        lambda x: np.repeat(x, 2)[::2],
        lambda x: x[::-1].copy()[::-1],
    ],
)
def test_every_form_of_row_gives_the_same_bits(whole_numbers, form):
    model, expected = BayesianRegressor(), BayesianRegressor()
    for x, y in zip(*(part[:20] for part in whole_numbers), strict=True):
        assert model.predict_one(form(x)) == expected.predict_one(x)
        model.learn_one(form(x), y)
        expected.learn_one(x, y)


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_named_rows_are_matched_by_name(data, form):
    model = BayesianRegressor()
    for index, (x, y) in enumerate(zip(*data, strict=True)):
        items = list(zip("abcd", x, strict=True))
        model.learn_one(form(dict(items[::-1] if index % 2 else items)), y)
    assert list(model.feature_names_in_) == ["a", "b", "c", "d"]
    assert_same_fit(model, BayesianRegressor().fit(*data))
    with pytest.raises(ValueError, match=r"missing: \['d'\], unknown: \['e'\]"):
        model.predict_one(form({"a": 1, "b": 2, "c": 3, "e": 4}))


@pytest.mark.parametrize("prior", ["auto", "ard", "flat", "gaussian"])
def test_blocks_rows_and_shards_equal_one_fit(data, rng, prior):
    columns = (*data, rng.integers(0, 4, 120), rng.uniform(0.5, 2, 120))
    in_blocks, by_row, merged = (BayesianRegressor(prior) for _ in range(3))
    for rows in np.split(np.arange(120), [1, 1, 50, 53]):
        block = [column[rows] for column in columns]
        assert in_blocks.partial_fit(*block) is in_blocks
        assert merged.merge(BayesianRegressor(prior).partial_fit(*block)) is merged
    for row in zip(*columns, strict=True):
        by_row.learn_one(*row)
    for model in (in_blocks, by_row, merged):
        assert_same_fit(model, BayesianRegressor(prior).fit(*columns))


def test_sample_weights_repeat_rows_and_precisions_are_relative(data):
    X, y = data
    twice = BayesianRegressor().fit(np.vstack([X, X]), np.tile(y, 2))
    counted = BayesianRegressor().fit(X, y, sample_weight=2)
    assert_same_fit(counted, twice)
    assert_allclose(counted.log_evidence_, twice.log_evidence_)
    once = BayesianRegressor().fit(X, y)
    assert_same_fit(BayesianRegressor().fit(X, y, precision=1 / 120), once)
    assert_same_fit(once.merge(once), twice)


def test_a_half_life_fades_the_counts_and_a_window_drops_rows(data):
    X, y = data
    faded = BayesianRegressor("flat").fit(X, y, sample_weight=2 ** (-np.arange(120)[::-1] / 20))
    last = BayesianRegressor("flat").fit(X[-30:], y[-30:])
    for forgetting, expected in (({"half_life": 20}, faded), ({"window": 30}, last)):
        assert_same_fit(BayesianRegressor("flat", **forgetting).fit(X, y), expected)
        by_row = BayesianRegressor("flat", **forgetting)
        for row in zip(X, y, strict=True):
            by_row.learn_one(*row)
        assert_same_fit(by_row, expected)


def test_predict_one_knows_nothing_until_there_are_enough_rows(data):
    X, y = data
    model = BayesianRegressor()
    assert model.predict_one(X[0]) == (0.0, math.inf)
    assert not hasattr(model, "n_features_in_")
    model.learn_one(X[0], y[0])
    assert model.predict_one(X[1]) == (0.0, math.inf)
    with pytest.raises(ValueError, match="at least 2 rows"):
        model.predict(X)
    model.partial_fit(X[1:], y[1:])
    expected = model.predict(X[:1], return_std=True, precision=3)
    assert_allclose(model.predict_one(X[0], precision=3), np.ravel(expected))
