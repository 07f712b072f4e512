//! A stream's posterior is that of a batch fit of the rows that it remembers.

use blr::{AnyBackend, Basis, Error, Forgetting, Prior, Tuning, Weight, Weights};

use super::{EVERY_MEMORY, forgetting};
use crate::statistics::answer::{Answer, assert_near, assert_same, assert_same_prediction};
use crate::statistics::exact::Standardized;
use crate::statistics::sample::{Online, Random, Sample, every_prior, for_all_samples};

on_any_backend!(
    rows_blocks_and_merges_equal_the_batch,
    a_half_life_equals_faded_counts,
    ridge_under_a_half_life_keeps_the_scales_of_all_rows,
    a_window_equals_a_refit,
    an_outlier_that_left_the_window_leaves_no_trace,
    sorted_shards_merge_in_any_order,
    fading_before_the_first_row_does_nothing,
    a_refused_row_or_block_changes_no_bit,
    models_that_forget_refuse_to_merge,
    the_running_scores_are_those_of_the_predictions,
);

fn learn_block(online: &mut Online, block: &Sample) -> blr::Result<()> {
    match &block.basis {
        Some(basis) => online.learn_rows(&basis.of(&block.inputs), &block.targets, block.weights()),
        None => online.learn_rows(&block.inputs, &block.targets, block.weights()),
    }
}

/// Returns models that learned the sample row by row, in one block, and in a mixture of both.
fn every_way(start: &Online, sample: &Sample, random: &mut Random) -> [Online; 3] {
    let [mut by_rows, mut whole, mut mixed] = [(); 3].map(|()| start.clone());
    for (row, &target) in sample.targets.iter().enumerate() {
        by_rows.learn_weighted(&sample.features(row), target, sample.weight(row)).unwrap();
    }
    learn_block(&mut whole, sample).unwrap();
    let mut row = 0;
    while row < sample.len() {
        sample.step(&mut mixed, row);
        let end = sample.len().min(row + 1 + random.below(sample.len() / 2));
        learn_block(&mut mixed, &sample.pick(row + 1..end)).unwrap();
        row = end;
    }
    [by_rows, whole, mixed]
}

fn rows_blocks_and_merges_equal_the_batch(on: &AnyBackend) {
    for_all_samples(12, |sample, random| {
        for prior in every_prior() {
            let start = sample.online(on, &prior);
            let mut merged = start.clone();
            for shard in random.order(3) {
                let mut part = start.clone();
                learn_block(&mut part, &sample.pick((shard..sample.len()).step_by(3))).unwrap();
                merged.merge(&part).unwrap();
            }
            for online in every_way(&start, sample, random).iter().chain([&merged]) {
                assert_same(
                    &online.posterior().unwrap(),
                    &sample.fit(on, &prior),
                    1e-10,
                    prior.name(),
                );
                assert_eq!(online.rows(), sample.len() as u64);
            }
        }
    });
}

fn faded(sample: &Sample, half_life: f64) -> Sample {
    let age = |row: usize| (sample.len() - 1 - row) as f64;
    let count = |row: usize| sample.weight(row).count * (-age(row) / half_life).exp2();
    Sample { counts: Some((0..sample.len()).map(count).collect()), ..sample.clone() }
}

fn a_half_life_equals_faded_counts(on: &AnyBackend) {
    for_all_samples(12, |sample, random| {
        for half_life in [2.0, 30.0, 1000.0] {
            let mut priors =
                vec![Prior::gaussian(2.0).noise_precision(3.0), Prior::conjugate(0.5, 2.0, 3.0)];
            priors.extend((half_life > 2.0).then(Prior::flat));
            for prior in priors {
                let start = sample.online(on, &prior).half_life(half_life).unwrap();
                let expected = faded(sample, half_life).fit(on, &prior);
                for online in every_way(&start, sample, random) {
                    assert_same(&online.posterior().unwrap(), &expected, 1e-10, prior.name());
                }
            }
        }
    });
}

