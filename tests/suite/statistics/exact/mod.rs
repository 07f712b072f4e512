//! Each prior as a textbook would write it, by normal equations in 32-digit arithmetic. Nothing here
//! shares code or method with the library.

mod dense;
mod fixed;
mod shrunk;

pub(super) use dense::{Exact, Symmetric, wide};
pub(super) use fixed::{conjugate, flat, gaussian, marginal_log_density};
pub(super) use shrunk::{Standardized, Term};
