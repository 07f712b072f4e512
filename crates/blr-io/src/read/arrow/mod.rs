//! Arrow record batches in memory.

pub(super) mod convert;
mod declared;
mod values;

use arrow_array::RecordBatch;
use arrow_schema::Fields;

use super::{
    error::{Origin, Position, ReadError},
    options::Options,
    source::{Part, Parts, Schema, Source, Wanted},
};

/// What a cell is taken to weigh, for progress and for sharing out work.
pub(super) const CELL_BYTES: usize = 8;

pub(super) struct Frame {
    schema: Schema,
    fields: Fields,
    batches: Vec<RecordBatch>,
}

impl Frame {
    pub(super) fn new(
        name: &str,
        schema: &arrow_schema::Schema,
        batches: Vec<RecordBatch>,
        options: &Options,
    ) -> Result<Self, ReadError> {
        let origin = Origin { name: name.into(), position: Position::Row };
        let fields = schema.fields().clone();
        let fits = |batch: &RecordBatch| {
            batch
                .columns()
                .iter()
                .map(|array| array.data_type())
                .eq(fields.iter().map(|field| field.data_type()))
        };
        if !batches.iter().all(fits) {
            return Err(origin.damaged("Arrow", "a record batch does not have the schema's types"));
        }
        let size =
            batches.iter().map(RecordBatch::num_rows).sum::<usize>() * fields.len() * CELL_BYTES;
        let schema = convert::schema(
            origin,
            schema,
            size as u64,
            options,
            |column, found| search(&batches, column, found),
            |column| Some(batches.first()?.column(column).clone()),
        );
        Ok(Self { schema, fields, batches })
    }
}

fn search(batches: &[RecordBatch], column: usize, found: &mut dyn FnMut(&str) -> bool) {
    // In slices, since most searches end early and a dictionary's keys are copied first.
    _ = slices(batches, 4096).any(|(batch, start, rows)| {
        convert::search(&batch.column(column).slice(start, rows), found)
    });
}

/// Returns each batch with the start and the length of each of its slices of at most `most` rows.
fn slices(
    batches: &[RecordBatch],
    most: usize,
) -> impl Iterator<Item = (&RecordBatch, usize, usize)> {
    batches.iter().flat_map(move |batch| {
        (0..batch.num_rows())
            .step_by(most)
            .map(move |start| (batch, start, most.min(batch.num_rows() - start)))
    })
}

impl Source for Frame {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn schema_mut(&mut self) -> &mut Schema {
        &mut self.schema
    }

    fn parts<'a>(&'a self, wanted: &'a [Wanted]) -> Result<Parts<'a>, ReadError> {
        convert::check_types(&self.schema, &self.fields, wanted)?;
        let mut end = 0;
        Ok(Box::new(slices(&self.batches, convert::batch_rows(wanted.len())).map(
            move |(batch, start, count)| {
                let rows = end..end + count as u64;
                end = rows.end;
                Ok(Part {
                    bytes: count * wanted.len() * CELL_BYTES,
                    done: end * (self.fields.len() * CELL_BYTES) as u64,
                    convert: Box::new(move || {
                        let arrays: Vec<_> = wanted
                            .iter()
                            .map(|wanted| batch.column(wanted.column).slice(start, count))
                            .collect();
                        convert::convert(self, &self.fields, wanted, &arrays, rows)
                    }),
                })
            },
        )))
    }

    fn search(&self, columns: &[usize], found: &mut dyn FnMut(usize, &str) -> bool) {
        for (index, &column) in columns.iter().enumerate() {
            search(&self.batches, column, &mut |cell| found(index, cell));
        }
    }
}
