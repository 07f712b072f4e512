//! Parquet files, a page of each wanted column at a time.
//!
//! A row group can hold gigabytes, so the work is shared out by column and not by row group.

use std::{
    io::{BufReader, Read},
    sync::Arc,
};

use arrow_array::ArrayRef;
use arrow_schema::{DataType, FieldRef, Fields};
use bytes::Bytes;
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{
            ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
            ParquetRecordBatchReaderBuilder,
        },
    },
    errors::ParquetError,
    file::reader::{ChunkReader, Length},
};
use rayon::prelude::*;

use super::{
    arrow::{CELL_BYTES, convert},
    error::{Origin, Position, ReadError},
    input::{Reader, Stored},
    options::Options,
    pipeline::SMALL_BYTES,
    profile::SAMPLE_ROWS,
    source::{Part, Parts, Schema, Source, Wanted},
};

const FORMAT: &str = "Parquet";

pub(super) struct Parquet {
    schema: Schema,
    file: File,
}

struct File {
    origin: Origin,
    bytes: Stored,
    metadata: ArrowReaderMetadata,
}

impl Parquet {
    pub(super) fn open(
        origin: Origin,
        bytes: Stored,
        options: &Options,
    ) -> Result<Self, ReadError> {
        let origin = Origin { position: Position::Row, ..origin };
        let reader = bytes.open().map_err(|error| origin.io_error(error))?;
        let metadata = origin
            .decode(FORMAT, || ArrowReaderMetadata::load(&reader, ArrowReaderOptions::new()))?;
        let fields = metadata.schema().fields().clone();
        let metadata = origin.decode(FORMAT, || with_dictionaries(&metadata)).unwrap_or(metadata);
        let file = File { origin: origin.clone(), bytes, metadata };
        let schema = convert::schema(origin, &fields, reader.size, options, |column, found| {
            file.search(column, found)
        });
        Ok(Self { schema, file })
    }
}

/// Asks for strings as the dictionaries that files store them in, so that each is judged only once.
fn with_dictionaries(metadata: &ArrowReaderMetadata) -> Result<ArrowReaderMetadata, ParquetError> {
    let dictionary = DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8));
    let recast = |field: &FieldRef| match field.data_type().is_string() {
        true => Arc::new(field.as_ref().clone().with_data_type(dictionary.clone())),
        false => Arc::clone(field),
    };
    let schema = arrow_schema::Schema::new(
        metadata.schema().fields().iter().map(recast).collect::<Fields>(),
    );
    ArrowReaderMetadata::try_new(
        Arc::clone(metadata.metadata()),
        ArrowReaderOptions::new().with_schema(Arc::new(schema)),
    )
}

impl File {
    fn fields(&self) -> &Fields {
        self.metadata.schema().fields()
    }

    /// Returns a decoder of `columns`, which are in the file's order.
    fn decoder(
        &self,
        reader: &Reader,
        columns: &[usize],
        batch_rows: usize,
    ) -> Result<ParquetRecordBatchReader, ReadError> {
        self.origin.decode(FORMAT, || {
            ParquetRecordBatchReaderBuilder::new_with_metadata(
                reader.clone(),
                self.metadata.clone(),
            )
            .with_projection(ProjectionMask::roots(
                self.metadata.parquet_schema(),
                columns.iter().copied(),
            ))
            .with_batch_size(batch_rows)
            .build()
        })
    }

    /// Returns the next rows of each of the decoder's columns, or no arrays at the end.
    fn next(&self, decoder: &mut ParquetRecordBatchReader) -> Result<Vec<ArrayRef>, ReadError> {
        let batch = self.origin.decode(FORMAT, || decoder.next().transpose())?;
        Ok(batch.map_or_else(Vec::new, |batch| batch.into_parts().1))
    }

    fn search(&self, column: usize, found: &mut dyn FnMut(&str) -> bool) {
        let Ok(reader) = self.bytes.open() else { return };
        let Ok(mut decoder) = self.decoder(&reader, &[column], SAMPLE_ROWS) else { return };
        while let Ok([array]) = self.next(&mut decoder).as_deref() {
            if convert::search(array, found) {
                return;
            }
        }
    }
}

impl Source for Parquet {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn parts<'a>(&'a self, wanted: &'a [Wanted]) -> Result<Parts<'a>, ReadError> {
        /// Each decoder walks the whole schema when it is built, so a wide file shares a few.
        const MOST_DECODERS: usize = 32;
        let (file, origin) = (&self.file, &self.schema.origin);
        convert::check_types(&self.schema, file.fields(), wanted)?;
        let reader = file.bytes.open().map_err(|error| origin.io_error(error))?;
        let mut columns: Vec<usize> = wanted.iter().map(|wanted| wanted.column).collect();
        columns.sort_unstable();
        columns.dedup();
        let batch_rows = convert::batch_rows(wanted.len());
        let groups = columns.chunks(columns.len().div_ceil(MOST_DECODERS).max(1));
        let mut decoders: Vec<_> = groups
            .map(|group| file.decoder(&reader, group, batch_rows))
            .collect::<Result<_, _>>()?;

        let total_rows =
            u64::try_from(file.metadata.metadata().file_metadata().num_rows()).unwrap_or(0);
        let is_small =
            total_rows.saturating_mul((wanted.len() * CELL_BYTES) as u64) < SMALL_BYTES as u64;
        let mut end = 0;
        let mut next_part = move || {
            let next = |decoder| file.next(decoder);
            let groups: Vec<_> = if is_small || rayon::current_num_threads() == 1 {
                decoders.iter_mut().map(next).collect()
            } else {
                decoders.par_iter_mut().with_max_len(1).map(next).collect()
            };
            let arrays: Vec<ArrayRef> = groups.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
            let rows = end..total_rows.min(end + batch_rows as u64);
            let count = (rows.end - rows.start) as usize;
            let expected_arrays = if count == 0 { 0 } else { columns.len() };
            if arrays.len() != expected_arrays || arrays.iter().any(|array| array.len() != count) {
                return Err(origin.damaged(
                    FORMAT,
                    "a column does not have the number of rows that the file states",
                ));
            }
            if count == 0 {
                return Ok(None);
            }
            end = rows.end;
            let array_of = |wanted: &Wanted| {
                Arc::clone(&arrays[columns.partition_point(|&column| column < wanted.column)])
            };
            let arrays: Vec<_> = wanted.iter().map(array_of).collect();
            Ok(Some(Part {
                bytes: count * wanted.len() * CELL_BYTES,
                done: (u128::from(reader.size) * u128::from(end) / u128::from(total_rows)) as u64,
                convert: Box::new(move || convert::convert(self, wanted, &arrays, rows)),
            }))
        };
        Ok(Box::new(std::iter::from_fn(move || next_part().transpose())))
    }

    fn search(&self, column: usize, found: &mut dyn FnMut(&str) -> bool) {
        self.file.search(column, found);
    }
}

impl Length for Reader {
    fn len(&self) -> u64 {
        self.size
    }
}

/// The library's own reader of files shares one position among its clones, so threads cannot share it.
impl ChunkReader for Reader {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        let mut reader = self.clone();
        reader.position = start;
        // Only page headers are read this way.
        Ok(BufReader::with_capacity(512, reader))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.size {
            return Err(ParquetError::EOF("it ends in the middle of a page".to_owned()));
        }
        let mut bytes = vec![0; length];
        self.get_read(start)?.into_inner().read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
