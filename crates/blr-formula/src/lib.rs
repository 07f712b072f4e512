//! Formulas, as in R: `y ~ a * b + poly(x, 3)`.
//!
//! Text is parsed once (`syntax`). Given the names of a table's columns, it multiplies out into
//! terms (`terms`), each a product of factors (`factor`) on arithmetic values (`value`).

mod arguments;
mod condition;
mod error;
mod evaluate;
mod factor;
mod names;
mod syntax;
mod terms;
mod value;

use std::{fmt, str::FromStr};

pub use error::{Fault, FormulaError};
pub use evaluate::Cells;
pub use factor::{Bump, Centres, Ends, Factor, Shape};
pub use names::{AsWritten, Found, Names, nearest};
use syntax::Sides;
pub use terms::Terms;
pub use value::{Value, literal};

const MAX_NESTING: usize = 64;
const PRINTED_NESTING: usize = MAX_NESTING * 3 / 2 + 3;

/// A formula that is sound as far as can be told without a table. Two are equal if they differ
/// only in their spacing.
///
/// ```
/// let formula: blr_formula::Formula = "log(price) ~ spline(age, 6) + region".parse()?;
/// assert!(formula.needs_ranges());
/// # Ok::<(), blr_formula::FormulaError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Formula {
    text: String,
    sides: Sides,
    needs_ranges: bool,
    /// The columns that are put in `C()`.
    categories: Vec<String>,
}

impl Formula {
    /// Parses `y ~ terms`, or `~ terms`.
    ///
    /// # Errors
    ///
    /// If the text breaks the grammar, misuses a function, or is past a limit.
    pub fn parse(text: &str) -> Result<Self, FormulaError> {
        let formula = Self::nested_within(text, MAX_NESTING)?;
        let Sides { left, right } = &formula.sides;
        let bars = left.iter().chain([right]).try_for_each(condition::refuse_bars);
        bars.map_err(|fault| fault.within(&formula.text)).map(|()| formula)
    }

    /// Parses text that was printed from terms, where `I()` and each `!` can add brackets.
    pub fn parse_printed(text: &str) -> Result<Self, FormulaError> {
        Self::nested_within(text, PRINTED_NESTING)
    }

    fn nested_within(text: &str, levels: usize) -> Result<Self, FormulaError> {
        let text = text.trim();
        let sides = syntax::parse(text, levels).map_err(|fault| fault.within(text))?;
        let mut formula =
            Self { text: text.to_owned(), sides, needs_ranges: false, categories: Vec::new() };
        let target = formula.has_target().then(|| formula.target(&mut AsWritten)).transpose()?;
        let terms = formula.terms(&mut AsWritten)?;
        let factors = &terms.factors;
        formula.needs_ranges = factors.iter().any(Factor::needs_range)
            || terms.values().chain(&target).any(|value| !value.open_scales().is_empty());
        let categories = factors.iter().filter(|factor| factor.is_categories());
        formula.categories = categories.map(|factor| factor.short_name().to_lowercase()).collect();
        Ok(formula)
    }

    /// Tells whether there is anything to the left of the `~`.
    pub fn has_target(&self) -> bool {
        self.sides.left.is_some()
    }

    /// Tells whether a term takes its range or its scale from the data, so that a fit reads the table twice.
    pub fn needs_ranges(&self) -> bool {
        self.needs_ranges
    }

    /// Tells whether `column` is put in `C()`.
    pub fn declares_categories(&self, column: &str) -> bool {
        self.categories.contains(&column.to_lowercase())
    }

    /// Returns the left side, or an error if there is none or `names` lacks a column of it.
    pub fn target(&self, names: &mut dyn Names) -> Result<Value, FormulaError> {
        let target = match &self.sides.left {
            Some(left) => factor::varying(left, names),
            None => Err(Fault::new(&(0..1), "expected the target before `~`, as in `y ~ x`")),
        };
        target.map_err(|fault| fault.within(&self.text))
    }

    /// Multiplies out the right side, or returns an error if `names` lacks a column of it.
    pub fn terms(&self, names: &mut dyn Names) -> Result<Terms, FormulaError> {
        Terms::of(&self.sides.right, names).map_err(|fault| fault.within(&self.text))
    }

    /// Returns an error that points at the whole right side.
    pub fn fault(&self, message: impl Into<String>) -> FormulaError {
        Fault::new(&self.sides.right.span, message).within(&self.text)
    }
}

impl Value {
    /// Parses a value that stands alone, as weights do. It is read as if it were inside `I()`.
    ///
    /// # Errors
    ///
    /// If the text breaks the grammar, uses no column, or names one that `names` lacks.
    pub fn parse(text: &str, names: &mut dyn Names) -> Result<Self, FormulaError> {
        Self::nested_within(text, MAX_NESTING, names)
    }

    /// Parses text that was printed from a value.
    pub fn parse_printed(text: &str) -> Result<Self, FormulaError> {
        Self::nested_within(text, PRINTED_NESTING, &mut AsWritten)
    }

    fn nested_within(text: &str, room: usize, names: &mut dyn Names) -> Result<Self, FormulaError> {
        let value = syntax::parse_value(text, room).and_then(|node| factor::varying(&node, names));
        value.map_err(|fault| fault.within(text))
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.sides == other.sides
    }
}

impl FromStr for Formula {
    type Err = FormulaError;

    fn from_str(text: &str) -> Result<Self, FormulaError> {
        Self::parse(text)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
