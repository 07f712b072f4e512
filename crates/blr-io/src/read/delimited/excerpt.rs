//! The first rows of a text as cells, by which its layout is judged.

use super::cursor::Cursor;
use crate::read::{
    cell::{self, Missing, date, number},
    column::Kind,
    options::Delimiter,
    profile::Tally,
};

/// How many rows the layout is judged by, titles included.
const LAYOUT_ROWS: usize = 100;

/// One of the first rows.
pub(super) struct Row {
    pub(super) cells: Vec<String>,
    /// The offset and the line of the row, and of what follows it.
    pub(super) start: (usize, u64),
    pub(super) end: (usize, u64),
    pub(super) starts_quoted: bool,
}

impl Row {
    pub(super) fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// Returns the number of cells, less the empty ones at the end.
    pub(super) fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn is_all_words(&self, missing: &Missing) -> bool {
        self.filled().all(|cell| !is_value(cell, missing))
    }
}

/// Whether `cell` is a number, a date, a boolean or a mark for no value, and so is no word.
pub(super) fn is_value(cell: &str, missing: &Missing) -> bool {
    missing.has(cell)
        || number::parse(cell).is_some()
        || date::parse(cell).is_some()
        || cell::boolean(cell).is_some()
}

/// Returns what `rows` hold in `column`.
pub(super) fn kind(rows: &[Row], column: usize, missing: &Missing) -> Kind {
    let mut tally = Tally::default();
    rows.iter().filter_map(|row| row.cells.get(column)).for_each(|cell| tally.add(cell, missing));
    tally.kind()
}

/// Returns the first rows, each with its number of cells, of which it holds at most `most_cells`.
pub(super) fn first_rows(
    text: &str,
    (at, line): (usize, u64),
    delimiter: Delimiter,
    most_cells: usize,
) -> Vec<(Row, usize)> {
    let mut cursor = Cursor::new(text, delimiter, line);
    cursor.at = at;
    let (mut rows, mut held) = (Vec::new(), 0);
    // Below the first row `#` may start a cell, and the row above tells how wide a row is.
    let mut width = None;
    while rows.len() < LAYOUT_ROWS && (held < 20_000 || rows.len() < 3) && cursor.find_row(width) {
        let (start, starts_quoted) = ((cursor.at, cursor.line), cursor.rest().starts_with(b"\""));
        let mut cells = Vec::new();
        let Ok(count) =
            cursor.row(|index, cell| cells.extend((index < most_cells).then(|| cell.to_owned())))
        else {
            break;
        };
        held += count;
        width = (count > 1).then_some(count);
        rows.push((Row { cells, start, end: (cursor.at, cursor.line), starts_quoted }, count));
    }
    rows
}
