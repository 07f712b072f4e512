//! Awkward units, dependent columns and exact fits, at sizes on every path of the summary.

use blr::{AnyBackend, Basis, Error, Prior, Status, Tuning};

use super::SIZES;
use crate::statistics::answer::{
    assert_moved, assert_near, assert_same, assert_same_predictions, predictions,
};
use crate::statistics::sample::{Random, Sample, dot, unitless_priors};

on_any_backend!(
    predictions_move_with_the_target,
    the_unit_and_origin_of_a_column_change_no_prediction,
    a_column_of_ones_acts_as_the_intercept,
    the_spread_is_least_at_the_centre_of_the_data,
    more_columns_than_rows_are_fitted,
    twins_share_their_effect,
    all_the_levels_of_a_category_fit_beside_the_intercept,
    a_constant_column_changes_nothing,
    an_exact_fit_gives_the_exact_curve,
    ard_can_prune_every_column_and_bring_one_back,
    no_features_give_the_mean,
    a_model_with_no_coefficients_predicts_zero,
    extreme_values_give_the_right_answer_or_an_error,
);

/// Rounds to multiples of 2⁻²⁰, to which 2e9 can be added exactly.
fn on_grid(sample: &Sample) -> Sample {
    let round = |value: &mut f64| *value = (*value * 1_048_576.0).round() / 1_048_576.0;
    sample.edit(|row, target| row.iter_mut().chain([target]).for_each(round))
}

fn predictions_move_with_the_target(on: &AnyBackend) {
    for sample in SIZES.map(|rows| on_grid(&Sample::with_slopes(rows, &[1.0, 0.0, -2.0], 1))) {
        for prior in unitless_priors() {
            let expected = predictions(&sample.fit(on, &prior), &sample);
            // A mean near 1e9 is itself rounded by 1e-7.
            for (unit, origin, tolerance) in
                [(1e6, 0.0, 1e-10), (1e-6, 0.0, 1e-10), (1.0, 1e9, 3e-7)]
            {
                let moved = sample.edit(|_, y| *y = *y * unit + origin);
                for (found, expected) in
                    predictions(&moved.fit(on, &prior), &moved).iter().zip(&expected)
                {
                    assert_moved(found, expected, (unit, origin), tolerance, prior.name());
                }
            }
        }
    }
}

fn the_unit_and_origin_of_a_column_change_no_prediction(on: &AnyBackend) {
    let plain = Basis::input(0).and(Basis::input(1));
    let crossed = plain.clone().and(Basis::input(0).times(&Basis::input(1)).unwrap());
    let cubic = Basis::raw_polynomial(0, 3).unwrap().and(Basis::input(1));
    for (rows, basis) in
        SIZES.into_iter().flat_map(|rows| [&plain, &crossed, &cubic].map(|basis| (rows, basis)))
    {
        let sample = Sample::linear(rows, 2, 1).edit(|x, y| *y += x[0] * x[1] + x[0] * x[0]);
        let sample = on_grid(&sample).on_basis(basis.clone());
        for prior in unitless_priors() {
            let expected = predictions(&sample.fit(on, &prior), &sample);
            for (unit, origin, anchor) in [
                (1e9, 0.0, false),
                (1e-9, 0.0, false),
                (1.0, 30.0, false),
                (1.0, 1.7e9, true),
                (1_048_576.0, 1.7e9, true),
            ] {
                let mut moved = sample.edit(|row, _| row[0] = row[0] * unit + origin);
                if anchor {
                    moved.basis = Some(basis.clone().anchored(&moved.inputs[3]).unwrap());
                }
                let what =
                    format!("{}, {rows} × {}, x·{unit} + {origin}", prior.name(), sample.width);
                let found = predictions(&moved.fit(on, &prior), &moved);
                assert_same_predictions(&found, &expected, 1e-8, &what);
            }
        }
    }
}

fn a_column_of_ones_acts_as_the_intercept(on: &AnyBackend) {
    for sample in SIZES.map(|rows| Sample::linear(rows, 2, 1).edit(|_, y| *y += 10.0)) {
        let with_ones = sample.edit(|row, _| row.insert(0, 1.0));
        let flat = sample.fit(on, &Prior::flat());
        assert_same(&with_ones.fit(on, &Prior::flat().intercept(false)), &flat, 1e-10, "flat");
        for prior in [Prior::auto(), Prior::ridge(), Prior::ard()] {
            let ones = with_ones.fit(on, &prior.intercept(false)).coefficients()[0];
            assert_eq!(ones.status, Status::Fitted);
            assert!(
                ones.distribution.interval(0.5).unwrap().contains(flat.intercept()),
                "{ones:?}"
            );
        }
    }
}

