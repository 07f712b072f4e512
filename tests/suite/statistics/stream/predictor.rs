//! The per-row predictions against those of the exact posterior.

use blr::{AnyBackend, Basis, Forgetting, Normal, Predictive, Prior, Weight};

use super::forgetting;
use crate::statistics::answer::assert_same_prediction;
use crate::statistics::sample::{Online, Random, Sample, for_all_samples};

on_any_backend!(
    a_fixed_prior_predicts_exactly,
    nothing_is_allocated_between_refreshes,
    a_bandit_chooses_alike_in_any_unit_of_reward,
);

fn exact_prediction(online: &Online, sample: &Sample, row: usize) -> Option<Predictive> {
    let (posterior, precision) = (online.posterior().ok()?, [sample.weight(row).precision]);
    posterior.predict_weighted(&vec![sample.features(row)], Some(&precision)).unwrap().get(0)
}

fn a_fixed_prior_predicts_exactly(on: &AnyBackend) {
    let priors =
        [Prior::gaussian(0.5).noise_precision(2.0), Prior::conjugate(0.5, 2.0, 3.0), Prior::flat()];
    for_all_samples(8, |sample, _| {
        for (prior, memory) in priors
            .iter()
            .flat_map(|prior| [(prior, Forgetting::Never), (prior, Forgetting::Window(130))])
        {
            let mut online = forgetting(sample.online(on, prior), memory);
            for row in 0..sample.len() {
                let expected =
                    (row < 40 || row % 7 == 0).then(|| exact_prediction(&online, sample, row));
                let (found, what) =
                    (sample.step(&mut online, row), format!("{prior:?}, {memory:?}, row {row}"));
                let Some(expected) = expected else { continue };
                assert_eq!(found.is_some(), expected.is_some(), "{what}");
                // The first few rows with their repeats are an exact fit, whose spread is only rounding.
                let noisy = expected.filter(|expected| expected.noise().scale() > 1e-12);
                if let Some((found, expected)) = found.zip(noisy) {
                    assert_same_prediction(&found, &expected, 1e-9, &what);
                }
            }
        }
    });
}

/// Returns how the predictor falls short of its tolerances after row 512 of a stationary stream, if it does.
fn shortfall(
    on: &AnyBackend,
    sample: &Sample,
    prior: &Prior,
    memory: Forgetting,
) -> Option<String> {
    let mut online = forgetting(sample.online(on, prior), memory);
    let (mut density, mut coverage, mut close) = (0.0, 0.0, 0.0);
    let share = 1.0 / (sample.len() - 512) as f64;
    (0..512).for_each(|row| _ = sample.step(&mut online, row));
    for (row, &y) in sample.targets.iter().enumerate().skip(512) {
        let exact = exact_prediction(&online, sample, row).unwrap().observation();
        let found = sample.step(&mut online, row).unwrap().observation();
        let [inside, exact_inside] =
            [found, exact].map(|t| f64::from(t.interval(0.95).unwrap().contains(y)));
        density += share * (exact.log_density(y) - found.log_density(y));
        coverage += share * (exact_inside - inside);
        let gaps = [found.mean() - exact.mean(), found.scale() - exact.scale()]
            .map(|gap| gap.abs() / exact.scale());
        close += share * f64::from(gaps[0] <= 0.05 && gaps[1] <= 0.02);
    }
    let long = memory == Forgetting::Never
        || matches!(memory, Forgetting::HalfLife(rows) if rows >= 500.0);
    let holds = density <= 0.005 && coverage.abs() <= 0.01 && (close >= 0.99 || !long);
    (!holds).then(|| format!("{memory:?}: log density {density:.4} lower, coverage {coverage:.4} lower, {close:.3} close"))
}

const MEMORIES: [Forgetting; 11] = [
    Forgetting::Never,
    Forgetting::HalfLife(2.0),
    Forgetting::HalfLife(5.0),
    Forgetting::HalfLife(20.0),
    Forgetting::HalfLife(70.0),
    Forgetting::HalfLife(200.0),
    Forgetting::HalfLife(500.0),
    Forgetting::HalfLife(5000.0),
    Forgetting::Window(20),
    Forgetting::Window(100),
    Forgetting::Window(400),
];

/// Tries each memory on streams with a strong, a weak and no signal. The backends take turns.
#[track_caller]
fn assert_within_tolerances(prior: &Prior, columns: usize, rows: usize, memories: &[Forgetting]) {
    let (mut failures, mut backends) = (Vec::new(), AnyBackend::ALL.iter().cycle());
    for (seed, &memory) in memories.iter().enumerate() {
        for signal in [3.0, 0.3, 0.0] {
            let slopes = vec![signal / (columns as f64).sqrt(); columns];
            let (sample, on) =
                (Sample::with_slopes(rows, &slopes, seed as u64), backends.next().unwrap());
            let failure = shortfall(on, &sample, prior, memory);
            failures.extend(
                failure.map(|failure| format!("{columns} columns, signal {signal}, {failure}")),
            );
        }
        backends.next();
    }
    assert!(failures.is_empty(), "{prior:?}: {failures:#?}");
}

