//! Tests through the public interface. This file reads a whole table into plain values.

#[cfg(feature = "arrow")]
mod arrow;
mod cells;
mod conventions;
mod dialects;
mod faults;
mod finding;
mod flow;
mod folders;
mod json;
#[cfg(feature = "parquet")]
mod parquet;
mod random;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::io::{self, Write};

use blr_io::read::*;

#[derive(Clone, Debug, PartialEq)]
enum Cell {
    Missing,
    Number(f64),
    Word(String),
}

use Cell::{Missing, Number};

fn word(text: &str) -> Cell {
    Cell::Word(text.to_owned())
}

/// The rows that a read delivered, with their lines, and how it ended.
#[derive(Debug, Default)]
struct Outcome {
    rows: Vec<Vec<Cell>>,
    lines: Vec<u64>,
    error: Option<ReadError>,
}

impl Outcome {
    fn add(&mut self, batch: &Batch) {
        for row in 0..batch.rows() {
            let cell = |values: &Values| match values {
                Values::Numbers(numbers) if numbers[row].is_nan() => Missing,
                Values::Numbers(numbers) => Number(numbers[row]),
                Values::Categories(categories) => categories.get(row).map_or(Missing, word),
                Values::Texts(texts) => word(texts.get(row)),
            };
            self.rows.push(batch.columns().iter().map(cell).collect());
        }
        self.lines.extend(batch.lines());
    }

    #[track_caller]
    fn rows(self) -> Vec<Vec<Cell>> {
        assert!(self.error.is_none(), "{}", self.error.unwrap());
        self.rows
    }

    #[track_caller]
    fn column(self) -> Vec<Cell> {
        self.rows().into_iter().map(|mut row| row.remove(0)).collect()
    }

    #[track_caller]
    fn message(&self) -> String {
        self.error
            .as_ref()
            .unwrap_or_else(|| panic!("no error: {:?}", self.rows.first()))
            .message()
            .worded(|remedy| format!("{remedy:?}"))
    }
}

fn try_open(bytes: impl AsRef<[u8]>, options: &Options) -> Result<Table, ReadError> {
    let options = Options { access: Access::Repeated, ..options.clone() };
    Table::from_reader("data", io::Cursor::new(bytes.as_ref().to_vec()), &options)
}

#[track_caller]
fn open(bytes: impl AsRef<[u8]>) -> Table {
    try_open(bytes, &Options::default()).unwrap()
}

fn read(table: &Table, requests: &[Request]) -> Outcome {
    let mut outcome = Outcome::default();
    let result = table.read(requests, Ok, |batch| {
        outcome.add(&batch);
        Ok(())
    });
    Outcome { error: result.err(), ..outcome }
}

/// Returns the requests that the formula `~ .` makes.
fn every_variable(table: &Table) -> Vec<Request> {
    let reading =
        |kind| if kind == Kind::Text { Reading::InferredCategory } else { Reading::Number };
    let variables = table.columns().iter().filter(|column| !column.incidental);
    variables.map(|column| Request::new(&column.name, reading(column.kind))).collect()
}

fn read_all_with(bytes: impl AsRef<[u8]>, options: &Options) -> Outcome {
    match try_open(bytes, options) {
        Ok(table) => read(&table, &every_variable(&table)),
        Err(error) => Outcome { error: Some(error), ..Outcome::default() },
    }
}

fn read_all(bytes: impl AsRef<[u8]>) -> Outcome {
    read_all_with(bytes, &Options::default())
}

fn numbers(values: &[f64]) -> Vec<Cell> {
    values.iter().map(|&value| if value.is_nan() { Missing } else { Number(value) }).collect()
}

fn notes(table: &Table) -> String {
    table.notes().iter().map(|note| format!("{note}\n")).collect()
}

fn names(table: &Table) -> Vec<String> {
    every_variable(table).into_iter().map(|request| request.column).collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

#[track_caller]
fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in {message:?}");
    }
}

/// Reads `bytes` cut short and with bytes changed, which must give rows or an error and no panic.
fn survive_damage(bytes: &[u8], trials: usize) {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(5);
    let mut refused = 0;
    for trial in 0..trials {
        let mut damaged = bytes.to_vec();
        for _ in 0..rng.random_range(1..4) {
            damaged[rng.random_range(0..bytes.len())] = rng.random();
        }
        if trial % 5 == 0 {
            damaged.truncate(rng.random_range(0..bytes.len()));
        }
        let outcome = read_all(&damaged);
        refused += usize::from(outcome.error.is_some());
        assert!(
            outcome
                .rows
                .iter()
                .flatten()
                .all(|cell| !matches!(cell, Number(value) if value.is_infinite()))
        );
    }
    assert!(refused > 0);
}
