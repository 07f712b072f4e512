//! The triangular factor of many rows, as fast as a Gram product and as accurate as QR.
//!
//! The Cholesky factor of XᵀX squares the condition number. It is kept only when its own pivots show
//! that it is accurate. Otherwise, with any triangular T near the true factor, W = X·T⁻¹ is well
//! conditioned, and R = chol(WᵀW)·T. T comes from a small sample of the rows, so that hard data costs
//! one triangular solve more than easy data, and no wasted pass.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::preconditioner::Preconditioner;
use crate::input::{block_rows, blocks};
use crate::linalg::vector::{self, vectorized};
use crate::linalg::{Algebra, Factor, MatMut, Matrix, Scratch, Stepwise};

/// The most that a factor may amplify the Gram product's rounding errors: eleven digits are left.
const MOST_AMPLIFICATION: f64 = 2e4;

/// A direction in which the rows vary by less than this share of their columns' norms is allowed the
/// same absolute error as one at this level: √(ε·MOST_AMPLIFICATION)·1e-10, or about ε, as under QR.
const FAINTEST: f64 = 1e-10;

/// Each round gains about seven digits of conditioning, and an `f64` has sixteen.
const MOST_ROUNDS: usize = 4;

/// Rows that can be written block by block, from any thread.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'a> {
    pub rows: usize,
    pub columns: usize,
    pub fill: &'a (dyn Fn(usize, MatMut<'_>) + Sync),
}

/// Returns the T that suits rows like `sample`, or `None` if they need none.
pub(super) fn preconditioner_for(
    algebra: &dyn Algebra,
    sample: Blocks<'_>,
) -> Option<Preconditioner> {
    let mut preconditioner = None;
    refine(algebra, sample, &mut preconditioner, MOST_AMPLIFICATION / 4.0);
    preconditioner
}

/// Returns the factor of `rows`, or `None` if it cannot be had accurately this way.
pub(super) fn factor(
    algebra: &dyn Algebra,
    rows: Blocks<'_>,
    mut preconditioner: Option<Preconditioner>,
) -> Option<Factor> {
    refine(algebra, rows, &mut preconditioner, MOST_AMPLIFICATION)
}

/// Improves `preconditioner` until the factor that it gives amplifies errors by at most `limit`.
fn refine(
    algebra: &dyn Algebra,
    rows: Blocks<'_>,
    preconditioner: &mut Option<Preconditioner>,
    limit: f64,
) -> Option<Factor> {
    for _ in 0..MOST_ROUNDS {
        let mut gram = Pass {
            algebra,
            rows,
            preconditioner: preconditioner.as_ref(),
            spare: Mutex::default(),
        }
        .product(0..rows.rows);
        let empty = fill_empty_columns(&mut gram)?;
        let norms: Vec<f64> = (0..rows.columns).map(|j| gram.pivot(j).sqrt()).collect();
        let mut factor = semidefinite_cholesky(algebra, &gram)?;
        let in_gram = factor.amplification(&norms, f64::INFINITY);
        let mut in_rows = in_gram.clone();
        if let Some(preconditioner) = preconditioner {
            factor = preconditioner.restore(algebra, &factor);
            in_rows = factor.amplification(&factor.column_norms(), f64::INFINITY);
        }
        if in_gram
            .iter()
            .zip(&in_rows)
            .all(|(in_gram, in_rows)| *in_gram <= limit * (1.0 + FAINTEST * FAINTEST * in_rows))
        {
            empty.into_iter().for_each(|j| factor.row_mut(j).fill(0.0));
            return Some(factor);
        }
        *preconditioner = Some(Preconditioner::new(algebra, factor, MOST_AMPLIFICATION / 16.0));
    }
    None
}

/// One pass over the rows, for WᵀW.
struct Pass<'a> {
    algebra: &'a dyn Algebra,
    rows: Blocks<'a>,
    preconditioner: Option<&'a Preconditioner>,
    /// Working space that is not in use. Fresh memory costs more in page faults than a leaf does in adding.
    spare: Mutex<(Vec<Factor>, Vec<Scratch>)>,
}

