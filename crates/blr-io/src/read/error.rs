//! What can be wrong with a table, and where.

use std::fmt;

use blr_text::{Message, Remedy, at_most, counted, message, quoted};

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
        self.column.iter().try_for_each(|name| write!(out, ", column {}", quoted(name)))
    }
}

/// A table could not be read. The message names the place, the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub struct ReadError(Box<(Place, Problem)>);

impl ReadError {
    /// Returns the error for `problem` at `place`.
    pub fn new(place: Place, problem: Problem) -> Self {
        Self(Box::new((place, problem)))
    }

    /// Returns the place, the cause and the way out, for a front end to word.
    pub fn message(&self) -> Message {
        message!("{}: {}", self.place().to_string(), self.problem().message())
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
#[error("{}", self.message())]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Problem {
    Io(std::io::Error),
    Damaged { format: &'static str, reason: String },
    UnsupportedFormat(&'static str),
    Empty,
    NoTables,
    UnsureHeader,
    AlreadyRead,
    UnknownSheet { name: String, sheets: Vec<String> },
    UnknownColumn { name: String, columns: Vec<String> },
    AmbiguousColumn { name: String, matches: Vec<String> },
    UnsupportedType(String),
    NotUtf8,
    RowTooLong,
    TooManyColumns,
    UnclosedQuote,
    Ragged { expected: usize, found: usize },
    TotalRow(String),
    NotANumber { cell: String },
    NotADate { cell: String },
    NumbersForDates,
    DatesForNumbers,
    LateDate(String),
    Infinite { cell: String },
    AmbiguousNumber(String),
    OtherDecimal(String),
    AmbiguousDate(String),
    NumbersAmongWords { word: String, number: String },
    TooManyLevels,
}

impl Problem {
    fn message(&self) -> Message {
        let missing = |cell: &String| Remedy::DeclareMissing(cell.clone());
        let all = |names: &[String]| at_most(30, names.iter().map(|name| quoted(name)));
        let marks = || message!("{} or {}", Remedy::Decimal(","), Remedy::Decimal("."));
        match self {
            Self::Io(error) => message!("cannot be read: {error}"),
            Self::Damaged { format, reason } => message!("cannot be read as {format}: {reason}"),
            Self::UnsupportedFormat(format) => {
                message!("is {format}, which cannot be read; save it as CSV")
            }
            Self::Empty => "is empty: it has no header and no rows".into(),
            Self::NoTables => {
                "is a folder with no table in it, such as a .csv, .parquet or .jsonl file".into()
            }
            Self::UnsureHeader => message!(
                "the numbers in this row could be names or data; pass {} or {}",
                Remedy::Header(true),
                Remedy::Header(false)
            ),
            Self::AlreadyRead => "can be read only once; save it to a file first".into(),
            Self::UnknownSheet { name, sheets } => {
                message!("has no sheet {}; its sheets are {}", quoted(name), all(sheets))
            }
            Self::UnknownColumn { name, columns } => {
                message!("has no column {}; its columns are {}", quoted(name), all(columns))
            }
            Self::AmbiguousColumn { name, matches } => message!(
                "{} could be any of the columns {}; give each its own name",
                quoted(name),
                all(matches)
            ),
            Self::UnsupportedType(name) => {
                message!("holds values of type {name}, which are not numbers, dates or text")
            }
            Self::NotUtf8 => message!(
                "the text is not UTF-8; name its encoding, such as {} or {}",
                Remedy::Encoding("windows-1252"),
                Remedy::Encoding("utf-16le")
            ),
            Self::RowTooLong => {
                "the row is longer than the limit of 16 MiB; look for a quote that is never closed"
                    .into()
            }
            Self::TooManyColumns => message!(
                "has more than the limit of 200,000 columns; pass {} if its cells were misjudged",
                Remedy::Delimiter
            ),
            Self::UnclosedQuote => {
                "a quote opens a cell and is not closed at the cell's end; close it, or remove it"
                    .into()
            }
            Self::Ragged { expected, found } => message!(
                "the row has {} where the table has {expected}; fix the row, or pass {} or {} if \
                 the table's layout was misjudged",
                counted(*found as u64, "cell"),
                Remedy::Delimiter,
                Remedy::SkipRows
            ),
            Self::TotalRow(cell) => message!(
                "the last row, {}, looks like the total of the rows above; remove it, or rename it \
                 if it is data",
                quoted(cell)
            ),
            Self::NotANumber { cell } => message!(
                "{} is not a number; fix the cell, pass {} if it stands for no value, or put the \
                 column in C() if it holds categories",
                quoted(cell),
                missing(cell)
            ),
            Self::NotADate { cell } => message!(
                "{} is not a date like the others in its column; fix the cell, pass {} if day and \
                 month were misjudged, or pass {} if it stands for no value",
                quoted(cell),
                Remedy::AnyDateOrder,
                missing(cell)
            ),
            Self::NumbersForDates => {
                "holds numbers, where the model has dates; write them as dates, such as 2024-01-31"
                    .into()
            }
            Self::DatesForNumbers => {
                "holds dates, where the model or another file has plain numbers; write all alike"
                    .into()
            }
            Self::LateDate(cell) => message!(
                "{} is a date, but the column was empty for so long that it was taken for numbers; \
                 start with a row that has a date, or read from a file",
                quoted(cell)
            ),
            Self::Infinite { cell } => message!(
                "{} is infinite; fix the cell, or pass {} to skip such rows",
                quoted(cell),
                missing(cell)
            ),
            Self::AmbiguousNumber(cell) => message!(
                "{} could have a decimal mark or a thousands separator; pass {}",
                quoted(cell),
                marks()
            ),
            Self::OtherDecimal(cell) => message!(
                "{} does not have the decimal mark that the table is read with; fix the cell, or \
                 pass {}",
                quoted(cell),
                marks()
            ),
            Self::AmbiguousDate(cell) => message!(
                "{} could have the day or the month first; pass {} or {}",
                quoted(cell),
                Remedy::DateOrder("dmy"),
                Remedy::DateOrder("mdy")
            ),
            Self::NumbersAmongWords { word, number } => message!(
                "the column starts with words such as {} and goes on with values such as {}; pass \
                 {} for a word that stands for no value, or put the column in C() if it holds \
                 categories",
                quoted(word),
                quoted(number),
                Remedy::AnyMissing
            ),
            Self::TooManyLevels => message!(
                "has more than the limit of 2,000 levels, as a column of IDs would; leave it out of \
                 the formula"
            ),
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

    pub(super) fn io_error(&self, error: std::io::Error) -> ReadError {
        self.error(Problem::Io(error))
    }

    pub(super) fn error_at(&self, line: u64, column: Option<&str>, problem: Problem) -> ReadError {
        ReadError::new(self.place(Some(line), column), problem)
    }
}
