//! faer's matrices and vectors, in and out.

use std::borrow::Cow;

use blr_core::Result;
use blr_core::input::{Block, Rows, Values};
use blr_core::linalg::Matrix;

use crate::Faer;

/// Returns a result as a faer matrix.
pub fn to_faer(matrix: &Matrix) -> faer::Mat<f64> {
    crate::read(matrix.view()).to_owned()
}

impl Rows<Faer> for faer::MatRef<'_, f64> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.nrows(), self.ncols()))
    }

    fn write(&self, block: Block<'_>) {
        if let Some(matrix) = self.try_as_col_major() {
            block.copy_columns(&|column| matrix.col(column).as_slice());
        } else if let Some(matrix) = self.try_as_row_major() {
            block.copy_rows(&|row| matrix.row(row).as_slice());
        } else {
            block.copy_entries(|row, column| self[(row, column)]);
        }
    }
}

impl Rows<Faer> for faer::Mat<f64> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.nrows(), self.ncols()))
    }

    fn write(&self, block: Block<'_>) {
        self.as_ref().write(block);
    }
}

fn values(column: faer::ColRef<'_, f64>) -> Cow<'_, [f64]> {
    match column.try_as_col_major() {
        Some(column) => Cow::Borrowed(column.as_slice()),
        None => column.iter().copied().collect(),
    }
}

impl Values<Faer> for faer::ColRef<'_, f64> {
    fn values(&self) -> Cow<'_, [f64]> {
        values(*self)
    }
}

impl Values<Faer> for faer::Col<f64> {
    fn values(&self) -> Cow<'_, [f64]> {
        values(self.as_ref())
    }
}
