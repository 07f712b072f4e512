//! No certainty that the rows do not give.

use blr::{AnyBackend, Basis, Error, Prior, Status};

use super::simulations::{assert_all_in, mean_of};
use crate::statistics::answer::assert_near;
use crate::statistics::sample::{Online, Random, Sample};

on_any_backend!(
    a_row_that_breaks_a_relation_gains_the_weak_prior,
    an_idle_input_keeps_an_honest_and_bounded_interval,
    a_stream_has_no_posterior_until_its_target_varies,
    three_rows_have_a_finite_sd,
);

fn sd(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
}

fn a_row_that_breaks_a_relation_gains_the_weak_prior(on: &AnyBackend) {
    for (rows, prior) in [(9, Prior::auto()), (60, Prior::auto()), (60, Prior::flat())] {
        let sample = Sample::linear(rows, 2, 1)
            .edit(|row, _| row.extend([3.0 + row[0] - 2.0 * row[1], 0.0]));
        let posterior = sample.fit(on, &prior);
        let statuses = Vec::from_iter(posterior.coefficients().iter().map(|each| each.status));
        assert_eq!(statuses[2..], [Status::Fitted, Status::Aliased, Status::LeftOut]);
        let [sum, constant] = &posterior.aliases()[..] else { panic!() };
        assert_eq!(
            (sum.feature, sum.parts.len(), constant.feature, constant.parts.len()),
            (2, 2, 3, 0)
        );
        for (found, expected) in
            [sum.constant, sum.parts[0].1, sum.parts[1].1].into_iter().zip([3.0, 1.0, -2.0])
        {
            assert_near(found, expected, 0.0, 1e-12, "the relation");
        }

        let new = [[1.0, 1.0, 2.0, 0.0], [1.0, 1.0, 2.0, 4.0], [1.0, 1.0, 5.0, 0.0]];
        assert_eq!(posterior.broken_aliases(&new).unwrap(), [None, Some(3), Some(2)]);
        let variances = new.map(|row| posterior.predict_row(&row).unwrap().curve().scale().powi(2));
        let weak = 2.5 * sd(sample.targets.iter().copied());
        assert_near(
            variances[1] - variances[0],
            (4.0 * weak).powi(2),
            0.0,
            1e-9,
            "a constant that moves",
        );
        // The prior is on the unit vector along the relation, among the standardised columns.
        let parts = [1.0, 2.0, 1.0]
            .into_iter()
            .zip(0..)
            .map(|(by, j)| by * sd(sample.inputs.iter().map(|row| row[j])));
        let step = 3.0 * weak / parts.map(|part| part * part).sum::<f64>().sqrt();
        // Among few rows the variance of the columns' class is added to that.
        let most = if rows == 9 { f64::INFINITY } else { 1.01 };
        assert!(
            (0.999..most).contains(&((variances[2] - variances[0]) / (step * step))),
            "{variances:?}"
        );
    }
}

fn an_idle_input_keeps_an_honest_and_bounded_interval(on: &AnyBackend) {
    for (half_life, idle) in [(60.0, 600), (60.0, 6000), (12.0, 60), (12.0, 600)] {
        let sample = Sample::new(300 + idle + 1, 1, |row, random| {
            let (mut inputs, flag) =
                (random.normals(8), f64::from(row < 300 && row % 3 == 0 || row == 300 + idle));
            let target = inputs[0] + 12.0 * flag + random.normal();
            inputs.push(flag);
            (inputs, target)
        });
        let mut online = sample.online(on, &Prior::auto()).half_life(half_life).unwrap();
        let last =
            (0..sample.len()).map(|row| sample.step(&mut online, row)).last().unwrap().unwrap();
        assert!(
            last.interval(0.95).unwrap().contains(sample.targets[300 + idle]) && last.sd() < 100.0,
            "{last:?}"
        );
    }
}

fn a_stream_has_no_posterior_until_its_target_varies(on: &AnyBackend) {
    let sample = Sample::linear(40, 1, 1).edit(|_, y| *y = 0.0);
    let mut online = sample.online(on, &Prior::auto());
    assert!((0..40).all(|row| sample.step(&mut online, row).is_none()));
    assert_eq!(online.posterior().unwrap_err(), Error::ConstantTarget);
    online.learn(&[0.0], 1.0).unwrap();
    assert!(online.predict(&[0.0]).unwrap().unwrap().sd() > 0.1);

    let mut batch = Online::new(1, Prior::auto());
    batch.learn_rows(&sample.inputs, &sample.targets, sample.weights()).unwrap();
    assert!(batch.posterior().unwrap().noise_sd() < 1e-50);
}

fn three_rows_have_a_finite_sd(on: &AnyBackend) {
    // The 97.5% points of Student's t over the Gaussian's, until √(ν/(ν − 2)) is smaller.
    for (rows, expected) in [
        (3, 12.706_204_736),
        (4, 4.302_652_730),
        (5, 3.182_446_305),
        (6, 2f64.sqrt() * 1.959_963_985),
    ] {
        let slope =
            Sample::linear(rows, 1, 1).fit(on, &Prior::flat()).coefficients()[1].distribution;
        assert_near(slope.sd() / slope.scale(), expected / 1.959_963_985, 0.0, 1e-9, "sd");
    }
}

