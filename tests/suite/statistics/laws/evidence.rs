//! The evidence, and the precisions that maximise it.

use blr::{AnyBackend, Error, Normal, Prior, Tuning};

use super::textbook::spreads;
use crate::statistics::answer::{assert_near, assert_same};
use crate::statistics::sample::{Posterior, Random, Sample, dot, for_all};
use crate::statistics::{exact, expected};

on_any_backend!(
    the_evidence_is_the_joint_density_and_the_sum_of_the_steps,
    tuned_precisions_are_those_of_scikit_learn,
    whatever_is_not_given_maximises_the_evidence,
    tuning_has_no_constants_with_units,
    tuning_can_end_at_the_prior_mean_or_diverge,
);

fn the_evidence_is_the_joint_density_and_the_sum_of_the_steps(on: &AnyBackend) {
    for_all(16, (1..25usize, 1..7usize, 0..u64::MAX), |(rows, columns, seed)| {
        let sample = Sample { counts: None, ..Sample::linear(rows, columns, seed).weighted() };
        let (mut random, intercept) = (Random::new(seed / 2), seed % 3 > 0);
        let mean = random.normals(columns + usize::from(intercept));
        for (normal, spread) in spreads(mean.len(), &mut random) {
            let normal = normal.mean(mean.clone());
            for (prior, shape) in [
                (Prior::gaussian(normal.clone()).noise_precision(4.0), (0.25, 1.0, f64::INFINITY)),
                (Prior::conjugate(normal, 2.0, 3.0), (1.5, 1.5, 4.0)),
            ] {
                let prior = prior.intercept(intercept);
                let (found, mut online) =
                    (sample.fit(on, &prior).log_evidence().unwrap(), sample.online(on, &prior));
                let joint = exact::marginal_log_density(&sample, &mean, &spread, shape);
                let step = |row| {
                    sample
                        .step(&mut online, row)
                        .unwrap()
                        .observation()
                        .log_density(sample.targets[row])
                };
                assert_near(found, joint, 1.0, 1e-11, "the n × n density");
                assert_near(found, (0..rows).map(step).sum(), 1.0, 1e-11, "the sum of the steps");
            }
        }
    });
}

fn precisions(posterior: &Posterior) -> (f64, f64) {
    match posterior.tuning() {
        Tuning::Precisions { prior_precision: Some(prior), noise_precision } => {
            (prior, noise_precision)
        }
        other => panic!("{other:?}"),
    }
}

fn tuned_precisions_are_those_of_scikit_learn(on: &AnyBackend) {
    assert!(!expected::precisions().is_empty());
    for [rows, columns, noise, prior_precision, noise_precision] in expected::precisions() {
        let numbers = || (1..=columns as u32).map(f64::from);
        let slopes: Vec<f64> = numbers().map(f64::cos).collect();
        let sample = Sample::new(rows as usize, 0, |index, _| {
            let i = index as f64 + 1.0;
            let row: Vec<f64> = numbers().map(|j| (i * i * (j + 0.5).sqrt()).sin()).collect();
            let target = dot(&row, &slopes) + noise * (0.7 * i * i).sin();
            (row, target)
        });
        let found = precisions(&sample.fit(on, &Prior::gaussian(Normal::tuned()).intercept(false)));
        assert_near(found.0, prior_precision, 0.0, 1e-6, "α");
        assert_near(found.1, noise_precision, 0.0, 1e-6, "β");
    }
}

fn whatever_is_not_given_maximises_the_evidence(on: &AnyBackend) {
    for_all(24, (10..60usize, 2..6usize, 0..u64::MAX), |(rows, columns, seed)| {
        let sample = Sample::with_slopes(rows, &vec![2.0; columns], seed);
        let sample = if seed % 2 == 0 { sample.weighted() } else { sample };
        let mean = vec![-0.5; columns + 1];
        let exact = |(prior, noise): (f64, f64)| {
            let spread = exact::Symmetric::from_fn(mean.len(), |i, j| {
                exact::wide(f64::from(i == j) / prior)
            });
            exact::gaussian(&sample, &mean, &spread, noise)
        };
        let tuned = Prior::gaussian(Normal::tuned().mean(mean.clone()));
        for (prior, free) in [
            (tuned.clone(), [1.0, 1.0]),
            (tuned.noise_precision(0.7), [1.0, 0.0]),
            (Prior::gaussian(Normal::precision(3.0).mean(mean.clone())), [0.0, 1.0]),
        ] {
            let posterior = sample.fit(on, &prior);
            let best = precisions(&posterior);
            assert!((free[0] == 1.0 || best.0 == 3.0) && (free[1] == 1.0 || best.1 == 0.7));
            assert_same(&posterior, &exact(best), 1e-10, "plugged in");
            let steps = [-6.0, -2.0, -1e-4, 0.0, 1e-4, 2.0, 6.0f64];
            for (a, b) in steps.into_iter().flat_map(|a| steps.map(|b| (a, b))) {
                let other = exact((best.0 * (a * free[0]).exp(), best.1 * (b * free[1]).exp()));
                assert!(
                    other.log_evidence.unwrap() <= posterior.log_evidence().unwrap() + 1e-10,
                    "{prior:?}: {a}, {b}"
                );
            }
        }
    });
}

fn tuning_has_no_constants_with_units(on: &AnyBackend) {
    let (sample, prior) = (Sample::linear(40, 4, 1), Prior::gaussian(Normal::tuned()));
    let expected = precisions(&sample.fit(on, &prior));
    for unit in [1e-40, 1e-6, 1e6, 1e40] {
        let found = precisions(&sample.edit(|_, y| *y *= unit).fit(on, &prior));
        assert_near(found.0 * unit * unit, expected.0, 0.0, 1e-9, "α");
        assert_near(found.1 * unit * unit, expected.1, 0.0, 1e-9, "β");
    }
}

fn tuning_can_end_at_the_prior_mean_or_diverge(on: &AnyBackend) {
    let rows = [([1.0], 1.0), ([1.0], -1.0), ([-1.0], 1.0), ([-1.0], -1.0)];
    let unrelated =
        Sample::new(4, 0, |i, _| (rows[i].0.to_vec(), 2.0 + 3.0 * rows[i].0[0] + rows[i].1));
    let posterior = unrelated.fit(on, &Prior::gaussian(Normal::tuned().mean([2.0, 3.0])));
    assert_eq!(precisions(&posterior).0, f64::INFINITY);
    assert_near(posterior.predict_row(&[5.0]).unwrap().mean(), 17.0, 0.0, 1e-12, "the prior mean");
    assert_near(posterior.predict_row(&[5.0]).unwrap().sd(), 1.0, 0.0, 1e-12, "the noise alone");

    let exact = Sample::linear(20, 2, 1).edit(|row, y| *y = 1.0 + row[0]).summary(on);
    for prior in [Prior::gaussian(Normal::tuned()), Prior::gaussian(1.0)] {
        let error = prior.posterior(&exact).unwrap_err();
        assert!(error == Error::NoiseDiverges && error.to_string().contains("`auto`"));
    }
}
