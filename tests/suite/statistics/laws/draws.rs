//! Draws follow the posterior, and a seed fixes them on every backend.

use blr::{AnyBackend, Basis, Matrix, Prior};

use crate::statistics::answer::assert_near;
use crate::statistics::sample::{Random, Sample, dot, every_prior};

on_any_backend!(draws_have_the_moments_of_the_posterior, draws_have_its_heavy_tails);

fn sample() -> Sample {
    Sample::with_slopes(20, &[2.0, 0.0, 1.0], 1)
        .edit(|row, _| (row[0], row[2]) = (row[0] + 4.0, row[2] + row[0]))
}

/// `draws` has a row for each draw. The tolerances are five standard errors of 40,000 draws.
#[track_caller]
fn assert_moments(
    draws: &Matrix,
    mean: &[f64],
    covariance: impl Fn(usize, usize) -> f64,
    what: &str,
) {
    let gaps: Vec<Vec<f64>> =
        (0..mean.len()).map(|j| draws.column(j).iter().map(|x| x - mean[j]).collect()).collect();
    let (count, sd) = (draws.rows() as f64, |j| covariance(j, j).sqrt());
    for i in 0..mean.len() {
        assert_near(gaps[i].iter().sum::<f64>() / count, 0.0, sd(i), 0.025, what);
        for j in 0..=i {
            assert_near(
                dot(&gaps[i], &gaps[j]) / count,
                covariance(i, j),
                sd(i) * sd(j),
                0.04,
                what,
            );
        }
    }
}

fn draws_have_the_moments_of_the_posterior(on: &AnyBackend) {
    let (rows, mut random) =
        ([[4.0, 0.0, 0.0], [9.0, 1.0, -2.0], [8.0, 1.0, -1.0]], Random::new(1));
    for prior in every_prior() {
        let posterior = sample().fit(on, &prior);
        let (draws, covariance) =
            (posterior.sample(&mut random.0, 40_000).unwrap(), posterior.covariance().unwrap());
        let (coefficients, curves) = (draws.coefficients(), draws.curves(&rows).unwrap());
        assert_moments(&coefficients, posterior.mean(), |i, j| covariance[(i, j)], prior.name());

        let (means, per_scale) =
            (posterior.predict_means(&rows).unwrap(), 1.0 / (1.0 - 2.0 / posterior.dof()));
        for (values, joint) in [
            (curves.clone(), posterior.joint_curve_scale(&rows)),
            (
                draws.observations(&rows, None, &mut random.0).unwrap(),
                posterior.joint_observation_scale(&rows),
            ),
        ] {
            let (values, joint) = (values.view().transpose().to_matrix(), joint.unwrap());
            assert_moments(&values, &means, |i, j| per_scale * joint[(i, j)], prior.name());
        }
        let design = [&[1.0][..usize::from(prior.has_intercept())], &rows[1]].concat();
        assert_near(
            curves[(1, 5)],
            dot(&design, &coefficients.row(5)),
            1.0,
            1e-12,
            "one draw is one curve",
        );
    }
}

fn draws_have_its_heavy_tails(on: &AnyBackend) {
    let (posterior, mut random) = (sample().pick(0..5).fit(on, &Prior::flat()), Random::new(1));
    let (rows, precisions) = ([[4.0, 0.0, 0.0]], Some([0.1].as_slice()));
    let drawn = posterior.sample(&mut random.0, 40_000).unwrap().observations(
        &rows,
        precisions,
        &mut random.0,
    );
    let (drawn, t) = (
        drawn.unwrap().row(0),
        posterior.predict_weighted(&rows, precisions).unwrap().get(0).unwrap(),
    );
    assert_eq!(posterior.dof(), 1.0);
    for probability in [0.01, 0.1, 0.5, 0.75, 0.99f64] {
        let quantile = t.observation().quantile(probability).unwrap();
        let below = drawn.iter().filter(|&&value| value < quantile).count() as f64 / 40_000.0;
        assert_near(
            below - probability,
            0.0,
            (probability * (1.0 - probability)).sqrt(),
            0.025,
            "a quantile",
        );
    }
}

#[test]
fn a_seed_gives_the_same_draws_on_every_backend() {
    let levels = Sample::linear(700, 2, 1).edit(|row, _| row[1] = f64::from(row[1] > 0.0));
    let levels = levels.on_basis(Basis::input(0).and(Basis::categories(1, 2).unwrap()));
    for sample in [sample(), Sample::linear(700, 9, 1), levels] {
        for prior in every_prior() {
            let draw = |on| {
                sample
                    .fit(on, &prior)
                    .sample(&mut Random::new(7).0, 9)
                    .unwrap()
                    .coefficients()
                    .into_vec()
            };
            let expected = draw(&AnyBackend::ALL[0]);
            for on in &AnyBackend::ALL[1..] {
                for (found, expected) in draw(on).into_iter().zip(&expected) {
                    assert_near(found, *expected, 1.0, 1e-10, prior.name());
                }
            }
        }
    }
}
