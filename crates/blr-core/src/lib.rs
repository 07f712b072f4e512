//! The statistics of Bayesian linear regression, over linear-algebra traits.
#![allow(dead_code, unused_imports)]

mod error;
pub mod input;
pub mod linalg;

pub use error::{Column, Error, MAX_COEFFICIENTS, MAX_VALUE, MAX_WEIGHT, Result};
