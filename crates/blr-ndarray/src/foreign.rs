//! The BLAS and LAPACK routines that ndarray-linalg lacks: a symmetric product, a solve from the right and
//! the bidiagonal form.
//!
//! Each call rests on what the core's views promise: the memory reaches the last entry, the stride is
//! at least 1 and at least a lane's length, and a view for writing overlaps no other.
#![allow(unsafe_code)]

use std::ffi::c_int;

use blr_core::linalg::{MatMut, MatRef, Order, Triangle};
use cblas_sys::CBLAS_DIAG::CblasNonUnit;
use cblas_sys::CBLAS_LAYOUT::CblasColMajor;
use cblas_sys::CBLAS_SIDE::CblasRight;
use cblas_sys::CBLAS_TRANSPOSE::{CblasNoTrans, CblasTrans};
use cblas_sys::CBLAS_UPLO::{CblasLower, CblasUpper};

/// Working space for each row and column. It is twice LAPACK's usual block size, and any value from
/// 1 up is valid.
const WORK_PER_LANE: usize = 64;

fn int(size: usize) -> c_int {
    size.try_into().expect("the core passes blocks, whose sizes fit LAPACK's integers")
}

/// Returns the rows, columns, stride and address of a matrix.
fn parts(matrix: MatMut<'_>) -> (c_int, c_int, c_int, *mut f64) {
    let (rows, columns, stride) = (int(matrix.rows()), int(matrix.columns()), int(matrix.stride()));
    (rows, columns, stride, matrix.into_values().as_mut_ptr())
}

/// Adds `rowsᵀ · rows` to the lower triangle of `out`.
pub(crate) fn syrk(out: MatMut<'_>, rows: MatRef<'_>) {
    assert!(out.rows() == rows.columns() && out.columns() == rows.columns());
    let transpose = if rows.order() == Order::ColumnMajor { CblasTrans } else { CblasNoTrans };
    let (size, _, stride, out) = parts(out);
    // SAFETY: the shapes agree, and each pointer comes with its own view's stride.
    unsafe {
        cblas_sys::cblas_dsyrk(
            CblasColMajor,
            CblasLower,
            transpose,
            size,
            int(rows.rows()),
            1.0,
            rows.values().as_ptr(),
            int(rows.stride()),
            1.0,
            out,
            stride,
        );
    }
}

/// Sets `rows` to `rows · T⁻¹`, where T is that half of `triangle`.
pub(crate) fn trsm(rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
    assert!(triangle.rows() == rows.columns() && triangle.columns() == rows.columns());
    let (stored_half, transpose) = match (triangle.order(), half) {
        (Order::ColumnMajor, Triangle::Upper) => (CblasUpper, CblasNoTrans),
        (Order::ColumnMajor, Triangle::Lower) => (CblasLower, CblasNoTrans),
        (Order::RowMajor, Triangle::Upper) => (CblasLower, CblasTrans),
        (Order::RowMajor, Triangle::Lower) => (CblasUpper, CblasTrans),
    };
    let (height, size, stride, rows) = parts(rows);
    // SAFETY: the shapes agree, and each pointer comes with its own view's stride.
    unsafe {
        cblas_sys::cblas_dtrsm(
            CblasColMajor,
            CblasRight,
            stored_half,
            transpose,
            CblasNonUnit,
            height,
            size,
            1.0,
            triangle.values().as_ptr(),
            int(triangle.stride()),
            rows,
            stride,
        );
    }
}

/// Replaces the diagonal and superdiagonal of a square matrix by its bidiagonal form.
pub(crate) fn gebrd(matrix: MatMut<'_>) {
    assert_eq!(matrix.rows(), matrix.columns());
    let [mut diagonal, mut superdiagonal, mut left, mut right] =
        std::array::from_fn(|_| vec![0.0; matrix.rows()]);
    let mut work = vec![0.0; WORK_PER_LANE * 2 * matrix.rows().max(1)];
    let ((size, _, stride, matrix), mut status) = (parts(matrix), 0);
    // SAFETY: the shape and stride are the view's, the four outputs have an entry for each row, and
    // the working space is given with its length.
    unsafe {
        lapack_sys::dgebrd_(
            &size,
            &size,
            matrix,
            &stride,
            diagonal.as_mut_ptr(),
            superdiagonal.as_mut_ptr(),
            left.as_mut_ptr(),
            right.as_mut_ptr(),
            work.as_mut_ptr(),
            &int(work.len()),
            &mut status,
        );
    }
    assert_eq!(status, 0, "only an invalid argument fails");
}
