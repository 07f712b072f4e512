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
    is_standardized: bool,
}

impl Residuals {
    /// No residuals yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next row's actual value and what was predicted for it.
    pub fn push(&mut self, actual: f64, predicted: f64) {
        self.add(predicted, actual - predicted);
    }

    /// Adds a row whose residual is shown in units of `scale`, for noise that differs between
    /// rows. Use it for all the rows or for none.
    pub fn push_standardized(&mut self, actual: f64, predicted: f64, scale: f64) {
        self.is_standardized = true;
        self.add(predicted, if actual == predicted { 0.0 } else { (actual - predicted) / scale });
    }

    fn add(&mut self, predicted: f64, residual: f64) {
        self.rows += 1;
        self.by_prediction.push(predicted, residual);
        self.by_row.push(self.rows as f64, residual);
    }
}

impl Figure {
    /// The residuals of `target` against the prediction, which shows curvature and uneven noise,
    /// and in the order of the rows, which shows drift.
    pub fn residuals(target: &str, residuals: &Residuals) -> Self {
        let y = if residuals.is_standardized {
            "standardised residual"
        } else {
            "actual − predicted"
        };
        let panel = |x, cloud| Panel::new(x, y).data(cloud).horizontal(Stroke::Model, "", 0.0);
        Self::grid([
            panel(Axis::new(format!("predicted {target}")), &residuals.by_prediction),
            panel(Axis::of_kind("row", Kind::Whole), &residuals.by_row),
        ])
    }
}
