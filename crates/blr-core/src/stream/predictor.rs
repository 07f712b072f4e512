//! A posterior that follows a stream in O(p²) a row, between the times that it is worked out afresh.

use crate::input::{Terms, Weight};
use crate::linalg::vector::vectorized;
use crate::posterior::{Predictive, next_draw_sd};
use crate::prior::{Fit, Tuning};
use crate::solver::{Noise, Solution};
use crate::summary::Moments;

/// Taking out rows may cost this many times the rounding error in all, before the solution is rebuilt.
const MOST_CANCELLATION: f64 = 1e3;

/// A fading prior is put back once it has taken this share of the precision with it. More shows in the
/// predictions; less costs O(p³) too often.
const MOST_LOST_PRECISION: f64 = 0.04;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Predictor {
    pub solution: Solution,
    pub count: f64,
    pub weight: f64,
    /// Whether the degrees of freedom fall short of the count by γ, which grows as rows arrive.
    pub shrunk: bool,
    /// The share of the prior that fading has left in the factor.
    pub prior_share: f64,
    /// A bound on the prior's leverage: its share of the precision, in any direction.
    pub prior_leverage: f64,
    /// How far rounding errors may have grown by taking out rows.
    pub cancellation: f64,
    /// What the tuning was based on, if anything was tuned.
    pub tuned_to: Option<Reach>,
}

/// How far a row can lie from the rows so far without doubling a term's variance or the residual, either of
/// which calls for tuning anew.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Reach {
    pub means: Vec<f64>,
    pub distances: Vec<f64>,
    pub residual: f64,
}

impl Reach {
    fn new(moments: &Moments, residual: f64) -> Self {
        let (features, unfaded) = (moments.features(), moments.unfaded.as_deref());
        let squares = unfaded.map_or_else(
            || moments.norms().iter().map(|norm| norm * norm).collect(),
            |unfaded| unfaded.squares.clone(),
        );
        let means =
            unfaded.map_or(&moments.centre, |unfaded| &unfaded.centre).origin[..features].to_vec();
        let mut distances = squares[..features].to_vec();
        for term in moments.terms.iter().flat_map(Terms::ranges) {
            distances[term.clone()].fill(squares[term].iter().sum());
        }
        distances.iter_mut().for_each(|squares| *squares = squares.sqrt());
        Self { means, distances, residual }
    }

    fn holds(&self, features: &[f64], root_weight: f64) -> bool {
        let limits = self.means.iter().zip(&self.distances);
        vectorized(|| {
            features.iter().zip(limits).fold(true, |all, (value, (mean, distance))| {
                all & (root_weight * (value - mean).abs() <= *distance)
            })
        })
    }
}

impl Predictor {
    pub(super) fn new(fit: Fit, moments: &Moments) -> Self {
        Self {
            count: if moments.distinct.is_some() {
                moments.centre.weight / fit.solution.mean_weight
            } else {
                moments.tally.count
            },
            weight: moments.centre.weight,
            shrunk: fit.residual_dof.is_some(),
            prior_share: 1.0,
            prior_leverage: match fit.tuning {
                Tuning::Shrinkage { determined, .. } | Tuning::Terms { determined } => {
                    (fit.solution.frame.width() as f64 - determined).clamp(0.0, 1.0)
                }
                _ => f64::from(!fit.solution.penalty.rows.is_empty()),
            },
            cancellation: 1.0,
            tuned_to: (fit.tuning != Tuning::Fixed)
                .then(|| Reach::new(moments, fit.solution.root_misfit())),
            solution: fit.solution,
        }
    }

    /// A `precision` of zero stands for the mean weight. A row so far out that its prediction overflows has none.
    #[inline]
    pub(super) fn predict(&mut self, features: &[f64], precision: f64) -> Option<Predictive> {
        let (mean, spread) = self.solution.predict(features);
        let weight = if precision > 0.0 { precision } else { self.solution.mean_weight };
        Some(Predictive::new(mean, spread, weight, self.solution.unit_noise()))
            .filter(Predictive::is_finite)
    }

