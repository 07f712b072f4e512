//! Bayesian linear regression that needs no tuning.
//!
//! ```
//! let x = [[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 7.0], [6.0, 5.0]];
//! let y = [1.4, 1.5, 3.6, 3.4, 5.3, 5.5];
//! let posterior = blr::fit(&x, &y)?;
//! let next = posterior.predict_row(&[7.0, 6.0])?;
//! assert!(next.interval(0.95)?.contains(6.3));
//! # Ok::<(), blr::Error>(())
//! ```
//!
//! Rows go into a [`Summary`], through a [`Basis`] if they are to be curves or categories. A [`Prior`] turns
//! the summary into a [`Posterior`], which gives a [`Predictive`] for each new row. [`Online`] does all of
//! that row by row. [`Reweighting`] fits noise that varies or has outliers. A [`Model`] assembles any of
//! these from one [`Spec`] of settings.
//!
//! The features `faer` (the default), `nalgebra` and `ndarray` each add a backend, and let that library's
//! matrices and vectors be passed as they are. The types here run on the first of them that is on;
//! [`Summary::with_backend`] picks another. The feature `serde` makes summaries, priors and online models
//! serialisable.

#[cfg(not(any(feature = "faer", feature = "nalgebra", feature = "ndarray")))]
compile_error!("blr needs a backend: turn on one of its features `faer`, `nalgebra` or `ndarray`");

#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod backend;
#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
mod defaults;

#[cfg(any(feature = "faer", feature = "nalgebra", feature = "ndarray"))]
pub use {backend::*, defaults::*};

pub use blr_core::basis::{Basis, Expanded, evenly_spaced};
pub use blr_core::input::{Block, Rows, Terms, Values, Weight, Weights};
#[doc(hidden)]
pub use blr_core::linalg::checkpoint;
pub use blr_core::linalg::{Backend, MatRef, Matrix};
pub use blr_core::{
    Alias, Axis, Calibration, Clash, Coefficient, Column, Covariance, Diagnosis, Distrusted, Error,
    Finding, Forgetting, Interval, LeaveOneOut, Level, MAX_COEFFICIENTS, MAX_VALUE, MAX_WEIGHT,
    Normal, Observations, Pass, Predictions, Predictive, Prior, PriorKind, Result, Reweighting,
    Scores, Setting, Spec, Status, Student, Totals, Tuning,
};

/// The types that take their backend as a parameter.
pub mod generic {
    pub use blr_core::{Draws, Fitted, Model, Online, Posterior, Reweighted, Summary};
}
