//! Converting a chunk of rows into columns.

use super::{
    chunks::Chunk,
    cursor::{Cursor, count_lines},
    footer,
    grid::Grid,
    json,
    layout::Layout,
};
use crate::read::{
    builder::{self, Builder},
    cell::number,
    error::{Origin, Problem, ReadError},
    note::Note,
    source::{Converted, Source, Wanted},
};

/// Converts the rows of `chunk` up to the first bad one.
pub(super) fn convert(
    source: &dyn Source,
    layout: &Layout,
    wanted: &[Wanted],
    chunk: &Chunk,
) -> Converted {
    let (schema, mut bytes) = (source.schema(), chunk.bytes());
    if chunk.is_last {
        let end = footer::find(bytes, layout, &schema.missing);
        if let Some((first, last)) = end.text {
            let line = |at: usize| chunk.first_line + count_lines(&bytes[..at]);
            schema.note(Note::Footer, line(first)..=line(last));
        }
        bytes = &bytes[..end.rows];
    }
    let (text, is_all_text) = valid_rows(bytes, layout);
    if layout.is_json {
        let after =
            |line| (!is_all_text).then(|| schema.origin.error_at(line, None, Problem::NotUtf8));
        return json::convert(source, layout, wanted, (text, chunk.first_line), after);
    }
    let most_rows = (chunk.lines as usize).min(text.len() / layout.required.max(1));
    let mut by_column: Vec<usize> = (0..wanted.len()).collect();
    by_column.sort_by_key(|&index| wanted[index].column);
    let mut rows = Rows {
        origin: &schema.origin,
        layout,
        text,
        cursor: Cursor::new(text, layout.delimiter, chunk.first_line),
        builders: wanted.iter().map(|&wanted| Builder::new(source, wanted, most_rows)).collect(),
        by_column,
        lines: Vec::with_capacity(most_rows),
        last_start: 0,
    };
    let mut error = pulp::Arch::new().dispatch(&mut rows).err();
    let Rows { origin, cursor, builders, mut lines, last_start, .. } = rows;
    if let Some(line) = cursor.first_comment {
        schema.note(Note::Comment, line..=line);
    }
    if error.is_none() && !is_all_text {
        error = Some(not_text(source, layout, &chunk.bytes()[text.len()..], cursor.line));
    }
    if error.is_none()
        && chunk.is_last
        && let Some(label) = total_label(text, last_start, layout)
    {
        error = lines.pop().map(|line| origin.error_at(line, None, Problem::TotalRow(label)));
    }
    builder::finish(source, builders, lines, error)
}

/// A chunk's rows on their way into columns.
struct Rows<'a> {
    origin: &'a Origin,
    layout: &'a Layout,
    text: &'a str,
    cursor: Cursor<'a>,
    builders: Vec<Builder<'a>>,
    /// The indices of the builders, in the order of their columns.
    by_column: Vec<usize>,
    /// The line of each row that is done, and the offset of the last.
    lines: Vec<u64>,
    last_start: usize,
}

/// Compiled once for each level of the instruction set: the bit counts and shifts gain the most.
impl pulp::WithSimd for &mut Rows<'_> {
    type Output = Result<(), ReadError>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Self::Output {
        let width = self.layout.names.len();
        let mut grid = Grid::new(width);
        while self.cursor.find_any_row(Some(width), Some(self.layout.required)) {
            grid.scan(self.text.as_bytes(), self.cursor.at, self.layout.delimiter);
            if grid.rows() > 0 { self.add_grid(&grid)? } else { self.add_row()? }
        }
        Ok(())
    }
}

