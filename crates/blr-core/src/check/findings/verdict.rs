//! From the gathered errors to findings.
//!
//! Each test must pass two bars. Its chance under the model must be within its budget, which is split over
//! the axes and degrees that it tries. And its effect must be large enough to matter, after what graver faults
//! would account for.

use super::profile::{DEGREES, Response, Trend};
use super::{Along, Axis, Diagnosis, Finding};
use crate::posterior::{State, Student};

// The budgets add up to 0.07, which leaves room for tests that are only approximate.
const NOISE_BUDGET: f64 = 0.015;
const CURVATURE_BUDGET: f64 = 0.015;
const OUTLIER_BUDGET: f64 = 0.01;
const TAILS_BUDGET: f64 = 0.006;
const DRIFT_BUDGET: f64 = 0.007;
const AUTOCORRELATION_BUDGET: f64 = 0.007;
const SPREAD_BUDGET: f64 = 0.005;
pub(super) const PRIOR_BUDGET: f64 = 0.005;

// How each budget is split over the degrees, from 1 up. The model has fitted the straight lines along its inputs.
const NOISE_DEGREES: [f64; DEGREES] = [0.6, 0.25, 0.1, 0.05, 0.0, 0.0, 0.0, 0.0];
const CURVATURE_DEGREES: [f64; DEGREES] = [0.0, 0.5, 0.2, 0.1, 0.05, 0.05, 0.05, 0.05];
const DRIFT_DEGREES: [f64; DEGREES] = [0.6, 0.25, 0.15, 0.0, 0.0, 0.0, 0.0, 0.0];

// The least effects that are worth a finding.
/// The noise's root mean square departure from its mean, as a share of that mean.
const LEAST_NOISE_CHANGE: f64 = 0.1;
/// A trend's share of the errors' variance.
const LEAST_TREND: f64 = 0.01;
/// One row's share of the errors' variance.
const LEAST_OUTLIER: f64 = 0.002;
/// That of Student-t noise with 16 degrees of freedom.
const LEAST_KURTOSIS: f64 = 3.5;
const LEAST_CORRELATION: f64 = 0.1;
/// A 95% interval then covers 90% or 98%.
const LEAST_SPREAD_RATIO: f64 = 1.2;

/// With fewer independent errors than this, their pattern says nothing.
const LEAST_ERRORS: f64 = 5.0;

/// Returns the chance that a Student-t value is farther from zero than `statistic`.
pub(super) fn two_sided(statistic: f64, dof: f64) -> f64 {
    2.0 * Student { mean: 0.0, scale: 1.0, dof }.cdf(-statistic.abs())
}

pub(super) fn judge(errors: &Diagnosis, model: &State, conflict: Option<Finding>) -> Vec<Finding> {
    let curve_share = errors.curve_shares / errors.rows.max(1.0);
    let judge = Judge {
        errors,
        model,
        independent: errors.rows * if errors.held_out { 1.0 } else { 1.0 - curve_share },
        curve_share,
    };
    let mut findings = match (judge.outliers(1.0), conflict) {
        // One row holds most of the squared error.
        (Some(wild @ Finding::Outliers { largest, .. }), _)
            if largest.powi(2) > errors.rows.max(64.0) && judge.worst_multiple() > 2.0 =>
        {
            vec![wild]
        }
        (_, Some(conflict)) => vec![conflict],
        (outliers, None) if judge.independent < LEAST_ERRORS => outliers.into_iter().collect(),
        _ => judge.patterns(),
    };
    findings.extend(judge.high_leverage());
    findings
}

struct Judge<'a> {
    errors: &'a Diagnosis,
    model: &'a State,
    /// How many errors there are, less what the fit has taken from them.
    independent: f64,
    curve_share: f64,
}

/// The trends of one response along one axis.
struct Evidence {
    /// The least chance of any, over its share of the budget: significant below 1.
    chance: f64,
    statistic: f64,
    /// Totals over the degrees that stand out from the noise.
    share: f64,
    size: f64,
}

