//! The bidiagonal form of a large matrix, in two stages.
//!
//! A library's own reduction reads the whole matrix twice for each column, on one thread. Here blocks of
//! reflections first narrow it to a band, by matrix products on all threads, and only the band is then worked
//! on column by column (Großer and Lang's method).

use rayon::prelude::*;

use super::vector::{self, vectorized};
use super::{Algebra, MatMut, Matrix, checkpoint};

/// Up to this size the matrix stays in cache, and the library's reduction is the faster.
const LARGEST_DIRECT: usize = 320;

/// A wider band makes the products more efficient, and the second stage longer.
pub(super) const WIDTH: usize = 32;

/// The rows or columns that one thread takes at a time.
const SHARE: usize = 96;

/// As [`Bidiagonal::bidiagonalize`](super::Bidiagonal::bidiagonalize), for entries of at most about 1.
pub(crate) fn bidiagonalize(algebra: &dyn Algebra, square: &mut Matrix) {
    let size = square.rows();
    if size <= LARGEST_DIRECT {
        return algebra.bidiagonalize(square.view_mut());
    }
    for first in (0..size).step_by(WIDTH) {
        narrow(algebra, square.view_mut().part(first..size, first..size));
    }
    // Bulges reach one width below the diagonal and two above it. With the columns overlapped so that only
    // those entries are apart, a whole sweep stays in cache.
    let mut values = vec![0.0; size * (3 * WIDTH + 1)];
    let place = |row: usize, column: usize| column * 3 * WIDTH + row;
    for column in 0..size {
        let rows = column.saturating_sub(WIDTH)..column + 1;
        values[place(rows.start, column)..][..rows.len()]
            .copy_from_slice(&square.column(column)[rows]);
    }
    vectorized(
        #[inline(always)]
        || chase(&mut values, size),
    );
    for column in 0..size {
        for row in column.saturating_sub(1)..=column {
            square[(row, column)] = values[place(row, column)];
        }
    }
}

/// Clears the first `WIDTH` columns below the diagonal.
pub(super) fn clear_columns(algebra: &dyn Algebra, mut matrix: MatMut<'_>) {
    let (panel, rest) = matrix.split_columns(matrix.columns().min(WIDTH));
    let (u, v) = triangulate(panel);
    for_each_share(rest, |_, columns| {
        let mut along = Matrix::zeros(v.columns(), columns.columns());
        algebra.matmul(along.view_mut(), 1.0, v.view().transpose(), columns.view());
        algebra.matmul(columns, -1.0, u.view(), along.view());
    });
}

/// Clears the first `WIDTH` columns below the diagonal, then the first `WIDTH` rows beyond the band.
fn narrow(algebra: &dyn Algebra, mut matrix: MatMut<'_>) {
    let (size, width) = (matrix.rows(), matrix.rows().min(WIDTH));
    clear_columns(algebra, matrix.reborrow());
    let (_, mut rest) = matrix.split_columns(width);

    let left = size - width;
    let mut panel = rest.view().part(0..width, 0..left).transpose().to_matrix();
    let (u, v) = triangulate(panel.view_mut());
    for column in 0..left.min(width) {
        (0..width).for_each(|row| rest.column(column)[row] = panel[(column, row)]);
    }
    let rest = rest.part(width..size, 0..left);
    let (mut along, whole) = (Matrix::zeros(v.columns(), left), rest.view());
    for_each_share(along.view_mut(), |first, along| {
        let rows = whole.part(first..first + along.columns(), 0..left);
        algebra.matmul(along, 1.0, v.view().transpose(), rows.transpose());
    });
    let along = along.view().transpose().to_matrix();
    for_each_share(rest, |first, columns| {
        let u = u.view().part(first..first + columns.columns(), 0..u.columns());
        algebra.matmul(columns, -1.0, along.view(), u.transpose());
    });
}

/// Calls `work` on each run of columns, with the index of its first.
fn for_each_share(matrix: MatMut<'_>, work: impl Fn(usize, MatMut<'_>) + Sync) {
    let (rows, columns, stride) = (matrix.rows(), matrix.columns(), matrix.stride());
    let shares = matrix.into_values().par_chunks_mut(SHARE * stride).take(columns.div_ceil(SHARE));
    shares.enumerate().for_each(|(share, values)| {
        let first = share * SHARE;
        checkpoint::pass();
        work(first, MatMut::strided(values, rows, SHARE.min(columns - first), stride));
    });
}

/// Makes `panel` upper triangular, and returns the U and V for which I − UVᵀ does that.
fn triangulate(mut panel: MatMut<'_>) -> (Matrix, Matrix) {
    let (rows, count) = (panel.rows(), panel.rows().min(panel.columns()));
    let (mut u, mut v) = (Matrix::zeros(rows, count), Matrix::zeros(rows, count));
    vectorized(
        #[inline(always)]
        || {
            for j in 0..count {
                let normal = &mut v.column_mut(j)[j..];
                aim(&mut panel.column(j)[j..], normal);
                (j + 1..panel.columns()).for_each(|k| reflect(&mut panel.column(k)[j..], normal));
                (0..j).for_each(|k| reflect(&mut u.column_mut(k)[j..], normal));
                u.column_mut(j)[j..].copy_from_slice(normal);
            }
        },
    );
    (u, v)
}

/// Reflects `values` onto their first entry, and writes the `normal` of the reflection I − nnᵀ that does it.
#[inline(always)]
fn aim(values: &mut [f64], normal: &mut [f64]) {
    let length = vector::dot(values, values).sqrt().copysign(values[0]);
    normal.copy_from_slice(values);
    normal[0] += length;
    // Anything shorter is far below the rounding errors of the matrix, and its square may underflow.
    let scale = if length.abs() > 1e-140 { 1.0 / (length * normal[0]).sqrt() } else { 0.0 };
    vector::scale(normal, scale);
    values.fill(0.0);
    values[0] = -length;
}

#[inline(always)]
fn reflect(values: &mut [f64], normal: &[f64]) {
    vector::add_scaled(values, -vector::dot(values, normal), normal);
}

/// Clears each row of the band in turn, and chases the bulge that this raises off the end of the matrix.
#[inline(always)]
fn chase(values: &mut [f64], size: usize) {
    let stride = 3 * WIDTH;
    let (mut entries, mut normal, mut along) = ([0.0; WIDTH], [0.0; WIDTH], [0.0; 2 * WIDTH]);
    for sweep in 0..size {
        checkpoint::pass();
        let mut row = sweep;
        for first in (sweep + 1..size).step_by(WIDTH) {
            let end = (first + WIDTH).min(size);
            let (entries, normal) = (&mut entries[..end - first], &mut normal[..end - first]);
            let (below, along) = (row + 1..end, &mut along[..end - row - 1]);
            (first..end)
                .zip(&mut *entries)
                .for_each(|(j, entry)| *entry = values[j * stride + row]);
            aim(entries, normal);
            along.fill(0.0);
            for (j, &share) in (first..end).zip(&*normal) {
                vector::add_scaled(along, share, &values[j * stride..][below.clone()]);
            }
            for ((j, &share), &entry) in (first..end).zip(&*normal).zip(&*entries) {
                values[j * stride + row] = entry;
                vector::add_scaled(&mut values[j * stride..][below.clone()], -share, along);
            }

            aim(&mut values[first * stride..][first..end], normal);
            for j in first + 1..(end + WIDTH).min(size) {
                reflect(&mut values[j * stride..][first..end], normal);
            }
            row = first;
        }
    }
}
