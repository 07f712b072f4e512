//! What every format offers: columns, and rows in parts that can be converted on any thread.

use std::{
    collections::BTreeMap,
    ops::RangeInclusive,
    sync::{Mutex, OnceLock, PoisonError},
};

use super::{
    batch::{Batch, Reading},
    cell::Missing,
    column::{Header, Kind},
    error::{Origin, ReadError},
    note::Note,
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
    /// The value of each of the last columns, which are partition keys and are not stored.
    pub(super) constants: Vec<String>,
    /// The first lines that each note is about.
    notes: Mutex<BTreeMap<Note, RangeInclusive<u64>>>,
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
        let (constants, notes, late_profiles) = Default::default();
        Self { origin, header, profiles, missing, size, constants, notes, late_profiles }
    }

    pub(super) fn stored_columns(&self) -> usize {
        self.profiles.len() - self.constants.len()
    }

    /// Records a note. Parts are converted in any order, and the earliest lines win.
    pub(super) fn note(&self, note: Note, lines: RangeInclusive<u64>) {
        let mut notes = self.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if notes.get(&note).is_none_or(|known| lines.start() < known.start()) {
            notes.insert(note, lines);
        }
    }

    pub(super) fn notes(&self) -> BTreeMap<Note, RangeInclusive<u64>> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).clone()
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
        let columns: Vec<usize> = (0..schema.stored_columns()).filter(is_late).collect();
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

    fn schema_mut(&mut self) -> &mut Schema;

    fn parts<'a>(&'a self, wanted: &'a [Wanted]) -> Result<Parts<'a>, ReadError>;

    /// Shows the text cells of `columns` from the top, as far as they can be had without disturbing
    /// a read. `found` gets an index into `columns`, and returns true when it has seen enough of
    /// that one. A fault ends the search: the read itself will report it.
    fn search(&self, columns: &[usize], found: &mut dyn FnMut(usize, &str) -> bool);

    fn is_repeatable(&self) -> bool {
        true
    }
}
