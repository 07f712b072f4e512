//! Penalised least squares on a summary, for given variances. It does not know how they are chosen.
//!
//! A [`Solver`] answers two questions: the [`Solution`] at some [`Variances`], and the ridge problem of
//! its columns, on which a variance can be searched for cheaply. A solution gives its mean, its misfit, its
//! log determinant, the variance of any combination (`whiten`) and draws (`colour`).

mod frame;
mod penalty;
mod problem;
#[cfg(feature = "serde")]
mod saved;
mod solution;
mod spectrum;
mod standardize;
mod variances;

pub(crate) use frame::{Axis, Frame};
pub(crate) use penalty::{Penalty, PenaltyRow};
pub(crate) use problem::{Problem, Sizes};
pub(crate) use solution::{Noise, Solution};
pub(crate) use spectrum::{Point, Ridge, Spectrum};
pub(crate) use variances::Variances;

use crate::error::{MAX_VALUE, Result};
use crate::linalg::{Factor, vector};

/// The rows `[z | target]` of a problem whose intercept, if any, is flat.
pub(crate) struct Solver<'a> {
    pub problem: Problem<'a>,
    pub frame: Frame,
    /// The feature behind each z.
    pub columns: Vec<usize>,
    /// What each z is divided by to give a standardised column.
    scales: Vec<f64>,
    /// A z that depends on earlier ones has a row of zeros. The last pivot is the floored residual.
    factor: Factor,
    /// For each z, the length below which its residual cannot be told from zero.
    rounding: Vec<f64>,
    /// The residual is rounding error although there are rows to spare.
    pub exact: bool,
}

impl<'a> Solver<'a> {
    /// Returns the solver of the standardised columns, which depend on no unit or origin.
    pub(crate) fn standardized(problem: Problem<'a>) -> Result<Self> {
        let sizes = Sizes::of(problem);
        let (axes, scales) = standardize::standardize(problem, &sizes)?;
        Self::new(problem, &sizes, axes, scales)
    }

    /// Returns the solver of some features as they are.
    pub(crate) fn of_columns(
        problem: Problem<'a>,
        sizes: &Sizes,
        columns: &[usize],
    ) -> Result<Self> {
        columns
            .iter()
            .try_for_each(|&column| problem.expect_not_tiny(column, sizes.norms[column]))?;
        let axes = columns.iter().map(|&column| vec![(column, 1.0)]).collect();
        Self::new(problem, sizes, axes, vec![1.0; columns.len()])
    }

    fn new(problem: Problem<'a>, sizes: &Sizes, axes: Vec<Axis>, scales: Vec<f64>) -> Result<Self> {
        let Problem { moments, intercept, .. } = problem;
        let (target, last) = (moments.features(), axes.len());
        problem.expect_not_tiny(target, sizes.norms[target])?;
        let columns = axes.iter().map(|axis| axis[0].0).collect();
        let rounding_of = |axis: &Axis| {
            axis.iter().map(|&(column, multiple)| multiple.abs() * sizes.rounding[column]).sum()
        };
        let rounding: Vec<f64> = axes.iter().map(rounding_of).collect();
        let origin = if intercept { moments.centre.origin.clone() } else { vec![0.0; target + 1] };
        let frame = Frame::new(intercept, origin, axes);

        let whole = problem::about_origin(moments.scatter(), &moments.centre, intercept);
        let mut factor = match frame.axes() {
            None => whole.into_owned(),
            Some(_) => whole.map(last + 1, |old, new| {
                frame.write_axes(new, |column| old[column]);
                new[last] = old[target];
            }),
        };
        let rank = factor.deflate(&rounding);

        let exact =
            factor.last_pivot() <= sizes.rounding[target] && (rank as f64) < problem.free_count();
        let root_weight = moments.centre.weight.sqrt();
        let floor = f64::EPSILON
            * vector::hypot(sizes.norms[target], root_weight * frame.target_origin())
                .max(root_weight / MAX_VALUE);
        factor.set_pivot(last, factor.last_pivot().max(floor));
        Ok(Self { problem, frame, columns, scales, factor, rounding, exact })
    }

    /// Returns the number of columns.
    pub(crate) fn width(&self) -> usize {
        self.columns.len()
    }

    /// Returns the first z whose residual on the earlier ones is within their rounding errors, and its
    /// multiples of them.
    pub(crate) fn first_dependence(&self) -> Option<(usize, Vec<f64>)> {
        let amplified = self.factor.amplification(&self.rounding, f64::INFINITY);
        let axis = amplified.iter().position(|amplified| !(0.0..1.0).contains(amplified))?;
        Some((axis, self.factor.regress(axis, axis)))
    }

    /// Returns the ridge problem of all the standardised columns.
    pub(crate) fn profile(&self) -> Ridge {
        let mut rows = Ridge::rows_of(&self.factor);
        for (j, scale) in self.scales.iter().enumerate() {
            vector::scale(rows.column_mut(j + 1), 1.0 / scale);
        }
        Ridge::new(rows, self.factor.last_pivot())
    }

    /// Returns the solution at `variances`. A learned noise has all k degrees of freedom.
    pub(crate) fn solve(&self, variances: &Variances) -> Solution {
        let (Problem { moments, noise_precision, .. }, kept) = (self.problem, variances.kept());
        let selected = (kept.len() < self.width())
            .then(|| self.factor.select(&[&kept[..], &[self.width()]].concat()));
        let frame = if selected.is_some() { self.frame.select(&kept) } else { self.frame.clone() };
        let mut factor = match (frame.intercept, selected) {
            (false, selected) => selected.unwrap_or_else(|| self.factor.clone()),
            (true, selected) => {
                let (offset, mut first) = (&moments.centre.offset, vec![1.0; frame.size() + 1]);
                frame.write_axes(&mut first[1..], |column| offset[column]);
                first[frame.size()] = offset[moments.features()];
                vector::scale(&mut first, moments.centre.weight.sqrt());
                selected.as_ref().unwrap_or(&self.factor).bordered(&first)
            }
        };
        let row = |(start, &axis): (usize, &usize)| {
            let root = self.scales[axis] * variances.shrinkages[axis].sqrt();
            (root > 0.0).then(|| PenaltyRow { start, values: vec![root], target: 0.0 })
        };
        let rows = (frame.first()..).zip(&kept).filter_map(row).collect();
        let penalty = Penalty { rows, noise: 0.0 };
        penalty.add_to(&mut factor);
        let free_count = self.problem.free_count();
        let noise = match noise_precision {
            Some(precision) => Noise::Known { sd: 1.0 / precision.sqrt() },
            None => Noise::Learned { divisor: free_count, dof: free_count },
        };
        Solution { frame, factor, penalty, noise, mean_weight: moments.mean_weight() }
    }
}
