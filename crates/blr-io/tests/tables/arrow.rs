//! Arrow frames give what the same table gives as text.

use std::sync::Arc;

use arrow_array::{types::*, *};

use super::*;

const AS_TEXT: &str = "\
float,single,int,byte,money,flag,day,moment,clock,name,large,view,level,typed
0.1,0.5,-7,1,12.34,true,1970-01-03,1970-01-02 12:00:00,06:00:00,Ann,a,a long name in a view,low,1.5
NA,NA,NA,NA,NA,NA,NA,NA,NA,NA,NA,NA,NA,NA
2,3,4,5,-0.01,false,1969-12-31,1969-12-31 23:59:59.5,18:00:00,Bob,b,c,high,2
";

pub(super) fn every_type() -> RecordBatch {
    fn gapped<T>(first: T, last: T) -> Vec<Option<T>> {
        vec![Some(first), None, Some(last)]
    }
    let columns: [ArrayRef; 14] = [
        Arc::new(Float64Array::from(vec![0.1, f64::NAN, 2.0])),
        Arc::new(Float32Array::from(gapped(0.5, 3.0))),
        Arc::new(Int64Array::from(gapped(-7, 4))),
        Arc::new(UInt8Array::from(gapped(1, 5))),
        Arc::new(Decimal128Array::from(gapped(1234, -1)).with_precision_and_scale(10, 2).unwrap()),
        Arc::new(BooleanArray::from(gapped(true, false))),
        Arc::new(Date32Array::from(gapped(2, -1))),
        Arc::new(
            TimestampMillisecondArray::from(gapped(129_600_000, -500)).with_timezone("Asia/Tokyo"),
        ),
        Arc::new(Time32MillisecondArray::from(gapped(21_600_000, 64_800_000))),
        Arc::new(StringArray::from(gapped("Ann", " Bob "))),
        Arc::new(LargeStringArray::from(vec!["a", "NA", "b"])),
        Arc::new(StringViewArray::from(gapped("a long name in a view", "c"))),
        Arc::new(DictionaryArray::<Int8Type>::from_iter(gapped("low", "high"))),
        Arc::new(StringArray::from(gapped("1.5", "2"))),
    ];
    RecordBatch::try_from_iter(AS_TEXT.lines().next().unwrap().split(',').zip(columns)).unwrap()
}

#[track_caller]
pub(super) fn assert_holds_every_type(table: &Table) {
    let text = open(AS_TEXT);
    let kinds = |table: &Table| -> Vec<_> {
        table.columns().iter().map(|column| (column.name.clone(), column.kind)).collect()
    };
    assert_eq!(kinds(table), kinds(&text));
    assert_eq!(table.column("level").unwrap().declared_levels.as_ref().unwrap(), &["low", "high"]);
    assert_eq!(table.column("name").unwrap().declared_levels, None);
    let as_levels: Vec<_> =
        names(&text).iter().map(|name| Request::new(name, Reading::Category)).collect();
    for requests in [every_variable(&text), as_levels] {
        assert_eq!(read(table, &requests).rows(), read(&text, &requests).rows());
    }
}

pub(super) fn frame(batches: &[RecordBatch]) -> Table {
    Table::from_arrow("frame", batches[0].schema(), batches.to_vec(), &Options::default()).unwrap()
}

fn frame_of<const N: usize>(columns: [(&str, ArrayRef); N]) -> Table {
    frame(&[RecordBatch::try_from_iter(columns).unwrap()])
}

#[test]
fn every_type_reads_as_its_text_does_in_any_slices() {
    let batch = every_type();
    assert_holds_every_type(&frame(&[batch.slice(0, 1), batch.slice(1, 0), batch.slice(1, 2)]));
    assert_holds_every_type(&frame(&[batch]));
}

#[test]
fn the_first_bad_row_wins_whatever_its_column() {
    let table = frame_of([
        ("x", Arc::new(Float64Array::from(vec![1.0, 2.0, f64::INFINITY]))),
        ("y", Arc::new(StringArray::from(vec!["1", "oops", "3"]))),
    ]);
    let outcome = read(&table, &every_variable(&table));
    assert_mentions(&outcome.message(), &["frame, row 2, column \"y\"", "oops"]);
    assert_eq!(outcome.rows, [numbers(&[1.0, 1.0])]);
    assert_mentions(&read(&table, &[Request::number("x")]).message(), &["row 3", "infinite"]);
}

#[test]
fn a_dictionary_is_categories_with_only_the_levels_in_use() {
    let entries = Arc::new(Int32Array::from(vec![Some(10), Some(20), None, Some(30)]));
    let table = frame_of([
        ("x", Arc::new(DictionaryArray::new(UInt8Array::from(vec![3, 2, 0]), entries))),
        ("none", Arc::new(DictionaryArray::<Int8Type>::from_iter([None::<&str>; 3]))),
    ]);
    assert_eq!(
        read(&table, &every_variable(&table)).rows(),
        [[word("30"), Missing], [Missing, Missing], [word("10"), Missing]]
    );
    assert_eq!(read(&table, &[Request::number("x")]).column(), numbers(&[30.0, f64::NAN, 10.0]));
}

#[test]
fn an_unreadable_type_is_an_error_only_when_requested() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)])]);
    let table = frame_of([
        ("x", Arc::new(DurationSecondArray::from(vec![43_200]))),
        ("list", Arc::new(lists)),
        ("__index_level_0__", Arc::new(NullArray::new(1))),
    ]);
    assert_eq!(names(&table), ["x", "list"]);
    assert_eq!(
        read(&table, &["x", "__index_level_0__"].map(Request::number)).rows(),
        [[Number(0.5), Missing]]
    );
    assert_mentions(
        &read(&table, &[Request::number("list")]).message(),
        &["column \"list\"", "type List"],
    );
}
