//! Penalised least squares on a summary, for given variances. It does not know how they are chosen.
//!
//! A [`Solver`] answers two questions: the [`Solution`] at some [`Variances`], and the ridge problem of
//! some columns given the others, on which a variance can be searched for cheaply. A solution gives its mean, its misfit, its
//! log determinant, the variance of any combination (`whiten`) and draws (`colour`).

mod dependence;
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

use std::ops::Range;

use standardize::Standardized;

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
    /// The index of each term that has any z, and those z.
    pub terms: Vec<(usize, Range<usize>)>,
    /// The target's sd over all the rows ever seen. It is never zero.
    pub target_scale: f64,
    /// Whether the residual is rounding error.
    interpolates: bool,
}

impl<'a> Solver<'a> {
    /// Returns the solver of the standardised columns, which depend on no unit or origin.
    pub(crate) fn standardized(problem: Problem<'a>) -> Result<Self> {
        let sizes = Sizes::of(problem);
        Self::new(problem, &sizes, standardize::standardize(problem, &sizes)?)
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
        Self::new(
            problem,
            sizes,
            Standardized {
                axes,
                scales: vec![1.0; columns.len()],
                terms: Vec::new(),
                target_scale: 0.0,
            },
        )
    }

    fn new(problem: Problem<'a>, sizes: &Sizes, columns: Standardized) -> Result<Self> {
        let Standardized { axes, scales, terms, target_scale } = columns;
        let Problem { moments, intercept, .. } = problem;
        let (target, last) = (moments.features(), axes.len());
        problem.expect_not_tiny(target, sizes.norms[target])?;
        let columns = axes.iter().map(|axis| axis[0].0).collect();
        let rounding_of = |axis: &Axis| {
            axis.iter().map(|&(column, multiple)| multiple.abs() * sizes.rounding[column]).sum()
        };
        let rounding: Vec<f64> = axes.iter().map(rounding_of).collect();
        let frame = Frame::new(intercept, problem.origin(), axes);

        let whole = problem::about_origin(moments.scatter(), &moments.centre, intercept);
        let mut factor = match frame.axes() {
            None => whole.into_owned(),
            Some(_) => whole.map(last + 1, |old, new| {
                frame.write_axes(new, |column| old[column]);
                new[last] = old[target];
            }),
        };
        factor.deflate(&rounding);

        let interpolates = factor.last_pivot() <= sizes.rounding[target];
        let root_weight = moments.centre.weight.sqrt();
        let floor = f64::EPSILON
            * vector::hypot(sizes.norms[target], root_weight * frame.target_origin())
                .max(root_weight / MAX_VALUE);
        factor.set_pivot(last, factor.last_pivot().max(floor));
        let target_scale = target_scale.max(floor / root_weight);
        Ok(Self {
            problem,
            frame,
            columns,
            scales,
            factor,
            rounding,
            terms,
            target_scale,
            interpolates,
        })
    }

    /// Returns the number of columns.
    pub(crate) fn width(&self) -> usize {
        self.columns.len()
    }

    /// Returns what a z is divided by to give a standardised column.
    pub(crate) fn scale(&self, axis: usize) -> f64 {
        self.scales[axis]
    }

    /// Returns the variance of each standardised column. It is about 1 unless rows have faded.
    pub(crate) fn variances_of_columns(&self) -> Vec<f64> {
        let (norms, weight) = (self.factor.column_norms(), self.problem.moments.centre.weight);
        norms
            .iter()
            .zip(&self.scales)
            .map(|(norm, scale)| (norm / scale).powi(2) / weight)
            .collect()
    }

    /// Returns the length of the target.
    fn target_norm(&self) -> f64 {
        (0..=self.width())
            .fold(0.0, |norm, j| vector::hypot(norm, self.factor.row(j)[self.width()]))
    }

    /// Tells whether there are more rows than it takes to fit any target.
    pub(crate) fn has_spare_rows(&self) -> bool {
        (self.rank() as f64) < self.problem.free_count() - 1e-9
    }

    /// Tells whether the residual is rounding error although there are rows to spare.
    pub(crate) fn is_exact(&self) -> bool {
        self.interpolates && self.has_spare_rows()
    }

    /// Returns σ by least squares or, without a row to spare, as if no column mattered.
    pub(crate) fn rough_noise(&self) -> f64 {
        let spare = self.problem.free_count() - self.rank() as f64;
        match self.problem.noise_precision {
            Some(precision) => 1.0 / precision.sqrt(),
            None if spare >= 1.0 => self.factor.last_pivot() / spare.sqrt(),
            None => self.target_norm() / self.problem.count.sqrt(),
        }
    }

    /// Returns the ridge problem of all the standardised columns.
    pub(crate) fn profile(&self) -> Ridge {
        self.ridge(&self.factor, &Vec::from_iter(0..self.width()))
    }

