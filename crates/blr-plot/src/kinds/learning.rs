//! How the error and the coverage settle as rows arrive.

use crate::axis::{Axis, Extent, Kind};
use crate::error::Error;
use crate::figure::Figure;
use crate::gather::Trace;
use crate::mark::Stroke;
use crate::number::percent;
use crate::panel::Panel;

/// The ratio of an axis's ends past which it is logarithmic, for errors and for rows.
const WIDEST_ERRORS: f64 = 20.0;
const WIDEST_ROWS: f64 = 1_000.0;

/// The running scores of a stream of any length, for [`Figure::learning`].
///
/// Push (rows so far, score) into each curve whenever that score exists.
#[derive(Debug, Clone, Default)]
pub struct Learning {
    /// The model's mean squared error.
    pub error: Trace,
    /// The mean squared error of least squares.
    pub least_squares_error: Trace,
    /// The share of rows that fell inside their interval.
    pub coverage: Trace,
}

impl Learning {
    /// No scores yet.
    pub fn new() -> Self {
        Self::default()
    }

    fn extent(traces: &[&Trace], side: usize) -> Extent {
        Extent::of(traces.iter().flat_map(|trace| trace.points()).map(|point| point[side]))
    }

    fn row_axis(&self) -> Axis {
        let rows = Self::extent(&[&self.error, &self.least_squares_error, &self.coverage], 0);
        let is_long = rows.low > 0.0 && rows.high > WIDEST_ROWS * rows.low;
        Axis::of_kind("rows seen", if is_long { Kind::Log } else { Kind::Whole })
    }
}

impl Panel {
    /// The model's running error beside that of least squares.
    pub fn running_error(learning: &Learning) -> Self {
        let errors = Learning::extent(&[&learning.error, &learning.least_squares_error], 1);
        let is_wide = errors.low > 0.0 && errors.high > WIDEST_ERRORS * errors.low;
        let y = Axis::of_kind("mean squared error", if is_wide { Kind::Log } else { Kind::Linear });
        let panel =
            Self::new(learning.row_axis(), y).trace(Stroke::Model, "Bayesian", &learning.error);
        match learning.least_squares_error.points().next() {
            Some(_) => panel.trace(Stroke::Rival, "least squares", &learning.least_squares_error),
            None => panel,
        }
    }

    /// The running share of rows inside their interval, beside the interval's `level`.
    pub fn running_coverage(level: f64, learning: &Learning) -> Self {
        let mut panel = Self::new(learning.row_axis(), Axis::percent("rows inside their interval"))
            .trace(Stroke::Model, "Bayesian", &learning.coverage)
            .horizontal(Stroke::Guide, &format!("nominal {}", percent(level)), level);
        panel.check(Error::check_level(level));
        panel
    }
}

impl Figure {
    /// [`Panel::running_error`] and [`Panel::running_coverage`], side by side.
    pub fn learning(level: f64, learning: &Learning) -> Self {
        Self::grid([Panel::running_error(learning), Panel::running_coverage(level, learning)])
    }
}
