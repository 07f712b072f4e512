//! What a caller can say about a table before it is opened.

use std::{fmt, str::FromStr, sync::Arc};

use blr_text::Message;

/// How to open a table. The defaults find everything from the content.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// What separates cells.
    pub delimiter: Option<Delimiter>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The encoding of text that has no byte-order mark, if it is not UTF-8.
    pub encoding: Option<Encoding>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// Lines to pass over at the top of text or of a sheet.
    pub skip_rows: usize,
    /// The sheet of a workbook, by name or by position from 1. The default is the first with a table.
    pub sheet: Option<String>,
    /// More words or numbers that stand for no value. An empty one sets aside those that are remembered.
    pub missing: Vec<String>,
    /// How to read `03/04/2020`.
    pub date_order: Option<DateOrder>,
    /// How a model's earlier tables were read.
    pub remembered: Conventions,
    /// How pipes are treated.
    pub access: Access,
    /// Told how far each read has come.
    pub progress: Option<Progress>,
    /// Told each of the [notes](super::Table::notes) once, after the opening or the read that found it.
    pub listener: Option<Listener>,
}

/// How a table's cells were read: what [`Table::conventions`](super::Table::conventions) returns,
/// and [`Options::remembered`] takes for a later table.
///
/// There the markers add to [`Options::missing`]. The mark and the order decide only the cells that
/// neither the other options nor the table itself settle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conventions {
    /// The words or numbers that stand for no value, beyond the usual ones.
    pub missing: Vec<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// How to read `03/04/2020`.
    pub date_order: Option<DateOrder>,
}

impl Options {
    /// Returns the markers that are remembered and those that are given, each once.
    pub(super) fn markers(&self) -> Vec<String> {
        let forgets = self.missing.iter().any(String::is_empty);
        let mut markers = if forgets { Vec::new() } else { self.remembered.missing.clone() };
        for marker in self.missing.iter().filter(|marker| !marker.is_empty()) {
            if !markers.contains(marker) {
                markers.push(marker.clone());
            }
        }
        markers
    }
}

/// How standard input and other pipes are treated. Files can always be read again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Access {
    /// Read once, as it comes.
    #[default]
    Once,
    /// Copied to a temporary file on opening, so that it can be read again.
    Repeated,
    /// Read once, never waiting for more than the next row: for [`Table::follow`](super::Table::follow).
    Live,
}

/// A function that is called with the bytes read so far and, where it is known, their total.
#[derive(Clone)]
pub struct Progress(pub(super) Arc<dyn Fn(u64, Option<u64>) + Send + Sync>);

impl Progress {
    /// Wraps `report`, which is called once for each batch and starts from zero on each read.
    pub fn new(report: impl Fn(u64, Option<u64>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(report))
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Progress")
    }
}

/// A function that shows a note.
pub type Listener = fn(Message);

/// What separates cells. Parses from one character or a name such as `tab` or `space`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delimiter(pub(super) u8);

impl Delimiter {
    /// `,`
    pub const COMMA: Self = Self(b',');
    /// `;`
    pub const SEMICOLON: Self = Self(b';');
    /// One tab.
    pub const TAB: Self = Self(b'\t');
    /// `|`
    pub const BAR: Self = Self(b'|');
    /// Any run of spaces and tabs, as in aligned columns.
    pub const SPACES: Self = Self(b' ');
}

impl FromStr for Delimiter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_bytes() {
            b"comma" => Ok(Self::COMMA),
            b"semicolon" => Ok(Self::SEMICOLON),
            b"tab" | b"\\t" => Ok(Self::TAB),
            b"bar" | b"pipe" => Ok(Self::BAR),
            b"space" | b"spaces" | b"whitespace" => Ok(Self::SPACES),
            &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n.+-/".contains(&byte) => {
                Ok(Self(byte))
            }
            _ => Err(
                "expected comma, semicolon, tab, bar, space, or one ASCII symbol that is not a quote or part of a number or date",
            ),
        }
    }
}

/// The decimal mark. The other of the two may separate thousands. Parses from `.` or `,`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1.5`
    Point,
    /// `1,5`
    Comma,
}

impl FromStr for Decimal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "." | "point" | "dot" | "period" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err("expected . or , (or point or comma)"),
        }
    }
}

/// Which of day and month comes first in a date that ends with the year. Parses from `dmy` or `mdy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// `31/01/2020`
    DayFirst,
    /// `01/31/2020`
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "dmy" | "day-first" => Ok(Self::DayFirst),
            "mdy" | "month-first" => Ok(Self::MonthFirst),
            _ => Err("expected dmy or mdy"),
        }
    }
}

/// A text encoding. Parses from a label of the WHATWG Encoding Standard, such as `latin1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Python and R spell some labels with a hyphen that the standard lacks: `latin-1`.
        [text, &text.replace('-', "")]
            .iter()
            .find_map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()))
            .map(Self)
            .ok_or(
                "expected an encoding such as utf-8, utf-16le, windows-1252, latin1 or shift_jis",
            )
    }
}
