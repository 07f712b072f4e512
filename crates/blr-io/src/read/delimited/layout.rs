//! Finding the delimiter, the header and the first row in the start of a text.

use std::collections::BTreeMap;

use super::cursor::Cursor;
use crate::read::{
    cell::{self, Missing, date, number},
    column::Kind,
    options::{Delimiter, Options},
    profile::Tally,
};

/// How many rows the layout is judged by, titles included.
const LAYOUT_ROWS: usize = 100;

/// How many cells of a row the delimiter is judged by.
const JUDGED_CELLS: usize = 64;

/// The most columns that a table may have, so that a row of bare separators cannot exhaust memory.
pub(super) const MAX_COLUMNS: usize = 200_000;

/// The shape of a delimited table.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) delimiter: Delimiter,
    /// A name for each column, empty where the header gives none.
    pub(super) names: Vec<String>,
    /// The cells that a row must have. Any after them may be left out if they are unnamed.
    pub(super) required: usize,
    /// The offset and the line of what follows the header.
    pub(super) body: (usize, u64),
    pub(super) has_rows: bool,
}

struct Row {
    cells: Vec<String>,
    /// The offset and the line of the row, and of what follows it.
    start: (usize, u64),
    end: (usize, u64),
    starts_quoted: bool,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// Returns the number of cells, less the empty ones at the end.
    fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// Returns the layout of `text`, or `None` if it has no row.
pub(super) fn find(text: &str, options: &Options, missing: &Missing) -> Option<Layout> {
    let mut top = Cursor::new(text, Delimiter::COMMA, 1);
    for _ in 0..options.skip_rows.min(text.len()) {
        top.skip_line();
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
    let judge = Judge { missing };
    let sample =
        |delimiter, most_cells| first_rows(text, (top.at, top.line), delimiter, most_cells);
    let delimiter = options.delimiter.or(declared).unwrap_or_else(|| {
        // Of equals the last wins: commas and spaces also occur inside cells, and the others rarely do.
        [Delimiter::SPACES, Delimiter::COMMA, Delimiter::BAR, Delimiter::SEMICOLON, Delimiter::TAB]
            .into_iter()
            .filter_map(|delimiter| {
                Some((judge.plausibility(&sample(delimiter, JUDGED_CELLS), delimiter)?, delimiter))
            })
            .max_by(|(one, _), (other, _)| one.total_cmp(other))
            .map_or(Delimiter::COMMA, |(_, delimiter)| delimiter)
    });

    let rows: Vec<Row> =
        sample(delimiter, MAX_COLUMNS + 1).into_iter().map(|(row, _)| row).collect();
    let titles = if options.header == Some(false) { 0 } else { judge.titles(&rows) };
    let (first, others) = rows[titles..].split_first()?;
    if !options.header.unwrap_or_else(|| judge.is_header(first, others)) {
        let names: Vec<String> = (1..=first.cells.len()).map(|index| format!("V{index}")).collect();
        let mut layout =
            Layout { delimiter, required: names.len(), names, body: first.start, has_rows: true };
        if first.extent() < layout.required
            && others.iter().all(|row| row.extent() < layout.required)
        {
            layout.required -= 1;
            layout.names[layout.required].clear();
        }
        return Some(layout);
    }
    let (mut names, mut required) = (first.cells.clone(), first.extent());
    if has_row_names(first, others) {
        names.insert(0, String::new());
        required += 1;
    }
    Some(Layout { delimiter, names, required, body: first.end, has_rows: !others.is_empty() })
}

/// Returns the first rows, each with its number of cells, of which it holds at most `most_cells`.
fn first_rows(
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

/// Whether the header lacks a cell for the first column, as R's `write.table` leaves it.
///
/// A short header is otherwise a fault, so the cells must look like R's: quoted, or 1, 2, 3, or
/// words, and never repeated.
fn has_row_names(header: &Row, rows: &[Row]) -> bool {
    let width = header.cells.len() + 1;
    let labels = || rows.iter().map(|row| &row.cells[0]);
    let counts_up =
        rows.len() > 2 && labels().zip(1..).all(|(label, index)| label.parse() == Ok(index));
    let are_words = rows.len() > 2
        && labels().all(|label| number::parse(label).is_none() && date::parse(label).is_none());
    rows.first().is_some_and(|row| row.cells.len() == width)
        && 2 * rows.iter().filter(|row| row.cells.len() == width).count() > rows.len()
        && rows.iter().any(|row| row.extent() == width)
        && labels()
            .enumerate()
            .all(|(index, label)| labels().take(index).all(|other| other != label))
        && (counts_up || are_words || rows.iter().all(|row| row.starts_quoted))
}

struct Judge<'a> {
    missing: &'a Missing,
}

impl Judge<'_> {
    fn is_value(&self, cell: &str) -> bool {
        self.missing.has(cell)
            || number::parse(cell).is_some()
            || date::parse(cell).is_some()
            || cell::boolean(cell).is_some()
    }

    fn is_all_words(&self, row: &Row) -> bool {
        row.filled().all(|cell| !self.is_value(cell))
    }

    /// Scores a delimiter by the share of rows that it gives the usual width, the share of the text
    /// that it makes values, and whether it finds names over them. `None` if it leaves rows whole.
    fn plausibility(&self, rows: &[(Row, usize)], delimiter: Delimiter) -> Option<f64> {
        /// Enough to outweigh `room 12,5` read as a word and a number, and no more.
        const HEADER_WEIGHT: f64 = 0.6;
        let mut widths = BTreeMap::new();
        for (_, width) in rows {
            *widths.entry(*width).or_insert(0_usize) += 1;
        }
        let whole = widths.remove(&1).unwrap_or(0);
        let (usual_width, usual) = widths.into_iter().max_by_key(|&(_, count)| count)?;
        // Rows that are left whole may be titles or ragged, but with spaces they are a column of names.
        let splits_an_end =
            rows.iter().rev().take(2).chain(rows.first()).any(|(_, width)| *width > 1);
        (usual >= whole || (splits_an_end && delimiter != Delimiter::SPACES)).then_some(())?;

        let cells = rows.iter().flat_map(|(row, _)| &row.cells);
        let in_values: usize = cells.filter(|cell| self.is_value(cell)).map(String::len).sum();
        let in_all: usize = rows.iter().map(|(row, _)| row.end.0 - row.start.0).sum();
        let (top, _) = rows.iter().find(|(_, width)| *width == usual_width)?;
        let rivals: &[char] =
            if delimiter == Delimiter::SPACES { &[';', '|', ','] } else { &[';', '|', '\t'] };
        let has_header = in_values > 0
            && self.is_all_words(top)
            && !top.filled().any(|name| name.contains(rivals));
        Some(
            usual as f64 / rows.len() as f64
                + in_values as f64 / in_all as f64
                + HEADER_WEIGHT * f64::from(has_header),
        )
    }

    /// Counts the rows above the table: a title, or details of an export.
    fn titles(&self, rows: &[Row]) -> usize {
        let above_data =
            rows.iter().take_while(|row| row.filled().count() < 2 || !is_numeric(row)).count();
        let titles = (1..above_data)
            .rfind(|&index| self.starts_table(&rows[..index], &rows[index], &rows[index + 1..]))
            .unwrap_or(0);
        // A lone phrase is a title even over a table with no header, or with years for names.
        let is_phrase = |pair: &&[Row]| {
            pair[0].extent() == 1
                && pair[0].cells[0].contains(' ')
                && !self.is_value(&pair[0].cells[0])
                && pair[1].filled().count() > 1
        };
        titles + rows[titles..].windows(2).take_while(is_phrase).count()
    }

    /// Whether `row` is a header, and what is `above` it is no part of its table.
    fn starts_table(&self, above: &[Row], row: &Row, below: &[Row]) -> bool {
        let (Some(previous), true) = (above.last(), self.is_all_words(row)) else { return false };
        let Some(next) = below.first() else {
            return row.extent() > 1 && above.iter().all(|title| title.cells.len() == 1);
        };
        let (width, filled) = (row.cells.len(), row.filled().count());
        let fits = next.cells.len() >= row.extent()
            && next.extent() <= width + 1
            && below.iter().any(|row| !self.is_all_words(row));
        // The rows above a repeated header are data, and a header with an empty corner is still one.
        let is_repeated =
            above.iter().any(|other| other.cells.iter().take(2).eq(row.cells.iter().take(2)));
        let is_under_corner =
            previous.cells[0].is_empty() && previous.filled().count() + 1 == filled && filled > 2;

        let is_fullest = above.iter().all(|title| title.filled().count() < filled);
        // A title may split into as many cells as the table has, or more, at its spaces or commas.
        let stands_apart =
            row.start.1 > previous.end.1 || above.iter().all(|title| title.cells.len() != width);
        let heads_values = filled > 1
            && below.iter().take(3).all(|row| row.cells.len() == width && !self.is_all_words(row));
        let is_under_table = above.windows(2).any(|pair| {
            self.is_all_words(&pair[0])
                && pair.iter().all(|row| row.filled().count() == width)
                && width > 2
        });
        fits && !is_repeated
            && !is_under_corner
            && (is_fullest || (stands_apart && heads_values && !is_under_table))
    }

    /// A header has no values, or has a word above a column of values.
    fn is_header(&self, first: &Row, others: &[Row]) -> bool {
        let holds_values = |column: usize| {
            let mut tally = Tally::default();
            for cell in others.iter().filter_map(|row| row.cells.get(column)) {
                tally.add(cell, self.missing);
            }
            matches!(tally.kind(), Kind::Number | Kind::Date)
        };
        let is_word = |cell: &str| !self.is_value(cell) && date::dotted_time(cell).is_none();
        // pandas numbers unnamed columns from 0, after an empty cell for its index.
        let is_numbered = first.cells[0].is_empty()
            && first.cells[1..].iter().zip(0..).all(|(cell, index)| cell.parse() == Ok(index))
            && others.iter().all(|row| !row.cells[0].is_empty());
        is_numbered
            || (first.filled().any(|cell| is_word(cell))
                && first.filled().all(|cell| is_word(cell) || self.missing.has(cell)))
            || first
                .cells
                .iter()
                .enumerate()
                .any(|(column, cell)| is_word(cell) && holds_values(column))
    }
}

fn is_numeric(row: &Row) -> bool {
    row.filled().all(|cell| number::parse(cell).is_some())
}