fn ridge_under_a_half_life_keeps_the_scales_of_all_rows(on: &AnyBackend) {
    let sample = Sample::new(300, 1, |i, random| {
        let (a, b) =
            (random.normal() * 300.0 / (10.0 + i as f64), 0.01 * i as f64 + random.normal());
        (vec![a, b], a + 0.3 * a * b + random.normal())
    });
    let (a, b) = (Basis::input(0), Basis::input(1));
    let crossed = sample.clone().on_basis(a.clone().and(b.clone()).and(a.times(&b).unwrap()));
    let terms = [(0..1, vec![]), (1..2, vec![]), (2..3, vec![0, 1])];
    for (sample, terms) in [(&sample, &[][..]), (&crossed, &terms)] {
        for (prior, half_life) in
            [(Prior::ridge(), 3.0), (Prior::ridge(), 40.0), (Prior::ridge().intercept(false), 40.0)]
        {
            let standardized =
                Standardized::new(sample, terms, &prior).on_rows(&faded(sample, half_life));
            let (start, median) =
                (sample.online(on, &prior).half_life(half_life).unwrap(), standardized.median().0);
            for online in every_way(&start, sample, &mut Random::new(1)) {
                let posterior = online.posterior().unwrap();
                let Tuning::Shrinkage { shrinkage, .. } = posterior.tuning() else { panic!() };
                assert_near(shrinkage, median, 0.0, 1e-3, "λ");
                let found = Answer { log_evidence: None, ..(&posterior).into() };
                assert_same(found, &standardized.ridge(shrinkage), 1e-9, "faded");
            }
        }
    }
}

fn a_window_equals_a_refit(on: &AnyBackend) {
    for_all_samples(12, |sample, random| {
        let window = sample.width + 6 + random.below(sample.len());
        let last = sample.pick(sample.len().saturating_sub(window)..sample.len());
        for prior in every_prior() {
            for online in
                every_way(&sample.online(on, &prior).window(window).unwrap(), sample, random)
            {
                assert_same(
                    &online.posterior().unwrap(),
                    &last.fit(on, &prior),
                    1e-10,
                    prior.name(),
                );
            }
        }
    });
}

fn an_outlier_that_left_the_window_leaves_no_trace(on: &AnyBackend) {
    let fixed =
        [Prior::gaussian(0.1).noise_precision(1.0), Prior::flat(), Prior::conjugate(0.1, 1.0, 1.0)];
    for (window, place) in [(20, 0), (20, 45), (300, 0), (300, 2600)] {
        for outlier in [[1e8, 2e8 + 3.0], [1e8, 0.0], [0.5, 1e8], [0.5, 1e3]] {
            let mut sample =
                Sample::with_slopes(place + window + 30, &[2.0], 1).edit(|_, y| *y += 2.0);
            (sample.inputs[place][0], sample.targets[place]) = outlier.into();
            for prior in fixed.iter().chain(&[Prior::auto()]) {
                let mut online = sample.online(on, prior).window(window).unwrap();
                let what = format!("{}, window {window}, {outlier:?} in row {place}", prior.name());
                for row in 0..sample.len() {
                    let (before, found) = (
                        (row > place + window).then(|| online.posterior()),
                        sample.step(&mut online, row),
                    );
                    let Some(before) = before else { continue };
                    let refit = sample.pick(row - window..row).fit(on, prior);
                    assert_same(&before.unwrap(), &refit, 1e-10, &what);
                    let tolerance = if fixed.contains(prior) { 1e-9 } else { 0.02 };
                    let expected = refit.predict_row(&sample.inputs[row]).unwrap();
                    assert_same_prediction(&found.unwrap(), &expected, tolerance, &what);
                }
            }
        }
    }
}

fn sorted_shards_merge_in_any_order(on: &AnyBackend) {
    for shard in [3, 400] {
        // The second column is constant within each shard, and the third in all but the last.
        let sample = Sample::new(20 * shard, 1, |i, random| {
            let late = if i >= 19 * shard { random.normal() } else { 0.1 };
            let row = vec![1e6 + i as f64, ((i / shard) as f64).sin(), late];
            let target = 1e-3 * i as f64 + row[1] + late + random.normal();
            (row, target)
        });
        for seed in 0..4 {
            let mut merged = sample.empty(on);
            for index in Random::new(seed).order(20) {
                merged.merge(&sample.pick(index * shard..(index + 1) * shard).summary(on)).unwrap();
            }
            for prior in every_prior() {
                for summary in [&merged, &sample.summary_row_by_row(on)] {
                    assert_same(
                        &prior.posterior(summary).unwrap(),
                        &sample.fit(on, &prior),
                        1e-9,
                        prior.name(),
                    );
                }
            }
        }
    }
}

