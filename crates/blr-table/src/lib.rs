//! Models of tables: named columns to and from the statistics, and the model file.
//!
//! ```
//! use blr_table::read::{Options, Table};
//! use blr_table::{Model, Settings};
//!
//! let text = "x,kind,y\n1,a,1.2\n2,b,4.1\n3,a,2.9\n4,b,6.2\n5,a,5.1\n";
//! let table = Table::from_reader("example", text.as_bytes(), &Options::default())?;
//! let model = Model::fit(&"y ~ x + kind".parse()?, &table, &Settings::default())?;
//! let overview = model.overview(0.95)?;
//! assert_eq!(overview.coefficients[2].name, "kind[b]");
//! println!("{overview}");
//! # Ok::<(), blr_table::Error>(())
//! ```
//!
//! A [`Formula`] and a [table](read::Table) give a [`Design`], which turns the table's rows into
//! [`Block`]s of numbers. A [`Model`] is a design with the summary of the rows that it has learned.

mod design;
mod error;
mod inputs;
mod model;
mod output;
mod schema;
pub mod sealed;

pub use blr_formula::{Formula, FormulaError};
pub use blr_io::{read, write};
pub use design::{Block, Design, Extent, NewLevels, Remote, Seen, Tally, Variable};
pub use error::{Error, Result};
pub use inputs::{MAX_INPUTS, Repeats};
pub use model::*;
pub use output::{Content, Output, Results};
