//! Arithmetic on columns: the target, a transform, or the input of a basis.

use std::{borrow::Cow, fmt, ops::Range};

use crate::{
    error::Fault,
    names::{Names, nearest},
    syntax::{Argument, Form, Node, is_name_letter},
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
pub(crate) const FAMILIES: [&str; 6] = ["C", "poly", "gauss", "sigmoid", "spline", "fourier"];

/// One number for each row. It prints as text that parses back to it.
#[derive(Clone, Debug)]
pub enum Value {
    /// A column, by its name.
    Column(String),
    /// A constant.
    Number(f64),
    /// A function such as `log`.
    Call(&'static Function, Box<Value>),
    /// `-x`
    Negative(Box<Value>),
    /// Sums and differences, or products and ratios, from left to right.
    Chain(Box<Value>, Vec<(char, Value)>),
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
            Form::Power(base, exponent) => Self::Power(boxed(base)?, boxed(exponent)?),
            Form::Chain(_, rest) if rest[0].0 == ':' => {
                return fault("`:` joins terms; to multiply values, write `*`");
            }
            Form::Chain(first, rest) => {
                let first = boxed(first)?;
                let rest = rest.iter().map(|(operator, node)| Ok((*operator, *boxed(node)?)));
                Self::Chain(first, rest.collect::<Result<_, Fault>>()?)
            }
            Form::Call(name, arguments) => {
                let function = FUNCTIONS.iter().find(|function| function.0 == name);
                if function.is_none() && name != "I" {
                    return Err(not_a_value(name, &node.span));
                }
                let [Argument { name: None, value }] = arguments.as_slice() else {
                    return fault(&format!("`{name}` takes one value, as in `{name}(x)`"));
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

    /// Returns the columns that the value is made from, once for each use.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Column(name) => vec![name],
            Self::Number(_) => Vec::new(),
            Self::Call(_, operand) | Self::Negative(operand) => operand.columns(),
            Self::Power(base, exponent) => [base.columns(), exponent.columns()].concat(),
            Self::Chain(first, rest) => {
                let rest = rest.iter().flat_map(|(_, operand)| operand.columns());
                first.columns().into_iter().chain(rest).collect()
            }
        }
    }

    /// Returns the value in each of `rows` rows, given the columns by name.
    pub fn evaluate<'a>(&self, rows: usize, column: &dyn Fn(&str) -> &'a [f64]) -> Cow<'a, [f64]> {
        let of = |value: &Self| value.evaluate(rows, column);
        match self {
            Self::Column(name) => column(name).into(),
            Self::Number(number) => vec![*number; rows].into(),
            Self::Call((_, function), operand) => {
                of(operand).iter().map(|&x| function(x)).collect()
            }
            Self::Negative(operand) => of(operand).iter().map(|x| -x).collect(),
            Self::Power(base, exponent) => {
                combine(
                    of(base),
                    &of(exponent),
                    |x, power| {
                        if power == 2.0 { x * x } else { x.powf(power) }
                    },
                )
            }
            Self::Chain(first, rest) => {
                rest.iter().fold(of(first), |left, (operator, right)| match operator {
                    '+' => combine(left, &of(right), |a, b| a + b),
                    '-' => combine(left, &of(right), |a, b| a - b),
                    '*' => combine(left, &of(right), |a, b| a * b),
                    _ => combine(left, &of(right), |a, b| a / b),
                })
            }
        }
    }

    /// Returns the text of the value as a term, where arithmetic needs `I()` around it.
    pub fn as_term(&self) -> String {
        match self {
            Self::Column(_) | Self::Call(..) => self.to_string(),
            _ => format!("I({self})"),
        }
    }

    fn tightness(&self) -> u8 {
        match self {
            Self::Chain(_, rest) if matches!(rest[0].0, '+' | '-') => 0,
            Self::Chain(..) => 1,
            Self::Negative(_) => 2,
            Self::Power(..) => 3,
            _ => 4,
        }
    }

    /// Returns the text, in brackets unless it binds at least as tightly as `tightness`.
    fn within(&self, tightness: u8) -> String {
        if self.tightness() < tightness { format!("({self})") } else { self.to_string() }
    }
}

/// Explains a call, inside arithmetic, of something that is no function of numbers.
fn not_a_value(name: &str, span: &Range<usize>) -> Fault {
    if FAMILIES.contains(&name) {
        return Fault::new(span, format!("`{name}` gives a term, and cannot be computed with"));
    }
    let known = FUNCTIONS.iter().map(|function| function.0).chain(FAMILIES).chain(["I"]);
    let advice = match nearest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!(
            "the functions are {}, and a column's name that has brackets goes in `backticks`",
            known.collect::<Vec<_>>().join(", ")
        ),
    };
    Fault::new(span, format!("there is no function `{name}`; {advice}"))
}

fn combine<'a>(
    mut left: Cow<'a, [f64]>,
    right: &[f64],
    operation: impl Fn(f64, f64) -> f64,
) -> Cow<'a, [f64]> {
    left.to_mut().iter_mut().zip(right).for_each(|(left, &right)| *left = operation(*left, right));
    left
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
            Self::Call((name, _), operand) => write!(out, "{name}({operand})"),
            Self::Negative(operand) => write!(out, "-{}", operand.within(2)),
            Self::Power(base, exponent) => write!(out, "{}^{}", base.within(4), exponent.within(2)),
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

/// Returns the shortest text of `number` that reads back as it.
pub fn literal(number: f64) -> String {
    let text = format!("{number:?}");
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}
