//! Parquet files.

use std::sync::Arc;

use ::parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};
use arrow_array::{types::*, *};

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

/// Returns one batch as a frame and as a file.
fn both_ways(batch: &RecordBatch) -> [Table; 2] {
    [frame(std::slice::from_ref(batch)), open(file(batch, Compression::SNAPPY))]
}

fn column_of(array: impl Array + 'static, metadata: &[(&str, &str)]) -> RecordBatch {
    let metadata: std::collections::HashMap<String, String> =
        metadata.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    let field = arrow_schema::Field::new("x", array.data_type().clone(), true)
        .with_metadata(metadata.clone());
    let schema = arrow_schema::Schema::new(vec![field]).with_metadata(metadata);
    RecordBatch::try_new(Arc::new(schema), vec![Arc::new(array)]).unwrap()
}

fn x(table: &Table) -> Outcome {
    read(table, &every_variable(table))
}

#[test]
fn old_timestamps_reach_beyond_nanoseconds() {
    let table = open(include_bytes!("cases/int96.parquet"));
    let dates = open("t\n1600-01-01\n2020-01-01\n2300-01-01\n9999-12-31\n");
    for requests in [[Request::number("t")], [Request::new("t", Reading::Text)]] {
        assert_eq!(read(&table, &requests).rows(), read(&dates, &requests).rows());
    }
}

#[test]
fn an_infinite_date_is_an_error_unless_it_is_declared_missing() {
    for batch in [
        column_of(Date32Array::from(vec![0, i32::MAX]), &[]),
        column_of(Date32Array::from(vec![0, -i32::MAX]), &[]),
        column_of(TimestampMicrosecondArray::from(vec![0, i64::MAX]), &[]),
        column_of(TimestampNanosecondArray::from(vec![0, -i64::MAX]), &[]),
    ] {
        for table in both_ways(&batch) {
            assert_mentions(&x(&table).message(), &["row 2", "infinite"]);
        }
        let options = Options { missing: vec!["inf".into(), "-inf".into()], ..Options::default() };
        let outcome = read_all_with(file(&batch, Compression::SNAPPY), &options);
        assert_eq!(outcome.column(), [Number(0.0), Missing]);
    }
}

#[test]
fn durations_and_intervals_are_numbers_of_days() {
    for (batch, days) in [
        (column_of(DurationMillisecondArray::from(vec![129_600_000]), &[]), 1.5),
        (
            column_of(IntervalDayTimeArray::from(vec![IntervalDayTime::new(1, 43_200_000)]), &[]),
            1.5,
        ),
        (column_of(IntervalYearMonthArray::from(vec![2]), &[]), 60.0),
    ] {
        for table in both_ways(&batch) {
            assert_eq!(
                (table.columns()[0].kind, x(&table).column()),
                (Kind::Number, vec![Number(days)])
            );
        }
    }
}

#[test]
fn a_period_is_its_start() {
    // What pandas gives for the period that holds 15 May 2020, 13:14.
    for (frequency, ordinal, start) in [
        ("Y-DEC", 50, "2020-01-01"),
        ("Y-JUN", 50, "2019-07-01"),
        ("Q-DEC", 201, "2020-04-01"),
        ("Q-MAR", 204, "2020-04-01"),
        ("M", 604, "2020-05-01"),
        ("W-SUN", 2629, "2020-05-11"),
        ("W-WED", 2629, "2020-05-14"),
        ("B", 13_141, "2020-05-15"),
        ("2D", 18_397, "2020-05-15"),
        ("h", 441_541, "2020-05-15 13:00"),
    ] {
        let details = format!(r#"{{"freq": "{frequency}"}}"#);
        let metadata =
            [("ARROW:extension:name", "pandas.period"), ("ARROW:extension:metadata", &details)];
        for table in both_ways(&column_of(Int64Array::from(vec![ordinal]), &metadata)) {
            assert_eq!(table.columns()[0].kind, Kind::Date);
            assert_eq!(x(&table).rows(), read_all(format!("x\n{start}\n")).rows(), "{frequency}");
        }
    }
}

#[test]
fn bytes_are_text_if_they_can_be() {
    for table in both_ways(&column_of(BinaryArray::from_vec(vec!["Zoë".as_bytes(), b"\xff"]), &[]))
    {
        let outcome = x(&table);
        assert_mentions(&outcome.message(), &["row 2", "Binary"]);
        assert_eq!(outcome.rows, [[word("Zoë")]]);
    }
}

#[test]
fn a_stored_index_is_no_variable() {
    let metadata = [("pandas", r#"{"index_columns": ["x", {"kind": "range"}]}"#)];
    for table in both_ways(&column_of(Int64Array::from(vec![7]), &metadata)) {
        assert!(names(&table).is_empty());
        assert_eq!(read(&table, &[Request::number("x")]).column(), [Number(7.0)]);
    }
}

#[test]
fn an_enum_declares_its_levels_and_a_polars_categorical_does_not() {
    let rows = || DictionaryArray::<Int8Type>::from_iter(["b", "a;x"]);
    for table in both_ways(&column_of(rows(), &[("_PL_ENUM_VALUES2", "1;z3;a;x1;b")])) {
        assert_eq!(table.columns()[0].declared_levels.as_ref().unwrap(), &["z", "a;x", "b"]);
    }
    for table in both_ways(&column_of(rows(), &[("_PL_CATEGORICAL2", "0;0;u32;")])) {
        assert_eq!(table.columns()[0].declared_levels, None);
    }
}
