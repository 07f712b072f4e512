//! What every prior arrives at: a solution, and what is reported about it.

use crate::solver::{Solution, Solver, Variances};

/// The part that a coefficient plays in a fit. All but [`Status::Fitted`] are exactly zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It was estimated.
    Fitted,
    /// Its term does not vary, or not apart from the lower-order terms that it contains.
    LeftOut,
    /// The `flat` prior measures the other columns of its term against it, as for a first category.
    Reference,
    /// The `ard` prior found that it does not earn its place.
    Pruned,
}

/// What a prior took from the rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tuning {
    /// Nothing.
    Fixed,
    /// One shrinkage for all columns: under `auto`, and under `ard` when the data single out no columns.
    Shrinkage {
        /// λ: the standardised slopes are N(0, σ²/λ).
        shrinkage: f64,
        /// γ: how many slopes the rows, and not the prior, determine.
        determined: f64,
    },
    /// The columns that `ard` keeps.
    Relevance {
        /// How many they are.
        kept: usize,
    },
    /// The precisions of a `gaussian` prior, one or both of which maximise the evidence.
    Precisions {
        /// α, where S₀ = I/α. It is infinite if the rows give no reason to leave the prior mean.
        prior_precision: Option<f64>,
        /// β.
        noise_precision: f64,
    },
}

/// A solution, with what is reported about it.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub solution: Solution,
    pub log_evidence: Option<f64>,
    pub tuning: Tuning,
    /// For each feature.
    pub statuses: Vec<Status>,
    /// The precision weight of the row whose noise is reported: the mean one where only the weights'
    /// ratios matter, and otherwise 1.
    pub reported_weight: f64,
}

impl Fit {
    /// Returns the fit at the `variances` that a rule chose, with σ² = Q/`divisor` and no evidence yet.
    pub(super) fn at(
        solver: &Solver<'_>,
        variances: &Variances,
        [divisor, dof]: [f64; 2],
        tuning: Tuning,
    ) -> Self {
        let mut statuses = vec![Status::LeftOut; solver.frame.features()];
        for (&column, shrinkage) in solver.columns.iter().zip(&variances.shrinkages) {
            statuses[column] = if shrinkage.is_finite() { Status::Fitted } else { Status::Pruned };
        }
        let solution = solver.solve(variances).with_dof(divisor, dof);
        let reported_weight = solver.problem.weight_unit();
        Self { solution, log_evidence: None, tuning, statuses, reported_weight }
    }
}
