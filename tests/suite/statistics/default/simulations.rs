//! Coverage and error at fixed true coefficients. `--nocapture` shows the figures.

use std::ops::RangeInclusive;

use blr::{AnyBackend, Basis, Prior};
use rayon::prelude::*;

use crate::statistics::sample::{Random, Sample, dot};

/// Returns the mean of `outcome` over seeded runs, for which the backends take turns.
pub(super) fn mean_of(runs: u64, outcome: impl Fn(u64, &AnyBackend) -> f64 + Sync) -> f64 {
    let run = |seed: u64| outcome(seed, &AnyBackend::ALL[seed as usize % AnyBackend::ALL.len()]);
    (0..runs).into_par_iter().map(run).collect::<Vec<_>>().iter().sum::<f64>() / runs as f64
}

/// Returns how often the 95% interval of the first slope holds `truth`.
fn slope_coverage(runs: u64, truth: f64, sample: impl Fn(u64) -> Sample + Sync) -> f64 {
    mean_of(runs, |seed, on| {
        let slope = sample(seed).fit(on, &Prior::auto()).coefficients()[1].distribution;
        slope.interval(0.95).unwrap().contains(truth).into()
    })
}

#[track_caller]
pub(super) fn assert_all_in(what: &str, found: &[(String, f64)], range: RangeInclusive<f64>) {
    found.iter().for_each(|(case, figure)| println!("{what}, {case}: {figure:.3}"));
    let outside = Vec::from_iter(found.iter().filter(|(_, figure)| !range.contains(figure)));
    assert!(outside.is_empty(), "{what}: {outside:?}");
}

/// Rows of unit noise whose columns share `correlation`.
fn correlated(rows: usize, slopes: &[f64], correlation: f64, seed: u64) -> Sample {
    Sample::new(rows, seed, |_, random| {
        let common = correlation.sqrt() * random.normal();
        let row = Vec::from_iter(
            slopes.iter().map(|_| common + (1.0 - correlation).sqrt() * random.normal()),
        );
        let target = 1.0 + dot(&row, slopes) + random.normal();
        (row, target)
    })
}

/// The first slope is from 2 to 12 of its standard errors. The others are zero, or explain as much as the noise.
fn one_slope_among(shapes: &[(usize, usize)], correlation: f64) -> Vec<(String, f64)> {
    let mut found = Vec::new();
    for &(rows, columns) in shapes {
        for (t, others) in
            [(2.0, 0.0), (4.0, 0.0), (6.0, 0.0), (2.0, 1.0), (4.0, 1.0), (6.0, 1.0), (12.0, 1.0)]
        {
            let mut slopes = Random::new(7).normals(columns);
            slopes.iter_mut().for_each(|slope| *slope *= others / (columns as f64).sqrt());
            slopes[0] = t / ((rows - columns) as f64 * (1.0 - correlation)).sqrt();
            let coverage =
                slope_coverage(800, slopes[0], |seed| correlated(rows, &slopes, correlation, seed));
            found.push((format!("{rows} × {columns}, t = {t}, others {others}"), coverage));
        }
    }
    found
}

#[test]
fn a_real_slope_is_covered_from_three_rows_to_a_column() {
    let shapes = [(9, 3), (30, 10), (40, 10), (60, 20), (150, 50), (200, 50), (110, 21)];
    assert_all_in("independent columns", &one_slope_among(&shapes, 0.0), 0.90..=0.98);
}

#[test]
fn and_from_four_rows_when_the_columns_are_correlated() {
    let shapes = [(20, 5), (40, 10), (120, 30), (60, 10)];
    assert_all_in("columns correlated at 0.8", &one_slope_among(&shapes, 0.8), 0.90..=0.98);
}

#[test]
fn and_beside_pairs_blocks_and_a_category_of_few_rows_to_a_level() {
    let mut found = Vec::new();
    // A treatment alternates within each level; a number is drawn anew for each row.
    for (is_treatment, levels, each) in
        [(true, 10, 2), (true, 40, 2), (true, 6, 4), (false, 30, 2), (false, 40, 3), (false, 20, 5)]
    {
        for (t, spread) in [(2.0, 0.0), (4.0, 0.5), (6.0, 2.0)] {
            let (effects, slope) =
                (Random::new(7).normals(levels), t / ((levels * each) as f64).sqrt());
            let sample = |seed| {
                let sample = Sample::new(levels * each, seed, |row, random| {
                    let x = if is_treatment { [-1.0, 1.0][row % 2] } else { random.normal() };
                    (
                        vec![x, (row / each) as f64],
                        slope * x + spread * effects[row / each] + random.normal(),
                    )
                });
                sample.on_basis(Basis::input(0).and(Basis::categories(1, levels).unwrap()))
            };
            let case = format!(
                "treatment {is_treatment}, {levels} levels of {each}, t = {t}, spread {spread}"
            );
            found.push((case, slope_coverage(600, slope, sample)));
        }
    }
    assert_all_in("beside a category", &found, 0.90..=0.98);
}

