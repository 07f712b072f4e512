//! Rows as JSON Lines.

use serde::de::IgnoredAny;

use crate::read::{Column, Texts};

#[derive(Clone, Debug)]
pub(super) struct Encoder {
    /// What comes before each value: `{"first":` or `,"next":`.
    keys: Vec<Vec<u8>>,
    /// Whether each kept column is stored as numbers or booleans, which need no quotes.
    are_bare: Vec<bool>,
}

impl Encoder {
    pub(super) fn new(kept: &[Column], names: &[String]) -> Self {
        let key = |(index, name): (usize, &String)| {
            let mut key = vec![if index == 0 { b'{' } else { b',' }];
            push_string(&mut key, name);
            key.push(b':');
            key
        };
        let keys = names.iter().enumerate().map(key).collect();
        Self { keys, are_bare: kept.iter().map(is_bare).collect() }
    }

    /// Encodes each row's place in `kept`, and its numbers.
    pub(super) fn encode<'a>(
        &self,
        kept: &[Texts],
        rows: impl ExactSizeIterator<Item = (usize, &'a [f64])>,
    ) -> Vec<u8> {
        let row_bytes: usize = self.keys.iter().map(|key| key.len() + 21).sum();
        let (mut out, mut digits) =
            (Vec::with_capacity(rows.len() * row_bytes), zmij::Buffer::new());
        let (kept_keys, keys) = self.keys.split_at(kept.len());
        for (row, numbers) in rows {
            for ((key, cells), &is_bare) in kept_keys.iter().zip(kept).zip(&self.are_bare) {
                out.extend_from_slice(key);
                match cells.get(row) {
                    "" => out.extend_from_slice(b"null"),
                    cell if !is_bare => push_string(&mut out, cell),
                    // JSON has no NaN and no infinity.
                    cell if serde_json::from_str::<IgnoredAny>(cell).is_err() => {
                        out.extend_from_slice(b"null");
                    }
                    cell => out.extend_from_slice(cell.as_bytes()),
                }
            }
            for (key, &number) in keys.iter().zip(numbers) {
                out.extend_from_slice(key);
                let text = if number.is_finite() { digits.format_finite(number) } else { "null" };
                out.extend_from_slice(text.as_bytes());
            }
            out.extend_from_slice(b"}\n");
        }
        out
    }
}

#[cfg(feature = "arrow")]
fn is_bare(column: &Column) -> bool {
    column.field.as_ref().is_some_and(|field| {
        let stored = field.data_type();
        (stored.is_numeric() || *stored == arrow_schema::DataType::Boolean)
            && field.extension_type_name().is_none()
    })
}

#[cfg(not(feature = "arrow"))]
fn is_bare(_: &Column) -> bool {
    false
}

fn push_string(out: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(out, text).expect("writing to memory cannot fail");
}
