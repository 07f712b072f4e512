"""The jobs that have a target, each beside its peer."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from river.linear_model import BayesianLinearRegression
from sklearn.linear_model import ARDRegression, BayesianRidge
from track import (
    FOLDER,
    Array,
    Runner,
    Rust,
    agree,
    best,
    blr,
    blr_to_file,
    duration,
    extra_memory,
    machine,
    megabytes,
    normal_equations,
    peak_memory,
    problem,
    row,
    table,
    timed,
)

import blr as package

# Rows, columns, and the targets for a fit against numpy and a prediction against BayesianRidge.
LARGE = [(2_000_000, 10, 3, 6), (500_000, 100, 2, 4), (50_000, 1_000, 1, 2)]
HEADINGS = ["Job", "Through", "blr", "Peer", "Ratio", "Target", "Memory", "Of the limit"]

# The priors differ from the peers' by a small part of a standard error.
SLOPES_TOLERANCE = 1e-3


@dataclass
class Heat:
    """One job, with the peer's time and answer."""

    job: str
    peer: str
    seconds: float
    answer: ArrayLike
    tolerance: float = SLOPES_TOLERANCE
    least_time: float | None = None

    def report(self, through: str, seconds: float, target: float, memory: float | None) -> None:
        ratio = self.seconds / seconds
        row(
            self.job,
            through,
            duration(seconds),
            f"{self.peer} {duration(self.seconds)}",
            f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.0f}×",
            f"{target:.2g}×" if target < 10 else f"{target:.0f}×",
            megabytes(memory),
            f"{self.least_time / seconds:.0%}" if self.least_time else "",
        )

    def run(self, through: str, runner: Runner, target: float, process: int | None = None) -> float:
        seconds, answer = best(runner)
        agree(answer, self.answer, self.tolerance, self.job)
        self.report(through, seconds, target, extra_memory(process, runner) if process else None)
        return seconds

    def both(self, rust: Rust, job: str, python: Runner, target: float) -> float:
        seconds = self.run("Rust", rust.runner(job), target, rust.process.pid)
        self.run("Python", python, target, os.getpid())
        return seconds


def slopes(x: Array, y: Array, **settings: object) -> Runner:
    return timed(lambda: package.BayesianRegressor(**settings).fit(x, y).coef_)


def last_prediction(model: BayesianRidge, x: Array) -> Runner:
    return timed(lambda: [column[-1] for column in model.predict(x, return_std=True)])


def large_shape(
    rust: Rust, rows: int, columns: int, fit_target: float, predict_target: float
) -> None:
    x, y = problem(rows, columns)
    shape, least = f"{rows:,} × {columns:,}", machine().least_time(rows, columns)
    wide = columns == 1_000
    for order, laid in [("by columns", np.asfortranarray(x)), ("by rows", x)]:
        rust.load(laid, y)
        # numpy's time varies the most, so it gets more runs.
        peer = best(timed(partial(normal_equations, laid, y)), 5)
        job = f"Fit {shape}, {order}" + (", fixed prior" if wide else "")
        settings = {"prior": "gaussian", "prior_precision": 1, "noise_precision": 1} if wide else {}
        heat = Heat(job, "numpy", *peer, least_time=least)
        plain = heat.both(rust, "fixed" if wide else "fit", slopes(laid, y, **settings), fit_target)

    ridge = BayesianRidge()
    peer = best(timed(lambda: ridge.fit(x, y).coef_))
    heat = Heat(f"Fit {shape}", "BayesianRidge", *peer, least_time=least)
    plain = heat.both(rust, "fit", slopes(x, y), 8 if wide else 2)

    heat = Heat(
        f"Mean and sd, {shape}", "BayesianRidge", *best(last_prediction(ridge, x)), 1e-2, least
    )
    heat.both(
        rust, "predict", last_prediction(package.BayesianRegressor().fit(x, y), x), predict_target
    )

    for kind in ["ill-conditioned", "dependent"]:
        x, y = problem(rows, columns, kind)
        rust.load(x, y)
        seconds, answer = best(rust.runner("fit"))
        # No peer gives the same slopes here, but the right ones leave the unit noise.
        agree(np.std(y - x @ np.asarray(answer)), 1.0, 0.02, kind)
        Heat(f"Fit {shape}, {kind}", "blr, plain", plain, answer).report(
            "Rust", seconds, 1 / 3, None
        )


def large(rust: Rust) -> None:
    table("Large fits and predictions", HEADINGS)
    for shape in LARGE:
        large_shape(rust, *shape)


def small(rust: Rust) -> None:
    table("Small fits, and relevance", HEADINGS)
    x, y = problem(100, 5)
    peer = best(timed(lambda: BayesianRidge().fit(x, y).coef_))
    Heat("Fit 100 × 5", "BayesianRidge", *peer, 0.05).run("Python", slopes(x, y), 10)

    x, y = problem(20_000, 200, "sparse")
    rust.load(x, y)
    peer = best(timed(lambda: ARDRegression().fit(x, y).coef_))
    Heat("`ard` on 20,000 × 200", "ARDRegression", *peer, 0.03).both(
        rust, "ard", slopes(x, y, prior="ard"), 4
    )


def river_rows(x: Array, y: Array) -> Runner:
    """river costs the same on every row, so it is timed on the first tenth."""
    count = len(y) // 10
    rows = [
        (dict(enumerate(row)), target)
        for row, target in zip(x[:count].tolist(), y.tolist(), strict=False)
    ]
    last = dict(enumerate(x[-1].tolist()))

    def work() -> ArrayLike:
        model = BayesianLinearRegression()
        for features, target in rows:
            model.predict_dist_one(features)
            model.learn_one(features, target)
        return [model.predict_one(last)]

    return timed(work, count)


