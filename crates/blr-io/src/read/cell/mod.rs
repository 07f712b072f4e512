//! What the text of one cell can mean.

pub(super) mod date;
mod meaning;
pub(super) mod number;

use std::borrow::Cow;

pub(super) use meaning::Meaning;
use unicode_normalization::UnicodeNormalization;

use super::options::{Decimal, Options};

/// The words and numbers that stand for no value.
#[derive(Clone, Debug)]
pub(super) struct Missing {
    words: Vec<String>,
    /// Compared by value, so that `-200` also covers `-200,0`.
    pub(super) numbers: Vec<f64>,
}

impl Missing {
    pub(super) fn new(options: &Options) -> Self {
        let words: Vec<String> =
            options.markers().iter().map(|word| trim(word).to_owned()).collect();
        let value = |word: &String| {
            number::parse(word)?
                .under(Decimal::Point)
                .or_else(|| number::parse(word)?.under(Decimal::Comma))
        };
        Self { numbers: words.iter().filter_map(value).collect(), words }
    }

    pub(super) fn has(&self, cell: &str) -> bool {
        // Not every letter case: `Na` is sodium and `Nan` is a name.
        matches!(
            cell,
            "" | "?"
                | "NA"
                | "na"
                | "NaN"
                | "nan"
                | "NAN"
                | "-nan"
                | "n/a"
                | "N/A"
                | "null"
                | "Null"
                | "NULL"
                | "<NA>"
                | "NaT"
                // Stata, SAS and statistics offices; PostgreSQL, MySQL and Hive; spreadsheets.
                | "."
                | ".."
                | "\\N"
                | "#N/A"
                | "#DIV/0!"
                | "#NAME?"
                | "#NULL!"
                | "#NUM!"
                | "#REF!"
                | "#VALUE!"
        ) || self.was_given(cell)
    }

    /// Tells whether `cell` is among the words that the user added.
    pub(super) fn was_given(&self, cell: &str) -> bool {
        self.words.iter().any(|word| word == cell)
    }
}

/// Removes the space around a cell, and the NULs with which fixed-width exports pad it.
#[inline]
pub(super) fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(|letter: char| {
            letter.is_whitespace() || matches!(letter, '\0' | '\u{feff}')
        }),
    }
}

/// Gives one spelling to names that look the same: composed accents, and plain spaces for any blank.
pub(super) fn tidy(text: &str) -> Cow<'_, str> {
    let text = trim(text);
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return Cow::Borrowed(text);
    }
    let plain = |letter: char| if letter.is_whitespace() { ' ' } else { letter };
    Cow::Owned(text.replace("\r\n", " ").nfc().map(plain).collect())
}

/// Reads `true` and `false` in any letter case.
pub(super) fn boolean(cell: &str) -> Option<bool> {
    one_of(cell, &["true"], &["false"])
}

/// Reads the answers that mean a boolean only if the whole column is made of them.
pub(super) fn answer(cell: &str) -> Option<bool> {
    one_of(cell, &["true", "yes", "t", "y"], &["false", "no", "f", "n"])
}

fn one_of(cell: &str, truths: &[&str], falsehoods: &[&str]) -> Option<bool> {
    let among = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    if among(truths) { Some(true) } else { among(falsehoods).then_some(false) }
}
