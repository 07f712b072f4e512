//! The arguments of a basis family, by position or by name.

use std::ops::{Range, RangeInclusive};

use blr_core::MAX_VALUE;

use crate::{
    condition::{days, level, truth},
    error::Fault,
    evaluate::Constants,
    names::AsWritten,
    syntax::{Argument, Form, Node},
    value::{Value, literal},
};

/// The value and the family's size may come by position; other settings need their names.
const POSITIONAL: usize = 2;

pub(crate) struct Arguments<'a> {
    function: &'a str,
    span: &'a Range<usize>,
    given: Vec<(&'a str, &'a Node)>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(
        function: &'a str,
        takes: &[&'a str],
        arguments: &'a [Argument],
        span: &'a Range<usize>,
    ) -> Result<Self, Fault> {
        let mut given: Vec<(&str, &Node)> = Vec::new();
        for (position, Argument { name, value }) in arguments.iter().enumerate() {
            let fault = |message: String| Fault::new(&value.span, message);
            let name = match name.as_deref() {
                Some("centres") => Some("centers"),
                Some("centre") => Some("center"),
                None => takes.get(position).filter(|_| position < POSITIONAL).copied(),
                name => name,
            };
            let name = name.filter(|name| takes.contains(name)).ok_or_else(|| {
                let shown = takes.iter().enumerate().map(|(position, name)| {
                    format!("{name}{}", if position < POSITIONAL { "" } else { "=…" })
                });
                let shown = shown.collect::<Vec<_>>().join(", ");
                fault(format!("this is no argument of `{function}({shown})`"))
            })?;
            if given.iter().any(|earlier| earlier.0 == name) {
                return Err(fault(format!("`{name}` is given twice")));
            }
            given.push((name, value));
        }
        Ok(Self { function, span, given })
    }

    pub(crate) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span, message)
    }

    pub(crate) fn lacks(&self, name: &str) -> Fault {
        let example = match self.function {
            "poly" => "x, 3",
            "fourier" => "t, 3, period=365.25",
            "C" | "factor" | "as.factor" => "region",
            "scale" => "x",
            _ if name == "width" => "x, centers=[0.5], width=0.2",
            _ => "x, 10",
        };
        self.fault(format!("`{0}` needs its {name}, as in `{0}({example})`", self.function))
    }

    fn get(&self, name: &str) -> Option<&'a Node> {
        self.given.iter().find(|given| given.0 == name).map(|given| given.1)
    }

    pub(crate) fn required(&self, name: &str) -> Result<&'a Node, Fault> {
        self.get(name).ok_or_else(|| self.lacks(name))
    }

    pub(crate) fn refuse(&self, names: &[&str], reason: &str) -> Result<(), Fault> {
        self.given.iter().find(|given| names.contains(&given.0)).map_or(Ok(()), |(name, node)| {
            Err(Fault::new(&node.span, format!("`{name}` cannot be given with {reason}")))
        })
    }

    fn truth(&self, name: &str) -> Option<bool> {
        if let Form::Name(word) = &self.get(name)?.form { truth(word) } else { None }
    }

    pub(crate) fn flag(&self, name: &str) -> Result<bool, Fault> {
        let Some(node) = self.get(name) else { return Ok(false) };
        self.truth(name)
            .ok_or_else(|| Fault::new(&node.span, format!("`{name}` must be true or false")))
    }

    /// Returns a number that the data give unless it is stated. False stands for `off`.
    pub(crate) fn fixed(&self, name: &str, off: f64) -> Result<Option<f64>, Fault> {
        self.truth(name).map_or_else(|| self.number(name), |is_on| Ok((!is_on).then_some(off)))
    }

    pub(crate) fn level(&self, name: &str) -> Result<Option<String>, Fault> {
        let text = |node: &Node| match &node.form {
            Form::Text(text) | Form::Name(text) => Ok(level(text)),
            _ => constant(node).map(literal),
        };
        self.get(name).map(text).transpose()
    }

    pub(crate) fn number(&self, name: &str) -> Result<Option<f64>, Fault> {
        self.get(name).map(constant).transpose()
    }

    pub(crate) fn positive(&self, name: &str) -> Result<Option<f64>, Fault> {
        match self.number(name)? {
            Some(number) if number <= 0.0 => {
                Err(Fault::new(&self.required(name)?.span, format!("`{name}` must be positive")))
            }
            number => Ok(number),
        }
    }

    pub(crate) fn whole(&self, name: &str, range: RangeInclusive<usize>) -> Result<usize, Fault> {
        let node = self.required(name)?;
        let number = constant(node)?;
        if number.fract() == 0.0 && range.contains(&(number as usize)) {
            return Ok(number as usize);
        }
        let (least, most) = range.into_inner();
        let message =
            format!("the {name} must be a whole number from {least} to the limit of {most}");
        Err(Fault::new(&node.span, message))
    }

    pub(crate) fn numbers(&self, name: &str) -> Result<Option<Vec<f64>>, Fault> {
        let numbers = |node: &Node| match &node.form {
            Form::List(items) => items.iter().map(constant).collect(),
            _ => Err(Fault::new(&node.span, format!("`{name}` takes a list, such as [0.1, 0.5]"))),
        };
        self.get(name).map(numbers).transpose()
    }
}

/// Evaluates arithmetic on numbers, or counts a quoted date in days since 1970.
fn constant(node: &Node) -> Result<f64, Fault> {
    let number = if let Form::Text(text) = &node.form {
        days(text)
    } else {
        let value = Value::of(node, &mut AsWritten)?;
        value.columns().is_empty().then(|| value.evaluate(&Constants)[0])
    };
    number.filter(|number| number.abs() <= MAX_VALUE).ok_or_else(|| {
        Fault::new(&node.span, "expected a number within ±1e100, or a date such as \"2020-01-31\"")
    })
}
