//! The two operations that every row passes through, for blocks of few columns, on faer's vector layer.
//!
//! faer's general kernels repack their operands, which a block that is already in cache and only tens
//! of columns wide never pays back. Each function here takes as many rows as fill its tiles, and
//! returns how many that was.

use blr_core::linalg::{MatMut, MatRef, Order, Triangle, instructions};
use pulp::{Simd, WithSimd};

/// This many columns of a block stay in the second-level cache while all the others pass them.
const BAND: usize = 60;

/// Past this width faer's repacking pays, and its own kernels are about as fast.
const WIDEST: usize = 256;

/// Adds the Gram product of some leading rows to the lower triangle of `out`.
pub(crate) fn gram(out: MatMut<'_>, rows: MatRef<'_>) -> usize {
    if rows.order() == Order::RowMajor || rows.columns() > WIDEST {
        return 0;
    }
    instructions().dispatch(Gram { out, rows })
}

struct Gram<'a> {
    out: MatMut<'a>,
    rows: MatRef<'a>,
}

impl WithSimd for Gram<'_> {
    type Output = usize;

    /// Works in tiles of 4 × 3 dot products, which with their operands fill sixteen registers.
    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> usize {
        let (size, length) = (self.rows.columns(), self.rows.rows() / S::F64_LANES);
        for top in (0..size).step_by(BAND) {
            let end = (top + BAND).min(size);
            for j in (0..end).step_by(4) {
                for i in (top.max(j)..end).step_by(3) {
                    match end - i {
                        1 => self.tile::<S, 1>(simd, i, j, length),
                        2 => self.tile::<S, 2>(simd, i, j, length),
                        _ => self.tile::<S, 3>(simd, i, j, length),
                    }
                }
            }
        }
        length * S::F64_LANES
    }
}

impl Gram<'_> {
    /// Adds the products of `PASSING` columns from `i` on with four from `j` on, over `length` vectors.
    #[inline(always)]
    fn tile<S: Simd, const PASSING: usize>(&mut self, simd: S, i: usize, j: usize, length: usize) {
        let (rows, size) = (self.rows, self.rows.columns());
        // A tile that overhangs the edge repeats the last column, and those sums are dropped.
        let column = |index: usize| &S::as_simd_f64s(rows.lane(index.min(size - 1))).0[..length];
        let held = [column(j), column(j + 1), column(j + 2), column(j + 3)];
        let passing = [column(i), column(i + 1), column(i + 2)];
        let mut sums = [[simd.splat_f64s(0.0); PASSING]; 4];
        for at in 0..length {
            let passing = [passing[0][at], passing[1][at], passing[2][at]];
            for (sums, held) in sums.iter_mut().zip(held) {
                for (sum, passing) in sums.iter_mut().zip(passing) {
                    *sum = simd.mul_add_e_f64s(held[at], passing, *sum);
                }
            }
        }
        let mut totals = [[0.0; PASSING]; 4];
        for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            *total = simd.reduce_sum_f64s(*sum);
        }
        for (totals, j) in totals.iter().zip(j..size) {
            let out = &mut self.out.column(j)[i..i + PASSING];
            out.iter_mut().zip(totals).for_each(|(out, total)| *out += total);
        }
    }
}

/// Divides some leading rows by the triangle from the right, if it is upper and stored by rows.
pub(crate) fn solve(rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) -> usize {
    let suits = half == Triangle::Upper && triangle.order() == Order::RowMajor;
    if !suits || triangle.rows() > WIDEST || rows.rows() == 0 {
        return 0;
    }
    instructions().dispatch(SolveUpper { rows, triangle })
}

struct SolveUpper<'a> {
    rows: MatMut<'a>,
    triangle: MatRef<'a>,
}

impl WithSimd for SolveUpper<'_> {
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> usize {
        let size = self.triangle.rows();
        let height = self.rows.rows() - self.rows.rows() % (2 * S::F64_LANES);
        for first in (0..size).step_by(6) {
            match size - first {
                1 => self.panel::<S, 1>(simd, first, height),
                2 => self.panel::<S, 2>(simd, first, height),
                3 => self.panel::<S, 3>(simd, first, height),
                4 => self.panel::<S, 4>(simd, first, height),
                5 => self.panel::<S, 5>(simd, first, height),
                _ => self.panel::<S, 6>(simd, first, height),
            }
        }
        height
    }
}

impl SolveUpper<'_> {
    /// Solves for `WIDTH` columns from `first` on, two vectors of rows at a time. That leaves a register
    /// spare, without which the compiler keeps a sum in memory.
    #[inline(always)]
    fn panel<S: Simd, const WIDTH: usize>(&mut self, simd: S, first: usize, height: usize) {
        let mut multiples = [[0.0; WIDTH]; WIDEST];
        for (i, multiples) in multiples.iter_mut().enumerate().take(first + WIDTH) {
            for (k, multiple) in multiples.iter_mut().enumerate().skip(i.saturating_sub(first)) {
                let entry = self.triangle.get(i, first + k);
                *multiple = if i == first + k { 1.0 / entry } else { -entry };
            }
        }
        let (above, corner) = multiples.split_at(first);
        let (stride, tall) = (self.rows.stride(), 2 * S::F64_LANES);
        let values = self.rows.reborrow().into_values();
        let (solved, panel) = values.split_at_mut(first * stride);
        for top in (0..height).step_by(tall) {
            let mut tile = [[simd.splat_f64s(0.0); 2]; WIDTH];
            for (k, tile) in tile.iter_mut().enumerate() {
                *tile = load::<S>(panel, k * stride + top);
            }
            for (column, multiples) in solved.chunks_exact(stride).zip(above) {
                let solved = load::<S>(column, top);
                for (tile, &multiple) in tile.iter_mut().zip(multiples) {
                    add_multiple(simd, tile, multiple, solved);
                }
            }
            for (k, tile) in tile.into_iter().enumerate() {
                store::<S>(panel, k * stride + top, tile);
            }
        }
        for top in (0..height).step_by(tall) {
            let mut tile = [[simd.splat_f64s(0.0); 2]; WIDTH];
            for k in 0..WIDTH {
                let mut rest = load::<S>(panel, k * stride + top);
                for earlier in 0..k {
                    add_multiple(simd, &mut rest, corner[earlier][k], tile[earlier]);
                }
                add_multiple(simd, &mut tile[k], corner[k][k], rest);
                store::<S>(panel, k * stride + top, tile[k]);
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(values: &[f64], at: usize) -> [S::f64s; 2] {
    let vectors = S::as_simd_f64s(&values[at..at + 2 * S::F64_LANES]).0;
    [vectors[0], vectors[1]]
}

#[inline(always)]
fn store<S: Simd>(values: &mut [f64], at: usize, vectors: [S::f64s; 2]) {
    S::as_mut_simd_f64s(&mut values[at..at + 2 * S::F64_LANES]).0.copy_from_slice(&vectors);
}

#[inline(always)]
fn add_multiple<S: Simd>(simd: S, out: &mut [S::f64s; 2], multiple: f64, values: [S::f64s; 2]) {
    let multiple = simd.splat_f64s(multiple);
    for (out, value) in out.iter_mut().zip(values) {
        *out = simd.mul_add_e_f64s(multiple, value, *out);
    }
}
