//! The tests on a model's studentized residuals, and which of their findings are reported.
//!
//! | Finding | Test | Statistic |
//! |---|---|---|
//! | Curvature | Ramsey's RESET (1969), along each input too | t of each orthogonal polynomial in the residuals |
//! | Drift | The same along the order of the rows | The same |
//! | Varying noise | Glejser (1969) | The same in the absolute residuals |
//! | Autocorrelation | Box and Pierce (1970) at lag one, one-sided | √n·r₁, where Durbin and Watson's d ≈ 2(1 − r₁) |
//! | Outliers | Bonferroni's (Cook and Weisberg, 1982) | The largest externally studentized residuals |
//! | Heavy tails | Anscombe and Glynn (1983) | The kurtosis b₂ |
//! | Wrong spread | The variance ratio | F, the mean squared studentized residual |
//! | High leverage | None: a rule on hat values (Velleman and Welsch, 1981) | hᵢ > 3p/n |
//! | Prior conflict | See [`conflict`](super::conflict) | The studentized residual of a prior's row |
//!
//! A finding must be significant at its level α, which a weighted Bonferroni correction splits over the axes
//! and degrees that are tried. And its effect size must matter, net of what graver faults account for.

use super::p_value::{self, two_sided};
use super::profile::{DEGREES, Response, Trend};
use super::{Along, Axis, Diagnosis, Finding};
use crate::posterior::State;

// The levels add up to 0.07, which keeps the family-wise error rate under 0.1 though some tests are approximate.
const GLEJSER_ALPHA: f64 = 0.015;
const RESET_ALPHA: f64 = 0.015;
const OUTLIER_ALPHA: f64 = 0.01;
const KURTOSIS_ALPHA: f64 = 0.006;
const DRIFT_ALPHA: f64 = 0.007;
const AUTOCORRELATION_ALPHA: f64 = 0.007;
const VARIANCE_RATIO_ALPHA: f64 = 0.005;
pub(super) const PRIOR_ALPHA: f64 = 0.005;

// The Bonferroni weights of the degrees, from 1 up. The model has fitted the straight lines along its inputs.
const GLEJSER_WEIGHTS: [f64; DEGREES] = [0.6, 0.25, 0.1, 0.05, 0.0, 0.0, 0.0, 0.0];
const RESET_WEIGHTS: [f64; DEGREES] = [0.0, 0.5, 0.2, 0.1, 0.05, 0.05, 0.05, 0.05];
const DRIFT_WEIGHTS: [f64; DEGREES] = [0.6, 0.25, 0.15, 0.0, 0.0, 0.0, 0.0, 0.0];

// The least effect sizes that are worth a finding.
/// The coefficient of variation of the noise's standard deviation.
const LEAST_NOISE_VARIATION: f64 = 0.1;
/// A trend's share of the residual variance.
const LEAST_R_SQUARED: f64 = 0.01;
/// One row's share of the residual variance.
const LEAST_OUTLIER_SHARE: f64 = 0.002;
/// That of Student-t noise with 16 degrees of freedom.
const LEAST_KURTOSIS: f64 = 3.5;
const LEAST_AUTOCORRELATION: f64 = 0.1;
/// A 95% interval then covers 90% or 98%.
const LEAST_SD_RATIO: f64 = 1.2;

/// With fewer residual degrees of freedom, a pattern says nothing.
const LEAST_DOF: f64 = 5.0;
/// Below this, Anscombe and Glynn's approximation is poor.
const LEAST_KURTOSIS_DOF: f64 = 20.0;
/// Once trends make up this share of the residual variance, the residuals say little of the noise.
const MOST_LACK_OF_FIT: f64 = 0.3;

pub(super) fn judge(
    residuals: &Diagnosis,
    model: &State,
    conflict: Option<Finding>,
) -> Vec<Finding> {
    let (n, mean_leverage) = (residuals.rows, residuals.leverages / residuals.rows.max(1.0));
    let dof = n * if residuals.held_out { 1.0 } else { 1.0 - mean_leverage };
    let tests = Tests { residuals, model, n, dof, mean_leverage };
    let mut findings = match (tests.bonferroni_outliers(1.0), conflict) {
        // One row holds most of the sum of squares, and masks every other test.
        (Some(wild @ Finding::Outliers { largest, .. }), _)
            if largest.powi(2) > n.max(64.0) && tests.worst() / tests.rms_without_worst() > 2.0 =>
        {
            vec![wild]
        }
        (_, Some(conflict)) => vec![conflict],
        (outliers, None) if dof < LEAST_DOF => outliers.into_iter().collect(),
        _ => tests.of_the_curve_then_the_noise(),
    };
    if let Some(Finding::HighLeverage { labels, largest }) = tests.hat_values() {
        // A robust fit does not help with an outlier whose inputs are the cause.
        findings.retain(|found| {
            !matches!(found, Finding::Outliers { labels: own, .. } if own.iter().all(|row| labels.contains(row)))
        });
        // A row that alone sets a slope may be the cause of all else.
        let place = if largest > 0.9 { 0 } else { findings.len() };
        findings.insert(place, Finding::HighLeverage { labels, largest });
    }
    findings
}

