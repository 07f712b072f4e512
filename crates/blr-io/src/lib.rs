//! Reading and writing tables. It knows no model.

pub mod read;
pub mod write;
