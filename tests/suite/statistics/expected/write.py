"""Writes the expected values that come from other libraries: run it in this folder.

Needs mpmath, numpy and scikit-learn.
"""

from pathlib import Path

import mpmath as mp
import numpy as np
from sklearn.linear_model import BayesianRidge

mp.mp.dps = 50
DOFS = [0.5, 1, 1.3, 2, 3.09, 5, 12.5, 39, 41, 100, 299, 301, 1e3, 1e4, 1e5, 2e7, 1e12, mp.inf]
TAILS = [0.4999, 0.3, 0.1, 0.025, 1e-3, 1e-6, 1e-15, 1e-50, 1e-120]


def log_density(t: mp.mpf, dof: mp.mpf) -> mp.mpf:
    """Return the log density of Student's t."""
    if dof == mp.inf:
        return -(t * t + mp.log(2 * mp.pi)) / 2
    at_zero = mp.loggamma((dof + 1) / 2) - mp.loggamma(dof / 2) - mp.log(dof * mp.pi) / 2
    return at_zero - (dof + 1) / 2 * mp.log1p(t * t / dof)


def tail(t: mp.mpf, dof: mp.mpf) -> mp.mpf:
    """Return P(T > t), by whichever series converges fast."""
    if dof == mp.inf:
        return mp.ncdf(-t)
    if t * t > dof:
        return mp.betainc(dof / 2, 0.5, 0, dof / (dof + t * t), regularized=True) / 2
    with mp.workdps(200):
        series = mp.hyp2f1((dof + 1) / 2, 1, 1.5, t * t / (dof + t * t))
        return 0.5 - t * mp.exp(log_density(t, dof)) * series


def quantile(probability: float, dof: mp.mpf) -> mp.mpf:
    """Return the t whose tail is `probability`, by bisection on its logarithm."""
    low, high = mp.mpf(-10), mp.mpf(600 if dof < 1e3 else 3.6)
    for _ in range(75):
        middle = (low + high) / 2
        low, high = (middle, high) if tail(mp.exp(middle), dof) > probability else (low, middle)
    return mp.exp(low)


def student() -> list[list[float]]:
    """Return rows of degrees of freedom, tail, quantile, and the log density there."""
    points = [(mp.mpf(dof), p, quantile(p, mp.mpf(dof))) for dof in DOFS for p in TAILS]
    return [[dof, p, t, log_density(t, dof)] for dof, p, t in points]


def precisions() -> list[list[float]]:
    """Return rows of the numbers of rows and columns, the noise's size, and the two precisions."""
    found = []
    for rows, columns, noise in [(12, 3, 0.5), (50, 10, 0.1), (50, 10, 3.0), (1000, 25, 1.0)]:
        i, j = np.arange(1, rows + 1), np.arange(1, columns + 1)
        x = np.sin(np.outer(i * i, np.sqrt(j + 0.5)))
        y = x @ np.cos(j) + noise * np.sin(0.7 * i * i)
        flat = {"alpha_1": 0, "alpha_2": 0, "lambda_1": 0, "lambda_2": 0}
        model = BayesianRidge(fit_intercept=False, tol=1e-15, max_iter=10_000, **flat).fit(x, y)
        found.append([rows, columns, noise, model.lambda_, model.alpha_])
    return found


for name, table in [("student", student()), ("precisions", precisions())]:
    lines = [",".join(repr(float(value)) for value in row) for row in table]
    Path(f"{name}.csv").write_text("\n".join(lines) + "\n")
