//! Inputs, and the plain loops that results are held against.

use std::fmt::Debug;

use blr_core::linalg::{Matrix, Triangle};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Returns entries that are uniform between −1 and 1.
pub(super) fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| generator.random_range(-1.0..1.0))
}

/// Returns a well-conditioned triangle with a positive diagonal, and zeros in the other half.
pub(super) fn triangle(size: usize, half: Triangle) -> Matrix {
    let noise = random(size, size, 7);
    let entry = |i, j| if i == j { 2.0 + noise[(i, j)] } else { noise[(i, j)] / size as f64 };
    keep(&Matrix::from_fn(size, size, entry), half, 0.0)
}

/// Returns one half of `matrix`, with `filler` in the other.
pub(super) fn keep(matrix: &Matrix, half: Triangle, filler: f64) -> Matrix {
    Matrix::from_fn(matrix.rows(), matrix.columns(), |i, j| {
        let kept = if half == Triangle::Upper { i <= j } else { i >= j };
        if kept { matrix[(i, j)] } else { filler }
    })
}

pub(super) fn transpose(matrix: &Matrix) -> Matrix {
    matrix.view().transpose().to_matrix()
}

/// Returns `leftᵀ · right`.
fn cross(left: &Matrix, right: &Matrix) -> Matrix {
    Matrix::from_fn(left.columns(), right.columns(), |i, j| {
        left.column(i).iter().zip(right.column(j)).map(|(a, b)| a * b).sum()
    })
}

pub(super) fn product(left: &Matrix, right: &Matrix) -> Matrix {
    cross(&transpose(left), right)
}

pub(super) fn gram(rows: &Matrix) -> Matrix {
    cross(rows, rows)
}

/// Returns `base + scale · addend`.
pub(super) fn add(base: &Matrix, scale: f64, addend: &Matrix) -> Matrix {
    Matrix::from_fn(base.rows(), base.columns(), |i, j| base[(i, j)] + scale * addend[(i, j)])
}

/// Asserts that each entry is within `tolerance(row, column)` of the one expected. NaN never is.
#[track_caller]
pub(super) fn assert_within(
    found: &Matrix,
    expected: &Matrix,
    tolerance: impl Fn(usize, usize) -> f64,
    case: impl Debug,
) {
    assert_eq!((found.rows(), found.columns()), (expected.rows(), expected.columns()));
    for j in 0..found.columns() {
        for (i, (found, expected)) in found.column(j).iter().zip(expected.column(j)).enumerate() {
            let close = (found - expected).abs() <= tolerance(i, j);
            assert!(close, "{case:?}: entry ({i}, {j}) is {found:e}, not {expected:e}");
        }
    }
}

/// Returns a bound on the relative rounding of two computations that each sum so many terms.
pub(super) fn rounding(terms: usize) -> f64 {
    4.0 * (terms + 2) as f64 * f64::EPSILON
}
