"""A long call that gets Ctrl-C, or runs out of memory, raises and leaves its model as it was."""

import contextlib
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pyarrow as pa
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

import blr

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs timers and RLIMIT_AS")


@contextlib.contextmanager
def alarm(handler, delay=0.1):
    before = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, delay)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def press_ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


def assert_interrupted(call, *models, delay=0.1):
    before, start = pickle.dumps(models), time.process_time()
    with pytest.raises(KeyboardInterrupt), alarm(press_ctrl_c, delay):
        call()
    # A call that ran to its end would raise too. Processor time, which a busy machine does not
    # stretch, shows that the work was left undone.
    assert time.process_time() - start < 1 + 2 * delay * os.cpu_count()
    assert pickle.dumps(models) == before


@pytest.fixture
def endless(rng):
    """Four million rows of 500 columns that overlap in memory, and a model of a few of them."""
    X = sliding_window_view(rng.normal(size=4_000_499), 500)
    y = rng.normal(size=len(X))
    return blr.BayesianRegressor().fit(X[:600], y[:600]), X, y


ESTIMATOR_CALLS = {
    "fit": lambda model, X, y: model.fit(X, y),
    "partial_fit": lambda model, X, y: model.partial_fit(X, y),
    "robust": lambda model, X, y: blr.BayesianRegressor(robust=True).fit(X[:, :60], y),
    "predict": lambda model, X, y: model.predict_interval(X),
    "leave_one_out": lambda model, X, y: model.leave_one_out(X, y),
    "sample_coef": lambda model, X, y: model.sample_coef(400_000),
    "sample_y": lambda model, X, y: model.sample_y(X, 8),
    "wide": lambda model, X, y: model.fit(sliding_window_view(X[:7999, 0], 4000), y[:4000]),
}


@pytest.mark.parametrize("name", ESTIMATOR_CALLS)
def test_ctrl_c_stops_the_estimator(endless, name):
    model, X, _ = endless
    assert_interrupted(lambda: ESTIMATOR_CALLS[name](*endless), model)
    assert np.isfinite(model.predict(X[:5000], return_std=True)).all()


def test_ctrl_c_stops_a_wide_tuning_which_can_then_be_done_again(rng):
    X, y = rng.normal(size=(2000, 1500)), rng.normal(size=2000)
    model = blr.BayesianRegressor().partial_fit(X, y)
    assert_interrupted(lambda: model.predict_one(X[0]), model, delay=0.01)
    assert_interrupted(lambda: model.coef_, model, delay=0.01)
    assert_array_equal(model.coef_, blr.BayesianRegressor().fit(X, y).coef_)


TABLE_CALLS = {
    "fit": lambda model, files: blr.fit(model.formula, files),
    "compare": lambda model, files: blr.compare([model.formula, "y ~ x"], files),
    "update": lambda model, files: model.update(files),
    "predict": lambda model, files: model.predict(files),
    "sample_y": lambda model, files: model.sample_y(files, 2),
    "check": lambda model, files: model.check(files, held_out=True),
    "report": lambda model, files: model.report(files, held_out=True),
}


@pytest.mark.parametrize("name", TABLE_CALLS)
def test_ctrl_c_stops_a_table_model_in_a_long_file(frame, tmp_path, name):
    header, rows = frame.to_csv(index=False).split("\n", 1)
    (tmp_path / "long.csv").write_text(f"{header}\n{rows * 3000}")
    model = blr.fit("y ~ spline(x, 30) * kind", frame)
    assert_interrupted(lambda: TABLE_CALLS[name](model, [tmp_path / "long.csv"] * 30), model)


def test_ctrl_c_stops_a_wait_for_a_pipe_or_an_endless_stream(frame, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "pipe", "rb+", buffering=0):
        assert_interrupted(lambda: blr.fit("y ~ x", tmp_path / "pipe"))
    batch = pa.record_batch(frame)
    batches = (time.sleep(0.01) or batch for _ in itertools.count())
    stream = pa.RecordBatchReader.from_batches(batch.schema, batches)
    assert_interrupted(lambda: blr.fit("y ~ x", stream))


def test_a_handler_that_returns_lets_the_call_go_on_and_may_use_blr(endless, frame):
    _, X, y = endless
    expected, seen = blr.BayesianRegressor().fit(X[:60_000], y[:60_000]), []
    with alarm(lambda *_: seen.append(blr.fit("y ~ x", frame).rows), 0.01):
        model = blr.BayesianRegressor().fit(X[:60_000], y[:60_000])
    assert seen == [300]
    assert_array_equal(model.coef_, expected.coef_)