fn fading_before_the_first_row_does_nothing(on: &AnyBackend) {
    let sample = Sample::linear(20, 2, 1);
    let mut summary = sample.empty(on);
    summary.fade(0.5).unwrap();
    assert!(summary == sample.empty(on));
    summary.merge(&sample.summary(on)).unwrap();
    assert_same(
        &Prior::auto().posterior(&summary).unwrap(),
        &sample.fit(on, &Prior::auto()),
        1e-14,
        "auto",
    );
}

fn a_refused_row_or_block_changes_no_bit(on: &AnyBackend) {
    let sample = Sample::linear(600, 3, 1).weighted();
    for (memory, learned) in
        EVERY_MEMORY.into_iter().flat_map(|memory| [0, 1, 100].map(|rows| (memory, rows)))
    {
        let mut online = forgetting(sample.online(on, &Prior::auto()), memory);
        (0..learned).for_each(|row| _ = sample.step(&mut online, row));
        let before = serde_json::to_string(&online).unwrap();
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e200] {
            assert!(online.predict(&[0.0, bad, 0.0]).is_err());
            assert!(online.learn(&[0.0, 0.0, bad], 0.0).is_err());
            assert!(online.predict_then_learn(&[0.0; 3], bad).is_err());
            let weight = Weight { precision: 1.0, count: bad };
            assert!(online.predict_then_learn_weighted(&[0.0; 3], 0.0, weight).is_err());
            for rows in [9, 600] {
                let mut blocks = [(); 4].map(|()| sample.pick(0..rows));
                (blocks[0].inputs[4][1], blocks[1].targets[4]) = (bad, bad);
                blocks[2].precisions.as_mut().unwrap()[4] = bad;
                blocks[3].inputs[4].pop();
                assert!(blocks.iter().all(|block| learn_block(&mut online, block).is_err()));
            }
        }
        assert!(matches!(online.learn(&[0.0; 2], 0.0), Err(Error::WrongLength { .. })));
        assert!(online.learn_rows(&[[0.0; 3]; 2], &[0.0], Weights::NONE).is_err());
        online.learn_weighted(&[0.0; 3], 0.0, Weight { precision: 0.0, count: 1.0 }).unwrap();
        assert_eq!(serde_json::to_string(&online).unwrap(), before);
    }
}

fn models_that_forget_refuse_to_merge(on: &AnyBackend) {
    let plain = Sample::linear(9, 2, 1).online(on, &Prior::auto());
    for memory in [Forgetting::HalfLife(9.0), Forgetting::Window(9)] {
        let mut forgetful = forgetting(plain.clone(), memory);
        assert!(matches!(plain.clone().merge(&forgetful), Err(Error::Incompatible(_))));
        assert!(matches!(forgetful.merge(&plain), Err(Error::Incompatible(_))));
    }
    assert!(Online::new(2, Prior::flat()).merge(&plain).is_err());
    assert!(Online::new(3, Prior::auto()).merge(&plain).is_err());
}

fn the_running_scores_are_those_of_the_predictions(on: &AnyBackend) {
    let sample = Sample::linear(400, 3, 1).weighted();
    let mut online = sample.online(on, &Prior::auto()).level(0.8).unwrap();
    let mut sums = [0.0; 4];
    for (row, &y) in sample.targets.iter().enumerate() {
        let before =
            online.predict_weighted(&sample.inputs[row], sample.weight(row).precision).unwrap();
        let scored = sample.step(&mut online, row);
        let has_two = row >= 2;
        assert_eq!((before.is_some(), scored.is_some()), (has_two, has_two));
        let Some((before, scored)) = before.zip(scored) else { continue };
        let t = scored.observation();
        assert_near(t.mean(), before.mean(), 1.0, 1e-12, "the mean before learning");
        assert_near(t.scale(), before.observation().scale(), 0.0, 1e-12, "its scale");
        let parts = [
            1.0,
            f64::from(t.interval(0.8).unwrap().contains(y)),
            (y - t.mean()).powi(2),
            t.log_density(y),
        ];
        sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += sample.weight(row).count * part);
    }
    let scores = online.scores();
    for (found, sum) in [scores.coverage(), scores.mean_squared_error(), scores.log_density()]
        .iter()
        .zip(&sums[1..])
    {
        assert_near(found.unwrap(), sum / sums[0], 0.0, 1e-12, "a running score");
    }
}
