//! The columns that a formula's names stand for.

use std::ops::Range;

use crate::error::Fault;

/// A column that a name stands for.
#[derive(Clone, Debug)]
pub struct Found {
    /// The one spelling that the model uses for it.
    pub name: String,
    /// Whether it holds categories.
    pub is_text: bool,
    /// Whether it holds dates, if that is known.
    pub is_date: Option<bool>,
}

/// The columns that a formula is read against.
pub trait Names {
    /// Returns the column called `name`, which stands at `span` in the formula.
    fn find(&mut self, name: &str, span: &Range<usize>) -> Result<Found, Fault>;

    /// Returns the columns that `.` stands for.
    fn others(&mut self) -> Vec<Found>;
}

/// Takes each name for a column of numbers, as the multiplied-out text of a formula means it.
pub struct AsWritten;

impl Names for AsWritten {
    fn find(&mut self, name: &str, _: &Range<usize>) -> Result<Found, Fault> {
        Ok(Found { name: name.to_owned(), is_text: false, is_date: None })
    }

    fn others(&mut self) -> Vec<Found> {
        Vec::new()
    }
}

/// Returns the one of `names` that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distances are quadratic, and a cell may be megabytes long.
    let fold = |text: &str| text.chars().take(64).collect::<String>().to_lowercase();
    let name = fold(name);
    let length = name.chars().count();
    let distance = |other: &'a str| {
        let folded = fold(other);
        let is_start = length >= 3 && folded.starts_with(&name);
        let edits = strsim::osa_distance(&name, &folded);
        let is_near = edits < length && edits <= length.div_ceil(3);
        (is_near || is_start).then_some((edits, other))
    };
    names.filter_map(distance).min_by_key(|found| found.0).map(|found| found.1)
}
