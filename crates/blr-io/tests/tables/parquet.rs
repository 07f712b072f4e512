//! Parquet files.

use std::sync::Arc;

use ::parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};
use arrow_array::{ArrayRef, Float64Array, RecordBatch};

use super::{arrow::*, *};

fn file(batch: &RecordBatch, compression: Compression) -> Vec<u8> {
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .set_max_row_group_row_count(Some(7000));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_type_reads_as_its_text_does_under_every_codec() {
    for compression in [
        Compression::UNCOMPRESSED,
        Compression::SNAPPY,
        Compression::LZ4_RAW,
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::ZSTD(Default::default()),
    ] {
        assert_holds_every_type(&open(file(&every_type(), compression)));
    }
}

#[test]
fn many_columns_and_row_groups_stay_aligned() {
    let value = |row: usize, column: usize| {
        if (row, column) == (19_999, 5) { f64::INFINITY } else { (100 * row + column) as f64 }
    };
    let column = |column| {
        (
            format!("c{column}"),
            Arc::new(Float64Array::from_iter_values((0..20_000).map(|row| value(row, column))))
                as ArrayRef,
        )
    };
    let table =
        open(file(&RecordBatch::try_from_iter((0..40).map(column)).unwrap(), Compression::SNAPPY));
    let order: Vec<usize> = (1..40).rev().chain([7]).collect();
    let outcome = read(
        &table,
        &order.iter().map(|column| Request::number(format!("C{column}"))).collect::<Vec<_>>(),
    );
    assert_mentions(&outcome.message(), &["row 20000, column \"c5\"", "infinite"]);
    let expected = (0..19_999)
        .map(|row| order.iter().map(|&column| Number(value(row, column))).collect::<Vec<_>>());
    assert!(outcome.rows.into_iter().eq(expected));
    assert_eq!(read(&table, &[]).lines.len(), 20_000);
}

#[test]
fn a_damaged_file_is_an_error() {
    let bytes = file(&every_type(), Compression::UNCOMPRESSED);
    assert_mentions(&read_all(&bytes[..bytes.len() - 9]).message(), &["cannot be read as Parquet"]);
    survive_damage(&bytes, 1500);
}
