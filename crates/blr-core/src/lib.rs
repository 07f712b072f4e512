//! The statistics of Bayesian linear regression, over linear-algebra traits.
//!
//! Data flows one way, and each module uses only those before it:
//!
//! ```text
//! rows ──Basis──▶ Summary ──Prior──▶ Variances ──Solver──▶ Posterior ──▶ Predictive
//! ```
//!
//! This crate names no backend and does no I/O. Programs depend on `blr`, which picks a backend for them.

pub mod basis;
mod check;
mod error;
pub mod input;
pub mod linalg;
mod model;
mod posterior;
mod prior;
mod reweight;
#[cfg(feature = "serde")]
mod schema;
mod solver;
mod stream;
mod summary;

pub use check::{Axis, Calibration, Diagnosis, Finding, LeaveOneOut, Scores};
pub use error::{Clash, Column, Error, MAX_COEFFICIENTS, MAX_VALUE, MAX_WEIGHT, Result, Setting};
pub use model::{Covariance, Fitted, Model, PriorKind, Spec};
pub use posterior::{
    Alias, Coefficient, Draws, Interval, Level, Posterior, Predictions, Predictive, Student,
};
pub use prior::{Normal, Prior, Status, Tuning};
pub use reweight::{Distrusted, Observations, Pass, Reweighted, Reweighting, Totals};
pub use stream::{Forgetting, Online};
pub use summary::Summary;
