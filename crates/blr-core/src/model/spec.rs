//! The settings of a model, and which of them go together.

use crate::error::{Error, Result, Setting, expect_finite, expect_positive};
use crate::linalg::Matrix;
use crate::prior::{Normal, Prior};
use crate::reweight::Reweighting;
use crate::stream::Forgetting;

/// A [`Prior`], without its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the constructor of `Prior` of the same name")]
pub enum PriorKind {
    Auto,
    Ridge,
    Ard,
    Flat,
    Gaussian,
    Conjugate,
}

impl PriorKind {
    /// Every prior, the default first.
    pub const ALL: &[Self] =
        &[Self::Auto, Self::Ridge, Self::Ard, Self::Flat, Self::Gaussian, Self::Conjugate];

    /// Returns its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Ridge => "ridge",
            Self::Ard => "ard",
            Self::Flat => "flat",
            Self::Gaussian => "gaussian",
            Self::Conjugate => "conjugate",
        }
    }

    /// Returns the prior of that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }
}

/// A prior covariance of the coefficients, intercept first.
#[derive(Clone, Debug, PartialEq)]
pub enum Covariance {
    /// Each one's variance.
    Diagonal(Vec<f64>),
    /// The whole matrix.
    Full(Matrix),
}

/// All that can be said of a [`Model`](super::Model) beside its columns. The default needs no tuning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spec {
    /// The default is the prior that takes the numbers that are given, and with none, `auto`.
    pub prior: Option<PriorKind>,
    /// Leaves out the intercept.
    pub through_origin: bool,
    /// α of the `gaussian` or `conjugate` prior. The default maximises the evidence.
    pub prior_precision: Option<f64>,
    /// Their covariance, in place of I/α.
    pub prior_covariance: Option<Covariance>,
    /// Their mean, intercept first. The default is zero.
    pub prior_mean: Option<Vec<f64>>,
    /// The shape and the scale of the `conjugate` prior on σ².
    pub noise_prior: Option<[f64; 2]>,
    /// β = 1/σ², if the noise is known.
    pub noise_precision: Option<f64>,
    /// σ, which is another way to give β.
    pub noise_sd: Option<f64>,
    /// The age, in rows, at which a row counts half.
    pub half_life: Option<f64>,
    /// How many of the last rows are remembered.
    pub window: Option<usize>,
    /// Whether the noise is Student-t, so that outliers get little weight.
    pub robust: bool,
    /// Whether the logarithm of the noise variance is linear in the rows' noise features.
    pub varying_noise: bool,
}

impl Spec {
    /// Refuses settings that no rows could put right.
    ///
    /// # Errors
    ///
    /// [`Error::Clash`] for settings that do not go together, and [`Error::BadSetting`] for a number out of range.
    pub fn check(&self) -> Result<()> {
        use Setting::*;
        for (given, pair) in [
            (
                self.prior_precision.is_some() && self.prior_covariance.is_some(),
                [PriorPrecision, PriorCovariance],
            ),
            (self.noise_precision.and(self.noise_sd).is_some(), [NoisePrecision, NoiseSd]),
            (self.half_life.and(self.window).is_some(), [HalfLife, Window]),
        ] {
            (!given).ok_or_else(|| Error::clash("give {} or {}, not both", &pair))?;
        }
        let kind = self.kind();
        let takes_normal = matches!(kind, PriorKind::Gaussian | PriorKind::Conjugate);
        let belongs = |setting: Setting, owner: PriorKind| {
            Error::clash(
                "{} belongs to {}, not {}",
                &[setting, Prior(owner.name()), Prior(kind.name())],
            )
        };
        match (self.stated_normal(), self.noise_prior) {
            (Some(setting), _) if !takes_normal => {
                return Err(belongs(setting, PriorKind::Gaussian));
            }
            (_, Some(_)) if kind != PriorKind::Conjugate => {
                return Err(belongs(NoisePrior, PriorKind::Conjugate));
            }
            (_, None) if kind == PriorKind::Conjugate => {
                return Err(Error::clash("{} needs {}", &[Prior(kind.name()), NoisePrior]));
            }
            _ => {}
        }
        self.prior_mean
            .iter()
            .flatten()
            .try_for_each(|&mean| expect_finite("a prior mean", mean).map(drop))?;
        for (name, value) in [
            ("the prior precision", self.prior_precision),
            ("the noise sd", self.noise_sd),
            ("the noise precision", self.known_noise_precision()),
        ] {
            value.map(|value| expect_positive(name, value)).transpose()?;
        }
        let forgetting = self.half_life.and(Some(HalfLife)).or(self.window.and(Some(Window)));
        if let Some((reweighting, forgetting)) = self.reweighted_by().zip(forgetting) {
            return Err(Error::clash("{} does not go with {}", &[reweighting, forgetting]));
        }
        self.reweighting().map_or(Ok(()), |reweighting| reweighting.check())
    }

