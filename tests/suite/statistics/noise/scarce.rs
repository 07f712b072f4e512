//! Reweighted fits where `auto` shrinks, frees terms in jumps, or penalises a spline.

use blr::{Basis, Observations, Prior, Reweighting};

use super::{Reweighted, heavy};
use crate::statistics::sample::{Random, Sample};

const FITS: u64 = 300;

/// The slope of the first input.
const SLOPE: f64 = 1.0;

/// Whether the fit is robust, whether its noise varies with the second input, and the true noise at that input.
type Setting = (&'static str, bool, bool, fn(f64, &mut Random) -> f64);

const SETTINGS: [Setting; 4] = [
    ("robust, Gaussian", true, false, |_, random| random.normal()),
    ("robust, t(3)", true, false, heavy),
    ("varying", false, true, |z, random| (0.5 * z).exp() * random.normal()),
    ("both", true, true, |z, random| (0.5 * z).exp() * heavy(z, random)),
];

/// Expects every fit to settle, and 90% to 98% of their intervals to hold [`SLOPE`]. The curve is that slope,
/// and `others` of the standard normal inputs.
fn assert_covered(
    design: &str,
    rows: usize,
    inputs: usize,
    basis: &Basis,
    others: fn(&[f64]) -> f64,
) {
    let shares = SETTINGS.map(|(name, robust, varies, noise)| {
        let (mut covered, mut passes) = (0, Vec::new());
        for seed in 0..FITS {
            let sample = Sample::new(rows, seed, |_, random| {
                let x = random.normals(inputs);
                let y = 1.0 + SLOPE * x[0] + others(&x) + noise(x[1], random);
                (x, y)
            });
            let second = Basis::input(1);
            let (features, noise) = (basis.of(&sample.inputs), second.of(&sample.inputs));
            let rows = Observations::new(&features, &sample.targets).unwrap();
            let settings = Reweighting::new(Prior::auto()).robust(robust).varying_noise(varies);
            let fit: Reweighted = settings.fit(&rows.noise_features(&noise).unwrap()).unwrap();
            let slope = fit.posterior().coefficients()[1].distribution;
            covered += u32::from(slope.interval(0.95).unwrap().contains(SLOPE));
            passes.push(fit.passes());
        }
        passes.sort_unstable();
        let (share, median, most) =
            (f64::from(covered) / FITS as f64, passes[passes.len() / 2], passes[passes.len() - 1]);
        println!("{design}, {name}: slope {share:.3}, passes {median}, at most {most}");
        share
    });
    assert!(shares.iter().all(|share| (0.90..=0.98).contains(share)), "{design}: {shares:?}");
}

fn columns(count: usize) -> Basis {
    (1..count).fold(Basis::input(0), |basis, input| basis.and(Basis::input(input)))
}

#[test]
fn a_lone_slope_is_covered_at_three_rows_to_a_column() {
    assert_covered("60 × 20, one effect", 60, 20, &columns(20), |_| 0.0);
}

#[test]
fn a_slope_among_others_is_covered_at_three_rows_to_a_column() {
    assert_covered("30 × 10, four effects", 30, 10, &columns(10), |x| 0.5 * (x[2] - x[3]) + x[4]);
}

#[test]
fn a_slope_is_covered_at_five_rows_to_a_column() {
    assert_covered("50 × 10, one effect", 50, 10, &columns(10), |_| 0.0);
}

#[test]
fn a_slope_is_covered_beside_a_spline() {
    let basis = Basis::input(0).and(Basis::spline(1, 12, -3.0..3.0).unwrap());
    assert_covered("60 rows, 12 splines", 60, 2, &basis, |x| 2.0 * (1.5 * x[1]).sin());
}