def python_rows(x: Array, y: Array, half_life: float | None) -> Runner:
    rows = list(zip(x.tolist(), y.tolist(), strict=True))

    def work() -> ArrayLike:
        model = package.BayesianRegressor(half_life=half_life)
        for features, target in rows:
            mean, _ = model.predict_one(features)
            model.learn_one(features, target)
        return [mean]

    return timed(work, len(rows))


def per_row(rust: Rust) -> None:
    table("Predict, then learn one row", HEADINGS)
    for columns, rust_target, python_target in [(10, 100, 15), (128, 20, 12)]:
        x, y = problem(100_000, columns)
        rust.load(x, y)
        peer = best(river_rows(x, y))
        for job, half_life in [("stream", None), ("fading", 50.0 * columns)]:
            name = f"{columns} columns" + (f", half-life {half_life:,.0f}" if half_life else "")
            # The two remember different rows, which moves a prediction by about a tenth of the noise.
            heat = Heat(name, "river", *peer, 0.5)
            heat.run("Rust", rust.runner(job, per=len(y)), rust_target)
            heat.run("Python", python_rows(x, y, half_life), python_target)


def frame(rows: int, columns: int) -> pl.DataFrame:
    x, y = problem(rows, columns)
    return pl.from_numpy(
        np.column_stack([x, y]).round(6), [*(f"x{j}" for j in range(columns)), "y"]
    )


def fit_frame(data: pl.DataFrame) -> Array:
    values = data.to_numpy()
    return normal_equations(values[:, :-1], values[:, -1])


def fit_file(path: Path) -> ArrayLike:
    return [
        each["mean"] for each in json.loads(blr("fit", "y ~ .", path, "--json"))["coefficients"][1:]
    ]


def table_files() -> Iterator[tuple[str, Path, float]]:
    data = frame(2_000_000, 10)
    data.write_csv(FOLDER / "large.csv", float_precision=6)
    yield f"a {(FOLDER / 'large.csv').stat().st_size / 1e6:.0f} MB CSV", FOLDER / "large.csv", 2
    for codec in ("snappy", "zstd"):
        data.write_parquet(FOLDER / "large.parquet", compression=codec)
        yield f"the same in Parquet ({codec})", FOLDER / "large.parquet", 1.5
    data.write_ndjson(FOLDER / "large.jsonl")
    yield "the same in JSON Lines", FOLDER / "large.jsonl", 1


def files(_: Rust) -> None:
    table("The command line, whole process", HEADINGS)
    for name, path, target in table_files():
        read = {".csv": pl.read_csv, ".jsonl": pl.read_ndjson}.get(path.suffix, pl.read_parquet)
        heat = Heat(
            f"`fit` on {name}",
            "polars, numpy",
            *best(timed(lambda r=read, p=path: fit_frame(r(p))), 2),
        )
        seconds, answer = best(timed(partial(fit_file, path)), 2)
        agree(answer, heat.answer, heat.tolerance, heat.job)
        heat.report("`blr`", seconds, target, peak_memory("fit", "y ~ .", path))

    data, model, ours, theirs = (
        FOLDER / name for name in ["large.csv", "model.json", "ours.csv", "theirs.csv"]
    )
    blr("fit", "y ~ .", data, "-o", model)
    last = pl.read_csv(data).tail(1).to_numpy()[0, :-1] @ np.asarray(heat.answer)
    for arguments in [("predict", model, data), ("stream", "y ~ .", data)]:
        seconds = best(timed(lambda a=arguments: blr_to_file(ours, *a) or 0), 2)[0]
        written = pl.read_csv(ours, infer_schema_length=1000)
        agree(written["mean"][-1], last, 0.01, arguments[0])
        peer = best(
            timed(lambda w=written: [pl.read_csv(data).height, w.write_csv(theirs) or 0]), 2
        )
        Heat(f"`{arguments[0]}`, CSV to CSV", "polars", *peer).report(
            "`blr`", seconds, 1, peak_memory(*arguments)
        )

    frame(500, 10).write_csv(data)
    seconds = best(timed(partial(fit_file, data)))[0]
    row("`fit` on 500 rows", "`blr`", duration(seconds), "", "", "10 ms", "", "")


def backends(rust: Rust) -> None:
    names = ["faer", "nalgebra", "ndarray"]
    table(
        "Backends",
        ["Fit", "Backend", "All threads", "One thread", "Its library", "Share (target 1.3)"],
    )
    single = Rust(threads=1)
    for rows, columns, *_ in LARGE:
        x, y = problem(rows, columns)
        rust.load(x, y)
        single.load(x, y)
        expected = best(rust.runner("fit"), 0)[1]
        for name in names:
            seconds, answer = best(rust.runner("fit", name))
            agree(answer, expected, 1e-10, name)
            alone, library = (best(single.runner(job, name))[0] for job in ("fit", "library"))
            times = map(duration, (seconds, alone, library))
            row(f"{rows:,} × {columns:,}", name, *times, f"{alone / library:.2f}")

    widths, times_of = [2, 5, 10, 20, 50, 100, 200, 500], {name: list[float]() for name in names}
    for columns in widths:
        x, y = problem(20_000_000 // columns, columns)
        rust.load(x, y)
        for name in names:
            times_of[name].append(1e9 * best(rust.runner("fit", name), 0.2)[0] / x.size)
    rust.order(
        "chart",
        FOLDER / "backends.svg",
        *(" ".join(map(str, line)) for line in [widths, *times_of.values()]),
    )
    print(f"\nThe chart is {FOLDER / 'backends.svg'}.")
