"""Shapes and commands that have no target, to find the worst gap and any cliff."""

from functools import partial

import numpy as np
import polars as pl
from jobs import frame
from track import (
    FOLDER,
    Rust,
    agree,
    best,
    blr,
    blr_to_file,
    duration,
    megabytes,
    normal_equations,
    peak_memory,
    problem,
    row,
    table,
    timed,
)

SHAPES = [
    *[(rows, 7) for rows in (10, 256, 257, 1_000, 3_839, 3_840, 30_000, 300_000, 10_000_000)],
    *[
        (10_000_000 // columns, columns)
        for columns in (1, 2, 3, 4, 14, 15, 33, 58, 59, 63, 127, 255)
    ],
    (300, 200),
    (1_100, 900),
    (12_000, 513),
    (8_000, 2_000),
]

FORMULAS = [
    ["y ~ ."],
    ["y ~ . - w", "--weights", "w"],
    ["y ~ .", "--prior", "ard"],
    ["y ~ x0 * group + x1"],
    ["y ~ x0 + shop"],
    ["y ~ spline(x0, 20) + poly(x1, 5)"],
    ["y ~ gauss(x0, 30) + fourier(x1, 4, period=3)"],
    ["y ~ .", "--robust"],
    ["y ~ .", "--noise", "~ x0"],
]


def shapes(rust: Rust) -> None:
    table(
        "Shapes", ["Fit", "By rows", "Against numpy", "By columns", "Against numpy", "Mean and sd"]
    )
    for rows, columns in SHAPES:
        x, y = problem(rows, columns)
        cells = []
        for laid in (x, np.asfortranarray(x)):
            rust.load(laid, y)
            seconds, answer = best(rust.runner("fit"), 0.1)
            peer, expected = best(timed(partial(normal_equations, laid, y)), 0.1)
            # The shrinkage and the intercept move a slope by a few standard errors at most.
            agree(answer, expected, 4 / np.sqrt(rows - columns), f"{rows} × {columns}")
            cells += [duration(seconds), f"{peer / seconds:.1f}×"]
        row(f"{rows:,} × {columns:,}", *cells, duration(best(rust.runner("predict"), 0.1)[0]))


def commands(_: Rust) -> None:
    sizes = (500, 1_000_000)
    table("Commands", ["Command", *(f"{rows:,} rows" for rows in sizes), "Memory"])
    for rows in sizes:
        rng = np.random.default_rng(rows)
        frame(rows, 10).with_columns(
            w=rng.uniform(0.5, 2, rows).round(3),
            group=rng.choice(list("abcde"), rows),
            shop=pl.Series(rng.integers(200, size=rows)).cast(pl.String) + "s",
        ).write_csv(FOLDER / f"{rows}.csv")
    plain = "y ~ " + " + ".join(f"x{j}" for j in range(10))
    model, other = FOLDER / "model.json", FOLDER / "other.json"
    fits = [["fit", formula, "DATA", *options] for formula, *options in FORMULAS]
    for arguments in [
        *fits,
        ["show", model],
        ["predict", model, "DATA"],
        ["update", model, "DATA", "-o", other],
        ["merge", model, other, "-o", FOLDER / "merged.json"],
        ["stream", "y ~ .", "DATA", "--half-life", "500"],
        ["stream", "y ~ .", "DATA", "--window", "1000"],
        ["sample", model, "--at", "DATA", "-n", "5"],
        ["check", model, "DATA"],
        ["compare", "DATA", "y ~ .", "y ~ x0 + x1"],
        ["plot", model, "DATA", "-o", FOLDER / "figure.svg"],
        ["report", model, "DATA", "-o", FOLDER / "report.html"],
    ]:
        times = []
        for rows in sizes:
            data = FOLDER / f"{rows}.csv"
            blr("fit", plain, data, "-o", model)
            words = [
                {"DATA": data, "y ~ .": plain, "y ~ . - w": plain}.get(word, word)
                for word in arguments
            ]
            times.append(
                best(timed(lambda w=words: blr_to_file(FOLDER / "ours.csv", *w) or 0), 0.1)[0]
            )
        shown = " ".join(
            word for word in arguments if isinstance(word, str) and word not in ("DATA", "-o")
        )
        row(f"`{shown}`", *map(duration, times), megabytes(peak_memory(*words)))
