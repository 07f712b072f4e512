//! What is wrong with a formula, and where in its text.

use std::{fmt, ops::Range};

use unicode_width::UnicodeWidthStr;

/// A fault at some bytes of a formula's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The bytes at fault.
    pub span: Range<usize>,
    /// What is wrong with them.
    pub message: String,
    /// Whether they only name a column that the table lacks.
    pub is_unknown_column: bool,
}

impl Fault {
    /// Returns a fault of the formula itself.
    pub fn new(span: &Range<usize>, message: impl Into<String>) -> Self {
        Self { span: span.clone(), message: message.into(), is_unknown_column: false }
    }

    pub(crate) fn within(self, formula: &str) -> FormulaError {
        FormulaError { formula: formula.to_owned(), fault: self }
    }
}

/// A formula cannot be used. It prints as a message, the formula, and a mark under the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormulaError {
    formula: String,
    fault: Fault,
}

impl FormulaError {
    /// Returns the bytes of the formula that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.fault.span.clone()
    }

    /// Tells whether the formula is sound, and only names a column that the table lacks.
    pub fn is_unknown_column(&self) -> bool {
        self.fault.is_unknown_column
    }
}

impl std::error::Error for FormulaError {}

impl fmt::Display for FormulaError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A generated formula can be thousands of characters long.
        const CONTEXT: usize = 50;
        let (text, Range { start, end }) = (&self.formula, self.span());
        let end = end.min(text.ceil_char_boundary(start + CONTEXT));
        let first = text.floor_char_boundary(start.saturating_sub(CONTEXT));
        let last = text.ceil_char_boundary(end + CONTEXT);
        let shown = |range: Range<usize>| text[range].replace(char::is_control, " ");
        let before = format!("{}{}", if first > 0 { "…" } else { "" }, shown(first..start));
        write!(
            out,
            "{}\n  {before}{}{}\n  {}{}",
            self.fault.message,
            shown(start..last),
            if last < text.len() { "…" } else { "" },
            " ".repeat(before.width()),
            "^".repeat(shown(start..end).width().max(1))
        )
    }
}
