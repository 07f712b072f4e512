//! The upper triangular square root of a matrix of sums of squares and products.

use std::fmt;

use rayon::prelude::*;

use super::givens::{Elimination, GROUP, PADDING, PANEL, Rotated, Rotation};
use super::matrix::{Aligned, aligned_zeros};
use super::vector::{self, instructions, vectorized};
use super::{Algebra, MatMut, MatRef, Matrix, NotPositive, Order, Stepwise, Triangle, checkpoint};

/// An upper triangular R, stored by rows, that stands for the rows X with XᵀX = RᵀR. Its diagonal
/// is never negative.
pub(crate) struct Factor {
    /// `size` rows, zeros up to a whole panel, then one row of zeros in which an incoming row is built.
    values: Aligned,
    size: usize,
    stride: usize,
}

impl Factor {
    pub(crate) fn zeros(size: usize) -> Self {
        // An odd number of cache lines in each row spreads a column over all the cache's sets.
        let stride = if size > 64 {
            (size.div_ceil(PADDING) | 1) * PADDING
        } else {
            size.max(1).next_multiple_of(PADDING)
        };
        Self { values: aligned_zeros((size.next_multiple_of(PANEL) + 1) * stride), size, stride }
    }

    /// Replaces the symmetric matrix that is held in the upper triangle by its Cholesky factor.
    pub(crate) fn cholesky(mut self, algebra: &dyn Algebra) -> Result<Self, NotPositive> {
        Stepwise(algebra).cholesky(self.transpose_mut())?;
        (0..self.size).for_each(|j| self.row_mut(j)[..j].fill(0.0));
        Ok(self)
    }

    /// Returns the factor of `rows` by Householder QR, which overwrites them.
    pub(crate) fn householder(algebra: &dyn Algebra, mut rows: MatMut<'_>) -> Self {
        // Not every library guards its norms against underflow. Scaling by powers of two is exact.
        let scales: Vec<f64> = (0..rows.columns())
            .map(|j| {
                let largest = rows
                    .column(j)
                    .iter()
                    .fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
                let scale = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
                vector::scale(rows.column(j), 1.0 / scale);
                scale
            })
            .collect();
        Stepwise(algebra).qr(rows.reborrow());
        let (rows, mut factor) = (rows.view(), Self::zeros(rows.columns()));
        for i in 0..rows.rows().min(factor.size) {
            let sign = 1.0_f64.copysign(rows.get(i, i));
            for (j, entry) in factor.row_mut(i).iter_mut().enumerate().skip(i) {
                *entry = sign * rows.get(i, j) * scales[j];
            }
        }
        factor
    }

