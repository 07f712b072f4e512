//! What stands below the rows: empty lines, sources and notes.

use super::{
    cursor::{Cursor, is_empty_row},
    excerpt::is_value,
    layout::Layout,
};
use crate::read::{cell::Missing, options::Delimiter};

/// Where a table ends, if no row follows.
pub(super) struct End {
    /// The length of the rows.
    pub(super) rows: usize,
    /// The offsets of the first and the last line of text below them.
    pub(super) text: Option<(usize, usize)>,
}

enum Line {
    Empty,
    Comment,
    Row,
    /// Words that do not fill the table's columns. They may be a row that was cut short, so they open
    /// a footer only if they read as a note, or as text that an empty line sets apart.
    Loose {
        is_note: bool,
        is_text: bool,
    },
}

/// Returns the end of the table in `bytes`, which are whole rows.
pub(super) fn find(bytes: &[u8], layout: &Layout, missing: &Missing) -> End {
    let (mut rows, mut below) = (bytes.len(), Vec::<(Line, usize, usize)>::new());
    while rows > 0 && !layout.is_json {
        // `\r\r\n` is one ending, as CRLF written in text mode has it.
        let mut length = rows - 1;
        while bytes[rows - 1] == b'\n' && bytes[..length].ends_with(b"\r") {
            length -= 1;
        }
        let start = memchr::memrchr2(b'\n', b'\r', &bytes[..length]).map_or(0, |at| at + 1);
        match classify(&bytes[start..length], layout, missing) {
            Line::Row => break,
            Line::Empty if matches!(below.last(), Some((Line::Empty, ..))) => {}
            line => below.push((line, start, rows)),
        }
        rows = start;
    }
    let (mut text, mut is_apart, mut is_open) = (None, false, false);
    for (line, start, end) in below.into_iter().rev() {
        match line {
            Line::Empty => is_apart = true,
            Line::Loose { is_note, is_text } if !(is_open || is_note || (is_apart && is_text)) => {
                (rows, text, is_apart) = (end, None, false);
            }
            _ => {
                is_open |= matches!(line, Line::Loose { .. });
                text = Some((text.map_or(start, |(first, _)| first), start));
            }
        }
    }
    End { rows, text }
}

fn classify(line: &[u8], layout: &Layout, missing: &Missing) -> Line {
    let width = layout.names.len();
    // An odd quote closes a cell of several lines.
    if memchr::memchr_iter(b'"', line).count() % 2 == 1 || (width == 1 && line.starts_with(b"\"\""))
    {
        return Line::Row;
    } else if is_empty_row(line, layout.delimiter) {
        return Line::Empty;
    }
    let text = String::from_utf8_lossy(line) + "\n";
    let mut cursor = Cursor::new(&text, layout.delimiter, 0);
    if !cursor.find_row(Some(width)) {
        return Line::Comment;
    }
    let (mut extent, mut has_values, mut first) = (0, false, String::new());
    let found = cursor.row(|column, cell| {
        if !cell.is_empty() {
            extent = column + 1;
            has_values = has_values || is_value(cell, missing);
            first.push_str(if column == 0 { cell } else { "" });
        }
    });
    let Ok(found) = found else { return Line::Row };
    let fits = found >= layout.required && extent <= width;
    if is_value(&first, missing) || (fits && (extent > 1 || layout.required == 1)) {
        return Line::Row;
    }
    let words = text.split_whitespace().count();
    let is_marked = first.starts_with(['(', '[', '*', '©', '†'])
        || first.contains(": ")
        || first.ends_with(':');
    // Spaces cut a sentence into cells, of which a year is a value.
    let is_text = (!has_values || layout.delimiter == Delimiter::SPACES) && (words > 1 || !fits);
    let is_sentence = !has_values && words > 2 && (found == 1 || extent > width);
    Line::Loose { is_note: is_marked || is_sentence, is_text }
}
