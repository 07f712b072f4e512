//! From rows to a posterior: each shape and storage order, hard columns, priors, weights and merging.

use std::cell::LazyCell;

use blr::{Matrix, Normal, Prior, Weights};
use criterion::{BatchSize, Criterion};

use crate::backends::side_by_side;
use crate::data::{Problem, SHAPES, random};

pub(crate) fn run(criterion: &mut Criterion) {
    for (rows, columns) in SHAPES {
        shapes(criterion, rows, columns);
    }
    for (rows, columns) in [(100, 5), (20_000, 200)] {
        priors(criterion, rows, columns);
    }
    for (rows, columns) in [(100, 5), (2_000_000, 10), (100_000, 100)] {
        weights(criterion, rows, columns);
    }
    for columns in [10, 100, 1000] {
        let shard = Problem::lazy(2000, columns);
        side_by_side(criterion, &format!("merge/{columns}"), 2000, |bencher, on| {
            let summary = shard.summary(on, &shard.features, Weights::NONE);
            bencher.iter_batched_ref(
                || summary.clone(),
                |sum| sum.merge(&summary).unwrap(),
                BatchSize::LargeInput,
            );
        });
    }
}

fn shapes(criterion: &mut Criterion, rows: usize, columns: usize) {
    let (problem, name) =
        (Problem::lazy(rows, columns), |kind| format!("fit/{kind}/{rows}x{columns}"));
    side_by_side(criterion, &name("by_columns"), rows, |bencher, on| {
        let problem = &*problem;
        bencher.iter(|| problem.fit(on, &problem.features));
    });
    {
        let values = LazyCell::new(|| problem.by_rows());
        side_by_side(criterion, &name("by_rows"), rows, |bencher, on| {
            let features = problem.row_major(&values);
            bencher.iter(|| problem.fit(on, &features));
        });
    }
    // Every other column repeats the one before it, nearly or exactly.
    for (kind, gap) in [("ill_conditioned", 1e-8), ("dependent", 0.0)] {
        let entry = |i, j: usize| match j % 2 {
            0 => problem.features[(i, j)],
            _ => problem.features[(i, j - 1)] + gap * problem.features[(i, j)],
        };
        let features = LazyCell::new(|| Matrix::from_fn(rows, columns, entry));
        side_by_side(criterion, &name(kind), rows, |bencher, on| {
            let features = &*features;
            bencher.iter(|| problem.fit(on, features));
        });
    }
}

fn priors(criterion: &mut Criterion, rows: usize, columns: usize) {
    let problem = Problem::lazy(rows, columns);
    for (name, prior) in [
        ("auto", Prior::auto()),
        ("ard", Prior::ard()),
        ("flat", Prior::flat()),
        ("gaussian", Prior::gaussian(1.0).noise_precision(1.0)),
        ("gaussian_tuned", Prior::gaussian(Normal::tuned())),
        ("conjugate", Prior::conjugate(1.0, 1.0, 1.0)),
    ] {
        side_by_side(criterion, &format!("prior/{name}/{rows}x{columns}"), rows, |bencher, on| {
            let problem = &*problem;
            bencher.iter(|| {
                prior.posterior(&problem.summary(on, &problem.features, Weights::NONE)).unwrap()
            });
        });
    }
}

fn weights(criterion: &mut Criterion, rows: usize, columns: usize) {
    let problem = Problem::lazy(rows, columns);
    let values: Vec<f64> = random(rows, 1, 3).column(0).iter().map(|value| 2.0 + value).collect();
    for (name, weights) in
        [("precisions", Weights::precisions(&values)), ("counts", Weights::counts(&values))]
    {
        side_by_side(
            criterion,
            &format!("weights/{name}/{rows}x{columns}"),
            rows,
            |bencher, on| {
                let problem = &*problem;
                bencher.iter(|| {
                    Prior::auto()
                        .posterior(&problem.summary(on, &problem.features, weights))
                        .unwrap()
                });
            },
        );
    }
}
