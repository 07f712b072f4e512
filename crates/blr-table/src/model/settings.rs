//! What can be said of a fit beside its formula.

use std::str::FromStr;

use blr::{AnyBackend, MAX_VALUE, Normal, Prior};
use blr_formula::Formula;
use blr_text::message;

use super::Model;
use crate::{
    design::Plan,
    error::{Error, Result},
};

/// A prior, by the name that it parses from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriorKind {
    /// See [`Prior::auto`].
    Auto,
    /// See [`Prior::flat`].
    Flat,
    /// See [`Prior::gaussian`].
    Gaussian,
    /// See [`Prior::ard`].
    Ard,
}

impl FromStr for PriorKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "auto" => Ok(Self::Auto),
            "flat" => Ok(Self::Flat),
            "gaussian" => Ok(Self::Gaussian),
            "ard" => Ok(Self::Ard),
            _ => Err(Error::Setting(message!(
                "there is no prior {name:?}; the priors are auto, flat, gaussian and ard"
            ))),
        }
    }
}

/// The settings of a fit, a stream or a comparison. The defaults need no tuning.
#[derive(Clone, Debug, Default)]
pub struct Settings<'a> {
    /// The default is `auto`, or `gaussian` if a prior precision or mean is given.
    pub prior: Option<PriorKind>,
    /// α of the `gaussian` prior. The default maximises the evidence.
    pub prior_precision: Option<f64>,
    /// The mean of the `gaussian` prior, in the order of the coefficients. The default is zero.
    pub prior_mean: Option<Vec<f64>>,
    /// β = 1/σ², if the noise is known.
    pub noise_precision: Option<f64>,
    /// σ, if the noise is known: another way to give β.
    pub noise_sd: Option<f64>,
    /// The terms that the logarithm of the noise variance is linear in, as `~ terms`.
    pub noise: Option<Formula>,
    /// Whether the noise is Student-t, so that outliers get little weight.
    pub robust: bool,
    /// The column of precision weights.
    pub weights: Option<String>,
    /// The column that says how many times each row occurred.
    pub counts: Option<String>,
    /// The model to take basis ranges from, so that the two can be merged.
    pub like: Option<&'a Model>,
    /// What does the linear algebra.
    pub backend: AnyBackend,
}

impl Settings<'_> {
    /// Refuses settings that no data could put right.
    ///
    /// # Errors
    ///
    /// [`Error::Setting`] for a number out of range, or settings that contradict each other.
    pub fn check(&self) -> Result<()> {
        let refuse = |message: &str| Err(Error::Setting(message.into()));
        if self.kind() != PriorKind::Gaussian && self.states_gaussian() {
            return refuse("a prior precision or a prior mean needs the `gaussian` prior");
        }
        if self.noise_precision.is_some() && self.noise_sd.is_some() {
            return refuse("give the noise precision or the noise sd, not both");
        }
        if self.prior_mean.iter().flatten().any(|mean| mean.is_nan() || mean.abs() > MAX_VALUE) {
            return refuse("each prior mean must be a number within ±1e100");
        }
        for (name, value) in [
            ("prior precision", self.prior_precision),
            ("noise sd", self.noise_sd),
            ("noise precision", self.known_noise_precision()),
        ] {
            if let Some(value) = value.filter(|value| !(value.is_finite() && *value > 0.0)) {
                return refuse(&format!("the {name} is {value:?}; it must be positive and finite"));
            }
        }
        self.check_noise()
    }

    pub(super) fn states_prior(&self) -> bool {
        self.prior.is_some() || self.states_gaussian() || self.known_noise_precision().is_some()
    }

    fn states_gaussian(&self) -> bool {
        self.prior_precision.is_some() || self.prior_mean.is_some()
    }

    fn kind(&self) -> PriorKind {
        self.prior.unwrap_or(if self.states_gaussian() {
            PriorKind::Gaussian
        } else {
            PriorKind::Auto
        })
    }

    fn known_noise_precision(&self) -> Option<f64> {
        self.noise_precision.or(self.noise_sd.map(|sd| (1.0 / sd).powi(2)))
    }

    /// Returns the prior with `mean`, which has to wait until the coefficients are known.
    pub(super) fn prior_with(&self, intercept: bool, mean: Option<&[f64]>) -> Prior {
        let normal = self.prior_precision.map_or_else(Normal::tuned, Normal::precision);
        let prior = match (self.kind(), mean) {
            (PriorKind::Auto, _) => Prior::auto(),
            (PriorKind::Flat, _) => Prior::flat(),
            (PriorKind::Ard, _) => Prior::ard(),
            (PriorKind::Gaussian, None) => Prior::gaussian(normal),
            (PriorKind::Gaussian, Some(mean)) => Prior::gaussian(normal.mean(mean)),
        };
        self.known_noise_precision()
            .into_iter()
            .fold(prior.intercept(intercept), Prior::noise_precision)
    }

    pub(super) fn plan<'a>(&'a self, formula: &'a Formula) -> Plan<'a> {
        Plan {
            formula,
            noise: self.noise.as_ref(),
            weights: self.weights.as_deref(),
            counts: self.counts.as_deref(),
            like: self.like.map(Model::design),
            also: &[],
        }
    }
}
