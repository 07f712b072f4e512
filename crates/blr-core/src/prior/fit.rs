//! What every prior arrives at: a solution, and what is reported about it.

use super::coding::Coding;
use crate::linalg::Factor;
use crate::solver::{Frame, Solution, Solver, Variances};

/// The part that a coefficient plays in a fit. All but [`Status::Fitted`] are exactly zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It was estimated.
    Fitted,
    /// Its term does not vary, or not apart from the lower-order terms that it contains.
    LeftOut,
    /// The other columns of its term are measured against it, as for a first category.
    Reference,
    /// It is a combination of earlier columns, whose coefficients take in its effect.
    Aliased,
    /// The `ard` prior found that it does not earn its place.
    Pruned,
}

/// What a prior took from the rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tuning {
    /// Nothing, as under `auto` where rows are ample.
    Fixed,
    /// One shrinkage for all columns: under `ridge`, and under `ard` when the data single out no columns.
    Shrinkage {
        /// λ: the standardised slopes are N(0, σ²/λ).
        shrinkage: f64,
        /// γ: how many slopes the rows, and not the prior, determine.
        determined: f64,
    },
    /// A shrinkage for each class of terms, under `auto`.
    Terms {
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
    /// k − γ, where the degrees of freedom are that or 1.
    pub residual_dof: Option<f64>,
    pub coding: Coding,
    /// A feature of the term behind each z, but for the open ones.
    pub sources: Vec<usize>,
    /// The features that equal combinations of others in every fitted row, and each one's departure from that.
    pub aliased: Vec<Aliased>,
    pub departures: Option<Frame>,
    /// The factor of the rows alone, in the same coordinates, if there is a penalty.
    pub data: Option<Factor>,
}

/// A feature that is aliased or constant. A piece of a spline is no feature.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aliased {
    pub feature: Option<usize>,
    /// A typical departure.
    pub scale: f64,
}

impl Fit {
    /// Returns the fit of a solution that has a z for each of `sources`. `data` is deflated.
    pub(super) fn new(
        solution: Solution,
        sources: Vec<usize>,
        mut data: Option<Factor>,
        tuning: Tuning,
    ) -> Self {
        // A direction that the rows leave open gets a variance that is huge, and yet far from rounding errors.
        if let Some(data) = &mut data {
            for (j, norm) in data.column_norms().into_iter().enumerate() {
                if data.pivot(j) == 0.0 {
                    data.set_pivot(j, (1e-7 * norm).max(1e-130));
                }
            }
        }
        let mut statuses = vec![Status::LeftOut; solution.frame.features()];
        sources.iter().for_each(|&feature| statuses[feature] = Status::Fitted);
        Self {
            solution,
            log_evidence: None,
            tuning,
            statuses,
            reported_weight: 1.0,
            residual_dof: None,
            coding: Coding::default(),
            sources,
            aliased: Vec::new(),
            departures: None,
            data,
        }
    }

    /// Returns the fit at the `variances` that a rule chose, with σ² = Q/`divisor` and no evidence yet.
    pub(super) fn at(
        solver: &Solver<'_>,
        variances: &Variances,
        [divisor, dof]: [f64; 2],
        tuning: Tuning,
    ) -> Self {
        Self::of(solver, variances, solver.solve(variances).with_dof(divisor, dof), tuning)
    }

    /// As [`Fit::at`], given the solution there.
    pub(super) fn of(
        solver: &Solver<'_>,
        variances: &Variances,
        solution: Solution,
        tuning: Tuning,
    ) -> Self {
        let kept = variances.kept();
        let data = kept
            .iter()
            .any(|&axis| variances.shrinkages[axis] > 0.0)
            .then(|| solver.rows_in(&kept).1);
        let mut fit = Self::new(
            solution,
            kept.iter().map(|&axis| solver.columns[axis]).collect(),
            data,
            tuning,
        );
        for (&column, shrinkage) in solver.columns.iter().zip(&variances.shrinkages) {
            fit.statuses[column] =
                if shrinkage.is_finite() { Status::Fitted } else { Status::Pruned };
        }
        Self { reported_weight: solver.problem.weight_unit(), ..fit }
    }
}
