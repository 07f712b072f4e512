//! Each operation of the linear-algebra traits, on the shapes that a fit passes to it.

use blr_core::linalg::{Algebra, Backend, MatMut, Matrix, Triangle};
use criterion::{BatchSize, Criterion, Throughput};

use crate::data::random;

/// Rows and columns of a block for fits of 10, 100 and 1,000 features, with intercept and target.
const BLOCKS: [(usize, usize); 3] = [(240, 12), (384, 102), (384, 1002)];

pub(crate) fn run(criterion: &mut Criterion) {
    for (height, width) in BLOCKS {
        let (block, square) = (random(height, width, 1), random(width, width, 2));
        // A dominant diagonal makes either half a well-conditioned triangle, or a positive definite matrix.
        let dominant =
            Matrix::from_fn(
                width,
                width,
                |i, j| if i == j { width as f64 } else { square[(i, j)] },
            );
        let (rows, triangle) = (block.view(), dominant.view().transpose());
        let (tall, cube) = (height * width * width, width.pow(3));
        let (short, long) = (height.min(width), height.max(width));
        let householder = 2 * short * short * (long - short / 3);

        let mut on_block = |name, flops, start, operation: &Operation<'_>| {
            compare(criterion, &format!("{name}/{height}x{width}"), flops, start, operation);
        };
        on_block("matmul", 2 * tall, &square, &|on, out| {
            on.matmul(out, 1.0, rows.transpose(), rows)
        });
        on_block("gram", tall, &square, &|on, out| on.gram(out, rows));
        on_block("solve", tall, &block, &|on, out| on.solve_right(out, triangle, Triangle::Upper));
        on_block("qr", householder, &block, &|on, out| on.qr(out));

        let mut on_square = |name, flops, start, operation: &Operation<'_>| {
            compare(criterion, &format!("{name}/{width}x{width}"), flops, start, operation);
        };
        on_square("cholesky", cube / 3, &dominant, &|on, out| {
            on.cholesky(out).expect("the diagonal dominates");
        });
        on_square("bidiagonalize", 8 * cube / 3, &square, &|on, out| on.bidiagonalize(out));
    }
}

type Operation<'a> = dyn Fn(&dyn Algebra, MatMut<'_>) + 'a;

/// Times `operation` on fresh copies of `start`. Criterion's elements are floating-point operations.
fn compare(
    criterion: &mut Criterion,
    name: &str,
    flops: usize,
    start: &Matrix,
    operation: &Operation<'_>,
) {
    let mut group = criterion.benchmark_group(format!("operations/{name}"));
    group.throughput(Throughput::Elements(flops as u64));
    on_every_backend!(|backend| {
        group.bench_function(backend.name(), |bencher| {
            // One copy at a time, so that it is in cache as a block of a fit is.
            bencher.iter_batched_ref(
                || start.clone(),
                |matrix| operation(&backend, matrix.view_mut()),
                BatchSize::PerIteration,
            );
        });
    });
    group.finish();
}
