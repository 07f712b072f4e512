//! What a table of coefficients shows beside them.

use super::Posterior;
use super::blocks::for_each_block;
use crate::error::Result;
use crate::input::{Rows, Terms};
use crate::linalg::{Backend, Matrix};

/// A feature that equals `constant + Σ multiple · feature` in every fitted row.
#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    /// The feature, whose coefficient is reported as zero.
    pub feature: usize,
    /// The constant.
    pub constant: f64,
    /// Each other feature, with its multiple. A constant feature has none.
    pub parts: Vec<(usize, f64)>,
}

impl<B: Backend> Posterior<B> {
    /// Returns the share of the target's variance that the fitted curve explains, or `None` if it has none. As in
    /// R, a model without an intercept measures that variance from zero.
    pub fn r_squared(&self) -> Option<f64> {
        let (solution, total) = (&self.state.fit.solution, self.state.target_norm);
        (total > 0.0).then(|| 1.0 - solution.residual_squares(&self.state.weights, total))
    }

    /// Returns each term's effective degrees of freedom: how many of its coefficients the rows, and not the
    /// prior, determine. Without a basis each feature is a term. It takes O(p³).
    pub fn edfs(&self) -> Vec<f64> {
        let (fit, mut by_feature) = (&self.state.fit, vec![0.0; self.features()]);
        let edfs = fit.solution.edfs(&self.backend).split_off(fit.solution.frame.first());
        fit.sources.iter().zip(edfs).for_each(|(&feature, edf)| by_feature[feature] += edf);
        let sum = |terms: &Terms| {
            terms
                .ranges()
                .into_iter()
                .map(|range| by_feature[range].iter().sum::<f64>().max(0.0))
                .collect()
        };
        self.state.terms.as_ref().map(sum).unwrap_or(by_feature)
    }

    /// Returns, for each coefficient, one less its variance over its least-squares variance. At 0 the rows alone
    /// decide it, and at 1 the prior does. It takes O(p³).
    pub fn prior_shares(&self) -> Vec<f64> {
        let Some(data) = &self.state.fit.data else { return vec![0.0; self.mean().len()] };
        let contrasts = self.state.contrasts(true);
        let mut closed = contrasts.view().part(0..contrasts.rows(), 0..data.size() - 1).to_matrix();
        data.whiten_sparse(&self.backend, &mut closed);
        let share = |(own, least_squares): (f64, f64)| {
            if own > 0.0 { (1.0 - own / least_squares).clamp(0.0, 1.0) } else { 0.0 }
        };
        let whitened: Matrix = self.state.whitened(&self.backend, contrasts);
        whitened.row_squares().into_iter().zip(closed.row_squares()).map(share).collect()
    }

    /// Returns the relations that the fitted rows keep to. Under `auto` and `flat`, a new row that breaks one
    /// gets the variance of a weak prior, since the rows say nothing of what happens then.
    pub fn aliases(&self) -> Vec<Alias> {
        let (state, aliased) = (&self.state, &self.state.fit.aliased);
        let alias = |(index, feature): (usize, Option<usize>)| {
            let (feature, mut unit) = (feature?, vec![0.0; aliased.len()]);
            unit[index] = -1.0;
            let (constant, slopes) =
                state.unanchored(state.fit.departures.as_ref()?.coefficients(&unit, 0.0));
            let parts =
                slopes.into_iter().enumerate().filter(|&(other, by)| other != feature && by != 0.0);
            Some(Alias { feature, constant, parts: parts.collect() })
        };
        aliased.iter().map(|aliased| aliased.feature).enumerate().filter_map(alias).collect()
    }

    /// Returns, for each row, the feature of the first of those [aliases](Posterior::aliases) that it breaks.
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict`].
    pub fn broken_aliases<X>(
        &self,
        features: &(impl Rows<X> + ?Sized),
    ) -> Result<Vec<Option<usize>>> {
        /// A smaller step, in the column's scale, adds nothing to an interval that anyone could see.
        const LEAST_STEP: f64 = 1e-6;
        let (source, fit) = (self.state.source(features)?, &self.state.fit);
        let mut broken = vec![-1.0; source.rows];
        if let Some(departures) = &fit.departures {
            for_each_block(departures, &source, vec![&mut broken], &|_, mut block, out| {
                for (index, aliased) in fit.aliased.iter().enumerate().rev() {
                    let steps = out[0].iter_mut().zip(block.column(index));
                    steps
                        .filter(|(_, step)| step.abs() > LEAST_STEP * aliased.scale)
                        .for_each(|(out, _)| *out = index as f64);
                }
            })?;
        }
        Ok(broken
            .into_iter()
            .map(|index| fit.aliased.get(index as usize).filter(|_| index >= 0.0)?.feature)
            .collect())
    }
}
