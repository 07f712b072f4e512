//! Rows as Parquet.

use std::{
    io::{self, Write},
    ops::Range,
    sync::Arc,
};

use arrow_array::{ArrayRef, Float64Array, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::{
    arrow::ArrowWriter, basic::Compression, errors::ParquetError,
    file::properties::WriterProperties,
};

use crate::read::{Column, Texts};

/// A row group is held in memory until it is full.
const ROW_GROUP_BYTES: usize = 32 << 20;

/// Each row group describes every column, so past this the descriptions rival the rows.
const MAX_COLUMNS: usize = 10_000;

#[derive(Clone, Debug)]
pub(super) struct Encoder {
    schema: SchemaRef,
    kept: usize,
}

impl Encoder {
    pub(super) fn new(kept: &[Column], names: &[String]) -> Self {
        let field = |(index, name): (usize, &String)| match kept.get(index) {
            Some(Column { field: Some(field), .. }) => {
                field.as_ref().clone().with_name(name).with_nullable(true)
            }
            Some(_) => Field::new(name, DataType::Utf8, true),
            None => Field::new(name, DataType::Float64, true),
        };
        let fields: Vec<Field> = names.iter().enumerate().map(field).collect();
        Self { schema: Arc::new(Schema::new(fields)), kept: kept.len() }
    }

    pub(super) fn writer<W: Write + Send>(&self, out: W) -> io::Result<Writer<W>> {
        if self.schema.fields().len() > MAX_COLUMNS {
            let reason = format!("the limit for Parquet is {MAX_COLUMNS} columns; write CSV");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
        }
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_max_row_group_bytes(Some(ROW_GROUP_BYTES));
        // Results hardly repeat, so a dictionary of them is wasted work.
        for field in self.schema.fields().iter().skip(self.kept) {
            properties =
                properties.set_column_dictionary_enabled(field.name().as_str().into(), false);
        }
        let writer = ArrowWriter::try_new(out, Arc::clone(&self.schema), Some(properties.build()));
        writer.map(Writer).map_err(cause)
    }
}

/// Returns `rows` of the kept columns, and the `width` columns of `numbers`, which come row by row.
pub(super) fn arrays(
    kept: &[Texts],
    rows: Range<usize>,
    numbers: &[f64],
    width: usize,
) -> Vec<ArrayRef> {
    let copied = |cells: &Texts| match &cells.stored {
        Some(array) => array.slice(rows.start, rows.len()),
        None => {
            let cell = |row| Some(cells.get(row)).filter(|cell| !cell.is_empty());
            Arc::new(StringArray::from_iter(rows.clone().map(cell))) as ArrayRef
        }
    };
    let computed = |column: usize| {
        let values = numbers[column..].iter().step_by(width).copied();
        Arc::new(if values.clone().all(f64::is_finite) {
            Float64Array::from_iter_values(values)
        } else {
            values.map(|value| value.is_finite().then_some(value)).collect()
        }) as ArrayRef
    };
    kept.iter().map(copied).chain((0..width).map(computed)).collect()
}

#[derive(Debug)]
pub(super) struct Writer<W: Write + Send>(ArrowWriter<W>);

impl<W: Write + Send> Writer<W> {
    pub(super) fn write(&mut self, arrays: Vec<ArrayRef>) -> io::Result<()> {
        // Strings may come as a dictionary, which the writer takes for the schema's plain type.
        let batch = RecordBatch::try_from_iter(arrays.into_iter().map(|array| ("", array)));
        self.0.write(&batch.map_err(io::Error::other)?).map_err(cause)
    }

    pub(super) fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(cause)
    }
}

/// Returns the output's own error if there is one, since its kind tells a closed pipe from a full disk.
fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |own| *own),
        error => io::Error::other(error),
    }
}
