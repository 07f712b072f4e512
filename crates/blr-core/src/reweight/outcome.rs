//! What a reweighted fit keeps of its rows.

use super::suspects::Suspects;
use crate::posterior::Tails;
use crate::prior::Prior;
use crate::summary::Moments;

/// What the loop arrives at. Everything else follows from it, so it is also what is saved.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Outcome {
    pub prior: Prior,
    /// Of the rows with their final weights.
    pub summary: Moments,
    /// The mean of the precision weights that were given.
    pub mean_weight: f64,
    pub tails: Option<Tails>,
    /// See [`Tails::huber_correction`].
    pub correction: f64,
    pub noise: Option<NoiseRows>,
    pub distrusted: Suspects,
    pub passes: u32,
}

/// The regression for the log variance.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct NoiseRows {
    pub summary: Moments,
    /// The mean of the noise features, where the noise is the typical one.
    pub origin: Vec<f64>,
}

/// Returns the prior of the regression for the log variance.
pub(super) fn noise_prior() -> Prior {
    /// The variance of the working target of a scoring step.
    const STEP_VARIANCE: f64 = 2.0;
    Prior::ridge().noise_precision(1.0 / STEP_VARIANCE)
}
