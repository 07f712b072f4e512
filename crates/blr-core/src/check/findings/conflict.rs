//! Whether the rows contradict a prior that was given.

use super::Finding;
use super::p_value::two_sided;
use super::verdict::PRIOR_ALPHA;
use crate::linalg::Algebra;
use crate::posterior::State;

/// A prior that moves the posterior by fewer standard deviations than this does no harm, however wrong it is.
const LEAST_DFFITS: f64 = 0.25;

/// Treats the prior as one extra row for each coefficient (Theil and Goldberger's mixed estimation, 1961), and
/// applies Bonferroni's outlier test to those rows' studentized residuals e/(σ√(1 − h)).
pub(super) fn find(algebra: &dyn Algebra, state: &State) -> Option<Finding> {
    let (size, (sd, dof)) = (state.weights.len(), state.fit.solution.unit_noise());
    let gap = |(index, leverage): (usize, f64)| {
        let residual = state.fit.solution.penalty.rows[index].residual(&state.weights).abs() / sd;
        let rest = 1.0 - leverage;
        let distance = residual / rest.sqrt();
        (rest > 1e-10 && distance * (leverage / rest).sqrt() > LEAST_DFFITS)
            .then_some((index, distance))
    };
    let gaps = state.fit.solution.prior_leverages(algebra).into_iter().enumerate().filter_map(gap);
    let (coefficient, distance) = gaps.max_by(|a, b| a.1.total_cmp(&b.1))?;
    // Studentize externally: a learned σ has swollen by the row's own residual.
    let distance = distance / (1.0 - distance * distance / dof).max(1e-12).sqrt();
    (two_sided(distance, dof) * (size as f64) < PRIOR_ALPHA)
        .then_some(Finding::PriorConflict { coefficient, distance })
}
