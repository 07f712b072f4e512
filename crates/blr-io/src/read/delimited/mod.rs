//! Text with a row on each line: CSV and its relatives, and JSON Lines.
//!
//! One thread cuts the text into chunks of whole rows, looking only at quotes and line breaks, and
//! any thread converts a chunk.

mod chunks;
mod cursor;
mod excerpt;
mod footer;
mod grid;
mod head;
mod heading;
mod json;
mod layout;
mod rows;

use std::{
    io::{self, Read},
    sync::{Arc, Mutex, PoisonError, atomic::Ordering},
};

use self::{
    chunks::Chunks,
    cursor::Cursor,
    head::{FEW_ROWS, Head, PIPE_BYTES},
    layout::Layout,
};
use super::{
    cell::Missing,
    error::{Origin, Problem, ReadError},
    input::{self, Decoded, Stored, Stream},
    note::Note,
    options::{Access, Decimal, Delimiter, Encoding, Options},
    profile::{self, SAMPLE_ROWS, Tally},
    source::{Part, Parts, Schema, Source, Wanted},
};

/// How much text the columns are judged by, if that holds [`FEW_ROWS`].
const SAMPLE_BYTES: usize = 64 << 10;

/// Where the text comes from.
pub(super) enum Supply {
    Stored(Stored),
    Pipe(Stream),
}

/// How to get at the rows once the start of the text has been looked at.
enum Body {
    Stored(Stored, Option<Encoding>),
    /// The rows that opening took from the pipe, and the rest until a read takes it.
    Pipe {
        taken: Arc<[u8]>,
        rest: Mutex<Option<Decoded>>,
        is_live: bool,
    },
}

pub(super) struct Delimited {
    schema: Schema,
    layout: Layout,
    body: Body,
    chunk_bytes: usize,
}

impl Delimited {
    pub(super) fn open(
        origin: Origin,
        supply: Supply,
        options: &Options,
    ) -> Result<Self, ReadError> {
        let io_error = |error| origin.io_error(error);
        let (raw, stored, size): (Stream, _, _) = match supply {
            Supply::Pipe(raw) => (raw, None, None),
            Supply::Stored(stored) => {
                let reader = stored.open().map_err(io_error)?;
                let size = reader.size;
                (Box::new(reader), Some(stored), Some(size))
            }
        };
        let missing = Missing::new(options);
        let is_live = stored.is_none() && options.access == Access::Live;
        // A pipe cannot be searched for a cell that settles a convention, so more of it is held.
        let enough = if is_live {
            0
        } else if stored.is_some() {
            3 * SAMPLE_BYTES
        } else {
            PIPE_BYTES
        };
        let mut decoded = input::decode(raw, options.encoding).map_err(io_error)?;
        let (head, layout) = Head::read(&mut decoded.text, enough, &origin, options, &missing)?;

        let (tallies, row_bytes) = sample(&head.text()[layout.body.0..], &layout, &missing);
        let customary = match layout.delimiter {
            // A lone column has no delimiter to go by.
            _ if layout.names.len() == 1 && options.remembered.decimal.is_some() => None,
            Delimiter::COMMA => Some(Decimal::Point),
            Delimiter::SEMICOLON => Some(Decimal::Comma),
            _ => None,
        };
        let profiles = profile::profiles(tallies, options, customary);
        let body = match stored {
            Some(stored) => Body::Stored(stored, options.encoding),
            None => {
                let (taken, failure) = head.into_rest(layout.body.0);
                decoded.text = failure.unwrap_or(decoded.text);
                Body::Pipe { taken: taken.into(), rest: Mutex::new(Some(decoded)), is_live }
            }
        };
        // A chunk should stay in a core's cache, yet hold enough wide rows to be worth a matrix product.
        let chunk_bytes = (512 * row_bytes).clamp(512 << 10, 4 << 20);
        let mut schema = Schema::new(origin, layout.names.iter(), profiles, missing, size);
        for (note, lines) in &layout.notes {
            schema.note(*note, lines.clone());
            // A comment may only seem to name the columns.
            if *note == Note::CommentHeader {
                schema.header.add_positions();
            }
        }
        Ok(Self { schema, layout, body, chunk_bytes })
    }

    /// Returns the text of a stored source from its first row on.
    fn reopen(&self, stored: &Stored, encoding: Option<Encoding>) -> io::Result<Decoded> {
        let mut decoded = input::decode(Box::new(stored.open()?), encoding)?;
        io::copy(&mut decoded.text.by_ref().take(self.layout.body.0 as u64), &mut io::sink())?;
        Ok(decoded)
    }

