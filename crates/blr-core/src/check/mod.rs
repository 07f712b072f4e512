//! How well a posterior predicts: leave-one-out in closed form, scores of any predictions, and findings.

mod findings;
mod leave_one_out;
mod scores;

pub use findings::{Axis, Diagnosis, Finding};
pub use leave_one_out::LeaveOneOut;
pub(crate) use leave_one_out::leave_one_out;
pub use scores::{Calibration, Scores};
