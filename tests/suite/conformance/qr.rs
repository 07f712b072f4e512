//! The R of a QR.

use blr_core::linalg::Triangle::Upper;
use blr_core::linalg::{Algebra, Matrix};

use super::block_shapes;
use super::operand::{PLACES, Place, apply};
use super::reference::{assert_within, gram, keep, random, rounding};

on_every_backend!(
    keeps_the_gram_product_of_tall_and_wide_input,
    keeps_the_gram_product_of_collinear_columns,
    keeps_the_gram_product_with_zero_columns_and_rows,
    keeps_the_gram_product_of_a_triangle,
    resolves_a_pivot_that_the_gram_product_loses,
);

const SHAPES: [(usize, usize); 10] = [
    (1, 4),
    (3, 3),
    (4, 6),
    (9, 5),
    (12, 40),
    (50, 19),
    (70, 70),
    (240, 48),
    (240, 67),
    (200, 140),
];

/// Checks RᵀR = AᵀA, entry by entry on the scale of the two columns.
#[track_caller]
fn assert_keeps_gram(algebra: &dyn Algebra, matrix: &Matrix, case: &str) {
    let (rows, columns, expected) = (matrix.rows(), matrix.columns(), gram(matrix));
    for place in PLACES {
        let factor = keep(&apply(matrix, place, |matrix| algebra.qr(matrix)), Upper, 0.0);
        let tolerance = |i, j| rounding(rows) * (expected[(i, i)] * expected[(j, j)]).sqrt();
        assert_within(&gram(&factor), &expected, tolerance, (case, rows, columns, place));
    }
}

fn keeps_the_gram_product_of_tall_and_wide_input(algebra: &dyn Algebra) {
    for (rows, columns) in block_shapes() {
        assert_keeps_gram(algebra, &random(rows, columns, 1), "random");
    }
}

fn keeps_the_gram_product_of_collinear_columns(algebra: &dyn Algebra) {
    for (rows, columns) in SHAPES {
        let base = random(rows, columns, 1);
        let check = |case, entry: &dyn Fn(usize, usize) -> f64| {
            assert_keeps_gram(algebra, &Matrix::from_fn(rows, columns, entry), case);
        };
        check("one repeat", &|i, j| base[(i, if j == 1 { 0 } else { j })]);
        check("all in pairs", &|i, j| base[(i, j / 2)]);
        check("constant", &|_, _| 0.1);
        check("a sum", &|i, j| {
            if j == 2 { base[(i, 0)] - 3.0 * base[(i, 1)] } else { base[(i, j)] }
        });
        check("an intercept and a category", &|i, j| match j {
            0 => 1.0,
            1 | 2 => f64::from(i % 2 == j % 2),
            _ => base[(i, j)],
        });
    }
}

fn keeps_the_gram_product_with_zero_columns_and_rows(algebra: &dyn Algebra) {
    for (rows, columns) in SHAPES {
        let base = random(rows, columns, 1);
        let check = |case, is_zero: &dyn Fn(usize, usize) -> bool| {
            let entry = |i, j| if is_zero(i, j) { 0.0 } else { base[(i, j)] };
            assert_keeps_gram(algebra, &Matrix::from_fn(rows, columns, entry), case);
        };
        check("all", &|_, _| true);
        check("the first column", &|_, j| j == 0);
        check("every other column", &|_, j| j % 2 == 1);
        check("the first row", &|i, _| i == 0);
        check("all but two rows", &|i, _| i + 2 < rows);
    }
}

fn keeps_the_gram_product_of_a_triangle(algebra: &dyn Algebra) {
    for (rows, columns) in SHAPES {
        assert_keeps_gram(algebra, &keep(&random(rows, columns, 1), Upper, 0.0), "triangle");
    }
}

/// Läuchli's matrix is a row of ones above δ·I. As δ → 0, pivot j > 0 tends to δ·√((j + 1) / j).
fn resolves_a_pivot_that_the_gram_product_loses(algebra: &dyn Algebra) {
    const DELTA: f64 = 1e-9;
    for size in [2, 6, 40] {
        let entry = |i, j| if i == 0 { 1.0 } else { DELTA * f64::from(i == j + 1) };
        let factor =
            apply(&Matrix::from_fn(size + 1, size, entry), Place::Whole, |m| algebra.qr(m));
        for j in 1..size {
            let expected = DELTA * ((j + 1) as f64 / j as f64).sqrt();
            assert!((factor[(j, j)].abs() - expected).abs() <= rounding(size), "{j} of {size}");
        }
    }
}
