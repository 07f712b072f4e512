//! Each kernel of ours beside the library's, on a whole job. One that is not 1.3 times as fast has no place.

use std::f64::consts::TAU;
use std::hint::black_box;

use blr::AnyBackend::{self, Faer, Nalgebra, Ndarray};
use blr::{Basis, Block, Level, Online, Prior, Rows, Student, Weights, evenly_spaced};
use blr_core::linalg::Bidiagonal;
use criterion::{Criterion, SamplingMode};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::data::{Problem, random};
use crate::library::{Library, Operation};

/// Rows and columns of jobs in which the pass over the rows is nearly everything.
const TALL: [(usize, usize); 5] =
    [(1_000_000, 10), (500_000, 30), (100_000, 100), (30_000, 200), (30_000, 1000)];

/// Fits with few rows to a column, of which the factorisation is the largest share.
const NEARLY_SQUARE: [(usize, usize); 3] = [(250, 100), (330, 300), (1100, 1000)];

pub(crate) fn run(criterion: &mut Criterion) {
    for backend in [Faer, Nalgebra, Ndarray] {
        // On more columns, faer's backend has no kernel of its own.
        for shape in TALL.into_iter().filter(|shape| backend != Faer || shape.1 <= 256) {
            operation(criterion, backend, Operation::Gram, shape);
            operation(criterion, backend, Operation::Solve, shape);
        }
        for shape in [(1200, 600), (1200, 1000), (2400, 2000)] {
            band_reduction(criterion, backend, shape);
        }
    }
    for (rows, columns) in NEARLY_SQUARE {
        operation(criterion, Nalgebra, Operation::Qr, (rows, columns));
        // With a fifth more rows, the Gram product takes over from QR.
        operation(criterion, Nalgebra, Operation::Cholesky, (rows * 6 / 5, columns));
    }
    copying(criterion);
    elementary_functions(criterion);
    student_quantiles(criterion);
}

/// Times `job(true)`, which is ours, and `job(false)`.
fn duel<T>(criterion: &mut Criterion, name: &str, job: impl Fn(bool) -> T) {
    let mut group = criterion.benchmark_group(format!("kernels/{name}"));
    group.sampling_mode(SamplingMode::Flat);
    for (side, ours) in [("ours", true), ("library", false)] {
        group.bench_function(side, |bencher| bencher.iter(|| job(ours)));
    }
    group.finish();
}

/// The job is a prediction for the solve, and otherwise a fit.
fn operation(criterion: &mut Criterion, on: AnyBackend, which: Operation, shape: (usize, usize)) {
    let (problem, name) = (Problem::lazy(shape.0, shape.1), named(which, on, shape));
    let fit = |ours: bool| problem.fit(Library(on, (!ours).then_some(which)), &problem.features);
    if which != Operation::Solve {
        return duel(criterion, &name, fit);
    }
    let posteriors = std::cell::LazyCell::new(|| [fit(false), fit(true)]);
    duel(criterion, &name, |ours| posteriors[usize::from(ours)].predict(&problem.features));
}

fn named(job: impl std::fmt::Debug, on: AnyBackend, (rows, columns): (usize, usize)) -> String {
    format!("{job:?}/{on:?}/{rows}x{columns}").to_lowercase()
}

/// The library's side is what its fit would take: one that needs no tuning, and its reduction of one square.
fn band_reduction(criterion: &mut Criterion, on: AnyBackend, (rows, columns): (usize, usize)) {
    let problem = Problem::lazy(rows, columns);
    duel(criterion, &named(format_args!("band"), on, (rows, columns)), |ours| {
        if ours {
            black_box(problem.fit(on, &problem.features));
        } else {
            let summary = problem.summary(on, &problem.features, Weights::NONE);
            black_box(Prior::gaussian(1.0).noise_precision(1.0).posterior(&summary).unwrap());
            let mut square = problem.features.view().part(0..columns, 0..columns).to_matrix();
            on.bidiagonalize(black_box(square.view_mut()));
        }
    });
}

/// Rows that are written by a plain loop over `entry(row, column)`.
struct Entries<F>((usize, usize), F);

impl<F: Fn(usize, usize) -> f64 + Sync> Rows for Entries<F> {
    fn shape(&self) -> blr::Result<(usize, usize)> {
        Ok(self.0)
    }

    fn write(&self, block: Block<'_>) {
        block.copy_entries(&self.1);
    }
}

fn copying(criterion: &mut Criterion) {
    for shape @ (rows, columns) in [(2_000_000, 10), (500_000, 100)] {
        let problem = Problem::lazy(rows, columns);
        let values = std::cell::LazyCell::new(|| problem.by_rows());
        for order in ["by_columns", "by_rows"] {
            duel(criterion, &format!("copy/{order}/{rows}x{columns}"), |ours| {
                let (matrix, values) = (&problem.features, values.as_slice());
                match (order, ours) {
                    ("by_columns", true) => problem.fit(Faer, matrix),
                    ("by_columns", _) => problem.fit(Faer, &Entries(shape, |i, j| matrix[(i, j)])),
                    (_, true) => problem.fit(Faer, &problem.row_major(values)),
                    _ => problem.fit(Faer, &Entries(shape, |i, j| values[i * columns + j])),
                }
            });
        }
    }
}

fn elementary_functions(criterion: &mut Criterion) {
    let shape @ (rows, columns) = (500_000, 20);
    let (problem, centres) = (Problem::new(rows, 1), evenly_spaced(columns, -1.0..1.0));
    let x = problem.features.column(0);
    let bumps = Basis::gaussian(0, &centres, 0.1).unwrap();
    let bump = |i: usize, j: usize| (-50.0 * (x[i] - centres[j]).powi(2)).exp();
    duel(criterion, "exp", |ours| match ours {
        true => problem.fit(Faer, &bumps.of(&problem.features)),
        false => problem.fit(Faer, &Entries(shape, bump)),
    });
    let waves = Basis::fourier(0, columns / 2, 2.0).unwrap();
    let wave = |i: usize, j: usize| {
        let angle = TAU * (j / 2 + 1) as f64 * x[i] / 2.0;
        if j.is_multiple_of(2) { angle.sin() } else { angle.cos() }
    };
    duel(criterion, "sin_cos", |ours| match ours {
        true => problem.fit(Faer, &waves.of(&problem.features)),
        false => problem.fit(Faer, &Entries(shape, wave)),
    });
}

/// A stream needs a quantile at new degrees of freedom for each row's interval.
fn student_quantiles(criterion: &mut Criterion) {
    let rows = random(11, 10_000, 1);
    duel(criterion, "student", |ours| {
        let (mut online, mut level) = (Online::new(10, Prior::auto()), Level::default());
        let mut upper = |t: Student| match ours {
            true => level.interval(&t).upper,
            false => {
                t.mean() + t.scale() * StudentsT::new(0.0, 1.0, t.dof()).unwrap().inverse_cdf(0.975)
            }
        };
        for row in (0..rows.columns()).map(|index| rows.column(index)) {
            let prediction = online.predict_then_learn(&row[..10], row[10]).unwrap();
            black_box(prediction.map(|prediction| upper(prediction.observation())));
        }
    });
}
