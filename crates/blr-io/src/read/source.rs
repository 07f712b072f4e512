//! What every format offers: columns, and rows in parts that can be converted on any thread.

use std::sync::OnceLock;

use super::{
    batch::{Batch, Reading},
    cell::Missing,
    column::{Header, Kind},
    error::{Origin, ReadError},
    profile::{Profile, SAMPLE_ROWS, Tally},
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
    /// The profiles of the columns that start empty, by column, once one of them is asked for.
    late_profiles: OnceLock<Vec<(usize, Profile)>>,
}

impl Schema {
    pub(super) fn new<'a>(
        origin: Origin,
        names: impl Iterator<Item = &'a String>,
        profiles: Vec<Profile>,
        missing: Missing,
        size: Option<u64>,
    ) -> Self {
        let header =
            Header::new(names.zip(&profiles).map(|(name, profile)| (name.as_str(), profile.kind)));
        Self { origin, header, profiles, missing, size, late_profiles: OnceLock::new() }
    }

    /// Returns every profile that has been made.
    pub(super) fn known_profiles(&self) -> impl Iterator<Item = &Profile> {
        let late = self.late_profiles.get().into_iter().flatten();
        self.profiles.iter().chain(late.map(|(_, profile)| profile))
    }
}

/// Returns how to read `column`. One that starts empty is judged by its first values further down.
pub(super) fn profile(source: &dyn Source, column: usize) -> &Profile {
    let schema = source.schema();
    if schema.profiles[column].kind != Kind::Missing {
        return &schema.profiles[column];
    }
    // One search serves all such columns, of which a sparse table has hundreds.
    let late = schema.late_profiles.get_or_init(|| {
        let is_late = |&index: &usize| {
            schema.profiles[index].kind == Kind::Missing && !schema.header.columns[index].incidental
        };
        let columns: Vec<usize> = (0..schema.profiles.len()).filter(is_late).collect();
        let mut tallies = vec![(Tally::default(), 0); columns.len()];
        source.search(&columns, &mut |index, cell| {
            let (tally, rows) = &mut tallies[index];
            if *rows > 0 || !schema.missing.has(cell) {
                tally.add(cell, &schema.missing);
                *rows += 1;
            }
            *rows == SAMPLE_ROWS
        });
        let revised =
            |(column, (tally, _)): (usize, _)| (column, schema.profiles[column].revised(tally));
        columns.into_iter().zip(tallies).map(revised).collect()
    });
    late.binary_search_by_key(&column, |&(column, _)| column)
        .map_or(&schema.profiles[column], |index| &late[index].1)
}

/// A request with its column found in one source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wanted {
    pub(super) column: usize,
    pub(super) reading: Reading,
    pub(super) dates: Option<bool>,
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

    /// Shows the text cells of `columns` from the top, as far as they can be had without disturbing
    /// a read. `found` gets an index into `columns`, and returns true when it has seen enough of
    /// that one. A fault ends the search: the read itself will report it.
    fn search(&self, columns: &[usize], found: &mut dyn FnMut(usize, &str) -> bool);

    fn is_repeatable(&self) -> bool {
        true
    }
}
