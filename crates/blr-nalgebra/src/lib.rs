//! The linear-algebra traits of blr on [nalgebra], and nalgebra's matrices as input.
//!
//! nalgebra blocks only its general product, so on many columns the Gram product, the solve and the
//! factorisations here split their work until nearly all of it is such products.

mod cholesky;
mod convert;
mod householder;
mod product;
mod solve;
mod view;

use blr_core::linalg::Backend;

pub use convert::to_nalgebra;
pub use nalgebra;

/// The backend that runs on nalgebra: pure Rust.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nalgebra;

impl Backend for Nalgebra {
    fn name(&self) -> &'static str {
        "nalgebra"
    }
}
