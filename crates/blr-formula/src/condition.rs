//! Comparisons, which are 1 where they hold and 0 where they do not.

use jiff::civil::DateTime;
use unicode_normalization::UnicodeNormalization;

use crate::{
    error::Fault,
    names::Names,
    syntax::{Argument, Form, Node},
    value::{CATEGORIES, Value},
};

/// Returns the value of `left operator right`.
pub(crate) fn comparison(
    left: &Node,
    operator: &'static str,
    right: &Node,
    names: &mut dyn Names,
) -> Result<Value, Fault> {
    for (subject, quoted) in [(left, right), (right, left)] {
        if let Form::Text(text) = &quoted.form
            && let Some(column) = column_of_levels(subject, text, names)?
        {
            if !matches!(operator, "==" | "!=") {
                let message = "levels can only be compared with `==`, `!=` or `%in%`, and a date \
                               is written as \"2020-01-31\"";
                return Err(Fault::new(&quoted.span, message));
            }
            return Ok(Value::Level { column, level: level(text), is_equal: operator == "==" });
        }
    }
    let (first, second) = (operand(left, right, names)?, operand(right, left, names)?);
    Ok(Value::Chain(Box::new(first), vec![(operator, second)]))
}

/// Returns the value of `left %in% c(a, b)`, which is `left == a | left == b`.
pub(crate) fn membership(left: &Node, set: &Node, names: &mut dyn Names) -> Result<Value, Fault> {
    if !matches!(left.form, Form::Name(_)) {
        return Err(Fault::new(&left.span, "`%in%` takes a column's name on its left"));
    }
    let members = match &set.form {
        Form::Call(name, members) if name == "c" => members.iter().map(|one| &one.value).collect(),
        Form::List(members) => members.iter().collect(),
        _ => vec![set],
    };
    let equalities = members.into_iter().map(|member| comparison(left, "==", member, names));
    Ok(Value::joined("|", equalities.collect::<Result<_, _>>()?).expect("a list has an item"))
}

/// Returns the column that `subject` names, if `text` is to be one of its levels and not a date.
fn column_of_levels(
    subject: &Node,
    text: &str,
    names: &mut dyn Names,
) -> Result<Option<String>, Fault> {
    let (node, is_declared) = match &subject.form {
        Form::Call(name, given)
            if CATEGORIES.contains(&name.as_str())
                && let [Argument { name: None, value }] = given.as_slice() =>
        {
            (value, true)
        }
        _ => (subject, false),
    };
    let Form::Name(name) = &node.form else { return Ok(None) };
    let found = names.find(name, &node.span)?;
    let is_date = found.is_date == Some(true) || days(text).is_some();
    Ok((is_declared || found.is_text || !is_date).then_some(found.name))
}

/// Returns one side of a comparison of numbers or dates.
fn operand(node: &Node, other: &Node, names: &mut dyn Names) -> Result<Value, Fault> {
    let fault = |message: &str| Fault::new(&node.span, message);
    match &node.form {
        Form::Text(text) => days(text)
            .map(|days| Value::Date(text.clone(), days))
            .ok_or_else(|| fault("expected a date such as \"2020-01-31\" or \"2020-01-31 18:30\"")),
        Form::Name(name) => match names.find(name, &node.span) {
            Ok(found) if found.is_text => {
                Err(fault("this holds text, so compare it with a level in quotes: `g == \"a\"`"))
            }
            Ok(found) if found.is_date == Some(false) && matches!(other.form, Form::Text(_)) => {
                Err(fault("this holds plain numbers, so it cannot be compared with a date"))
            }
            // Unquoted, 2020-01-31 is a difference, and 2020 a day in 1975.
            Ok(found) if found.is_date == Some(true) && is_numeral(other) => {
                Err(fault("this holds dates, so compare it with one in quotes: \"2020-01-31\""))
            }
            Ok(found) => Ok(Value::Column(found.name)),
            Err(error) => truth(name).map(|truth| Value::Number(truth.into())).ok_or(error),
        },
        _ => Value::of(node, names),
    }
}

fn is_numeral(node: &Node) -> bool {
    match &node.form {
        Form::Chain(first, rest) => is_numeral(first) && rest.iter().all(|one| is_numeral(&one.1)),
        form => matches!(form, Form::Number(_)),
    }
}

/// Refuses a `|` outside `I()`, where lme4 gives it another meaning.
pub(crate) fn refuse_bars(node: &Node) -> Result<(), Fault> {
    match &node.form {
        Form::Chain(_, rest) if rest[0].0.starts_with('|') => {
            Err(Fault::new(&node.span, "`|` means \"or\" only inside `I()`"))
        }
        Form::Chain(first, rest) => {
            refuse_bars(first).and_then(|()| rest.iter().try_for_each(|one| refuse_bars(&one.1)))
        }
        Form::Call(name, given) if name != "I" => {
            given.iter().try_for_each(|argument| refuse_bars(&argument.value))
        }
        Form::Negative(operand) | Form::Not(operand) => refuse_bars(operand),
        Form::Power(base, exponent) => refuse_bars(base).and_then(|()| refuse_bars(exponent)),
        _ => Ok(()),
    }
}

/// Returns a level as a table's cell would give it.
pub(crate) fn level(text: &str) -> String {
    text.trim().nfc().collect()
}

/// Reads the words of R, Python and JSON for true and false.
pub(crate) fn truth(word: &str) -> Option<bool> {
    match word {
        "true" | "TRUE" | "True" | "T" => Some(true),
        "false" | "FALSE" | "False" | "F" => Some(false),
        _ => None,
    }
}

/// Counts an ISO date, with or without a time of day, in days since 1970.
pub(crate) fn days(text: &str) -> Option<f64> {
    let is_plain = ["2020-01-31", "2020-01-31 18:30", "2020-01-31 18:30:00"].iter().any(|form| {
        let is_alike = |(a, b): (u8, u8)| a == b || (a.is_ascii_digit() && b.is_ascii_digit());
        form.len() == text.len() && form.bytes().zip(text.replace('T', " ").bytes()).all(is_alike)
    });
    let time: DateTime = text.parse().ok().filter(|_| is_plain)?;
    Some(time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs_f64() / 86_400.0)
}
