//! Streams that are anything but stationary: the per-row predictions must stay near the exact ones.

use blr::{AnyBackend, Basis, Forgetting, Prior};

use super::forgetting;
use crate::statistics::answer::{assert_moved, assert_near, assert_same_prediction};
use crate::statistics::sample::{Sample, unitless_priors};

on_any_backend!(
    per_row_predictions_depend_on_no_unit_or_origin,
    a_column_that_wakes_is_used_at_once,
    noise_after_an_exact_start_is_learned_at_once,
    a_stream_that_stops_moving_stays_finite,
    an_anchored_timestamp_keeps_its_curvature,
);

const MEMORIES: [Forgetting; 3] =
    [Forgetting::Never, Forgetting::HalfLife(300.0), Forgetting::Window(500)];

fn per_row_predictions_depend_on_no_unit_or_origin(on: &AnyBackend) {
    let sample = Sample::with_slopes(1200, &[1.0, 0.0, 0.5], 1);
    let moved =
        sample.edit(|row, y| (row[0], row[1], *y) = (1e9 * row[0], 1e3 + row[1], 1e-6 * *y + 1e-3));
    for (prior, memory) in
        unitless_priors().iter().flat_map(|prior| MEMORIES.map(|memory| (prior, memory)))
    {
        let [mut plain, mut other] = [(); 2].map(|()| forgetting(sample.online(on, prior), memory));
        for row in 0..sample.len() {
            let (found, expected) = (moved.step(&mut other, row), sample.step(&mut plain, row));
            assert_eq!(found.is_some(), expected.is_some());
            // The first rows can be fitted exactly, and then the floor on the residual has a say.
            if let Some((found, expected)) = found.zip(expected).filter(|_| row > 4) {
                assert_moved(
                    &found,
                    &expected,
                    (1e-6, 1e-3),
                    1e-7,
                    &format!("{}, {memory:?}, row {row}", prior.name()),
                );
            }
        }
    }
}

/// Asserts that from row `first` on, new observations are predicted within a fifth of a scale.
#[track_caller]
fn assert_follows(on: &AnyBackend, sample: &Sample, first: usize) {
    for (prior, memory) in
        unitless_priors().iter().flat_map(|prior| MEMORIES.map(|memory| (prior, memory)))
    {
        let mut online = forgetting(sample.online(on, prior), memory);
        (0..first).for_each(|row| _ = sample.step(&mut online, row));
        for row in first..sample.len() {
            let exact = online.posterior().unwrap().predict_row(&sample.features(row)).unwrap();
            let what = format!("{}, {memory:?}, row {row}", prior.name());
            let (found, scale) =
                (sample.step(&mut online, row).expect(&what), exact.observation().scale());
            assert_near(found.mean() - exact.mean(), 0.0, scale, 0.2, &what);
            assert_near(found.observation().scale(), scale, 0.0, 0.2, &what);
        }
    }
}

fn a_column_that_wakes_is_used_at_once(on: &AnyBackend) {
    let sample = Sample::new(1300, 1, |i, random| {
        let row = vec![random.normal(), if i < 1200 { 0.1 } else { random.normal() }];
        let target = row[0] + 5.0 * row[1] + random.normal();
        (row, target)
    });
    assert_follows(on, &sample, 1203);
}

fn noise_after_an_exact_start_is_learned_at_once(on: &AnyBackend) {
    let sample = Sample::new(1300, 1, |i, random| {
        let x = random.normal();
        (vec![x], if i < 1200 { 3.0 } else { x + random.normal() })
    });
    assert_follows(on, &sample, 1201);
}

fn a_stream_that_stops_moving_stays_finite(on: &AnyBackend) {
    // The moving rows fade far below the smallest `f64` before the stream moves again.
    let sample = Sample::new(12_400, 1, |i, random| {
        let (x, noise) = if (200..12_200).contains(&i) {
            (0.3, 0.0)
        } else {
            (random.normal(), random.normal())
        };
        (vec![x], 1.0 + 2.0 * x + 0.1 * noise)
    });
    for prior in [
        Prior::auto(),
        Prior::ard(),
        Prior::gaussian(1.0).noise_precision(100.0),
        Prior::conjugate(0.01, 1.0, 0.01),
    ] {
        let mut online = sample.online(on, &prior).half_life(4.0).unwrap();
        for row in 0..sample.len() {
            let (found, what) =
                (sample.step(&mut online, row), format!("{}, row {row}", prior.name()));
            if (400..12_200).contains(&row) || row > 12_300 {
                assert_near(found.expect(&what).mean(), sample.targets[row], 1.0, 0.5, &what);
            }
        }
    }
}

fn an_anchored_timestamp_keeps_its_curvature(on: &AnyBackend) {
    let square = Basis::raw_polynomial(0, 2).unwrap();
    let near =
        Sample::new(900, 1, |i, random| (vec![i as f64], 1e-4 * (i * i) as f64 + random.normal()));
    let far =
        near.edit(|row, _| row[0] += 1.7e9).on_basis(square.clone().anchored(&[1.7e9]).unwrap());
    let near = near.on_basis(square);
    for (prior, memory) in
        unitless_priors().iter().flat_map(|prior| MEMORIES.map(|memory| (prior, memory)))
    {
        let [mut plain, mut other] =
            [&near, &far].map(|sample| forgetting(sample.online(on, prior), memory));
        for row in 0..near.len() {
            let (found, expected) = (far.step(&mut other, row), near.step(&mut plain, row));
            if row >= 5 {
                assert_same_prediction(&found.unwrap(), &expected.unwrap(), 1e-9, prior.name());
            }
        }
    }
}
