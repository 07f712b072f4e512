//! Computing a value for some rows.

use std::borrow::Cow;

use crate::value::Value;

/// The rows that a value is computed on. NaN is a missing cell.
pub trait Cells {
    /// Returns the number of rows.
    fn rows(&self) -> usize;

    /// Returns a column of numbers.
    fn numbers(&self, column: &str) -> &[f64];

    /// Returns 1 for each row in which `column` holds `level`, and 0 for the others.
    fn indicator(&self, column: &str, level: &str) -> Vec<f64>;

    /// Returns what a [`Value::Scaled`] subtracts, and what it then divides by.
    fn scaling(&self, scaled: &Value) -> [f64; 2];
}

/// One row of no columns, for arithmetic on numbers alone.
pub(crate) struct Constants;

impl Cells for Constants {
    fn rows(&self) -> usize {
        1
    }

    fn numbers(&self, _: &str) -> &[f64] {
        &[f64::NAN]
    }

    fn indicator(&self, _: &str, _: &str) -> Vec<f64> {
        vec![f64::NAN]
    }

    fn scaling(&self, _: &Value) -> [f64; 2] {
        [f64::NAN; 2]
    }
}

impl Value {
    /// Returns the value in each row. A condition on something missing or undefined is NaN.
    pub fn evaluate<'a>(&self, cells: &'a dyn Cells) -> Cow<'a, [f64]> {
        let of = |value: &Self| value.evaluate(cells);
        let not = |x: &f64| holds(*x, 0.0, *x == 0.0);
        match self {
            Self::Column(name) => cells.numbers(name).into(),
            Self::Number(number) | Self::Date(_, number) => vec![*number; cells.rows()].into(),
            Self::Level { column, level, is_equal: true } => cells.indicator(column, level).into(),
            Self::Level { column, level, .. } => {
                cells.indicator(column, level).iter().map(not).collect()
            }
            Self::Call((_, function), operand) => {
                of(operand).iter().map(|&x| function(x)).collect()
            }
            Self::Scaled { operand, .. } => {
                let [centre, spread] = cells.scaling(self);
                of(operand).iter().map(|x| (x - centre) / spread).collect()
            }
            Self::Negative(operand) => of(operand).iter().map(|x| -x).collect(),
            Self::Not(operand) => of(operand).iter().map(not).collect(),
            Self::Power(base, exponent) => {
                let raise = |x: f64, power| if power == 2.0 { x * x } else { x.powf(power) };
                combine(of(base), &of(exponent), raise)
            }
            Self::Chain(first, rest) => rest.iter().fold(of(first), |left, (operator, right)| {
                let right = &of(right);
                match *operator {
                    "+" => combine(left, right, |a, b| a + b),
                    "-" => combine(left, right, |a, b| a - b),
                    "*" => combine(left, right, |a, b| a * b),
                    "/" => combine(left, right, |a, b| a / b),
                    "<" => combine(left, right, |a, b| holds(a, b, a < b)),
                    "<=" => combine(left, right, |a, b| holds(a, b, a <= b)),
                    ">" => combine(left, right, |a, b| holds(a, b, a > b)),
                    ">=" => combine(left, right, |a, b| holds(a, b, a >= b)),
                    "==" => combine(left, right, |a, b| holds(a, b, a == b)),
                    "!=" => combine(left, right, |a, b| holds(a, b, a != b)),
                    "&" | "&&" => combine(left, right, |a, b| holds(a, b, a != 0.0 && b != 0.0)),
                    _ => combine(left, right, |a, b| holds(a, b, a != 0.0 || b != 0.0)),
                }
            }),
        }
    }
}

/// Returns the outcome of a condition on `a` and `b`, which is unknown if either is.
fn holds(a: f64, b: f64, outcome: bool) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { outcome.into() }
}

fn combine<'a>(
    mut left: Cow<'a, [f64]>,
    right: &[f64],
    operation: impl Fn(f64, f64) -> f64,
) -> Cow<'a, [f64]> {
    left.to_mut().iter_mut().zip(right).for_each(|(left, &right)| *left = operation(*left, right));
    left
}
