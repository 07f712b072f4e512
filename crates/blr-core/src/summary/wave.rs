//! One call's rows, turned into their moments.

use super::centre::Centre;
use super::gram::{self, Blocks};
use super::moments::Moments;
use super::preconditioner::Preconditioner;
use super::tally::Tally;
use crate::error::{Result, expect_length, in_range};
use crate::input::{Source, Weights, blocks};
use crate::linalg::vector::{self, LINE, prefetch, vectorized};
use crate::linalg::{Algebra, Factor, MatMut, Matrix, Scratch};

/// The rows `√weight · [1 | features − origin | target − origin]`.
struct Wave<'a> {
    source: &'a Source<'a>,
    targets: &'a [f64],
    weights: Weights<'a>,
    origin: Vec<f64>,
}

/// Checks some rows and returns their moments.
pub(crate) fn summarize(
    algebra: &dyn Algebra,
    source: &Source<'_>,
    targets: &[f64],
    weights: Weights<'_>,
) -> Result<Moments> {
    expect_length("targets", source.rows, targets.len())?;
    weights.check(source.rows)?;
    let (tally, weight) = Tally::of(source.rows, weights);
    if tally.rows == 0 {
        source.check(Some(targets))?;
        return Ok(Moments::empty(source.columns));
    }
    let mut wave = Wave { source, targets, weights, origin: origin(source, targets, weights) };
    let (mut centre, mut factor) = wave.centre_and_factor(algebra, weight)?;
    // Rows of little weight can drag a median far from the mean, and each digit of that distance is lost.
    for _ in 0..3 {
        let near = |(j, norm): (usize, &f64)| {
            weight.sqrt() * (centre.origin[j] - wave.origin[j]).abs() <= 100.0 * norm
        };
        if factor.column_norms().iter().enumerate().all(near) {
            break;
        }
        wave.origin.clone_from(&centre.origin);
        (centre, factor) = wave.centre_and_factor(algebra, weight)?;
    }
    Ok(Moments {
        tally,
        centre,
        factor,
        unfaded: None,
        terms: source.terms.clone(),
        distinct: None,
    })
}

/// Returns where the `index`th of `count` samples from `rows` rows lies: evenly spread, and jittered so
/// that no period in the data is missed.
fn sample_position(index: usize, count: usize, rows: usize) -> usize {
    let jitter = (index as f64 * 0.618_033_988_749_895).fract();
    ((index as f64 + jitter) / count as f64 * rows as f64) as usize
}

/// Returns each column's median in a few rows. An actual value makes a constant column exactly zero, and
/// a median stays among the bulk of the rows when the file is sorted or starts with a wild one.
fn origin(source: &Source<'_>, targets: &[f64], weights: Weights<'_>) -> Vec<f64> {
    let count = source.rows.min(9);
    let (mut sample, zeros) = (Matrix::zeros(count, source.columns + 1), vec![0.0; source.columns]);
    for index in 0..count {
        let start = sample_position(index, count, source.rows);
        let row = (start..source.rows)
            .chain(0..start)
            .find(|&row| weights.of(row).total() > 0.0)
            .unwrap_or(start);
        source.write(row, &zeros, sample.view_mut().part(index..index + 1, 0..source.columns));
        sample[(index, source.columns)] = targets[row];
    }
    (0..=source.columns)
        .map(|j| *sample.column_mut(j).select_nth_unstable_by(count / 2, f64::total_cmp).1)
        .collect()
}

impl Wave<'_> {
    fn columns(&self) -> usize {
        self.source.columns + 2
    }

    /// Returns the most rows that Householder QR takes at a time.
    fn short(&self) -> usize {
        (self.columns() + self.columns() / 8).max(256)
    }

    fn fill(&self, first: usize, mut block: MatMut<'_>) {
        let (rows, last) = (block.rows(), self.columns() - 1);
        (rows..2 * rows).step_by(LINE).for_each(|row| prefetch(self.targets, first + row));
        self.source.write(first, &self.origin, block.part(0..rows, 1..last));
        vectorized(
            #[inline(always)]
            || {
                let (mut ones, mut rest) = block.split_columns(1);
                let (ones, origin) = (ones.column(0), self.origin[last - 1]);
                ones.fill(1.0);
                for (out, target) in rest.column(last - 1).iter_mut().zip(&self.targets[first..]) {
                    *out = target - origin;
                }
                if !self.weights.is_none() {
                    for weights in
                        [self.weights.precisions, self.weights.counts].into_iter().flatten()
                    {
                        vector::multiply(ones, &weights[first..]);
                    }
                    ones.iter_mut().for_each(|weight| *weight = weight.sqrt());
                    (0..last).for_each(|j| vector::multiply(rest.column(j), ones));
                }
            },
        );
    }

    fn centre_and_factor(&self, algebra: &dyn Algebra, weight: f64) -> Result<(Centre, Factor)> {
        let by_gram = self.by_gram(algebra);
        // A NaN or a huge value shows in the factor, so sound rows are never scanned for one.
        let sound = |factor: &Factor| {
            factor.column_norms().iter().chain(&self.origin).all(|&value| in_range(2.0 * value))
        };
        if !by_gram.as_ref().is_some_and(sound) {
            self.source.check(Some(self.targets))?;
        }
        let factor = by_gram.unwrap_or_else(|| self.by_householder(algebra));
        let offset = factor.row(0)[1..].iter().map(|sum| sum / factor.pivot(0));
        Ok((Centre::new(weight, &self.origin, offset), factor.trailing(1)))
    }

    fn by_gram(&self, algebra: &dyn Algebra) -> Option<Factor> {
        if self.source.rows <= self.short() {
            return None;
        }
        let rows = Blocks {
            rows: self.source.rows,
            columns: self.columns(),
            fill: &|first, block| self.fill(first, block),
        };
        gram::factor(algebra, rows, self.preconditioner(algebra))
    }

    /// Looks at a sample of the rows, where that is cheap beside a pass over them all.
    fn preconditioner(&self, algebra: &dyn Algebra) -> Option<Preconditioner> {
        // Short runs use whole cache lines in either storage order.
        const RUN: usize = 8;
        let (columns, runs) = (self.columns(), (self.columns() * 3 / 2).max(480).div_ceil(RUN));
        if self.source.rows < 8 * runs * RUN {
            return None;
        }
        let mut sample = Matrix::zeros(runs * RUN, columns);
        for run in 0..runs {
            let first = sample_position(run, runs, self.source.rows - RUN);
            self.fill(first, sample.view_mut().part(run * RUN..(run + 1) * RUN, 0..columns));
        }
        let fill = &|first: usize, mut block: MatMut<'_>| {
            let rows = first..first + block.rows();
            (0..columns)
                .for_each(|j| block.column(j).copy_from_slice(&sample.column(j)[rows.clone()]));
        };
        gram::preconditioner_for(algebra, Blocks { rows: sample.rows(), columns, fill })
    }

    /// Serves few rows, and is the last resort for many.
    fn by_householder(&self, algebra: &dyn Algebra) -> Factor {
        let mut scratch = Scratch::new(self.short().min(self.source.rows), self.columns());
        let factors = blocks(0..self.source.rows, self.short()).map(|rows| {
            let mut block = scratch.block(rows.len());
            self.fill(rows.start, block.reborrow());
            Factor::householder(algebra, block)
        });
        let merged = factors.reduce(|mut all, factor| {
            all.merge(&factor);
            all
        });
        merged.unwrap_or_else(|| Factor::zeros(self.columns()))
    }
}
