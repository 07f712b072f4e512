//! The `auto` prior: the slopes on the standardised columns are N(0, σ²/λ), with λ = d·e⁻ᵘ at the
//! posterior median of u.

use std::f64::consts::PI;

use super::median::{Likelihood, median_and_log_evidence};
use super::reduced::Reduced;
use super::spectrum::{Ridge, Spectrum};
use super::standardize::standardize;
use super::{Fit, Problem, Tuning};
use crate::error::Result;
use crate::linalg::vector;

/// The problem on the standardised columns Z.
pub(super) struct Standardized<'a> {
    pub reduced: Reduced<'a>,
    /// What each z is divided by to give Z.
    pub scales: Vec<f64>,
    pub ridge: Ridge,
}

/// How the penalised sum of squares enters the log likelihood.
#[derive(Clone, Copy)]
pub(super) enum Misfit {
    /// As −(k/2)·ln Q, with the noise integrated out.
    Learned { free_count: f64 },
    /// As −βQ/2, with β in the ridge's units.
    Known { precision: f64 },
}

pub(super) fn fit(problem: Problem<'_>) -> Result<Fit> {
    Ok(Standardized::new(problem, "auto")?.shrink())
}

impl<'a> Standardized<'a> {
    pub(super) fn new(problem: Problem<'a>, prior: &'static str) -> Result<Self> {
        // Two rows that have faded or have fractional counts stand for less than two.
        let least = if problem.moments.tally.rows > 1 { 1.001 } else { 2.0 };
        problem.expect_count(
            prior,
            least,
            "a `gaussian` prior with given precisions needs none",
        )?;
        let (reduced, scales) = standardize(problem)?;
        let mut rows = Ridge::rows_of(&reduced.factor);
        scales
            .iter()
            .enumerate()
            .for_each(|(j, scale)| vector::scale(rows.column_mut(j + 1), 1.0 / scale));
        Ok(Self { ridge: Ridge::new(rows, reduced.factor.last_pivot()), reduced, scales })
    }

    pub(super) fn misfit(&self) -> Misfit {
        match self.reduced.problem.noise_precision {
            Some(precision) => {
                Misfit::Known { precision: precision * self.ridge.target_unit.powi(2) }
            }
            None => Misfit::Learned { free_count: self.reduced.problem.free_count() },
        }
    }

    pub(super) fn shrink(&self) -> Fit {
        let (problem, weight_unit) = (self.reduced.problem, self.reduced.weight_unit());
        let (columns, free_count) = (self.scales.len().max(1) as f64, problem.free_count());
        let marginal = Marginal {
            spectrum: Spectrum::new(problem.algebra, &self.ridge),
            residual: self.ridge.residual,
            misfit: self.misfit(),
            shrinkage_at_zero: (columns * weight_unit / self.ridge.column_unit.powi(2))
                .clamp(1e-60, 1e60),
        };
        let (u, log_integral) = median_and_log_evidence(&marginal);
        let [point] = marginal.spectrum.points([marginal.shrinkage_at_zero * (-u).exp()]);

        let (shrinkage, determined) = (columns * (-u).exp(), point.determined);
        let roots =
            self.scales.iter().map(|scale| scale * (shrinkage * weight_unit).sqrt()).collect();
        let tuning = Tuning::Shrinkage { shrinkage, determined };
        let fit = self.reduced.clone().solve(
            roots,
            free_count,
            (free_count - determined).max(1.0),
            tuning,
        );
        let has_evidence = !self.reduced.exact || problem.noise_precision.is_some();
        Fit { log_evidence: has_evidence.then(|| self.log_constant() + log_integral), ..fit }
    }

    /// Returns the part of ln p(y | u) that [`Marginal`] leaves out, since it does not depend on u.
    fn log_constant(&self) -> f64 {
        let (problem, weight_unit) = (self.reduced.problem, self.reduced.weight_unit());
        let (tally, half_free) = (problem.moments.tally, 0.5 * problem.free_count());
        let noise = match problem.noise_precision {
            Some(precision) => {
                half_free * (precision / (2.0 * PI)).ln()
                    - 0.5 * precision * self.reduced.factor.last_pivot().powi(2)
            }
            None => {
                libm::lgamma(half_free)
                    - half_free * ((PI / weight_unit).ln() + 2.0 * self.ridge.target_unit.ln())
            }
        };
        let intercept = if problem.intercept {
            (problem.moments.centre.weight / weight_unit).ln()
        } else {
            0.0
        };
        noise - 0.5 * intercept + 0.5 * (tally.log_weight - tally.count * weight_unit.ln())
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
