//! Arithmetic on columns: the target, a transform, or the input of a basis.

use std::{fmt, ops::Range};

use crate::{
    arguments::Arguments,
    condition::{comparison, days, membership},
    error::Fault,
    names::{Names, nearest},
    syntax::{Argument, COMPARISON, Form, Node, SIGN, is_name_letter, precedence},
};

/// A function's name, and what it does to a column.
type Function = (&'static str, fn(f64) -> f64);

const FUNCTIONS: &[Function] = &[
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("log1p", f64::ln_1p),
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("abs", f64::abs),
    ("sin", f64::sin),
    ("cos", f64::cos),
];

/// The functions that give a term, and not one number for each row.
pub(crate) const FAMILIES: [&str; 8] =
    ["C", "factor", "as.factor", "poly", "gauss", "sigmoid", "spline", "fourier"];

/// The names of the family that takes a column as categories.
pub(crate) const CATEGORIES: [&str; 3] = ["C", "factor", "as.factor"];

/// One number for each row. It prints as text that parses back to it.
#[derive(Clone, Debug)]
pub enum Value {
    /// A column, by its name.
    Column(String),
    /// A constant.
    Number(f64),
    /// A quoted date, and its days since 1970.
    Date(String, f64),
    /// `g == "a"` or `g != "a"`
    Level {
        /// The column, which is read as categories.
        column: String,
        /// The level that it is compared with.
        level: String,
        /// Whether the operator is `==`.
        is_equal: bool,
    },
    /// `scale(x)`. What is not given is left to the data.
    Scaled {
        /// `x`
        operand: Box<Value>,
        /// `center=`
        centre: Option<f64>,
        /// `scale=`
        spread: Option<f64>,
    },
    /// `!x`
    Not(Box<Value>),
    /// A function such as `log`.
    Call(&'static Function, Box<Value>),
    /// `-x`
    Negative(Box<Value>),
    /// Operators of one precedence, from left to right.
    Chain(Box<Value>, Vec<(&'static str, Value)>),
    /// A base and its exponent.
    Power(Box<Value>, Box<Value>),
}

impl Value {
    pub(crate) fn of(node: &Node, names: &mut dyn Names) -> Result<Self, Fault> {
        let fault = |message: &str| Err(Fault::new(&node.span, message));
        let mut boxed = |node: &Node| Self::of(node, names).map(Box::new);
        Ok(match &node.form {
            Form::Number(number) => Self::Number(*number),
            Form::Name(name) => Self::Column(names.find(name, &node.span)?.name),
            Form::Negative(operand) => Self::Negative(boxed(operand)?),
            Form::Not(operand) => Self::Not(boxed(operand)?),
            Form::Power(base, exponent) => Self::Power(boxed(base)?, boxed(exponent)?),
            Form::Chain(_, rest) if rest[0].0 == ":" => {
                return fault("`:` joins terms; to multiply values, write `*`");
            }
            Form::Chain(left, rest)
                if rest[0].0 == "%in%" || precedence(rest[0].0) == COMPARISON =>
            {
                match rest.as_slice() {
                    [("%in%", set)] => membership(left, set, names)?,
                    [(operator, right)] => comparison(left, operator, right, names)?,
                    _ => return fault("join comparisons with `&`, as in `a < x & x < b`"),
                }
            }
            Form::Chain(first, rest) => {
                let first = boxed(first)?;
                let rest = rest.iter().map(|(operator, node)| Ok((*operator, *boxed(node)?)));
                Self::Chain(first, rest.collect::<Result<_, Fault>>()?)
            }
            Form::Call(name, given) if name == "scale" => {
                let arguments = Arguments::new(name, &["x", "center", "scale"], given, &node.span)?;
                let (centre, spread) =
                    (arguments.fixed("center", 0.0)?, arguments.fixed("scale", 1.0)?);
                if spread.is_some_and(|spread| spread <= 0.0) {
                    return fault("`scale` must be positive");
                }
                Self::Scaled { operand: boxed(arguments.required("x")?)?, centre, spread }
            }
            Form::Call(name, arguments) => {
                let function = FUNCTIONS.iter().find(|function| function.0 == name);
                if function.is_none() && name != "I" {
                    return Err(not_a_value(name, &node.span));
                }
                let [Argument { name: None, value }] = arguments.as_slice() else {
                    let compares = arguments.iter().any(|argument| argument.name.is_some());
                    let advice = if compares { "; to compare, write `==`" } else { "" };
                    return fault(&format!("`{name}` takes one value, as in `{name}(x)`{advice}"));
                };
                match function {
                    Some(function) => Self::Call(function, boxed(value)?),
                    None => *boxed(value)?,
                }
            }
            Form::Dot => return fault("`.` stands for terms, and cannot be computed with"),
            Form::List(_) => return fault("a list can only be given to `centers=`"),
            Form::Text(_) => return fault("a column's name goes in `backticks`, not in quotes"),
        })
    }

    /// Returns `values` with `operator` between them, or `None` if there are none.
    pub fn joined(operator: &'static str, values: Vec<Self>) -> Option<Self> {
        let mut values = values.into_iter();
        let first = values.next()?;
        let rest: Vec<_> = values.map(|value| (operator, value)).collect();
        Some(if rest.is_empty() { first } else { Self::Chain(Box::new(first), rest) })
    }

    /// Returns the value and all that it is computed from, each after its own operands.
    pub fn parts(&self) -> Vec<&Self> {
        let mut parts = match self {
            Self::Column(_) | Self::Number(_) | Self::Date(..) | Self::Level { .. } => Vec::new(),
            Self::Call(_, operand)
            | Self::Negative(operand)
            | Self::Not(operand)
            | Self::Scaled { operand, .. } => operand.parts(),
            Self::Power(base, exponent) => [base.parts(), exponent.parts()].concat(),
            Self::Chain(first, rest) => {
                let rest = rest.iter().flat_map(|(_, operand)| operand.parts());
                first.parts().into_iter().chain(rest).collect()
            }
        };
        parts.push(self);
        parts
    }

    /// Returns the columns that the value is made from, once for each use, and whether each is
    /// read as levels.
    pub fn columns(&self) -> Vec<(&str, bool)> {
        let columns = self.parts().into_iter().filter_map(|part| match part {
            Self::Column(name) => Some((name.as_str(), false)),
            Self::Level { column, .. } => Some((column.as_str(), true)),
            _ => None,
        });
        columns.collect()
    }

    /// Returns each `scale()` in the value that leaves a number to the data, inner ones first.
    pub fn open_scales(&self) -> Vec<&Self> {
        let mut parts = self.parts();
        parts.retain(|part| {
            matches!(part, Self::Scaled { centre: None, .. } | Self::Scaled { spread: None, .. })
        });
        parts
    }

    /// Returns the text of the value as a term, where arithmetic needs `I()` around it.
    pub fn as_term(&self) -> String {
        match self {
            Self::Column(_) | Self::Call(..) | Self::Scaled { .. } => self.to_string(),
            _ => format!("I({self})"),
        }
    }

    fn tightness(&self) -> usize {
        match self {
            Self::Chain(_, rest) => precedence(rest[0].0),
            Self::Level { .. } | Self::Not(_) => COMPARISON,
            Self::Negative(_) => SIGN,
            Self::Power(..) => SIGN + 1,
            _ => SIGN + 2,
        }
    }

    /// Returns the text, in brackets unless it binds at least as tightly as `tightness`.
    fn within(&self, tightness: usize) -> String {
        if self.tightness() < tightness { format!("({self})") } else { self.to_string() }
    }
}

/// Explains a call, inside arithmetic, of something that is no function of numbers.
fn not_a_value(name: &str, span: &Range<usize>) -> Fault {
    if FAMILIES.contains(&name) {
        return Fault::new(span, format!("`{name}` gives a term, and cannot be computed with"));
    }
    if name == "offset" {
        return Fault::new(span, "an offset can only be added to the terms: `y ~ x + offset(z)`");
    }
    let others = ["I", "scale", "offset"];
    let known = FUNCTIONS.iter().map(|function| function.0).chain(FAMILIES).chain(others);
    let advice = match nearest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!(
            "the functions are {}, and a column's name that has brackets goes in `backticks`",
            known.collect::<Vec<_>>().join(", ")
        ),
    };
    Fault::new(span, format!("there is no function `{name}`; {advice}"))
}

/// Returns `text` in the quotes that it does not hold.
fn in_quotes(text: &str) -> String {
    if text.contains('"') { format!("'{text}'") } else { format!("\"{text}\"") }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Column(name) => {
                let is_plain = name.chars().all(is_name_letter)
                    && name.contains(|letter| letter != '.')
                    && !name.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
                if is_plain {
                    out.write_str(name)
                } else {
                    write!(out, "`{}`", name.replace('`', "``"))
                }
            }
            Self::Number(number) => out.write_str(&literal(*number)),
            Self::Date(text, _) => out.write_str(&in_quotes(text)),
            Self::Level { column, level, is_equal } => {
                let column = Self::Column(column.clone());
                // Read without its table, a level that looks like a date would be taken for one.
                let column = days(level).map_or(column.to_string(), |_| format!("C({column})"));
                write!(out, "{column} {} {}", if *is_equal { "==" } else { "!=" }, in_quotes(level))
            }
            Self::Scaled { operand, centre, spread } => {
                write!(out, "scale({operand}")?;
                write_settings(out, &[("center", *centre), ("scale", *spread)])
            }
            Self::Not(operand) => write!(out, "!{}", operand.within(SIGN)),
            Self::Call((name, _), operand) => write!(out, "{name}({operand})"),
            Self::Negative(operand) => write!(out, "-{}", operand.within(SIGN)),
            Self::Power(base, exponent) => {
                write!(out, "{}^{}", base.within(SIGN + 2), exponent.within(SIGN))
            }
            Self::Chain(first, rest) => {
                let tightness = self.tightness() + 1;
                out.write_str(&first.within(tightness))?;
                rest.iter().try_for_each(|(operator, operand)| {
                    write!(out, " {operator} {}", operand.within(tightness))
                })
            }
        }
    }
}

/// Writes the settings of a call that are given, and its closing bracket.
pub(crate) fn write_settings(
    out: &mut fmt::Formatter<'_>,
    settings: &[(&str, Option<f64>)],
) -> fmt::Result {
    for (name, setting) in settings {
        setting.map_or(Ok(()), |setting| write!(out, ", {name}={}", literal(setting)))?;
    }
    out.write_str(")")
}

/// Returns the shortest text of `number` that reads back as it.
pub fn literal(number: f64) -> String {
    let text = format!("{number:?}");
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
