//! The `flat` prior: least squares.

use super::design::{Design, coded_columns};
use super::fit::{Fit, Status, Tuning};
use crate::error::Result;
use crate::solver::{Problem, Sizes, Solver, Variances};

pub(super) fn fit(problem: Problem<'_>) -> Result<Fit> {
    let solver = coded(problem, &coded_columns(problem))?;
    let (is_full, rank) = (solver.rank() == solver.width(), solver.rank());
    // A dependence shows only where there is a row to spare.
    let spare = usize::from(problem.noise_precision.is_none() || !is_full);
    if is_full || problem.free_count() < (rank + spare) as f64 {
        let needed = solver.width()
            + usize::from(problem.intercept)
            + usize::from(problem.noise_precision.is_none());
        problem.expect_count(
            "flat",
            needed as f64,
            "the `auto` prior can fit more columns than rows",
        )?;
    }
    if is_full {
        return Ok(least_squares(&solver));
    }
    let design = Design::new(problem)?;
    let (solver, dof) = (&design.solver, problem.free_count() - rank as f64);
    design.finish(
        Fit::at(solver, &Variances::shared(solver.width(), 0.0), [dof, dof], Tuning::Fixed),
        &[],
    )
}

/// Returns the solver of some columns as they are, with every dependence among them found.
pub(super) fn coded<'a>(problem: Problem<'a>, columns: &[usize]) -> Result<Solver<'a>> {
    let mut solver = Solver::of_columns(problem, &Sizes::of(problem), columns)?;
    solver.drop_doubtful_pivots();
    Ok(solver)
}

/// Returns the fit of independent columns. The features that are not among them are references.
pub(super) fn least_squares(solver: &Solver<'_>) -> Fit {
    let dof = solver.problem.free_count() - solver.width() as f64;
    let mut fit =
        Fit::at(solver, &Variances::shared(solver.width(), 0.0), [dof, dof], Tuning::Fixed);
    let others = fit.statuses.iter_mut().filter(|status| **status != Status::Fitted);
    others.for_each(|status| *status = Status::Reference);
    fit
}