fn the_spread_is_least_at_the_centre_of_the_data(on: &AnyBackend) {
    for rows in SIZES {
        let sample = Sample::new(rows, 1, |i, random| {
            let x = 80.0 + 20.0 * i as f64 / (rows - 1) as f64;
            (vec![x], 0.5 * x + random.normal())
        });
        for posterior in unitless_priors().map(|prior| sample.fit(on, &prior)) {
            let spread = |x: f64| posterior.predict_row(&[x]).unwrap().curve().scale();
            assert!(spread(90.0) < spread(89.99).min(spread(90.01)));
            assert_near(
                spread(90.0),
                posterior.noise_sd() / (rows as f64).sqrt(),
                0.0,
                1e-12,
                "σ/√n",
            );
        }
    }
}

fn more_columns_than_rows_are_fitted(on: &AnyBackend) {
    for (rows, columns) in [(2, 4), (10, 20), (270, 300)] {
        let slopes = vec![(columns as f64).powf(-0.5); columns];
        let sample = Sample::with_slopes(rows + 200, &slopes, 1);
        let (seen, unseen) = (sample.pick(0..rows), sample.pick(rows..sample.len()));
        for posterior in
            [Prior::auto(), Prior::ridge(), Prior::ard()].map(|prior| seen.fit(on, &prior))
        {
            let predicted = posterior.predict(&unseen.inputs).unwrap();
            let inside = predicted.iter().zip(&unseen.targets);
            let inside = inside.filter(|(p, y)| p.interval(0.95).unwrap().contains(**y)).count();
            assert!(inside >= 170 && posterior.noise_sd() > 0.1, "{rows} rows: {inside} of 200");
        }
        let flat = Prior::flat().posterior(&seen.summary(on)).unwrap_err();
        assert!(matches!(flat, Error::TooFewRows { .. }) && flat.to_string().contains("`auto`"));
    }
}

#[track_caller]
fn assert_aliased(sample: &Sample, on: &AnyBackend, feature: usize, others: &[usize]) {
    let without = sample.edit(|row, _| _ = row.remove(feature));
    let expected = predictions(&without.fit(on, &Prior::flat()), &without);
    for summary in [sample.summary(on), sample.summary_row_by_row(on)] {
        let posterior = Prior::flat().posterior(&summary).unwrap();
        let [alias] = &posterior.aliases()[..] else { panic!("{:?}", posterior.aliases()) };
        assert_eq!((alias.feature, posterior.slopes()[feature]), (feature, 0.0));
        assert_eq!(Vec::from_iter(alias.parts.iter().map(|part| part.0)), others);
        assert_same_predictions(&predictions(&posterior, sample), &expected, 1e-9, "aliased");
    }
}

fn twins_share_their_effect(on: &AnyBackend) {
    for (rows, unit) in SIZES.into_iter().flat_map(|rows| [(rows, 1.0), (rows, 1e9)]) {
        for size in [1.0, 1e9] {
            let single = Sample::with_slopes(rows, &[3.0, 1.0], 1).edit(|row, _| row[0] *= size);
            let twins = single.edit(|row, _| row.push(unit * row[0]));
            let (posterior, flat) =
                (twins.fit(on, &Prior::ridge()), single.fit(on, &Prior::flat()));
            let (first, second) = (posterior.slopes()[0], unit * posterior.slopes()[2]);
            assert_near(first, second, 0.0, 1e-9, "twins");
            assert_near(first + second, flat.slopes()[0], 0.0, 0.02, "their sum");
            let ard = twins.fit(on, &Prior::ard());
            assert_near(
                ard.slopes()[0] + unit * ard.slopes()[2],
                flat.slopes()[0],
                0.0,
                0.02,
                "ard",
            );
            assert_aliased(&twins, on, 2, &[0]);
        }
    }
}

