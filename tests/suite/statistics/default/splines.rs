//! The penalty on splines.

use blr::{AnyBackend, Basis, Matrix, Normal, Prior};

use super::simulations::{assert_all_in, mean_of};
use crate::statistics::answer::assert_near;
use crate::statistics::sample::Sample;

on_any_backend!(the_fit_is_a_p_spline, each_level_gets_its_own_curve);

fn truth(x: f64) -> f64 {
    (5.0 * x).sin() + 2.0 * x
}

/// Rows of that curve with noise of sd 0.3, and none between 0.4 and 0.4 + `gap`.
fn curve(rows: usize, gap: f64, count: usize, seed: u64) -> Sample {
    let sample = Sample::new(rows, seed, |_, random| {
        let x = random.uniform(0.0, 1.0 - gap);
        let x = if x > 0.4 { x + gap } else { x };
        (vec![x], truth(x) + 0.3 * random.normal())
    });
    sample.on_basis(Basis::spline(0, count, 0.0..1.0).unwrap())
}

/// A stated prior of random-walk slopes, with a line that is all but free, must give the same curve at the λ that
/// gives the same effective degrees of freedom.
fn the_fit_is_a_p_spline(on: &AnyBackend) {
    let sample = curve(80, 0.2, 12, 1);
    let auto = sample.fit(on, &Prior::auto());
    let stated = |log_variance: f64| {
        let hinges = |i: usize, j: usize| {
            (1..11).map(|k| (i.saturating_sub(k) * j.saturating_sub(k)) as f64).sum::<f64>()
        };
        let covariance = Matrix::from_fn(12, 12, |i, j| {
            1e6 * (1 + i * j) as f64 + log_variance.exp() * hinges(i, j)
        });
        sample.fit(
            on,
            &Prior::gaussian(Normal::covariance(covariance)).intercept(false).noise_precision(1.0),
        )
    };
    let (mut low, mut high) = (-10.0, 10.0);
    for _ in 0..40 {
        let middle = 0.5 * (low + high);
        *(if stated(middle).edfs()[0] < 1.0 + auto.edfs()[0] { &mut low } else { &mut high }) =
            middle;
    }
    for x in [0.0, 0.2, 0.5, 0.9, 1.2] {
        let row = sample.basis.as_ref().unwrap().row(&[x]).unwrap();
        let [found, expected] =
            [&auto, &stated(low)].map(|fit| fit.predict_row(&row).unwrap().curve());
        assert_near(found.mean(), expected.mean(), 1.0, 1e-5, "the curve");
        assert_near(found.scale() / auto.noise_sd(), expected.scale(), 0.0, 1e-5, "its scale");
        let by_coefficients =
            auto.intercept() + crate::statistics::sample::dot(auto.slopes(), &row);
        assert_near(by_coefficients, found.mean(), 1.0, 1e-12, "the coefficients");
    }
}

fn each_level_gets_its_own_curve(on: &AnyBackend) {
    let (spline, level) =
        (Basis::spline(0, 15, 0.0..1.0).unwrap(), Basis::categories(1, 2).unwrap());
    let one = spline.clone();
    let by_level = spline.clone().times(&level).unwrap();
    let value = |x: f64, level: f64| (1.0 - 2.0 * level) * truth(x) + level;
    let sample = Sample::new(400, 1, |row, random| {
        let (x, level) = (random.uniform(0.0, 1.0), (row % 2) as f64);
        (vec![x, level], value(x, level) + 0.1 * random.normal())
    });
    // With a curve in common, the levels share their rows, and neither is as it would be alone.
    let shared = Basis::input(0).and(spline).and(level.clone()).and(by_level.clone());
    for (basis, is_apart) in
        [(by_level.clone(), true), (level.and(by_level), true), (shared, false)]
    {
        let posterior = sample.clone().on_basis(basis.clone()).fit(on, &Prior::auto());
        for inputs in [[0.1, 0.0], [0.3, 1.0], [0.7, 0.0], [0.9, 1.0]] {
            let row = basis.row(&inputs).unwrap();
            let found = posterior.predict_row(&row).unwrap().curve();
            // Each level's rows alone, under the same kind of penalty.
            let alone = sample
                .pick((inputs[1] as usize..400).step_by(2))
                .on_basis(one.clone())
                .fit(on, &Prior::auto());
            let expected = alone.predict_row(&one.row(&inputs).unwrap()).unwrap().curve();
            if is_apart {
                assert_near(
                    found.mean(),
                    expected.mean(),
                    1.0,
                    0.3 * expected.scale(),
                    "the curve",
                );
                assert_near(found.scale(), expected.scale(), 0.0, 0.15, "its scale");
            }
            let by_coefficients =
                posterior.intercept() + crate::statistics::sample::dot(posterior.slopes(), &row);
            assert_near(by_coefficients, found.mean(), 1.0, 1e-10, "the coefficients");
        }
    }
}

#[test]
fn more_functions_do_no_harm_and_a_gap_is_bridged() {
    let grid = blr::evenly_spaced(25, 0.0..1.0);
    let on_grid = |gap: f64, count: usize, score: fn(blr::Student, f64) -> f64| {
        mean_of(200, |seed, on| {
            let sample = curve(100, gap, count, seed);
            let curves = sample
                .fit(on, &Prior::auto())
                .predict(&sample.basis.as_ref().unwrap().of(&grid))
                .unwrap();
            curves.iter().zip(&grid).map(|(found, &x)| score(found.curve(), truth(x))).sum::<f64>()
                / 25.0
        })
    };
    let cases = [(0.0, 10), (0.0, 60), (0.25, 10), (0.25, 60)];
    let coverage = cases.map(|(gap, count)| {
        (
            format!("gap {gap}, {count} functions"),
            on_grid(gap, count, |curve, truth| {
                curve.interval(0.95).unwrap().contains(truth).into()
            }),
        )
    });
    assert_all_in("a spline's band", &coverage, 0.92..=0.99);
    let errors = cases.map(|(gap, count)| {
        on_grid(gap, count, |curve, truth| (curve.mean() - truth).powi(2)).sqrt()
    });
    println!("a spline's errors: {errors:.3?}");
    assert!(errors[1] < 1.1 * errors[0] && errors[3] < 1.1 * errors[2] && errors[2] < 0.12);
}

#[test]
fn a_common_curve_and_each_level_s_departure_from_it_are_covered() {
    let (spline, level) =
        (Basis::spline(0, 10, 0.0..1.0).unwrap(), Basis::categories(1, 2).unwrap());
    let basis = spline.clone().and(level.clone()).and(spline.times(&level).unwrap());
    let value = |inputs: &[f64]| truth(inputs[0]) + inputs[1] * (3.0 * inputs[0]).cos();
    let covered = mean_of(150, |seed, on| {
        let sample = Sample::new(120, seed, |row, random| {
            let inputs = vec![random.uniform(0.0, 1.0), (row % 2) as f64];
            let target = value(&inputs) + 0.3 * random.normal();
            (inputs, target)
        });
        let posterior = sample.clone().on_basis(basis.clone()).fit(on, &Prior::auto());
        let curves = posterior.predict(&basis.of(&sample.inputs[..20])).unwrap();
        let pairs = curves.iter().zip(&sample.inputs);
        pairs
            .filter(|(found, at)| found.curve().interval(0.95).unwrap().contains(value(at)))
            .count() as f64
            / 20.0
    });
    assert_all_in("a spline's band", &[("by level".into(), covered)], 0.92..=0.99);
}
