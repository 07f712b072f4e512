//! Targets that are rounded, or that mostly have one value.

use blr::{Basis, Normal, Observations, Prior, Reweighting};

use super::{Reweighted, covers_line, line, reweighted};
use crate::statistics::answer::assert_near;
use crate::statistics::sample::Sample;

/// 3x − 2 at x = 1 to 12, but for three that are one off.
const TICKS: [f64; 12] = [1., 4., 8., 10., 13., 16., 19., 21., 25., 28., 32., 34.];

fn fit(prior: Prior, robust: bool, varies: bool, x: &[f64], y: &[f64]) -> blr::Result<Reweighted> {
    let rows = Observations::new(x, y)?.noise_features(x)?;
    Reweighting::new(prior).robust(robust).varying_noise(varies).fit(&rows)
}

#[test]
fn the_scale_is_no_smaller_than_the_rounding_under_any_prior() {
    let x = Vec::from_iter((1..=12).map(f64::from));
    let stated = [Prior::gaussian(Normal::tuned()), Prior::conjugate(1e-3, 1e-3, 1e-3)];
    for prior in
        [Prior::auto(), Prior::ridge(), Prior::ard(), Prior::flat()].into_iter().chain(stated)
    {
        for varies in [false, true] {
            let fit = fit(prior.clone(), true, varies, &x, &TICKS).unwrap();
            assert_near(fit.posterior().intercept(), -2.0, 1.0, 0.2, prior.name());
            assert_near(fit.posterior().slopes()[0], 3.0, 1.0, 0.03, prior.name());
            assert!((0.288..0.6).contains(&fit.posterior().noise_sd()), "{}", prior.name());
        }
    }
}

#[test]
fn the_grid_is_found_in_any_unit_and_beside_a_wild_target() {
    let x = Vec::from_iter((0..500).map(f64::from));
    for (unit, origin, is_single) in
        [(1.0, 0.0, false), (0.01, 273.15, false), (1.0 / 3.0, -1e6, false), (0.1, 0.0, true)]
    {
        let tick = |x: &f64| origin + unit * (7.0 * x + f64::from(x % 10.0 == 3.0));
        let stored = |y: f64| if is_single { f64::from(y as f32) } else { y };
        let mut y = Vec::from_iter(x.iter().map(tick).map(stored));
        y[5] = stored(1e12);
        let scale = fit(Prior::auto(), true, false, &x, &y).unwrap().posterior().noise_sd();
        assert_near(scale, unit / 12f64.sqrt(), 0.0, 1e-4, "the scale");
    }
}

#[test]
fn a_slope_is_covered_where_the_noise_is_finer_than_the_rounding() {
    for (robust, noise) in [(true, None), (false, Some(Basis::input(0)))] {
        let is_covered = |&seed: &u64| {
            let sample = line(30, seed, |_, random| 0.3 * random.normal()).edit(|x, y| {
                let whole = x[0].round();
                (x[0], *y) = (whole, (*y + 2.0 * (whole - x[0])).round());
            });
            covers_line(&reweighted(&sample, robust, noise.as_ref()))[1]
        };
        let covered = (0..400).filter(is_covered).count();
        println!("rounded targets, robust {robust}: slope covered in {covered} of 400");
        assert!(covered >= 360);
    }
}

/// Returns a flag that is set in the first `varied` of 200 rows, and a target that is zero in the others.
fn promotion(varied: usize, seed: u64, step: f64) -> (Vec<f64>, Vec<f64>) {
    let sample = Sample::new(200, seed, |row, random| {
        let flag = f64::from(row < varied);
        (vec![flag], flag * step * ((90.0 + 10.0 * random.normal()) / step).round())
    });
    (sample.inputs.concat(), sample.targets)
}

#[test]
fn a_target_of_mostly_one_value_is_refused_however_few_rows_differ() {
    for (varied, step) in [(3, 0.1), (8, 0.1), (8, 1e-13), (30, 1.0), (70, 0.1), (70, 1e-13)] {
        let (x, y) = promotion(varied, 1, step);
        for (robust, varies) in [(true, false), (false, true), (true, true)] {
            let refusal = fit(Prior::auto(), robust, varies, &x, &y).map(|fit| fit.passes());
            assert!(refusal.unwrap_err().to_string().contains("same value"), "{varied} {step}");
        }
    }
    let (x, mut y) = (Vec::from_iter((0..200).map(f64::from)), vec![5.0; 200]);
    y[17] = 6.0;
    assert!(fit(Prior::auto(), true, false, &x, &y).is_err());
}

#[test]
fn a_group_of_one_value_leaves_the_other_an_honest_interval() {
    for step in [0.1, 1e-13] {
        let is_covered = |&seed: &u64| {
            let (x, y) = promotion(120, seed, step);
            let fit = fit(Prior::auto(), false, true, &x, &y).unwrap();
            fit.posterior().coefficients()[1].distribution.interval(0.95).unwrap().contains(90.0)
        };
        let covered = (0..200).filter(is_covered).count();
        assert!((180..=196).contains(&covered), "{step}: {covered} of 200");
    }
}