    /// Returns the ridge problem of the columns `block`, with the others integrated out at their `variances`.
    pub(crate) fn profile_given(&self, variances: &Variances, block: &[usize]) -> Ridge {
        if block.len() == self.width() {
            return self.profile();
        }
        let mut others = variances.clone();
        block.iter().for_each(|&axis| others.shrinkages[axis] = f64::INFINITY);
        let others = others.kept();
        let mut factor = self.factor.select(&[&others, block, &[self.width()]].concat());
        self.penalty(variances, 0, &others).add_to(&mut factor);
        // In this order any free column may be the one that depends on the others.
        let free = others.iter().map(|&axis| {
            if variances.shrinkages[axis] == 0.0 { self.least_pivot(axis) } else { -1.0 }
        });
        factor.deflate(&Vec::from_iter(free.chain(block.iter().map(|&axis| self.rounding[axis]))));
        let mut factor = factor.trailing(others.len());
        factor.set_pivot(block.len(), factor.last_pivot().max(self.factor.last_pivot()));
        self.ridge(&factor, block)
    }

    /// Returns the ridge problem in which the column `axis` is the target of the columns `block`, with `free`
    /// ones beside them. There is none if those alone account for it.
    pub(crate) fn profile_of(&self, axis: usize, block: &[usize], free: &[usize]) -> Option<Ridge> {
        let mut factor = self.factor.select(&[free, block, &[axis]].concat());
        let least = free
            .iter()
            .map(|&axis| self.least_pivot(axis))
            .chain(block.iter().map(|&axis| self.rounding[axis]));
        factor.deflate(&Vec::from_iter(least));
        let factor = factor.trailing(free.len());
        (factor.last_pivot() > self.least_pivot(axis)).then(|| self.ridge(&factor, block))
    }

    /// Returns the share of each of the columns `axes` that the columns `block` explain.
    pub(crate) fn explained_by(&self, block: &[usize], axes: &[usize]) -> Vec<f64> {
        let mut factor = self.factor.select(&[block, axes].concat());
        factor.deflate(&Vec::from_iter(block.iter().map(|&axis| self.rounding[axis])));
        let left = factor.trailing(block.len()).column_norms();
        let whole = factor.column_norms().split_off(block.len());
        left.iter()
            .zip(whole)
            .map(|(left, whole)| if whole > 0.0 { 1.0 - (left / whole).powi(2) } else { 0.0 })
            .collect()
    }

    fn ridge(&self, factor: &Factor, axes: &[usize]) -> Ridge {
        let mut rows = Ridge::rows_of(factor);
        for (j, &axis) in axes.iter().enumerate() {
            vector::scale(rows.column_mut(j + 1), 1.0 / self.scales[axis]);
        }
        Ridge::new(rows, factor.last_pivot())
    }

    /// Returns the penalty on `axes`, whose coordinates count from `first`.
    fn penalty(&self, variances: &Variances, first: usize, axes: &[usize]) -> Penalty {
        let row = |(start, &axis): (usize, &usize)| {
            let root = self.scales[axis] * variances.shrinkages[axis].sqrt();
            (root > 0.0).then(|| PenaltyRow { start, values: vec![root], target: 0.0 })
        };
        Penalty { rows: (first..).zip(axes).filter_map(row).collect(), noise: 0.0 }
    }

    /// Returns the frame of the `kept` z, and the factor of the rows in it.
    pub(crate) fn rows_in(&self, kept: &[usize]) -> (Frame, Factor) {
        let centre = &self.problem.moments.centre;
        let selected = (kept.len() < self.width())
            .then(|| self.factor.select(&[kept, &[self.width()]].concat()));
        let frame = if selected.is_some() { self.frame.select(kept) } else { self.frame.clone() };
        if !frame.intercept {
            return (frame, selected.unwrap_or_else(|| self.factor.clone()));
        }
        let mut first = vec![1.0; frame.size() + 1];
        frame.write_axes(&mut first[1..], |column| centre.offset[column]);
        first[frame.size()] = centre.offset[frame.features()];
        vector::scale(&mut first, centre.weight.sqrt());
        (frame, selected.as_ref().unwrap_or(&self.factor).bordered(&first))
    }

    /// Returns the solution at `variances`. A learned noise has all k degrees of freedom.
    pub(crate) fn solve(&self, variances: &Variances) -> Solution {
        let (problem, kept) = (self.problem, variances.kept());
        let (frame, mut factor) = self.rows_in(&kept);
        let mut penalty = self.penalty(variances, frame.first(), &kept);
        penalty.add_to(&mut factor);
        penalty.rows.extend(self.pin(&mut factor, frame.first(), &kept, variances));
        let noise = match problem.noise_precision {
            Some(precision) => Noise::Known { sd: 1.0 / precision.sqrt() },
            None => Noise::Learned { divisor: problem.free_count(), dof: problem.free_count() },
        };
        Solution { frame, factor, penalty, noise, open: 0, mean_weight: problem.mean_weight() }
    }
}
