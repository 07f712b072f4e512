//! What `blr.fit` is made of: tables, the options of a fit, and the model of a table.

mod figure;
mod model;
mod options;
mod source;

pub(crate) use figure::{Figure, save_report};
pub(crate) use model::{TableModel, compare};
pub(crate) use source::{Conventions, Table};
