//! The general product and the Gram product.

use blr_core::linalg::Triangle::Lower;
use blr_core::linalg::{Algebra, Matrix};

use super::block_shapes;
use super::operand::{Input, LAYOUTS, Place, apply};
use super::reference::{add, assert_within, gram, keep, product, random, rounding};

on_every_backend!(
    matmul_adds_a_scaled_product,
    gram_adds_to_the_lower_triangle,
    a_value_that_is_not_finite_spoils_only_its_own_sums,
);

fn matmul_adds_a_scaled_product(algebra: &dyn Algebra) {
    let small = (0..9 * 9 * 9).map(|index| (index / 81, index / 9 % 9, index % 9));
    let large =
        [(65, 257, 33), (240, 17, 129), (1, 300, 70), (70, 300, 1), (70, 1, 70), (5, 99, 64)];
    for (rows, depth, columns) in small.chain(large) {
        let (left, right) = (random(rows, depth, 1), random(depth, columns, 2));
        let start = random(rows, columns, 3);
        let expected = add(&start, -0.75, &product(&left, &right));
        for (first, second) in LAYOUTS.into_iter().flat_map(|a| LAYOUTS.map(|b| (a, b))) {
            let (left, right) = (Input::new(&left, first), Input::new(&right, second));
            let found =
                apply(&start, first.1, |out| algebra.matmul(out, -0.75, left.view(), right.view()));
            let case = (rows, depth, columns, first, second);
            assert_within(&found, &expected, |_, _| rounding(depth), case);
        }
    }
}

pub(super) fn gram_adds_to_the_lower_triangle(algebra: &dyn Algebra) {
    for (height, width) in block_shapes() {
        let (rows, start) =
            (random(height, width, 1), keep(&random(width, width, 2), Lower, f64::NAN));
        let expected = keep(&add(&start, 1.0, &gram(&rows)), Lower, 0.0);
        for layout in LAYOUTS {
            let rows = Input::new(&rows, layout);
            let found =
                keep(&apply(&start, layout.1, |out| algebra.gram(out, rows.view())), Lower, 0.0);
            let tolerance = |i, j| rounding(height) * (1.0 + expected[(i, j)].abs());
            assert_within(&found, &expected, tolerance, (height, width, layout));
        }
    }
}

fn a_value_that_is_not_finite_spoils_only_its_own_sums(algebra: &dyn Algebra) {
    for width in [1, 4, 11, 70, 170] {
        for value in [f64::NAN, f64::INFINITY] {
            let (mut rows, spoiled) = (random(50, width, 1), width / 2);
            rows[(17, spoiled)] = value;
            let (zeros, rows) = (Matrix::zeros(width, width), rows.view());
            let by_gram = apply(&zeros, Place::Whole, |out| algebra.gram(out, rows));
            let by_matmul =
                apply(&zeros, Place::Whole, |out| algebra.matmul(out, 1.0, rows.transpose(), rows));
            for (i, j) in (0..width).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let finite = i != spoiled && j != spoiled;
                assert_eq!(by_gram[(i, j)].is_finite(), finite, "{value} in {width}: ({i}, {j})");
                assert_eq!(by_matmul[(i, j)].is_finite(), finite, "{value} in {width}: ({i}, {j})");
            }
        }
    }
}
