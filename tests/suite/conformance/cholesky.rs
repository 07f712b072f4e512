//! The Cholesky factorisation.

use blr_core::linalg::Triangle::Lower;
use blr_core::linalg::{Algebra, Matrix, NotPositive};

use super::WIDTHS;
use super::operand::{PLACES, apply};
use super::reference::{assert_within, gram, keep, rounding, transpose, triangle};

on_every_backend!(
    recovers_a_factor_and_reads_only_the_lower_triangle,
    factors_a_matrix_of_very_unequal_scales,
    names_the_first_pivot_that_is_not_a_positive_number,
    refuses_a_matrix_that_is_singular_or_indefinite,
    refuses_a_value_below_the_diagonal_that_is_not_finite,
);

#[track_caller]
fn assert_fails_at(algebra: &dyn Algebra, matrix: &Matrix, pivot: usize) {
    for place in PLACES {
        apply(matrix, place, |view| {
            let case = (matrix.rows(), matrix[(pivot, pivot)], place);
            assert_eq!(algebra.cholesky(view), Err(NotPositive { pivot }), "{case:?}");
        });
    }
}

fn positive_definite(size: usize) -> Matrix {
    gram(&transpose(&triangle(size, Lower)))
}

fn recovers_a_factor_and_reads_only_the_lower_triangle(algebra: &dyn Algebra) {
    for size in WIDTHS {
        let (expected, matrix) = (triangle(size, Lower), positive_definite(size));
        for (place, garbage) in PLACES.into_iter().flat_map(|at| [(at, f64::NAN), (at, -1e300)]) {
            let found = apply(&keep(&matrix, Lower, garbage), place, |matrix| {
                assert_eq!(algebra.cholesky(matrix), Ok(()), "{size}");
            });
            assert_within(
                &keep(&found, Lower, 0.0),
                &expected,
                |_, _| rounding(size),
                (size, place),
            );
        }
    }
}

/// The matrix sᵢ·sⱼ·(1 + min(i, j)) has the factor whose row i is all sᵢ.
fn factors_a_matrix_of_very_unequal_scales(algebra: &dyn Algebra) {
    let scale = |i: usize| [1e-100, 1.0, 1e100][i % 3];
    for size in [3, 40, 130] {
        let matrix =
            Matrix::from_fn(size, size, |i, j| scale(i) * scale(j) * (1 + i.min(j)) as f64);
        let expected = keep(&Matrix::from_fn(size, size, |i, _| scale(i)), Lower, 0.0);
        for place in PLACES {
            let found =
                apply(&matrix, place, |matrix| assert_eq!(algebra.cholesky(matrix), Ok(())));
            let tolerance = |i, _| scale(i) * size as f64 * rounding(size);
            assert_within(&keep(&found, Lower, 0.0), &expected, tolerance, size);
        }
    }
}

fn names_the_first_pivot_that_is_not_a_positive_number(algebra: &dyn Algebra) {
    for size in [1, 2, 5, 6, 17, 33, 65, 161, 263] {
        let sound = positive_definite(size);
        for pivot in [0, size / 2, size - 1] {
            for value in [0.0, -1.0, f64::NAN, f64::NEG_INFINITY, f64::INFINITY] {
                let mut matrix = sound.clone();
                matrix[(size - 1, size - 1)] = -1.0;
                matrix[(pivot, pivot)] = value;
                assert_fails_at(algebra, &matrix, pivot);
            }
        }
    }
}

/// The matrix 1 + min(i, j) has pivots of exactly 1, so lowering a diagonal entry lowers its pivot.
fn refuses_a_matrix_that_is_singular_or_indefinite(algebra: &dyn Algebra) {
    for size in [2, 6, 33, 130] {
        for (pivot, lowered) in [(size / 2, 1.0), (size - 1, 1.0), (size - 1, 1.5)] {
            let mut matrix = Matrix::from_fn(size, size, |i, j| (1 + i.min(j)) as f64);
            matrix[(pivot, pivot)] -= lowered;
            assert_fails_at(algebra, &matrix, pivot);
        }
    }
}

fn refuses_a_value_below_the_diagonal_that_is_not_finite(algebra: &dyn Algebra) {
    for size in [2, 6, 33, 130] {
        for value in [f64::NAN, f64::INFINITY] {
            let mut matrix = positive_definite(size);
            matrix[(size / 2, 0)] = value;
            assert_fails_at(algebra, &matrix, size / 2);
        }
    }
}
