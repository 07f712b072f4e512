//! Errors, notes and findings, with their remedies left for a front end to word.

use std::{cell::RefCell, fmt};

use serde::{Serialize, Serializer};

use crate::{
    phrase::printable,
    remedy::{Remedy, Wording, plain},
};

/// Makes a [`Message`] as `format!` makes a string. Each `{}` takes text, a [`Remedy`] or another
/// message, whose remedies stay open. A `{name}` is printed at once.
///
/// ```
/// use blr_text::{Remedy, message};
///
/// let rows = 3;
/// let advice = message!("{rows} rows are outliers; try {}", Remedy::Robust);
/// assert_eq!(advice.to_string(), "3 rows are outliers; try Student-t noise");
/// assert_eq!(advice.worded(|_| "this".into()), "3 rows are outliers; try this");
/// ```
#[macro_export]
macro_rules! message {
    ($format:literal $(, $part:expr)* $(,)?) => {{
        let draft = $crate::Draft::default();
        draft.finish(format_args!($format $(, draft.slot($part))*))
    }};
}

/// Text in which some phrases are [`Remedy`]s. It prints, and is serialised, in [`plain`] words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Remedy(Remedy),
}

impl Message {
    /// Returns the text, with each remedy as `wording` names it.
    pub fn worded(&self, wording: Wording) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Remedy(remedy) => printable(&wording(remedy)),
        };
        self.0.iter().map(word).collect()
    }
}

impl<T: AsRef<str>> From<T> for Message {
    fn from(text: T) -> Self {
        Self(vec![Piece::Text(text.as_ref().to_owned())])
    }
}

impl From<Remedy> for Message {
    fn from(remedy: Remedy) -> Self {
        Self(vec![Piece::Remedy(remedy)])
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.worded(plain))
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What [`message!`] writes to. Formatting is unbuffered, so text and slots arrive in their order.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Draft(RefCell<Vec<Piece>>);

impl Draft {
    pub fn slot(&self, part: impl Into<Message>) -> impl fmt::Display {
        let Message(pieces) = part.into();
        fmt::from_fn(move |_| {
            self.0.borrow_mut().extend_from_slice(&pieces);
            Ok(())
        })
    }

    pub fn finish(&self, text: fmt::Arguments<'_>) -> Message {
        fmt::write(&mut { self }, text).expect("writing to memory cannot fail");
        Message(self.0.take())
    }
}

impl fmt::Write for &Draft {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().push(Piece::Text(text.to_owned()));
        Ok(())
    }
}

/// A result that prints as text or as JSON, and that has notes beside that text.
pub trait Printed: fmt::Display + Serialize + Sized {
    /// Returns what the reader should know.
    fn notes(&self) -> &[Message];

    /// Returns every message in the result, the notes among them.
    fn messages(&mut self) -> impl Iterator<Item = &mut Message>;

    /// Returns the result with each remedy as `wording` names it.
    #[must_use]
    fn worded(mut self, wording: Wording) -> Self {
        self.messages().for_each(|message| *message = message.worded(wording).into());
        self
    }

    /// Returns the result as indented JSON, whose numbers read back exactly.
    fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("results have only text for keys")
    }
}
