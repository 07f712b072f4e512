//! The restricted (REML) likelihood of one variance, with the coefficients integrated out.

use super::median::{Likelihood, median_and_log_evidence};
use crate::solver::{Problem, Ridge, Spectrum};

/// How the penalised sum of squares enters the log likelihood.
#[derive(Clone, Copy)]
pub(super) enum Misfit {
    /// As −(k/2)·ln Q, with the noise integrated out.
    Learned { free_count: f64 },
    /// As −βQ/2, with β in the ridge's units.
    Known { precision: f64 },
}

impl Misfit {
    /// `free_count` is the count, less the coefficients that have a flat prior.
    pub(super) fn new(problem: Problem<'_>, ridge: &Ridge, free_count: f64) -> Self {
        match problem.noise_precision {
            Some(precision) => Self::Known { precision: precision * ridge.target_unit.powi(2) },
            None => Self::Learned { free_count },
        }
    }

    /// Returns the gain in log likelihood when Q goes from `old` to `new`. The `change` is given too,
    /// because it keeps the digits that the difference would lose.
    pub(super) fn gain(self, old: f64, change: f64, new: f64) -> f64 {
        match self {
            Self::Learned { free_count } if new < 0.5 * old => -0.5 * free_count * (new / old).ln(),
            Self::Learned { free_count } => -0.5 * free_count * (change / old).ln_1p(),
            Self::Known { precision } => -0.5 * precision * change,
        }
    }
}

/// The λ = d·e⁻ᵘ of d columns at the posterior median of u, or a cap if that is lower.
pub(super) struct Median {
    /// For rows whose weight is the unit that was given.
    pub shrinkage: f64,
    /// γ at that λ.
    pub edf: f64,
    /// ln ∫ p(y | u) p(u) du, without the factors that do not depend on u.
    pub log_integral: f64,
    /// That, less the same of ln p(y | u) at the median.
    pub log_occam_factor: f64,
}

impl Median {
    pub(super) fn new(
        problem: Problem<'_>,
        ridge: &Ridge,
        misfit: Misfit,
        weight_unit: f64,
        cap: f64,
    ) -> Self {
        let columns = (ridge.rows.columns() - 1).max(1) as f64;
        let marginal = Marginal {
            spectrum: Spectrum::new(problem.algebra, ridge),
            residual: ridge.residual,
            misfit,
            shrinkage_at_zero: (columns * weight_unit / ridge.column_unit.powi(2))
                .clamp(1e-60, 1e60),
        };
        let (u, log_integral) = median_and_log_evidence(&marginal);
        let ([[falling, rising]], ratio) = (marginal.parts([u]), (-u).exp());
        let [point] =
            marginal.spectrum.points([marginal.shrinkage_at_zero * ratio.min(cap / columns)]);
        let log_occam_factor = log_integral - falling - rising;
        Self { shrinkage: cap.min(columns * ratio), edf: point.edf, log_integral, log_occam_factor }
    }
}

/// p(y | u) ∝ Π(1 + eᵢ/λ)^(−½) · Q(λ)^(−k/2), or its Gaussian form where the noise is known.
struct Marginal {
    spectrum: Spectrum,
    residual: f64,
    misfit: Misfit,
    /// λ at u = 0, in the ridge's units.
    shrinkage_at_zero: f64,
}

impl Likelihood for Marginal {
    fn parts<const N: usize>(&self, u: [f64; N]) -> [[f64; 2]; N] {
        self.spectrum.values(u.map(|u| self.shrinkage_at_zero * (-u).exp())).map(|point| {
            let rising = match self.misfit {
                Misfit::Learned { free_count } => {
                    -0.5 * free_count * (self.residual + point.excess).ln()
                }
                Misfit::Known { precision } => -0.5 * precision * point.excess,
            };
            [-0.5 * point.log_determinant, rising]
        })
    }
}