    /// Returns the first part of a prior on the coefficients that is given.
    fn stated_normal(&self) -> Option<Setting> {
        (self.prior_precision.and(Some(Setting::PriorPrecision)))
            .or(self.prior_covariance.as_ref().and(Some(Setting::PriorCovariance)))
            .or(self.prior_mean.as_ref().and(Some(Setting::PriorMean)))
    }

    fn kind(&self) -> PriorKind {
        self.prior
            .or(self.noise_prior.and(Some(PriorKind::Conjugate)))
            .or(self.stated_normal().and(Some(PriorKind::Gaussian)))
            .unwrap_or(PriorKind::Auto)
    }

    fn known_noise_precision(&self) -> Option<f64> {
        self.noise_precision.or(self.noise_sd.map(|sd| (1.0 / sd).powi(2)))
    }

    /// Tells whether anything is said of the prior or of the noise's level.
    pub fn states_prior(&self) -> bool {
        self.prior.is_some()
            || self.kind() != PriorKind::Auto
            || self.known_noise_precision().is_some()
    }

    /// Returns the prior.
    pub fn prior(&self) -> Prior {
        let spread = match &self.prior_covariance {
            Some(Covariance::Diagonal(variances)) => Normal::variances(variances.clone()),
            Some(Covariance::Full(matrix)) => Normal::covariance(matrix.clone()),
            None => self.prior_precision.map_or_else(Normal::tuned, Normal::precision),
        };
        let normal = self.prior_mean.clone().into_iter().fold(spread, Normal::mean);
        let [shape, scale] = self.noise_prior.unwrap_or_default();
        let prior = match self.kind() {
            PriorKind::Auto => Prior::auto(),
            PriorKind::Ridge => Prior::ridge(),
            PriorKind::Ard => Prior::ard(),
            PriorKind::Flat => Prior::flat(),
            PriorKind::Gaussian => Prior::gaussian(normal),
            PriorKind::Conjugate => Prior::conjugate(normal, shape, scale),
        };
        self.known_noise_precision()
            .into_iter()
            .fold(prior.intercept(!self.through_origin), Prior::noise_precision)
    }

    /// Returns how old rows are forgotten.
    pub fn forgetting(&self) -> Forgetting {
        let given =
            self.half_life.map(Forgetting::HalfLife).or(self.window.map(Forgetting::Window));
        given.unwrap_or(Forgetting::Never)
    }

    /// Returns the setting, if any, for which a fit reweights its rows, and so reads them several times.
    pub fn reweighted_by(&self) -> Option<Setting> {
        self.robust
            .then_some(Setting::Robust)
            .or(self.varying_noise.then_some(Setting::VaryingNoise))
    }

    pub(super) fn reweighting(&self) -> Option<Reweighting> {
        let plain = self.reweighted_by().map(|_| Reweighting::new(self.prior()))?;
        Some(plain.robust(self.robust).varying_noise(self.varying_noise))
    }

    /// Refuses the settings of a model that could not learn its rows a few at a time.
    ///
    /// # Errors
    ///
    /// As [`Spec::check`], and [`Error::Clash`] if they reweight the rows.
    pub fn check_incremental(&self) -> Result<()> {
        self.check()?;
        self.reweighted_by().map_or(Ok(()), |setting| Err(all_rows_at_once(setting)))
    }
}

pub(super) fn all_rows_at_once(setting: Setting) -> Error {
    Error::clash(
        "a model with {} cannot be updated, merged or streamed: each row's weight depends on all the \
         other rows, and the model keeps none of them; give all the rows to one fit",
        &[setting],
    )
}
