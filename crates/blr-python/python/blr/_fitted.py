"""What a fitted estimator can say. Each attribute is worked out when it is read."""

from dataclasses import dataclass
from typing import Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import validate_data

from blr import _arrays
from blr._arrays import Features, Floats
from blr._native import Model, Posterior
from blr._seed import RandomState, draw_count, seed_from


@dataclass(frozen=True)
class LeaveOneOut:
    """Each row's prediction from all the other rows, and the scores of those predictions.

    A row of zero weight, or one without which there is no fit, has NaN for its prediction
    and is not scored. A score is None if there are too few rows for it.
    """

    mean: Floats
    sd: Floats
    lower: Floats
    upper: Floats
    leverage: Floats
    rmse: float | None
    log_density: float | None
    log_density_error: float | None
    coverage: float | None


class Fitted:
    """Reads everything from one model, so that threads never see half of a fit."""

    _model: Model | None = None

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def _fitted(self) -> Model:
        model = self._model
        if model is None:
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. "
                "Call 'fit', 'partial_fit' or 'learn_one' first."
            )
        return model

    def _posterior(self) -> Posterior:
        model = self._fitted()
        try:
            return model.posterior()
        except ValueError as error:
            # Also an AttributeError, so that `hasattr` and notebooks can look at the attributes.
            raise NotFittedError(str(error)) from None

    @property
    def coef_(self) -> Floats:
        """The posterior mean of each feature's coefficient."""
        return self._posterior().slopes

    @property
    def intercept_(self) -> float:
        """The posterior mean of the intercept, or 0.0 without one."""
        return self._posterior().intercept

    @property
    def coef_sd_(self) -> Floats:
        """The standard deviation of each of `coef_`."""
        posterior = self._posterior()
        return posterior.sds()[posterior.first_slope :]

    @property
    def intercept_sd_(self) -> float:
        """The standard deviation of the intercept, or 0.0 without one."""
        posterior = self._posterior()
        return float(posterior.sds()[0]) if posterior.first_slope else 0.0

    @property
    def coef_cov_(self) -> Floats:
        """The covariance matrix of `coef_`, infinite where `dof_` is at most 2."""
        posterior = self._posterior()
        return posterior.covariance()[posterior.first_slope :, posterior.first_slope :]

    @property
    def joint_cov_(self) -> Floats:
        """The covariance matrix of all the coefficients, intercept first if there is one."""
        return self._posterior().covariance()

    @property
    def support_(self) -> NDArray[np.bool_]:
        """False for each feature that is held at exactly zero: pruned, constant or aliased."""
        posterior = self._posterior()
        return np.array(posterior.kept()[posterior.first_slope :])

    @property
    def prior_share_(self) -> Floats:
        """How far the prior decides each of `coef_`: from 0, as in least squares, to 1."""
        posterior = self._posterior()
        return posterior.prior_shares()[posterior.first_slope :]

    @property
    def r_squared_(self) -> float | None:
        """The share of the fitted targets' variance that is explained, or None if they have none."""
        return self._posterior().r_squared

    @property
    def noise_sd_(self) -> float:
        """The noise's standard deviation: its scale if robust, a typical one if it varies."""
        return self._posterior().noise_sd

    @property
    def dof_(self) -> float:
        """The posterior's degrees of freedom, infinite where it is Gaussian."""
        return self._posterior().dof

    @property
    def log_evidence_(self) -> float | None:
        """The log marginal likelihood, or None under `flat` and `ard` and for an exact fit."""
        return self._posterior().log_evidence

    @property
    def tail_dof_(self) -> float | None:
        """A robust fit's degrees of freedom of the noise, from 3 (heavy tails) to 200."""
        return self._posterior().tail_dof

    @property
    def noise_coef_(self) -> Floats | None:
        """The slope of the log noise variance on each column of `varying_noise`."""
        return self._posterior().noise_slopes

    @property
    def n_samples_seen_(self) -> int:
        """The number of rows learned with a positive weight, forgotten or not."""
        return self._fitted().rows

    @property
    def n_features_in_(self) -> int:
        """The number of features."""
        return self._fitted().features

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of the features. Defined only if the first rows had names."""
        names = self._fitted().names
        if names is None:
            raise AttributeError("the model was fitted on columns without names")
        return np.array(names, dtype=object)

    @overload
    def predict(
        self,
        X: ArrayLike,
        return_std: Literal[False] = False,
        *,
        precision: ArrayLike | None = None,
        with_noise: bool = True,
    ) -> Floats: ...

    @overload
    def predict(
        self,
        X: ArrayLike,
        return_std: Literal[True],
        *,
        precision: ArrayLike | None = None,
        with_noise: bool = True,
    ) -> tuple[Floats, Floats]: ...

    def predict(
        self,
        X: ArrayLike,
        return_std: bool = False,
        *,
        precision: ArrayLike | None = None,
        with_noise: bool = True,
    ) -> Floats | tuple[Floats, Floats]:
        """Return the mean at each row, and with `return_std` the standard deviation too.

        The spread is that of a new observation, or with `with_noise=False` that of the curve.
        `precision` gives the new rows' precision weights; by default each has the mean one.
        """
        posterior, (features, rows) = self._posterior(), self._features(X)
        if not return_std:
            return posterior.predict(features)
        precisions = _arrays.weights(precision, rows, "precision")
        return posterior.predict_sd(features, precisions, with_noise)

    def predict_interval(
        self,
        X: ArrayLike,
        level: float = 0.95,
        *,
        precision: ArrayLike | None = None,
        with_noise: bool = True,
    ) -> tuple[Floats, Floats]:
        """Return `(lower, upper)`: at each row, the central interval of probability `level`.

        The other arguments are those of `predict`.
        """
        posterior, (features, rows) = self._posterior(), self._features(X)
        precisions = _arrays.weights(precision, rows, "precision")
        return posterior.predict_interval(features, level, precisions, with_noise)

    def coef_interval(
        self, level: float = 0.95, *, with_intercept: bool = False
    ) -> tuple[Floats, Floats]:
        """Return `(lower, upper)`: each coefficient's central interval of probability `level`.

        `with_intercept` puts the intercept, if there is one, in front.
        """
        posterior = self._posterior()
        lower, upper = posterior.intervals(level)
        first = 0 if with_intercept else posterior.first_slope
        return lower[first:], upper[first:]

    def sample_coef(
        self, n: int, random_state: RandomState = None, *, with_intercept: bool = False
    ) -> Floats:
        """Return `n` joint draws of `coef_`, of shape (n, n_features).

        `with_intercept` puts a column for the intercept, if there is one, in front.
        """
        posterior = self._posterior()
        draws = posterior.sample_coefficients(draw_count(n), seed_from(random_state))
        return draws if with_intercept else draws[:, posterior.first_slope :]

    def sample_y(
        self,
        X: ArrayLike,
        n: int,
        random_state: RandomState = None,
        *,
        precision: ArrayLike | None = None,
        with_noise: bool = True,
    ) -> Floats:
        """Return `n` joint draws of new observations, of shape (n_samples, n).

        With `with_noise=False` each column is one drawn curve, as Thompson sampling needs.
        """
        posterior, (features, rows) = self._posterior(), self._features(X)
        precisions = _arrays.weights(precision, rows, "precision")
        count, seed = draw_count(n), seed_from(random_state)
        return posterior.sample_at(features, count, seed, precisions, with_noise)

    def leave_one_out(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        precision: ArrayLike | None = None,
        *,
        level: float = 0.95,
    ) -> LeaveOneOut:
        """Predict each fitted row from all the others, in closed form and without refitting.

        Give rows that were fitted, with the weights that they were fitted with.
        """
        posterior, (features, rows) = self._posterior(), self._features(X)
        outcomes = _arrays.outcomes(rows, y, sample_weight, precision)
        return LeaveOneOut(**posterior.leave_one_out(features, outcomes, level))

    def trust(self, X: ArrayLike, y: ArrayLike, precision: ArrayLike | None = None) -> Floats:
        """Return the weight that a robust fit gives each row: near 1, or near 0 for an outlier."""
        posterior, (features, rows) = self._posterior(), self._features(X)
        return posterior.trust(features, _arrays.outcomes(rows, y, None, precision))

    def _check_columns(self, X: ArrayLike, columns: int) -> None:
        model = self._fitted()
        if type(X) is not np.ndarray or model.has_names or columns != model.features:
            validate_data(self, X, reset=False, skip_check_array=True)

    def _features(self, X: ArrayLike) -> tuple[Features, int]:
        features, rows, columns = _arrays.features(X)
        self._check_columns(X, columns)
        return features, rows
