//! Converting a chunk of rows into columns.

use super::{
    chunks::Chunk,
    cursor::{Cursor, ends_cell},
    layout::Layout,
};
use crate::read::{
    builder::{self, Builder},
    cell::number,
    error::{Problem, ReadError},
    source::{Converted, Source, Wanted},
};

/// What to do with the cells of one column.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Skip,
    /// Give them to the builder at this index.
    One(usize),
    Several(Vec<usize>),
}

/// Returns a step for each of `width` columns.
pub(super) fn steps(wanted: &[Wanted], width: usize) -> Vec<Step> {
    let mut steps = vec![Step::Skip; width];
    for (index, wanted) in wanted.iter().enumerate() {
        let step = &mut steps[wanted.column];
        match step {
            Step::Skip => *step = Step::One(index),
            Step::One(other) => *step = Step::Several(vec![*other, index]),
            Step::Several(others) => others.push(index),
        }
    }
    steps
}

/// A bad row: the builder whose cell is at fault, if it is one cell, and the cause.
type Fault = (Option<usize>, Problem);

pub(super) fn convert(
    source: &dyn Source,
    layout: &Layout,
    wanted: &[Wanted],
    steps: &[Step],
    chunk: &Chunk,
) -> Converted {
    let origin = &source.schema().origin;
    let (text, is_all_text) = valid_rows(chunk.bytes(), layout);
    let most_rows = (chunk.lines as usize).min(text.len() / layout.required.max(1));
    let mut builders: Vec<_> =
        wanted.iter().map(|&wanted| Builder::new(source, wanted, most_rows)).collect();
    let mut lines = Vec::with_capacity(most_rows);
    let mut cursor = Cursor::new(text, layout.delimiter, chunk.first_line);
    let mut error: Option<ReadError> = None;
    let mut last_start = 0;
    while cursor.find_row(Some(steps.len())) {
        let (start, line) = (cursor.at, cursor.line);
        if let Err((culprit, problem)) = row(&mut cursor, steps, layout.required, &mut builders) {
            // A cell that is out of place is a symptom; the row's shape is the cause.
            cursor.at = start;
            error = Some(match (check_shape(&mut cursor, layout), culprit) {
                (Err(problem), _) => origin.error_at(line, None, problem),
                (Ok(()), Some(index)) => builders[index].error(line, problem),
                (Ok(()), None) => origin.error_at(line, None, problem),
            });
            break;
        }
        lines.push(line);
        last_start = start;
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

/// Converts the row at the cursor.
#[inline(always)]
fn row(
    cursor: &mut Cursor<'_>,
    steps: &[Step],
    required: usize,
    builders: &mut [Builder<'_>],
) -> Result<(), Fault> {
    let mut has_more = true;
    for (column, step) in steps.iter().enumerate() {
        if let Step::One(index) = *step
            && let builder = &mut builders[index]
            && let Some(mark) = builder.quick_mark
            && has_more
            && let Some(value) = quick_number(cursor, mark)
        {
            builder.numbers.push(value);
            has_more = cursor.next_cell();
            continue;
        }
        if !has_more && column < required {
            return Err((None, Problem::Ragged { expected: required, found: column }));
        }
        let cell = if has_more { cursor.cell().map_err(|problem| (None, problem))? } else { "" };
        let indices = match step {
            Step::Skip => &[],
            Step::One(index) => std::slice::from_ref(index),
            Step::Several(indices) => indices.as_slice(),
        };
        for &index in indices {
            builders[index].push(cell).map_err(|problem| (Some(index), problem))?;
        }
        has_more = has_more && cursor.next_cell();
    }
    while has_more {
        if !cursor.cell().is_ok_and(str::is_empty) {
            return Err((None, Problem::Ragged { expected: steps.len(), found: steps.len() + 1 }));
        }
        has_more = cursor.next_cell();
    }
    Ok(())
}

/// Reads a cell that is a plain number, finding its end as it goes, or leaves the cell unread.
#[inline(always)]
fn quick_number(cursor: &mut Cursor<'_>, mark: u8) -> Option<f64> {
    cursor.skip_spaces();
    let bytes = cursor.rest();
    let (value, length) = if bytes.first() == Some(&b'"') {
        let (value, length) = number::prefix(&bytes[1..], mark)?;
        (bytes.get(length + 1) == Some(&b'"')).then_some((value, length + 2))?
    } else if mark == cursor.delimiter.0 {
        return None;
    } else {
        number::prefix(bytes, mark)?
    };
    ends_cell(*bytes.get(length)?, cursor.delimiter).then(|| {
        cursor.at += length;
        value
    })
}

fn check_shape(cursor: &mut Cursor<'_>, layout: &Layout) -> Result<(), Problem> {
    let mut extent = 0;
    let found =
        cursor.row(|index, cell| extent = if cell.is_empty() { extent } else { index + 1 })?;
    if found < layout.required || extent > layout.names.len() {
        let expected = if found < layout.required { layout.required } else { layout.names.len() };
        return Err(Problem::Ragged { expected, found });
    }
    Ok(())
}

/// Returns the rows before the first byte that is not UTF-8, and whether that is all of them.
pub(super) fn valid_rows<'a>(bytes: &'a [u8], layout: &Layout) -> (&'a str, bool) {
    match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => (text, true),
        Err(error) => {
            let length = super::cursor::whole_rows(&bytes[..error.valid_up_to()], layout.delimiter);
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
    let is_total = ["total", "totals", "grand total"]
        .iter()
        .any(|word| label.trim_end_matches(':').eq_ignore_ascii_case(word));
    (start > 0 && is_total && !text[..start].contains(&label)).then_some(label)
}
