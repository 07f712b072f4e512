//! How far a spline may be smoothed when it adjusts another term's effect.
//!
//! Where a column itself follows the spline's input, it takes over whatever smoothing removes from the curve, and
//! its coefficient is biased however many rows there are (Rice, 1986). The bias vanishes once the curve is flexible
//! enough to follow that column too (Speckman, 1988; Dominici, McDermott and Hastie, 2004).

use super::marginal::{Median, Misfit};
use crate::solver::Solver;

/// A column whose F statistic on the wiggles is under this has too little curve in it to take any over.
const LEAST_F: f64 = 2.0;

/// Only this many of the columns that follow the wiggles best are looked at, since each costs O(p³).
const MOST_COLUMNS: usize = 4;

/// Returns the largest λ for the columns `wiggles`: the least that any of the `free` columns would choose as a
/// target. Each comes with its term, and with whether it is an effect to protect.
pub(super) fn largest_shrinkage(
    solver: &Solver<'_>,
    wiggles: &[usize],
    free: &[(usize, usize, bool)],
) -> f64 {
    let (problem, effects) =
        (solver.problem, Vec::from_iter(free.iter().filter(|column| column.2)));
    let rows = problem.free_count() - free.len() as f64;
    if effects.is_empty() || rows < 2.0 {
        return f64::INFINITY;
    }
    let shares =
        solver.explained_by(wiggles, &Vec::from_iter(effects.iter().map(|column| column.0)));
    let by_chance = wiggles.len() as f64 / problem.free_count();
    let mut ranked = Vec::from_iter(shares.into_iter().zip(effects));
    ranked.retain(|(share, _)| share * (1.0 - by_chance) > LEAST_F * by_chance * (1.0 - share));
    ranked.sort_by(|a, b| (b.0 as f32).total_cmp(&(a.0 as f32)));
    let shrinkage = |&(_, &(axis, term, _)): &(f64, _)| {
        let others =
            Vec::from_iter(free.iter().filter(|other| other.1 != term).map(|other| other.0));
        let (ridge, misfit) =
            (solver.profile_of(axis, wiggles, &others)?, Misfit::Learned { free_count: rows });
        Some(Median::new(problem, &ridge, misfit, problem.mean_weight(), f64::INFINITY).shrinkage)
    };
    ranked.iter().take(MOST_COLUMNS).filter_map(shrinkage).fold(f64::INFINITY, f64::min)
}
