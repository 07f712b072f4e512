//! Weights that are all alike, zero or extreme.

use blr::{AnyBackend, Prior};

use super::SIZES;
use crate::statistics::answer::{assert_moved, assert_same, assert_same_predictions, predictions};
use crate::statistics::sample::{Random, Sample, every_prior, unitless_priors};

on_any_backend!(
    a_common_factor_of_the_weights_changes_nothing,
    a_row_of_zero_weight_is_absent,
    extreme_weights_change_nothing_or_are_refused,
    a_heavy_level_leaves_the_noise_alone,
);

/// Rounding in the heavy level's column is all that is left of the last level's, and must explain nothing.
fn a_heavy_level_leaves_the_noise_alone(on: &AnyBackend) {
    for (seed, rows) in (0..400).zip([60, 120, 250, 60, 120, 250, 4000].into_iter().cycle()) {
        let mut random = Random::new(!seed);
        let mut weights = [(); 3].map(|()| random.uniform(0.9, 1.1));
        weights[random.below(3)] = 10f64.powf(random.uniform(1.0, 8.0));
        let sample = Sample::new(rows, seed, |row, random| {
            let (level, mut inputs) = (row % 3, vec![0.0; 3]);
            inputs[level] = 1.0;
            (inputs, 10.0 * level as f64 + random.normal() / weights[level].sqrt())
        });
        let precisions = Some((0..rows).map(|row| weights[row % 3]).collect());
        let sample = Sample { precisions, ..sample };
        let expected = sample.edit(|row, _| _ = row.remove(0)).fit(on, &Prior::flat()).noise_sd();
        for summary in [sample.summary(on), sample.summary_row_by_row(on)] {
            let ratio = Prior::auto().posterior(&summary).unwrap().noise_sd() / expected;
            assert!((0.95..1.05).contains(&ratio), "{rows} rows, weights {weights:?}: {ratio}");
        }
    }
}

fn a_common_factor_of_the_weights_changes_nothing(on: &AnyBackend) {
    for sample in SIZES.map(|rows| Sample::with_slopes(rows, &[1.0, 0.0, 0.5], 1)) {
        let rows = sample.len();
        for (prior, weight) in
            unitless_priors().iter().flat_map(|prior| [(prior, 20.0), (prior, 1.0 / rows as f64)])
        {
            let weighted = Sample { precisions: Some(vec![weight; rows]), ..sample.clone() };
            let (found, expected) = (weighted.fit(on, prior), sample.fit(on, prior));
            assert_same(&found, &expected, 1e-10, prior.name());
            let new = found
                .predict_weighted(&sample.inputs[..1], Some(&[weight]))
                .unwrap()
                .get(0)
                .unwrap();
            let found = [new, found.predict_row(&sample.inputs[0]).unwrap()];
            let expected = [expected.predict_row(&sample.inputs[0]).unwrap(); 2];
            assert_same_predictions(&found, &expected, 1e-10, prior.name());
        }
        let shares = Sample { counts: Some(vec![1.0 / rows as f64; rows]), ..sample };
        for prior in unitless_priors() {
            let error = prior.posterior(&shares.summary(on)).unwrap_err();
            assert!(error.to_string().contains("precision weights"), "{error}");
        }
    }
}

fn a_row_of_zero_weight_is_absent(on: &AnyBackend) {
    for rows in SIZES {
        let mut sample = Sample::linear(rows, 3, 1).weighted();
        let present = sample.pick((0..rows).filter(|row| row % 3 == 2));
        for row in (0..rows).filter(|row| row % 3 < 2) {
            let weights = if row % 3 == 0 { &mut sample.precisions } else { &mut sample.counts };
            weights.as_mut().unwrap()[row] = 0.0;
            (sample.inputs[row][0], sample.targets[row]) = (1e30, -1e30);
        }
        for prior in every_prior() {
            for summary in [sample.summary(on), sample.summary_row_by_row(on)] {
                assert_same(
                    &prior.posterior(&summary).unwrap(),
                    &present.fit(on, &prior),
                    1e-10,
                    prior.name(),
                );
            }
        }
    }
}

fn extreme_weights_change_nothing_or_are_refused(on: &AnyBackend) {
    for sample in [30, 700].map(|rows| Sample::with_slopes(rows, &[1.0, 0.0, 2.0], 1).weighted()) {
        for (unit, factor) in [1e-90, 1.0, 1e90]
            .into_iter()
            .flat_map(|unit| [1e-300, 1e-150, 1e-30, 1e30].map(|factor| (unit, factor)))
        {
            let mut moved = sample.edit(|row, y| (row[0], *y) = (row[0] * unit, *y * unit));
            moved.precisions.iter_mut().flatten().for_each(|weight| *weight *= factor);
            for prior in unitless_priors() {
                let (what, mut summary) =
                    (format!("{}, {unit:e}, weights·{factor:e}", prior.name()), moved.empty(on));
                let Ok(posterior) =
                    moved.add_to(&mut summary).and_then(|()| prior.posterior(&summary))
                else {
                    assert!(factor < 1e-100, "{what}");
                    continue;
                };
                let expected = predictions(&sample.fit(on, &prior), &sample);
                for (found, expected) in predictions(&posterior, &moved).iter().zip(&expected) {
                    assert_moved(found, expected, (unit, 0.0), 1e-9, &what);
                }
            }
        }
    }
}
