//! The result of a reweighted fit.

use super::estimate::score_and_curvature;
use super::line::{self, Line};
use super::observations::{NO_NOISE_FEATURES, Observations};
use super::outcome::{NoiseRows, Outcome, noise_prior};
use super::suspects::Distrusted;
use crate::check::{LeaveOneOut, leave_one_out};
use crate::error::{Error, MAX_WEIGHT, Result, expect_length};
use crate::input::{Rows, Source, Terms, Weights};
use crate::linalg::Backend;
use crate::posterior::{Adjustment, Posterior, Predictions, State};
use crate::prior::Prior;
use crate::summary::Summary;

/// A fit whose noise has heavy tails, varies from row to row, or both. From
/// [`Reweighting`](super::Reweighting).
///
/// Its weights were learned from all the rows together, so it cannot take more rows or be merged.
#[derive(Clone, Debug)]
pub struct Reweighted<B> {
    pub(super) outcome: Outcome,
    posterior: Posterior<B>,
    /// The regression for the log variance, and its mean about the typical row.
    noise: Option<(State, Line)>,
}

impl<B: Backend> Reweighted<B> {
    pub(super) fn new(outcome: Outcome, backend: B) -> Result<Self> {
        let fit_noise = |rows: &NoiseRows| {
            let state = State::new(&noise_prior(), &backend, &rows.summary)?;
            let shape = Line::of(&state, &rows.origin);
            Ok::<_, Error>((state, shape))
        };
        let noise = outcome.noise.as_ref().map(fit_noise).transpose()?;
        let mut state = State::new(&outcome.prior, &backend, &outcome.summary)?;
        if outcome.tails.is_some() || noise.is_some() {
            let levels = noise.as_ref().map_or(1.0, |(state, _)| state.fit.solution.edf(&backend));
            state.adjustment = Adjustment {
                tails: outcome.tails,
                dof_share: 1.0 / levels.max(1.0),
                correction: outcome.correction,
            };
            state.fit.log_evidence = None;
            state.fit.solution.mean_weight = outcome.mean_weight;
            if outcome.prior.normalizes_weights() {
                state.fit.reported_weight = outcome.mean_weight;
            }
        }
        Ok(Self { outcome, posterior: Posterior { backend, state }, noise })
    }

    /// Returns the same fit, to be worked on by another backend.
    ///
    /// # Errors
    ///
    /// As [`Prior::posterior`].
    pub fn with_backend<C: Backend>(self, backend: C) -> Result<Reweighted<C>> {
        Reweighted::new(self.outcome, backend)
    }

    /// Returns the posterior, which has no evidence. Its [`noise_sd`](Posterior::noise_sd) is the scale s of
    /// Student-t noise, and for varying noise the geometric mean over the fitted rows.
    ///
    /// Where the noise varies, give its methods the weights from [`Reweighted::precisions`]; without them
    /// every row has that typical noise.
    pub fn posterior(&self) -> &Posterior<B> {
        &self.posterior
    }

    /// Returns the prior.
    pub fn prior(&self) -> &Prior {
        &self.outcome.prior
    }

    /// Returns the summary of the rows with their final weights.
    pub fn summary(&self) -> Summary<B> {
        Summary::holding(self.posterior.backend, self.outcome.summary.clone())
    }

    /// Returns how the features group into terms, if they came from a basis.
    pub fn terms(&self) -> Option<&Terms> {
        self.outcome.summary.terms.as_ref()
    }

    /// Returns the same of the noise features.
    pub fn noise_terms(&self) -> Option<&Terms> {
        self.outcome.noise.as_ref()?.summary.terms.as_ref()
    }

    /// Returns η, the degrees of freedom of Student-t noise: 3 for the heaviest tails, 200 for nearly Gaussian
    /// ones, and `None` unless the fit is robust.
    pub fn tail_dof(&self) -> Option<f64> {
        self.outcome.tails.map(|tails| tails.dof)
    }

    /// Returns the slope of the log noise variance on each noise feature, or `None` unless the noise varies.
    pub fn noise_slopes(&self) -> Option<&[f64]> {
        self.noise.as_ref().map(|(state, _)| &state.mean[1..])
    }

    /// Returns the least trusted rows, worst first: at most [`Distrusted::LISTED`] of those whose trust is
    /// below [`Distrusted::BELOW`].
    pub fn distrusted(&self) -> &[Distrusted] {
        &self.outcome.distrusted.listed
    }

    /// Returns how many rows have a trust below [`Distrusted::BELOW`].
    pub fn distrusted_count(&self) -> u64 {
        self.outcome.distrusted.count
    }

    /// Returns how many times the rows were read, the plain fit included.
    pub fn passes(&self) -> u32 {
        self.outcome.passes
    }

