//! Noise that depends on the inputs.

use blr::Basis;

use super::{Reweighted, covers_line, fanning, line, reweighted, spline};
use crate::statistics::answer::assert_near;

#[test]
fn each_fifth_of_a_fan_is_covered() {
    const FITS: u64 = 400;
    let (mut inside, mut totals, mut coefficients) = ([0.0; 5], [0.0; 5], [0.0; 2]);
    for seed in 0..FITS {
        let (sample, new) = (line(500, seed, fanning), line(200, !seed, fanning));
        let fit: Reweighted = reweighted(&sample, false, Some(&spline()));
        let predictions = fit.predict(&new.inputs, &spline().of(&new.inputs)).unwrap();
        for ((prediction, row), &y) in predictions.iter().zip(&new.inputs).zip(&new.targets) {
            let fifth = (row[0] / 2.0) as usize;
            inside[fifth] += f64::from(prediction.interval(0.95).unwrap().contains(y));
            totals[fifth] += 1.0;
        }
        for (share, covered) in coefficients.iter_mut().zip(covers_line(&fit)) {
            *share += f64::from(covered) / FITS as f64;
        }
    }
    let fifths = [0, 1, 2, 3, 4].map(|fifth| inside[fifth] / totals[fifth]);
    println!("varying noise: fifths {fifths:.3?}, intercept and slope {coefficients:.3?}");
    assert!(fifths.iter().all(|share| (0.93..=0.97).contains(share)));
    assert!(coefficients.iter().all(|share| (0.91..=0.98).contains(share)));
}

#[test]
fn the_slope_of_the_log_variance_is_found_in_few_passes() {
    let sample = line(40_000, 1, |x, random| (0.2 * x).exp() * random.normal());
    for robust in [false, true] {
        let fit: Reweighted = reweighted(&sample, robust, Some(&Basis::input(0)));
        assert_near(fit.noise_slopes().unwrap()[0], 0.4, 0.0, 0.02, "slope");
        assert!(fit.passes() <= 15, "{}", fit.passes());
    }
}
