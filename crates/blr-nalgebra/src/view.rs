//! The core's views as nalgebra's. No matrix given here may be empty.

use blr_core::linalg::{MatMut, MatRef, Order};
use nalgebra::{DMatrixView, DMatrixViewMut, Dyn, U1};

/// Borrows a column-major matrix, or the transpose of a row-major one.
pub(crate) fn stored(matrix: MatRef<'_>) -> DMatrixView<'_, f64> {
    let matrix = if matrix.order() == Order::RowMajor { matrix.transpose() } else { matrix };
    let (rows, columns, stride) = (Dyn(matrix.rows()), Dyn(matrix.columns()), Dyn(matrix.stride()));
    DMatrixView::from_slice_with_strides_generic(matrix.values(), rows, columns, U1, stride)
}

/// Borrows a matrix in either order. nalgebra's `axpy` and `gemv` overrun such a view's columns.
pub(crate) fn strided(matrix: MatRef<'_>) -> DMatrixView<'_, f64, Dyn, Dyn> {
    let (down, across) = match matrix.order() {
        Order::ColumnMajor => (1, matrix.stride()),
        Order::RowMajor => (matrix.stride(), 1),
    };
    let (rows, columns) = (matrix.rows(), matrix.columns());
    DMatrixView::from_slice_with_strides(matrix.values(), rows, columns, down, across)
}

/// Borrows a matrix for writing.
pub(crate) fn write(matrix: MatMut<'_>) -> DMatrixViewMut<'_, f64> {
    let (rows, columns, stride) = (Dyn(matrix.rows()), Dyn(matrix.columns()), Dyn(matrix.stride()));
    DMatrixViewMut::from_slice_with_strides_generic(matrix.into_values(), rows, columns, U1, stride)
}

/// Returns where to halve a size so that the first part fills whole tiles of the product's kernel.
pub(crate) fn middle(size: usize) -> usize {
    (size / 2).next_multiple_of(8)
}