impl Judge<'_> {
    fn patterns(&self) -> Vec<Finding> {
        let correlation = self.correlation();
        let curvature = self.curvature(correlation);
        let curved = curvature.as_ref().map_or(0.0, |(_, evidence)| evidence.share);
        let smooth_in_order = curvature
            .as_ref()
            .map_or(0.0, |(index, _)| curved * self.persistence(&self.errors.axes[*index]));
        let drift = self.drift(correlation, smooth_in_order);
        let drifted = drift.unwrap_or(0.0);
        // The polynomials catch only part of a curve with a corner or a step.
        let explained = (1.25 * (smooth_in_order + drifted)).min(1.0);
        let autocorrelation = self.autocorrelation(correlation, explained);

        let mut findings = Vec::new();
        findings.extend(
            curvature
                .map(|(index, _)| Finding::Curvature { along: self.axis(index), share: curved }),
        );
        findings.extend(drift.map(|share| Finding::Drift { share }));
        findings.extend(autocorrelation);
        // The errors say little of the noise while a good part of them is not noise.
        if curved + drifted < 0.3 {
            findings.extend(self.noise_findings(
                curved + drifted,
                correlation.max(0.0),
                findings.is_empty(),
            ));
        }
        findings
    }

    fn noise_findings(&self, not_noise: f64, correlation: f64, alone: bool) -> Vec<Finding> {
        let varying = self.varying_noise(not_noise, correlation);
        let mut findings = Vec::new();
        if let Some((index, fifths)) = varying {
            let [least, most] =
                [f64::min, f64::max].map(|pick| fifths.into_iter().fold(fifths[0], pick));
            let ratio = most / least.max(1e-6 * most);
            findings.push(Finding::VaryingNoise { along: self.axis(index), ratio });
            // Such noise has heavy tails of its own, and its noisiest rows are well beyond their fifth's mean.
            let typical = (fifths.iter().map(|size| size * size).sum::<f64>() / 5.0).sqrt();
            findings.extend(self.outliers((most / typical).powi(2).max(1.5)));
        } else {
            findings.extend(self.outliers(1.0).or_else(|| self.heavy_tails(1.0 + 2.0 * not_noise)));
        }
        if alone && findings.is_empty() {
            findings.extend(self.wrong_spread());
        }
        findings
    }

    fn axis(&self, index: usize) -> Axis {
        if index + 1 == self.errors.axes.len() { Axis::Prediction } else { Axis::Input(index) }
    }

    /// Returns the share of the errors' variance that may be the curve's own error, which new rows have in common.
    fn shared(&self) -> f64 {
        if self.errors.held_out { 4.0 * self.curve_share } else { 0.0 }
    }

    /// Returns the correlation of neighbouring rows' positions along an axis: near 1 if they are sorted by it.
    fn persistence(&self, along: &Along) -> f64 {
        if along.moves == 0.0 {
            return 0.0;
        }
        (1.0 - along.moves / (2.0 * self.errors.rows * along.profile.position_variance()))
            .clamp(0.0, 1.0)
    }

    fn correlation(&self) -> f64 {
        let (mean, variance) = self.errors.order.moments(Response::Error);
        (self.errors.lagged / self.errors.rows - mean * mean) / variance
    }

    /// Weighs trends whose variance is raised by a lag-one correlation of `serial(their share)`.
    fn weigh(
        &self,
        trends: [Trend; DEGREES],
        budgets: [f64; DEGREES],
        serial: impl Fn(f64) -> f64,
    ) -> Evidence {
        let degrees = (self.errors.rows / 4.0).max(2.0) as usize;
        let tried = || trends.iter().zip(budgets).take(degrees).filter(|(_, budget)| *budget > 0.0);
        let clear = || tried().map(|(trend, _)| trend).filter(|trend| trend.statistic > 2.0);
        let share = clear().map(|trend| trend.share).sum::<f64>().min(1.0);
        let serial = serial(share).clamp(0.0, 0.999);
        let discount = ((1.0 - serial) / (1.0 + serial)).sqrt();
        let dof = (self.independent - 3.0).max(1.0);
        let chances =
            tried().map(|(trend, budget)| two_sided(discount * trend.statistic, dof) / budget);
        Evidence {
            chance: chances.fold(f64::INFINITY, f64::min),
            statistic: clear().map(|trend| trend.statistic.powi(2)).sum::<f64>().sqrt(),
            share,
            size: clear().map(|trend| trend.size.powi(2)).sum::<f64>().sqrt(),
        }
    }

    /// Returns the axis with the clearest evidence among those where it is significant and `matters`.
    fn clearest(
        &self,
        budget: f64,
        evidence: impl Fn(&Along) -> Evidence,
        matters: impl Fn(&Evidence) -> bool,
    ) -> Option<(usize, Evidence)> {
        let inputs = self.errors.axes.len() - 1;
        // With one input the prediction says nothing new; with many to a row it follows the errors.
        let with_prediction = inputs > 1 && self.curve_share < 0.2;
        let budget_of = |index: usize| match (with_prediction, index < inputs) {
            (true, true) => 0.75 * budget / inputs as f64,
            (true, false) => 0.25 * budget,
            (false, true) => budget / inputs as f64,
            (false, false) => 0.0,
        };
        // An input is the more useful answer where the prediction merely stands in for it.
        let clarity = |(index, evidence): &(usize, Evidence)| {
            evidence.statistic * if *index < inputs { 1.0 } else { 0.8 }
        };
        (self.errors.axes.iter().map(evidence).enumerate())
            .filter(|(index, evidence)| evidence.chance < budget_of(*index) && matters(evidence))
            .max_by(|a, b| clarity(a).total_cmp(&clarity(b)))
    }

    fn curvature(&self, correlation: f64) -> Option<(usize, Evidence)> {
        let evidence = |along: &Along| {
            let persistence = self.persistence(along);
            let serial =
                |share| persistence * remaining(correlation, persistence * share, self.errors.rows);
            self.weigh(along.profile.trends(Response::Error), CURVATURE_DEGREES, serial)
        };
        self.clearest(CURVATURE_BUDGET, evidence, |found| found.share > LEAST_TREND + self.shared())
    }

    fn drift(&self, correlation: f64, explained: f64) -> Option<f64> {
        let serial = |share| remaining(correlation, share, self.errors.rows);
        let found = self.weigh(self.errors.order.trends(Response::Error), DRIFT_DEGREES, serial);
        let sorted =
            self.errors.axes.iter().map(|along| self.persistence(along)).fold(0.0, f64::max);
        let least = LEAST_TREND + 1.5 * explained + sorted * self.shared();
        (found.chance < DRIFT_BUDGET && found.share > least).then_some(found.share)
    }

    fn autocorrelation(&self, correlation: f64, explained: f64) -> Option<Finding> {
        let left = correlation - explained;
        let chance = 0.5 * two_sided(left * self.errors.rows.sqrt(), f64::INFINITY);
        (chance < AUTOCORRELATION_BUDGET && left > LEAST_CORRELATION + self.shared())
            .then_some(Finding::Autocorrelation { correlation })
    }

    fn varying_noise(&self, not_noise: f64, correlation: f64) -> Option<(usize, [f64; 5])> {
        let evidence = |along: &Along| {
            let serial = self.persistence(along) * correlation * correlation;
            self.weigh(along.profile.trends(Response::Size), NOISE_DEGREES, |_| serial)
        };
        let mean = self.errors.order.moments(Response::Size).0;
        let least = (LEAST_NOISE_CHANGE + not_noise + self.shared()) * mean;
        let (index, _) = self.clearest(NOISE_BUDGET, evidence, |found| found.size > least)?;
        Some((index, self.errors.axes[index].profile.fifths()))
    }

    /// Returns the root mean square of the errors but the worst.
    fn other_errors(&self) -> f64 {
        let worst = self.errors.worst.first().map_or(0.0, |row| row.rank);
        ((self.errors.powers[1] - worst * worst).max(0.0) / (self.errors.rows - 1.0).max(1.0))
            .sqrt()
    }

    fn worst_multiple(&self) -> f64 {
        self.errors.worst.first().map_or(0.0, |row| row.rank / self.other_errors())
    }

    /// Finds rows that are too far out even for noise `multiple` times the predicted one. A robust fit has
    /// already dealt with them.
    fn outliers(&self, multiple: f64) -> Option<Finding> {
        let (rows, multiple) = (self.errors.rows, multiple * self.other_errors().max(1.0));
        let outlying = self.errors.worst.iter().take_while(|row| {
            let distance = row.distance / multiple;
            two_sided(distance, row.dof) * rows < OUTLIER_BUDGET
                && distance.powi(2) > LEAST_OUTLIER * rows
        });
        let labels: Vec<u64> = outlying.map(|row| row.label).collect();
        (self.model.adjustment.tails.is_none() && !labels.is_empty()).then(|| Finding::Outliers {
            labels,
            largest: self.errors.worst[0].distance.min(f64::MAX),
        })
    }

    /// Tests the kurtosis over `mixing`, by the normal approximation of Anscombe and Glynn.
    fn heavy_tails(&self, mixing: f64) -> Option<Finding> {
        let [mean, second, third, fourth] = self.errors.powers.map(|sum| sum / self.errors.rows);
        let central = fourth - 4.0 * mean * third + 6.0 * mean * mean * second - 3.0 * mean.powi(4);
        let kurtosis = central / (second - mean * mean).powi(2);
        let n = self.independent;
        let variance =
            24.0 * n * (n - 2.0) * (n - 3.0) / ((n + 1.0).powi(2) * (n + 3.0) * (n + 5.0));
        let standard = (kurtosis / mixing - 3.0 * (n - 1.0) / (n + 1.0)) / variance.sqrt();
        let skew = 6.0 * (n * n - 5.0 * n + 2.0) / ((n + 7.0) * (n + 9.0))
            * (6.0 * (n + 3.0) * (n + 5.0) / (n * (n - 2.0) * (n - 3.0))).sqrt();
        let shape = 6.0 + 8.0 / skew * (2.0 / skew + (1.0 + 4.0 / (skew * skew)).sqrt());
        let root = ((1.0 - 2.0 / shape) / (1.0 + standard * (2.0 / (shape - 4.0)).sqrt())).cbrt();
        let statistic = (1.0 - 2.0 / (9.0 * shape) - root) / (2.0 / (9.0 * shape)).sqrt();
        let significant =
            n >= 20.0 && standard > 0.0 && 0.5 * two_sided(statistic, f64::INFINITY) < TAILS_BUDGET;
        (significant && kurtosis / mixing > LEAST_KURTOSIS && self.model.adjustment.tails.is_none())
            .then_some(Finding::HeavyTails { kurtosis })
    }

    /// Tests the mean square, whose cube root is nearly normal.
    fn wrong_spread(&self) -> Option<Finding> {
        let (square, dof) = (self.errors.powers[1] / self.errors.rows, self.model.curve_unit().1);
        // Errors at rounding level say nothing of the noise, nor do those of a model that could fit any target.
        let narrow = square > 1.0 && self.curve_share < 0.5;
        let wide = square < 1.0 && dof.is_infinite() && self.curve_share < 0.2;
        let [own, learned] = [self.independent, dof].map(|dof| 2.0 / (9.0 * dof));
        let root = square.cbrt();
        let statistic =
            ((1.0 - learned) * root - (1.0 - own)) / (own + learned * root * root).sqrt();
        let matters = square.ln().abs() > 2.0 * LEAST_SPREAD_RATIO.ln() + self.shared();
        ((narrow || wide) && matters && two_sided(statistic, f64::INFINITY) < SPREAD_BUDGET)
            .then(|| Finding::WrongSpread { ratio: square.sqrt() })
    }

    /// Leverage is a fact about the inputs, with no chance to it. The end rows of a basis have much of it by
    /// design, so a row counts only if it also lies far out along an input, or has nearly all.
    fn high_leverage(&self) -> Option<Finding> {
        let rows = self.errors.rows;
        let mut extreme = self.errors.most_leverage.iter().filter(|row| {
            let far = row.distance.powi(2) > (0.5 * rows).max(12.0);
            (far && row.rank > 3.0 * self.curve_share)
                || (row.rank > 0.99 && self.curve_share < 0.15)
        });
        let first = extreme.next()?;
        let labels = [first].into_iter().chain(extreme).map(|row| row.label).collect();
        Some(Finding::HighLeverage { labels, largest: first.rank })
    }
}

/// Returns the errors' lag-one correlation once a smooth trend with that `share` of their variance is removed.
/// What is within chance of zero is taken for zero, or it would rob every test of power.
fn remaining(correlation: f64, share: f64, rows: f64) -> f64 {
    let left = (correlation - share) / (1.0 - share).max(1e-3);
    if left * rows.sqrt() > 1.5 { left } else { 0.0 }
}
