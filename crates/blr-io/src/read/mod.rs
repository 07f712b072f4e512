//! Reading tables: delimited text, JSON Lines, gzip, Parquet, xlsx and Arrow, as batches of columns.
//!
//! [`Table::open`] looks at the first rows to learn the dialect and the [`Column`]s. [`Table::read`]
//! then converts the columns that are asked for, on all cores and in constant memory.
//!
//! ```
//! use blr_io::read::{Options, ReadError, Request, Table};
//!
//! let text = "Height;Weight\n151,8;47,8\n139,7;36,5\n";
//! let table = Table::from_reader("people", text.as_bytes(), &Options::default())?;
//! let mut total = 0.0;
//! table.read(
//!     &[Request::number("weight")],
//!     |batch| Ok::<f64, ReadError>(batch.numbers(0).iter().sum()),
//!     |sum| {
//!         total += sum;
//!         Ok(())
//!     },
//! )?;
//! assert_eq!(total, 47.8 + 36.5);
//! # Ok::<(), ReadError>(())
//! ```

#[cfg(feature = "arrow")]
mod arrow;
mod batch;
mod builder;
mod cell;
mod column;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
mod decoder;
mod delimited;
mod error;
mod folder;
mod input;
mod note;
mod open;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod partition;
mod pipeline;
mod profile;
mod source;
mod table;
#[cfg(feature = "xlsx")]
mod xlsx;

pub use batch::{Batch, Categories, Reading, Request, Texts, Values};
pub use column::{Column, Kind};
pub use error::{MAX_LEVELS, MAX_ROW_BYTES, Place, Position, Problem, ReadError};
pub use options::{
    Access, Conventions, DateOrder, Decimal, Delimiter, Encoding, Listener, Options, Progress,
};
pub use table::{Event, Table};