    pub(crate) fn cleared(mut self) -> Self {
        self.values.fill(0.0);
        self
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// Returns a whole row, with its leading zeros.
    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.stride..][..self.size]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.values[row * self.stride..][..self.size]
    }

    #[inline(always)]
    pub(crate) fn pivot(&self, index: usize) -> f64 {
        self.values[index * self.stride + index]
    }

    /// Returns the last pivot: the length of the last column's residual on the others.
    pub(crate) fn last_pivot(&self) -> f64 {
        self.pivot(self.size - 1)
    }

    pub(crate) fn set_pivot(&mut self, index: usize, pivot: f64) {
        self.row_mut(index)[index] = pivot;
    }

    pub(crate) fn view(&self) -> MatRef<'_> {
        MatRef::strided(&self.values, self.size, self.size, self.stride, Order::RowMajor)
    }

    /// Returns Rᵀ, the column-major lower triangle that backends write to.
    pub(crate) fn transpose_mut(&mut self) -> MatMut<'_> {
        MatMut::strided(&mut self.values, self.size, self.size, self.stride)
    }

    pub(crate) fn is_finite(&self) -> bool {
        (0..self.size)
            .all(|j| self.row(j)[j..].iter().fold(true, |all, value| all & value.is_finite()))
    }

    /// Sets RᵀR to `fade²·RᵀR + xxᵀ`, where `write` fills in the zeroed x. It does not allocate.
    #[inline]
    pub(crate) fn add_row(&mut self, fade: f64, write: impl FnOnce(&mut [f64])) -> Rotated {
        write(self.row_mut(self.size.next_multiple_of(PANEL)));
        self.rotate_incoming(fade, 1.0)
    }

    /// Sets RᵀR to `RᵀR − xxᵀ` and returns the share of its determinant that is left. Rounding errors
    /// grow by the inverse of that share; unless it is positive, the factor is spoiled.
    pub(crate) fn remove_row(&mut self, write: impl FnOnce(&mut [f64])) -> f64 {
        write(self.row_mut(self.size.next_multiple_of(PANEL)));
        self.rotate_incoming(1.0, -1.0).total
    }

    fn rotate_incoming(&mut self, fade: f64, sign: f64) -> Rotated {
        let (size, stride) = (self.size, self.stride);
        let (factor, incoming) = self.values.split_at_mut(size.next_multiple_of(PANEL) * stride);
        instructions().dispatch(Rotation::<1> { factor, incoming, size, stride, fade, sign })
    }

    /// For a row z of all but the last column, which `write` fills in, returns ‖R⁻ᵀz‖² and the last
    /// column's least-squares prediction. It does not allocate.
    #[inline]
    pub(crate) fn predict_row(&mut self, write: impl FnOnce(&mut [f64])) -> (f64, f64) {
        let (size, stride) = (self.size, self.stride);
        let (factor, incoming) = self.values.split_at_mut(size.next_multiple_of(PANEL) * stride);
        Self::eliminate(Elimination { factor, incoming, size, stride }, write)
    }

    /// As [`Factor::predict_row`], with working space of its own.
    pub(crate) fn predict_row_shared(&self, write: impl FnOnce(&mut [f64])) -> (f64, f64) {
        let incoming = &mut aligned_zeros(self.stride);
        Self::eliminate(
            Elimination { factor: &self.values, incoming, size: self.size, stride: self.stride },
            write,
        )
    }

    #[inline]
    fn eliminate(elimination: Elimination<'_>, write: impl FnOnce(&mut [f64])) -> (f64, f64) {
        write(&mut elimination.incoming[..elimination.size - 1]);
        instructions().dispatch(elimination)
    }

    /// Adds `count` rows, each of which `write(index, zeros)` fills in.
    pub(crate) fn add_rows(&mut self, count: usize, mut write: impl FnMut(usize, &mut [f64])) {
        let (size, stride) = (self.size, self.stride);
        let mut group = aligned_zeros(GROUP.min(count) * stride);
        for first in (0..count).step_by(GROUP) {
            checkpoint::pass();
            let incoming = &mut group[..GROUP.min(count - first) * stride];
            for (index, row) in incoming.chunks_exact_mut(stride).enumerate() {
                write(first + index, &mut row[..size]);
            }
            let factor = &mut self.values;
            instructions().dispatch(Rotation::<GROUP> {
                factor,
                incoming,
                size,
                stride,
                fade: 1.0,
                sign: 1.0,
            });
        }
    }

    /// Adds the rows that `other` stands for.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.add_rows(other.size, |index, row| row.copy_from_slice(other.row(index)));
    }

    /// Returns the factor of `size` new columns, where `map(old row, zeros)` is linear.
    pub(crate) fn map(&self, size: usize, mut map: impl FnMut(&[f64], &mut [f64])) -> Self {
        let mut mapped = Self::zeros(size);
        mapped.add_rows(self.size, |index, row| map(self.row(index), row));
        mapped
    }

    /// Returns the factor of the given columns.
    pub(crate) fn select(&self, columns: &[usize]) -> Self {
        self.map(columns.len(), |old, new| {
            new.iter_mut().zip(columns).for_each(|(new, &j)| *new = old[j])
        })
    }

    /// Returns the factor of `size` columns: this one's at `places`, which increase, and zeros between them.
    pub(crate) fn spread(&self, size: usize, places: &[usize]) -> Self {
        let (mut spread, runs) =
            (Self::zeros(size), Vec::from_iter(places.chunk_by(|a, b| a + 1 == *b)));
        for (j, &place) in places.iter().enumerate() {
            let (mut old, new) = (self.row(j), spread.row_mut(place));
            for run in &runs {
                new[run[0]..][..run.len()].copy_from_slice(&old[..run.len()]);
                old = &old[run.len()..];
            }
        }
        spread
    }

    /// Returns the factor that has `first` as its first row and this one below and to the right.
    pub(crate) fn bordered(&self, first: &[f64]) -> Self {
        let mut bordered = Self::zeros(self.size + 1);
        bordered.row_mut(0).copy_from_slice(first);
        (0..self.size)
            .for_each(|j| bordered.row_mut(j + 1)[j + 1..].copy_from_slice(&self.row(j)[j..]));
        bordered
    }

    /// Returns the factor of the residuals of the later columns on the first `leading`.
    pub(crate) fn trailing(&self, leading: usize) -> Self {
        let mut inner = Self::zeros(self.size - leading);
        (0..inner.size).for_each(|j| {
            inner.row_mut(j)[j..].copy_from_slice(&self.row(j + leading)[j + leading..])
        });
        inner
    }

    pub(crate) fn scale(&mut self, scale: f64) {
        vectorized(|| vector::scale(&mut self.values, scale));
    }

    /// Returns the length of each column.
    pub(crate) fn column_norms(&self) -> Vec<f64> {
        let mut norms = vec![0.0; self.size];
        vectorized(|| {
            (0..self.size).for_each(|j| vector::add_squares(&mut norms[j..], &self.row(j)[j..]))
        });
        for (j, norm) in norms.iter_mut().enumerate() {
            let safe = (1e-280..1e280).contains(norm);
            *norm = if safe {
                norm.sqrt()
            } else {
                (0..=j).fold(0.0, |norm, i| self.row(i)[j].hypot(norm))
            };
        }
        norms
    }

    /// Declares each leading column whose pivot is within its `rounding` to be exactly dependent on the
    /// earlier ones: its row becomes zero, and the rest of that row goes to the later rows.
    /// Returns the number of those leading columns that keep their pivot.
    pub(crate) fn deflate(&mut self, rounding: &[f64]) -> usize {
        let mut rank = rounding.len();
        for (j, &rounding) in rounding.iter().enumerate() {
            if self.pivot(j) <= rounding {
                checkpoint::pass();
                rank -= 1;
                self.set_pivot(j, 0.0);
                if self.row(j)[j..].iter().all(|&value| value == 0.0) {
                    continue;
                }
                let (factor, incoming) =
                    self.values.split_at_mut(self.size.next_multiple_of(PANEL) * self.stride);
                factor[j * self.stride..][..self.stride].swap_with_slice(incoming);
                self.rotate_incoming(1.0, 1.0);
            }
        }
        rank
    }

    /// Returns the least-squares coefficients of `column` on the first `leading` columns. A dependent one gets zero.
    pub(crate) fn regress(&self, column: usize, leading: usize) -> Vec<f64> {
        let mut solution = vec![0.0; leading];
        vectorized(|| {
            for j in (0..leading).rev() {
                let row = self.row(j);
                let rest = row[column] - vector::dot(&row[j + 1..leading], &solution[j + 1..]);
                solution[j] = if row[j] == 0.0 { 0.0 } else { rest / row[j] };
            }
        });
        solution
    }

    /// Turns each row z of all but the last column into R⁻ᵀz. Rows that start with many zeros, as those of an
    /// identity do, cost less, and many rows are shared among the threads.
    pub(crate) fn whiten_sparse(&self, algebra: &dyn Algebra, rows: &mut Matrix) {
        const BLOCK: usize = 96;
        let (count, size) = (rows.rows(), self.size - 1);
        let root = |first: usize| self.view().part(first..size, first..size);
        if count <= 2 * BLOCK {
            return algebra.solve_right(rows.view_mut(), root(0), Triangle::Upper);
        }
        let solve = |start: usize| {
            let at = start..count.min(start + BLOCK);
            let first =
                (0..size).find(|&j| rows.column(j)[at.clone()].iter().any(|&value| value != 0.0));
            let mut block = rows.view().part(at, first.unwrap_or(size)..size).to_matrix();
            Stepwise(algebra).solve_right(
                block.view_mut(),
                root(first.unwrap_or(size)),
                Triangle::Upper,
            );
            (start, block)
        };
        let blocks: Vec<_> =
            (0..count).into_par_iter().step_by(BLOCK).with_max_len(1).map(solve).collect();
        for (start, block) in blocks {
            for (within, j) in (size - block.columns()..size).enumerate() {
                rows.column_mut(j)[start..][..block.rows()].copy_from_slice(block.column(within));
            }
        }
    }

    /// Estimates, in O(size²), the squared length of each column of D·R⁻¹, where D = diag(`scales`).
    ///
    /// That is the factor by which errors of relative size D in the columns up to j are amplified in
    /// the square of pivot j. Each estimate is the mean square of a few fixed pseudo-random projections.
    ///
    /// To the columns after it, one that is past `limit` counts as replaced by its residual, scaled to length 1.
    pub(crate) fn amplification(&self, scales: &[f64], limit: f64) -> Vec<f64> {
        const PROBES: usize = 3;
        let mut state = 0x2545_f491_4f6c_dd1d_u64;
        let mut carried = vec![0.0; PROBES * self.size];
        let mut estimates = vec![0.0; scales.len()];
        vectorized(|| {
            for (j, (&scale, estimate)) in scales.iter().zip(&mut estimates).enumerate() {
                let row = self.row(j);
                // The column's own part is counted exactly, so a small pivot is never missed.
                let inherited =
                    carried.chunks_exact(self.size).map(|all| (all[j] / row[j]).powi(2));
                *estimate = inherited.sum::<f64>() / PROBES as f64 + (scale / row[j]).powi(2);
                for carried in carried.chunks_exact_mut(self.size) {
                    state = state
                        .wrapping_mul(6_364_136_223_846_793_005)
                        .wrapping_add(1_442_695_040_888_963_407);
                    let mut projection =
                        3.0_f64.sqrt() * state.cast_signed() as f64 / i64::MAX as f64;
                    if *estimate <= limit || limit.is_infinite() {
                        projection = (carried[j] + scale * projection) / row[j];
                    }
                    vector::add_scaled(&mut carried[j + 1..], -projection, &row[j + 1..]);
                }
            }
        });
        estimates
    }
}

impl Clone for Factor {
    fn clone(&self) -> Self {
        let _room = checkpoint::room(self.values.len());
        let mut values = Aligned::with_capacity(64, self.values.len());
        for part in self.values.chunks(checkpoint::FRESH) {
            checkpoint::pass();
            values.extend_from_slice(part);
        }
        Self { values, ..*self }
    }
}

impl PartialEq for Factor {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && (0..self.size).all(|j| self.row(j) == other.row(j))
    }
}

impl fmt::Debug for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.size).map(|j| &self.row(j)[j..])).finish()
    }
}
