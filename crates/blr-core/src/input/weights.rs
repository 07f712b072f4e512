//! The two kinds of weight that a row can carry.

use crate::error::{Error, MAX_WEIGHT, Result, expect_length};

const PRECISION: &str = "precision weight";
const COUNT: &str = "count";

/// The weights of one row. A row with either at zero is as good as absent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    /// The row's noise variance is σ² divided by this.
    pub precision: f64,
    /// The number of times the row occurred.
    pub count: f64,
}

impl Weight {
    /// An ordinary row.
    pub const ONE: Self = Self { precision: 1.0, count: 1.0 };

    /// Returns what the row's squares are multiplied by.
    #[inline]
    pub(crate) fn total(self) -> f64 {
        self.precision * self.count
    }

    #[inline]
    pub(crate) fn check(self) -> Result<()> {
        check(PRECISION, &[self.precision])?;
        check(COUNT, &[self.count])
    }
}

impl Default for Weight {
    fn default() -> Self {
        Self::ONE
    }
}

/// The [`Weight`] of each of many rows. What is not given is 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weights<'a> {
    /// Each row's [`Weight::precision`].
    pub precisions: Option<&'a [f64]>,
    /// Each row's [`Weight::count`].
    pub counts: Option<&'a [f64]>,
}

impl<'a> Weights<'a> {
    /// Ordinary rows.
    pub const NONE: Self = Self { precisions: None, counts: None };

    /// Rows whose noise variances are σ² divided by `precisions`.
    pub fn precisions(precisions: &'a [f64]) -> Self {
        Self { precisions: Some(precisions), counts: None }
    }

    /// Rows that occurred `counts` times.
    pub fn counts(counts: &'a [f64]) -> Self {
        Self { precisions: None, counts: Some(counts) }
    }

    pub(crate) fn is_none(&self) -> bool {
        self.precisions.is_none() && self.counts.is_none()
    }

    /// Returns one row's precision weight and count, each of which is 1 if none were given.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    #[inline]
    pub fn of(&self, row: usize) -> Weight {
        Weight {
            precision: self.precisions.map_or(1.0, |all| all[row]),
            count: self.counts.map_or(1.0, |all| all[row]),
        }
    }

    pub(crate) fn check(&self, rows: usize) -> Result<()> {
        for (what, kind, values) in
            [("precision weights", PRECISION, self.precisions), ("counts", COUNT, self.counts)]
        {
            if let Some(values) = values {
                expect_length(what, rows, values.len())?;
                check(kind, values)?;
            }
        }
        Ok(())
    }
}

#[inline]
fn check(kind: &'static str, values: &[f64]) -> Result<()> {
    let sound = |value: &f64| (*value >= 0.0) & (*value <= MAX_WEIGHT);
    if values.iter().fold(true, |all, value| all & sound(value)) {
        return Ok(());
    }
    let row = values.iter().position(|value| !sound(value)).unwrap_or(0);
    Err(Error::BadWeight { row, kind, value: values[row] })
}