#[test]
fn auto_keeps_its_tolerances_on_narrow_streams() {
    assert_within_tolerances(&Prior::auto(), 1, 2500, &MEMORIES);
}

#[test]
fn auto_keeps_its_tolerances_on_ten_columns() {
    assert_within_tolerances(&Prior::auto(), 10, 2500, &MEMORIES);
}

#[test]
fn auto_keeps_its_tolerances_on_wide_streams() {
    assert_within_tolerances(&Prior::auto(), 40, 1500, &[MEMORIES[0], MEMORIES[4], MEMORIES[6]]);
}

fn other_priors() -> [Prior; 5] {
    let fixed = Prior::gaussian(20.0).noise_precision(1.0);
    [
        Prior::ard(),
        Prior::gaussian(Normal::tuned()),
        fixed,
        Prior::conjugate(5.0, 2.0, 2.0),
        Prior::flat(),
    ]
}

#[test]
fn the_other_priors_keep_their_tolerances() {
    for prior in other_priors() {
        assert_within_tolerances(
            &prior,
            5,
            2000,
            &[MEMORIES[0], MEMORIES[4], MEMORIES[6], MEMORIES[9]],
        );
    }
}

#[test]
#[ignore = "long: cargo xtask soak"]
fn long_and_wide_streams_keep_the_tolerances() {
    assert_within_tolerances(&Prior::auto(), 3, 10_000, &MEMORIES);
    assert_within_tolerances(&Prior::auto(), 40, 2500, &MEMORIES);
    assert_within_tolerances(&Prior::auto(), 128, 2000, &[MEMORIES[0], MEMORIES[5], MEMORIES[6]]);
    for prior in other_priors() {
        assert_within_tolerances(&prior, 10, 4000, &MEMORIES[3..]);
    }
}

fn nothing_is_allocated_between_refreshes(on: &AnyBackend) {
    let plain = Sample::linear(6000, 10, 1);
    let crossed = Basis::raw_polynomial(0, 2).unwrap().and(Basis::input(1));
    for sample in [plain.clone().on_basis(crossed), plain] {
        let rows: Vec<Vec<f64>> = (0..sample.len()).map(|row| sample.features(row)).collect();
        for memory in [Forgetting::Never, Forgetting::HalfLife(500.0), Forgetting::Window(1000)] {
            for prior in [Prior::auto(), Prior::gaussian(1.0).noise_precision(1.0)] {
                let (mut online, mut summary) =
                    (forgetting(sample.online(on, &prior), memory), sample.empty(on));
                let mut allocating = 0;
                for (index, (row, &y)) in rows.iter().zip(&sample.targets).enumerate() {
                    let counted = allocation_counter::measure(|| {
                        online.predict_then_learn(row, y).unwrap();
                        summary.add_weighted_row(row, y, Weight::ONE).unwrap();
                    });
                    allocating += usize::from(index >= 2000 && counted.count_total > 0);
                }
                assert!(
                    allocating <= 4000 / 64,
                    "{memory:?}, {}: {allocating} rows allocate",
                    prior.name()
                );
            }
        }
    }
}

fn a_bandit_chooses_alike_in_any_unit_of_reward(on: &AnyBackend) {
    let choices = |unit: f64, origin: f64| {
        let (mut world, mut dice) = (Random::new(1), Random::new(2));
        let mut arms = vec![Online::new(2, Prior::auto()).with_backend(*on); 3];
        let mut play = |round: usize| {
            let context = [[world.normal(), world.normal()]];
            let mut draw = |arm: &Online| {
                arm.posterior().unwrap().sample(&mut dice.0, 1).unwrap().curves(&context).unwrap()
                    [(0, 0)]
            };
            let arm = if round < 6 {
                round % 3
            } else {
                let draws: Vec<f64> = arms.iter().map(&mut draw).collect();
                (0..3).max_by(|&a, &b| draws[a].total_cmp(&draws[b])).unwrap()
            };
            let reward =
                (arm as f64 - 1.0) * context[0][0] + 0.3 * context[0][1] + 0.5 * world.normal();
            arms[arm].learn(&context[0], reward * unit + origin).unwrap();
            arm
        };
        (0..300).map(&mut play).collect::<Vec<_>>()
    };
    let expected = choices(1.0, 0.0);
    assert_eq!(choices(1.0, 100.0), expected);
    assert_eq!(choices(0.001, 0.0), expected);
}
