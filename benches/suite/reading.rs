//! Reading delimited text into numbers, beside the `csv` crate with `fast-float2`, on one thread each.
//!
//! The cell splitter of `blr-io` is our own code, and stays only while it is 1.3 times as fast.

use std::{fmt::Write, fs, path::Path};

use blr_io::read::{Batch, Options, ReadError, Request, Table};
use criterion::{Criterion, Throughput};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ROWS: usize = 200_000;
const COLUMNS: usize = 10;

/// Returns rows of numbers to six places, each ending in `label`.
fn text(label: &str) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut text: String = (0..COLUMNS).map(|column| format!("x{column},")).collect();
    text += "label\n";
    for _ in 0..ROWS {
        for _ in 0..COLUMNS {
            write!(text, "{:.6},", rng.random_range(-10.0..10.0)).unwrap();
        }
        writeln!(text, "{label}").unwrap();
    }
    text
}

/// Both readers return the exclusive or of every number's bits, which no order of reading changes.
fn ours(path: &Path) -> u64 {
    let table = Table::open(&[path], &Options::default()).unwrap();
    let requests: Vec<_> = (0..COLUMNS).map(|at| Request::number(format!("x{at}"))).collect();
    let digest = |batch: Batch| {
        let numbers = (0..COLUMNS).flat_map(|column| batch.numbers(column));
        Ok::<_, ReadError>(numbers.fold(0, |bits, number| bits ^ number.to_bits()))
    };
    let mut bits = 0;
    let add = |more| {
        bits ^= more;
        Ok(())
    };
    table.read(&requests, digest, add).unwrap();
    bits
}

fn library(path: &Path) -> u64 {
    let mut reader = csv::ReaderBuilder::new().buffer_capacity(512 << 10).from_path(path).unwrap();
    let (mut record, mut bits) = (csv::ByteRecord::new(), 0);
    while reader.read_byte_record(&mut record).unwrap() {
        for cell in record.iter().take(COLUMNS) {
            bits ^= fast_float2::parse::<f64, _>(cell).unwrap().to_bits();
        }
    }
    bits
}

pub(crate) fn run(criterion: &mut Criterion) {
    let thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path();
    for (shape, label) in [("plain", "north"), ("quoted", "\"north\""), ("commas", "\"Lee, Ann\"")]
    {
        fs::write(path, text(label)).unwrap();
        assert_eq!(ours(path), library(path));
        let mut group = criterion.benchmark_group(format!("reading/{shape}"));
        group.throughput(Throughput::Elements(ROWS as u64));
        group.bench_function("blr", |bencher| bencher.iter(|| thread.install(|| ours(path))));
        group.bench_function("csv", |bencher| bencher.iter(|| library(path)));
    }
}
