//! The triangular factor of many rows, as fast as a Gram product and as accurate as QR.
//!
//! The Cholesky factor of XᵀX squares the condition number. It is kept only when its own pivots show
//! that it is accurate. Otherwise, with any triangular T near the true factor, W = X·T⁻¹ is well
//! conditioned, and R = chol(WᵀW)·T. T comes from a small sample of the rows, so that hard data costs
//! one triangular solve more than easy data, and no wasted pass.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::input::{block_rows, blocks};
use crate::linalg::{Algebra, Factor, MatMut, Scratch, Triangle, vector};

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

/// The triangular T. Its first `kept` columns are those of the identity, since columns that are well
/// conditioned need no help. A high R² alone thus costs one matrix-vector product.
pub(super) struct Preconditioner {
    triangle: Factor,
    kept: usize,
}

impl Preconditioner {
    /// Returns the one that suits rows like `sample`, or `None` if they need none.
    pub(super) fn for_sample(algebra: &dyn Algebra, sample: Blocks<'_>) -> Option<Self> {
        let mut preconditioner = None;
        refine(algebra, sample, &mut preconditioner, MOST_AMPLIFICATION / 4.0);
        preconditioner
    }

    fn from_factor(algebra: &dyn Algebra, mut triangle: Factor, amplification: &[f64]) -> Self {
        let size = triangle.size();
        let easy = amplification
            .iter()
            .take_while(|&&value| value <= MOST_AMPLIFICATION / 16.0)
            .count()
            .min(size - 1);
        let kept = if 2 * easy < size { 0 } else { easy };
        let leading = triangle.view().part(0..kept, 0..kept).transpose().to_matrix();
        algebra.solve_right(
            triangle.transpose_mut().part(kept..size, 0..kept),
            leading.view(),
            Triangle::Lower,
        );
        for j in 0..kept {
            triangle.row_mut(j)[..kept].fill(0.0);
            triangle.set_pivot(j, 1.0);
        }
        Self { triangle, kept }
    }

    /// Turns X into X·T⁻¹.
    fn divide(&self, algebra: &dyn Algebra, mut block: MatMut<'_>) {
        let (triangle, kept, size) = (self.triangle.view(), self.kept, self.triangle.size());
        let (left, mut right) = block.split_columns(kept);
        algebra.matmul(right.reborrow(), -1.0, left.view(), triangle.part(0..kept, kept..size));
        algebra.solve_right(right, triangle.part(kept..size, kept..size), Triangle::Upper);
    }

    /// Returns C·T.
    fn restore(&self, algebra: &dyn Algebra, factor: &Factor) -> Factor {
        let (kept, size, mut product) = (self.kept, factor.size(), factor.clone());
        (0..size).for_each(|j| product.row_mut(j)[kept..].fill(0.0));
        let moved = self.triangle.view().part(0..size, kept..size).transpose();
        algebra.matmul(
            product.transpose_mut().part(kept..size, 0..size),
            1.0,
            moved,
            factor.view().transpose(),
        );
        product
    }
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
        let in_gram = factor.amplification(&norms);
        let mut in_rows = in_gram.clone();
        if let Some(preconditioner) = preconditioner {
            factor = preconditioner.restore(algebra, &factor);
            in_rows = factor.amplification(&factor.column_norms());
        }
        if in_gram
            .iter()
            .zip(&in_rows)
            .all(|(in_gram, in_rows)| *in_gram <= limit * (1.0 + FAINTEST * FAINTEST * in_rows))
        {
            empty.into_iter().for_each(|j| factor.row_mut(j).fill(0.0));
            return Some(factor);
        }
        *preconditioner = Some(Preconditioner::from_factor(algebra, factor, &in_rows));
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
            self.algebra.gram(sum.transpose_mut(), block.view());
        }
        self.spare().1.push(scratch);
        sum
    }

    fn spare(&self) -> MutexGuard<'_, (Vec<Factor>, Vec<Scratch>)> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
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
