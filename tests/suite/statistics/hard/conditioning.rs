//! Many rows that a plain Gram product gets wrong, against 32-digit arithmetic.

use blr::{AnyBackend, Basis, Matrix, Prior, Tuning, evenly_spaced};

use crate::statistics::answer::{Answer, assert_near, assert_same};
use crate::statistics::exact::{self, Exact, Standardized};
use crate::statistics::sample::{Posterior, Random, Sample, Summary, dot, unitless_priors};

/// Returns the summary from one call, and from merging shards that are short enough for Householder QR.
fn both_paths(sample: &Sample, on: &AnyBackend) -> [Summary; 2] {
    let mut by_qr = sample.empty(on);
    for first in (0..sample.len()).step_by(200) {
        by_qr.merge(&sample.pick(first..sample.len().min(first + 200)).summary(on)).unwrap();
    }
    [sample.summary(on), by_qr]
}

/// Returns rows whose singular values fall evenly, on a log scale, from 1 to 1/`condition`.
fn conditioned(rows: usize, columns: usize, condition: f64, noise: f64, seed: u64) -> Sample {
    let mut random = Random::new(!seed);
    let mirrors: Vec<Vec<f64>> = (0..columns).map(|_| random.normals(columns)).collect();
    let sizes: Vec<f64> =
        evenly_spaced(columns, 0.0..1.0).iter().map(|&j| condition.powf(-j)).collect();
    Sample::new(rows, seed, |_, random| {
        let mut row: Vec<f64> = sizes.iter().map(|size| size * random.normal()).collect();
        for mirror in &mirrors {
            let along = 2.0 * dot(mirror, &row) / dot(mirror, mirror);
            row.iter_mut().zip(mirror).for_each(|(x, mirror)| *x -= along * mirror);
        }
        let target = 1.0 + row.iter().sum::<f64>() + noise * random.normal();
        (row, target)
    })
}

/// Returns the largest error of a coefficient over the largest coefficient, and that of the noise.
fn errors(posterior: &Posterior, exact: &Answer) -> [f64; 2] {
    let largest = |values: Vec<f64>| values.into_iter().map(f64::abs).fold(0.0, f64::max);
    let gaps = posterior.mean().iter().zip(&exact.mean).map(|(found, exact)| found - exact);
    [
        largest(gaps.collect()) / largest(exact.mean.clone()),
        (posterior.noise_sd() / exact.noise_sd - 1.0).abs(),
    ]
}

