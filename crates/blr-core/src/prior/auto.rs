//! The `auto` prior: shrink only when rows are scarce, and never a term that the rows show to matter.

use super::classes::Classes;
use super::design::{Design, coded_columns};
use super::fit::{Fit, Status, Tuning};
use super::flat;
use super::ridge::{expect_two_rows, log_likelihood};
use crate::error::Result;
use crate::input::{Kind, Term};
use crate::solver::{Problem, Solution, Solver};
use crate::summary::AMPLE_ROWS;

pub(super) fn fit(problem: Problem<'_>) -> Result<Fit> {
    expect_two_rows(problem, "auto")?;
    let moments = problem.moments;
    if let Some(terms) = moments.terms.as_ref().filter(|terms| terms.has(Kind::Spline)) {
        let (terms, columns) = terms.split_splines(problem.intercept);
        let split = moments.combine(columns.clone(), Some(terms));
        let mut fit = fit(Problem { moments: &split, ..problem })?;
        // A feature that is a column of the split keeps its status. A B-spline is always fitted.
        let (mut statuses, feature) =
            (vec![Status::Fitted; moments.features()], |j: usize| columns[j].feature());
        (0..columns.len())
            .filter_map(|j| Some((feature(j)?, j)))
            .for_each(|(own, j)| statuses[own] = fit.statuses[j]);
        fit.aliased.iter_mut().for_each(|open| open.feature = open.feature.and_then(feature));
        fit.sources.iter_mut().for_each(|source| *source = columns[*source].parts[0].0);
        fit.departures = fit.departures.map(|frame| frame.compose(&columns, problem.origin()));
        let composed = fit.solution.frame.compose(&columns, problem.origin());
        fit.coding.split = Some((std::mem::replace(&mut fit.solution.frame, composed), columns));
        return Ok(Fit { statuses, ..fit });
    }

    let columns = coded_columns(problem);
    let is_pooled = moments.terms.as_ref().is_some_and(|terms| terms.0.iter().any(Term::is_pooled));
    if is_ample(problem, columns.len()) && !is_pooled && moments.unfaded.is_none() {
        let solver = flat::coded(problem, &columns)?;
        if solver.rank() == solver.width() {
            let fit = flat::least_squares(&solver);
            let log_evidence = log_evidence(&solver, problem, &fit.solution, None, solver.width());
            return Ok(Fit { log_evidence, ..fit });
        }
    }
    shrink(problem)
}

fn is_ample(problem: Problem<'_>, columns: usize) -> bool {
    problem.free_count() >= AMPLE_ROWS * columns as f64
}

fn shrink(problem: Problem<'_>) -> Result<Fit> {
    let mut design = Design::new(problem)?;
    let distinct = problem.moments.distinct_count();
    if !is_ample(problem, design.solver.rank()) && distinct > 1.001 {
        design.solver.problem.count = distinct;
    }
    let (solver, free_count) = (&design.solver, design.solver.problem.free_count());
    let mut classes = Classes::new(solver);
    let solution = classes.settle();

    let is_shrunk = classes.variances.shrinkages.iter().any(|&shrinkage| shrinkage > 0.0);
    let edf = classes.edf(&solution);
    // σ² is the larger of the restricted likelihood's Q/(k − unshrunk columns) and the residuals' RSS/ν.
    let (dof, root_misfit) = ((free_count - edf).max(1.0), solution.root_misfit());
    let residual_share = solution.residual_squares(&solution.mean(), root_misfit);
    let divisor = classes.free_rows().min(dof / residual_share);

    let unshrunk = classes.unshrunk_alone().map(|variances| solver.solve(&variances));
    let evidence =
        log_evidence(solver, problem, &solution, unshrunk.as_ref(), classes.unshrunk_rank());
    let tuning = if is_shrunk { Tuning::Terms { determined: edf } } else { Tuning::Fixed };
    let fit = Fit {
        log_evidence: evidence.map(|evidence| evidence + classes.log_occam_factor()),
        residual_dof: is_shrunk.then_some(free_count - edf),
        ..Fit::of(solver, &classes.variances, solution.with_dof(divisor, dof), tuning)
    };
    design.finish(fit, &classes.pooled_features())
}

/// Returns ln p(y) at the solution's variances. `unshrunk` is the solution of the `rank` flat columns alone,
/// if there are others.
///
/// A flat prior has no evidence, so here those columns have the unit-information prior about their estimates (Kass
/// and Wasserman, 1995). Each then costs ½·ln(1 + n), as in the BIC, whatever the others explain.
fn log_evidence(
    solver: &Solver<'_>,
    problem: Problem<'_>,
    solution: &Solution,
    unshrunk: Option<&Solution>,
    rank: usize,
) -> Option<f64> {
    (!solver.is_exact() || problem.noise_precision.is_some()).then(|| {
        let first = solution.frame.first();
        let shrunk = unshrunk.map_or(0.0, |flat| {
            solution.half_log_determinant(first) - flat.half_log_determinant(first)
        });
        log_likelihood(problem, solution.root_misfit())
            - shrunk
            - 0.5 * rank as f64 * problem.count.ln_1p()
    })
}
