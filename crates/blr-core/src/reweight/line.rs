//! A linear function of the features, in a form that stays the same from pass to pass.

use crate::error::Result;
use crate::input::Source;
use crate::linalg::elementary::exp;
use crate::linalg::vector::{self, vectorized};
use crate::posterior::State;
use crate::posterior::blocks::{for_each_block, sum_rows};
use crate::solver::Frame;
use crate::summary::Moments;

/// `level + slopes · (features − origin)`.
#[derive(Clone, Debug)]
pub(super) struct Line {
    frame: Frame,
    pub level: f64,
    pub slopes: Vec<f64>,
}

impl Line {
    /// Returns the posterior mean of `state`, about `origin`, which has an entry for each feature.
    pub(super) fn of(state: &State, origin: &[f64]) -> Self {
        let own = &state.fit.solution.frame;
        let mut coordinates = vec![0.0; own.size()];
        own.write_row(origin, 1.0, &mut coordinates);
        let features = own.features();
        Self {
            frame: Frame::plain(false, [&origin[..features], &[0.0]].concat()),
            level: own.target_origin() + vector::dot(&coordinates, &state.weights),
            slopes: own.coefficients(&state.weights, 0.0).1,
        }
    }

    pub(super) fn origin(&self) -> &[f64] {
        &self.frame.origin[..self.slopes.len()]
    }

    /// Returns the value at each row, without the level.
    pub(super) fn rises(&self, rows: &Source<'_>) -> Result<Vec<f64>> {
        let (mut rises, slopes) = (vec![0.0; rows.rows], self.slopes.as_slice());
        for_each_block(&self.frame, rows, vec![&mut rises], &|_, block, out| {
            sum_rows(block.view(), out[0], |j, value| slopes[j] * value, |sum| sum)
        })?;
        Ok(rises)
    }

    /// Returns a vector as long as the root of the weighted sum of squares, over the rows of `moments`, of the
    /// function with this origin and the given coefficients.
    pub(super) fn image(&self, moments: &Moments, level: f64, slopes: &[f64]) -> Vec<f64> {
        let at_centre = (slopes.iter().zip(self.origin()).enumerate())
            .fold(level, |sum, (j, (slope, origin))| {
                sum + slope * (moments.centre.mean(j) - origin)
            });
        (0..slopes.len())
            .map(|j| vector::dot(&moments.scatter().row(j)[j..], &slopes[j..]))
            .chain([at_centre * moments.centre.weight.sqrt()])
            .collect()
    }

    /// Returns the rounding error of a typical residual among the rows of `moments`.
    pub(super) fn rounding(&self, moments: &Moments) -> f64 {
        let (norms, root_weight) = (moments.norms(), moments.centre.weight.sqrt());
        let size = |j: usize| moments.centre.mean(j).abs() + norms[j] / root_weight;
        let terms = self.slopes.iter().enumerate().map(|(j, slope)| slope.abs() * size(j));
        f64::EPSILON * (size(self.slopes.len()) + terms.sum::<f64>())
    }
}

/// The noise variance at a row is within e^±this of the typical one, however far out the row lies.
const MOST_LOG_VARIANCE: f64 = 40.0;

/// Returns e^(−g) for each log variance g.
pub(super) fn precisions(log_variances: &[f64]) -> Vec<f64> {
    let mut precisions = log_variances.to_vec();
    vectorized(
        #[inline(always)]
        || {
            for value in &mut precisions {
                *value = exp(-value.clamp(-MOST_LOG_VARIANCE, MOST_LOG_VARIANCE));
            }
        },
    );
    precisions
}
