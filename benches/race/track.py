"""What every race needs: data, timing, memory, the machine's limits and the table of results."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
# One run of a job: the seconds that it took, and its answer.
Runner = Callable[[], tuple[float, ArrayLike]]

FOLDER = Path(os.environ["BLR_RACE_FOLDER"])
COMMAND = os.environ["BLR_COMMAND"]


def problem(rows: int, columns: int, kind: str = "plain") -> tuple[Array, Array]:
    """Returns row-major features and a target with unit noise."""
    rng = np.random.default_rng(rows + columns)
    x = rng.standard_normal((rows, columns))
    slopes = rng.standard_normal(columns)
    if kind == "ill-conditioned":
        x = 1e-6 * x + x[:, :1]
    elif kind == "dependent":
        x[:, 2] = x[:, 0] + x[:, 1]
    elif kind == "sparse":
        slopes[columns // 10 :] = 0
    return x, x @ slopes + rng.standard_normal(rows)


def normal_equations(x: Array, y: Array) -> Array:
    """The fastest thing that a user could write instead."""
    factor = scipy.linalg.cho_factor(x.T @ x, check_finite=False)
    return np.asarray(scipy.linalg.cho_solve(factor, x.T @ y, check_finite=False))


def timed(work: Callable[[], ArrayLike], per: int = 1) -> Runner:
    """Returns a runner for `work`, whose time is divided by `per`."""

    def run() -> tuple[float, ArrayLike]:
        start = time.perf_counter()
        answer = work()
        return (time.perf_counter() - start) / per, answer

    return run


def best(run: Runner, budget: float = 0.5) -> tuple[float, ArrayLike]:
    """Returns the best of as many runs as fit in `budget` seconds: at least two, unless one takes over 3 s."""
    # OpenBLAS's threads spin for a while after a call, which would slow whoever runs next.
    time.sleep(0.15)
    start = time.perf_counter()
    runs = [run()]
    while time.perf_counter() - start < (3.0 if len(runs) == 1 else budget):
        runs.append(run())
    return min(runs, key=lambda result: result[0])


def kilobytes(process: int, field: str) -> int:
    """Reads a figure of a process's memory. It is zero where the system does not tell."""
    try:
        lines = Path(f"/proc/{process}/status").read_text().splitlines()
    except OSError:
        return 0
    return next((int(line.split()[1]) for line in lines if line.startswith(field)), 0)


def extra_memory(process: int, run: Runner) -> float | None:
    """Returns the megabytes by which one run raises the peak of a running process."""
    if not kilobytes(process, "VmHWM"):
        return None
    Path(f"/proc/{process}/clear_refs").write_text("5")
    before = kilobytes(process, "VmRSS")
    run()
    return (kilobytes(process, "VmHWM") - before) / 1024


def blr(*arguments: object) -> bytes:
    """Runs the command and returns what it prints."""
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, check=True).stdout


def blr_to_file(path: Path, *arguments: object) -> None:
    """Runs the command with its output in a file."""
    with path.open("wb") as out:
        subprocess.run(
            [COMMAND, *map(str, arguments)], stdout=out, stderr=subprocess.DEVNULL, check=True
        )


def peak_memory(*arguments: object) -> float | None:
    """Returns the command's peak in megabytes. It is polled, because a child's usage includes its parent's."""
    quiet = subprocess.DEVNULL
    process, peak = subprocess.Popen([COMMAND, *map(str, arguments)], stdout=quiet, stderr=quiet), 0
    while process.poll() is None:
        peak = max(peak, kilobytes(process.pid, "VmHWM"))
        time.sleep(0.0005)
    return peak / 1024 or None


class Rust:
    """The Rust library, in a process of its own."""

    def __init__(self, threads: int = 0) -> None:
        self.process = subprocess.Popen(
            [os.environ["BLR_CONTESTANT"]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "RAYON_NUM_THREADS": str(threads)},
        )

    def order(self, *words: object) -> list[float]:
        assert self.process.stdin and self.process.stdout
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        return list(json.loads(self.process.stdout.readline()))

    def load(self, x: Array, y: Array) -> None:
        paths = FOLDER / "x.f64", FOLDER / "y.f64"
        x.ravel("K").tofile(paths[0])
        y.tofile(paths[1])
        self.order("load", *paths, "C" if x.flags.c_contiguous else "F")
        for path in paths:
            path.unlink()

    def runner(self, job: str, backend: str = "faer", per: int = 1) -> Runner:
        def run() -> tuple[float, ArrayLike]:
            seconds, *answer = self.order(job, backend)
            return seconds / per, answer

        return run


@dataclass
class Machine:
    """The rates of a large matrix product and of reading memory, on all threads."""

    flops: float
    bytes: float

    def least_time(self, rows: int, columns: int) -> float:
        """Returns the time to read the rows, or to multiply them by a triangle, whichever is longer."""
        return max(8 * rows * (columns + 1) / self.bytes, rows * columns**2 / self.flops)


@cache
def machine() -> Machine:
    square, long = np.ones((2500, 2500)), np.ones(60_000_000)
    return Machine(
        flops=2 * 2500**3 / best(timed(lambda: square @ square), 1.5)[0],
        bytes=long.nbytes / best(timed(lambda: long @ long))[0],
    )


def duration(seconds: float) -> str:
    scale, unit = next((s, u) for s, u in [(1, "s"), (1e-3, "ms"), (0, "µs")] if seconds >= s)
    return f"{seconds / (scale or 1e-6):.3g} {unit}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(title: str, headings: Sequence[str]) -> None:
    print(f"\n### {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def megabytes(memory: float | None) -> str:
    return "" if memory is None else f"{memory:.0f} MB"


def agree(ours: ArrayLike, theirs: ArrayLike, tolerance: float, job: str) -> None:
    """Stops the race if two answers differ: a fast wrong answer wins nothing."""
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance, equal_nan=False, err_msg=job)
