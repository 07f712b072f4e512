//! The Cholesky factorisation.

use blr_core::linalg::{Cholesky, MatMut, NotPositive, Solve, Triangle};

use crate::Nalgebra;
use crate::product::add_gram;
use crate::view::{middle, write};

/// Up to this size a split leaves products too small to pay.
const LARGEST_UNBLOCKED: usize = 32;

impl Cholesky for Nalgebra {
    fn cholesky(&self, mut matrix: MatMut<'_>) -> Result<(), NotPositive> {
        let size = matrix.rows();
        if size <= LARGEST_UNBLOCKED {
            return unblocked(matrix);
        }
        let middle = middle(size);
        let (mut left, mut right) = matrix.split_columns(middle);
        self.cholesky(left.part(0..middle, 0..middle))?;
        // The corner shares its columns with the rows below it, so both cannot be borrowed at once.
        let corner = left.view().part(0..middle, 0..middle).to_matrix();
        let mut below = left.part(middle..size, 0..middle);
        self.solve_right(below.reborrow(), corner.view().transpose(), Triangle::Upper);
        let mut rest = right.part(middle..size, 0..size - middle);
        add_gram(rest.reborrow(), -1.0, below.view().transpose());
        self.cholesky(rest).map_err(|error| NotPositive { pivot: middle + error.pivot })
    }
}

/// nalgebra's own `cholesky` neither works in place nor tells which pivot failed.
fn unblocked(mut matrix: MatMut<'_>) -> Result<(), NotPositive> {
    let size = matrix.rows();
    for j in 0..size {
        let mut lower = write(matrix.part(j..size, 0..j + 1));
        let (earlier, mut column) = lower.columns_range_pair_mut(..j, j);
        column.gemv(-1.0, &earlier, &earlier.row(0).transpose(), 1.0);
        let square = column[0];
        if !(square > 0.0 && square.is_finite()) {
            return Err(NotPositive { pivot: j });
        }
        column /= square.sqrt();
        column[0] = square.sqrt();
    }
    Ok(())
}
