//! The summary in a prior's coordinates, with what is only rounding error set to zero.

use std::borrow::Cow;

use super::solution::Penalty;
use super::{Fit, Frame, Noise, Problem, Solution, Status, Tuning};
use crate::error::{Column, Error, MAX_VALUE, Result};
use crate::linalg::{Factor, vector};
use crate::summary::{Centre, Moments};

/// The sizes of the columns `[features | target]`: about their means with an intercept, else about zero.
pub(super) struct Sizes {
    pub norms: Vec<f64>,
    /// The length below which a column's residual on others cannot be told from zero.
    pub rounding: Vec<f64>,
}

impl Sizes {
    /// The data is off by a few ε of its distance from zero before it arrives. The arithmetic on it then
    /// adds errors that grow with the number of columns, and as the root of the number of rotations.
    pub(super) fn new(problem: Problem<'_>, centre: &Centre, centred_norms: &[f64]) -> Self {
        let tally = problem.moments.tally;
        let arithmetic =
            16.0 * centred_norms.len() as f64 + tally.count.min(tally.rows as f64).sqrt();
        let size = |(j, &centred): (usize, &f64)| {
            let whole = vector::hypot(centred, centre.weight.sqrt() * centre.mean(j));
            let norm = if problem.intercept { centred } else { whole };
            (norm, f64::EPSILON * (4.0 * whole + arithmetic * norm))
        };
        let (norms, rounding) = centred_norms.iter().enumerate().map(size).unzip();
        Self { norms, rounding }
    }

    pub(super) fn of(problem: Problem<'_>) -> Self {
        Self::new(problem, &problem.moments.centre, &problem.moments.factor.column_norms())
    }
}

/// Returns the factor of the columns about their means with an intercept, and else about zero.
pub(super) fn about_origin<'a>(
    centred: &'a Factor,
    centre: &Centre,
    intercept: bool,
) -> Cow<'a, Factor> {
    let mut factor = Cow::Borrowed(centred);
    if !intercept {
        let root = centre.weight.sqrt();
        factor.to_mut().add_row(1.0, |row| {
            row.iter_mut().enumerate().for_each(|(j, mean)| *mean = root * centre.mean(j))
        });
    }
    factor
}

/// Refuses a column, or the target, that varies but whose squares are in danger of underflow.
pub(super) fn expect_not_tiny(moments: &Moments, column: usize, norm: f64) -> Result<()> {
    let past = moments.unfaded.as_ref().map_or(0.0, |unfaded| unfaded.squares[column].sqrt());
    if norm > 0.0 && norm.max(past) < moments.centre.weight.sqrt() / MAX_VALUE {
        let column =
            if column == moments.features() { Column::Target } else { Column::Feature(column) };
        return Err(Error::TooSmall { column });
    }
    Ok(())
}

/// The rows `[z | target]` of a prior whose intercept, if any, is flat.
#[derive(Clone)]
pub(super) struct Reduced<'a> {
    pub problem: Problem<'a>,
    pub frame: Frame,
    /// A z that depends on earlier ones has a row of zeros. The last pivot is the floored residual.
    pub factor: Factor,
    /// For each z.
    pub rounding: Vec<f64>,
    /// The residual is rounding error although there are rows to spare.
    pub exact: bool,
}

impl<'a> Reduced<'a> {
    pub(super) fn new(
        problem: Problem<'a>,
        sizes: &Sizes,
        columns: Vec<usize>,
        lower: Vec<(usize, usize, f64)>,
    ) -> Result<Self> {
        let Problem { moments, intercept, .. } = problem;
        let (target, last) = (moments.features(), columns.len());
        expect_not_tiny(moments, target, sizes.norms[target])?;
        let origin = if intercept { moments.centre.origin.clone() } else { vec![0.0; target + 1] };
        let frame = Frame { intercept, origin, columns, lower };

        let mut rounding: Vec<f64> =
            frame.columns.iter().map(|&column| sizes.rounding[column]).collect();
        for &(axis, column, multiple) in &frame.lower {
            rounding[axis] += multiple.abs() * sizes.rounding[column];
        }
        let whole = about_origin(&moments.factor, &moments.centre, intercept);
        let mut factor = if frame.is_plain() {
            whole.into_owned()
        } else {
            whole.map(last + 1, |old, new| {
                frame.write_axes(new, |column| old[column]);
                new[last] = old[target];
            })
        };
        let rank = factor.deflate(&rounding);

        let exact =
            factor.last_pivot() <= sizes.rounding[target] && (rank as f64) < problem.free_count();
        let root_weight = moments.centre.weight.sqrt();
        let floor = f64::EPSILON
            * vector::hypot(sizes.norms[target], root_weight * frame.target_origin())
                .max(root_weight / MAX_VALUE);
        factor.set_pivot(last, factor.last_pivot().max(floor));
        Ok(Self { problem, frame, factor, rounding, exact })
    }

    /// Keeps only the given z, which are in increasing order.
    pub(super) fn retain(&mut self, axes: &[usize]) {
        self.factor = self.factor.select(&[axes, &[self.frame.columns.len()]].concat());
        self.frame.retain(axes);
    }

    /// Returns what the precision weights are divided by: their mean, where the noise is learned.
    pub(super) fn weight_unit(&self) -> f64 {
        if self.problem.noise_precision.is_none() {
            self.problem.moments.mean_weight()
        } else {
            1.0
        }
    }

    /// Returns the fit in which each z's coefficient is N(0, σ²/root²), with no evidence yet.
    pub(super) fn solve(self, mut roots: Vec<f64>, divisor: f64, dof: f64, tuning: Tuning) -> Fit {
        let (moments, reported_weight) = (self.problem.moments, self.weight_unit());
        let Self { problem, frame, mut factor, .. } = self;
        if frame.intercept {
            let (offset, mut first) = (&moments.centre.offset, vec![1.0; factor.size() + 1]);
            frame.write_axes(&mut first[1..], |column| offset[column]);
            first[factor.size()] = offset[moments.features()];
            vector::scale(&mut first, moments.centre.weight.sqrt());
            factor = factor.bordered(&first);
            roots.insert(0, 0.0);
        }
        let penalty = Penalty::diagonal(roots);
        penalty.add_to(&mut factor);
        let noise = Noise::new(problem.noise_precision, divisor, dof);
        let solution =
            Solution { frame, factor, penalty, noise, mean_weight: moments.mean_weight() };
        Fit {
            solution,
            log_evidence: None,
            tuning,
            absent: vec![Status::LeftOut; moments.features()],
            reported_weight,
        }
    }
}
