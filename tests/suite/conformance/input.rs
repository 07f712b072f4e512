//! Each library's own matrices and vectors, in and out.

use std::borrow::Cow;

use blr_core::Summary;
use blr_core::input::{Rows, Values};
use blr_core::linalg::Matrix;
use blr_faer::faer;
use blr_nalgebra::nalgebra::{self, DMatrix, DMatrixView, DVector, RowDVector};
use blr_ndarray::ndarray::{Array1, Array2, ShapeBuilder, s};

use super::reference::random;

/// No rows, no columns, a few of each, and several blocks.
const SHAPES: [(usize, usize); 8] =
    [(0, 3), (4, 0), (1, 1), (1, 4), (9, 1), (7, 5), (23, 6), (1031, 13)];

/// Returns `matrix` spread out, with its entry (i, j) at (1 + `down`·i, 1 + `across`·j) and NaN between.
fn spread(matrix: &Matrix, down: usize, across: usize) -> Matrix {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    let mut spread = Matrix::from_fn(down * rows + 2, across * columns + 2, |_, _| f64::NAN);
    for (i, j) in (0..rows).flat_map(|i| (0..columns).map(move |j| (i, j))) {
        spread[(1 + down * i, 1 + across * j)] = matrix[(i, j)];
    }
    spread
}

/// Rows are seen only through their summary, which changes with any entry or the order of the rows.
#[track_caller]
fn assert_reads_as<Library>(rows: &(impl Rows<Library> + ?Sized), expected: &Matrix) {
    assert_eq!(rows.shape().unwrap(), (expected.rows(), expected.columns()));
    let targets = random(expected.rows(), 1, 2).into_vec();
    let empty = Summary::<blr_faer::Faer>::new(expected.columns());
    let (mut found, mut plain) = (empty.clone(), empty);
    assert_eq!(found.add_rows(rows, &targets), plain.add_rows(expected, &targets));
    assert_eq!(found, plain);
    for (j, mean) in found.means().iter().enumerate().take(expected.columns()) {
        let sum: f64 = expected.column(j).iter().sum();
        assert!((mean - sum / expected.rows().max(1) as f64).abs() < 1e-14);
    }
}

#[track_caller]
fn assert_borrows<Library>(vector: &(impl Values<Library> + ?Sized), expected: &[f64]) {
    assert!(matches!(vector.values(), Cow::Borrowed(values) if values == expected));
}

#[track_caller]
fn assert_holds<Library>(vector: &(impl Values<Library> + ?Sized), expected: &[f64]) {
    assert_eq!(*vector.values(), *expected);
}

#[test]
fn results_convert_to_each_library() {
    for (rows, columns) in SHAPES {
        let matrix = random(rows, columns, 1);
        let entry = |i, j| matrix[(i, j)];
        assert_eq!(blr_faer::to_faer(&matrix), faer::Mat::from_fn(rows, columns, entry));
        assert_eq!(blr_nalgebra::to_nalgebra(&matrix), DMatrix::from_fn(rows, columns, entry));
        let array = Array2::from_shape_fn((rows, columns), |(i, j)| entry(i, j));
        assert_eq!(blr_ndarray::to_ndarray(&matrix), array);
    }
}

#[test]
fn faer_matrices_are_rows_in_any_layout() {
    for (rows, columns) in SHAPES {
        let matrix = random(rows, columns, 1);
        let owned = blr_faer::to_faer(&matrix);
        assert_reads_as(&owned, &matrix);
        assert_reads_as(&owned.transpose().to_owned().transpose(), &matrix);
        assert_reads_as(&owned.reverse_rows().to_owned().reverse_rows(), &matrix);
        let outer = blr_faer::to_faer(&spread(&matrix, 1, 1));
        assert_reads_as(&outer.submatrix(1, 1, rows, columns), &matrix);
    }
}

