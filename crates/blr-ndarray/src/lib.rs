//! The linear-algebra traits of blr on [ndarray] and [ndarray_linalg], and ndarray's arrays as input.
//!
//! # Choosing the BLAS
//!
//! The system's OpenBLAS is linked unless these variables are set when building:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `BLR_BLAS_LIBS` | The libraries that hold CBLAS and LAPACK, with 32-bit integers: `mkl_rt`, `lapack,blas` or `framework=Accelerate`. Empty links nothing, for a program that picks a provider by a feature of ndarray-linalg |
//! | `BLR_BLAS_DIR` | Their folder, if the linker does not look there already |
//!
//! # Threads
//!
//! blr does its own threading. OpenBLAS is held to one thread, in the whole process, while any
//! operation here runs, and gets its setting back afterwards. Hold any other provider to one thread
//! yourself, as with `MKL_NUM_THREADS=1`: its threads would compete with blr's and change the rounding.

mod convert;
mod foreign;
mod threads;

use blr_core::linalg::{
    Backend, Bidiagonal, Cholesky, MatMut, MatRef, NotPositive, Order, Product, Qr, Solve, Triangle,
};
use lax::error::Error::LapackComputationalFailure;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder};
use ndarray_linalg::error::LinalgError;
use ndarray_linalg::{AllocatedArray, CholeskyInplace, Lapack, UPLO};

pub use convert::to_ndarray;
pub use ndarray;
pub use ndarray_linalg;
use threads::on_this_thread;

/// The backend that runs on ndarray and ndarray-linalg, over the system's BLAS and LAPACK.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ndarray;

impl Backend for Ndarray {
    fn name(&self) -> &'static str {
        "ndarray"
    }
}

/// Borrows a matrix that is not empty.
fn read(matrix: MatRef<'_>) -> ArrayView2<'_, f64> {
    if matrix.order() == Order::RowMajor {
        return read(matrix.transpose()).reversed_axes();
    }
    let shape = (matrix.rows(), matrix.columns()).strides((1, matrix.stride()));
    ArrayView2::from_shape(shape, matrix.values()).expect("a view's memory reaches its last entry")
}

/// Borrows a matrix that is not empty, for writing.
fn write(matrix: MatMut<'_>) -> ArrayViewMut2<'_, f64> {
    let shape = (matrix.rows(), matrix.columns()).strides((1, matrix.stride()));
    ArrayViewMut2::from_shape(shape, matrix.into_values())
        .expect("a view's memory reaches its last entry")
}

impl Product for Ndarray {
    fn matmul(&self, out: MatMut<'_>, scale: f64, left: MatRef<'_>, right: MatRef<'_>) {
        if out.rows().min(out.columns()).min(left.columns()) > 0 {
            on_this_thread(|| {
                general_mat_mul(scale, &read(left), &read(right), 1.0, &mut write(out));
            });
        }
    }

    fn gram(&self, out: MatMut<'_>, rows: MatRef<'_>) {
        on_this_thread(|| foreign::syrk(out, rows));
    }
}

/// Runs `work` on a copy, since ndarray-linalg takes no matrix with gaps between its columns.
fn packed<T: Default>(matrix: MatMut<'_>, work: impl FnOnce(&mut Array2<f64>) -> T) -> T {
    if matrix.rows().min(matrix.columns()) == 0 {
        return T::default();
    }
    let mut matrix = write(matrix);
    let mut copy = Array2::zeros(matrix.dim().f());
    copy.assign(&matrix);
    let result = on_this_thread(|| work(&mut copy));
    matrix.assign(&copy);
    result
}

impl Cholesky for Ndarray {
    fn cholesky(&self, mut matrix: MatMut<'_>) -> Result<(), NotPositive> {
        let stopped = packed(matrix.reborrow(), |copy| match copy.cholesky_inplace(UPLO::Lower) {
            Ok(_) => None,
            // LAPACK counts pivots from 1.
            Err(LinalgError::Lapack(LapackComputationalFailure { return_code })) => {
                usize::try_from(return_code - 1).ok()
            }
            Err(error) => unreachable!("a square, contiguous matrix was refused: {error}"),
        });
        // OpenBLAS runs on past a pivot that is NaN or infinite.
        let spoiled = (0..stopped.unwrap_or(matrix.rows()))
            .find(|&pivot| !matrix.view().get(pivot, pivot).is_finite());
        spoiled.or(stopped).map_or(Ok(()), |pivot| Err(NotPositive { pivot }))
    }
}

impl Solve for Ndarray {
    fn solve_right(&self, rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
        on_this_thread(|| foreign::trsm(rows, triangle, half));
    }
}

impl Qr for Ndarray {
    fn qr(&self, matrix: MatMut<'_>) {
        // The library's `qr` would also form Q.
        packed(matrix, |copy| {
            let (layout, values) = (copy.layout(), copy.as_slice_memory_order_mut());
            f64::householder(layout.expect("it is packed"), values.expect("it is packed"))
                .expect("only an invalid argument fails");
        });
    }
}

impl Bidiagonal for Ndarray {
    fn bidiagonalize(&self, matrix: MatMut<'_>) {
        on_this_thread(|| foreign::gebrd(matrix));
    }
}
