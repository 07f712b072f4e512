//! Rows that a robust fit has set aside, and that would squash all the others into one line.

use blr::Predictive;
use blr_table::Model;
use blr_text::counted;

/// How many of its predicted scales a row may lie from the curve and still be drawn.
const FARTHEST: f64 = 30.0;

pub(super) fn is_robust(model: &Model) -> bool {
    model.reweighted().is_some_and(|fit| fit.tail_dof().is_some())
}

pub(super) fn is_remote(actual: f64, prediction: &Predictive) -> bool {
    (actual - prediction.mean()).abs() > FARTHEST * prediction.observation().scale()
}

/// Says how many `rows` were left out, if any were.
pub(super) fn note(rows: u64) -> Option<String> {
    (rows > 0).then(|| {
        format!("Not drawn: {} over {FARTHEST} noise scales from the curve.", counted(rows, "row"))
    })
}
