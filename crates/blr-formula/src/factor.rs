//! The factors that terms multiply: a value, its power, a basis family on it, or categories.

use std::fmt;

use blr_core::MAX_COEFFICIENTS;

use crate::{
    arguments::Arguments,
    error::Fault,
    names::Names,
    syntax::{Form, Node},
    value::{CATEGORIES, FAMILIES, Value, literal, write_settings},
};

/// The highest raw power that [`blr_core::Basis::power`] takes.
const MAX_POWER: usize = 64;

/// Some columns of the design, all functions of one value. It prints as text that parses back to it.
#[derive(Clone, Debug)]
pub struct Factor {
    /// What the columns are functions of.
    pub value: Value,
    /// Which functions they are.
    pub shape: Shape,
    /// The `ref=` of categories. It belongs to the column, so it is no part of the text.
    pub reference: Option<String>,
}

/// The functions of its value that a factor stands for.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are the arguments in the formula")]
pub enum Shape {
    /// The value itself is its first power.
    Power(usize),
    /// `C(x)`
    Categories,
    /// `poly(x, degree)`
    Polynomial { degree: usize, ends: Ends },
    /// `spline(x, count)`
    Spline { count: usize, ends: Ends },
    /// `gauss(x, count)` or `sigmoid(x, count)`
    Bumps { bump: Bump, centres: Centres, width: Option<f64> },
    /// `fourier(x, harmonics, period=…)`
    Fourier { harmonics: usize, period: f64 },
}

/// The form of a local basis function.
#[derive(Clone, Copy, Debug)]
pub enum Bump {
    /// `gauss`
    Gaussian,
    /// `sigmoid`
    Sigmoid,
}

/// Where bumps lie.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are the arguments in the formula")]
pub enum Centres {
    /// Evenly spaced over a range.
    Even { count: usize, ends: Ends },
    /// `centers=[…]`
    Given(Vec<f64>),
}

/// The ends of a family's range, as far as the formula gives them.
#[derive(Clone, Copy, Debug)]
pub struct Ends {
    /// `from=`
    pub from: Option<f64>,
    /// `to=`
    pub to: Option<f64>,
}

impl Factor {
    pub(crate) fn column(name: String, is_text: bool) -> Self {
        let shape = if is_text { Shape::Categories } else { Shape::Power(1) };
        Self { value: Value::Column(name), shape, reference: None }
    }

    /// Returns the factor that a name or a call stands for, or one for each power of a raw polynomial.
    pub(crate) fn of(node: &Node, names: &mut dyn Names) -> Result<Vec<Self>, Fault> {
        let (name, given) = match &node.form {
            Form::Name(name) => {
                let found = names.find(name, &node.span)?;
                return Ok(vec![Self::column(found.name, found.is_text)]);
            }
            Form::Call(name, given) if FAMILIES.contains(&name.as_str()) => (name.as_str(), given),
            _ => return Ok(vec![Self::power(varying(node, names)?, 1)]),
        };
        let is_categories = CATEGORIES.contains(&name);
        let takes: &[&str] = match name {
            _ if is_categories => &["x", "ref"],
            "poly" => &["x", "degree", "raw", "from", "to"],
            "spline" => &["x", "count", "from", "to"],
            "fourier" => &["x", "harmonics", "period"],
            _ => &["x", "count", "from", "to", "width", "centers"],
        };
        let arguments = Arguments::new(name, takes, given, &node.span)?;
        let value = varying(arguments.required("x")?, names)?;
        let shape = match name {
            _ if is_categories && matches!(value, Value::Column(_)) => Shape::Categories,
            _ if is_categories => {
                let message = format!(
                    "`{name}` takes a column's name, as in `{name}(region)`; a condition goes in `I()`"
                );
                return Err(arguments.fault(message));
            }
            "poly" if arguments.flag("raw")? => {
                arguments.refuse(&["from", "to"], "`raw=true`")?;
                let powers = 1..=arguments.whole("degree", 1..=MAX_POWER)?;
                return Ok(powers.map(|power| Self::power(value.clone(), power)).collect());
            }
            "poly" => Shape::Polynomial {
                degree: arguments.whole("degree", 1..=MAX_COEFFICIENTS)?,
                ends: ends(&arguments)?,
            },
            "spline" => Shape::Spline {
                count: arguments.whole("count", 4..=MAX_COEFFICIENTS)?,
                ends: ends(&arguments)?,
            },
            "fourier" => Shape::Fourier {
                harmonics: arguments.whole("harmonics", 1..=MAX_COEFFICIENTS / 2)?,
                period: arguments.positive("period")?.ok_or_else(|| arguments.lacks("period"))?,
            },
            "gauss" => bumps(Bump::Gaussian, &arguments)?,
            _ => bumps(Bump::Sigmoid, &arguments)?,
        };
        Ok(vec![Self { value, shape, reference: arguments.level("ref")? }])
    }