#[test]
fn many_rows_are_as_accurate_as_qr_at_every_condition_number() {
    let mut failures = Vec::new();
    for (rows, columns) in [(1000, 8), (20_000, 20)] {
        for condition in [1e2, 1e3, 1e4, 1e6, 1e8, 1e10] {
            for noise in [1.0, 1.0 / condition] {
                let sample = conditioned(rows, columns, condition, noise, 1);
                let exact = Answer::from(&exact::flat(&sample, true));
                for on in AnyBackend::ALL {
                    let [found, by_qr] = both_paths(&sample, on)
                        .map(|summary| errors(&Prior::flat().posterior(&summary).unwrap(), &exact));
                    // Rounding errors scatter by a digit, and a Gram product is kept at eleven digits.
                    if !(0..2).all(|i| {
                        found[i] <= (10.0 * by_qr[i]).max(f64::EPSILON * condition).max(1e-11)
                    }) {
                        failures.push(format!("{on:?}, {rows} rows, condition {condition:e}, noise {noise:e}: {found:?} against {by_qr:?}"));
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[track_caller]
fn assert_predicts(
    posterior: &Posterior,
    exact: &Exact,
    rows: &Sample,
    tolerance: f64,
    what: &str,
) {
    for row in (0..rows.len()).step_by(rows.len() / 25).map(|row| rows.features(row)) {
        let (found, scale) = (posterior.predict_row(&row).unwrap(), exact.joint(&row, &row).sqrt());
        assert_near(found.mean(), exact.curve(&row), scale.hypot(exact.noise_sd), tolerance, what);
        assert_near(found.curve().scale(), scale, 0.0, tolerance, what);
    }
    assert_near(posterior.noise_sd(), exact.noise_sd, 0.0, tolerance, what);
    assert_near(posterior.dof(), exact.dof, 0.0, tolerance, what);
}

/// Compares `ridge` with the exact posterior at the same λ, on every backend and path.
#[track_caller]
fn assert_ridge(sample: &Sample, terms: &[exact::Term], tolerance: f64, what: &str) {
    let standardized = Standardized::new(sample, terms, &Prior::ridge());
    for on in AnyBackend::ALL {
        let mut shrinkages = Vec::new();
        for (path, summary) in both_paths(sample, on).iter().enumerate() {
            let (posterior, what) = (
                Prior::ridge().posterior(summary).unwrap(),
                format!("{what}, {on:?}, path {path}"),
            );
            let Tuning::Shrinkage { shrinkage, .. } = posterior.tuning() else { panic!("{what}") };
            assert_predicts(&posterior, &standardized.ridge(shrinkage), sample, tolerance, &what);
            shrinkages.push(shrinkage);
        }
        assert_near(shrinkages[0], shrinkages[1], 0.0, (20.0 * tolerance).max(1e-6), what);
    }
}

#[track_caller]
fn assert_flat(sample: &Sample, tolerance: f64, what: &str) {
    let exact = exact::flat(sample, true);
    for on in AnyBackend::ALL {
        let [block, by_qr] = both_paths(sample, on);
        for (path, summary) in
            [("block", block), ("shards", by_qr), ("rows", sample.summary_row_by_row(on))]
        {
            let posterior = Prior::flat().posterior(&summary).unwrap();
            assert_same(
                &posterior,
                &exact,
                tolerance,
                &format!("{what}, {} rows, {on:?}, {path}", sample.len()),
            );
        }
    }
}

#[test]
fn exactly_dependent_columns_cost_no_accuracy() {
    for (rows, noise) in [(700, 1.0), (9000, 1.0), (700, 1e-6), (9000, 1e-6)] {
        let sample = Sample::new(rows, 1, |_, random| {
            let [a, b, c] = [(); 3].map(|()| random.below(1000) as f64);
            (
                vec![a, a, b, a + b, 2.0 * b - a + 7.0, c, a + b + c],
                1e-3 * (a + c) + noise * random.normal(),
            )
        });
        assert_ridge(&sample, &[], 1e-9, "sums of columns");
    }
}

#[test]
fn rare_categories_are_fitted() {
    for rows in [700, 20_000] {
        let sample = Sample::new(rows, 1, |i, random| {
            let rare = [17, rows / 2 + 1, rows - 1].iter().position(|&row| row == i);
            let level = rare.map_or(random.below(3), |rare| 3 + rare) as f64;
            let x = random.normal();
            (vec![x, level, random.below(2) as f64], x + level + 0.01 * random.normal())
        });
        // The last level never occurs.
        let basis = Basis::input(0)
            .and(Basis::categories(1, 7).unwrap())
            .and(Basis::categories(2, 2).unwrap());
        let terms = [(0..1, vec![]), (1..8, vec![]), (8..10, vec![])];
        assert_ridge(&sample.clone().on_basis(basis), &terms, 1e-9, "rare levels");
        let dummies = sample.edit(|row, _| {
            *row = (1..6).map(|j| f64::from(row[1] == f64::from(j))).chain([row[0]]).collect()
        });
        assert_flat(&dummies, 1e-10, "rare levels");
    }
}

#[test]
fn sorted_rows_and_wild_ones_cost_no_accuracy() {
    for rows in [30, 700, 9000] {
        let sorted = Sample::new(rows, 1, |i, random| {
            let (share, x) = (i as f64 / rows as f64, random.normal());
            let row = vec![1.7e9 + 3e7 * share, (12.0 * share).exp(), f64::from(share > 0.9), x];
            (row, 1e6 + share + x + random.normal())
        });
        assert_flat(&sorted, 1e-9, "sorted");
        for wild in [0, rows / 2, rows - 1] {
            let mut sample = Sample::linear(rows, 3, 1);
            sample.inputs[wild][0] = 1e12;
            assert_flat(&sample, 1e-10, &format!("a wild input in row {wild}"));
            // The row is nearly weightless, so it must not drag the origin away from the others.
            (sample.inputs[wild], sample.targets[wild]) = (vec![1e12, -1e12, 3e11], 1e12);
            sample.precisions =
                Some((0..rows).map(|row| if row == wild { 1e-24 } else { 1.0 }).collect());
            assert_flat(&sample, 1e-10, &format!("a wild, light row {wild}"));
        }
    }
}

#[test]
fn a_few_heavy_rows_cost_no_accuracy() {
    for rows in [30, 700, 9000] {
        let heavy = |row: usize| row % (rows / 10) == 1;
        let mut sample = Sample::linear(rows, 2, 1);
        (0..rows).filter(|&row| !heavy(row)).for_each(|row| sample.inputs[row][0] += 1e10);
        sample.precisions =
            Some((0..rows).map(|row| if heavy(row) { 1.0 } else { 1e-24 }).collect());
        assert_flat(&sample, 1e-10, "light rows far away");
    }
}

#[test]
fn wide_gaussian_bases_are_fitted() {
    // The last has λ = 1e-20 and so a condition number of 3e12, which leaves QR itself three digits.
    for (rows, count, width, noise, tolerance) in [
        (700, 20, 0.5, 0.1, 1e-7),
        (9000, 30, 0.3, 1e-3, 1e-7),
        (9000, 30, 0.01, 0.1, 1e-7),
        (9000, 12, 5.0, 0.1, 1e-3),
    ] {
        let sample = Sample::new(rows, 1, |_, random| {
            let x = random.uniform(0.0, 1.0);
            (vec![x], (6.0 * x).sin() + noise * random.normal())
        });
        let basis = Basis::gaussian(0, &evenly_spaced(count, -0.5..1.5), width).unwrap();
        assert_ridge(
            &sample.on_basis(basis),
            &[(0..count, vec![])],
            tolerance,
            &format!("{count} bumps of width {width}"),
        );
    }
}

#[test]
fn the_noise_is_right_when_a_million_rows_are_fitted_to_fourteen_digits() {
    let (rows, mut random) = (1_000_000, Random::new(1));
    let features = Matrix::from_fn(rows, 2, |_, _| random.normal());
    let target = |i| 5.0 + 0.6 * features[(i, 0)] + 0.8 * features[(i, 1)] + 1e-7 * random.normal();
    let targets: Vec<f64> = (0..rows).map(target).collect();
    for on in AnyBackend::ALL {
        let mut summary = Summary::new(2).with_backend(*on);
        summary.add_rows(&features, &targets).unwrap();
        for prior in unitless_priors() {
            assert_near(
                prior.posterior(&summary).unwrap().noise_sd(),
                1e-7,
                0.0,
                0.01,
                prior.name(),
            );
        }
    }
}

#[test]
fn thirty_million_rows_give_the_right_interval() {
    let sample = Sample::linear(3000, 1, 1);
    let exact = exact::flat(&Sample { counts: Some(vec![1e4; 3000]), ..sample.clone() }, true);
    for on in AnyBackend::ALL {
        let (shard, mut summary) = (sample.summary(on), sample.empty(on));
        (0..10_000).for_each(|_| summary.merge(&shard).unwrap());
        assert_eq!(summary.rows(), 30_000_000);
        for prior in unitless_priors() {
            let interval = prior
                .posterior(&summary)
                .unwrap()
                .predict_row(&[1.0])
                .unwrap()
                .interval(0.95)
                .unwrap();
            // z + (z³ + z)/4ν at ν = 3e7.
            let reach =
                1.959_964_063_615_8 * (exact.noise_sd.powi(2) + exact.joint(&[1.0], &[1.0])).sqrt();
            assert_near(interval.upper - interval.lower, 2.0 * reach, 0.0, 1e-7, prior.name());
        }
    }
}
