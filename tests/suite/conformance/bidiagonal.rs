//! The reduction to bidiagonal form.

use blr_core::linalg::Triangle::Upper;
use blr_core::linalg::{Algebra, Matrix};

use super::WIDTHS;
use super::operand::{PLACES, apply};
use super::reference::{assert_within, gram, keep, product, random, rounding};

on_every_backend!(
    is_an_orthogonal_reduction_that_fixes_the_first_column,
    reduces_zero_rows_and_columns,
    reduces_dependent_columns,
    leaves_a_bidiagonal_matrix_alone_but_for_signs,
);

const SIZES: [usize; 9] = [1, 2, 3, 4, 5, 6, 17, 65, 140];

fn band(matrix: &Matrix, entry: impl Fn(f64) -> f64) -> Matrix {
    Matrix::from_fn(matrix.rows(), matrix.columns(), |i, j| {
        if j == i || j == i + 1 { entry(matrix[(i, j)]) } else { 0.0 }
    })
}

/// Returns the trace and the first entry of G, G², G³ and G⁴, where G = `matrixᵀ · matrix`.
fn moments(matrix: &Matrix) -> Matrix {
    let first = gram(matrix);
    let second = product(&first, &first);
    let (third, fourth) = (product(&second, &first), product(&second, &second));
    let powers = [first, second, third, fourth];
    Matrix::from_fn(4, 2, |power, kind| {
        let entries = if kind == 0 { matrix.rows() } else { matrix.rows().min(1) };
        (0..entries).map(|i| powers[power][(i, i)]).sum()
    })
}

/// With B = UᵀAV, BᵀB = Vᵀ·AᵀA·V. So their powers have equal traces, and if V leaves the first column
/// alone they have equal first entries too.
#[track_caller]
fn assert_reduces(algebra: &dyn Algebra, matrix: &Matrix, case: &str) {
    let (size, expected) = (matrix.rows(), moments(matrix));
    for place in PLACES {
        let reduced = band(&apply(matrix, place, |matrix| algebra.bidiagonalize(matrix)), |x| x);
        let tolerance = |power, _| (power + 1) as f64 * rounding(size) * expected[(power, 0)];
        assert_within(&moments(&reduced), &expected, tolerance, (case, size, place));
    }
}

fn is_an_orthogonal_reduction_that_fixes_the_first_column(algebra: &dyn Algebra) {
    for size in WIDTHS {
        assert_reduces(algebra, &random(size, size, 1), "random");
    }
    for size in SIZES {
        assert_reduces(algebra, &keep(&random(size, size, 2), Upper, 0.0), "triangle");
    }
}

fn reduces_zero_rows_and_columns(algebra: &dyn Algebra) {
    for size in SIZES {
        let base = random(size, size, 1);
        let check = |case, is_zero: &dyn Fn(usize, usize) -> bool| {
            let entry = |i, j| if is_zero(i, j) { 0.0 } else { base[(i, j)] };
            assert_reduces(algebra, &Matrix::from_fn(size, size, entry), case);
        };
        check("all", &|_, _| true);
        check("the first column", &|_, j| j == 0);
        check("the first row", &|i, _| i == 0);
        check("the first row and column", &|i, j| i == 0 || j == 0);
        check("all but the first column", &|_, j| j > 0);
        check("every other column", &|_, j| j % 2 == 1);
        check("the lower half", &|i, _| 2 * i >= size);
        check("all but the diagonal", &|i, j| i != j);
        check("all but a few rows of a triangle", &|i, j| i > j || i > 2);
    }
}

fn reduces_dependent_columns(algebra: &dyn Algebra) {
    for size in SIZES {
        let base = random(size, size, 1);
        assert_reduces(algebra, &Matrix::from_fn(size, size, |i, j| base[(i, j / 2)]), "pairs");
        assert_reduces(algebra, &Matrix::from_fn(size, size, |_, _| 0.1), "constant");
    }
}

fn leaves_a_bidiagonal_matrix_alone_but_for_signs(algebra: &dyn Algebra) {
    for size in SIZES {
        let matrix = band(&random(size, size, 1), |entry| entry + entry.signum());
        for place in PLACES {
            let found =
                band(&apply(&matrix, place, |matrix| algebra.bidiagonalize(matrix)), f64::abs);
            assert_within(&found, &band(&matrix, f64::abs), |_, _| rounding(size), (size, place));
        }
    }
}
