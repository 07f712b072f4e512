//! Streams that run for a long time. The ignored tests are the same ones at full length.

use blr::{AnyBackend, Prior, Weights};

use crate::statistics::answer::{assert_near, assert_same};
use crate::statistics::sample::{Online, Random, Summary};

on_any_backend!(
    a_stuck_column_harms_no_other,
    rare_levels_run_for_ever,
    single_rows_equal_the_batch
);

fn a_stuck_column_harms_no_other(on: &AnyBackend) {
    stuck_column(on, 100_000);
}

fn rare_levels_run_for_ever(on: &AnyBackend) {
    rare_levels(on, 30_000);
}

fn single_rows_equal_the_batch(on: &AnyBackend) {
    single_rows(on, 20_000);
}

#[test]
#[ignore = "long: cargo xtask soak"]
fn a_column_is_stuck_for_a_million_rows() {
    AnyBackend::ALL.iter().for_each(|on| stuck_column(on, 1_000_000));
}

#[test]
#[ignore = "long: cargo xtask soak"]
fn rare_levels_run_for_a_million_rows() {
    AnyBackend::ALL.iter().for_each(|on| rare_levels(on, 1_000_000));
}

/// Single rows never reach a backend, so one is enough.
#[test]
#[ignore = "long: cargo xtask soak"]
fn ten_million_single_rows_equal_the_batch() {
    single_rows(&AnyBackend::default(), 10_000_000);
}

fn stuck_column(on: &AnyBackend, rows: usize) {
    let mut random = Random::new(1);
    let mut online = Online::new(2, Prior::auto()).with_backend(*on).half_life(70.0).unwrap();
    // Returns the spread of the curve where the second column has a new value, averaged over the tunings
    // of the last rows, from the per-row predictor and from the exact posterior.
    let mut run = |rows: usize, stuck: bool| {
        let mut spreads = [0.0; 2];
        for left in (0..rows).rev() {
            let row = [random.normal(), if stuck { 0.7 } else { random.normal() }];
            let target = 1.0 + 2.0 * row[0] - row[1] + 0.5 * random.normal();
            online.predict_then_learn(&row, target).unwrap();
            if left < 500 && left % 50 == 0 {
                let posterior = online.posterior().unwrap();
                assert_near(posterior.slopes()[0], 2.0, 1.0, 0.1, "the other slope");
                assert_near(posterior.noise_sd(), 0.5, 0.0, 0.25, "the noise");
                spreads[0] += 0.1 * online.predict(&[0.0, 2.0]).unwrap().unwrap().curve().scale();
                spreads[1] += 0.1 * posterior.predict_row(&[0.0, 2.0]).unwrap().curve().scale();
            }
        }
        spreads
    };
    let (moving, early) = (run(1000, false), run(5000, true));
    let (late, recovered) = (run(rows - 5000, true), run(1000, false));
    for i in 0..2 {
        let most = 1.2 * early[i] * (rows as f64 / 5000.0).sqrt();
        assert!(
            moving[i] < early[i] && early[i] < late[i] && late[i] < most,
            "{early:?}, {late:?}"
        );
        assert_near(recovered[i], moving[i], 0.0, 0.3, "the spread once the column moves again");
    }
    assert_near(online.scores().coverage().unwrap(), 0.95, 1.0, 0.01, "coverage");
}

fn rare_levels(on: &AnyBackend, rows: usize) {
    let mut random = Random::new(1);
    let mut online = Online::new(3, Prior::auto()).with_backend(*on).half_life(35.0).unwrap();
    for index in 0..rows {
        let level = random.below(20).saturating_sub(17);
        let row = [0, 1, 2].map(|j| f64::from(j == level));
        let prediction =
            online.predict_then_learn(&row, 2.0 * level as f64 + random.normal()).unwrap();
        assert!(index < 500 || prediction.unwrap().sd() < 100.0, "row {index}: {prediction:?}");
    }
    assert_near(online.scores().coverage().unwrap(), 0.95, 1.0, 0.01, "coverage");
    assert!(online.scores().mean_squared_error().unwrap() < 1.2);
}

fn single_rows(on: &AnyBackend, rows: usize) {
    let (mut random, mut batch) = (Random::new(1), Summary::new(63).with_backend(*on));
    let mut online = Online::new(63, Prior::auto()).with_backend(*on);
    let mut blocks = online.clone();
    for _ in 0..rows / 10_000 {
        let mut draw = |_| {
            let shared = 100.0 + 10.0 * random.normal();
            std::array::from_fn(|_| shared + random.uniform(-1.0, 1.0))
        };
        let block: Vec<[f64; 63]> = (0..10_000).map(&mut draw).collect();
        let targets: Vec<f64> = block.iter().map(|row| row[0] - row[9] + random.normal()).collect();
        block.iter().zip(&targets).for_each(|(row, &target)| online.learn(row, target).unwrap());
        batch.add_rows(&block, &targets).unwrap();
        blocks.learn_rows(&block, &targets, Weights::NONE).unwrap();
    }
    let expected = Prior::auto().posterior(&batch).unwrap();
    assert_same(&online.posterior().unwrap(), &expected, 1e-8, "single rows");
    assert_same(&blocks.posterior().unwrap(), &expected, 1e-8, "blocks");
}
