//! Plain matrices, and the traits that a linear-algebra library implements to become a backend.

mod backend;
mod band;
#[doc(hidden)]
pub mod checkpoint;
pub(crate) mod elementary;
mod factor;
mod givens;
mod matrix;
pub(crate) mod vector;

pub use backend::{
    Algebra, Backend, Bidiagonal, Cholesky, NotPositive, Product, Qr, Solve, Triangle,
};
pub(crate) use band::bidiagonalize;
pub(crate) use checkpoint::Stepwise;
pub(crate) use factor::Factor;
pub(crate) use matrix::Scratch;
pub use matrix::{MatMut, MatRef, Matrix, Order};
#[doc(hidden)]
pub use vector::{instructions, use_instructions};
