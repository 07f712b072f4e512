//! Accumulators that take rows in one pass, with no known range, in bounded memory.

mod cloud;
mod grid;
mod trace;

pub use cloud::Cloud;
pub(crate) use grid::{Cell, Grid};
pub use trace::Trace;