impl Rows<'_> {
    /// Converts the regular rows at the cursor, column by column.
    #[inline(always)]
    fn add_grid(&mut self, grid: &Grid) -> Result<(), ReadError> {
        let (mut good_rows, mut result) = (grid.rows(), Ok(()));
        for &index in &self.by_column {
            let builder = &mut self.builders[index];
            if let Err((row, problem)) =
                add_column(builder, grid, self.text.as_bytes(), &mut self.cursor)
                && row < good_rows
            {
                (good_rows, result) =
                    (row, Err(builder.error(self.cursor.line + row as u64, problem)));
            }
        }
        self.lines.extend(self.cursor.line..self.cursor.line + good_rows as u64);
        self.cursor.line += good_rows as u64;
        (self.last_start, self.cursor.at) = (grid.start(grid.rows() - 1), grid.start(grid.rows()));
        result
    }

    /// Converts the row at the cursor, whatever its form.
    fn add_row(&mut self) -> Result<(), ReadError> {
        let (start, line) = (self.cursor.at, self.cursor.line);
        let mut waiting = self.by_column.iter().copied().peekable();
        let mut result = Ok(());
        let mut add_cell = |column: usize, cell: &str| {
            while let Some(index) =
                waiting.next_if(|&index| self.builders[index].wanted.column == column)
            {
                let builder = &mut self.builders[index];
                if result.is_ok() {
                    result = builder.push(cell).map_err(|problem| builder.error(line, problem));
                }
            }
        };
        let mut extent = 0;
        let found = self.cursor.row(|column, cell| {
            extent = if cell.is_empty() { extent } else { column + 1 };
            add_cell(column, cell);
        });
        // The row's shape is reported first: a cell that is out of place is only its symptom.
        let (required, width) = (self.layout.required, self.layout.names.len());
        let found = found.and_then(|found| match found {
            _ if found < required => Err(Problem::Ragged { expected: required, found }),
            _ if extent > width => Err(Problem::Ragged { expected: width, found }),
            _ => Ok(found),
        });
        let found = found.map_err(|problem| self.origin.error_at(line, None, problem))?;
        (found..width).for_each(|column| add_cell(column, ""));
        result?;
        self.lines.push(line);
        self.last_start = start;
        Ok(())
    }
}

/// Gives `builder` its column of `grid`, or returns the first bad row.
#[inline(always)]
fn add_column(
    builder: &mut Builder<'_>,
    grid: &Grid,
    text: &[u8],
    cursor: &mut Cursor<'_>,
) -> Result<(), (usize, Problem)> {
    let column = builder.wanted.column;
    let mut cells = grid.cells(column).enumerate();
    loop {
        let mut unread = None;
        if let Some(mark) = builder.quick_mark {
            for (row, (start, end)) in cells.by_ref() {
                // What lies around the number is nothing, a pair of quotes or one space.
                let (inner_start, inner_end) = match text[start] {
                    b'"' if text[end - 1] == b'"' => (start + 1, end - 1),
                    b' ' => (start + 1, end),
                    _ => (start, end),
                };
                match number::plain(&text[inner_start..], inner_end.wrapping_sub(inner_start), mark)
                {
                    Some(value) => builder.numbers.push(value),
                    None => {
                        unread = Some((row, (start, end)));
                        break;
                    }
                }
            }
        }
        let Some((row, (start, end))) = unread.or_else(|| cells.next()) else { return Ok(()) };
        cursor
            .cell_at(start, end)
            .and_then(|cell| builder.push(cell))
            .map_err(|problem| (row, problem))?;
    }
}

/// Returns the rows before the first byte that is not UTF-8, and whether that is all of them.
pub(super) fn valid_rows<'a>(bytes: &'a [u8], layout: &Layout) -> (&'a str, bool) {
    match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => (text, true),
        Err(error) => {
            let length = layout.whole_rows(&bytes[..error.valid_up_to()]);
            (str::from_utf8(&bytes[..length]).unwrap_or_default(), false)
        }
    }
}

/// Returns the error for the row that starts `bytes`, naming the column of its bad byte.
fn not_text(source: &dyn Source, layout: &Layout, bytes: &[u8], line: u64) -> ReadError {
    let (schema, text) = (source.schema(), String::from_utf8_lossy(bytes));
    let mut column = None;
    let mut cursor = Cursor::new(&text, layout.delimiter, line);
    drop(cursor.row(|index, cell| {
        column = column.or(cell.contains(char::REPLACEMENT_CHARACTER).then_some(index))
    }));
    let name = column
        .and_then(|index| schema.header.columns.get(index))
        .map(|column| column.name.as_str());
    schema.origin.error_at(line, name, Problem::NotUtf8)
}

/// Returns the label of the row at `start` if it calls itself a total, and no row above does.
fn total_label(text: &str, start: usize, layout: &Layout) -> Option<String> {
    let mut label = String::new();
    let mut cursor = Cursor::new(&text[start..], layout.delimiter, 0);
    cursor.row(|_, cell| label.push_str(if label.is_empty() { cell } else { "" })).ok()?;
    let is_total = ["total", "totals", "grand total", "sum", "average"]
        .iter()
        .any(|word| label.trim_end_matches(':').eq_ignore_ascii_case(word));
    (start > 0 && is_total && !text[..start].contains(&label)).then_some(label)
}
