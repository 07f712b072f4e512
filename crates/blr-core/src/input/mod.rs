//! How callers' data comes in: block by block, from wherever it lies, without a copy of the whole.

mod copy;
mod rows;
mod source;
mod terms;
mod values;
mod weights;

pub use rows::{Block, Plain, Rows};
pub(crate) use source::{Source, block_rows, blocks, check_row};
pub use terms::Terms;
pub(crate) use terms::{Combination, Part, Term};
pub use values::Values;
pub use weights::{Weight, Weights};
