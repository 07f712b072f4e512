"""The scikit-learn estimator: its parameters, and the ways in which it takes rows."""

import copy
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.metaestimators import available_if

from blr import _arrays
from blr._arrays import Row
from blr._fitted import Fitted
from blr._native import Model, Settings
from blr._warnings import warn_of_fit, warn_of_prior

_PLAIN_ROWS = frozenset({list, tuple, np.ndarray})
_NOTHING_KNOWN = (0.0, math.inf)


class BayesianRegressor(Fitted, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Bayesian linear regression that needs no tuning and no scaling of the columns.

    Bad input raises `ValueError` or `TypeError` and leaves the estimator as it was.
    Several threads may use one estimator at once.

    Parameters
    ----------
    prior : {"auto", "ridge", "ard", "flat", "gaussian", "conjugate"}, default="auto"
        `auto` is least squares from five rows to a coefficient, and below that shrinks the
        columns that the rows do not show to matter. `ridge` shrinks all slopes alike, which
        suits only prediction. `ard` sets the coefficients of useless columns to exactly zero.
        `flat` is always least squares.
        `gaussian` and `conjugate` take the numbers below, and giving
        such numbers beside `auto` implies them.
    fit_intercept : bool, default=True
        Whether the model has an intercept.
    prior_precision : float, default=None
        The inverse prior variance of every coefficient, the intercept included. Under
        `gaussian`, None sets it by maximising the evidence.
    prior_mean : array-like, default=None
        The prior mean of each coefficient, intercept first. None stands for zeros.
    noise_precision : float, default=None
        The inverse variance of the noise, if it is known. None learns it.
    half_life : float, default=None
        Lets rows fade: one that is this many rows old counts half.
    window : int, default=None
        Remembers only this many of the last rows.
    prior_cov : array-like, default=None
        The prior covariance matrix or its diagonal, intercept first, in place of
        `prior_precision`. Under `conjugate` it is in units of the noise variance.
    noise_prior : (float, float), default=None
        The shape and scale of the inverse-gamma prior on the noise variance, for `conjugate`.
    robust : bool, default=False
        Makes the noise Student-t, so that outliers have little say. See `trust`.
    varying_noise : bool, or list of int or str, default=False
        Makes the log variance of the noise linear in all the columns, or in those listed.
        With this or `robust`, all the rows must be given to `fit` at once.
    """

    # Whether a parameter was set after the model was made.
    _outdated = False

    def __init__(
        self,
        prior: str = "auto",
        fit_intercept: bool = True,
        prior_precision: float | None = None,
        prior_mean: ArrayLike | None = None,
        noise_precision: float | None = None,
        half_life: float | None = None,
        *,
        window: int | None = None,
        prior_cov: ArrayLike | None = None,
        noise_prior: tuple[float, float] | None = None,
        robust: bool = False,
        varying_noise: bool | Sequence[int] | Sequence[str] = False,
    ) -> None:
        self.prior = prior
        self.fit_intercept = fit_intercept
        self.prior_precision = prior_precision
        self.prior_mean = prior_mean
        self.noise_precision = noise_precision
        self.half_life = half_life
        self.window = window
        self.prior_cov = prior_cov
        self.noise_prior = noise_prior
        self.robust = robust
        self.varying_noise = varying_noise

    def __setattr__(self, name: str, value: object) -> None:
        # Noted here, so that `learn_one` need not compare the parameters at every row.
        if self._model is not None and not name.startswith("_"):
            self.__dict__["_outdated"] = True
        object.__setattr__(self, name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._model is not None and self._model.was_auto and self.prior == "auto":
            self.__dict__["prior"] = "ridge"
            warn_of_prior(
                'the prior "auto" of this estimator is now called "ridge", and predicts as it did; '
                "for today's, whose coefficients can be trusted, use "
                'set_params(prior="auto") before the next fit or partial_fit'
            )

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        if self._model is not None:
            twin._model = copy.copy(self._model)
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        precision: ArrayLike | None = None,
    ) -> Self:
        """Fit these rows and forget any earlier ones.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            A float64 or float32 array is read where it lies, in any layout.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None
            How many times each row occurred. Doubling them all narrows the intervals.
        precision : array-like of shape (n_samples,), default=None
            Relative weights: a row's noise variance is divided by its precision.
        """
        features, rows, _ = _arrays.features(X)
        outcomes = _arrays.outcomes(rows, y, sample_weight, precision)
        model = Model.of(self._settings(), features, outcomes, _arrays.column_names(X))
        return self._finish_fit(model)

    def partial_fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        precision: ArrayLike | None = None,
    ) -> Self:
        """Add rows, with the same result as fitting all the rows at once.

        The arguments are those of `fit`. Parameters set since the last rows apply to the
        earlier rows too.
        """
        features, rows, columns = _arrays.features(X)
        outcomes = _arrays.outcomes(rows, y, sample_weight, precision)
        if self._model is None:
            first = Model(self._settings(), columns, _arrays.column_names(X))
            first.learn_rows(features, outcomes)
            if self._start_with(first):
                return self
        self._check_columns(X, columns)
        self._fitted().learn_rows(features, outcomes, self._new_settings())
        self._outdated = False
        return self

    def _takes_more_rows(self) -> bool:
        if self.robust or self.varying_noise is not False:
            raise AttributeError("with robust or varying_noise, give all the rows to fit at once")
        return True

    # scikit-learn's tools use `partial_fit` wherever it exists. The decorator has no types.
    if not TYPE_CHECKING:
        partial_fit = available_if(_takes_more_rows)(partial_fit)

    def merge(self, other: "BayesianRegressor") -> Self:
        """Add the rows of an estimator with the same parameters, fitted on other rows.

        The prior counts once, and `other` does not change. Models that forget cannot merge.
        """
        if not isinstance(other, BayesianRegressor):
            raise TypeError(f"cannot merge a {type(other).__name__} into a BayesianRegressor")
        theirs = other._fitted()
        if self._model is None:
            first = Model(self._settings(), theirs.features, theirs.names)
            first.merge(theirs)
            if self._start_with(first):
                return self
        self._fitted().merge(theirs, self._new_settings())
        self._outdated = False
        return self

    def learn_one(
        self, x: Row, y: float, sample_weight: float = 1.0, precision: float = 1.0
    ) -> None:
        """Add one row.

        `x` is a sequence of numbers, or a mapping from the columns' names to numbers.
        """
        model = self._model
        if model is not None and type(x) in _PLAIN_ROWS and not self._outdated:
            model.learn_one(x, y, sample_weight, precision)
            return
        if model is None:
            first = self._empty_model_for(x)
            first.learn_one(_arrays.row(x, first.names), y, sample_weight, precision)
            if self._start_with(first):
                return
        model = self._fitted()
        row = _arrays.row(x, model.names)
        model.learn_one(row, y, sample_weight, precision, self._new_settings())
        self._outdated = False

    def predict_one(self, x: Row, precision: float | None = None) -> tuple[float, float]:
        """Return the mean and the standard deviation of a new observation at one row.

        It can be called before any row is learned. While the rows are too few for the
        prior, the answer is `(0.0, inf)`. A prior that is tuned is retuned at intervals, so
        the answer can differ slightly from that of `predict`, which is always exact.
        """
        model = self._model or self._empty_model_for(x)
        row = x if type(x) in _PLAIN_ROWS else _arrays.row(x, model.names)
        return model.predict_one(row, precision) or _NOTHING_KNOWN

    def _settings(self) -> Settings:
        return Settings(
            self.prior,
            self.fit_intercept,
            self.prior_precision,
            _arrays.parameter(self.prior_mean, "prior_mean", (1,)),
            _arrays.parameter(self.prior_cov, "prior_cov", (1, 2)),
            self.noise_precision,
            self.noise_prior,
            self.half_life,
            self.window,
            self.robust,
            self.varying_noise,
        )

    def _new_settings(self) -> Settings | None:
        return self._settings() if self._outdated else None

    def _empty_model_for(self, x: Row) -> Model:
        names = _arrays.row_names(x)
        return Model(self._settings(), len(_arrays.row(x, names)), names)

    def _finish_fit(self, model: Model) -> Self:
        """Take on a model of all the rows, if it has a posterior."""
        if not model.rows:
            raise ValueError("there are no rows to fit: none was given, or every weight is zero")
        model.posterior()
        if self.prior_precision is not None or self.prior_cov is not None:
            warn_of_fit(filter(None, [model.prior_conflict()]), stacklevel=4)
        self.__dict__.update(_model=model, _outdated=False)
        return self

    def _start_with(self, model: Model) -> bool:
        """Take on a first model, unless another thread has just given one."""
        return self.__dict__.setdefault("_model", model) is model
