//! Named columns of numbers, behind columns that are kept from the input, in any format.

use std::{
    io::{self, Write},
    ops::Range,
    path::Path,
};

use foldhash::HashSet;

#[cfg(feature = "parquet")]
use super::parquet;
use super::{CsvWriter, json};
use crate::read::{Column, Reading, Request, Texts};

/// A format that tables are written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Comma-separated text with a header.
    #[default]
    Csv,
    /// One JSON object on each line.
    JsonLines,
    /// Parquet, compressed with Snappy.
    #[cfg(feature = "parquet")]
    Parquet,
}

impl Format {
    /// Returns the format that the extension of `path` names, or CSV if it names none. `None` means
    /// that it names one which cannot be written.
    pub fn of(path: &Path) -> Option<Self> {
        match &*path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase() {
            "jsonl" | "ndjson" | "json" => Some(Self::JsonLines),
            #[cfg(feature = "parquet")]
            "parquet" | "pq" => Some(Self::Parquet),
            #[cfg(not(feature = "parquet"))]
            "parquet" | "pq" => None,
            "tsv" | "xlsx" | "xls" | "ods" | "arrow" | "feather" | "html" | "svg" | "png"
            | "gz" | "zst" | "bz2" | "xz" | "zip" => None,
            _ => Some(Self::Csv),
        }
    }
}

/// The columns of a table that is written: those kept from the input, then numbers.
#[derive(Clone, Debug)]
pub struct Columns {
    requests: Vec<Request>,
    /// The names of all the columns.
    names: Vec<String>,
    encoder: Encoder,
}

#[derive(Clone, Debug)]
enum Encoder {
    Csv {
        is_raw: bool,
    },
    Json(json::Encoder),
    #[cfg(feature = "parquet")]
    Parquet(parquet::Encoder),
}

/// Some rows, ready for a [`TableWriter`] of the same [`Columns`].
#[derive(Debug)]
pub struct Encoded(Piece);

#[derive(Debug)]
enum Piece {
    Text(Vec<u8>),
    #[cfg(feature = "parquet")]
    Arrays(Vec<arrow_array::ArrayRef>),
}

impl Columns {
    /// Puts the `kept` columns in front of those named in `numbers`. A kept column whose name is
    /// taken gets `_input` after it. Unless it `is_raw`, CSV guards text as [`CsvWriter::text`] does.
    pub fn new(format: Format, kept: Vec<Column>, numbers: Vec<String>, is_raw: bool) -> Self {
        // Readers of ours and others match names in any letter case.
        let mut taken: HashSet<String> = numbers.iter().map(|name| name.to_lowercase()).collect();
        let is_clash = |column: &Column| !taken.insert(column.name.to_lowercase());
        let clashes: Vec<bool> = kept.iter().map(is_clash).collect();
        let name = |(column, is_clash): (&Column, bool)| {
            let mut name = column.name.clone();
            while is_clash && !taken.insert(name.to_lowercase()) {
                name.push_str("_input");
            }
            name
        };
        let names: Vec<String> = kept.iter().zip(clashes).map(name).chain(numbers).collect();
        let encoder = match format {
            Format::Csv => Encoder::Csv { is_raw },
            Format::JsonLines => Encoder::Json(json::Encoder::new(&kept, &names)),
            #[cfg(feature = "parquet")]
            Format::Parquet => Encoder::Parquet(parquet::Encoder::new(&kept, &names)),
        };
        let request = |column: &Column| {
            let reading = match encoder {
                #[cfg(feature = "parquet")]
                Encoder::Parquet(_) if column.field.is_some() => Reading::Stored,
                _ => Reading::Text,
            };
            Request::new(&column.name, reading)
        };
        Self { requests: kept.iter().map(request).collect(), names, encoder }
    }

    /// Returns what to ask the input for, to get the kept columns.
    pub fn requests(&self) -> &[Request] {
        &self.requests
    }

    /// Tells whether encoding is formatting, and so worth sharing among threads.
    pub fn is_text(&self) -> bool {
        matches!(self.encoder, Encoder::Csv { .. } | Encoder::Json(_))
    }

