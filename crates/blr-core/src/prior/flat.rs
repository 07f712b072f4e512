//! The `flat` prior: least squares.

use super::fit::{Fit, Status, Tuning};
use crate::error::{Column, Error, Result};
use crate::solver::{Problem, Sizes, Solver, Variances};

pub(super) fn fit(problem: Problem<'_>) -> Result<Fit> {
    let Problem { moments, intercept, noise_precision, .. } = problem;
    let redundant = moments.terms.as_ref().map(|terms| terms.redundant(intercept));
    let columns: Vec<usize> = (0..moments.features())
        .filter(|&j| redundant.as_ref().is_none_or(|redundant| !redundant[j]))
        .collect();
    let needed = columns.len() + usize::from(intercept) + usize::from(noise_precision.is_none());
    problem.expect_count(
        "flat",
        needed as f64,
        "the `auto` prior can fit more columns than rows",
    )?;

    let sizes = Sizes::of(problem);
    let solver = Solver::of_columns(problem, &sizes, &columns)?;
    if let Some((axis, multiples)) = solver.first_dependence() {
        return Err(Error::Dependent { columns: culprits(&solver, &sizes, axis, multiples) });
    }
    let dof = problem.free_count() - columns.len() as f64;
    let mut fit =
        Fit::at(&solver, &Variances::shared(columns.len(), 0.0), [dof, dof], Tuning::Fixed);
    let others = fit.statuses.iter_mut().filter(|status| **status != Status::Fitted);
    others.for_each(|status| *status = Status::Reference);
    Ok(fit)
}

/// Returns the columns that have a share in the combination that equals the one at `axis`, and that one.
fn culprits(solver: &Solver<'_>, sizes: &Sizes, axis: usize, multiples: Vec<f64>) -> Vec<Column> {
    const NEGLIGIBLE: f64 = 1e-7;
    let (frame, dependent) = (&solver.frame, solver.columns[axis]);
    let mut parts: Vec<(usize, f64)> = solver.columns.iter().copied().zip(multiples).collect();
    parts.retain(|&(column, multiple)| {
        multiple.abs() * sizes.norms[column]
            > NEGLIGIBLE * sizes.norms[dependent] + sizes.rounding[dependent]
    });
    let constant = parts.iter().fold(frame.origin[dependent], |rest, &(column, multiple)| {
        rest - multiple * frame.origin[column]
    });
    let with_intercept = frame.intercept
        && (parts.is_empty() || constant.abs() > NEGLIGIBLE * frame.origin[dependent].abs());
    let features = parts.iter().map(|part| part.0).chain([dependent]).map(Column::Feature);
    with_intercept.then_some(Column::Intercept).into_iter().chain(features).collect()
}
