//! What a posterior says, as plain numbers that can be compared.

use blr::{Matrix, Predictive};

use super::sample::{Posterior, Sample};

#[derive(Clone, Debug)]
pub(super) struct Answer {
    pub mean: Vec<f64>,
    pub scale: Matrix,
    pub noise_sd: f64,
    pub dof: f64,
    pub log_evidence: Option<f64>,
}

impl From<&Posterior> for Answer {
    fn from(posterior: &Posterior) -> Self {
        Self {
            mean: posterior.mean().to_vec(),
            scale: posterior.scale_matrix(),
            noise_sd: posterior.noise_sd(),
            dof: posterior.dof(),
            log_evidence: posterior.log_evidence(),
        }
    }
}

/// Asserts agreement to `tolerance` of the larger of the expected value and `scale`. NaN fails.
#[track_caller]
pub(super) fn assert_near(found: f64, expected: f64, scale: f64, tolerance: f64, what: &str) {
    let error = (found - expected).abs() / expected.abs().max(scale);
    assert!(
        found == expected || error <= tolerance,
        "{what}: found {found:e}, expected {expected:e}, off by {error:.1e}"
    );
}

#[track_caller]
pub(super) fn assert_same(
    found: impl Into<Answer>,
    expected: impl Into<Answer>,
    tolerance: f64,
    what: &str,
) {
    let (found, expected): (Answer, Answer) = (found.into(), expected.into());
    assert_eq!(found.mean.len(), expected.mean.len(), "{what}");
    let sd = |j: usize| expected.scale[(j, j)].sqrt();
    let (means, scales) = (format!("{what}, mean"), format!("{what}, scale matrix"));
    for i in 0..expected.mean.len() {
        assert_near(found.mean[i], expected.mean[i], sd(i), tolerance, &means);
        for j in 0..expected.mean.len() {
            let pair = (found.scale[(i, j)], expected.scale[(i, j)]);
            assert_near(pair.0, pair.1, sd(i) * sd(j), tolerance, &scales);
        }
    }
    assert_near(found.noise_sd, expected.noise_sd, 0.0, tolerance, &format!("{what}, noise"));
    assert_near(found.dof, expected.dof, 0.0, tolerance, &format!("{what}, dof"));
    assert_eq!(found.log_evidence.is_some(), expected.log_evidence.is_some(), "{what}, evidence");
    if let Some((found, expected)) = found.log_evidence.zip(expected.log_evidence) {
        assert_near(found, expected, 1.0, tolerance, &format!("{what}, evidence"));
    }
}

/// Asserts that `found` is `expected` with its target multiplied by `unit` and then moved by `origin`.
/// The means are compared against the observation's scale, so that a large origin hides nothing.
#[track_caller]
pub(super) fn assert_moved(
    found: &Predictive,
    expected: &Predictive,
    (unit, origin): (f64, f64),
    tolerance: f64,
    what: &str,
) {
    let scale = expected.observation().scale();
    let gap = (found.mean() - origin) / unit - expected.mean();
    assert_near(gap, 0.0, scale, tolerance, &format!("{what}, predicted mean"));
    for (part, found, expected) in [
        ("curve", found.curve(), expected.curve()),
        ("observation", found.observation(), expected.observation()),
    ] {
        let what = format!("{what}, {part}");
        assert_near(found.scale() / unit.abs(), expected.scale(), 0.0, tolerance, &what);
        assert_near(found.dof(), expected.dof(), 0.0, tolerance, &what);
    }
}

#[track_caller]
pub(super) fn assert_same_prediction(
    found: &Predictive,
    expected: &Predictive,
    tolerance: f64,
    what: &str,
) {
    assert_moved(found, expected, (1.0, 0.0), tolerance, what);
}

/// Returns the predictions at about twenty of the sample's rows.
pub(super) fn predictions(posterior: &Posterior, sample: &Sample) -> Vec<Predictive> {
    let rows = (0..sample.len()).step_by(1 + sample.len() / 20);
    rows.map(|row| posterior.predict_row(&sample.features(row)).unwrap()).collect()
}

/// Compares what [`predictions`] gives.
#[track_caller]
pub(super) fn assert_same_predictions(
    found: &[Predictive],
    expected: &[Predictive],
    tolerance: f64,
    what: &str,
) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert_same_prediction(found, expected, tolerance, what);
    }
}