#[test]
fn nalgebra_matrices_are_rows_in_any_layout() {
    for (rows, columns) in SHAPES {
        let matrix = random(rows, columns, 1);
        let mut owned = blr_nalgebra::to_nalgebra(&matrix);
        assert_reads_as(&owned, &matrix);
        assert_reads_as(&owned.view_range_mut(.., ..), &matrix);
        let outer = blr_nalgebra::to_nalgebra(&spread(&matrix, 1, 1));
        assert_reads_as(&outer.view((1, 1), (rows, columns)), &matrix);
        let outer = blr_nalgebra::to_nalgebra(&spread(&matrix, 2, 3));
        assert_reads_as(&outer.view_with_steps((1, 1), (rows, columns), (1, 2)), &matrix);
        let by_rows = blr_nalgebra::to_nalgebra(&spread(&matrix, 1, 1)).transpose();
        let inside = &by_rows.as_slice()[columns + 3..];
        let view = DMatrixView::from_slice_with_strides(inside, rows, columns, columns + 2, 1);
        assert_reads_as(&view, &matrix);
    }
    let matrix = random(3, 2, 1);
    assert_reads_as(&nalgebra::Matrix3x2::from_fn(|i, j| matrix[(i, j)]), &matrix);
    let column = random(9, 1, 1);
    assert_reads_as(&DVector::from_column_slice(column.column(0)), &column);
}

#[test]
fn ndarray_arrays_are_rows_in_any_layout() {
    for (rows, columns) in SHAPES {
        let matrix = random(rows, columns, 1);
        for by_columns in [false, true] {
            let array = |matrix: &Matrix| {
                let shape = (matrix.rows(), matrix.columns()).set_f(by_columns);
                Array2::from_shape_fn(shape, |index| matrix[index])
            };
            assert_reads_as(&array(&matrix), &matrix);
            assert_reads_as(&*array(&matrix), &matrix);
            assert_reads_as(&array(&matrix).view_mut(), &matrix);
            assert_reads_as(&array(&matrix).into_shared(), &matrix);
            for (down, across) in [(1, 1), (2, 1), (1, 3), (2, 3)] {
                let outer = array(&spread(&matrix, down, across));
                let view =
                    outer.slice(s![1..1 + down * rows; down, 1..1 + across * columns; across]);
                assert_reads_as(&view, &matrix);
            }
            let upended = array(&Matrix::from_fn(rows, columns, |i, j| matrix[(rows - 1 - i, j)]));
            assert_reads_as(&upended.slice(s![..;-1, ..]), &matrix);
        }
    }
    let column = random(9, 1, 1);
    let vector = Array1::from(column.column(0).to_vec());
    assert_reads_as(&vector, &column);
    let repeated = Matrix::from_fn(4, 9, |_, j| column[(j, 0)]);
    assert_reads_as(&vector.broadcast((4, 9)).unwrap(), &repeated);
}

#[test]
fn vectors_are_borrowed_when_contiguous_and_gathered_otherwise() {
    let matrix = random(5, 4, 1);
    let (column, row) = (matrix.column(2), &matrix.row(3));

    let owned = blr_faer::to_faer(&matrix);
    assert_borrows(&owned.col(2), column);
    assert_borrows(&owned.col(2).to_owned(), column);
    assert_holds(&owned.row(3).transpose(), row);
    assert_holds(&faer::Col::<f64>::zeros(0), &[]);

    let owned = blr_nalgebra::to_nalgebra(&matrix);
    assert_borrows(&owned.column(2), column);
    assert_borrows(&DVector::from_column_slice(column), column);
    assert_borrows(&nalgebra::Vector5::from_column_slice(column), column);
    assert_borrows(&RowDVector::from_row_slice(row), row);
    assert_holds(&owned.row(3), row);
    assert_holds(&owned.column(2).rows_with_step(0, 3, 1), &[column[0], column[2], column[4]]);
    assert_holds(&DVector::<f64>::zeros(0), &[]);

    let owned = blr_ndarray::to_ndarray(&matrix);
    assert_borrows(&owned.column(2), column);
    assert_borrows(&owned.column(2).to_owned(), column);
    assert_holds(&owned.row(3), row);
    assert_holds(&owned.slice(s![..;-2, 2]), &[column[4], column[2], column[0]]);
    assert_holds(&Array1::<f64>::zeros(0), &[]);
}
