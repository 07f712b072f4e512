//! Writing tables as CSV, Parquet or JSON Lines, and writing any file whole or not at all.
//!
//! [`Columns`] encodes batches of rows on any thread, and a [`TableWriter`] takes them in order.
//!
//! ```
//! use blr_io::write::{Columns, Format, TableWriter};
//!
//! let columns = Columns::new(Format::JsonLines, Vec::new(), vec!["mean".into(), "sd".into()], false);
//! let mut writer = TableWriter::new(&columns, Vec::new())?;
//! writer.write(columns.encode(&[], 0..2, &[1.5, 0.25, -2.0, f64::NAN]))?;
//! assert_eq!(writer.finish()?, b"{\"mean\":1.5,\"sd\":0.25}\n{\"mean\":-2.0,\"sd\":null}\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod csv;
mod file;
mod json;
#[cfg(feature = "parquet")]
mod parquet;
mod table;

pub use csv::CsvWriter;
pub use file::{Draft, OutputFile, real_path};
pub use table::{Columns, Encoded, Format, TableWriter};
