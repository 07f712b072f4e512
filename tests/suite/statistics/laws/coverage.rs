//! Simulations: how often the 95% intervals hold a new observation, and which columns `ard` keeps.
//! `--nocapture` shows the figures.

use blr::{AnyBackend, Prior, Status};

use crate::statistics::sample::{Random, Sample};

/// Returns the coverage of ten new rows in each of 1,200 fits, for which the backends take turns.
/// The first `useful` columns have random slopes that together explain `share` of the variance.
fn coverage(prior: &Prior, (rows, columns, useful): (usize, usize, usize), share: f64) -> f64 {
    const FITS: usize = 1200;
    let covered = |(seed, on): (u64, &AnyBackend)| {
        let mut slopes = Random::new(!seed).normals(useful);
        let size = (share / (1.0 - share) / slopes.iter().map(|x| x * x).sum::<f64>()).sqrt();
        slopes.iter_mut().for_each(|slope| *slope *= size);
        slopes.resize(columns, 0.0);
        let sample = Sample::with_slopes(rows + 10, &slopes, seed);
        let predictions =
            sample.pick(0..rows).fit(on, prior).predict(&sample.inputs[rows..]).unwrap();
        let pairs = predictions.iter().zip(&sample.targets[rows..]);
        pairs.filter(|(prediction, y)| prediction.interval(0.95).unwrap().contains(**y)).count()
    };
    let total: usize = (0..).zip(AnyBackend::ALL.iter().cycle()).take(FITS).map(covered).sum();
    total as f64 / (10 * FITS) as f64
}

/// Each setting is rows, columns and useful columns, with the most that may be covered.
fn assert_coverage(prior: &Prior, settings: &[((usize, usize, usize), f64)]) {
    let mut holds = true;
    for &(shape, most) in settings {
        let found = [0.1, 0.5, 0.99].map(|share| coverage(prior, shape, share));
        println!("{} {shape:?} at R² of 0.1, 0.5 and 0.99: {found:.3?}", prior.name());
        holds &= found.iter().all(|found| (0.92..=most).contains(found));
    }
    assert!(holds);
}

#[test]
fn ridge_covers() {
    let settings = [
        ((5, 3, 3), 0.99),
        ((8, 3, 3), 0.97),
        ((15, 3, 3), 0.97),
        ((50, 3, 3), 0.97),
        ((10, 20, 20), 1.0),
    ];
    assert_coverage(&Prior::ridge(), &settings);
}

#[test]
fn ard_covers() {
    let settings = [(15, 3, 1), (10, 20, 3), (30, 20, 3), (30, 20, 20), (100, 50, 5)];
    assert_coverage(&Prior::ard(), &settings.map(|shape| (shape, 0.98)));
}

#[test]
fn ard_keeps_the_useful_columns_whatever_their_units() {
    let slopes: Vec<f64> = (0..50).map(|j| f64::from(j % 10 == 3)).collect();
    let (mut complete, mut false_columns) = (0, 0);
    for (seed, on) in (0..300).zip(AnyBackend::ALL.iter().cycle()) {
        let sample = Sample::with_slopes(100, &slopes, seed);
        let rescaled =
            sample.edit(|row, _| (0..).zip(row).for_each(|(j, x)| *x *= 10f64.powi(j % 13 - 6)));
        let [kept, kept_rescaled] = [sample, rescaled].map(|sample| {
            let coefficients = sample.fit(on, &Prior::ard()).coefficients();
            coefficients[1..].iter().map(|each| each.status == Status::Fitted).collect::<Vec<_>>()
        });
        assert_eq!(kept, kept_rescaled);
        let count = |slope: f64| (0..50).filter(|&j| kept[j] && slopes[j] == slope).count();
        complete += usize::from(count(1.0) == 5);
        false_columns += count(0.0);
    }
    println!(
        "ard kept all five in {complete} of 300 runs, and {false_columns} false columns in all"
    );
    assert!(complete >= 285 && false_columns < 300);
}
