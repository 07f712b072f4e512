//! What a table model has to show: figures, findings in words, and the report.
//!
//! ```
//! use blr_report::{Drawing, Kind};
//! use blr_table::read::{Access, Options, Table};
//! use blr_table::{Model, Settings};
//!
//! let text = "dose,response\n1,1.2\n2,2.1\n3,2.9\n4,4.2\n5,5.1\n";
//! let options = Options { access: Access::Repeated, ..Options::default() };
//! let table = Table::from_reader("example", text.as_bytes(), &options)?;
//! let model = Model::fit(&"response ~ dose".parse()?, &table, &Settings::default())?;
//! let figure = blr_report::figure(&model, Kind::Fit, Some(&table), &Drawing::default())?;
//! assert!(figure.to_svg()?.contains("95% for the curve"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod figures;
mod findings;

pub use blr_plot::{Figure, Format};
pub use check::{Check, check};
pub use figures::{Drawing, Kind, coefficients_html, figure, refusal, report};