    /// Fades by `root_keep²` and takes in a row. Returns whether the tuning still holds, and the prediction
    /// that the row would have had, which falls out of the same pass over the factor unless the row is wild.
    #[inline]
    pub(super) fn add(
        &mut self,
        features: &[f64],
        target: f64,
        weight: Weight,
        root_keep: f64,
    ) -> (bool, Option<Predictive>) {
        let (root_weight, keep, noise) =
            (weight.total().sqrt(), root_keep * root_keep, self.solution.unit_noise());
        let (mean, spread) = self.solution.add(features, target, weight.total(), root_keep);
        let prediction = Some(Predictive::new(mean, spread, weight.precision, noise))
            .filter(Predictive::is_finite);
        self.recount(keep * self.count + weight.count, keep * self.weight + weight.total());
        self.prior_share *= keep;
        if self.prior_leverage * (1.0 - self.prior_share) > MOST_LOST_PRECISION * self.prior_share {
            // Only data fades.
            self.solution.add_penalty(1.0 - std::mem::replace(&mut self.prior_share, 1.0));
        }
        let residual = self.solution.root_misfit();
        let within = |reach: &Reach| {
            reach.holds(features, root_weight)
                && (0.5..=2.0).contains(&(residual / reach.residual).powi(2))
        };
        (self.solution.is_still_open() && self.tuned_to.as_ref().is_none_or(within), prediction)
    }

    /// Returns the predictor of `features`, which are as in [`Summary::select`](crate::Summary::select), if they only
    /// add levels. Each new column's coefficient is one more draw from those of the levels seen.
    pub(super) fn with_new_levels(
        &self,
        features: &[Option<usize>],
        terms: &Terms,
    ) -> Option<Self> {
        let frame = &self.solution.frame;
        features.iter().flatten().copied().eq(0..frame.features()).then_some(())?;
        let (places, new): (Vec<usize>, Vec<usize>) =
            (0..features.len()).partition(|&j| features[j].is_some());
        let slopes = frame.coefficients(&self.solution.mean(), 0.0).1;
        let draw = |column: usize| {
            let seen = |columns: Vec<usize>| {
                Vec::from_iter(columns.into_iter().filter_map(|j| Some(slopes[features[j]?])))
            };
            let seen = terms.other_levels(column).into_iter().map(seen).max_by_key(Vec::len)?;
            Some((column, seen.iter().sum::<f64>() / seen.len() as f64, next_draw_sd(&seen)?))
        };
        let new = new.into_iter().map(draw).collect::<Option<Vec<_>>>()?;
        let moved = |old: &[f64], unbounded: f64| {
            features
                .iter()
                .map(|j| j.and_then(|j| old.get(j).copied()).unwrap_or(unbounded))
                .collect()
        };
        let reach = |reach: &Reach| Reach {
            means: moved(&reach.means, 0.0),
            distances: moved(&reach.distances, f64::MAX),
            ..*reach
        };
        let solution = self.solution.grown(features.len(), &places, &new);
        solution.is_sound(features.len()).then(|| Self {
            solution,
            tuned_to: self.tuned_to.as_ref().map(reach),
            ..*self
        })
    }

    /// Takes out a row. Returns whether the solution is still accurate.
    pub(super) fn remove(&mut self, features: &[f64], target: f64, weight: Weight) -> bool {
        let left = self.solution.remove(features, target, weight.total());
        // An ordinary row's leverage is made up for by the row that replaces it, so only an excess counts.
        self.cancellation *= (0.9 / left).max(1.0);
        let most_of_it = weight.count > 0.5 * self.count || weight.total() > 0.5 * self.weight;
        self.recount(self.count - weight.count, self.weight - weight.total());
        left > 0.5
            && !most_of_it
            && self.cancellation < MOST_CANCELLATION
            && self.solution.unit_noise().0 > 0.0
    }

    #[inline]
    fn recount(&mut self, count: f64, weight: f64) {
        if let Noise::Learned { divisor, dof } = &mut self.solution.noise {
            // While the prior still settles some directions, a new row goes to γ rather than to the noise.
            let spent = self.shrunk && count < 2.0 * self.solution.frame.size() as f64;
            // Forgetting may take away more than the rows had to spare.
            *divisor = (*divisor + (count - self.count)).max(0.5 * *divisor);
            *dof = if spent { *dof } else { (*dof + (count - self.count)).max(dof.min(1.0)) };
        }
        (self.count, self.weight, self.solution.mean_weight) = (count, weight, weight / count);
    }
}
