//! Seeded properties: random tables in random dialects, random numbers and random bytes.

use std::io::Read;

use blr_io::write::CsvWriter;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::*;

/// A pipe that gives a few bytes at a time.
struct Trickle(io::Cursor<Vec<u8>>, ChaCha8Rng);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.1.random_range(1..8).min(buffer.len());
        self.0.read(&mut buffer[..count])
    }
}

fn pick<T: Copy>(rng: &mut ChaCha8Rng, choices: &[T]) -> T {
    *choices.choose(rng).unwrap()
}

/// Returns a number as text. The standard library's reading of it is the expected value.
fn random_number(rng: &mut ChaCha8Rng) -> String {
    let value = (rng.random::<f64>() - 0.5) * 10_f64.powi(rng.random_range(-3..12));
    match rng.random_range(0..5) {
        0 => format!("{value}"),
        1 => format!("{:e}", value * 10_f64.powi(rng.random_range(-290..290))),
        _ => format!("{value:.*}", rng.random_range(0..20)),
    }
}

/// Returns a random table as text, the requests for its columns, and what they should give.
fn random_table(rng: &mut ChaCha8Rng) -> (String, Delimiter, Vec<Request>, Outcome) {
    const WORDS: [&str; 9] =
        ["red", "dark blue", "a,b", "c;d", "e|f", "say \"hi\"", "two\nlines", "Zoë", "#5"];
    let delimiter = pick(rng, &[",", ";", "\t", "|", " "]);
    let (ending, mark) = (pick(rng, &["\n", "\r\n", "\r"]), pick(rng, &[".", ","]));
    let (quotes_all, padding) = (rng.random_bool(0.2), pick(rng, &["", "", " "]));
    let tail = if rng.random_bool(0.2) { delimiter } else { "" };
    let write_row = |cells: &[String]| {
        let cell = |cell: &String| match quotes_all
            || cell.contains(['"', '\n'])
            || cell.contains(delimiter)
        {
            true => format!("{padding}\"{}\"{padding}", cell.replace('"', "\"\"")),
            false => format!("{padding}{cell}{padding}"),
        };
        cells.iter().map(cell).collect::<Vec<_>>().join(delimiter) + tail + ending
    };
    let reading =
        |column| if column > 0 && rng.random_bool(0.3) { Reading::Text } else { Reading::Number };
    let readings: Vec<_> = (0..6).map(reading).collect();
    let requests: Vec<_> = (0..rng.random_range(2..=6))
        .map(|column| Request::new(format!("c{column}"), readings[column]))
        .collect();

    let mut text =
        pick(rng, &["", "", "# a comment, \"with a quote\n", "Results\n\n"]).replace('\n', ending);
    text += &write_row(
        &requests.iter().map(|request| request.column.to_uppercase()).collect::<Vec<_>>(),
    );
    let mut expected = Outcome::default();
    for row in 0..rng.random_range(1..40) {
        if rng.random_bool(0.1) {
            text += ending;
        }
        let cell = |(column, request): (usize, &Request)| match request.reading {
            Reading::Text => {
                Some(pick(rng, &WORDS)).map(|text| (text.to_owned(), word(text))).unwrap()
            }
            _ if column > 0 && rng.random_bool(0.1) => {
                (pick(rng, &["NA", if delimiter == " " { "?" } else { "" }]).to_owned(), Missing)
            }
            _ => {
                // The first row settles the decimal mark.
                let number = if row == 0 { "0.5".to_owned() } else { random_number(rng) };
                (number.replace('.', mark), Number(number.parse().unwrap()))
            }
        };
        let (cells, values): (Vec<_>, Vec<_>) = requests.iter().enumerate().map(cell).unzip();
        expected.lines.push(1 + text.replace("\r\n", "\n").matches(['\r', '\n']).count() as u64);
        expected.rows.push(values);
        text += &write_row(&cells);
    }
    if rng.random_bool(0.3) {
        text.truncate(text.len() - ending.len());
    }
    (text, delimiter.parse().unwrap(), requests, expected)
}

#[test]
fn random_tables_in_random_dialects_read_back() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..1500 {
        let (text, _, requests, expected) = random_table(&mut rng);
        let bytes = match rng.random_range(0..8) {
            0 => gzip(&text),
            1 => utf16(&text, u16::to_le_bytes),
            2 => format!("\u{feff}{text}").into_bytes(),
            _ => text.clone().into_bytes(),
        };
        let outcome = read(&open(bytes), &requests);
        assert!(outcome.error.is_none(), "{:?} in {text:?}", outcome.error);
        assert_eq!((outcome.rows, outcome.lines), (expected.rows, expected.lines), "{text:?}");
    }
}

