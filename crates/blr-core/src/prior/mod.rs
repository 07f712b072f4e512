//! The priors. Each is a rule for choosing variances, over the one solver.

mod ard;
mod auto;
mod classes;
mod coding;
mod confounding;
mod design;
mod evidence;
mod fit;
mod flat;
mod freeing;
mod gaussian;
mod marginal;
mod median;
mod normal;
mod ridge;
#[cfg(feature = "serde")]
mod saved;

pub(crate) use design::WEAK_SD;
pub(crate) use fit::Fit;
pub use fit::{Status, Tuning};
pub use normal::Normal;

use crate::error::{Error, Result, expect_positive, expect_within_limit};
use crate::input::Terms;
use crate::linalg::Algebra;
use crate::solver::Problem;
use crate::summary::{AMPLE_ROWS, Moments};

/// What is believed of the coefficients and the noise before any row is seen.
///
/// Every prior adds an intercept unless told not to, and learns the noise unless it is given. The numbers
/// in a prior are checked when it is first used.
#[derive(Clone, Debug, PartialEq)]
pub struct Prior {
    kind: Kind,
    intercept: bool,
    noise_precision: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Auto,
    Ridge,
    Ard,
    Flat,
    Gaussian(Normal),
    Conjugate { normal: Normal, shape: f64, scale: f64 },
}

impl Default for Prior {
    fn default() -> Self {
        Self::auto()
    }
}

impl Prior {
    fn new(kind: Kind) -> Self {
        Self { kind, intercept: true, noise_precision: None }
    }

    /// The default: least squares from five rows to a coefficient, and below that a shrinkage that spares the
    /// terms which matter. Splines are penalised. Its answers do not depend on the unit or origin of any column,
    /// and it needs two rows.
    pub fn auto() -> Self {
        Self::new(Kind::Auto)
    }

    /// Shrinks all slopes by one amount, which it learns. It is for predictions: useless columns drag a real
    /// effect toward zero, and its coefficients' intervals do not allow for that.
    pub fn ridge() -> Self {
        Self::new(Kind::Ridge)
    }

    /// Automatic relevance determination: as [`Prior::ridge`], but each column is shrunk by its own amount,
    /// and those that do not earn their place get a coefficient of exactly zero.
    pub fn ard() -> Self {
        Self::new(Kind::Ard)
    }

    /// Least squares with the classical standard errors: flat on the coefficients, and p(σ²) ∝ 1/σ².
    pub fn flat() -> Self {
        Self::new(Kind::Flat)
    }

    /// The textbook model, w ~ N(m₀, S₀) on all coefficients, the intercept included. A number stands for
    /// [`Normal::precision`]. Whichever of the prior precision and the noise precision is not given is set
    /// by maximising the evidence.
    pub fn gaussian(normal: impl Into<Normal>) -> Self {
        Self::new(Kind::Gaussian(normal.into()))
    }

    /// The normal-inverse-gamma prior: w | σ² ~ N(m₀, σ²V₀) and σ² ~ InvGamma(`shape`, `scale`), where
    /// `normal` gives m₀ and V₀.
    pub fn conjugate(normal: impl Into<Normal>, shape: f64, scale: f64) -> Self {
        Self::new(Kind::Conjugate { normal: normal.into(), shape, scale })
    }

    /// Takes the noise as known, with precision β = 1/σ². The posterior is then Gaussian.
    #[must_use]
    pub fn noise_precision(self, noise_precision: f64) -> Self {
        Self { noise_precision: Some(noise_precision), ..self }
    }

