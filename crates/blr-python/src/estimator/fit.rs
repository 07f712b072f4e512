//! A posterior with whatever says how noisy each row is.

use std::borrow::Cow;

use blr::{LeaveOneOut, Observations, Reweighted, Reweighting, Summary};
use serde::{Deserialize, Serialize};

use super::outcomes::Data;
use crate::arrays::{Selected, View};

/// A fit that later rows do not change.
#[expect(clippy::large_enum_variant, reason = "it lives behind an `Arc`")]
pub(super) enum Fit {
    Plain { posterior: blr::Posterior, forgets: bool },
    Reweighted(NoiseFit),
}

/// A fit whose noise has heavy tails, or varies with some of the columns.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct NoiseFit {
    pub fitted: Reweighted,
    /// Empty unless the noise varies.
    pub noise_columns: Vec<usize>,
    pub rows: u64,
}

impl Data<'_, '_> {
    fn observe<T>(
        self,
        noise_columns: &[usize],
        job: impl FnOnce(&Observations<'_>) -> blr::Result<T>,
    ) -> blr::Result<T> {
        let noise_features = Selected::new(self.features, noise_columns)?;
        let rows = Observations::new(self.features, self.targets)?.weights(self.weights)?;
        job(&if noise_columns.is_empty() { rows } else { rows.noise_features(&noise_features)? })
    }
}

impl NoiseFit {
    pub(super) fn new(
        reweighting: &Reweighting,
        noise_columns: Vec<usize>,
        data: Data<'_, '_>,
    ) -> blr::Result<Self> {
        let mut plain = Summary::new(data.features.dimensions().1);
        plain.add_weighted_rows(data.features, data.targets, data.weights)?;
        let fitted = data.observe(&noise_columns, |rows| {
            reweighting.fit_in_passes(&plain, |pass| pass.read(rows))
        })?;
        Ok(Self { fitted, noise_columns, rows: plain.rows() })
    }
}

impl Fit {
    pub(super) fn posterior(&self) -> &blr::Posterior {
        match self {
            Self::Plain { posterior, .. } => posterior,
            Self::Reweighted(fit) => fit.fitted.posterior(),
        }
    }

    pub(super) fn reweighted(&self) -> Option<&NoiseFit> {
        if let Self::Reweighted(fit) = self { Some(fit) } else { None }
    }

    /// Returns the precision weights of new rows: those `given`, times those of the noise model.
    pub(super) fn precisions<'a>(
        &self,
        features: &View<'_>,
        given: Option<&'a [f64]>,
    ) -> blr::Result<Option<Cow<'a, [f64]>>> {
        match self.reweighted().filter(|fit| !fit.noise_columns.is_empty()) {
            None => Ok(given.map(Cow::Borrowed)),
            Some(NoiseFit { fitted, noise_columns, .. }) => {
                let noise_features = Selected::new(features, noise_columns)?;
                Ok(Some(fitted.precisions(&noise_features, given)?.into()))
            }
        }
    }

    pub(super) fn predict(
        &self,
        features: &View<'_>,
        given: Option<&[f64]>,
    ) -> blr::Result<blr::Predictions> {
        let precisions = self.precisions(features, given)?;
        self.posterior().predict_weighted(features, precisions.as_deref())
    }

    pub(super) fn leave_one_out(&self, data: Data<'_, '_>) -> blr::Result<LeaveOneOut> {
        match self {
            Self::Plain { forgets: true, .. } => Err(blr::Error::Incompatible(
                "rows cannot be left out of a model that forgets them; \
                 score predict_one before learn_one instead",
            )),
            Self::Plain { posterior, .. } => {
                posterior.leave_one_out(data.features, data.targets, data.weights)
            }
            Self::Reweighted(fit) => {
                data.observe(&fit.noise_columns, |rows| fit.fitted.leave_one_out(rows))
            }
        }
    }

    pub(super) fn trust(&self, data: Data<'_, '_>) -> blr::Result<Vec<f64>> {
        match self.reweighted().filter(|fit| fit.fitted.tail_dof().is_some()) {
            Some(fit) => data.observe(&fit.noise_columns, |rows| fit.fitted.trust(rows)),
            None => Err(blr::Error::Incompatible(
                "this fit trusts every row alike; fit with robust=True",
            )),
        }
    }
}
