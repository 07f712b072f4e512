//! The `flat` prior: least squares.

use super::reduced::{Reduced, Sizes, expect_not_tiny};
use super::{Fit, Problem, Status, Tuning};
use crate::error::{Column, Error, Result};

pub(super) fn fit(problem: Problem<'_>) -> Result<Fit> {
    let Problem { moments, intercept, noise_precision, .. } = problem;
    let redundant = moments.terms.as_ref().map(|terms| terms.redundant(intercept));
    let columns: Vec<usize> = (0..moments.features())
        .filter(|&j| redundant.as_ref().is_none_or(|redundant| !redundant[j]))
        .collect();
    let (slopes, dof) = (columns.len(), problem.free_count() - columns.len() as f64);
    let needed = slopes + usize::from(intercept) + usize::from(noise_precision.is_none());
    problem.expect_count(
        "flat",
        needed as f64,
        "the `auto` prior can fit more columns than rows",
    )?;

    let sizes = Sizes::of(problem);
    columns.iter().try_for_each(|&column| expect_not_tiny(moments, column, sizes.norms[column]))?;
    let reduced = Reduced::new(problem, &sizes, columns, Vec::new())?;
    // A column is dependent if rounding errors in it and the earlier ones could account for its residual.
    let amplified = reduced.factor.amplification(&reduced.rounding, f64::INFINITY);
    if let Some(axis) = amplified.iter().position(|amplified| !(0.0..1.0).contains(amplified)) {
        return Err(Error::Dependent { columns: culprits(&reduced, &sizes, axis) });
    }
    let fit = reduced.solve(vec![0.0; slopes], dof, dof, Tuning::Fixed);
    Ok(Fit { absent: vec![Status::Reference; moments.features()], ..fit })
}

/// Returns the columns that have a share in the combination that equals the one at `axis`, and that one.
fn culprits(reduced: &Reduced<'_>, sizes: &Sizes, axis: usize) -> Vec<Column> {
    const NEGLIGIBLE: f64 = 1e-7;
    let (frame, multiples) = (&reduced.frame, reduced.factor.regress(axis, axis));
    let dependent = frame.columns[axis];
    let mut parts: Vec<(usize, f64)> = frame.columns.iter().copied().zip(multiples).collect();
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
