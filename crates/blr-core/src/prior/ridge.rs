//! The `ridge` prior: one variance for all the standardised columns (Hoerl and Kennard's ridge regression,
//! 1970), at its posterior median.

use std::f64::consts::PI;

use super::fit::{Fit, Tuning};
use super::marginal::{Median, Misfit};
use crate::error::Result;
use crate::solver::{Problem, Ridge, Solver, Variances};

pub(super) fn fit(problem: Problem<'_>) -> Result<Fit> {
    expect_two_rows(problem, "ridge")?;
    let solver = Solver::standardized(problem)?;
    Ok(shrink(&solver, &solver.profile()))
}

/// A prior that shrinks needs only two rows.
pub(super) fn expect_two_rows(problem: Problem<'_>, prior: &'static str) -> Result<()> {
    // Two rows that have faded or have fractional counts stand for less than two.
    let least = if problem.moments.tally.rows > 1 { 1.001 } else { 2.0 };
    problem.expect_count(prior, least, "a `gaussian` prior with given precisions needs none")
}

pub(super) fn shrink(solver: &Solver<'_>, ridge: &Ridge) -> Fit {
    let problem = solver.problem;
    let (weight_unit, free_count) = (problem.weight_unit(), problem.free_count());
    let Median { shrinkage, edf, log_integral, .. } = Median::new(
        problem,
        ridge,
        Misfit::new(problem, ridge, free_count),
        weight_unit,
        f64::INFINITY,
    );
    let variances = Variances::shared(solver.width(), shrinkage * weight_unit);
    let tuning = Tuning::Shrinkage { shrinkage, determined: edf };
    let fit = Fit::at(solver, &variances, [free_count, (free_count - edf).max(1.0)], tuning);
    let root_squares = match problem.noise_precision {
        Some(_) => Some(ridge.residual.sqrt() * ridge.target_unit),
        None => (!solver.is_exact()).then_some(ridge.target_unit),
    };
    Fit {
        log_evidence: root_squares.map(|root| log_likelihood(problem, root) + log_integral),
        residual_dof: Some(free_count - edf),
        ..fit
    }
}

/// Returns ln p(y) where Q = `root_squares`², but for the determinant that the slopes bring.
pub(super) fn log_likelihood(problem: Problem<'_>, root_squares: f64) -> f64 {
    let (moments, weight_unit) = (problem.moments, problem.weight_unit());
    let half_free = 0.5 * problem.free_count();
    let noise = match problem.noise_precision {
        Some(precision) => {
            half_free * (precision / (2.0 * PI)).ln() - 0.5 * precision * root_squares.powi(2)
        }
        None => {
            libm::lgamma(half_free)
                - half_free * ((PI / weight_unit).ln() + 2.0 * root_squares.ln())
        }
    };
    let intercept =
        if problem.intercept { (moments.centre.weight / weight_unit).ln() } else { 0.0 };
    noise - 0.5 * intercept
        + 0.5 * (moments.tally.log_weight - moments.tally.count * weight_unit.ln())
}
