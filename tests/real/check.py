"""Checks the blr command on real files: python check.py BLR FOLDER BACKEND...

The peers are pandas, told how each file is laid out, and statsmodels. blr is told nothing.
"""

import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

BLR, FOLDER = sys.argv[1], Path(sys.argv[2])
SENSORS = ["PT08.S1(CO)", "PT08.S2(NMHC)", "PT08.S3(NOx)", "PT08.S4(NO2)", "PT08.S5(O3)"]
BENZENE = "`C6H6(GT)` ~ " + " + ".join(f"`{name}`" for name in SENSORS)


def waves(column: str, period: float) -> str:
    """Returns two harmonics as statsmodels' terms."""
    angles = [f"2 * np.pi * {harmonic} * {column} / {period}" for harmonic in (1, 2)]
    return " + ".join(f"np.{wave}({angle})" for angle in angles for wave in ("sin", "cos"))


def numbered(count: int) -> dict[str, Any]:
    """Returns what pandas needs for a file with no header."""
    return {"sep": r"\s+", "comment": "#", "names": [f"V{n + 1}" for n in range(count)]}


# Each file's formula, the same for statsmodels (None for all the other columns, empty if
# it is spelled alike), and its layout.
FILES: dict[str, tuple[str, str | None, dict[str, Any]]] = {
    "AirQualityUCI.csv": (
        "`C6H6(GT)` ~ `CO(GT)` + T + AH + Date",
        "Q('C6H6(GT)') ~ Q('CO(GT)') + T + AH + Date",
        {"sep": ";", "decimal": ",", "parse_dates": ["Date"], "dayfirst": True},
    ),
    "ENB2012_data.csv": ("y1 ~ . - y2 - x4", "y1 ~ x1 + x2 + x3 + x5 + x6 + x7 + x8", {}),
    "Folds5x2_pp.csv": ("PE ~ .", None, {}),
    "Howell1.csv": ("height ~ .", None, {"sep": ";"}),
    "airfoil_self_noise.dat": ("V6 ~ .", None, numbered(6)),
    "bike_day.csv": ("cnt ~ C(season) + dteday + temp", "", {"parse_dates": ["dteday"]}),
    "co2_mm_mlo.txt": (
        "V4 ~ poly(V3, 2, raw=true) + fourier(V3, 2, period=1)",
        f"V4 ~ V3 + I(V3**2) + {waves('V3', 1)}",
        numbered(8),
    ),
    "diabetes.data": ("Y ~ .", None, {"sep": "\t"}),
    "mcycle.csv": ("accel ~ .", None, {"index_col": 0}),
    "penguins.csv": ("body_mass_g ~ species + island + sex + bill_length_mm", "", {}),
    "stackloss.csv": ("stack.loss ~ .", None, {"index_col": 0}),
    "starsCYG.csv": ("log.light ~ .", None, {"index_col": 0}),
    "winequality-red.csv": ("quality ~ .", None, {"sep": ";"}),
}


