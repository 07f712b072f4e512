//! JSON Lines: an object on each line, whose keys name the columns.
//!
//! Values go to their columns as they are met, with no tree in between. Escapes and nested values are
//! rare, and are left to `serde_json`.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::layout::{Layout, MAX_COLUMNS};
use crate::read::{
    batch::Reading,
    builder::{self, Builder},
    cell::{number, trim},
    error::{Problem, ReadError},
    note::Note,
    source::{Converted, Source, Wanted},
};

/// Whether `text` starts as JSON with objects in it does.
pub(super) fn starts(text: &str) -> bool {
    let text = text.trim_start();
    let object = text.strip_prefix('[').unwrap_or(text).trim_start().strip_prefix('{');
    object.is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
}

/// Returns the keys of the rows of `text`, in order of first appearance.
pub(super) fn keys(text: &str, line: u64) -> Result<Vec<String>, (u64, Problem)> {
    let (mut keys, mut known) = (Vec::new(), HashSet::default());
    let mut lines = Lines { text, at: 0, line };
    let mut is_first = true;
    while lines.find_row() && keys.len() <= MAX_COLUMNS {
        let outcome = lines.row(|key, _| {
            if !known.contains(key) {
                known.insert(key.to_owned());
                keys.push(key.to_owned());
            }
        });
        match outcome {
            None if is_first => return Err((lines.line, malformed())),
            // The read reports a later fault, after the rows before it.
            None => break,
            Some(()) => is_first = false,
        }
    }
    Ok(keys)
}

/// Shows the cells of `text` with their columns, and `None` after each row, until that returns false.
/// Returns whether it came to the end.
pub(super) fn walk(
    text: &str,
    layout: &Layout,
    mut visit: impl FnMut(Option<(usize, &str)>) -> bool,
) -> bool {
    let (mut columns, mut lines) = (Columns::new(layout), Lines { text, at: 0, line: 0 });
    while lines.find_row() {
        let outcome = lines.row(|key, value| {
            if let Some(column) = columns.find(key) {
                visit(Some((column, value.cell())));
            }
        });
        if outcome.is_none() || !visit(None) {
            return false;
        }
    }
    true
}

/// Converts the rows of `text` up to the first bad one. `after` makes the error, if there is one, of
/// the line that follows them.
pub(super) fn convert(
    source: &dyn Source,
    layout: &Layout,
    wanted: &[Wanted],
    (text, first_line): (&str, u64),
    after: impl FnOnce(u64) -> Option<ReadError>,
) -> Converted {
    let schema = source.schema();
    let mut builders: Vec<_> =
        wanted.iter().map(|&wanted| Builder::new(source, wanted, 0)).collect();
    let mut builders_of = vec![Vec::new(); layout.names.len()];
    for (index, wanted) in wanted.iter().enumerate() {
        builders_of[wanted.column].push(index);
    }
    // The last line on which each builder got a cell.
    let mut filled = vec![0; wanted.len()];
    let (mut columns, mut rows) = (Columns::new(layout), Vec::new());
    let (mut lines, mut error, mut late_key) =
        (Lines { text, at: 0, line: first_line }, None, None);
    while error.is_none() && lines.find_row() {
        let line = lines.line;
        let mut add = |builder: &mut Builder<'_>, value: &Value<'_>, is_repeat: bool| {
            let outcome = if is_repeat {
                Err(damaged("the object has this key twice"))
            } else {
                value.add_to(builder)
            };
            if let Err(problem) = outcome {
                error.get_or_insert_with(|| builder.error(line, problem));
            }
        };
        let outcome = lines.row(|key, value| match columns.find(key) {
            Some(column) => {
                for &index in &builders_of[column] {
                    add(
                        &mut builders[index],
                        &value,
                        std::mem::replace(&mut filled[index], line) == line,
                    );
                }
            }
            None => late_key = late_key.or(Some(line)),
        });
        for (builder, _) in builders.iter_mut().zip(&filled).filter(|(_, last)| **last != line) {
            add(builder, &Value::Text(Cow::Borrowed("")), false);
        }
        if outcome.is_none() {
            error = Some(schema.origin.error_at(line, None, malformed()));
        }
        rows.extend(error.is_none().then_some(line));
    }
    if let Some(line) = late_key {
        schema.note(Note::LateKey, line..=line);
    }
    builder::finish(source, builders, rows, error.or_else(|| after(lines.line)))
}

fn damaged(reason: &str) -> Problem {
    Problem::Damaged { format: "JSON Lines", reason: reason.to_owned() }
}