struct Tests<'a> {
    residuals: &'a Diagnosis,
    model: &'a State,
    n: f64,
    /// The residual degrees of freedom: n − edf, or n for held-out rows.
    dof: f64,
    /// edf/n, or for held-out rows the curve's mean share of the predictive variance.
    mean_leverage: f64,
}

/// The polynomial trends of one response along one axis, tested together.
struct TrendTest {
    /// The least p-value of any degree, over that degree's Bonferroni weight.
    adjusted_p: f64,
    /// √Σt². This and the two below are over the degrees whose t is above 2.
    statistic: f64,
    r_squared: f64,
    rms: f64,
}

impl Tests<'_> {
    fn of_the_curve_then_the_noise(&self) -> Vec<Finding> {
        let r1 = self.lag_one_autocorrelation();
        let curvature = self.reset(r1);
        let curved = curvature.as_ref().map_or(0.0, |(_, test)| test.r_squared);
        // Along a sorted input, a missed curve is also smooth in the order of the rows.
        let curved_in_order = curvature
            .as_ref()
            .map_or(0.0, |(index, _)| curved * self.sortedness(&self.residuals.axes[*index]));
        let drift = self.drift(r1, curved_in_order);
        let drifted = drift.unwrap_or(0.0);
        // The polynomials catch only part of a curve with a corner or a step.
        let explained = (1.25 * (curved_in_order + drifted)).min(1.0);

        let of_the_curve = [
            curvature.map(|(at, _)| Finding::Curvature { along: self.axis(at), share: curved }),
            drift.map(|share| Finding::Drift { share }),
            self.box_pierce(r1, explained),
        ];
        let mut findings: Vec<_> = of_the_curve.into_iter().flatten().collect();
        if curved + drifted < MOST_LACK_OF_FIT {
            findings.extend(self.of_the_noise(curved + drifted, r1.max(0.0)).into_iter().flatten());
            if findings.is_empty() {
                findings.extend(self.variance_ratio());
            }
        }
        findings
    }

    fn of_the_noise(&self, lack_of_fit: f64, r1: f64) -> [Option<Finding>; 2] {
        let Some(index) = self.glejser(lack_of_fit, r1) else {
            let heavy_tails = || self.anscombe_glynn(1.0 + 2.0 * lack_of_fit);
            return [self.bonferroni_outliers(1.0).or_else(heavy_tails), None];
        };
        let fifths = self.residuals.axes[index].profile.fifths();
        let [least, most] =
            [f64::min, f64::max].map(|pick| fifths.into_iter().fold(fifths[0], pick));
        let ratio = most / least.max(1e-6 * most);
        // Such noise has heavy tails of its own, and its noisiest rows are well beyond their fifth's mean.
        let typical = (fifths.iter().map(|size| size * size).sum::<f64>() / 5.0).sqrt();
        let outliers = self.bonferroni_outliers((most / typical).powi(2).max(1.5));
        [Some(Finding::VaryingNoise { along: self.axis(index), ratio }), outliers]
    }

    fn axis(&self, index: usize) -> Axis {
        if index + 1 == self.residuals.axes.len() { Axis::Prediction } else { Axis::Input(index) }
    }

    /// Returns the share of the residual variance that may be estimation error, which new rows have in common.
    fn estimation_error(&self) -> f64 {
        if self.residuals.held_out { 4.0 * self.mean_leverage } else { 0.0 }
    }

    /// Returns the lag-one autocorrelation of an axis, as 1 − ½·von Neumann's ratio: near 1 if it is sorted.
    fn sortedness(&self, along: &Along) -> f64 {
        if along.squared_differences == 0.0 {
            return 0.0;
        }
        let ratio = along.squared_differences / (self.n * along.profile.position_variance());
        (1.0 - 0.5 * ratio).clamp(0.0, 1.0)
    }

    /// Returns r₁.
    fn lag_one_autocorrelation(&self) -> f64 {
        let (mean, variance) = self.residuals.order.moments(Response::Residual);
        (self.residuals.lagged / self.n - mean * mean) / variance
    }

    /// Returns r₁ once a smooth trend with that R² is removed. What is within chance of zero is taken for
    /// zero, or it would rob every test of power.
    fn detrended(&self, r1: f64, r_squared: f64) -> f64 {
        let left = (r1 - r_squared) / (1.0 - r_squared).max(1e-3);
        if left * self.n.sqrt() > 1.5 { left } else { 0.0 }
    }

    /// Tests each degree by its t. Under an AR(1) correlation ρ = `rho(R²)`, a smooth trend's variance is
    /// inflated by (1 + ρ)/(1 − ρ) (Bartlett, 1935).
    fn trend_test(
        &self,
        trends: [Trend; DEGREES],
        weights: [f64; DEGREES],
        rho: impl Fn(f64) -> f64,
    ) -> TrendTest {
        let degrees = (self.n / 4.0).max(2.0) as usize;
        let tried = || trends.iter().zip(weights).take(degrees).filter(|(_, weight)| *weight > 0.0);
        let clear = || tried().map(|(trend, _)| trend).filter(|trend| trend.t > 2.0);
        let r_squared = clear().map(|trend| trend.r_squared).sum::<f64>().min(1.0);
        let rho = rho(r_squared).clamp(0.0, 0.999);
        let (deflation, dof) = (((1.0 - rho) / (1.0 + rho)).sqrt(), (self.dof - 3.0).max(1.0));
        let adjusted = tried().map(|(trend, weight)| two_sided(deflation * trend.t, dof) / weight);
        TrendTest {
            adjusted_p: adjusted.fold(f64::INFINITY, f64::min),
            statistic: clear().map(|trend| trend.t.powi(2)).sum::<f64>().sqrt(),
            r_squared,
            rms: clear().map(|trend| trend.rms.powi(2)).sum::<f64>().sqrt(),
        }
    }

    /// Splits `alpha` over the axes. Of those where `test` is significant and `matters`, returns the one with
    /// the largest statistic.
    fn clearest_axis(
        &self,
        alpha: f64,
        test: impl Fn(&Along) -> TrendTest,
        matters: impl Fn(&TrendTest) -> bool,
    ) -> Option<(usize, TrendTest)> {
        let inputs = self.residuals.axes.len() - 1;
        // With one input the fitted value says nothing new; with many to a row it follows the residuals.
        let fitted_weight = if inputs > 1 && self.mean_leverage < 0.2 { 0.25 } else { 0.0 };
        let level = |index: usize| match index < inputs {
            true => (1.0 - fitted_weight) * alpha / inputs as f64,
            false => fitted_weight * alpha,
        };
        // An input is the more useful answer where the fitted value merely stands in for it.
        let clarity = |(index, test): &(usize, TrendTest)| {
            test.statistic * if *index < inputs { 1.0 } else { 0.8 }
        };
        (self.residuals.axes.iter().map(test).enumerate())
            .filter(|(index, test)| test.adjusted_p < level(*index) && matters(test))
            .max_by(|a, b| clarity(a).total_cmp(&clarity(b)))
    }

    /// Ramsey's RESET: regresses the residuals on polynomials of degree 2 and up in each axis.
    fn reset(&self, r1: f64) -> Option<(usize, TrendTest)> {
        let test = |along: &Along| {
            let sorted = self.sortedness(along);
            let rho = |r_squared| sorted * self.detrended(r1, sorted * r_squared);
            self.trend_test(along.profile.trends(Response::Residual), RESET_WEIGHTS, rho)
        };
        let least = LEAST_R_SQUARED + self.estimation_error();
        self.clearest_axis(RESET_ALPHA, test, |test| test.r_squared > least)
    }

    /// Regresses the residuals on a cubic in the row's number, and returns R² if that is a finding.
    fn drift(&self, r1: f64, explained: f64) -> Option<f64> {
        let Diagnosis { order, axes, .. } = self.residuals;
        let rho = |r_squared| self.detrended(r1, r_squared);
        let test = self.trend_test(order.trends(Response::Residual), DRIFT_WEIGHTS, rho);
        let sorted = axes.iter().map(|along| self.sortedness(along)).fold(0.0, f64::max);
        let least = LEAST_R_SQUARED + 1.5 * explained + sorted * self.estimation_error();
        (test.adjusted_p < DRIFT_ALPHA && test.r_squared > least).then_some(test.r_squared)
    }

    /// Tests z = √n·r₁, net of what trends have `explained`.
    fn box_pierce(&self, r1: f64, explained: f64) -> Option<Finding> {
        let left = r1 - explained;
        let significant = p_value::one_sided(left * self.n.sqrt()) < AUTOCORRELATION_ALPHA;
        (significant && left > LEAST_AUTOCORRELATION + self.estimation_error())
            .then_some(Finding::Autocorrelation { correlation: r1 })
    }

    /// Glejser's test for heteroscedasticity: regresses the absolute residuals, whose autocorrelation is about
    /// r₁², on polynomials in each axis.
    fn glejser(&self, lack_of_fit: f64, r1: f64) -> Option<usize> {
        let test = |along: &Along| {
            let rho = self.sortedness(along) * r1 * r1;
            self.trend_test(along.profile.trends(Response::Absolute), GLEJSER_WEIGHTS, |_| rho)
        };
        let mean = self.residuals.order.moments(Response::Absolute).0;
        let least = (LEAST_NOISE_VARIATION + lack_of_fit + self.estimation_error()) * mean;
        self.clearest_axis(GLEJSER_ALPHA, test, |test| test.rms > least).map(|(index, _)| index)
    }

    /// Returns the largest absolute normal score.
    fn worst(&self) -> f64 {
        self.residuals.worst.first().map_or(0.0, |row| row.rank)
    }

    fn rms_without_worst(&self) -> f64 {
        let squares = self.residuals.powers[1] - self.worst().powi(2);
        (squares.max(0.0) / (self.n - 1.0).max(1.0)).sqrt()
    }

    /// Finds rows with n·P(|T| > |tᵢ|) < α, even for noise `multiple` times the predicted one. A robust fit has
    /// already dealt with them.
    fn bonferroni_outliers(&self, multiple: f64) -> Option<Finding> {
        let (worst, scale) = (&self.residuals.worst, multiple * self.rms_without_worst().max(1.0));
        let outlying = worst.iter().take_while(|row| {
            let t = row.distance / scale;
            self.n * two_sided(t, row.dof) < OUTLIER_ALPHA && t * t > LEAST_OUTLIER_SHARE * self.n
        });
        let labels: Vec<u64> = outlying.map(|row| row.label).collect();
        (self.model.adjustment.tails.is_none() && !labels.is_empty())
            .then(|| Finding::Outliers { labels, largest: worst[0].distance.min(f64::MAX) })
    }

    /// Tests b₂ = m₄/m₂², over the `inflation` that a lack of fit would bring.
    fn anscombe_glynn(&self, inflation: f64) -> Option<Finding> {
        let [mean, second, third, fourth] = self.residuals.powers.map(|sum| sum / self.n);
        let m4 = fourth - 4.0 * mean * third + 6.0 * mean * mean * second - 3.0 * mean.powi(4);
        let kurtosis = m4 / (second - mean * mean).powi(2);
        let applies = self.dof >= LEAST_KURTOSIS_DOF && self.model.adjustment.tails.is_none();
        let significant = p_value::anscombe_glynn(kurtosis / inflation, self.dof) < KURTOSIS_ALPHA;
        (applies && significant && kurtosis / inflation > LEAST_KURTOSIS)
            .then_some(Finding::HeavyTails { kurtosis })
    }

    /// Tests F, the residuals' mean square over the predicted one.
    fn variance_ratio(&self) -> Option<Finding> {
        let (f, noise_dof) = (self.residuals.powers[1] / self.n, self.model.curve_unit().1);
        // Residuals at rounding level say nothing of the noise, nor do those of a model that could fit any target.
        let too_narrow = f > 1.0 && self.mean_leverage < 0.5;
        let too_wide = f < 1.0 && noise_dof.is_infinite() && self.mean_leverage < 0.2;
        let matters = f.ln().abs() > 2.0 * LEAST_SD_RATIO.ln() + self.estimation_error();
        let significant = p_value::variance_ratio(f, [self.dof, noise_dof]) < VARIANCE_RATIO_ALPHA;
        ((too_narrow || too_wide) && matters && significant)
            .then(|| Finding::WrongSpread { ratio: f.sqrt() })
    }

    /// Leverage is a fact about the inputs, with no chance to it. The end rows of a basis have much of it by
    /// design, so a row counts only if it also lies far out along an input, or has nearly all.
    fn hat_values(&self) -> Option<Finding> {
        let mut extreme = self.residuals.most_leverage.iter().filter(|row| {
            let (leverage, far) = (row.rank, row.distance.powi(2) > (0.5 * self.n).max(12.0));
            (far && leverage > 3.0 * self.mean_leverage)
                || (leverage > 0.99 && self.mean_leverage < 0.15)
        });
        let first = extreme.next()?;
        let labels = [first].into_iter().chain(extreme).map(|row| row.label).collect();
        Some(Finding::HighLeverage { labels, largest: first.rank })
    }
}
