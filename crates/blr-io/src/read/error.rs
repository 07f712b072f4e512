//! What can be wrong with a table, and where.

use std::fmt;

/// The most levels that a column of categories may have.
pub const MAX_LEVELS: usize = 2000;

/// The most bytes that one row may take.
pub const MAX_ROW_BYTES: usize = 16 << 20;

/// Where a row is in its source, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// The line of a text file on which the row starts.
    Line(u64),
    /// The row of a sheet, a Parquet file or a frame.
    Row(u64),
}

/// A source, with the row and the column where they are known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The path as it was given, or a name such as `standard input`.
    pub source: String,
    /// The row.
    pub position: Option<Position>,
    /// The column's name.
    pub column: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.source)?;
        match self.position {
            Some(Position::Line(line)) => write!(out, ", line {line}")?,
            Some(Position::Row(row)) => write!(out, ", row {row}")?,
            None => {}
        }
        self.column.iter().try_for_each(|name| write!(out, ", column {}", Shown(name)))
    }
}

/// A table could not be read. The message names the place, the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}", .0.0, .0.1)]
pub struct ReadError(Box<(Place, Problem)>);

impl ReadError {
    /// Returns the error for `problem` at `place`.
    pub fn new(place: Place, problem: Problem) -> Self {
        Self(Box::new((place, problem)))
    }

    /// Returns where the problem is.
    pub fn place(&self) -> &Place {
        &self.0.0
    }

    /// Returns what the problem is.
    pub fn problem(&self) -> &Problem {
        &self.0.1
    }
}

/// The cause of a [`ReadError`]. A lone string is the text of the cell at fault, unless stated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Problem {
    #[error("cannot be read: {0}")]
    Io(std::io::Error),
    #[error("cannot be read as {format}: {reason}")]
    Damaged { format: &'static str, reason: String },
    #[error("is {0}, which cannot be read; save it as CSV")]
    UnsupportedFormat(&'static str),
    #[error("is empty: it has no header and no rows")]
    Empty,
    #[error("can be read only once; save it to a file first")]
    AlreadyRead,
    #[error("has no sheet {}; its sheets are {}", Shown(name), Listed(sheets))]
    UnknownSheet { name: String, sheets: Vec<String> },
    #[error("has no column {}; its columns are {}", Shown(name), Listed(columns))]
    UnknownColumn { name: String, columns: Vec<String> },
    #[error(
        "{} could be any of the columns {}; give each its own name",
        Shown(name),
        Listed(matches)
    )]
    AmbiguousColumn { name: String, matches: Vec<String> },
    #[error("holds values of type {0}, which are not numbers, dates or text")]
    UnsupportedType(String),
    #[error(
        "the text is not UTF-8; name its encoding, such as --encoding windows-1252 or --encoding utf-16le"
    )]
    NotUtf8,
    #[error("the row is longer than the limit of 16 MiB; look for a quote that is never closed")]
    RowTooLong,
    #[error(
        "has more than the limit of 200,000 columns; pass --delimiter if its cells were misjudged"
    )]
    TooManyColumns,
    #[error("a quote opens a cell and is not closed at the cell's end; close it, or remove it")]
    UnclosedQuote,
    #[error(
        "the row has {found} {} where the table has {expected}; fix the row, or pass --delimiter or \
         --skip-rows if the table's layout was misjudged",
        if *found == 1 { "cell" } else { "cells" }
    )]
    Ragged { expected: usize, found: usize },
    #[error("the last row, {}, looks like the total of the rows above; remove it, or rename it if it is data", Shown(.0))]
    TotalRow(String),
    #[error(
        "{0} is not a number; fix the cell, pass --missing {0} if it stands for no value, or put the \
         column in C() if it holds categories",
        Shown(cell)
    )]
    NotANumber { cell: String },
    #[error(
        "{0} is not a date like the others in its column; fix the cell, pass --date-order if day and \
         month were misjudged, or pass --missing {0} if it stands for no value",
        Shown(cell)
    )]
    NotADate { cell: String },
    #[error("holds numbers, where the model has dates; write them as dates, such as 2024-01-31")]
    NumbersForDates,
    #[error("holds dates, where the model or another file has plain numbers; write all alike")]
    DatesForNumbers,
    #[error("{0} is infinite; fix the cell, or pass --missing {0} to skip such rows", Shown(cell))]
    Infinite { cell: String },
    #[error(
        "{} could have a decimal mark or a thousands separator; pass --decimal , or --decimal .",
        Shown(.0)
    )]
    AmbiguousNumber(String),
    #[error(
        "{} does not have the decimal mark that the table is read with; fix the cell, or pass \
         --decimal , or --decimal .",
        Shown(.0)
    )]
    OtherDecimal(String),
    #[error(
        "{} could have the day or the month first; pass --date-order dmy or --date-order mdy",
        Shown(.0)
    )]
    AmbiguousDate(String),
    #[error(
        "the column starts with words such as {} and goes on with numbers such as {}; pass --missing \
         for a word that stands for no value, or put the column in C() if it holds categories",
        Shown(word),
        Shown(number)
    )]
    NumbersAmongWords { word: String, number: String },
    #[error(
        "has more than the limit of 2,000 levels, as a column of IDs would; leave it out of the formula"
    )]
    TooManyLevels,
}

/// Users' text in a message: quoted, cut short, and with control characters made harmless.
struct Shown<'a>(&'a str);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(60) {
            Some((end, _)) => write!(out, "{:?}…", &self.0[..end]),
            None => write!(out, "{:?}", self.0),
        }
    }
}

struct Listed<'a>(&'a [String]);

impl fmt::Display for Listed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST: usize = 30;
        for (index, name) in self.0.iter().take(MOST).enumerate() {
            write!(out, "{}{}", if index == 0 { "" } else { ", " }, Shown(name))?;
        }
        match self.0.len().saturating_sub(MOST) {
            0 => Ok(()),
            rest => write!(out, " and {rest} more"),
        }
    }
}

/// A source as its errors name it.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub(super) name: std::sync::Arc<str>,
    /// [`Position::Line`] or [`Position::Row`].
    pub(super) position: fn(u64) -> Position,
}

impl Origin {
    pub(super) fn place(&self, line: Option<u64>, column: Option<&str>) -> Place {
        Place {
            source: self.name.to_string(),
            position: line.map(self.position),
            column: column.map(str::to_owned),
        }
    }

    pub(super) fn error(&self, problem: Problem) -> ReadError {
        ReadError::new(self.place(None, None), problem)
    }

    #[cfg(any(feature = "arrow", feature = "xlsx"))]
    pub(super) fn damaged(&self, format: &'static str, reason: impl fmt::Display) -> ReadError {
        self.error(Problem::Damaged { format, reason: reason.to_string() })
    }

    /// Runs another library's decoder. These check most of what they read, and panic on the rest.
    #[cfg(any(feature = "parquet", feature = "xlsx"))]
    pub(super) fn decode<T, E: fmt::Display>(
        &self,
        format: &'static str,
        decoder: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, ReadError> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(decoder))
            .map_err(|_| self.damaged(format, "its parts contradict each other"))?
            .map_err(|error| self.damaged(format, error))
    }

    pub(super) fn io_error(&self, error: std::io::Error) -> ReadError {
        self.error(Problem::Io(error))
    }

    pub(super) fn error_at(&self, line: u64, column: Option<&str>, problem: Problem) -> ReadError {
        ReadError::new(self.place(Some(line), column), problem)
    }
}
