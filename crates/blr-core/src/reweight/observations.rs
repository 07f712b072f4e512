//! Some rows, with all that a reweighted fit reads of them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::error::{Error, Result, expect_length};
use crate::input::{Block, Rows, Source, Values, Weights};
use crate::linalg::Backend;
use crate::summary::Summary;

/// Borrowed features and targets, and optionally weights, noise features and labels.
pub struct Observations<'a> {
    pub(crate) features: Source<'a>,
    pub(crate) targets: Cow<'a, [f64]>,
    pub(crate) weights: Weights<'a>,
    pub(super) noise_features: Option<Source<'a>>,
    labels: Option<&'a [u64]>,
}

pub(super) const NO_NOISE_FEATURES: Error =
    Error::Incompatible("the noise varies, so the rows need their noise features");

impl<'a> Observations<'a> {
    /// Borrows `features` and `targets`.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if their shapes disagree.
    pub fn new<X, Y>(
        features: &'a (impl Rows<X> + ?Sized),
        targets: &'a (impl Values<Y> + ?Sized),
    ) -> Result<Self> {
        let (features, targets) = (Source::new(features, features.shape()?.1)?, targets.values());
        expect_length("targets", features.rows, targets.len())?;
        Ok(Self { features, targets, weights: Weights::NONE, noise_features: None, labels: None })
    }

    /// Gives the rows precision weights, counts or both.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`], and [`Error::BadWeight`] for a weight that is negative or not finite.
    pub fn weights(self, weights: Weights<'a>) -> Result<Self> {
        weights.check(self.features.rows)?;
        Ok(Self { weights, ..self })
    }

    /// Gives the features in which the logarithm of the noise variance is linear. They need no intercept.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if there is not one row of them for each target.
    pub fn noise_features<Z>(self, features: &'a (impl Rows<Z> + ?Sized)) -> Result<Self> {
        let source = Source::new(features, features.shape()?.1)?;
        expect_length("rows of noise features", self.features.rows, source.rows)?;
        Ok(Self { noise_features: Some(source), ..self })
    }

    /// Gives the numbers by which distrusted rows are reported, such as their lines in a file. Without them a
    /// row is known by its index among these rows.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if there is not one for each target.
    pub fn labels(self, labels: &'a [u64]) -> Result<Self> {
        expect_length("labels", self.features.rows, labels.len())?;
        Ok(Self { labels: Some(labels), ..self })
    }

    /// Returns their summary, with the weights that they were given.
    pub(crate) fn summary<B: Backend>(&self) -> Result<Summary<B>> {
        let mut summary = Summary::<B>::new(self.features.columns);
        summary.add_source(&self.features, &self.targets, self.weights).map(|()| summary)
    }

    pub(super) fn label(&self, row: usize) -> u64 {
        self.labels.map_or(row as u64, |labels| labels[row])
    }

    /// Finds the first value out of range.
    pub(super) fn check(&self) -> Result<()> {
        self.features.check(Some(&self.targets))?;
        self.noise_features.as_ref().map_or(Ok(()), |features| features.check(None))
    }
}

impl fmt::Debug for Observations<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observations")
            .field("rows", &self.features.rows)
            .field("features", &self.features.columns)
            .finish_non_exhaustive()
    }
}

/// Some consecutive rows of a source.
pub(super) struct Part<'a> {
    pub whole: &'a Source<'a>,
    pub rows: Range<usize>,
}

impl Part<'_> {
    pub(super) fn source(&self) -> Result<Source<'_>> {
        Source::new(self, self.whole.columns)
    }
}

impl Rows for Part<'_> {
    fn shape(&self) -> Result<(usize, usize)> {
        Ok((self.rows.len(), self.whole.columns))
    }

    fn write(&self, block: Block<'_>) {
        self.whole.write(self.rows.start + block.first, block.origin, block.out);
    }
}
