//! Triangular solves.

use blr_core::linalg::Algebra;
use blr_core::linalg::Triangle::{Lower, Upper};

use super::block_shapes;
use super::operand::{Input, LAYOUTS, apply};
use super::reference::{assert_within, keep, product, random, rounding, triangle};

on_every_backend!(
    undoes_a_product_and_reads_only_its_half,
    a_row_that_is_not_finite_spoils_no_other,
    a_zero_or_nan_pivot_gives_a_column_that_is_not_finite,
);

pub(super) fn undoes_a_product_and_reads_only_its_half(algebra: &dyn Algebra) {
    for (height, width) in block_shapes() {
        for half in [Upper, Lower] {
            let (expected, triangle) = (random(height, width, 1), triangle(width, half));
            let rows = product(&expected, &triangle);
            for (layout, garbage) in LAYOUTS.into_iter().zip([f64::NAN, 1e300, 1e300, f64::NAN]) {
                let triangle = Input::new(&keep(&triangle, half, garbage), layout);
                let found =
                    apply(&rows, layout.1, |rows| algebra.solve_right(rows, triangle.view(), half));
                let case = (height, width, half, layout);
                assert_within(&found, &expected, |_, _| rounding(width), case);
            }
        }
    }
}

fn a_row_that_is_not_finite_spoils_no_other(algebra: &dyn Algebra) {
    for (width, value) in [(3, f64::NAN), (11, f64::INFINITY), (70, f64::NAN)] {
        for layout in LAYOUTS {
            let mut rows = random(50, width, 1);
            rows[(17, 0)] = value;
            let triangle = Input::new(&triangle(width, Upper), layout);
            let found =
                apply(&rows, layout.1, |rows| algebra.solve_right(rows, triangle.view(), Upper));
            for row in 0..rows.rows() {
                assert!(found.row(row).iter().all(|entry| entry.is_finite() == (row != 17)));
            }
        }
    }
}

fn a_zero_or_nan_pivot_gives_a_column_that_is_not_finite(algebra: &dyn Algebra) {
    for (width, pivot) in [(3, 0.0), (3, f64::NAN), (70, 0.0), (70, f64::NAN)] {
        for (half, layout) in LAYOUTS.into_iter().flat_map(|at| [(Upper, at), (Lower, at)]) {
            let mut triangle = triangle(width, half);
            triangle[(1, 1)] = pivot;
            let triangle = Input::new(&triangle, layout);
            let found = apply(&random(50, width, 1), layout.1, |rows| {
                algebra.solve_right(rows, triangle.view(), half);
            });
            assert!(found.column(1).iter().all(|entry| !entry.is_finite()));
        }
    }
}
