"""One estimator in several threads, and in forked processes."""

import multiprocessing
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from blr import BayesianRegressor

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def large(rng):
    X = rng.normal(size=(60_000, 20))
    return X, X.sum(axis=1) + rng.normal(size=len(X))


def in_a_fork(job):
    """Return what `job` returns in a forked process, and fail if that hangs."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(job()))
    child.start()
    sender.close()
    try:
        assert receiver.poll(120), "the forked process hangs"
        return receiver.recv()
    finally:
        child.kill()
        child.join()


def test_threads_that_learn_at_once_lose_no_rows(large):
    X, y = large
    model, start = BayesianRegressor(), threading.Barrier(6)

    def learn(share):
        start.wait()
        for rows in np.split(np.arange(share, len(X), 6), 5):
            model.partial_fit(X[rows[:1000]], y[rows[:1000]])
            model.merge(BayesianRegressor().fit(X[rows[1000:-50]], y[rows[1000:-50]]))
            for row in rows[-50:]:
                model.predict_one(X[row])
                model.learn_one(X[row], y[row])
            assert model.score(X[:500], y[:500]) > 0.9

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(learn, range(6)))
    assert model.n_samples_seen_ == len(X)
    assert_allclose(model.coef_, BayesianRegressor().fit(X, y).coef_, rtol=1e-10)


def test_a_large_fit_lets_other_threads_run(large):
    model, interval, fits = BayesianRegressor().fit(*large), sys.getswitchinterval(), []

    def fit_until_interrupted():
        while len(fits) < 200 and "interrupted" not in fits:
            fits.append(model.fit(*large))

    # With switches put off, this thread gets its turn only when the fit gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=fit_until_interrupted)
        thread.start()
        fits.append("interrupted")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert len(fits) < 200


@needs_fork
def test_a_child_and_its_child_work_after_the_parent_used_its_threads(large):
    X, y = large

    def work():
        wide, windowed = BayesianRegressor(), BayesianRegressor(window=30_000).fit(X, y)
        for x, target in zip(X.reshape(-1, 160)[:200], y, strict=False):
            wide.learn_one(x, target)
        rows = [*wide.predict_one(np.ones(160)), *windowed.predict_one(X[0])]
        return [*rows, *BayesianRegressor().fit(X, y).predict(X, return_std=True)[1]]

    expected = work()
    for result in in_a_fork(lambda: (work(), in_a_fork(work))):
        assert_array_equal(result, expected)


@needs_fork
def test_a_child_can_use_an_estimator_that_another_thread_was_changing(large):
    model, done = BayesianRegressor().fit(*large), threading.Event()

    def keep_learning():
        while not done.is_set():
            model.partial_fit(*large)

    thread = threading.Thread(target=keep_learning)
    thread.start()
    try:
        for _ in range(5):
            time.sleep(0.005)
            assert in_a_fork(lambda: model.partial_fit(*large).n_samples_seen_) % 60_000 == 0
    finally:
        done.set()
        thread.join()
