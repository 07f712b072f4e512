//! The operations that the statistics ask of a library.
//!
//! Every operation runs on the calling thread and gives the same bits for the same input: the
//! core does the threading. Callers pass shapes that agree, any of which may be empty. Entries
//! may be NaN or infinite in products, solves and Cholesky, which must then still return.

use std::fmt::Debug;

use super::{MatMut, MatRef};

/// Matrix products.
pub trait Product {
    /// Sets `out` to `out + scale · left · right`.
    fn matmul(&self, out: MatMut<'_>, scale: f64, left: MatRef<'_>, right: MatRef<'_>);

    /// Adds `rowsᵀ · rows` to the lower triangle of `out`. The strict upper triangle is left
    /// unspecified.
    fn gram(&self, out: MatMut<'_>, rows: MatRef<'_>);
}

/// A Cholesky factorisation met a pivot that is not a positive number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotPositive {
    /// The index of that pivot.
    pub pivot: usize,
}

/// The Cholesky factorisation.
pub trait Cholesky {
    /// Replaces the lower triangle of the symmetric `matrix` by L, where L·Lᵀ = `matrix`. The strict
    /// upper triangle is not read, and is left unspecified.
    ///
    /// # Errors
    ///
    /// [`NotPositive`] if the matrix is not positive definite; it is then left unspecified.
    fn cholesky(&self, matrix: MatMut<'_>) -> Result<(), NotPositive>;
}

/// The half of a square matrix that holds a triangular one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    /// On and above the diagonal.
    Upper,
    /// On and below the diagonal.
    Lower,
}

/// Triangular solves.
pub trait Solve {
    /// Sets `rows` to `rows · T⁻¹`, where T is that half of `triangle`. The other half is not read.
    fn solve_right(&self, rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle);
}

/// The triangular factor of an unpivoted Householder QR.
pub trait Qr {
    /// Replaces the upper triangle of `matrix`, tall or wide, by an R with RᵀR = `matrixᵀ · matrix`.
    /// The signs of R's rows, and the entries below the diagonal, are left unspecified.
    fn qr(&self, matrix: MatMut<'_>);
}

/// The first half of a singular value decomposition, which is all that tuning a prior needs.
pub trait Bidiagonal {
    /// Reduces the square `matrix` to the upper bidiagonal `Uᵀ · matrix · V` by Householder
    /// reflections, with V leaving the first column alone. The result replaces the diagonal and the
    /// superdiagonal, with any signs; the other entries are left unspecified.
    fn bidiagonalize(&self, matrix: MatMut<'_>);
}

/// All the operations together, usable as a trait object.
pub trait Algebra: Product + Cholesky + Solve + Qr + Bidiagonal + Sync {}

impl<T: Product + Cholesky + Solve + Qr + Bidiagonal + Sync> Algebra for T {}

/// A linear-algebra library that the statistics can run on.
pub trait Backend: Algebra + Copy + Default + Debug + Send + 'static {
    /// Returns the library's name, in lower case.
    fn name(&self) -> &'static str;
}
