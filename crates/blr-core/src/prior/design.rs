//! A design that may be short of full rank: its references, its aliased columns, and the prior of the
//! directions that its rows leave open.

use super::fit::{Aliased, Fit, Status};
use crate::error::Result;
use crate::input::{Kind, Relation};
use crate::solver::{Frame, Problem, Sizes, Solver};

/// The weak prior's sd, in sds of the target for one sd of a column: the default of rstanarm (Gelman et al.,
/// 2008). It allows any effect that the target's own spread does.
pub(crate) const WEAK_SD: f64 = 2.5;

fn references(problem: Problem<'_>) -> Vec<Relation> {
    problem
        .moments
        .terms
        .as_ref()
        .map_or_else(Vec::new, |terms| terms.references(problem.intercept))
}

/// Returns the features that are no reference.
pub(super) fn coded_columns(problem: Problem<'_>) -> Vec<usize> {
    let mut is_coded = vec![true; problem.moments.features()];
    references(problem).iter().for_each(|relation| is_coded[relation.0] = false);
    (0..is_coded.len()).filter(|&column| is_coded[column]).collect()
}

/// The standardised columns, with every level and every twin among them, so that none is special.
pub(super) struct Design<'a> {
    pub solver: Solver<'a>,
}

impl<'a> Design<'a> {
    pub(super) fn new(problem: Problem<'a>) -> Result<Self> {
        let mut solver = Solver::standardized(problem)?;
        solver.drop_doubtful_pivots();
        Ok(Self { solver })
    }

    /// Gives `fit` its coding, and a coordinate with the weak prior for each relation that the rows keep to.
    /// `pooled` features have a prior of their own, which bridges what the rows leave open.
    pub(super) fn finish(&self, mut fit: Fit, pooled: &[bool]) -> Result<Fit> {
        let (solver, problem) = (&self.solver, self.solver.problem);
        let (sizes, mut columns) = (Sizes::of(problem), coded_columns(problem));
        let is_pooled = |column: usize| pooled.get(column) == Some(&true);
        let is_full = solver.rank() == columns.len();
        // Without a row to spare, any column is a combination of others, and only a constant one stands out.
        columns.retain(|&column| {
            let is_constant = sizes.norms[column] <= sizes.rounding[column];
            // One that has moved before and is now idle has the weak prior already.
            let is_idle = is_constant
                && fit.statuses[column] == Status::Fitted
                && problem.moments.unfaded.is_some();
            !is_full && !is_idle && !is_pooled(column) && (is_constant || solver.has_spare_rows())
        });
        let mut coded = Solver::of_columns(problem, &sizes, &columns)?;
        coded.drop_doubtful_pivots();

        let (scales, weak_sd) = (self.scales(&sizes), WEAK_SD * solver.target_scale);
        let (mut departures, mut open, mut is_short) = (Vec::new(), Vec::new(), false);
        fit.coding.folds = references(problem);
        fit.coding.folds.iter().for_each(|relation| fit.statuses[relation.0] = Status::Reference);
        for (column, relation) in coded.aliases(&sizes) {
            let others = relation.parts.iter().map(|&(other, by)| (other, -by));
            let departure = Vec::from_iter([(column, 1.0)].into_iter().chain(others));
            let is_solved = fit.statuses[column] == Status::Fitted;
            if is_solved && solver.has_spare_rows() {
                is_short = true;
            } else {
                open.push((departure.clone(), weak_sd / scales[column]));
            }
            fit.statuses[column] = if is_solved { Status::Aliased } else { Status::LeftOut };
            fit.aliased.push(Aliased { feature: Some(column), scale: scales[column] });
            fit.coding.folds.push((column, relation));
            departures.push(departure);
        }
        // Which column comes out aliased depends on the order and the references. The null space does not.
        if is_short {
            let axes = Vec::from_iter(
                (0..solver.width()).filter(|&axis| !is_pooled(solver.columns[axis])),
            );
            let scales = Vec::from_iter(axes.iter().map(|&axis| scales[solver.columns[axis]]));
            open.extend(solver.null_space(&axes, &scales).into_iter().map(|axis| (axis, weak_sd)));
        }
        fit.solution.open(open);
        fit.departures =
            (!departures.is_empty()).then(|| Frame::new(false, problem.origin(), departures));
        Ok(fit)
    }

    /// Returns how far each feature moves for the weak prior's sd. For a level that is 1. A column that has never
    /// moved has no scale, so it too takes 1, or its value if that is smaller.
    fn scales(&self, sizes: &Sizes) -> Vec<f64> {
        let moments = self.solver.problem.moments;
        let root_weight = moments.centre.weight.sqrt();
        let own = |column: usize| match (sizes.norms[column], moments.centre.mean(column).abs()) {
            (norm, _) if norm > sizes.rounding[column] => norm / root_weight,
            (_, 0.0) => 1.0,
            (_, value) => value.min(1.0).max(1e6 * f64::EPSILON * value),
        };
        let mut scales: Vec<f64> = (0..moments.features()).map(own).collect();
        for (axis, &column) in self.solver.columns.iter().enumerate() {
            scales[column] = self.solver.scale(axis);
        }
        for (term, range) in
            moments.terms.iter().flat_map(|terms| terms.0.iter().zip(terms.ranges()))
        {
            if term.0.iter().all(|part| matches!(part.kind, Kind::Category { .. })) {
                scales[range].fill(1.0);
            }
        }
        scales
    }
}