/// Returns the coverage of new rows, and their mean squared error, when the first `useful` columns explain
/// `share` of the variance.
fn on_new_rows(
    prior: &Prior,
    (rows, columns, useful): (usize, usize, usize),
    share: f64,
    runs: u64,
) -> [f64; 2] {
    const NEW: usize = 20;
    let mut slopes = Random::new(7).normals(useful);
    let size = (share / (1.0 - share) / dot(&slopes, &slopes)).sqrt();
    slopes.iter_mut().for_each(|slope| *slope *= size);
    slopes.resize(columns, 0.0);
    let scores = |seed: u64| {
        let (sample, mut scores) =
            (Sample::with_slopes(rows + NEW, &slopes, seed), blr::Scores::default());
        let predictions = sample
            .pick(0..rows)
            .fit(&AnyBackend::default(), prior)
            .predict(&sample.inputs[rows..])
            .unwrap();
        predictions
            .iter()
            .zip(&sample.targets[rows..])
            .for_each(|(found, &y)| scores.add(&found, y, 1.0));
        scores
    };
    let mut all = blr::Scores::default();
    (0..runs)
        .into_par_iter()
        .map(scores)
        .collect::<Vec<_>>()
        .iter()
        .for_each(|more| all.merge(more));
    [all.coverage().unwrap(), all.mean_squared_error().unwrap()]
}

#[test]
fn new_rows_are_covered_at_any_shape() {
    let mut found = Vec::new();
    for shape in [
        (4, 1, 1),
        (8, 3, 3),
        (15, 3, 3),
        (20, 10, 10),
        (22, 20, 20),
        (30, 20, 3),
        (25, 50, 50),
        (30, 60, 4),
        (100, 50, 5),
    ] {
        for share in [0.1, 0.5, 0.9] {
            found.push((
                format!("{shape:?}, R² {share}"),
                on_new_rows(&Prior::auto(), shape, share, 600)[0],
            ));
        }
    }
    assert_all_in("new rows", &found, 0.92..=0.99);
}

#[test]
fn the_error_on_new_rows_is_near_that_of_ridge_or_far_below() {
    let ratio = |shape, share, runs| {
        let [auto, ridge] =
            [Prior::auto(), Prior::ridge()].map(|prior| on_new_rows(&prior, shape, share, runs)[1]);
        (format!("{shape:?}, R² {share}"), auto / ridge)
    };
    let all_useful =
        [(25, 50, 50), (30, 30, 30), (40, 20, 20), (60, 20, 20), (100, 20, 20), (200, 10, 10)];
    let strong =
        all_useful.into_iter().flat_map(|shape| [0.5, 0.9].map(|share| ratio(shape, share, 400)));
    assert_all_in("squared error over ridge's", &Vec::from_iter(strong), 0.0..=1.07);
    assert_all_in(
        "with a weak signal",
        &all_useful.map(|shape| ratio(shape, 0.1, 400)),
        0.0..=1.24,
    );
    assert_all_in("with few useful columns", &[ratio((50, 200, 3), 0.95, 60)], 0.0..=0.5);
}

#[test]
fn and_beside_a_spline_whose_input_it_follows() {
    let case = |(rows, own, curve): (usize, f64, f64)| {
        let sample = |seed| {
            let sample = Sample::new(rows, seed, |_, random| {
                let u = random.uniform(0.0, 10.0);
                let x = u.sin() + own * random.normal();
                (vec![x, u], x + curve * u.sin() + random.normal())
            });
            sample.on_basis(Basis::input(0).and(Basis::spline(1, 12, 0.0..10.0).unwrap()))
        };
        (format!("{rows} rows, own sd {own}, curve {curve}"), slope_coverage(400, 1.0, sample))
    };
    let cases = [
        (100, 0.3, 0.7),
        (100, 1.0, 0.5),
        (400, 0.3, 0.3),
        (400, 0.3, 0.0),
        (1000, 0.3, 0.2),
        (100, 0.1, 2.0),
    ];
    assert_all_in("beside a spline", &cases.map(case), 0.90..=0.98);
}

#[test]
fn ties_in_a_yes_or_no_are_not_copies() {
    // The levels' chances are 0.1 and 0.9 by turns, so the second differs from the first by 0.8.
    let case = |(levels, each): (usize, usize)| {
        let covered = mean_of(400, |seed, on| {
            let sample = Sample::new(levels * each, seed, |row, random| {
                (
                    vec![(row / each) as f64],
                    f64::from(random.uniform(0.0, 1.0) < [0.1, 0.9][row / each % 2]),
                )
            });
            let posterior =
                sample.on_basis(Basis::categories(0, levels).unwrap()).fit(on, &Prior::auto());
            posterior.coefficients()[2].distribution.interval(0.95).unwrap().contains(0.8).into()
        });
        (format!("{levels} levels of {each}"), covered)
    };
    // The estimate moves in quarters, for which least squares itself covers 98%.
    assert_all_in("a yes or no", &[(12, 4), (30, 3)].map(case), 0.90..=0.99);
}