def test_ctrl_c_leaves_the_work_of_other_threads_alone(endless):
    model, X, y = endless
    other = blr.BayesianRegressor()
    thread = threading.Thread(target=other.fit, args=(X[:100_000], y[:100_000]))
    thread.start()
    with pytest.raises(KeyboardInterrupt), alarm(press_ctrl_c):
        model.fit(X, y)
    thread.join()
    assert other.n_samples_seen_ == 100_000


@pytest.mark.parametrize(("rows", "columns"), [(1700, 1600), (3400, 2500)])
def test_algebra_that_is_cut_into_steps_gives_least_squares(rng, rows, columns):
    X = rng.normal(size=(rows, columns))
    y = X[:, 0] + rng.normal(size=rows)
    model = blr.BayesianRegressor("flat", fit_intercept=False, noise_precision=1.0).fit(X, y)
    covariance = np.linalg.inv(X.T @ X)
    assert_allclose(model.coef_, covariance @ (X.T @ y), rtol=0, atol=1e-9)
    assert_allclose(model.coef_cov_, covariance, rtol=0, atol=1e-10)
    sds = model.predict(X[:400], return_std=True, with_noise=False)[1]
    assert_allclose(sds**2, (X[:400] @ covariance * X[:400]).sum(axis=1), rtol=1e-9)


# Gives each call more and more memory until it succeeds.
SQUEEZE = """
import copy, pickle, resource
import numpy as np, pyarrow as pa, blr
from blr import BayesianRegressor as Regressor

rng = np.random.default_rng(0)
tall, wide = rng.normal(size=(3_000_000, 3)), rng.normal(size=(40, 2000))
X, y = tall[:, :2], tall[:, 2]
table = pa.table({"x": y, "y": X[:, 0]})
levels = pa.table({"g": [f"g{row % 1500}" for row in range(3000)], "y": y[:3000]})
model, formula = Regressor().fit(X, y), blr.fit("y ~ x", table)
broad = Regressor().partial_fit(wide, y[:40])
window = Regressor(window=len(X)).fit(X[:9], y[:9])
full = Regressor(window=len(X)).fit(X, y)
calls = {
    "wide": lambda: Regressor().fit(wide, y[:40]).coef_cov_,
    "partial_fit": lambda: broad.partial_fit(wide, y[:40]),
    "pickle": lambda: pickle.loads(pickle.dumps(broad)),
    "window": lambda: window.partial_fit(X, y),
    "copy": lambda: copy.copy(full),
    "interval": lambda: model.predict_interval(X, precision=2.0),
    "leave_one_out": lambda: model.leave_one_out(X, y),
    "sample_coef": lambda: model.sample_coef(4_000_000),
    "sample_y": lambda: model.sample_y(X, 3, precision=2.0),
    "levels": lambda: blr.fit("y ~ g", levels),
    "table predict": lambda: formula.predict(table),
    "table sample": lambda: formula.sample_y(table, 4),
}
unlimited = resource.getrlimit(resource.RLIMIT_AS)
for name in calls:
    rows, refusals = (broad.n_samples_seen_, window.n_samples_seen_), 0
    while True:
        with open("/proc/self/statm") as status:
            used = int(status.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (refusals**2 << 22), unlimited[1]))
        try:
            calls[name]()
            break
        except MemoryError:
            refusals += 1
        finally:
            resource.setrlimit(resource.RLIMIT_AS, unlimited)
        assert (broad.n_samples_seen_, window.n_samples_seen_) == rows
        model.predict(X[:1])
    print(name, refusals, flush=True)
"""


def test_too_little_memory_is_a_memory_error():
    # With these, glibc keeps no freed memory in hand that the limit would not count.
    tuning = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "65536"}
    child = subprocess.run(
        [sys.executable, "-c", SQUEEZE],
        check=False,
        env=os.environ | tuning,
        capture_output=True,
        text=True,
    )
    assert child.returncode == 0, child.stdout + child.stderr
    refusals = [int(line.split()[-1]) for line in child.stdout.splitlines()]
    assert len(refusals) == 12
    assert min(refusals) > 0, child.stdout
