//! A posterior that follows a stream in O(p²) a row, between the times that it is worked out afresh.

use crate::input::{Terms, Weight};
use crate::linalg::vector::vectorized;
use crate::posterior::Predictive;
use crate::prior::{Fit, Noise, Solution, Tuning};
use crate::summary::Moments;

/// Taking out rows may cost this many times the rounding error in all, before the solution is rebuilt.
const MOST_CANCELLATION: f64 = 1e3;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Predictor {
    solution: Solution,
    count: f64,
    weight: f64,
    /// Whether the degrees of freedom fall short of the count by γ, which grows as rows arrive.
    shrunk: bool,
    /// The share of the prior that fading has left in the factor.
    prior_share: f64,
    /// The most that the prior's share of the precision can be, in any direction.
    pub prior_pull: f64,
    /// How far rounding errors may have grown by taking out rows.
    cancellation: f64,
    /// What the tuning was based on, if anything was tuned.
    tuned_to: Option<Reach>,
}

/// How far a row can lie from the rows so far without doubling a term's variance or the residual, either of
/// which calls for tuning anew.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Reach {
    means: Vec<f64>,
    distances: Vec<f64>,
    residual: f64,
}

impl Reach {
    fn new(moments: &Moments, residual: f64) -> Self {
        let (features, unfaded) = (moments.features(), moments.unfaded.as_deref());
        let squares = unfaded.map_or_else(
            || moments.factor.column_norms().iter().map(|norm| norm * norm).collect(),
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
            count: moments.tally.count,
            weight: moments.centre.weight,
            shrunk: matches!(fit.tuning, Tuning::Shrinkage { .. }),
            prior_share: 1.0,
            prior_pull: match fit.tuning {
                Tuning::Shrinkage { determined, .. } => {
                    (fit.solution.frame.columns.len() as f64 - determined).clamp(0.0, 1.0)
                }
                _ => 1.0,
            },
            cancellation: 1.0,
            tuned_to: (fit.tuning != Tuning::Fixed)
                .then(|| Reach::new(moments, fit.solution.factor.last_pivot())),
            solution: fit.solution,
        }
    }

    /// A `precision` of zero stands for the mean weight. A row so far out that its prediction overflows has none.
    #[inline]
    pub(super) fn predict(&mut self, features: &[f64], precision: f64) -> Option<Predictive> {
        let Solution { frame, factor, mean_weight, .. } = &mut self.solution;
        let (spread, mean) = factor.predict_row(|row| frame.write_row(features, 1.0, row));
        let weight = if precision > 0.0 { precision } else { *mean_weight };
        Some(Predictive::new(
            frame.target_origin() + mean,
            spread,
            weight,
            self.solution.unit_noise(),
        ))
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
        let Solution { frame, factor, .. } = &mut self.solution;
        let rotated = factor
            .add_row(root_keep, |row| frame.write_observation(features, target, root_weight, row));
        let (mean, spread) = (
            frame.target_origin() + rotated.fitted / root_weight,
            rotated.squares / weight.total(),
        );
        let prediction = Some(Predictive::new(mean, spread, weight.precision, noise))
            .filter(Predictive::is_finite);
        self.recount(keep * self.count + weight.count, keep * self.weight + weight.total());
        self.prior_share *= keep;
        if self.prior_pull * (1.0 - self.prior_share) > 0.04 * self.prior_share {
            self.restore_prior();
        }
        let residual = self.solution.factor.last_pivot();
        let within = |reach: &Reach| {
            reach.holds(features, root_weight)
                && (0.5..=2.0).contains(&(residual / reach.residual).powi(2))
        };
        (self.tuned_to.as_ref().is_none_or(within), prediction)
    }

    /// Takes out a row. Returns whether the solution is still accurate.
    pub(super) fn remove(&mut self, features: &[f64], target: f64, weight: Weight) -> bool {
        let Solution { frame, factor, .. } = &mut self.solution;
        let left = factor.remove_row(|row| {
            frame.write_observation(features, target, weight.total().sqrt(), row)
        });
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

    /// Only data fades: puts back the share of the prior that has faded with it.
    fn restore_prior(&mut self) {
        let (Solution { factor, penalty, .. }, root) =
            (&mut self.solution, (1.0 - self.prior_share).sqrt());
        for index in 0..factor.size() {
            factor.add_row(1.0, |row| penalty.write_row(index, root, row));
        }
        self.prior_share = 1.0;
    }

    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    pub(super) fn is_sound(&self, features: usize) -> bool {
        self.solution.is_sound(features)
            && self.count >= 0.0
            && self.weight >= 0.0
            && [self.prior_share, self.prior_pull].iter().all(|share| (0.0..=1.0).contains(share))
    }
}