    /// Returns the precision weight of each of some rows: that of the noise model at its `noise_features`, times
    /// its `given` weight. Where that is absent or zero, the fitted rows' mean weight stands in.
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict_weighted`].
    pub fn precisions<Z>(
        &self,
        noise_features: &(impl Rows<Z> + ?Sized),
        given: Option<&[f64]>,
    ) -> Result<Vec<f64>> {
        let source = Source::new(noise_features, noise_features.shape()?.1)?;
        Weights { precisions: given, counts: None }.check(source.rows)?;
        self.weigh(source.rows, Some(&source), |row| {
            given
                .map(|given| given[row])
                .filter(|&given| given > 0.0)
                .unwrap_or(self.outcome.mean_weight)
        })
    }

    fn weigh(
        &self,
        rows: usize,
        noise_features: Option<&Source<'_>>,
        given: impl Fn(usize) -> f64,
    ) -> Result<Vec<f64>> {
        let mut precisions = match &self.noise {
            Some((state, shape)) => {
                let features = noise_features.ok_or(NO_NOISE_FEATURES)?;
                state.expect_features("noise features", features)?;
                line::precisions(&shape.rises(features)?)
            }
            None => vec![1.0; rows],
        };
        for (row, precision) in precisions.iter_mut().enumerate() {
            *precision = (*precision * given(row)).min(MAX_WEIGHT);
        }
        Ok(precisions)
    }

    /// Predicts rows, each with the noise at its `noise_features`. Unless the noise varies, their values are not read.
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict`].
    pub fn predict<X, Z>(
        &self,
        features: &(impl Rows<X> + ?Sized),
        noise_features: &(impl Rows<Z> + ?Sized),
    ) -> Result<Predictions> {
        expect_length("rows of noise features", features.shape()?.0, noise_features.shape()?.0)?;
        self.posterior.predict_weighted(features, Some(&self.precisions(noise_features, None)?))
    }

    fn precisions_of(&self, rows: &Observations<'_>) -> Result<Vec<f64>> {
        self.posterior.state.expect_features("features", &rows.features)?;
        let given = |row| rows.weights.of(row).precision;
        self.weigh(rows.features.rows, rows.noise_features.as_ref(), given)
    }

    /// Returns how far each of `rows` is trusted: (η+1)/(η + r²/s²), or 1 unless the fit is robust.
    ///
    /// # Errors
    ///
    /// As [`Pass::read`](super::Pass::read).
    pub fn trust(&self, rows: &Observations<'_>) -> Result<Vec<f64>> {
        let precisions = self.precisions_of(rows)?;
        rows.check()?;
        let means = self.posterior.state.predict_means(&rows.features)?;
        let trust = |((mean, target), precision): ((f64, &f64), f64)| {
            self.outcome.tails.map_or(1.0, |tails| tails.trust_in(target - mean, precision))
        };
        Ok(means.into_iter().zip(rows.targets.iter()).zip(precisions).map(trust).collect())
    }

    /// Predicts each of some rows that were fitted from all the others, as [`Posterior::leave_one_out`] does.
    /// One scoring step also takes the row's pull out of the noise model.
    ///
    /// # Errors
    ///
    /// As [`Pass::read`](super::Pass::read).
    pub fn leave_one_out(&self, rows: &Observations<'_>) -> Result<LeaveOneOut> {
        let (Posterior { backend, state }, precisions) =
            (&self.posterior, self.precisions_of(rows)?);
        let weights = Weights { precisions: Some(&precisions), ..rows.weights };
        let mut result = leave_one_out(backend, state, &rows.features, &rows.targets, weights)?;
        let (Some((noise, _)), Some(features), Some(fitted)) =
            (&self.noise, &rows.noise_features, &self.outcome.noise)
        else {
            return Ok(result);
        };
        let (spreads, scale) = (noise.spreads(backend, features)?, state.noise_unit().0);
        let per_dof = self.tail_dof().map_or(0.0, f64::recip);
        for (row, prediction) in result.predictions.iter_mut().enumerate() {
            let Some(prediction) = prediction else { continue };
            let rest = 1.0 - result.leverages[row];
            let miss = (rows.targets[row] - prediction.mean()) / scale;
            let square = (precisions[row] * miss * miss * rest).min(1e100);
            let (score, curvature) = score_and_curvature(square, per_dof);
            // The typical level has already followed the row's removal, so only the shape's share counts.
            let spread = (spreads[row] - 1.0 / fitted.summary.centre.weight).max(0.0);
            let pull = spread * rest * weights.of(row).count.min(1.0);
            let shift = pull * score / (1.0 - pull * curvature).max(0.1);
            prediction.noise_scale *= (-0.5 * shift.clamp(-10.0, 10.0)).exp();
        }
        Ok(result)
    }
}

/// Two fits are equal if they hold the same numbers, whatever their backends.
impl<B, C> PartialEq<Reweighted<C>> for Reweighted<B> {
    fn eq(&self, other: &Reweighted<C>) -> bool {
        self.outcome == other.outcome
    }
}
