//! Which rows an online model remembers, and how strongly.

use std::borrow::Cow;

use super::window::Window;
use crate::error::{Result, expect_setting};
use crate::input::{Source, Weights};
use crate::linalg::Algebra;
use crate::summary::{Moments, summarize};

/// How an online model forgets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Forgetting {
    /// It does not.
    Never,
    /// A row that is t rows old has the count 2^(−t/h).
    HalfLife(f64),
    /// Only this many of the last rows count.
    Window(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Memory {
    All,
    HalfLife(HalfLife),
    Window(Window),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HalfLife {
    pub rows: f64,
    /// What the factor is multiplied by at each row.
    pub root_keep: f64,
}

impl TryFrom<f64> for HalfLife {
    type Error = crate::Error;

    fn try_from(rows: f64) -> Result<Self> {
        expect_setting(
            "the half-life",
            rows,
            rows >= 2.0 && rows.is_finite(),
            "finite and at least 2",
        )?;
        Ok(Self { rows, root_keep: (-0.5 / rows).exp2() })
    }
}

impl HalfLife {
    /// Returns the count of a row of some age, or zero once its products would be subnormal.
    pub(super) fn count(self, age: u64) -> f64 {
        let halvings = age as f64 / self.rows;
        if halvings < 600.0 { (-halvings).exp2() } else { 0.0 }
    }

    /// Returns the moments of a block of rows as they have faded by its end.
    pub(super) fn faded(
        self,
        algebra: &dyn Algebra,
        source: &Source<'_>,
        targets: &[f64],
        weights: Weights<'_>,
    ) -> Result<Moments> {
        let (mut counts, mut age) = (vec![0.0; source.rows], 0);
        for (row, count) in
            counts.iter_mut().enumerate().rev().filter(|(row, _)| weights.of(*row).total() > 0.0)
        {
            *count = weights.of(row).count * self.count(age);
            age += 1;
        }
        summarize(algebra, source, targets, Weights { counts: Some(&counts), ..weights })
    }
}

impl Memory {
    /// Returns the moments of the remembered rows. Under a window, `summary` only describes the columns.
    pub(super) fn moments<'a>(
        &self,
        algebra: &dyn Algebra,
        summary: &'a Moments,
    ) -> Result<Cow<'a, Moments>> {
        match self {
            Self::Window(window) => {
                window.moments(algebra, summary.features(), summary.terms.as_ref()).map(Cow::Owned)
            }
            _ => Ok(Cow::Borrowed(summary)),
        }
    }
}
