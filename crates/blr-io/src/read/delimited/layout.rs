//! Finding the table in a text.
//!
//! One rule holds: the table is the run of rows whose columns hold values alike, and its header is
//! the line that names each of those columns. Text above the header is a title, words between it
//! and the first values are units, and text after the last row is a footer. [`heading`] applies
//! this above the rows, and [`footer`](super::footer) below them.

use std::{collections::BTreeMap, ops::RangeInclusive};

use super::{
    cursor::{self, Cursor},
    excerpt::{Row, first_rows, is_value},
    grid::unhidden_rows,
    heading::{self, FirstRow},
    json,
};
use crate::read::{
    cell::{Missing, date},
    error::Problem,
    note::Note,
    options::{Delimiter, Options},
};

/// How many cells of a row the delimiter is judged by.
const JUDGED_CELLS: usize = 64;

/// The most columns that a table may have, so that a row of bare separators cannot exhaust memory.
pub(super) const MAX_COLUMNS: usize = 200_000;

/// The shape of a table in text.
#[derive(Debug)]
pub(super) struct Layout {
    /// Whether each line is a JSON object, whose keys are the `names`.
    pub(super) is_json: bool,
    pub(super) delimiter: Delimiter,
    /// A name for each column, empty where the header gives none.
    pub(super) names: Vec<String>,
    /// The cells that a row must have. Any after them may be left out if they are unnamed.
    pub(super) required: usize,
    /// The offset and the line of what follows the header and its units.
    pub(super) body: (usize, u64),
    /// Whether enough rows were seen to go on, if no more have come yet.
    pub(super) has_rows: bool,
    pub(super) notes: Vec<(Note, RangeInclusive<u64>)>,
}

impl Layout {
    /// Returns the length of the whole rows at the start of `bytes`.
    pub(super) fn whole_rows(&self, bytes: &[u8]) -> usize {
        if self.is_json {
            return memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |last| last + 1);
        }
        // Following quotes one by one is slow, so it starts only where they begin to matter.
        let clear = memchr::memchr(b'"', bytes).map_or(0, |_| unhidden_rows(bytes, self.delimiter));
        clear + cursor::whole_rows(&bytes[clear..], self.delimiter)
    }
}

/// Returns the layout of `text`, `None` if it has no row, or a line and what is wrong with it.
pub(super) fn find(
    text: &str,
    options: &Options,
    missing: &Missing,
) -> Result<Option<Layout>, (u64, Problem)> {
    let mut top = Cursor::new(text, Delimiter::COMMA, 1);
    for _ in 0..options.skip_rows.min(text.len()) {
        top.skip_line();
    }
    if options.delimiter.is_none() && json::starts(&text[top.at..]) {
        return Ok(Some(Layout {
            is_json: true,
            delimiter: Delimiter::COMMA,
            names: json::keys(&text[top.at..], top.line)?,
            required: 0,
            body: (top.at, top.line),
            has_rows: true,
            notes: Vec::new(),
        }));
    }
    // Excel reads, and some programs write, a first line that names the separator.
    let declared = match top.rest().strip_prefix(b"\"").unwrap_or(top.rest()) {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', byte, b'"' | b'\r' | b'\n', ..] => {
            char::from(*byte).to_string().parse().ok()
        }
        _ => None,
    };
    if declared.is_some() {
        top.skip_line();
    }
    let sample =
        |delimiter, most_cells| first_rows(text, (top.at, top.line), delimiter, most_cells);
    let delimiter = options.delimiter.or(declared).unwrap_or_else(|| {
        // Of equals the last wins: commas and spaces also occur inside cells, and the others rarely do.
        [Delimiter::SPACES, Delimiter::COMMA, Delimiter::BAR, Delimiter::SEMICOLON, Delimiter::TAB]
            .into_iter()
            .filter_map(|delimiter| {
                Some((
                    plausibility(&sample(delimiter, JUDGED_CELLS), delimiter, missing)?,
                    delimiter,
                ))
            })
            .max_by(|(one, _), (other, _)| one.total_cmp(other))
            .map_or(Delimiter::COMMA, |(_, delimiter)| delimiter)
    });

    let rows: Vec<Row> =
        sample(delimiter, MAX_COLUMNS + 1).into_iter().map(|(row, _)| row).collect();
    let judge = heading::Judge { missing };
    let titles = if options.header == Some(false) { 0 } else { judge.titles(&rows) };
    let Some((first, others)) = rows[titles..].split_first() else { return Ok(None) };
    let verdict = match options.header {
        Some(true) => FirstRow::Names,
        Some(false) => FirstRow::Data,
        None => judge.first_row(first, others),
    };
    let mut layout = Layout {
        is_json: false,
        delimiter,
        names: first.cells.clone(),
        required: first.extent(),
        body: first.end,
        has_rows: !others.is_empty(),
        notes: Vec::new(),
    };
    let mut above: Vec<(&str, u64)> =
        lines(&text[top.at..first.start.0], top.line, delimiter).collect();
    match verdict {
        FirstRow::Unsure if !others.is_empty() => {
            return Err((first.start.1, Problem::UnsureHeader));
        }
        FirstRow::Names | FirstRow::Numbers => {
            if verdict == FirstRow::Numbers {
                layout.notes.push((Note::NumberHeader, first.start.1..=first.start.1));
            }
            let (units, others) = others.split_at(judge.units(others));
            if let (Some(first), Some(last)) = (units.first(), units.last()) {
                layout.notes.push((Note::Units, first.start.1..=last.end.1 - 1));
                layout.body = last.end;
            }
            layout.has_rows = !judge.may_be_all_units(others);
            if heading::has_row_names(first, others, delimiter) {
                layout.names.insert(0, String::new());
                layout.required += 1;
            }
        }
        FirstRow::Data | FirstRow::Unsure => {
            (layout.body, layout.has_rows) = (first.start, verdict == FirstRow::Data);
            let width = first.cells.len();
            let has_tail = rows[titles..].iter().all(|row| row.extent() < width);
            layout.required = width - usize::from(has_tail);
            layout.names = (1..=layout.required).map(|index| format!("V{index}")).collect();
            if options.header.is_none()
                && let Some((index, names)) =
                    judge.comment_header(&above, delimiter, layout.required)
            {
                let (_, line) = above.remove(index);
                layout.notes.push((Note::CommentHeader, line..=line));
                layout.names = names;
            }
            layout.names.resize(width, String::new());
        }
    }
    // A header that ends with `\r\r\n` has no empty row below it.
    if text[..layout.body.0].ends_with('\r') && text[layout.body.0..].starts_with("\r\n") {
        layout.body = (layout.body.0 + 2, layout.body.1 + 1);
    }
    if let (Some(&(_, first)), Some(&(_, last))) = (above.first(), above.last()) {
        layout.notes.push((Note::Title, first..=last));
    }
    Ok(Some(layout))
}

