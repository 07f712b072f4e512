//! Saved state goes on bit for bit, and damaged state never gives a panic or a NaN.

use std::panic::{AssertUnwindSafe, catch_unwind};

use blr::{AnyBackend, Basis, Matrix, Normal, Prior};
use serde_json::{Value, json};

use super::{EVERY_MEMORY, forgetting};
use crate::statistics::sample::{Online, Sample, Summary, every_prior};

on_any_backend!(saved_and_resumed_equals_never_stopped, summaries_and_priors_come_back_equal);

fn curved(rows: usize) -> Sample {
    let basis = Basis::raw_polynomial(0, 2).unwrap().and(Basis::input(1));
    Sample::linear(rows, 2, 1).weighted().on_basis(basis)
}

fn saved_and_resumed_equals_never_stopped(on: &AnyBackend) {
    for (sample, memory) in EVERY_MEMORY
        .into_iter()
        .flat_map(|memory| [(Sample::linear(300, 3, 1), memory), (curved(300), memory)])
    {
        for prior in every_prior() {
            let mut steady = forgetting(sample.online(on, &prior), memory).level(0.9).unwrap();
            let mut resumed = steady.clone();
            for row in 0..sample.len() {
                if row < 8 || row % 13 == 0 {
                    let text = serde_json::to_string(&resumed).unwrap();
                    resumed = serde_json::from_str::<Online>(&text).unwrap().with_backend(*on);
                }
                assert_eq!(
                    sample.step(&mut resumed, row),
                    sample.step(&mut steady, row),
                    "{prior:?}, {memory:?}, row {row}"
                );
            }
            assert!(resumed == steady, "{prior:?}, {memory:?}");
        }
    }
}

fn summaries_and_priors_come_back_equal(on: &AnyBackend) {
    let mut faded = curved(30).summary(on);
    faded.fade(0.3).unwrap();
    let tiny = Sample::linear(9, 2, 1).edit(|row, _| row[0] *= 1e-90).summary(on);
    for summary in
        [curved(9).empty(on), curved(1).summary(on), curved(900).summary(on), faded, tiny]
    {
        let text = serde_json::to_string(&summary).unwrap();
        assert!(serde_json::from_str::<Summary>(&text).unwrap() == summary);
    }
    let covariance = Matrix::from_fn(2, 2, |i, j| if i == j { 1.0 } else { 0.3 });
    let stated = [
        Prior::gaussian(Normal::covariance(covariance).mean([0.1, 0.2])),
        Prior::conjugate(Normal::variances([0.1, 0.2]), 1.0, 2.0),
        curved(30).fit(on, &Prior::auto()).to_prior().unwrap(),
    ];
    for prior in every_prior().into_iter().chain(stated) {
        assert_eq!(
            serde_json::from_str::<Prior>(&serde_json::to_string(&prior).unwrap()).unwrap(),
            prior
        );
    }
}

/// Returns the pointer to each value within `value`, but for the middles of long lists.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => {
            let ends = items.iter().enumerate().filter(|(i, _)| *i < 5 || i + 2 >= items.len());
            ends.map(|(index, value)| (index.to_string(), value)).collect()
        }
        _ => Vec::new(),
    };
    let within =
        children.into_iter().flat_map(|(key, child)| pointers(child, &format!("{at}/{key}")));
    within.chain([at.to_owned()]).collect()
}

fn damages(value: &Value) -> Vec<Value> {
    match value {
        Value::Array(items) if !items.is_empty() => {
            vec![
                json!([]),
                json!(items[1..]),
                json!([&items[..], &items[..1]].concat()),
                json!(null),
            ]
        }
        Value::Number(number) if number.is_u64() => {
            vec![json!(0), json!(7), json!(1u64 << 40), json!(u64::MAX), json!(-1)]
        }
        Value::Number(_) => vec![json!(0.0), json!(-1.0), json!(1e300), json!(1e-300), json!(null)],
        Value::Bool(value) => vec![json!(!value)],
        _ => vec![json!(null), json!("text")],
    }
}

/// Uses a model in every way. It may refuse, but whatever it gives must be a number.
fn exercise(mut online: Online, sample: &Sample) {
    let is_number = |prediction: &blr::Predictive| {
        let t = prediction.observation();
        assert!(t.mean().is_finite() && t.scale() >= 0.0 && t.dof() > 0.0, "{t:?}");
    };
    for row in 0..12 {
        if let Ok(Some(prediction)) = online.predict_then_learn(&sample.features(row), 1.0) {
            is_number(&prediction);
        }
    }
    if let Ok(posterior) = online.posterior() {
        assert!(posterior.coefficients().iter().all(|each| each.distribution.scale() >= 0.0));
        posterior.predict_row(&sample.features(0)).iter().for_each(is_number);
    }
    assert!(online.scores().log_density().is_none_or(|density| !density.is_nan()));
}

#[test]
fn damaged_state_is_refused_or_harmless() {
    let (sample, mut failures, mut refused) = (curved(100), Vec::new(), 0);
    let stated = Prior::conjugate(
        Normal::covariance(Matrix::from_fn(4, 4, |i, j| f64::from(i == j))),
        1.0,
        1.0,
    );
    for (prior, memory) in
        [Prior::auto(), stated].iter().flat_map(|prior| EVERY_MEMORY.map(|memory| (prior, memory)))
    {
        let mut online = forgetting(sample.online(&AnyBackend::default(), prior), memory);
        (0..sample.len()).for_each(|row| _ = sample.step(&mut online, row));
        online.predict(&sample.features(0)).unwrap();
        let whole = serde_json::to_value(&online).unwrap();
        for pointer in pointers(&whole, "") {
            for damage in damages(whole.pointer(&pointer).unwrap()) {
                let mut damaged = whole.clone();
                *damaged.pointer_mut(&pointer).unwrap() = damage.clone();
                let load =
                    || serde_json::from_value(damaged).map(|online| exercise(online, &sample));
                match catch_unwind(AssertUnwindSafe(load)) {
                    Ok(outcome) => refused += usize::from(outcome.is_err()),
                    Err(_) => {
                        failures.push(format!("{}, {memory:?}: {pointer} = {damage}", prior.name()))
                    }
                }
            }
        }
    }
    assert!(failures.is_empty() && refused > 500, "{refused} refused; {failures:#?}");
}
