//! Each fault is found, and clean rows seldom get a finding.

use blr::{AnyBackend, Axis, Diagnosis, Finding, Prior, Weights};

use super::{clean, fanning, heavy, line};
use crate::statistics::sample::{Random, Sample};

fn findings(sample: &Sample, prior: &Prior) -> Vec<Finding> {
    let summary = sample.summary(&AnyBackend::default());
    let (posterior, mut diagnosis) = (prior.posterior(&summary).unwrap(), Diagnosis::new(&summary));
    let left_out = posterior.leave_one_out(&sample.inputs, &sample.targets, Weights::NONE).unwrap();
    diagnosis.add_left_out(&sample.inputs, &sample.targets, &left_out, None).unwrap();
    diagnosis.findings(prior, &posterior)
}

#[test]
fn clean_rows_get_a_finding_less_than_one_time_in_ten() {
    for (rows, columns) in [(10, 1), (20, 3), (50, 1), (30, 20), (200, 10), (2000, 3)] {
        for prior in [Prior::auto(), Prior::flat()] {
            let alarms = (0..500)
                .filter(|&seed| !findings(&Sample::linear(rows, columns, seed), &prior).is_empty())
                .count();
            println!("{rows} × {columns}, {}: findings in {alarms} of 500", prior.name());
            assert!(alarms <= 50);
        }
    }
}

/// Expects the first finding to be `expected` for at least 90 of 100 seeds.
#[track_caller]
fn assert_found(prior: &Prior, sample: impl Fn(u64) -> Sample, expected: fn(&Finding) -> bool) {
    let found =
        (0..100).filter(|&seed| findings(&sample(seed), prior).first().is_some_and(expected));
    let found = found.count();
    assert!(found >= 90, "{found} of 100, such as {:?}", findings(&sample(0), prior));
}

#[test]
fn varying_noise_is_found() {
    assert_found(
        &Prior::auto(),
        |seed| line(500, seed, fanning),
        |found| matches!(found, Finding::VaryingNoise { along: Axis::Input(0), ratio } if *ratio > 3.0),
    );
}

#[test]
fn a_wild_target_and_heavy_tails_are_found() {
    let wild = |seed| {
        let mut sample = line(50, seed, clean);
        sample.targets[9] = -999.0;
        sample
    };
    assert_found(
        &Prior::auto(),
        wild,
        |found| matches!(found, Finding::Outliers { labels, .. } if labels == &[9]),
    );
    assert_found(
        &Prior::auto(),
        |seed| line(500, seed, heavy),
        |found| matches!(found, Finding::Outliers { .. } | Finding::HeavyTails { .. }),
    );
}

#[test]
fn curvature_is_found_along_its_input() {
    assert_found(
        &Prior::auto(),
        |seed| Sample::linear(200, 3, seed).edit(|row, y| *y += 0.5 * row[1] * row[1]),
        |found| matches!(found, Finding::Curvature { along: Axis::Input(1), .. }),
    );
}

#[test]
fn drift_and_autocorrelation_are_told_apart() {
    let drifting = |seed| {
        let mut sample = line(300, seed, clean);
        (0..).zip(&mut sample.targets).for_each(|(row, y)| *y += f64::from(row) / 150.0);
        sample
    };
    assert_found(&Prior::auto(), drifting, |found| matches!(found, Finding::Drift { .. }));
    let lingering = |seed| {
        let mut noise = 0.0;
        Sample::new(300, seed, |_, random| {
            let x = random.normal();
            noise = 0.5 * noise + random.normal();
            (vec![x], x + noise)
        })
    };
    assert_found(&Prior::auto(), lingering, |found| {
        matches!(found, Finding::Autocorrelation { .. })
    });
}

#[test]
fn a_remote_row_is_found() {
    let remote = |seed| {
        let mut sample = line(50, seed, clean);
        (sample.inputs[4][0], sample.targets[4]) = (200.0, 401.0);
        sample
    };
    assert_found(
        &Prior::auto(),
        remote,
        |found| matches!(found, Finding::HighLeverage { labels, .. } if labels == &[4]),
    );
}

#[test]
fn a_wrong_prior_and_a_wrong_noise_level_are_found() {
    let sample = |seed| line(100, seed, clean);
    let tight =
        Prior::gaussian(blr::Normal::precision(100.0).mean([1.0, -1.0])).noise_precision(1.0);
    assert_found(&tight, sample, |found| {
        matches!(found, Finding::PriorConflict { coefficient: 1, .. })
    });
    assert_found(
        &Prior::auto().noise_precision(0.25),
        sample,
        |found| matches!(found, Finding::WrongSpread { ratio } if *ratio < 0.7),
    );
}

#[test]
fn a_mistyped_input_is_named_under_a_prior_that_shrinks() {
    let mistyped = |seed| {
        let mut sample = line(200, seed, clean);
        sample.inputs[4][0] = 9999.0;
        sample
    };
    for prior in [Prior::auto(), Prior::ridge()] {
        assert_found(
            &prior,
            mistyped,
            |found| matches!(found, Finding::HighLeverage { labels, .. } if labels == &[4]),
        );
    }
}

#[test]
fn a_prior_that_swells_the_noise_is_found_on_few_rows_and_a_true_one_is_not() {
    let prior = Prior::gaussian(1.0);
    let conflicts = |rows: usize, shift: f64| {
        let has_conflict = |&seed: &u64| {
            let [level, slope] = Random::new(!seed).normals(2)[..] else { unreachable!() };
            let sample = Sample::new(rows, seed, |_, random| {
                let x = random.normal();
                (vec![x], shift + level + slope * x + 3.0 * random.normal())
            });
            prior.conflict(&sample.fit(&AnyBackend::default(), &prior)).is_some()
        };
        (0..500).filter(has_conflict).count()
    };
    for rows in [6, 20, 200] {
        let (wrong, right) = (conflicts(rows, 80.0), conflicts(rows, 0.0));
        assert!(wrong == 500 && right <= 8, "{rows} rows: {wrong} and {right} of 500");
    }
}
