//! A backend in which one operation is the plainest call of its library, with no code of ours.

use blr::AnyBackend::{self, Faer, Nalgebra, Ndarray};
use blr_core::linalg::{
    Backend, Bidiagonal, Cholesky, MatMut, MatRef, NotPositive, Order, Product, Qr, Solve, Triangle,
};
use blr_faer::faer::linalg::matmul::triangular::{self, BlockStructure};
use blr_faer::faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use blr_faer::faer::{self, Accum, Par};
use blr_nalgebra::nalgebra::DMatrix;
use blr_ndarray::ndarray::{Array2, ShapeBuilder};
use blr_ndarray::ndarray_linalg::{Diag, SolveTriangularInto, UPLO};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operation {
    Gram,
    Solve,
    Cholesky,
    Qr,
}

/// A backend, and the operation that is left to its library.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Library(pub AnyBackend, pub Option<Operation>);

impl Library {
    fn taking(&self, operation: Operation) -> Option<AnyBackend> {
        (self.1 == Some(operation)).then_some(self.0)
    }
}

impl Backend for Library {
    fn name(&self) -> &'static str {
        self.0.name()
    }
}

fn on_faer(matrix: MatRef<'_>) -> faer::MatRef<'_, f64> {
    if matrix.order() == Order::RowMajor {
        return on_faer(matrix.transpose()).transpose();
    }
    let (rows, columns, stride) = (matrix.rows(), matrix.columns(), matrix.stride());
    faer::MatRef::from_column_major_slice_with_stride(matrix.values(), rows, columns, stride)
}

fn on_faer_mut(matrix: MatMut<'_>) -> faer::MatMut<'_, f64> {
    let (rows, columns, stride) = (matrix.rows(), matrix.columns(), matrix.stride());
    let values = matrix.into_values();
    faer::MatMut::from_column_major_slice_with_stride_mut(values, rows, columns, stride)
}

/// Copies by faer, whose transposition is the fastest at hand.
fn by_columns(matrix: MatRef<'_>) -> Vec<f64> {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    let mut values = vec![0.0; rows * columns];
    faer::MatMut::from_column_major_slice_mut(&mut values, rows, columns)
        .copy_from(on_faer(matrix));
    values
}

fn on_nalgebra(matrix: MatRef<'_>) -> DMatrix<f64> {
    DMatrix::from_vec(matrix.rows(), matrix.columns(), by_columns(matrix))
}

fn on_ndarray(matrix: MatRef<'_>) -> Array2<f64> {
    Array2::from_shape_vec((matrix.rows(), matrix.columns()).f(), by_columns(matrix)).unwrap()
}

/// Fills the first `rows` rows.
fn store(mut out: MatMut<'_>, rows: usize, entry: impl Fn((usize, usize)) -> f64) {
    for j in 0..out.columns() {
        out.column(j)[..rows].iter_mut().enumerate().for_each(|(i, out)| *out = entry((i, j)));
    }
}

impl Product for Library {
    fn matmul(&self, out: MatMut<'_>, scale: f64, left: MatRef<'_>, right: MatRef<'_>) {
        self.0.matmul(out, scale, left, right);
    }

    fn gram(&self, out: MatMut<'_>, rows: MatRef<'_>) {
        match self.taking(Operation::Gram) {
            Some(Faer) => triangular::matmul(
                on_faer_mut(out),
                BlockStructure::TriangularLower,
                Accum::Add,
                on_faer(rows).transpose(),
                BlockStructure::Rectangular,
                on_faer(rows),
                BlockStructure::Rectangular,
                1.0,
                Par::Seq,
            ),
            // The others have only a general product.
            Some(backend) => backend.matmul(out, 1.0, rows.transpose(), rows),
            None => self.0.gram(out, rows),
        }
    }
}

/// Each library solves from the left, so X·T⁻¹ is (T⁻ᵀ·Xᵀ)ᵀ.
impl Solve for Library {
    fn solve_right(&self, rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
        let (lower, height) = (triangle.transpose(), rows.rows());
        match self.taking(Operation::Solve).filter(|_| half == Triangle::Upper) {
            Some(Faer) => {
                let columns = on_faer_mut(rows).transpose_mut();
                solve_lower_triangular_in_place(on_faer(lower), columns, Par::Seq);
            }
            Some(Nalgebra) => {
                let mut columns = on_nalgebra(rows.view().transpose());
                on_nalgebra(lower).solve_lower_triangular_unchecked_mut(&mut columns);
                store(rows, height, |(i, j)| columns[(j, i)]);
            }
            Some(Ndarray) => {
                let columns = on_ndarray(rows.view().transpose());
                let solved =
                    on_ndarray(lower).solve_triangular_into(UPLO::Lower, Diag::NonUnit, columns);
                let solved = solved.expect("no pivot is zero");
                store(rows, height, |(i, j)| solved[(j, i)]);
            }
            _ => self.0.solve_right(rows, triangle, half),
        }
    }
}

impl Cholesky for Library {
    fn cholesky(&self, matrix: MatMut<'_>) -> Result<(), NotPositive> {
        let size = matrix.rows();
        match self.taking(Operation::Cholesky) {
            Some(Nalgebra) => {
                let root = on_nalgebra(matrix.view()).cholesky().expect("the rows are sound");
                store(matrix, size, |index| root.l_dirty()[index]);
            }
            _ => self.0.cholesky(matrix)?,
        }
        Ok(())
    }
}

impl Qr for Library {
    fn qr(&self, matrix: MatMut<'_>) {
        match self.taking(Operation::Qr) {
            Some(Nalgebra) => {
                let factor = on_nalgebra(matrix.view()).qr().unpack_r();
                store(matrix, factor.nrows(), |index| factor[index]);
            }
            _ => self.0.qr(matrix),
        }
    }
}

impl Bidiagonal for Library {
    fn bidiagonalize(&self, matrix: MatMut<'_>) {
        self.0.bidiagonalize(matrix);
    }
}
