//! The linear-algebra traits of blr on [faer], and faer's matrices as input.

mod convert;
mod narrow;

use blr_core::linalg::{
    Backend, Bidiagonal, Cholesky, MatMut, MatRef, NotPositive, Order, Product, Qr, Solve, Triangle,
};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::linalg::svd::bidiag;
use faer::linalg::{matmul, triangular_solve};
use faer::{Accum, Mat, Par};

pub use convert::to_faer;
pub use faer;

/// The backend that runs on faer: pure Rust, and the fastest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faer;

impl Backend for Faer {
    fn name(&self) -> &'static str {
        "faer"
    }
}

fn read(matrix: MatRef<'_>) -> faer::MatRef<'_, f64> {
    match matrix.order() {
        Order::RowMajor => read(matrix.transpose()).transpose(),
        Order::ColumnMajor => faer::MatRef::from_column_major_slice_with_stride(
            matrix.values(),
            matrix.rows(),
            matrix.columns(),
            matrix.stride(),
        ),
    }
}

fn write(matrix: MatMut<'_>) -> faer::MatMut<'_, f64> {
    let (rows, columns, stride) = (matrix.rows(), matrix.columns(), matrix.stride());
    faer::MatMut::from_column_major_slice_with_stride_mut(
        matrix.into_values(),
        rows,
        columns,
        stride,
    )
}

impl Product for Faer {
    fn matmul(&self, out: MatMut<'_>, scale: f64, left: MatRef<'_>, right: MatRef<'_>) {
        matmul::matmul(write(out), Accum::Add, read(left), read(right), scale, Par::Seq);
    }

    fn gram(&self, mut out: MatMut<'_>, rows: MatRef<'_>) {
        let done = narrow::gram(out.reborrow(), rows);
        if done < rows.rows() {
            let rest = read(rows.part(done..rows.rows(), 0..rows.columns()));
            let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            triangular::matmul(
                write(out),
                lower,
                Accum::Add,
                rest.transpose(),
                whole,
                rest,
                whole,
                1.0,
                Par::Seq,
            );
        }
    }
}

impl Cholesky for Faer {
    fn cholesky(&self, matrix: MatMut<'_>) -> Result<(), NotPositive> {
        let mut memory = MemBuffer::new(llt::cholesky_in_place_scratch::<f64>(
            matrix.rows(),
            Par::Seq,
            Default::default(),
        ));
        llt::cholesky_in_place(
            write(matrix),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        )
        .map(drop)
        .map_err(|llt::LltError::NonPositivePivot { index }| NotPositive { pivot: index })
    }
}

impl Solve for Faer {
    fn solve_right(&self, mut rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
        let (height, size) = (rows.rows(), rows.columns());
        let done = narrow::solve(rows.reborrow(), triangle, half);
        if done < height {
            // faer solves from the left: (X·T⁻¹)ᵀ = T⁻ᵀ·Xᵀ.
            let solve = match half {
                Triangle::Upper => triangular_solve::solve_lower_triangular_in_place,
                Triangle::Lower => triangular_solve::solve_upper_triangular_in_place,
            };
            let rest = write(rows.part(done..height, 0..size));
            solve(read(triangle).transpose(), rest.transpose_mut(), Par::Seq);
        }
    }
}

impl Qr for Faer {
    fn qr(&self, mut matrix: MatMut<'_>) {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        if rows == 0 || columns == 0 {
            return;
        }
        let block = qr::recommended_block_size::<f64>(rows, columns);
        let mut reflectors = Mat::zeros(block, rows.min(columns));
        let mut memory = MemBuffer::new(qr::qr_in_place_scratch::<f64>(
            rows,
            columns,
            block,
            Par::Seq,
            Default::default(),
        ));
        let found = qr::qr_in_place(
            write(matrix.reborrow()),
            reflectors.as_mut(),
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        );
        if found.rank < rows.min(columns) {
            clear_skipped(matrix);
        }
    }
}

/// faer skips a column of which less than 16·rows·ε is left, but leaves that remnant in the row where it
/// then puts all that is left of the next column. As a pivot, the remnant would seem to explain that column.
fn clear_skipped(mut matrix: MatMut<'_>) {
    let rows = matrix.rows();
    for j in 0..matrix.columns() {
        let column = &mut matrix.column(j)[..rows.min(j + 1)];
        let least = 16.0 * rows as f64 * f64::EPSILON * faer::ColRef::from_slice(column).norm_l2();
        column
            .iter_mut()
            .rev()
            .take_while(|entry| entry.abs() <= least)
            .for_each(|entry| *entry = 0.0);
    }
}

impl Bidiagonal for Faer {
    fn bidiagonalize(&self, matrix: MatMut<'_>) {
        let size = matrix.rows();
        if size == 0 {
            return;
        }
        let (mut left, mut right) = (Mat::zeros(1, size), Mat::zeros(1, size - 1));
        let mut memory = MemBuffer::new(bidiag::bidiag_in_place_scratch::<f64>(
            size,
            size,
            Par::Seq,
            Default::default(),
        ));
        bidiag::bidiag_in_place(
            write(matrix),
            left.as_mut(),
            right.as_mut(),
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        );
    }
}