    fn chunks(&self, text: Stream, is_live: bool) -> Chunks<'_> {
        Chunks::new(text, &self.layout, &self.schema.missing, self.chunk_bytes, is_live)
    }
}

/// Shows the cells of `text` with their columns, and `None` after each row, until that returns false.
/// Returns whether it came to the end.
fn walk(
    text: &str,
    layout: &Layout,
    missing: &Missing,
    mut visit: impl FnMut(Option<(usize, &str)>) -> bool,
) -> bool {
    if layout.is_json {
        return json::walk(text, layout, visit);
    }
    let (width, rows) = (layout.names.len(), footer::find(text.as_bytes(), layout, missing).rows);
    let mut cursor = Cursor::new(&text[..rows], layout.delimiter, 0);
    while cursor.find_row(Some(width)) {
        let outcome = cursor.row(|column, cell| _ = column < width && visit(Some((column, cell))));
        if outcome.is_err() || !visit(None) {
            return false;
        }
    }
    true
}

/// Tallies the first rows of `text`, and returns their mean length.
fn sample(text: &str, layout: &Layout, missing: &Missing) -> (Vec<Tally>, usize) {
    let mut tallies = vec![Tally::default(); layout.names.len()];
    let (mut rows, mut bytes) = (0, 0);
    walk(text, layout, missing, |cell| {
        match cell {
            Some((column, cell)) => {
                tallies[column].add(cell, missing);
                bytes += cell.len() + 1;
            }
            None => rows += 1,
        }
        rows < SAMPLE_ROWS && (rows < FEW_ROWS || bytes < SAMPLE_BYTES)
    });
    (tallies, bytes / rows.max(1))
}

impl Source for Delimited {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn schema_mut(&mut self) -> &mut Schema {
        &mut self.schema
    }

    fn parts<'a>(&'a self, wanted: &'a [Wanted]) -> Result<Parts<'a>, ReadError> {
        let origin = &self.schema.origin;
        let (Decoded { text, raw_bytes }, is_live) = match &self.body {
            Body::Stored(stored, encoding) => {
                (self.reopen(stored, *encoding).map_err(|error| origin.io_error(error))?, false)
            }
            Body::Pipe { taken, rest, is_live } => {
                let rest = rest.lock().unwrap_or_else(PoisonError::into_inner).take();
                let mut decoded = rest.ok_or_else(|| origin.error(Problem::AlreadyRead))?;
                decoded.text = Box::new(io::Cursor::new(Arc::clone(taken)).chain(decoded.text));
                (decoded, *is_live)
            }
        };
        Ok(Box::new(self.chunks(text, is_live).map(move |chunk| {
            let chunk = chunk.map_err(|(line, problem)| origin.error_at(line, None, problem))?;

            Ok(Part {
                bytes: chunk.bytes().len(),
                done: raw_bytes.load(Ordering::Relaxed),
                convert: Box::new(move || rows::convert(self, &self.layout, wanted, &chunk)),
            })
        })))
    }

    fn search(&self, columns: &[usize], found: &mut dyn FnMut(usize, &str) -> bool) {
        let (mut sought, mut left) = (vec![None; self.layout.names.len()], columns.len());
        for (index, &column) in columns.iter().enumerate() {
            sought[column] = Some(index);
        }
        let text: Stream = match &self.body {
            Body::Stored(stored, encoding) => match self.reopen(stored, *encoding) {
                Ok(decoded) => decoded.text,
                Err(_) => return,
            },
            Body::Pipe { taken, .. } => {
                // The last row may be cut short, and `1,23` says something that `1,234` does not.
                let whole = self.layout.whole_rows(taken);
                Box::new(io::Cursor::new(Arc::clone(taken)).take(whole as u64))
            }
        };
        for chunk in self.chunks(text, false).map_while(Result::ok) {
            let show = |cell: Option<(usize, &str)>| {
                let done = cell
                    .and_then(|(column, cell)| sought[column].take_if(|index| found(*index, cell)));
                left -= usize::from(done.is_some());
                left > 0
            };
            let text = rows::valid_rows(chunk.bytes(), &self.layout).0;
            if !walk(text, &self.layout, &self.schema.missing, show) {
                return;
            }
        }
    }

    fn is_repeatable(&self) -> bool {
        matches!(self.body, Body::Stored(..))
    }
}
