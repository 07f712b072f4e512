"""The estimator's fitted attributes, each worked out when it is read."""

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from blr._arrays import Floats
from blr._native import Model, Posterior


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
        """The standard deviation of each of `coef_`, infinite where `dof_` is at most 2."""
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
        """False for each feature that is held at exactly zero: pruned by `ard`, or constant."""
        posterior = self._posterior()
        return np.array(posterior.kept()[posterior.first_slope :])

    @property
    def noise_sd_(self) -> float:
        """The standard deviation of the noise."""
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
