//! What is asked of a table, and the batches of columns that answer it.

use super::error::{Origin, Place};

/// How a column is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// As [`Values::Numbers`]. Dates and times count in days since 1970, and booleans are 0 and 1.
    Number,
    /// As [`Values::Categories`], whatever the cells hold: for `C(x)` and for a saved model's levels.
    Category,
    /// As [`Values::Categories`], for a column taken as categories only because it starts with
    /// words. It is an error if the column goes on with numbers.
    InferredCategory,
    /// As [`Values::Texts`].
    Text,
    /// As [`Values::Texts`] that hold the array of a column with a stored type, and no cells: for
    /// copying it to Parquet, whatever that type is.
    Stored,
}

/// A column to read, and how.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The column's name, as for [`Table::column`](super::Table::column).
    pub column: String,
    /// How to read it.
    pub reading: Reading,
    /// Whether it must hold dates, or must not. Both read as numbers, but not on the same scale.
    pub dates: Option<bool>,
}

impl Request {
    /// Asks for `column` read as `reading`.
    pub fn new(column: impl Into<String>, reading: Reading) -> Self {
        Self { column: column.into(), reading, dates: None }
    }

    /// Asks for `column` as numbers.
    pub fn number(column: impl Into<String>) -> Self {
        Self::new(column, Reading::Number)
    }
}

/// One column of a batch.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Finite numbers, with NaN for a missing cell.
    Numbers(Vec<f64>),
    /// Levels.
    Categories(Categories),
    /// Cells as they were written.
    Texts(Texts),
}

/// A column of categories, coded within one batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Categories {
    /// For each row, an index into `levels`, or [`Categories::MISSING`].
    pub codes: Vec<u32>,
    /// The distinct levels that occur in the batch, in order of first appearance. There are at most
    /// [`MAX_LEVELS`](super::MAX_LEVELS); whoever joins batches must check their union.
    pub levels: Vec<String>,
}

impl Categories {
    /// The code of a missing cell.
    pub const MISSING: u32 = u32::MAX;

    /// Returns the level of `row`, or `None` if the cell is missing or there is no such row.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.levels.get(*self.codes.get(row)? as usize).map(String::as_str)
    }
}

/// A column of cells as they were written, less their quotes and the spaces around them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
    #[cfg(feature = "arrow")]
    pub(crate) stored: Option<arrow_array::ArrayRef>,
}

impl Texts {
    /// Returns the cell of `row`.
    ///
    /// # Panics
    ///
    /// If the batch has no such row.
    pub fn get(&self, row: usize) -> &str {
        &self.joined[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub(super) fn push(&mut self, cell: &str) {
        self.joined.push_str(cell);
        self.ends.push(self.joined.len());
    }
}

/// Consecutive rows of one source, with a column for each request, in the requests' order.
///
/// A batch is never empty. The accessors panic on a request or a row that the batch does not have,
/// and on a request that was made with another [`Reading`].
#[derive(Clone, Debug)]
pub struct Batch {
    pub(super) origin: Origin,
    pub(super) lines: Vec<u64>,
    pub(super) columns: Vec<Values>,
}

impl Batch {
    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// Returns the line (or row number) of each row in its source, counted from 1.
    pub fn lines(&self) -> &[u64] {
        &self.lines
    }

    /// Returns the place of `row`, and of `column` in it, for a message.
    pub fn place(&self, row: usize, column: Option<&str>) -> Place {
        self.origin.place(Some(self.lines[row]), column)
    }

    /// Returns every column.
    pub fn columns(&self) -> &[Values] {
        &self.columns
    }

    /// Moves the columns out, and leaves the lines and the source.
    pub fn take_columns(&mut self) -> Vec<Values> {
        std::mem::take(&mut self.columns)
    }

    /// Returns the numbers that answer the request at this index.
    pub fn numbers(&self, request: usize) -> &[f64] {
        match &self.columns[request] {
            Values::Numbers(numbers) => numbers,
            _ => panic!("request {request} was not for numbers"),
        }
    }

    /// Keeps the first `rows` rows, and only the levels that they use.
    pub(super) fn truncate(&mut self, rows: usize) {
        self.lines.truncate(rows);
        for column in &mut self.columns {
            match column {
                Values::Numbers(numbers) => numbers.truncate(rows),
                Values::Texts(texts) => texts.ends.truncate(rows),
                Values::Categories(Categories { codes, levels }) => {
                    codes.truncate(rows);
                    let last = codes.iter().filter(|&&code| code != Categories::MISSING).max();
                    levels.truncate(last.map_or(0, |&code| code as usize + 1));
                }
            }
        }
    }
}
