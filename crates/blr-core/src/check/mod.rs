//! How well a posterior predicts: leave-one-out in closed form, and scores of any predictions.

mod leave_one_out;
mod scores;

pub use leave_one_out::LeaveOneOut;
pub(crate) use leave_one_out::leave_one_out;
pub use scores::{Calibration, Scores};