#[test]
fn a_live_pipe_may_break_anywhere() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for seed in 0..300 {
        let (text, delimiter, requests, expected) = random_table(&mut rng);
        let pipe =
            Trickle(io::Cursor::new(text.clone().into_bytes()), ChaCha8Rng::seed_from_u64(seed));
        let options = Options {
            access: Access::Live,
            delimiter: (seed % 2 == 0).then_some(delimiter),
            ..Options::default()
        };
        let outcome = read(&Table::from_reader("data", pipe, &options).unwrap(), &requests);
        assert!(outcome.error.is_none(), "{:?} in {text:?}", outcome.error);
        assert_eq!((outcome.rows, outcome.lines), (expected.rows, expected.lines), "{text:?}");
    }
}

#[test]
fn numbers_round_as_the_standard_library_rounds_them() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let cells: Vec<String> = (0..100_000).map(|_| random_number(&mut rng)).collect();
    let expected: Vec<Cell> = cells.iter().map(|cell| Number(cell.parse().unwrap())).collect();
    let text = format!("x;y\n{};1\n", cells.join(";1\n"));
    assert!(read_all(&text).column() == expected);
    assert!(read_all(text.replace('.', ",")).column() == expected);
}

#[test]
fn long_digits_and_ties_round_as_the_standard_library_rounds_them() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let mut cells: Vec<String> = [
        "9007199254740993",
        "9007199254740995",
        "9007199254740993.001",
        "9999999999999999999",
        "0.000000000000000000",
        "-0",
    ]
    .map(String::from)
    .into();
    for _ in 0..100_000 {
        let mut digits: String =
            (0..rng.random_range(1..23)).map(|_| rng.random_range('0'..='9')).collect();
        if rng.random_bool(0.8) {
            digits.insert(rng.random_range(0..digits.len()), '.');
        }
        cells.push(digits);
    }
    let expected: Vec<Cell> = cells.iter().map(|cell| Number(cell.parse().unwrap())).collect();
    assert!(read_all(format!("x,y\n{},1\n", cells.join(",1\n"))).column() == expected);
}

#[test]
fn a_near_number_is_never_read_as_one() {
    let rows = "0.5,1\n".repeat(30);
    for cell in [
        "-",
        "...",
        "-.",
        "--1",
        "1-",
        "1.2.3",
        "1..2",
        "1x",
        "1.5x",
        "12345678x",
        "1.23456789x",
        "1.2345678901234567x",
        "1e",
        "0x10",
        "1_000",
        "1é",
        "\"1\"x",
        "1:",
    ] {
        assert_mentions(
            &read_all(format!("x,y\n{rows}{cell},1\n{rows}")).message(),
            &["line 32", "not a number"],
        );
    }
}

#[test]
fn written_cells_read_back_here_and_in_the_csv_crate() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let (mut writer, mut expected) = (CsvWriter::new(), Vec::new());
    writer.header(["text", "x"]);
    for _ in 0..30_000 {
        let inner: String = (0..rng.random_range(0..6))
            .map(|_| pick(&mut rng, &['"', ',', '\n', '\r', ' ', 'é', ';', '#']))
            .collect();
        let text = format!("{}{inner}z", pick(&mut rng, &["a", "\"", "# "]));
        let value =
            Some(f64::from_bits(rng.random())).filter(|value| value.is_finite()).unwrap_or(0.0);
        writer.text(&text).number(value).end_row();
        expected.push(vec![word(&text), Number(value)]);
    }
    let records = csv::Reader::from_reader(writer.as_bytes()).into_records().map(Result::unwrap);
    assert!(
        records
            .map(|record| vec![word(&record[0]), Number(record[1].parse().unwrap())])
            .eq(expected.iter().cloned())
    );
    assert!(
        read(
            &open(writer.as_bytes()),
            &[Request::new("text", Reading::Text), Request::number("x")]
        )
        .rows()
            == expected
    );
}

#[test]
fn arbitrary_bytes_never_panic() {
    const PIECES: [&[u8]; 26] = [
        b",",
        b",",
        b";",
        b"\t",
        b" ",
        b"|",
        b"\n",
        b"\n",
        b"\r",
        b"\"",
        b"\"",
        b"#",
        b"1",
        b"23",
        b".",
        b"-",
        b"e",
        b"x",
        b"/",
        b":",
        b"2020",
        b"\xc3\xa9",
        b"\xff",
        b"\0",
        b"sep=",
        b"Total",
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(6);
    let mut rows = 0;
    for trial in 0..10_000 {
        let bytes: Vec<u8> = (0..rng.random_range(0..if trial % 2 == 0 { 30 } else { 200 }))
            .flat_map(|_| pick(&mut rng, &PIECES))
            .copied()
            .collect();
        let options = Options {
            access: pick(&mut rng, &[Access::Once, Access::Live]),
            skip_rows: trial % 7 / 6,
            ..Options::default()
        };
        if let Ok(table) = Table::from_reader("data", io::Cursor::new(bytes), &options) {
            rows += read(&table, &every_variable(&table)).rows.len();
        }
    }
    assert!(rows > 1000);
}
