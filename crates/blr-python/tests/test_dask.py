"""Fits on a cluster of worker processes equal the fit on one machine."""

import os
import signal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import blr


def cluster(folder, **options):
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        local_directory=str(folder),
        **options,
    )


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("workers")) as workers, Client(workers) as client:
        yield client


@pytest.fixture
def columns(rng):
    X = rng.normal(size=(3000, 5)) + [0, 1e6, 0, 0, 0]
    y = X @ [1, 2, 0, -1, 0.5] + rng.normal(size=3000)
    return X, y, rng.integers(0, 3, 3000), rng.uniform(0.5, 2, 3000)


def assert_same_fit(model, expected, rtol=1e-7):
    assert model.n_samples_seen_ == expected.n_samples_seen_
    for name in ("coef_", "intercept_", "joint_cov_", "noise_sd_"):
        assert_allclose(getattr(model, name), getattr(expected, name), rtol=rtol, err_msg=name)


@pytest.mark.parametrize("prior", ["auto", "ard", "flat"])
def test_equals_one_machine_however_the_arrays_are_cut(client, columns, prior):
    cuts = [((1, 0, 999, *[200] * 10), 2), 700, 3000, 450]
    arrays = [da.from_array(column, cut) for column, cut in zip(columns, cuts, strict=True)]
    model = blr.BayesianRegressor(prior)
    assert blr.dask.fit(model, *arrays) is model
    assert_same_fit(model, blr.BayesianRegressor(prior).fit(*columns))


def test_takes_data_frames_of_unknown_length_and_keeps_their_names(client, columns):
    frame = pd.DataFrame(columns[0], columns=[*"abcde"]).assign(y=columns[1])
    spread, frame = dd.from_pandas(frame, npartitions=5).query("a > 0"), frame.query("a > 0")
    model = blr.dask.fit(blr.BayesianRegressor(), spread[[*"abcde"]], spread["y"], 2)
    assert list(model.feature_names_in_) == [*"abcde"]
    assert_same_fit(model, blr.BayesianRegressor().fit(frame[[*"abcde"]], frame["y"], 2))


INPUTS = ["a", "b"]
SHOPS = pd.DataFrame({"key": range(12), "size": np.arange(12.0) ** 2})

# Each gives the rows of `sales`, in some order. Most leave an index that repeats, and unknown
# divisions.
REORDERINGS = {
    "set_index": lambda frame: frame.set_index("id"),
    "set_index with repeats": lambda frame: frame.set_index("key"),
    "sort_values": lambda frame: frame.sort_values("key"),
    "sort_values, renumbered": lambda frame: frame.sort_values("key").reset_index(drop=True),
    "shuffle": lambda frame: frame.shuffle("key").reset_index(drop=True),
    "shuffle, persisted": lambda frame: frame.shuffle("key").reset_index(drop=True).persist(),
    "merge": lambda frame: frame.merge(dd.from_pandas(SHOPS, 3), on="key", broadcast=False),
    "merge, filtered": lambda frame: frame.merge(dd.from_pandas(SHOPS, 3)).query("size >= 0"),
    "merge with pandas": lambda frame: frame.merge(SHOPS, on="key"),
    "groupby": lambda frame: frame.groupby("id").sum(split_out=3),
}


@pytest.fixture
def sales(rng):
    frame = pd.DataFrame(rng.normal(size=(400, 2)), columns=INPUTS)
    return frame.assign(
        y=3 + frame["a"] - 2 * frame["b"] + rng.normal(size=400),
        count=rng.integers(0, 3, 400),
        precision=rng.uniform(0.5, 2, 400),
        key=rng.integers(0, 12, 400),
        id=rng.permutation(400),
    )


def arguments(frame):
    return [frame[INPUTS], frame["y"], frame["count"], frame["precision"]]


def assert_fits(spread, local):
    model = blr.dask.fit(blr.BayesianRegressor(), *spread)
    assert_same_fit(model, blr.BayesianRegressor().fit(*local), rtol=1e-9)


@pytest.mark.parametrize("how", REORDERINGS)
def test_a_frame_keeps_its_rows_together_in_any_order(client, sales, how):
    assert_fits(arguments(REORDERINGS[how](dd.from_pandas(sales, 4))), arguments(sales))


@pytest.mark.parametrize("method", ["disk", "tasks"])
def test_other_ways_to_shuffle_and_columns_worked_out_afterwards(sales, method):
    def worked_out(frame):
        frame = frame[frame["b"] > -1]
        return frame[INPUTS] / frame[INPUTS].std(), frame[["y"]] * 2

    with dask.config.set({"dataframe.shuffle.method": method, "scheduler": "threads"}):
        X, y = worked_out(sales)
        assert_fits(worked_out(dd.from_pandas(sales, 4).set_index("key")), [X, y["y"]])