fn all_the_levels_of_a_category_fit_beside_the_intercept(on: &AnyBackend) {
    for rows in SIZES {
        let sample = Sample::new(rows, 1, |i, random| {
            let (x, level) = (random.normal(), i % 3);
            let row = [x].into_iter().chain((0..3).map(|j| f64::from(j == level))).collect();
            (row, x + 5.0 * level as f64 + random.normal())
        });
        let reduced = sample.edit(|row, _| row.truncate(3));
        let expected = predictions(&reduced.fit(on, &Prior::flat()), &reduced);
        for prior in [Prior::auto(), Prior::ridge(), Prior::ard()] {
            let found = predictions(&sample.fit(on, &prior), &sample);
            assert_same_predictions(&found, &expected, 0.5, prior.name());
        }
        assert_aliased(&sample, on, 3, &[1, 2]);
    }
}

fn a_constant_column_changes_nothing(on: &AnyBackend) {
    for sample in SIZES.map(|rows| Sample::with_slopes(rows, &[1.0, 0.0], 1)) {
        for sample in [sample.clone().weighted(), sample] {
            let padded = sample.edit(|row, _| row.insert(1, 0.1));
            for prior in [Prior::auto(), Prior::ridge(), Prior::ard()] {
                let (found, expected) = (padded.fit(on, &prior), sample.fit(on, &prior));
                let pair = (predictions(&found, &padded), predictions(&expected, &sample));
                assert_same_predictions(&pair.0, &pair.1, 1e-10, prior.name());
                let evidence = [&found, &expected].map(|fit| fit.log_evidence().unwrap_or(0.0));
                assert_near(evidence[0], evidence[1], 1.0, 1e-10, "evidence");
                assert_eq!(
                    (found.slopes()[1], found.coefficients()[2].status),
                    (0.0, Status::LeftOut)
                );
            }
            assert_aliased(&padded, on, 1, &[]);
        }
    }
}

fn an_exact_fit_gives_the_exact_curve(on: &AnyBackend) {
    for rows in [6, 30, 700, 9000] {
        let sample = Sample::linear(rows, 3, 1);
        let multiples = sample
            .edit(|row, y| (*y, *row) = (5.0 * row[0], vec![row[0], 0.3 * row[0], -7.0 * row[0]]));
        for (what, sample) in [
            ("a constant", sample.edit(|_, y| *y = 0.1)),
            ("zero", sample.edit(|_, y| *y = 0.0)),
            ("a plane", sample.edit(|row, y| *y = 3.0 + dot(row, &[0.1, -2.0, 0.7]))),
            ("one column", sample.edit(|row, y| *y = 0.3 * row[1])),
            ("multiples", multiples),
        ] {
            for prior in unitless_priors() {
                for summary in [sample.summary(on), sample.summary_row_by_row(on)] {
                    let posterior = prior.posterior(&summary).unwrap();
                    let what = format!("{what} on {rows} rows under {}", prior.name());
                    for (found, &y) in
                        posterior.predict(&sample.inputs).unwrap().iter().zip(&sample.targets)
                    {
                        assert_near(found.mean(), y, 1.0, 1e-12, &what);
                        let scale = found.observation().scale();
                        assert!(scale > 0.0 && scale < 1e-12, "{what}: a scale of {scale:e}");
                    }
                    assert_eq!(posterior.log_evidence(), None, "{what}");
                }
            }
        }
    }
}

fn ard_can_prune_every_column_and_bring_one_back(on: &AnyBackend) {
    for rows in SIZES {
        // Each row comes with its mirror image, so that no column is correlated with the target.
        let half = Sample::with_slopes(rows, &[0.0; 4], 1);
        let mut summary = half.summary(on);
        half.edit(|row, _| row.iter_mut().for_each(|x| *x = -*x)).add_to(&mut summary).unwrap();
        let posterior = Prior::ard().posterior(&summary).unwrap();
        assert_eq!(posterior.tuning(), Tuning::Relevance { kept: 0 });
        assert_eq!(
            (posterior.slopes(), posterior.covariance().unwrap().rows()),
            ([0.0; 4].as_slice(), 5)
        );
        let mean =
            half.pick((0..rows).chain(0..rows)).edit(|row, _| row.clear()).fit(on, &Prior::flat());
        let pair = (posterior.predict_row(&[9.0; 4]).unwrap(), mean.predict_row(&[]).unwrap());
        assert_same_predictions(&[pair.0], &[pair.1], 1e-10, "the mean");

        Sample::with_slopes(4 * rows, &[0.0, 0.0, 3.0, 0.0], 2).add_to(&mut summary).unwrap();
        assert_eq!(
            Prior::ard().posterior(&summary).unwrap().coefficients()[3].status,
            Status::Fitted
        );
    }
}

