//! Formulas, tables and the model file.

pub mod read;
pub mod write;