impl Pass<'_> {
    /// Returns WᵀW in an upper triangle. The tree of sums depends only on the shape of the rows, so the bits
    /// do not depend on the number of threads; one leaf never touches the thread pool.
    fn product(&self, range: Range<usize>) -> Factor {
        let (columns, size) = (self.rows.columns, block_rows(self.rows.columns));
        // A leaf has enough work to pay for waking a thread, and a long pass has no more leaves than pay
        // for their own p × p sums.
        let least = ((1 << 24) / (columns * (columns + 64))).max(2 * size);
        let leaf = (self.rows.rows / 16).clamp(least, least.max(16 * size));
        if range.len() <= leaf {
            return self.leaf(range, size);
        }
        let middle = range.start + (range.len() / 2).next_multiple_of(24);
        let (mut sum, other) =
            rayon::join(|| self.product(range.start..middle), || self.product(middle..range.end));
        (0..columns)
            .for_each(|j| vector::add_scaled(&mut sum.row_mut(j)[j..], 1.0, &other.row(j)[j..]));
        self.spare().0.push(other);
        sum
    }

    fn leaf(&self, range: Range<usize>, size: usize) -> Factor {
        let (sum, scratch) = {
            let mut spare = self.spare();
            (spare.0.pop(), spare.1.pop())
        };
        let mut sum = sum.map_or_else(|| Factor::zeros(self.rows.columns), Factor::cleared);
        let mut scratch = scratch.unwrap_or_else(|| Scratch::new(size, self.rows.columns));
        for range in blocks(range, size) {
            let mut block = scratch.block(range.len());
            (self.rows.fill)(range.start, block.reborrow());
            if let Some(preconditioner) = self.preconditioner {
                preconditioner.divide(self.algebra, block.reborrow());
            }
            add_gram(self.algebra, &mut sum, block);
        }
        self.spare().1.push(scratch);
        sum
    }

    fn spare(&self) -> MutexGuard<'_, (Vec<Factor>, Vec<Scratch>)> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Adds the Gram product of `block` to `sum`. If most of its columns are zeros, as among rows that are sorted
/// by a category, only the others are multiplied.
fn add_gram(algebra: &dyn Algebra, sum: &mut Factor, mut block: MatMut<'_>) {
    const LEAST_COLUMNS: usize = 32;
    let (rows, columns) = (block.rows(), block.columns());
    let is_used = |&j: &usize| {
        let column = block.view().lane(j);
        column[0] != 0.0
            || vectorized(|| column.iter().fold(false, |any, &value| any | (value != 0.0)))
    };
    let used = (columns >= LEAST_COLUMNS).then(|| Vec::from_iter((0..columns).filter(is_used)));
    let Some(used) = used.filter(|used| 4 * used.len() <= 3 * columns) else {
        return Stepwise(algebra).gram(sum.transpose_mut(), block.view());
    };
    for (place, &j) in used.iter().enumerate().filter(|(place, j)| place < j) {
        let (mut left, mut right) = block.split_columns(j);
        left.column(place).copy_from_slice(right.column(0));
    }
    let mut product = Matrix::zeros(used.len(), used.len());
    Stepwise(algebra).gram(product.view_mut(), block.view().part(0..rows, 0..used.len()));
    for (place, &j) in used.iter().enumerate() {
        let (sums, terms) = (sum.row_mut(j), product.column(place));
        used.iter().zip(terms).skip(place).for_each(|(&i, term)| sums[i] += term);
    }
}

/// Gives each column of zeros a stand-in pivot of 1, and returns those columns. Returns `None` if a
/// square overflowed, or underflowed in a column whose other products show that it is not zero.
fn fill_empty_columns(gram: &mut Factor) -> Option<Vec<usize>> {
    let empty: Vec<usize> =
        (0..gram.size()).filter(|&j| !(1e-250..f64::INFINITY).contains(&gram.pivot(j))).collect();
    for &j in &empty {
        if (0..j).any(|i| gram.row(i)[j] != 0.0)
            || gram.row(j)[j..].iter().any(|&value| value != 0.0)
        {
            return None;
        }
        gram.set_pivot(j, 1.0);
    }
    Some(empty)
}

/// Factors a Gram product that rounding may have left slightly indefinite, by raising its diagonal, from
/// the failing pivot on, by the size of that rounding. The amplification test then treats such a pivot as
/// pure error: the result stands only if preconditioning has made that error negligible.
fn semidefinite_cholesky(algebra: &dyn Algebra, gram: &Factor) -> Option<Factor> {
    let size = gram.size();
    let (mut first, mut share) = (size, 0.5 * f64::EPSILON * (size as f64).sqrt());
    for _ in 0..4 {
        let mut raised = gram.clone();
        (first..size).for_each(|j| raised.set_pivot(j, gram.pivot(j) * (1.0 + share)));
        match raised.cholesky(algebra) {
            Ok(factor) => return Some(factor),
            // A second failure means that an earlier pivot was rounding error that happened to be positive.
            Err(failure) => {
                (first, share) = (if first == size { failure.pivot } else { 0 }, 16.0 * share)
            }
        }
    }
    None
}
