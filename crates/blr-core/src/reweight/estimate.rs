//! All that decides the rows' weights, and how one row bears on the noise model.

use super::histogram::tail_dof;
use super::line::Line;
use crate::posterior::Tails;
use crate::summary::Moments;

/// The point that the loop moves until it stays put.
#[derive(Clone, Debug)]
pub(super) struct Estimate {
    pub curve: Line,
    /// The noise of a row of precision weight 1 where `shape` is zero.
    pub scale: f64,
    /// η, if the fit is robust.
    pub tail_dof: Option<f64>,
    /// ln(variance/scale²) as a function of the noise features. Its level is not used.
    pub shape: Option<Line>,
}

impl Estimate {
    pub(super) fn tails(&self) -> Option<Tails> {
        self.tail_dof.map(|dof| Tails { scale: self.scale, dof })
    }

    /// Returns ln s, 1/η, the curve's level and slopes, and the shape's slopes.
    pub(super) fn to_vector(&self) -> Vec<f64> {
        let first = [self.scale.ln(), self.tail_dof.map_or(0.0, f64::recip), self.curve.level];
        let shape = self.shape.as_ref().map_or(&[][..], |shape| &shape.slopes);
        [&first, self.curve.slopes.as_slice(), shape].concat()
    }

    pub(super) fn set_vector(&mut self, vector: &[f64]) {
        let (curve, shape) = vector[3..].split_at(self.curve.slopes.len());
        self.scale = vector[0].exp();
        self.tail_dof = self.tail_dof.map(|_| tail_dof(vector[1]));
        self.curve.level = vector[2];
        self.curve.slopes.copy_from_slice(curve);
        self.shape.iter_mut().for_each(|line| line.slopes.copy_from_slice(shape));
    }

    /// Returns a change of that vector in coordinates where one standard error has about length 1, whatever
    /// the units of the data. `curve` and `noise` are the weighted rows of the two regressions.
    pub(super) fn standardize(
        &self,
        change: &[f64],
        curve: &Moments,
        noise: Option<&Moments>,
    ) -> Vec<f64> {
        let (slopes, shape) = change[3..].split_at(self.curve.slopes.len());
        let root_count = curve.tally.count.sqrt();
        let mut image = vec![root_count * change[0], root_count * change[1]];
        image.extend(self.curve.image(curve, change[2], slopes).iter().map(|v| v / self.scale));
        if let Some((line, noise)) = self.shape.as_ref().zip(noise) {
            image.extend(line.image(noise, 0.0, shape));
        }
        image
    }
}

/// Returns, for a row whose squared residual is `square` times what is expected, the derivative of its log
/// likelihood in its log variance, and the curvature to divide that by; both are doubled.
///
/// The curvature is the mean of the expected and the observed one. Fisher scoring alone overshoots without
/// bound where the variance is too low, and Newton's method where it is too high; their mean does neither.
#[inline(always)]
pub(super) fn score_and_curvature(square: f64, per_dof: f64) -> (f64, f64) {
    let damping = 1.0 / (1.0 + per_dof * square);
    let weighted = (1.0 + per_dof) * square * damping;
    (weighted - 1.0, 0.5 * (1.0 / (1.0 + 3.0 * per_dof) + weighted * damping))
}
