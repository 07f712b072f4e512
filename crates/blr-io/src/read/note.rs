//! What a reader should know of a table that was read all the same.

use std::ops::RangeInclusive;

use blr_text::{Message, Remedy, message};

use super::error::{Origin, Position};

/// Something that was passed over or decided, in the order in which a file has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Note {
    Title,
    CommentHeader,
    NumberHeader,
    Units,
    Comment,
    LateKey,
    Footer,
}

impl Note {
    pub(super) fn message(self, origin: &Origin, lines: &RangeInclusive<u64>) -> Message {
        let unit = if matches!((origin.position)(0), Position::Line(_)) { "line" } else { "row" };
        let lines = match (lines.start(), lines.end()) {
            (first, last) if first == last => format!("{unit} {first}"),
            (first, last) => format!("{unit}s {first} to {last}"),
        };
        let note = match self {
            Self::Title => message!("passed over the text above the table, on {lines}"),
            Self::CommentHeader => message!("the comment on {lines} names the columns"),
            Self::NumberHeader => message!(
                "the numbers on {lines} name the columns; pass {} if they are data",
                Remedy::Header(false)
            ),
            Self::Units => message!("passed over the units under the header, on {lines}"),
            Self::Comment => message!("passed over comments among the rows, from {lines} on"),
            Self::LateKey => message!(
                "passed over a key on {lines}, as the first rows do not have it; give it to the \
                 first row, as null, to make it a column"
            ),
            Self::Footer => message!("passed over the text below the table, on {lines}"),
        };
        message!("{}: {}", &*origin.name, note)
    }
}