    /// Sees through `I(x^2)`, so that the priors know it for a power of `x`.
    fn power(value: Value, power: usize) -> Self {
        if let Value::Power(base, exponent) = &value
            && let Value::Number(exponent) = **exponent
            && exponent.fract() == 0.0
            && (1.0..=MAX_POWER as f64).contains(&(exponent * power as f64))
        {
            return Self::power((**base).clone(), exponent as usize * power);
        }
        Self { value, shape: Shape::Power(power), reference: None }
    }

    /// Returns the ends of the family's range, if it has one.
    pub fn ends(&self) -> Option<Ends> {
        match self.shape {
            Shape::Polynomial { ends, .. }
            | Shape::Spline { ends, .. }
            | Shape::Bumps { centres: Centres::Even { ends, .. }, .. } => Some(ends),
            _ => None,
        }
    }

    /// Tells whether an end of the family's range is left to the data.
    pub fn needs_range(&self) -> bool {
        self.ends().is_some_and(|ends| ends.from.is_none() || ends.to.is_none())
    }

    /// Tells whether it has a column for each level.
    pub fn is_categories(&self) -> bool {
        matches!(self.shape, Shape::Categories)
    }

    /// Returns the number of columns, where `levels` is that of categories.
    pub fn width(&self, levels: usize) -> usize {
        match &self.shape {
            Shape::Power(_) => 1,
            Shape::Categories => levels,
            Shape::Fourier { harmonics, .. } => 2 * harmonics,
            Shape::Bumps { centres: Centres::Given(centres), .. } => centres.len(),
            Shape::Polynomial { degree: count, .. }
            | Shape::Spline { count, .. }
            | Shape::Bumps { centres: Centres::Even { count, .. }, .. } => *count,
        }
    }

    /// Returns the text without its settings, to name coefficients by.
    pub fn short_name(&self) -> String {
        match (&self.value, &self.shape) {
            (Value::Column(name), Shape::Power(1) | Shape::Categories) => name.clone(),
            (_, Shape::Power(_) | Shape::Categories) => self.to_string(),
            (value, _) => format!("{}({value})", self.function()),
        }
    }

    fn function(&self) -> &'static str {
        match self.shape {
            Shape::Power(_) => "I",
            Shape::Categories => "C",
            Shape::Polynomial { .. } => "poly",
            Shape::Spline { .. } => "spline",
            Shape::Bumps { bump: Bump::Gaussian, .. } => "gauss",
            Shape::Bumps { bump: Bump::Sigmoid, .. } => "sigmoid",
            Shape::Fourier { .. } => "fourier",
        }
    }
}

impl fmt::Display for Factor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut settings = vec![
            ("from", self.ends().and_then(|ends| ends.from)),
            ("to", self.ends().and_then(|ends| ends.to)),
        ];
        let size = match &self.shape {
            Shape::Power(1) => return out.write_str(&self.value.as_term()),
            Shape::Power(power) => {
                let exponent = Box::new(Value::Number(*power as f64));
                return write!(out, "I({})", Value::Power(Box::new(self.value.clone()), exponent));
            }
            Shape::Categories => return write!(out, "C({})", self.value),
            Shape::Fourier { harmonics, period } => {
                settings.push(("period", Some(*period)));
                harmonics.to_string()
            }
            Shape::Bumps { centres: Centres::Given(centres), .. } => {
                let centres: Vec<String> = centres.iter().copied().map(literal).collect();
                format!("centers=[{}]", centres.join(", "))
            }
            _ => self.width(0).to_string(),
        };
        if let Shape::Bumps { width, .. } = self.shape {
            settings.push(("width", width));
        }
        write!(out, "{}({}, {size}", self.function(), self.value)?;
        write_settings(out, &settings)
    }
}

/// Returns the value of `node`, which must depend on a column.
pub(crate) fn varying(node: &Node, names: &mut dyn Names) -> Result<Value, Fault> {
    let value = Value::of(node, names)?;
    if value.columns().is_empty() {
        let message = "this uses no column; put a name that looks like a number in `backticks`";
        return Err(Fault::new(&node.span, message));
    }
    Ok(value)
}

fn ends(arguments: &Arguments<'_>) -> Result<Ends, Fault> {
    match (arguments.number("from")?, arguments.number("to")?) {
        (Some(from), Some(to)) if from >= to => Err(arguments.fault("`from` must be below `to`")),
        (from, to) => Ok(Ends { from, to }),
    }
}

fn bumps(bump: Bump, arguments: &Arguments<'_>) -> Result<Shape, Fault> {
    let width = arguments.positive("width")?;
    let centres = match arguments.numbers("centers")? {
        Some(centres) => {
            arguments.refuse(&["count", "from", "to"], "`centers=`")?;
            if width.is_none() && centres.iter().all(|&centre| centre == centres[0]) {
                return Err(arguments.lacks("width"));
            }
            Centres::Given(centres)
        }
        None => Centres::Even {
            count: arguments.whole("count", 1..=MAX_COEFFICIENTS)?,
            ends: ends(arguments)?,
        },
    };
    Ok(Shape::Bumps { bump, centres, width })
}
