//! From a solution's coordinates to the coefficients that are reported.

use crate::input::{Combination, Relation};
use crate::solver::Frame;

/// A solution treats all levels and all twin columns alike. It is reported as R would: against reference
/// levels, and with each aliased column's share given to the columns that it equals.
#[derive(Clone, Debug, Default)]
pub(crate) struct Coding {
    /// The frame over the columns that were solved for, and those columns in terms of the features, if they differ.
    pub split: Option<(Frame, Vec<Combination>)>,
    /// Columns that are reported as zero, to be substituted in order.
    pub folds: Vec<Relation>,
}

impl Coding {
    /// Returns the intercept and the slopes of `level + weights · coordinates`, in a solution's `frame`.
    pub(crate) fn coefficients(
        &self,
        frame: &Frame,
        weights: &[f64],
        level: f64,
    ) -> (f64, Vec<f64>) {
        let solved = self.split.as_ref().map_or(frame, |split| &split.0);
        let (mut intercept, mut slopes) = solved.coefficients(weights, level);
        for (column, relation) in &self.folds {
            relation.add_to(std::mem::take(&mut slopes[*column]), &mut intercept, &mut slopes);
        }
        match &self.split {
            Some((_, columns)) => {
                Combination::expand(columns, frame.features(), intercept, &slopes)
            }
            None => (intercept, slopes),
        }
    }
}
