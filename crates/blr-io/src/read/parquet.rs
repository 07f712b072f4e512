//! Parquet files, a page of each wanted column at a time.
//!
//! A row group can hold gigabytes, so the work is shared out by column and not by row group.

use std::{
    io::{BufReader, Read},
    sync::Arc,
};

use arrow_array::{
    ArrayRef, IntervalMonthDayNanoArray, cast::AsArray, types::IntervalMonthDayNano,
};
use arrow_schema::{DataType, FieldRef, Fields, TimeUnit};
use bytes::Bytes;
use parquet::{
    arrow::{
        ProjectionMask,
        arrow_reader::{
            ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
            ParquetRecordBatchReaderBuilder,
        },
    },
    basic::{ConvertedType, Type as Physical},
    errors::ParquetError,
    file::reader::{ChunkReader, Length},
    schema::types::{SchemaDescriptor, Type, TypePtr},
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
    /// The columns as the file declares them, which is not always how they are decoded.
    fields: Fields,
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
        let declared = Arc::clone(metadata.schema());
        let metadata =
            origin.decode(FORMAT, || with_best_types(&with_raw_intervals(&reader, metadata)?))?;
        let file =
            File { origin: origin.clone(), bytes, metadata, fields: declared.fields().clone() };
        // The decoder keeps the stored dictionary of strings alone, and builds any other anew.
        let dictionary = |column: usize| match declared.field(column).data_type() {
            DataType::Dictionary(_, entries) if entries.is_string() => {
                file.next(&mut file.decoder(&reader, &[column], 1).ok()?).ok()?.pop()
            }
            _ => None,
        };
        let search = |column, found: &mut dyn FnMut(&str) -> bool| file.search(column, found);
        let schema = convert::schema(origin, &declared, reader.size, options, search, dictionary);
        Ok(Self { schema, file })
    }
}

/// Asks for intervals as their twelve bytes, since the decoder would drop their months.
fn with_raw_intervals(
    reader: &Reader,
    metadata: ArrowReaderMetadata,
) -> Result<ArrowReaderMetadata, ParquetError> {
    let root = metadata.parquet_schema().root_schema();
    let is_interval =
        |field: &TypePtr| field.get_basic_info().converted_type() == ConvertedType::INTERVAL;
    if !root.get_fields().iter().any(is_interval) {
        return Ok(metadata);
    }
    let raw = |field: &TypePtr| match is_interval(field) {
        true => Type::primitive_type_builder(field.name(), Physical::FIXED_LEN_BYTE_ARRAY)
            .with_length(12)
            .with_repetition(field.get_basic_info().repetition())
            .build()
            .map(Arc::new),
        false => Ok(Arc::clone(field)),
    };
    let fields = root.get_fields().iter().map(raw).collect::<Result<_, _>>()?;
    let root = Type::group_type_builder(root.name()).with_fields(fields).build()?;
    let schema = Arc::new(SchemaDescriptor::new(Arc::new(root)));
    ArrowReaderMetadata::load(reader, ArrowReaderOptions::new().with_parquet_schema(schema))
}

/// Reads raw intervals as months, days and milliseconds, and leaves any other array as it is.
fn intervals(array: ArrayRef) -> ArrayRef {
    let Some(raw) = array.as_fixed_size_binary_opt().filter(|raw| raw.value_length() == 12) else {
        return array;
    };
    Arc::new(IntervalMonthDayNanoArray::from_unary(raw, |bytes| {
        let [months, days, milliseconds] = [0, 1, 2].map(|index| bytes.as_chunks().0[index]);
        let nanoseconds = i64::from(u32::from_le_bytes(milliseconds)) * 1_000_000;
        IntervalMonthDayNano::new(i32::from_le_bytes(months), i32::from_le_bytes(days), nanoseconds)
    }))
}

/// Asks for strings as the dictionaries that files store them in, so that each is judged only once,
/// and for times in types that lose nothing.
fn with_best_types(metadata: &ArrowReaderMetadata) -> Result<ArrowReaderMetadata, ParquetError> {
    let recast = |(field, stored): (&FieldRef, &TypePtr)| {
        let is_int96 = stored.is_primitive() && stored.get_physical_type() == Physical::INT96;
        let best = match field.data_type() {
            // Nanoseconds overflow outside 1677 to 2262.
            DataType::Timestamp(_, zone) if is_int96 => {
                DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            strings if strings.is_string() => {
                DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8))
            }
            other => other.clone(),
        };
        field.as_ref().clone().with_data_type(best)
    };
    let stored = metadata.parquet_schema().root_schema().get_fields();
    let fields: Fields = metadata.schema().fields().iter().zip(stored).map(recast).collect();
    ArrowReaderMetadata::try_new(
        Arc::clone(metadata.metadata()),
        ArrowReaderOptions::new().with_schema(Arc::new(arrow_schema::Schema::new(fields))),
    )
}

impl File {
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
        Ok(batch.map_or_else(Vec::new, |batch| {
            batch.into_parts().1.into_iter().map(intervals).collect()
        }))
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

    fn schema_mut(&mut self) -> &mut Schema {
        &mut self.schema
    }

    fn parts<'a>(&'a self, wanted: &'a [Wanted]) -> Result<Parts<'a>, ReadError> {
        /// Each decoder walks the whole schema when it is built, so a wide file shares a few.
        const MOST_DECODERS: usize = 32;
        let (file, origin) = (&self.file, &self.schema.origin);
        convert::check_types(&self.schema, &file.fields, wanted)?;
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
                convert: Box::new(move || {
                    convert::convert(self, &file.fields, wanted, &arrays, rows)
                }),
            }))
        };
        Ok(Box::new(std::iter::from_fn(move || next_part().transpose())))
    }

    fn search(&self, columns: &[usize], found: &mut dyn FnMut(usize, &str) -> bool) {
        for (index, &column) in columns.iter().enumerate() {
            self.file.search(column, &mut |cell| found(index, cell));
        }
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