fn no_features_give_the_mean(on: &AnyBackend) {
    for sample in [2, 30, 700, 9000].map(|rows| Sample::linear(rows, 0, 1)) {
        let count = sample.len() as f64;
        let mean = sample.targets.iter().sum::<f64>() / count;
        let variance =
            sample.targets.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / (count - 1.0);
        for prior in unitless_priors() {
            let found = sample
                .fit(on, &prior)
                .predict(&sample.inputs)
                .unwrap()
                .get(1)
                .unwrap()
                .observation();
            assert_near(found.mean(), mean, 1.0, 1e-13, prior.name());
            assert_near(
                found.scale().powi(2),
                variance * (1.0 + 1.0 / count),
                0.0,
                1e-12,
                prior.name(),
            );
            assert_eq!(found.dof(), count - 1.0);
        }
    }
}

fn extreme_values_give_the_right_answer_or_an_error(on: &AnyBackend) {
    let units = [1e-300, 1e-170, 1e-150, 1e-90, 1.0, 1e90, 1e150, 1e300];
    for sample in [30, 700, 4000].map(|rows| Sample::with_slopes(rows, &[1.0, 0.0, 2.0], 1)) {
        let expected = unitless_priors().map(|prior| predictions(&sample.fit(on, &prior), &sample));
        for (x_unit, y_unit) in units.into_iter().flat_map(|x| units.map(|y| (x, y))) {
            let moved = sample.edit(|row, y| (row[0], *y) = (row[0] * x_unit, *y * y_unit));
            let (mut block, mut single) = (moved.empty(on), moved.empty(on));
            let mut rows = moved.inputs.iter().zip(&moved.targets);
            let by_rows = rows.try_for_each(|(row, &y)| single.add_row(row, y)).map(|()| single);
            for summary in [moved.add_to(&mut block).map(|()| block), by_rows] {
                for (prior, expected) in unitless_priors().iter().zip(&expected) {
                    let what = format!(
                        "{} on {} rows, x·{x_unit:e}, y·{y_unit:e}",
                        prior.name(),
                        moved.len()
                    );
                    let Ok(posterior) =
                        summary.clone().and_then(|summary| prior.posterior(&summary))
                    else {
                        assert!(
                            [x_unit, y_unit].iter().any(|unit| unit.log10().abs() > 100.0),
                            "{what}"
                        );
                        continue;
                    };
                    for (found, expected) in predictions(&posterior, &moved).iter().zip(expected) {
                        assert_moved(found, expected, (y_unit, 0.0), 1e-9, &what);
                    }
                    let scale = posterior.coefficients()[1].distribution.scale();
                    assert!(scale.is_normal(), "{what}: the slope's scale is {scale}");
                }
            }
        }
    }
}

fn a_model_with_no_coefficients_predicts_zero(on: &AnyBackend) {
    let sample = Sample::linear(9, 0, 1);
    let variance = dot(&sample.targets, &sample.targets) / 9.0;
    for prior in unitless_priors().map(|prior| prior.intercept(false)) {
        let (posterior, rows) = (sample.fit(on, &prior), &sample.inputs);
        let found = posterior.predict(rows).unwrap().get(0).unwrap().observation();
        assert_near(found.scale().powi(2), variance, 0.0, 1e-14, "the noise alone");
        assert_eq!(posterior.joint_curve_scale(rows).unwrap().into_vec(), [0.0; 81]);
        let draws = posterior.sample(&mut Random::new(1).0, 2).unwrap();
        assert_eq!(draws.curves(rows).unwrap().into_vec(), [0.0; 18]);
    }
    let none = sample.fit(on, &Prior::auto());
    assert_eq!(
        none.sample(&mut Random::new(1).0, 0).unwrap().curves(&sample.inputs).unwrap().columns(),
        0
    );
    assert!(none.predict(&sample.inputs[..0]).unwrap().is_empty());
    assert_eq!(none.joint_observation_scale(&sample.inputs[..0]).unwrap().rows(), 0);
}
