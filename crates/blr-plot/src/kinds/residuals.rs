//! Residuals against the prediction and against the order of the rows.

use crate::axis::{Axis, Kind};
use crate::figure::Figure;
use crate::gather::Cloud;
use crate::mark::Stroke;
use crate::panel::Panel;

/// The residuals of any number of rows, for [`Figure::residuals`].
#[derive(Debug, Clone, Default)]
pub struct Residuals {
    by_prediction: Cloud,
    by_row: Cloud,
    rows: u64,
}

impl Residuals {
    /// No residuals yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next row's actual value and what was predicted for it.
    pub fn push(&mut self, actual: f64, predicted: f64) {
        self.rows += 1;
        self.by_prediction.push(predicted, actual - predicted);
        self.by_row.push(self.rows as f64, actual - predicted);
    }
}

impl Figure {
    /// The residuals of `target` against the prediction, which shows curvature and uneven noise,
    /// and in the order of the rows, which shows drift.
    pub fn residuals(target: &str, residuals: &Residuals) -> Self {
        let panel = |x, cloud| {
            Panel::new(x, "actual − predicted").data(cloud).horizontal(Stroke::Model, "", 0.0)
        };
        Self::grid([
            panel(Axis::new(format!("predicted {target}")), &residuals.by_prediction),
            panel(Axis::of_kind("row", Kind::Whole), &residuals.by_row),
        ])
    }
}
