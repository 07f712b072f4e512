//! The triangular T that makes rows well conditioned.

use std::ops::Range;

use crate::linalg::{Algebra, Factor, MatMut, Stepwise, Triangle};

/// T is the identity but for some runs of hard columns, which X·T⁻¹ replaces by their scaled residuals on all
/// that come before. A high R², or the last level of a category, thus costs one matrix-vector product.
pub(super) struct Preconditioner {
    /// Only the columns in `runs` are those of T.
    triangle: Factor,
    runs: Vec<Range<usize>>,
}

impl Preconditioner {
    /// Returns the T under which no column of rows with this `factor` amplifies errors by more than `limit`.
    pub(super) fn new(algebra: &dyn Algebra, mut factor: Factor, limit: f64) -> Self {
        let mut triangle = factor.clone();
        let runs = hard_runs(&factor, limit);
        for run in &runs {
            // `factor` is by now that of the new columns, as far as this run.
            let leading = factor.view().part(0..run.start, 0..run.start).transpose();
            let mut transposed = triangle.transpose_mut();
            Stepwise(algebra).solve_right(
                transposed.part(run.clone(), 0..run.start),
                leading,
                Triangle::Lower,
            );
            (0..run.end).for_each(|j| factor.row_mut(j)[run.clone()].fill(0.0));
            run.clone().for_each(|j| factor.set_pivot(j, 1.0));
        }
        Self { triangle, runs }
    }

    /// Turns X into X·T⁻¹.
    pub(super) fn divide(&self, algebra: &dyn Algebra, mut block: MatMut<'_>) {
        let (triangle, rows) = (self.triangle.view(), block.rows());
        for run in &self.runs {
            let (left, mut right) = block.split_columns(run.start);
            let mut hard = right.part(0..rows, 0..run.len());
            Stepwise(algebra).matmul(
                hard.reborrow(),
                -1.0,
                left.view(),
                triangle.part(0..run.start, run.clone()),
            );
            Stepwise(algebra).solve_right(
                hard,
                triangle.part(run.clone(), run.clone()),
                Triangle::Upper,
            );
        }
    }

    /// Returns C·T.
    pub(super) fn restore(&self, algebra: &dyn Algebra, factor: &Factor) -> Factor {
        let mut product = factor.clone();
        for run in &self.runs {
            (0..run.end).for_each(|j| product.row_mut(j)[run.clone()].fill(0.0));
            Stepwise(algebra).matmul(
                product.transpose_mut().part(run.clone(), 0..run.end),
                1.0,
                self.triangle.view().part(0..run.end, run.clone()).transpose(),
                factor.view().part(0..run.end, 0..run.end).transpose(),
            );
        }
        product
    }
}

/// Returns the runs of columns that need help, or one run of all if a whole solve is no slower.
fn hard_runs(factor: &Factor, limit: f64) -> Vec<Range<usize>> {
    let (size, mut runs) = (factor.size(), Vec::<Range<usize>>::new());
    let amplified = factor.amplification(&factor.column_norms(), limit);
    for j in (0..size).filter(|&j| !(0.0..=limit).contains(&amplified[j])) {
        match runs.last_mut() {
            Some(run) if run.end == j => run.end += 1,
            _ => runs.push(j..j + 1),
        }
    }
    // A narrow product waits on memory, and takes as long as one of several columns.
    let cost = |run: &Range<usize>| run.len().max((size / 8).min(8)) * (run.start + run.end);
    if runs.is_empty() || 4 * runs.iter().map(cost).sum::<usize>() > 3 * size * size {
        runs.clear();
        runs.push(0..size);
    }
    runs
}
