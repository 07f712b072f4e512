//! Predicting and then learning each row of a stream under the default prior, from its first row on.

use std::cell::LazyCell;

use blr::{Online, Prior};
use criterion::Criterion;

use crate::backends::side_by_side;
use crate::data::Problem;

const ROWS: usize = 100_000;

pub(crate) fn run(criterion: &mut Criterion) {
    for columns in [10, 128] {
        let problem = Problem::lazy(ROWS, columns);
        let (values, start) =
            (LazyCell::new(|| problem.by_rows()), Online::new(columns, Prior::auto()));
        for (name, start) in [
            ("all_rows", start.clone()),
            ("half_life", start.clone().half_life(50.0 * columns as f64).unwrap()),
            ("window", start.window(50 * columns).unwrap()),
        ] {
            side_by_side(criterion, &format!("stream/{name}/{columns}"), ROWS, |bencher, on| {
                let rows = values.chunks_exact(columns).zip(&problem.targets);
                bencher.iter(|| {
                    let mut online = start.clone().with_backend(on);
                    for (row, &target) in rows.clone() {
                        std::hint::black_box(online.predict_then_learn(row, target).unwrap());
                    }
                    online
                });
            });
        }
    }
}
