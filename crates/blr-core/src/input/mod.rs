//! How callers' data comes in: block by block, from wherever it lies, without a copy of the whole.

mod coding;
mod copy;
mod rows;
mod smooth;
mod source;
mod terms;
mod values;
mod weights;

pub(crate) use coding::Relation;
pub use rows::{Block, Plain, Rows};
pub(crate) use source::{Source, block_rows, blocks, check_row};
pub use terms::Terms;
pub(crate) use terms::{Combination, Kind, Part, Term};
pub use values::Values;
pub use weights::{Weight, Weights};