    /// Says whether the model has an intercept. It has by default.
    #[must_use]
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// Returns `auto`, `ridge`, `ard`, `flat`, `gaussian` or `conjugate`.
    pub fn name(&self) -> &'static str {
        match self.kind {
            Kind::Auto => "auto",
            Kind::Ridge => "ridge",
            Kind::Ard => "ard",
            Kind::Flat => "flat",
            Kind::Gaussian(_) => "gaussian",
            Kind::Conjugate { .. } => "conjugate",
        }
    }

    /// Tells whether the model has an intercept.
    pub fn has_intercept(&self) -> bool {
        self.intercept
    }

    /// Returns the noise precision, if it was given.
    pub fn known_noise_precision(&self) -> Option<f64> {
        self.noise_precision
    }

    /// Tells whether adding a constant to a column leaves the predictions as they are: with an intercept,
    /// under any prior but `gaussian` and `conjugate`.
    pub fn ignores_origins(&self) -> bool {
        self.intercept && matches!(self.kind, Kind::Auto | Kind::Ridge | Kind::Ard | Kind::Flat)
    }

    /// Tells whether the prior says where the coefficients lie, without a look at the rows.
    pub(crate) fn is_given(&self) -> bool {
        matches!(&self.kind, Kind::Gaussian(normal) | Kind::Conjugate { normal, .. } if !normal.is_tuned())
    }

    /// Returns the prior with `ridge` in place of `auto` or `ard`, whose fits jump as a term is freed or kept.
    pub(crate) fn continuous(&self) -> Self {
        if matches!(self.kind, Kind::Auto | Kind::Ard) {
            Self { kind: Kind::Ridge, ..*self }
        } else {
            self.clone()
        }
    }

    /// Tells whether a stream takes a new level for one more draw from those seen, and not from the prior.
    pub(crate) fn draws_new_levels(&self) -> bool {
        matches!(self.kind, Kind::Auto | Kind::Flat)
    }

    /// Tells whether only the ratios of precision weights matter.
    pub(crate) fn normalizes_weights(&self) -> bool {
        self.noise_precision.is_none()
            && matches!(self.kind, Kind::Auto | Kind::Ridge | Kind::Ard | Kind::Flat)
    }

    /// Tells whether the prior itself is set from the rows, so that it changes as they arrive.
    pub(crate) fn is_tuned(&self) -> bool {
        match &self.kind {
            Kind::Auto | Kind::Ridge | Kind::Ard => true,
            Kind::Gaussian(normal) => normal.is_tuned() || self.noise_precision.is_none(),
            Kind::Flat | Kind::Conjugate { .. } => false,
        }
    }

    /// Returns how many times as often as `ridge` a stream must tune it. The columns that `ard` keeps change
    /// in jumps, and a tuned noise stands still in between.
    pub(crate) fn restlessness(&self, moments: &Moments) -> u64 {
        let is_scarce = moments.tally.count < AMPLE_ROWS * moments.features() as f64;
        match self.kind {
            // Among few and fading rows, terms are freed and shrunk again in jumps.
            Kind::Auto if is_scarce && moments.unfaded.is_some() => 4,
            Kind::Ard => 64,
            Kind::Gaussian(_) if self.noise_precision.is_none() => 16,
            _ => 1,
        }
    }

    /// Refuses what no rows could put right.
    pub(crate) fn check(&self, algebra: &dyn Algebra, moments: &Moments) -> Result<()> {
        self.check_settings(moments)?;
        match &self.kind {
            Kind::Gaussian(normal) | Kind::Conjugate { normal, .. } => {
                normal.penalty(algebra, moments.features() + usize::from(self.intercept)).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn check_settings(&self, moments: &Moments) -> Result<()> {
        expect_within_limit(moments.features() + usize::from(self.intercept))?;
        self.noise_precision
            .map(|precision| expect_positive("the noise precision", precision))
            .transpose()?;
        if !self.ignores_origins() && moments.terms.as_ref().is_some_and(Terms::is_anchored) {
            return Err(Error::Incompatible(
                "an anchored basis needs an intercept and the `auto`, `ridge`, `ard` or `flat` prior",
            ));
        }
        if let Kind::Conjugate { normal, shape, scale } = &self.kind {
            expect_positive("the shape of the noise prior", *shape)?;
            expect_positive("the scale of the noise prior", *scale)?;
            if normal.is_tuned() {
                return Err(Error::Incompatible(
                    "the `conjugate` prior needs a given precision or covariance",
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn fit(&self, algebra: &dyn Algebra, moments: &Moments) -> Result<Fit> {
        self.check_settings(moments)?;
        let problem = Problem {
            algebra,
            moments,
            intercept: self.intercept,
            noise_precision: self.noise_precision,
            count: moments.tally.count,
        };
        let fit = match &self.kind {
            Kind::Auto => auto::fit(problem),
            Kind::Ridge => ridge::fit(problem),
            Kind::Ard => ard::fit(problem),
            Kind::Flat => flat::fit(problem),
            Kind::Gaussian(normal) => gaussian::fit(problem, normal),
            Kind::Conjugate { normal, shape, scale } => {
                gaussian::fit_conjugate(problem, normal, *shape, *scale)
            }
        }?;
        let sound = fit.solution.is_sound(moments.features())
            && fit.log_evidence.is_none_or(f64::is_finite);
        if sound { Ok(fit) } else { Err(Error::Overflow) }
    }
}
