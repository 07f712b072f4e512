//! Leave-one-out in closed form against fitting again without each row.

use blr::{AnyBackend, Basis, Calibration, Level, Normal, Predictive, Prior, Scores, Tuning};

use crate::statistics::answer::{assert_near, assert_same_prediction};
use crate::statistics::exact::Standardized;
use crate::statistics::sample::{Posterior, Sample, for_all};

on_any_backend!(
    fixed_priors_equal_refits,
    ridge_equals_refits_with_its_tuning_held,
    a_row_that_nothing_else_predicts_has_no_prediction,
    scores_and_calibration_summarise_the_predictions,
);

fn left_out(posterior: &Posterior, sample: &Sample) -> Vec<Option<Predictive>> {
    let rows: Vec<Vec<f64>> = (0..sample.len()).map(|row| sample.features(row)).collect();
    posterior
        .leave_one_out(&rows, &sample.targets, sample.weights())
        .unwrap()
        .predictions()
        .to_vec()
}

/// Removes one occurrence of a row.
fn without(sample: &Sample, out: usize) -> Sample {
    let counts = (0..sample.len()).map(|row| sample.weight(row).count - f64::from(row == out));
    Sample { counts: Some(counts.collect()), ..sample.clone() }
}

fn fixed_priors_equal_refits(on: &AnyBackend) {
    for_all(12, (9..25usize, 1..6usize, 0..u64::MAX), |(rows, columns, seed)| {
        let sample = Sample::linear(rows, columns, seed);
        let sample = if seed % 2 == 0 { sample.weighted() } else { sample };
        for prior in [
            Prior::flat(),
            Prior::flat().intercept(false),
            Prior::flat().noise_precision(2.0),
            Prior::gaussian(2.0).noise_precision(3.0),
            Prior::gaussian(2.0),
            Prior::conjugate(Normal::precision(0.5).mean(vec![0.3; columns + 1]), 2.0, 3.0),
        ] {
            let posterior = sample.fit(on, &prior);
            let held = match posterior.tuning() {
                Tuning::Precisions { noise_precision, .. } => {
                    prior.noise_precision(noise_precision)
                }
                _ => prior,
            };
            for (row, found) in left_out(&posterior, &sample).iter().enumerate() {
                let (refit, precision) =
                    (without(&sample, row).fit(on, &held), [sample.weight(row).precision]);
                let expected =
                    refit.predict_weighted(&sample.inputs[row..=row], Some(&precision)).unwrap();
                assert_same_prediction(
                    &found.unwrap(),
                    &expected.get(0).unwrap(),
                    1e-9,
                    held.name(),
                );
            }
        }
    });
}

fn ridge_equals_refits_with_its_tuning_held(on: &AnyBackend) {
    for_all(16, (4..25usize, 1..8usize, 0..u64::MAX), |(rows, columns, seed)| {
        let sample = Sample::linear(rows, columns, seed);
        let sample = if seed % 2 == 0 && rows > columns + 2 {
            Sample { precisions: None, ..sample.weighted() }
        } else {
            sample
        };
        for prior in
            [Prior::ridge(), Prior::ridge().intercept(false), Prior::ridge().noise_precision(2.0)]
        {
            let (posterior, standardized) =
                (sample.fit(on, &prior), Standardized::new(&sample, &[], &prior));
            let Tuning::Shrinkage { shrinkage, .. } = posterior.tuning() else { panic!() };
            for (row, found) in left_out(&posterior, &sample).iter().enumerate() {
                let (refit, x) = (
                    standardized.on_rows(&without(&sample, row)).ridge(shrinkage),
                    &sample.inputs[row],
                );
                let (found, scale) =
                    (found.unwrap().observation(), refit.joint(x, x).sqrt().hypot(refit.noise_sd));
                assert_near(found.mean(), refit.curve(x), scale, 1e-8, "the mean");
                assert_near(found.scale(), scale, 0.0, 1e-8, "the scale");
                assert_near(found.dof(), refit.dof, 0.0, 1e-8, "the degrees of freedom");
            }
        }
    });
}

#[test]
fn a_gross_outlier_is_predicted_from_the_other_rows() {
    for outlier in [1e2, 1e4, 1e6] {
        let mut sample = Sample::linear(30, 2, 1);
        sample.targets[7] = outlier;
        let (on, prior) = (&AnyBackend::default(), &Prior::flat());
        let expected = without(&sample, 7).fit(on, prior).predict_row(&sample.inputs[7]).unwrap();
        let found = left_out(&sample.fit(on, prior), &sample)[7].unwrap();
        // The outlier's square is subtracted from the sum of all the squares.
        assert_same_prediction(&found, &expected, 1e-15 * outlier * outlier, "an outlier");
    }
}

fn a_row_that_nothing_else_predicts_has_no_prediction(on: &AnyBackend) {
    let sample = Sample::new(12, 1, |i, random| {
        (vec![if i == 5 { 2.0 } else { (i % 2) as f64 }], random.normal())
    });
    let sample = sample.on_basis(Basis::categories(0, 3).unwrap());
    let missing = |prior| {
        left_out(&sample.fit(on, &prior), &sample).iter().map(Option::is_none).collect::<Vec<_>>()
    };
    assert_eq!(missing(Prior::flat()), (0..12).map(|row| row == 5).collect::<Vec<_>>());
    assert_eq!(missing(Prior::ridge()), [false; 12]);
}

fn scores_and_calibration_summarise_the_predictions(on: &AnyBackend) {
    let sample = Sample::with_slopes(4000, &[1.0, 0.0, 0.0, 2.0], 1);
    let predictions = left_out(&sample.fit(on, &Prior::ard()), &sample);
    let (mut halves, mut calibration) =
        ([(); 2].map(|()| Scores::new(Level::new(0.9).unwrap())), Calibration::default());
    let mut densities = Vec::new();
    for (row, (prediction, &y)) in predictions.iter().flatten().zip(&sample.targets).enumerate() {
        halves[row % 2].add(prediction, y, 1.0);
        calibration.add(prediction, y, 1.0);
        densities.push(prediction.observation().log_density(y));
    }
    let [mut scores, other] = halves;
    scores.merge(&other);
    let mean = densities.iter().sum::<f64>() / 4000.0;
    let variance = densities.iter().map(|density| (density - mean).powi(2)).sum::<f64>() / 3999.0;
    assert_near(scores.log_density().unwrap(), mean, 0.0, 1e-12, "the log density");
    assert_near(
        scores.log_density_error().unwrap(),
        (variance / 4000.0).sqrt(),
        0.0,
        1e-10,
        "its error",
    );
    assert_eq!(scores.coverage(), calibration.coverage(90));
    for percent in [50, 80, 95] {
        assert_near(
            calibration.coverage(percent).unwrap(),
            percent as f64 / 100.0,
            1.0,
            0.025,
            "coverage",
        );
    }
}