def blr(*arguments: object, stdin: str = "") -> str:
    """Runs the command, and returns what it printed."""
    done = subprocess.run(
        [BLR, *map(str, arguments)], input=stdin, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def figures(fit: dict[str, Any], key: str) -> list[float]:
    """Returns one figure of each coefficient."""
    return [coefficient[key] for coefficient in fit["coefficients"]]


def cleaned(name: str) -> pd.DataFrame:
    """Reads a file with pandas, with dates in days since 1970."""
    layout = FILES[name][2]
    frame = pd.read_csv(FOLDER / name, **layout).dropna(how="all")
    for column in layout.get("parse_dates", []):
        frame[column] = (frame[column] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return frame


def close(found: Any, expected: Any, tolerance: float) -> None:
    """Compares each value relative to its size."""
    np.testing.assert_allclose(found, expected, rtol=tolerance)


def fits_as_statsmodels(name: str) -> None:
    formula, theirs, _ = FILES[name]
    frame, target = cleaned(name), formula.split(" ~ ")[0]
    if theirs is None:
        theirs = f"Q('{target}') ~ " + " + ".join(f"Q('{c}')" for c in frame if c != target)
    peer = smf.ols(theirs or formula, frame).fit(method="qr")
    blr("fit", formula, FOLDER / name)
    fit = json.loads(blr("fit", formula, FOLDER / name, "--prior", "flat", "--json"))
    assert fit["rows"] == peer.nobs
    close(figures(fit, "mean"), peer.params, 1e-7)
    close(fit["noise_sd"], np.sqrt(peer.scale), 1e-9)


def predicts_as_statsmodels(name: str, formula: str, theirs: str, model: Path) -> None:
    blr("fit", formula, FOLDER / name, "--prior", "flat", "-o", model)
    found = pd.read_csv(io.StringIO(blr("predict", model, FOLDER / name)))
    peer = smf.ols(theirs, cleaned(name)).fit(method="qr")
    expected = peer.get_prediction().summary_frame()
    assert list(found.dropna().index) == list(peer.fittedvalues.index)
    close(
        found.dropna()[["mean", "lower", "upper", "mean_lower", "mean_upper"]],
        expected[["mean", "obs_ci_lower", "obs_ci_upper", "mean_ci_lower", "mean_ci_upper"]],
        1e-7,
    )


def heights(backend: str, model: Path) -> None:
    """The expected values here and below were computed at 60 digits."""
    run = partial(blr, "--backend", backend)
    data = FOLDER / "Howell1.csv"
    fit = json.loads(run("fit", "height ~ weight", data, "--prior", "flat", "-o", model, "--json"))
    close(figures(fit, "mean"), [75.4359057103, 1.76429657391], 1e-9)
    close(figures(fit, "scale"), [1.05173914504, 0.027298366311], 1e-9)
    close([fit["noise_sd"], fit["dof"]], [9.36311019259, 542], 1e-9)
    at_50 = pd.read_csv(io.StringIO(run("predict", model, "-", stdin="weight\n50\n"))).iloc[0]
    close(
        at_50[["mean", "lower", "upper", "mean_lower", "mean_upper"]],
        [163.650734406, 145.225243678, 182.076225134, 162.547456197, 164.754012615],
        1e-9,
    )


def adults_step_by_step(backend: str, model: Path) -> None:
    adults = cleaned("Howell1.csv").query("age >= 18")[["height", "weight"]]
    adults = (adults - adults.min()) / (adults.max() - adults.min())
    prior = ["--prior-mean", "0.13,0.75", "--prior-precision", 0.5, "--noise-precision", 35]
    stream = partial(blr, "--backend", backend, "stream", "weight ~ height", *prior)
    model.unlink(missing_ok=True)
    for rows, means, sds in [
        (1, [0.240458724193, 0.789567304189], [0.4996050401, 1.33244153491]),
        (3, [0.0592681411578, 1.25351593802], [0.127780113125, 0.576338294052]),
        (8, [0.0554702108198, 1.1606240886], [0.102667550172, 0.237283460334]),
        (20, [0.00963849723408, 1.05282745085], [0.0811778955683, 0.186811298525]),
        (352, [0.0797699013473, 0.838756579432], [0.0228908654115, 0.0495420935479]),
    ]:
        stream("--state", model, "--replay", stdin=adults[:rows].to_csv(index=False))
        fit = json.loads(blr("--backend", backend, "show", model, "--json"))
        close(figures(fit, "mean") + figures(fit, "sd"), means + sds, 1e-9)


def diabetes(backend: str) -> None:
    """The expected values come from a prototype that is good to 1e-3."""
    fit = json.loads(blr("--backend", backend, "fit", "Y ~ .", FOLDER / "diabetes.data", "--json"))
    shown = [0, 3, 9]
    close(np.take(figures(fit, "mean"), shown), [-248.790, 5.54389, 46.6525], 1e-3)
    close(np.take(figures(fit, "scale"), shown), [43.8556, 0.696185, 9.18637], 1e-3)
    close([fit["noise_sd"], fit["dof"], fit["log_evidence"]], [54.1725, 432.368, -2407.799], 1e-3)


def drifting_sensor(model: Path) -> None:
    def scores(*flags: object) -> dict[str, float]:
        model.unlink(missing_ok=True)
        data = FOLDER / "AirQualityUCI.csv"
        blr("stream", BENZENE, data, "--missing", -200, "--state", model, *flags)
        return dict(json.loads(blr("show", model, "--json"))["scores"])

    fading, keeping = scores("--half-life", 100), scores()
    gain = fading["log_density"] - keeping["log_density"]
    print(f"     a half-life of 100 covers {fading['coverage']:.1%} and gains {gain:.3f} a row")
    assert 0.93 <= fading["coverage"] <= 0.97
    assert gain >= 0.5


def noise_helps_on_the_motorcycle(model: Path) -> None:
    frame = cleaned("mcycle.csv")

    def log_density(*flags: object) -> float:
        total = 0.0
        for fold in range(10):
            is_new = np.arange(len(frame)) % 10 == fold
            old, new = (frame[rows].to_csv(index=False) for rows in (~is_new, is_new))
            blr("fit", "accel ~ spline(times, 15)", "-", "-o", model, *flags, stdin=old)
            check = json.loads(blr("check", model, "-", "--held-out", "--json", stdin=new))
            total += check["log_density"] * check["rows"]
        return total / len(frame)

    gain = log_density("--noise", "~ spline(times, 6)") - log_density()
    print(f"     varying noise gains {gain:.3f} a row")
    assert gain >= 0.2


def robust_fit(name: str, formula: str) -> dict[str, Any]:
    """Returns the JSON of a robust fit."""
    return dict(json.loads(blr("fit", formula, FOLDER / name, "--robust", "--json")))


def stack_loss_outliers() -> None:
    """The header takes line 1."""
    worst = robust_fit("stackloss.csv", "stack.loss ~ .")["distrusted"][:2]
    assert {row["line"] - 1 for row in worst} == {4, 21}, worst


def giants_mislead_the_robust_fit() -> None:
    """The docs give this as what the robust fit does not protect against."""
    assert figures(robust_fit("starsCYG.csv", "log.light ~ log.Te"), "mean")[1] < 0


def checks(model: Path) -> Iterator[tuple[str, Callable[[], None]]]:
    """Lists each check with its name."""
    for name in sorted(path.name for path in FOLDER.iterdir()):
        yield f"{name} fits as statsmodels does", partial(fits_as_statsmodels, name)
    penguins = "body_mass_g ~ flipper_length_mm * species + sex"
    for name, formula, theirs in [
        ("penguins.csv", penguins, penguins),
        (
            "bike_day.csv",
            "cnt ~ poly(instant, 2) + fourier(instant, 2, period=365.25) + C(weathersit)",
            f"cnt ~ instant + I(instant**2) + {waves('instant', 365.25)} + C(weathersit)",
        ),
    ]:
        check = partial(predicts_as_statsmodels, name, formula, theirs, model)
        yield f"{name} predicts as statsmodels does", check
    for backend in sys.argv[3:]:
        yield f"heights on {backend}", partial(heights, backend, model)
        yield f"adults step by step on {backend}", partial(adults_step_by_step, backend, model)
        yield f"diabetes on {backend}", partial(diabetes, backend)
    yield "forgetting follows a drifting sensor", partial(drifting_sensor, model)
    yield "varying noise helps on mcycle.csv", partial(noise_helps_on_the_motorcycle, model)
    yield "stackloss.csv has outliers in rows 4 and 21", stack_loss_outliers
    yield "starsCYG.csv misleads the robust fit", giants_mislead_the_robust_fit


def main() -> int:
    """Runs every check, and returns whether any failed."""
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name, check in checks(Path(scratch) / "model.json"):
            try:
                check()
            except AssertionError as error:
                failed = True
                print(f"FAIL {name}\n{error}")
            else:
                print(f"ok   {name}")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