/// Returns the lines of `text` that say anything, with their numbers from `first` on.
fn lines(text: &str, first: u64, delimiter: Delimiter) -> impl Iterator<Item = (&str, u64)> {
    let mut cursor = Cursor::new(text, delimiter, first);
    let all = std::iter::from_fn(move || {
        let (start, line) = (cursor.at, cursor.line);
        cursor.skip_line();
        (start < text.len()).then(|| (text[start..cursor.at].trim(), line))
    });
    all.filter(|(line, _)| line.contains(char::is_alphanumeric))
}

/// Scores a delimiter by the share of rows that it gives the usual width, the share of the text
/// that it makes values, and whether it finds names over them. `None` if it leaves rows whole.
fn plausibility(rows: &[(Row, usize)], delimiter: Delimiter, missing: &Missing) -> Option<f64> {
    /// Enough to outweigh `room 12,5` read as a word and a number, and no more.
    const HEADER_WEIGHT: f64 = 0.6;
    let mut widths = BTreeMap::new();
    for (_, width) in rows {
        *widths.entry(*width).or_insert(0_usize) += 1;
    }
    // The space in `2024-01-31 18:00` parts no columns, unless a header has a name for each part.
    let is_moment = |(row, _): &(Row, usize)| date::parse(&row.cells.join(" ")).is_some();
    if delimiter == Delimiter::SPACES && rows.first()?.1 == 1 && rows[1..].iter().all(is_moment) {
        return None;
    }
    let whole = widths.remove(&1).unwrap_or(0);
    let (usual_width, usual) = widths.into_iter().max_by_key(|&(_, count)| count)?;
    // Rows that are left whole may be titles or ragged, but with spaces they are a column of names.
    let splits_an_end = rows.iter().rev().take(2).chain(rows.first()).any(|(_, width)| *width > 1);
    (usual >= whole || (splits_an_end && delimiter != Delimiter::SPACES)).then_some(())?;

    let cells = rows.iter().flat_map(|(row, _)| &row.cells);
    let in_values: usize = cells.filter(|cell| is_value(cell, missing)).map(String::len).sum();
    let in_all: usize = rows.iter().map(|(row, _)| row.end.0 - row.start.0).sum();
    let (top, _) = rows.iter().find(|(_, width)| *width == usual_width)?;
    let rivals: &[char] =
        if delimiter == Delimiter::SPACES { &[';', '|', ','] } else { &[';', '|', '\t'] };
    let has_header = in_values > 0
        && top.is_all_words(missing)
        && !top.filled().any(|name| name.contains(rivals));
    Some(
        usual as f64 / rows.len() as f64
            + in_values as f64 / in_all as f64
            + HEADER_WEIGHT * f64::from(has_header),
    )
}