    /// Encodes `rows` of the `kept` columns, each with its `numbers`, which come row by row. A
    /// number that is not finite is written as no value.
    ///
    /// # Panics
    ///
    /// Unless `kept` answers the [requests](Columns::requests), and each row has its numbers.
    pub fn encode(&self, kept: &[Texts], rows: Range<usize>, numbers: &[f64]) -> Encoded {
        let width = self.names.len() - self.requests.len();
        assert_eq!(numbers.len(), rows.len() * width, "each row needs its numbers");
        let each = rows.clone().zip(numbers.chunks_exact(width.max(1)));
        Encoded(match &self.encoder {
            _ if rows.is_empty() => Piece::Text(Vec::new()),
            Encoder::Csv { is_raw } => {
                let mut csv = CsvWriter::with_capacity(rows.len() * self.names.len());
                let text = if *is_raw { CsvWriter::raw } else { CsvWriter::text };
                for (row, numbers) in each {
                    let csv = kept.iter().fold(&mut csv, |csv, cells| text(csv, cells.get(row)));
                    csv.numbers(numbers).end_row();
                }
                Piece::Text(csv.into_bytes())
            }
            Encoder::Json(encoder) => Piece::Text(encoder.encode(kept, each)),
            #[cfg(feature = "parquet")]
            Encoder::Parquet(_) => Piece::Arrays(parquet::arrays(kept, rows, numbers, width)),
        })
    }
}

/// Writes encoded rows in constant memory. A header waits for the first rows, so that an early
/// error leaves the output empty.
#[derive(Debug)]
pub struct TableWriter<W: Write + Send>(Sink<W>);

#[derive(Debug)]
enum Sink<W: Write + Send> {
    Text {
        out: W,
        header: Vec<u8>,
    },
    #[cfg(feature = "parquet")]
    Parquet(Box<parquet::Writer<W>>),
}

impl<W: Write + Send> TableWriter<W> {
    /// Starts a table of `columns` on `out`.
    ///
    /// # Errors
    ///
    /// If the format cannot hold these columns.
    pub fn new(columns: &Columns, out: W) -> io::Result<Self> {
        Ok(Self(match &columns.encoder {
            Encoder::Csv { is_raw } => {
                let (mut csv, names) = (CsvWriter::new(), columns.names.iter());
                let text = if *is_raw { CsvWriter::raw } else { CsvWriter::text };
                names.fold(&mut csv, |csv, name| text(csv, name)).end_row();
                Sink::Text { out, header: csv.into_bytes() }
            }
            Encoder::Json(_) => Sink::Text { out, header: Vec::new() },
            #[cfg(feature = "parquet")]
            Encoder::Parquet(encoder) => Sink::Parquet(Box::new(encoder.writer(out)?)),
        }))
    }

    /// Adds rows.
    ///
    /// # Errors
    ///
    /// Those of the output, and [`io::ErrorKind::InvalidInput`] for rows of another format.
    pub fn write(&mut self, Encoded(rows): Encoded) -> io::Result<()> {
        match (&mut self.0, rows) {
            (Sink::Text { out, header }, Piece::Text(rows)) => {
                out.write_all(&std::mem::take(header)).and_then(|()| out.write_all(&rows))
            }
            #[cfg(feature = "parquet")]
            (Sink::Parquet(writer), Piece::Arrays(arrays)) => writer.write(arrays),
            #[cfg(feature = "parquet")]
            (_, Piece::Text(rows)) if rows.is_empty() => Ok(()),
            #[cfg(feature = "parquet")]
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }

    /// Hands the rows so far to the output, if the format can be read before its end.
    ///
    /// # Errors
    ///
    /// Those of the output.
    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Sink::Text { out, .. } => out.flush(),
            #[cfg(feature = "parquet")]
            Sink::Parquet(_) => Ok(()),
        }
    }

    /// Ends the table and returns the output, flushed.
    ///
    /// # Errors
    ///
    /// Those of the output.
    pub fn finish(self) -> io::Result<W> {
        let mut out = match self.0 {
            Sink::Text { mut out, header } => out.write_all(&header).map(|()| out)?,
            #[cfg(feature = "parquet")]
            Sink::Parquet(writer) => writer.finish()?,
        };
        out.flush().map(|()| out)
    }
}
