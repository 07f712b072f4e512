//! Student's t against 50-digit values, from the centre to the far tails.

use blr::{Level, Prior, Student};
use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};

use crate::statistics::answer::assert_near;
use crate::statistics::expected;
use crate::statistics::sample::Summary;

/// With no rows, the intercept's posterior is its prior: here a standard t.
fn standard(dof: f64) -> Student {
    let prior = if dof.is_finite() {
        Prior::conjugate(1.0, 0.5 * dof, 0.5 * dof)
    } else {
        Prior::gaussian(1.0).noise_precision(1.0)
    };
    prior.posterior(&Summary::new(0)).unwrap().coefficients()[0].distribution
}

#[test]
fn quantiles_tails_and_densities_are_right() {
    let (table, mut failures) = (expected::student(), Vec::new());
    for &[dof, tail, quantile, log_density] in &table {
        let t = standard(dof);
        for (what, error) in [
            ("quantile", t.quantile(tail).unwrap() / -quantile - 1.0),
            ("lower tail", t.cdf(-quantile) / tail - 1.0),
            ("upper tail", t.cdf(quantile) - (1.0 - tail)),
            ("log density", t.log_density(quantile) / log_density - 1.0),
        ] {
            if !(-1e-10..=1e-10).contains(&error) {
                failures.push(format!(
                    "{what} at {dof} degrees and a tail of {tail:e}: off by {error:.1e}"
                ));
            }
        }
    }
    assert!(failures.is_empty() && table.len() > 100, "{failures:#?}");
}

/// This is why the distribution is our own.
#[test]
fn the_library_misses_that_accuracy_on_a_large_fit() {
    let row = expected::student().into_iter().find(|row| row[..2] == [2e7, 0.025]);
    let [dof, tail, quantile, log_density] = row.unwrap();
    let library = StudentsT::new(0.0, 1.0, dof).unwrap();
    let errors = [library.cdf(-quantile) / tail, library.ln_pdf(quantile) / log_density];
    assert!(errors.iter().all(|ratio| (ratio - 1.0).abs() > 1e-10), "{errors:?}");
}

#[test]
fn one_level_serves_any_degrees_of_freedom() {
    let mut level = Level::new(0.95).unwrap();
    for [dof, _, quantile, _] in expected::student().into_iter().filter(|row| row[1] == 0.025) {
        let t = standard(dof);
        assert_near(level.interval(&t).upper, quantile, 0.0, 1e-10, "the interval");
        assert!(
            level.covers(&t, -quantile * (1.0 - 1e-8))
                && !level.covers(&t, quantile * (1.0 + 1e-8))
        );
        let sd = if dof > 2.0 { (1.0 - 2.0 / dof).powf(-0.5) } else { f64::INFINITY };
        let sd = sd.min(t.interval(0.95).unwrap().upper / 1.959_963_984_540_054);
        assert_near(t.sd(), sd, 0.0, 1e-14, "the standard deviation");
    }
}

#[test]
fn the_cdf_undoes_the_quantile_at_all_degrees_of_freedom() {
    for dof in (0..200).map(|step| 1.1f64.powi(step)) {
        for tail in [0.49, 0.2, 0.05, 0.005, 1e-5, 1e-9] {
            let t = standard(dof);
            assert_near(
                t.cdf(t.quantile(tail).unwrap()),
                tail,
                0.0,
                1e-9,
                &format!("{dof} degrees"),
            );
        }
    }
}

#[test]
fn the_ends_of_the_range_are_numbers() {
    for t in [1.0, 2.5, 500.0, f64::INFINITY].map(standard) {
        assert_eq!(
            [f64::NEG_INFINITY, 0.0, f64::INFINITY].map(|value| t.cdf(value)),
            [0.0, 0.5, 1.0]
        );
        assert_near(t.quantile(0.5).unwrap(), 0.0, 1.0, 1e-15, "the median");
        assert!(t.interval(1.0 - f64::EPSILON).unwrap().upper.is_finite());
        assert!(t.quantile(1e-300).unwrap().is_finite() && t.log_density(1e300) < 0.0);
        for bad in [0.0, 1.0, -0.5, 95.0, f64::NAN] {
            assert!(t.interval(bad).is_err() && t.quantile(bad).is_err());
        }
    }
}