def test_parquet_files_with_many_unused_columns(client, sales, tmp_path):
    wide = sales.assign(**{f"unused{number}": sales["a"] for number in range(20)})
    for number in range(8):
        wide[number::8].to_parquet(tmp_path / f"{number}.parquet", index=False)
    frame = dd.read_parquet(tmp_path)
    assert_fits(arguments(frame), arguments(sales))
    assert_fits(arguments(frame.sort_values("key")), arguments(sales))
    apart = [dd.read_parquet(tmp_path, columns=each) for each in (INPUTS, ["y"])]
    assert_fits(apart, arguments(sales)[:2])


def test_frames_that_went_different_ways_are_paired_by_their_index(client, sales):
    frame, local = dd.from_pandas(sales, 4), arguments(sales)
    X, y, counts, _ = arguments(frame)
    assert_fits([X.shuffle("a"), y.repartition(npartitions=3), counts, local[3][::-1]], local)
    assert_fits([X.persist(), y.persist()], local[:2])
    targets = dd.from_pandas(sales[["id", "y"]][::-1], 3, sort=False).set_index("id")
    assert_fits([frame.set_index("id")[INPUTS], targets], local[:2])


def test_rows_that_cannot_be_paired_are_refused(client, sales):
    frame = dd.from_pandas(sales, 4)
    X, y = arguments(frame)[:2]
    shuffled, other = (frame.shuffle(on).reset_index(drop=True) for on in ("key", "id"))
    for cause, *spread in [
        ("repeats", shuffled[INPUTS], other["y"]),
        ("repeats", shuffled[INPUTS].persist(), shuffled["y"].persist()),
        ("only one of X and y has the index 7;", X, sales["y"].drop(7)),
        ("different indexes", X.sample(frac=1, random_state=0), y),
        ("different indexes", X[X["a"] > 0], y),
        ("not shuffled together", shuffled[INPUTS].values, shuffled["y"].values),
        ("not shuffled together", shuffled[INPUTS], y.values),
    ]:
        with pytest.raises(ValueError, match=cause):
            blr.dask.fit(blr.BayesianRegressor(), *spread)


def test_one_array_of_a_shuffled_frame_keeps_its_rows_together(client, sales):
    array = dd.from_pandas(sales, 4).shuffle("key")[[*INPUTS, "y"]].values
    assert_fits([array[:, :2], array[:, 2]], arguments(sales)[:2])


def test_runs_without_a_cluster(columns):
    X, y = columns[:2]
    model = blr.dask.fit(blr.BayesianRegressor(), da.from_array(X, 100), y, scheduler="threads")
    assert_same_fit(model, blr.BayesianRegressor().fit(X, y))


def test_refusals_name_the_cause_and_change_nothing(client, columns):
    X, y = columns[:2]
    model = blr.BayesianRegressor().fit(X, y)
    before, spread = model.coef_, da.from_array(X, (1000, 5))
    with pytest.raises(ValueError, match="in partition 2: the target is NaN in row 17"):
        blr.dask.fit(model, spread, np.where(np.arange(3000) == 2017, np.nan, y))
    with pytest.raises(ValueError, match="X has 3000 rows, but y has 2999"):
        blr.dask.fit(model, spread, y[1:])
    with pytest.raises(ValueError, match="half_life"):
        blr.dask.fit(model.set_params(half_life=100), spread, y)
    assert np.array_equal(model.coef_, before)


def test_survives_a_worker_that_is_killed_on_the_way(client, columns, tmp_path):
    X, y = columns[:2]
    started, killed = tmp_path / "started", tmp_path / "killed"

    def die_once_halfway(block):
        with started.open("a") as log:
            log.write(".")
        if started.stat().st_size > 15:
            try:
                killed.touch(exist_ok=False)
            except FileExistsError:
                return block
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return block

    spread = da.from_array(X, (100, 5)).map_blocks(die_once_halfway, meta=X[:0])
    model = blr.dask.fit(blr.BayesianRegressor(), spread, y)
    assert killed.exists()
    assert started.stat().st_size > 30
    assert_same_fit(model, blr.BayesianRegressor().fit(X, y))


@pytest.mark.slow
def test_a_hundred_million_rows_with_a_gigabyte_for_each_worker(tmp_path):
    rng, truth = da.random.default_rng(1), np.linspace(-1, 1, 10)
    X = rng.standard_normal((100_000_000, 10), chunks=(500_000, 10))
    y = 3 + X @ truth + 2 * rng.standard_normal(100_000_000, chunks=500_000)
    with cluster(tmp_path, memory_limit="1GB") as workers, Client(workers) as client:
        before = client.run(os.getpid)
        model = blr.dask.fit(blr.BayesianRegressor(), X, y)
        assert client.run(os.getpid) == before, "a worker ran out of memory"
    assert model.n_samples_seen_ == 100_000_000
    # The standard error of each coefficient is 2 / sqrt(rows).
    assert_allclose(model.coef_sd_, 2e-4, rtol=1e-3)
    assert_allclose([model.intercept_, *model.coef_], [3, *truth], rtol=0, atol=4 * 2e-4)
