//! What every format offers: columns, and rows in parts that can be converted on any thread.

use super::{
    batch::{Batch, Reading},
    cell::Missing,
    column::Header,
    error::{Origin, ReadError},
    profile::Profile,
};

/// What opening a source found out.
#[derive(Debug)]
pub(super) struct Schema {
    pub(super) origin: Origin,
    pub(super) header: Header,
    pub(super) profiles: Vec<Profile>,
    pub(super) missing: Missing,
    /// The total that [`Part::done`] counts towards.
    pub(super) size: Option<u64>,
}

/// A request with its column found in one source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wanted {
    pub(super) column: usize,
    pub(super) reading: Reading,
}

/// The rows of a part up to its first bad one, and that row's error.
pub(super) type Converted = (Batch, Option<ReadError>);

/// Some rows that have been fetched and not yet converted.
pub(super) struct Part<'a> {
    pub(super) convert: Box<dyn FnOnce() -> Converted + Send + 'a>,
    /// The bytes to convert, as a measure of the work.
    pub(super) bytes: usize,
    /// How many bytes of the source have been read.
    pub(super) done: u64,
}

/// A source's parts in order. Their boundaries depend on the source alone.
pub(super) type Parts<'a> = Box<dyn Iterator<Item = Result<Part<'a>, ReadError>> + 'a>;

pub(super) trait Source: Send + Sync {
    fn schema(&self) -> &Schema;

    fn parts<'a>(&'a self, wanted: &'a [Wanted]) -> Result<Parts<'a>, ReadError>;

    /// Shows the text cells of `column` from the top, as far as they can be had without disturbing
    /// a read, until `found` returns true. A fault ends the search: the read itself will report it.
    fn search(&self, column: usize, found: &mut dyn FnMut(&str) -> bool);

    fn is_repeatable(&self) -> bool {
        true
    }
}
