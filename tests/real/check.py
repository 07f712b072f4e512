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
import statsmodels.api as sm
import statsmodels.formula.api as smf

BLR, FOLDER = sys.argv[1], Path(sys.argv[2])
R_FOLDER = FOLDER.parent / "r"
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


def fitted(formula: str, data: Path, *flags: object) -> dict[str, Any]:
    """Returns the JSON of a fit."""
    return dict(json.loads(blr("fit", formula, data, "--json", *flags)))


def estimate(fit: dict[str, Any], name: str) -> list[float]:
    """Returns one coefficient's mean and interval."""
    (found,) = (each for each in fit["coefficients"] if each["name"] == name)
    return [found["mean"], found["lower"], found["upper"]]


def equals_least_squares(fit: dict[str, Any], peer: Any, tolerance: float = 1e-9) -> None:
    """Compares with a fit by statsmodels whose columns are in the same order."""
    assert fit["rows"] == peer.nobs
    close(figures(fit, "mean"), peer.params, tolerance)
    close(np.transpose([figures(fit, "lower"), figures(fit, "upper")]), peer.conf_int(), tolerance)
    close([fit["noise_sd"], fit["r_squared"]], [np.sqrt(peer.scale), peer.rsquared], 1e-9)


def fits_as_statsmodels(name: str) -> None:
    formula, theirs, _ = FILES[name]
    frame, target = cleaned(name), formula.split(" ~ ")[0]
    if theirs is None:
        theirs = f"Q('{target}') ~ " + " + ".join(f"Q('{c}')" for c in frame if c != target)
    peer = smf.ols(theirs or formula, frame).fit(method="qr")
    is_ample = peer.nobs - 1 >= 5 * peer.df_model
    default = fitted(formula, FOLDER / name)
    for fit in [fitted(formula, FOLDER / name, "--prior", "flat"), *[default] * int(is_ample)]:
        # The peer keeps fewer digits of the squares of years.
        equals_least_squares(fit, peer, 1e-7 if "raw=true" in formula else 1e-9)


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
    fit = fitted("Y ~ .", FOLDER / "diabetes.data", "--prior", "ridge", "--backend", backend)
    shown = [0, 3, 9]
    close(np.take(figures(fit, "mean"), shown), [-248.790, 5.54389, 46.6525], 1e-3)
    close(np.take(figures(fit, "scale"), shown), [43.8556, 0.696185, 9.18637], 1e-3)
    close([fit["noise_sd"], fit["dof"], fit["log_evidence"]], [54.1725, 432.368, -2407.799], 1e-3)


def default_is_lm() -> None:
    """The values are those of R's lm, and the order of the columns is R's."""
    teeth, births = R_FOLDER / "ToothGrowth.csv", R_FOLDER / "birthwt.csv"
    fits = []
    for data, formula, order in [
        (teeth, "len ~ supp + dose", None),
        (births, "bwt ~ smoke + age + lwt + C(race) + ptl + ht + ui + ftv", [0, 3, 4, 5, 1, 2]),
        (
            FOLDER / "penguins.csv",
            "body_mass_g ~ flipper_length_mm * species + sex",
            [0, 4, 1, 2, 3],
        ),
    ]:
        model = smf.ols(formula, pd.read_csv(data))
        # statsmodels puts categories first.
        columns = [*(order or []), *range(len(order or []), model.exog.shape[1])]
        fits.append(fitted(formula, data))
        equals_least_squares(fits[-1], sm.OLS(model.endog, model.exog[:, columns]).fit(method="qr"))
    close(estimate(fits[0], "supp[VC]"), [-3.7, -5.88991, -1.51009], 5e-6)
    close([estimate(fits[0], "dose")[0], fits[0]["r_squared"]], [9.763571, 0.703797], 1e-6)
    close(estimate(fits[1], "smoke"), -352.04 + 210.11 * np.array([0, -1, 1]), 1e-4)
    close(estimate(fits[2], "flipper_length_mm"), [18.44, 10.79, 26.09], 5e-4)


def blocked_design(file: str, formula: str, name: str, expected: list[float]) -> None:
    """The expected mean and half-width come from a prototype that is good to 5%."""
    mean, lower, upper = estimate(fitted(formula, R_FOLDER / file), name)
    print(f"     {name} is {mean:.3f} ± {(upper - lower) / 2:.3f}")
    close([mean, (upper - lower) / 2], expected, 0.05)


def held_out(formula: str, old: pd.DataFrame, new: pd.DataFrame, model: Path) -> dict[str, Any]:
    """Fits some rows, and returns the JSON of a check on others."""
    blr("fit", formula, "-", "-o", model, stdin=old.to_csv(index=False))
    check = blr("check", model, "-", "--held-out", "--json", stdin=new.to_csv(index=False))
    return dict(json.loads(check))


def refits_predict(data: Path, formula: str, most: float, model: Path) -> None:
    frame = pd.read_csv(data)
    errors = [
        held_out(formula, frame.drop(row), frame.loc[[row]], model)["rmse"] for row in frame.index
    ]
    rmse = np.sqrt(np.mean(np.square(errors)))
    print(f"     the RMSE is {rmse:.4g}, and may be {most}")
    assert rmse <= most


def splines_bridge_a_gap(model: Path) -> None:
    """Every tenth count must hold, and every one from 42. docs/accuracy.md gives the others' misses."""
    frame, misses = pd.read_csv(R_FOLDER / "co2_monthly.csv"), {}
    in_gap = frame["t"].between(1975, 1982, inclusive="left")
    for count in range(10, 81):
        formula = f"co2 ~ spline(t, {count}) + fourier(t, 2, period=1)"
        check = held_out(formula, frame[~in_gap], frame[in_gap], model)
        if check["rmse"] >= 0.6 or check["coverage"] < 0.9:
            misses[count] = f"RMSE {check['rmse']:.3f}, {check['coverage']:.1%} covered"
    print(f"     {len(misses)} of 71 counts miss: {list(misses)}")
    assert len(misses) <= 17 and all(count < 42 and count % 10 for count in misses), misses


def repeated_rows_give_no_certainty(model: Path) -> None:
    frame = cleaned("winequality-red.csv")
    check = held_out("quality ~ .", frame[:14], frame[14:], model)
    print(f"     {check['coverage']:.1%} of the other rows are covered")
    assert check["coverage"] >= 0.9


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
    yield "the default is R's lm where rows are ample", default_is_lm
    for design in [
        ("npk.csv", "yield ~ C(block) + N + P + K", "N", [5.617, 3.44]),
        ("sleep.csv", "extra ~ group + C(ID)", "group", [1.58, 0.90]),
    ]:
        yield f"the effect in {design[0]}", partial(blocked_design, *design)
    for data, formula, most in [
        (R_FOLDER / "mtcars.csv", "mpg ~ .", 2.95),
        (R_FOLDER / "UScrime.csv", "y ~ .", 265),
        (FOLDER / "mcycle.csv", "accel ~ spline(times, 20)", 23.5),
        (FOLDER / "mcycle.csv", "accel ~ spline(times, 40)", 23.5),
    ]:
        check = partial(refits_predict, data, formula, most, model)
        yield f"refits of {formula} predict each row of {data.name}", check
    yield "10 to 80 splines bridge a gap in CO₂", partial(splines_bridge_a_gap, model)
    yield "14 wines, two of them twice", partial(repeated_rows_give_no_certainty, model)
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
