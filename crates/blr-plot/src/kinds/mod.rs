//! The standard figures of a regression.

mod calibration;
mod coefficients;
mod fit;
mod joint;
mod learning;
mod residuals;

pub use calibration::Calibration;
pub use coefficients::Coefficient;
pub use fit::Prediction;
pub use joint::Joint;
pub use learning::Learning;
pub use residuals::Residuals;
