//! The fuzz targets, of which `BLR_FUZZ_TARGET` picks one. None may panic or hang on any bytes.

#![no_main]

use std::{io, sync::LazyLock};

use blr_formula::Formula;
use blr_io::read::{Access, Batch, Kind, Options, ReadError, Reading, Request, Table, Values};
use blr_table::Model;

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("BLR_FUZZ_TARGET").as_deref() {
        Ok("text") => text,
        Ok("json") => json,
        Ok("dates") => dates,
        Ok("formula") => formula,
        Ok("model") => model,
        other => panic!("BLR_FUZZ_TARGET names no target: {other:?}"),
    });

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));

fn open(bytes: impl Into<Vec<u8>>, access: Access) -> Result<Table, ReadError> {
    let options = Options { access, ..Options::default() };
    Table::from_reader("data", io::Cursor::new(bytes.into()), &options)
}

fn batches(table: &Table, requests: &[Request]) -> Result<Vec<Batch>, ReadError> {
    let mut batches = Vec::new();
    table.read(requests, Ok, |batch| {
        batches.push(batch);
        Ok(())
    })?;
    Ok(batches)
}

/// Rows come in order, every column has a cell for each, and no number is infinite.
fn text(bytes: &[u8]) {
    for access in [Access::Once, Access::Live] {
        let Ok(table) = open(bytes, access) else { continue };
        let requests = table.columns().iter().flat_map(|column| {
            let is_text = column.kind == Kind::Text;
            let reading = if is_text { Reading::InferredCategory } else { Reading::Number };
            [reading, Reading::Text].map(|reading| Request::new(&column.name, reading))
        });
        let batches = batches(&table, &requests.collect::<Vec<_>>()).unwrap_or_default();
        assert!(batches.iter().flat_map(Batch::lines).is_sorted_by(|one, next| one < next));
        for batch in &batches {
            for column in batch.columns() {
                match column {
                    Values::Numbers(numbers) => {
                        assert_eq!(numbers.len(), batch.rows());
                        assert!(!numbers.iter().any(|number| number.is_infinite()));
                    }
                    Values::Categories(levels) => assert_eq!(levels.codes.len(), batch.rows()),
                    Values::Texts(texts) => _ = texts.get(batch.rows() - 1),
                }
            }
        }
        table.notes();
    }
}

/// As for text, and the number that `serde_json` finds under `x` is the one that is read.
fn json(bytes: &[u8]) {
    let lines = [b"{\"x\": 0.5}\n", bytes].concat();
    text(&lines);
    if let Ok(object) = serde_json::from_slice::<serde_json::Value>(bytes)
        && let Some(expected) = object["x"].as_f64()
        && let Ok(table) = open(lines, Access::Once)
        && let Ok(batches) = batches(&table, &[Request::number("x")])
    {
        assert_eq!(batches[0].numbers(0), [0.5, expected]);
    }
}

/// Each line is a cell of one column. A plain ISO date has the value that `jiff` gives it.
fn dates(bytes: &[u8]) {
    let cells = String::from_utf8_lossy(bytes).replace('"', "");
    let rows: String = cells.lines().map(|cell| format!("\"{cell}\";1\n")).collect();
    let table = format!("t;y\n{rows}");
    text(table.as_bytes());
    if let Ok(date) = cells.parse::<jiff::civil::Date>()
        && date.year() >= 0
        && date.to_string() == cells
    {
        let read = batches(&open(table, Access::Once).unwrap(), &[Request::number("t")]).unwrap();
        let days = (date - jiff::civil::date(1970, 1, 1)).get_days();
        assert_eq!(read[0].numbers(0), [f64::from(days)]);
    }
}

fn formula(bytes: &[u8]) {
    if let Err(error) = Formula::parse(&String::from_utf8_lossy(bytes)) {
        assert!(!error.to_string().is_empty());
    }
}

/// A file that opens can be shown.
fn model(bytes: &[u8]) {
    if let Ok(overview) = Model::from_json("model", bytes).and_then(|model| model.overview(0.95)) {
        assert!(!overview.to_string().is_empty());
    }
}
