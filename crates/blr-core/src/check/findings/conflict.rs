//! Whether the rows contradict a prior that was given.

use super::Finding;
use super::p_value::two_sided;
use super::verdict::PRIOR_ALPHA;
use crate::linalg::Backend;
use crate::posterior::Posterior;
use crate::prior::Prior;

/// A prior that moves the posterior by fewer standard deviations than this does no harm, however wrong it is.
const LEAST_DFFITS: f64 = 0.25;

impl Prior {
    /// Returns a [`Finding::PriorConflict`] if the prior states where the coefficients lie, and the rows behind
    /// its `posterior` contradict it. It needs no rows, and takes O(p³) for such a prior.
    ///
    /// The prior counts as one extra row for each coefficient (Theil and Goldberger's mixed estimation, 1961).
    /// Bonferroni's outlier test is applied to those rows' studentized residuals t = e/(σ√(1 − h)).
    pub fn conflict<B: Backend>(&self, posterior: &Posterior<B>) -> Option<Finding> {
        self.is_given().then_some(())?;
        let (state, solution) = (&posterior.state, &posterior.state.fit.solution);
        let (leverages, (sd, dof)) =
            (solution.prior_leverages(&posterior.backend), solution.unit_noise());
        let size = leverages.len() as f64;
        let residual_dof = (state.count - size + leverages.iter().sum::<f64>()).max(1.0);
        let gap = |(index, &leverage): (usize, &f64)| {
            let rest = 1.0 - leverage;
            let t = solution.penalty.rows[index].residual(&state.weights).abs() / sd / rest.sqrt();
            // A tuned σ makes up the share h of the gap's variance, which gives Satterthwaite's degrees of freedom.
            let dof = if self.is_tuned() { residual_dof / leverage.powi(2) } else { dof };
            // Studentize externally: a σ from the rows has swollen by the gap itself.
            let distance = t / (1.0 - t * t / dof).max(1e-12).sqrt();
            let matters = rest > 1e-10 && t * (leverage / rest).sqrt() > LEAST_DFFITS;
            (matters && two_sided(distance, dof) * size < PRIOR_ALPHA).then_some((index, distance))
        };
        let gaps = leverages.iter().enumerate().filter_map(gap);
        let (coefficient, distance) = gaps.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Finding::PriorConflict { coefficient, distance })
    }
}
