//! The options of `blr fit`.

use blr_table::{Model, Repeats, Settings, prior_named};
use pyo3::prelude::*;

/// The keywords of `blr.fit` that describe the prior, the noise and the weights.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct FitOptions {
    prior: Option<String>,
    prior_precision: Option<f64>,
    prior_mean: Option<Vec<f64>>,
    noise_precision: Option<f64>,
    noise_sd: Option<f64>,
    #[pyo3(default)]
    noise: Option<String>,
    #[pyo3(default)]
    robust: bool,
    weights: Option<String>,
    counts: Option<String>,
    #[pyo3(default)]
    again: bool,
}

impl FitOptions {
    pub(super) fn settings(self, like: Option<&Model>) -> blr_table::Result<Settings<'_>> {
        let spec = blr::Spec {
            prior: self.prior.as_deref().map(prior_named).transpose()?,
            prior_precision: self.prior_precision,
            prior_mean: self.prior_mean,
            noise_precision: self.noise_precision,
            noise_sd: self.noise_sd,
            robust: self.robust,
            ..blr::Spec::default()
        };
        Ok(Settings {
            spec,
            noise: self.noise.map(|terms| terms.parse()).transpose()?,
            weights: self.weights,
            counts: self.counts,
            like,
            repeats: Repeats::count_if(self.again),
            ..Settings::default()
        })
    }
}
