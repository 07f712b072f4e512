//! The same input gives the same bits, whatever else is running.

use blr_core::linalg::Triangle::{Lower, Upper};
use blr_core::linalg::{Algebra, Matrix};

use super::operand::{Place, apply, bits};
use super::reference::{keep, random, triangle};

on_every_backend!(threads_that_call_at_once_get_the_bits_of_one_alone);

/// Runs each operation at a size that a library would be tempted to spread over threads.
fn every_operation(algebra: &dyn Algebra) -> [Vec<u64>; 6] {
    let (rows, zeros, place) = (random(384, 201, 1), Matrix::zeros(201, 201), Place::Inset);
    let (view, divisor) = (rows.view(), triangle(201, Lower));
    let full = apply(&zeros, place, |out| algebra.matmul(out, 1.0, view.transpose(), view));
    let gram = apply(&zeros, place, |out| algebra.gram(out, view));
    let cholesky = apply(&gram, place, |matrix| assert_eq!(algebra.cholesky(matrix), Ok(())));
    let solved = apply(&rows, place, |m| algebra.solve_right(m, divisor.view().transpose(), Upper));
    let qr = apply(&rows, place, |matrix| algebra.qr(matrix));
    let reduced = apply(&full, place, |matrix| algebra.bidiagonalize(matrix));
    let band = Matrix::from_fn(200, 2, |i, offset| reduced[(i, i + offset)]);
    [
        full,
        keep(&gram, Lower, 0.0),
        keep(&cholesky, Lower, 0.0),
        solved,
        keep(&qr, Upper, 0.0),
        band,
    ]
    .map(|result| bits(&result))
}

fn threads_that_call_at_once_get_the_bits_of_one_alone(algebra: &dyn Algebra) {
    let alone = every_operation(algebra);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for (index, found) in every_operation(algebra).iter().enumerate() {
                    assert!(*found == alone[index], "operation {index} changed");
                }
            });
        }
    });
}