fn malformed() -> Problem {
    damaged(r#"each line must be one whole object, such as {"x": 1.5, "group": "a"}"#)
}

/// Finds the column of each key, which is nearly always the one that came after the last key before.
struct Columns<'a> {
    names: &'a [String],
    by_name: HashMap<&'a str, usize>,
    successors: Vec<usize>,
    last: usize,
}

impl<'a> Columns<'a> {
    fn new(layout: &'a Layout) -> Self {
        let names = &layout.names[..];
        let by_name = names.iter().map(String::as_str).zip(0..).collect();
        Self { names, by_name, successors: vec![0; names.len()], last: 0 }
    }

    #[inline(always)]
    fn find(&mut self, key: &str) -> Option<usize> {
        let successor = self.successors.get_mut(self.last)?;
        if self.names[*successor] != key {
            *successor = *self.by_name.get(key)?;
        }
        self.last = *successor;
        Some(self.last)
    }
}

enum Value<'a> {
    /// A number, `true`, `false` or Python's `NaN`, and the text from its start on.
    Bare(&'a str, &'a [u8]),
    /// A string, or nothing for `null`.
    Text(Cow<'a, str>),
    Nested(&'a str),
}

impl Value<'_> {
    fn cell(&self) -> &str {
        match self {
            Self::Bare(text, _) | Self::Nested(text) => text,
            Self::Text(text) => trim(text),
        }
    }

    #[inline(always)]
    fn add_to(&self, builder: &mut Builder<'_>) -> Result<(), Problem> {
        match self {
            Self::Bare(text, onward)
                if builder.quick_mark.is_some()
                    && let Some(value) = number::plain(onward, text.len(), b'.') =>
            {
                builder.numbers.push(value);
                Ok(())
            }
            Self::Bare(text, _) => builder.push_literal(text),
            Self::Nested(_) if builder.wanted.reading != Reading::Text => {
                Err(Problem::UnsupportedType("array or object".into()))
            }
            _ => builder.push(self.cell()),
        }
    }
}

/// A place in text that ends with a line break.
struct Lines<'a> {
    text: &'a str,
    at: usize,
    line: u64,
}

impl<'a> Lines<'a> {
    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Moves past spaces, and returns the next byte.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        while let [b' ' | b'\t', ..] = self.rest() {
            self.at += 1;
        }
        self.rest().first().copied()
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    /// Moves past line breaks, and returns whether a row follows.
    fn find_row(&mut self) -> bool {
        while let Some(b'\n' | b'\r') = self.peek() {
            self.at += 1 + usize::from(self.rest().starts_with(b"\r\n"));
            self.line += 1;
        }
        !self.rest().is_empty()
    }

    /// Shows each key of the row with its value, or returns `None` if the line is not one object.
    #[inline(always)]
    fn row(&mut self, mut visit: impl FnMut(&str, Value<'a>)) -> Option<()> {
        self.eat(b'{')?;
        if self.eat(b'}').is_none() {
            loop {
                let key = self.string()?;
                self.eat(b':')?;
                visit(&key, self.value()?);
                if self.eat(b',').is_none() {
                    break self.eat(b'}')?;
                }
            }
        }
        matches!(self.peek()?, b'\n' | b'\r').then_some(())
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Cow<'a, str>> {
        (self.peek()? == b'"').then_some(())?;
        let inside = &self.rest()[1..];
        let length = inside.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\r'))?;
        if inside[length] != b'"' {
            return self.parse::<String>().map(Cow::Owned);
        }
        self.at += length + 2;
        Some(Cow::Borrowed(&self.text[self.at - 1 - length..self.at - 1]))
    }

    #[inline(always)]
    fn value(&mut self) -> Option<Value<'a>> {
        let first = self.peek()?;
        let (start, onward) = (self.at, self.rest());
        match first {
            b'"' => self.string().map(Value::Text),
            b'[' | b'{' => self
                .parse()
                .map(|_: serde::de::IgnoredAny| Value::Nested(&self.text[start..self.at])),
            _ => {
                self.at += onward
                    .iter()
                    .position(|byte| !matches!(byte, b'-'..=b'9' | b'A'..=b'z' | b'+'))?;
                match &self.text[start..self.at] {
                    "" => None,
                    "null" => Some(Value::Text(Cow::Borrowed(""))),
                    text => Some(Value::Bare(text, onward)),
                }
            }
        }
    }

    /// Has the library read one value, which must end on this line.
    #[cold]
    fn parse<T: serde::de::DeserializeOwned>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_str(&self.text[self.at..]).into_iter();
        let value = values.next()?.ok()?;
        let taken = &self.rest()[..values.byte_offset()];
        self.at += taken.len();
        memchr::memchr2(b'\n', b'\r', taken).is_none().then_some(value)
    }
}
