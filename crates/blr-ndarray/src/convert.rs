//! ndarray's arrays, in and out.

use std::borrow::Cow;

use blr_core::Result;
use blr_core::input::{Block, Rows, Values};
use blr_core::linalg::Matrix;
use ndarray::{Array2, ArrayBase, ArrayRef, Axis, Data, Dimension, Ix1, Ix2, ShapeBuilder};

use crate::Ndarray;

/// Returns a result as an ndarray matrix.
pub fn to_ndarray(matrix: &Matrix) -> Array2<f64> {
    Array2::from_shape_fn((matrix.rows(), matrix.columns()).f(), |index| matrix[index])
}

impl Rows<Ndarray> for ArrayRef<f64, Ix2> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok(self.dim())
    }

    fn write(&self, block: Block<'_>) {
        const CONTIGUOUS: &str = "the stride along the lane is 1";
        match *self.strides() {
            [1, _] => {
                block.copy_columns(&|column| self.column(column).to_slice().expect(CONTIGUOUS))
            }
            [_, 1] => block.copy_rows(&|row| self.row(row).to_slice().expect(CONTIGUOUS)),
            _ => block.copy_entries(|row, column| self[(row, column)]),
        }
    }
}

/// A vector is one column.
impl Rows<Ndarray> for ArrayRef<f64, Ix1> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.len(), 1))
    }

    fn write(&self, block: Block<'_>) {
        self.view().insert_axis(Axis(1)).write(block);
    }
}

impl<S: Data<Elem = f64> + Sync, D: Dimension> Rows<Ndarray> for ArrayBase<S, D>
where
    ArrayRef<f64, D>: Rows<Ndarray>,
{
    fn shape(&self) -> Result<(usize, usize)> {
        Rows::shape(&**self)
    }

    fn write(&self, block: Block<'_>) {
        Rows::write(&**self, block);
    }
}

impl Values<Ndarray> for ArrayRef<f64, Ix1> {
    fn values(&self) -> Cow<'_, [f64]> {
        self.as_slice().map_or_else(|| Cow::Owned(self.to_vec()), Cow::Borrowed)
    }
}

impl<S: Data<Elem = f64>> Values<Ndarray> for ArrayBase<S, Ix1> {
    fn values(&self) -> Cow<'_, [f64]> {
        Values::values(&**self)
    }
}
