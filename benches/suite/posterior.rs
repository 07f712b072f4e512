//! What a posterior gives: predictions, leave-one-out, draws and joint scales.

use std::cell::LazyCell;

use blr::{AnyBackend, Prior, Weights};
use criterion::Criterion;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::backends::side_by_side;
use crate::data::{Problem, SHAPES};

pub(crate) fn run(criterion: &mut Criterion) {
    for (rows, columns) in SHAPES {
        predictions(criterion, rows, columns);
    }
    for (rows, columns) in [(100, 5), (1000, 100)] {
        joint(criterion, rows, columns);
    }
}

fn predictions(criterion: &mut Criterion, rows: usize, columns: usize) {
    let (problem, name) = (Problem::lazy(rows, columns), |job| format!("{job}/{rows}x{columns}"));
    let summary =
        LazyCell::new(|| problem.summary(AnyBackend::default(), &problem.features, Weights::NONE));
    let fit =
        |on: AnyBackend| Prior::auto().posterior(&(*summary).clone().with_backend(on)).unwrap();
    let values = LazyCell::new(|| problem.by_rows());
    for (job, by_rows) in [("predict/by_columns", false), ("predict/by_rows", true)] {
        side_by_side(criterion, &name(job), rows, |bencher, on| {
            let features =
                if by_rows { problem.row_major(&values) } else { problem.features.view() };
            let posterior = fit(on);
            bencher.iter(|| posterior.predict(&features).unwrap().into_means_and_sds());
        });
    }
    side_by_side(criterion, &name("predict/means"), rows, |bencher, on| {
        let posterior = fit(on);
        bencher.iter(|| posterior.predict_means(&problem.features).unwrap());
    });
    side_by_side(criterion, &name("leave_one_out"), rows, |bencher, on| {
        let posterior = fit(on);
        bencher.iter(|| {
            posterior.leave_one_out(&problem.features, &problem.targets, Weights::NONE).unwrap()
        });
    });
}

fn joint(criterion: &mut Criterion, rows: usize, columns: usize) {
    const DRAWS: usize = 1000;
    let (problem, name) = (Problem::new(rows, columns), |job| format!("{job}/{rows}x{columns}"));
    let features = &problem.features;
    side_by_side(criterion, &name("joint_scale"), rows, |bencher, on| {
        let posterior = problem.fit(on, features);
        bencher.iter(|| posterior.joint_observation_scale(features).unwrap());
    });
    for job in ["draws/coefficients", "draws/curves", "draws/observations"] {
        side_by_side(criterion, &name(job), DRAWS, |bencher, on| {
            let (posterior, mut rng) = (problem.fit(on, features), ChaCha8Rng::seed_from_u64(1));
            bencher.iter(|| {
                let draws = posterior.sample(&mut rng, DRAWS).unwrap();
                match job {
                    "draws/coefficients" => draws.coefficients(),
                    "draws/curves" => draws.curves(features).unwrap(),
                    _ => draws.observations(features, None, &mut rng).unwrap(),
                }
            });
        });
    }
}
