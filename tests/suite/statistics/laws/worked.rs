//! Small examples whose answers were worked out at 60 digits.

use blr::{AnyBackend, Basis, Prior, Tuning, evenly_spaced};

use crate::statistics::answer::assert_near;
use crate::statistics::sample::{Posterior, Sample};

on_any_backend!(
    a_wiggly_curve_on_gaussian_bumps,
    a_line_learned_point_by_point,
    a_learned_line_covers_and_meets_least_squares,
    six_rows_under_ridge,
);

#[track_caller]
fn assert_coefficients(posterior: &Posterior, expected: &[(f64, f64)], tolerance: f64) {
    assert_eq!(posterior.mean().len(), expected.len());
    for (found, &(mean, scale)) in posterior.coefficients().iter().zip(expected) {
        assert_near(found.distribution.mean(), mean, scale, tolerance, "a mean");
        assert_near(found.distribution.scale(), scale, 0.0, tolerance, "a scale");
    }
}

fn a_wiggly_curve_on_gaussian_bumps(on: &AnyBackend) {
    let wiggle = |rows| {
        let xs = evenly_spaced(rows, 0.0..0.9);
        Sample::new(rows, 0, |i, _| {
            (vec![xs[i]], (10.0 * xs[i] * xs[i]).cos() + 0.1 * (100.0 * xs[i]).sin())
        })
    };
    let basis = Basis::gaussian(0, &evenly_spaced(10, -0.5..1.0), 0.1).unwrap();
    let posterior =
        wiggle(25).on_basis(basis.clone()).fit(on, &Prior::gaussian(1.0).noise_precision(5.0));
    let coefficients = [
        (0.13394779539, 0.496057489976),
        (1.37882897509e-06, 0.999999999984),
        (0.00144694787996, 0.999985806777),
        (0.103196367326, 0.959359990301),
        (0.629512034724, 0.505709440263),
        (0.53303481045, 0.441200584135),
        (0.453051511318, 0.43452422021),
        (-1.01551668602, 0.439207057567),
        (-0.282579314021, 0.430337587341),
        (0.910901123847, 0.503969104427),
        (-1.07241919455, 0.739473201882),
    ];
    assert_coefficients(&posterior, &coefficients, 1e-9);
    assert_near(posterior.log_evidence().unwrap(), -16.1796348875, 0.0, 1e-9, "the evidence");
    for [x, mean, curve, observation] in [
        [0.0, 0.923858749795, 0.301930968456, 0.539594579025],
        [0.45, -0.549630620124, 0.19760843696, 0.488926471321],
        [0.9, 0.193971131858, 0.31530177044, 0.547188456058],
        [1.2, -0.0100919508061, 0.476284372924, 0.65333513903],
    ] {
        let found = posterior.predict(&basis.of(&[x])).unwrap().get(0).unwrap();
        assert_near(found.mean(), mean, curve, 1e-9, "the mean");
        assert_near(found.curve().sd(), curve, 0.0, 1e-9, "the curve");
        assert_near(found.sd(), observation, 0.0, 1e-9, "an observation");
    }

    let three = wiggle(200).on_basis(Basis::gaussian(0, &[0.1, 0.3, 0.9], 0.2).unwrap());
    let expected = [-1.84006314428, 2.46917959822, 0.809021104187, 2.69097955131];
    for (&found, expected) in three.fit(on, &Prior::flat()).mean().iter().zip(expected) {
        assert_near(found, expected, 0.0, 1e-9, "maximum likelihood");
    }
}

fn line_prior() -> Prior {
    Prior::gaussian(2.0).noise_precision(25.0)
}

fn a_line_learned_point_by_point(on: &AnyBackend) {
    let points = [(0.9, 0.05), (-0.6, -0.8), (0.1, -0.1)];
    let sample = Sample::new(3, 0, |i, _| (vec![points[i].0], points[i].1));
    let mut online = sample.online(on, &line_prior());
    for (rows, coefficients, [evidence, mean, sd]) in [
        (
            0..1,
            [(0.026455026455, 0.485231630719), (0.0238095238095, 0.534522483825)],
            [-0.891976108783, 0.0383597883598, 0.329822783905],
        ),
        (
            1..3,
            [(-0.343205762202, 0.116385025203), (0.517684368953, 0.181964718807)],
            [-2.28829550756, -0.0843635777252, 0.239839765904],
        ),
    ] {
        rows.for_each(|row| _ = sample.step(&mut online, row));
        let (posterior, next) =
            (online.posterior().unwrap(), online.predict(&[0.5]).unwrap().unwrap());
        assert_coefficients(&posterior, &coefficients, 1e-9);
        assert_near(posterior.log_evidence().unwrap(), evidence, 0.0, 1e-9, "the evidence");
        assert_near(next.mean(), mean, 0.0, 1e-9, "the mean");
        assert_near(next.sd(), sd, 0.0, 1e-9, "an observation");
    }
}

fn a_learned_line_covers_and_meets_least_squares(on: &AnyBackend) {
    let sample = Sample::new(10_000, 1, |_, random| {
        let x = random.uniform(-1.0, 1.0);
        (vec![x], -0.3 + 0.5 * x + 0.2 * random.normal())
    });
    let error = |prior: Prior| {
        let means = sample.pick(0..150).fit(on, &prior).predict_means(&sample.inputs).unwrap();
        means.iter().zip(&sample.targets).map(|(mean, y)| (mean - y).powi(2)).sum::<f64>()
    };
    assert_near(error(line_prior()), error(Prior::flat()), 0.0, 1e-3, "the squared error");
    let mut online = sample.online(on, &line_prior());
    (0..sample.len()).for_each(|row| _ = sample.step(&mut online, row));
    assert_near(online.scores().coverage().unwrap(), 0.95, 1.0, 0.007, "coverage");
}

fn six_rows_under_ridge(on: &AnyBackend) {
    let (b, y) = ([2.0, 1.0, 4.0, 3.0, 7.0, 5.0], [1.4, 1.5, 3.6, 3.4, 5.3, 5.5]);
    let posterior =
        Sample::new(6, 0, |i, _| (vec![i as f64 + 1.0, b[i]], y[i])).fit(on, &Prior::ridge());
    let Tuning::Shrinkage { shrinkage, .. } = posterior.tuning() else { panic!() };
    assert_coefficients(
        &posterior,
        &[(0.149970, 0.249923), (0.567151, 0.100090), (0.358637, 0.086680)],
        1e-3,
    );
    let found =
        [shrinkage, posterior.noise_sd(), posterior.dof(), posterior.log_evidence().unwrap()];
    for (found, expected) in found.into_iter().zip([0.112846, 0.265950, 3.09324, -5.94033]) {
        assert_near(found, expected, 0.0, 1e-3, "λ, σ, ν and the evidence");
    }
}
