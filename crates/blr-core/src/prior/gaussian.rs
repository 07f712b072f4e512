//! The `gaussian` and `conjugate` priors, which are stated on the coefficients as they are.

use std::f64::consts::PI;

use super::evidence;
use super::fit::{Fit, Tuning};
use super::normal::Normal;
use crate::error::Result;
use crate::linalg::Factor;
use crate::solver::{Noise, Penalty, Problem, Sizes};

/// S = (S₀⁻¹ + βΦᵀΦ)⁻¹ and m = S(S₀⁻¹m₀ + βΦᵀy).
pub(super) fn fit(problem: Problem<'_>, normal: &Normal) -> Result<Fit> {
    let mut penalty = normal
        .penalty(problem.algebra, problem.moments.features() + usize::from(problem.intercept))?;
    if let Some(noise_precision) = problem.noise_precision.filter(|_| !normal.is_tuned()) {
        penalty.scale(1.0 / noise_precision.sqrt());
        return Ok(with_known_noise(problem, problem.moments.scatter(), penalty, noise_precision));
    }
    let best = evidence::maximize(problem, &penalty, normal.is_tuned())?;
    penalty.scale(best.root_ratio);
    let tuned = normal.is_tuned().then_some(best.prior_precision);
    let tuning = Tuning::Precisions {
        prior_precision: tuned.or(normal.given_precision()),
        noise_precision: best.noise_precision,
    };
    Ok(Fit { tuning, ..with_known_noise(problem, &best.centred, penalty, best.noise_precision) })
}

/// σ² ~ InvGamma(a₀ + n/2, b₀ + Q/2), which makes the coefficients Student-t.
pub(super) fn fit_conjugate(
    problem: Problem<'_>,
    normal: &Normal,
    shape: f64,
    scale: f64,
) -> Result<Fit> {
    let penalty = normal
        .penalty(problem.algebra, problem.moments.features() + usize::from(problem.intercept))?;
    if let Some(noise_precision) = problem.noise_precision {
        return Ok(with_known_noise(problem, problem.moments.scatter(), penalty, noise_precision));
    }
    let (count, root_scale) = (problem.moments.tally.count, (2.0 * scale).sqrt());
    let dof = 2.0 * shape + count;
    let misfit = |root_squares: f64| {
        let gammas = libm::lgamma(0.5 * dof) - libm::lgamma(shape) - 0.5 * count * PI.ln();
        gammas + 2.0 * shape * root_scale.ln() - dof * root_squares.ln()
    };
    Ok(solve(
        problem,
        problem.moments.scatter(),
        Penalty { noise: root_scale, ..penalty },
        Noise::Learned { divisor: dof, dof },
        misfit,
    ))
}

fn with_known_noise(
    problem: Problem<'_>,
    centred: &Factor,
    penalty: Penalty,
    precision: f64,
) -> Fit {
    let sd = 1.0 / precision.sqrt();
    let misfit = |root_squares: f64| {
        0.5 * (problem.moments.tally.count * (precision / (2.0 * PI)).ln()
            - (root_squares / sd).powi(2))
    };
    solve(problem, centred, penalty, Noise::Known { sd }, misfit)
}

/// Stacks the prior's rows under the data's. `misfit(√Q)` is the noise's part of the log evidence.
fn solve(
    problem: Problem<'_>,
    centred: &Factor,
    penalty: Penalty,
    noise: Noise,
    misfit: impl Fn(f64) -> f64,
) -> Fit {
    let moments = problem.moments;
    let solution = problem.solve_stated(centred, penalty, noise);
    let log_evidence = misfit(solution.root_misfit()) - solution.half_log_determinant(0)
        + 0.5 * moments.tally.log_weight;
    let (data, sources) =
        (problem.deflated(&Sizes::of(problem)).0, (0..moments.features()).collect());
    Fit {
        log_evidence: Some(log_evidence),
        ..Fit::new(solution, sources, Some(data), Tuning::Fixed)
    }
}