#[test]
fn a_new_level_is_one_more_draw_from_those_seen() {
    let coverage = |(levels, each, spread): (usize, usize, f64)| {
        let basis = Basis::input(0).and(Basis::categories(1, levels).unwrap());
        let covered = mean_of(1500, |seed, on| {
            let effects = Random::new(!seed).normals(levels + 1);
            let all = Sample::new(levels * each + 1, seed, |row, random| {
                let (x, level) = (random.normal(), row / each);
                let code = if level == levels { Basis::NEW_LEVEL } else { level as f64 };
                (vec![x, code], x + spread * effects[level] + random.normal())
            });
            let posterior =
                all.pick(0..levels * each).on_basis(basis.clone()).fit(on, &Prior::auto());
            let new =
                posterior.predict_new_levels(&basis, &all.inputs[levels * each..], None).unwrap();
            new.get(0).unwrap().interval(0.95).unwrap().contains(all.targets[levels * each]).into()
        });
        (format!("{levels} levels of {each}, spread {spread}"), covered)
    };
    let cases =
        [(3, 20, 3.0), (5, 10, 1.0), (5, 10, 3.0), (30, 2, 0.5), (30, 2, 3.0), (20, 10, 0.0)];
    assert_all_in("a new level", &cases.map(coverage), 0.92..=0.99);
}

#[test]
fn a_bootstrap_sample_covers_new_rows() {
    let covered = mean_of(150, |seed, on| {
        let (all, mut random) = (Sample::linear(140, 60, seed), Random::new(seed));
        let posterior = all.pick((0..100).map(|_| random.below(100))).fit(on, &Prior::auto());
        let new = posterior.predict(&all.inputs[100..]).unwrap();
        let inside = new
            .iter()
            .zip(&all.targets[100..])
            .filter(|(found, y)| found.interval(0.95).unwrap().contains(**y));
        inside.count() as f64 / 40.0
    });
    assert_all_in("a bootstrap sample", &[("100 × 60".into(), covered)], 0.90..=0.99);
}

#[test]
fn a_stream_predicts_a_new_level_as_a_batch_does() {
    let basis = |levels| Basis::input(0).and(Basis::categories(1, levels).unwrap());
    for (each, prior) in [(3, Prior::auto()), (10, Prior::auto()), (10, Prior::flat())] {
        let effects = Random::new(2).normals(20);
        let sample = Sample::new(20 * each, 1, |row, random| {
            let x = random.normal();
            (vec![x, (row % 20) as f64], x + 3.0 * effects[row % 20] + random.normal())
        });
        let mut online =
            Online::from_summary(sample.on_basis(basis(20)).summary(&AnyBackend::default()), prior);
        let expected = online
            .posterior()
            .unwrap()
            .predict_new_levels(&basis(20), &[[0.5, Basis::NEW_LEVEL]], None)
            .unwrap()
            .get(0)
            .unwrap();
        online.refresh().unwrap();
        // The new level sorts in between the others.
        let features = Vec::from_iter((0..8).map(Some).chain([None]).chain((8..21).map(Some)));
        let mut grown = online.select(&features, Some(basis(21).terms())).unwrap();
        let row = basis(21).row(&[0.5, 7.0]).unwrap();
        let found = grown.predict_then_learn(&row, expected.mean() + 4.0).unwrap().unwrap();
        assert_near(found.mean(), expected.mean(), 1.0, 1e-9, "the mean");
        assert_near(found.sd(), expected.sd(), 0.0, 0.03, "the sd");
        assert_near(
            grown.predict(&row).unwrap().unwrap().mean(),
            expected.mean() + 4.0,
            4.0,
            0.15,
            "once learned",
        );
    }
}

#[test]
fn an_empty_cell_is_as_wide_whatever_the_references_and_the_order_of_terms() {
    for rows in [16, 80] {
        let sample = Sample::new(rows, 1, |row, random| {
            let (x, cell) = (random.normal(), row % 8);
            (vec![x, (cell % 3) as f64, (cell / 3) as f64], x + cell as f64 + random.normal())
        });
        let predict = |references: [usize; 2], is_swapped: bool| {
            let [a, b] = [1, 2]
                .map(|input| Basis::categories_against(input, 3, references[input - 1]).unwrap());
            let (a, b) = if is_swapped { (b, a) } else { (a, b) };
            let basis = Basis::input(0).and(a.clone()).and(b.clone()).and(a.times(&b).unwrap());
            let posterior =
                sample.clone().on_basis(basis.clone()).fit(&AnyBackend::default(), &Prior::auto());
            assert!(posterior.broken_aliases(&basis.of(&[[0.3, 2.0, 2.0]])).unwrap()[0].is_some());
            posterior.predict_row(&basis.row(&[0.3, 2.0, 2.0]).unwrap()).unwrap()
        };
        let expected = predict([0, 0], false);
        assert!(expected.sd() > 5.0, "{expected:?}");
        let found = [predict([2, 2], false), predict([1, 2], true), predict([2, 0], true)];
        crate::statistics::answer::assert_same_predictions(
            &found,
            &[expected; 3],
            1e-9,
            "an empty cell",
        );
    }
}
