//! nalgebra's matrices and vectors, in and out.

use std::borrow::Cow;

use blr_core::Result;
use blr_core::input::{Block, Rows, Values};
use nalgebra::{DMatrix, Dim, Dyn, Matrix, RawStorage, U1};

use crate::Nalgebra;

/// Returns a result as a nalgebra matrix.
pub fn to_nalgebra(matrix: &blr_core::linalg::Matrix) -> DMatrix<f64> {
    DMatrix::from_vec(matrix.rows(), matrix.columns(), matrix.clone().into_vec())
}

/// One column or one row of a matrix.
#[derive(Clone, Copy)]
enum Lane {
    Column(usize),
    Row(usize),
}

/// Returns a lane if it exists, has entries and is contiguous. nalgebra's own `as_slice` needs the
/// stride to be 1 by its type.
#[allow(unsafe_code)]
fn contiguous<R: Dim, C: Dim, S: RawStorage<f64, R, C>>(
    matrix: &Matrix<f64, R, C, S>,
    lane: Lane,
) -> Option<&[f64]> {
    let (row, column, length, step) = match lane {
        Lane::Column(column) => (0, column, matrix.nrows(), matrix.strides().0),
        Lane::Row(row) => (row, 0, matrix.ncols(), matrix.strides().1),
    };
    (step == 1 && row < matrix.nrows() && column < matrix.ncols()).then(|| {
        // SAFETY: the first entry is inside the matrix and the step is 1, so the slice covers
        // entries of the matrix and nothing else, for as long as the matrix is borrowed.
        unsafe {
            std::slice::from_raw_parts(matrix.data.get_address_unchecked(row, column), length)
        }
    })
}

impl<R: Dim, C: Dim, S: RawStorage<f64, R, C> + Sync> Rows<Nalgebra> for Matrix<f64, R, C, S> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.nrows(), self.ncols()))
    }

    fn write(&self, block: Block<'_>) {
        let lane = |lane| contiguous(self, lane).expect("all lanes are like the first");
        if contiguous(self, Lane::Column(0)).is_some() {
            block.copy_columns(&|column| lane(Lane::Column(column)));
        } else if contiguous(self, Lane::Row(0)).is_some() {
            block.copy_rows(&|row| lane(Lane::Row(row)));
        } else {
            block.copy_entries(|row, column| self[(row, column)]);
        }
    }
}

impl<R: Dim, S: RawStorage<f64, R, U1>> Values<Nalgebra> for Matrix<f64, R, U1, S> {
    fn values(&self) -> Cow<'_, [f64]> {
        let copy = || (0..self.nrows()).map(|row| self[(row, 0)]).collect();
        contiguous(self, Lane::Column(0)).map_or_else(copy, Cow::Borrowed)
    }
}

impl<S: RawStorage<f64, U1, Dyn>> Values<Nalgebra> for Matrix<f64, U1, Dyn, S> {
    fn values(&self) -> Cow<'_, [f64]> {
        let copy = || (0..self.ncols()).map(|column| self[(0, column)]).collect();
        contiguous(self, Lane::Row(0)).map_or_else(copy, Cow::Borrowed)
    }
}
