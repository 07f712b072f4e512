//! Benchmarks of the backends side by side, in one binary with a module for each topic.

#[macro_use]
mod backends;

mod basis;
mod data;
mod fit;
mod kernels;
mod library;
mod noise;
mod operations;
mod posterior;
mod reading;
mod stream;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    operations::run(&mut criterion);
    kernels::run(&mut criterion);
    fit::run(&mut criterion);
    basis::run(&mut criterion);
    posterior::run(&mut criterion);
    stream::run(&mut criterion);
    noise::run(&mut criterion);
    reading::run(&mut criterion);
    criterion.final_summary();
}
