//! The small, mergeable summary of the rows, of which every model is a function.

mod centre;
mod distinct;
mod gram;
mod moments;
mod preconditioner;
#[cfg(feature = "serde")]
mod saved;
mod tally;
mod wave;

pub(crate) use centre::Centre;
pub(crate) use distinct::AMPLE_ROWS;
pub(crate) use moments::Moments;
pub(crate) use wave::summarize;

use crate::basis::Basis;
use crate::error::{
    Error, MAX_COEFFICIENTS, Result, expect_length, expect_setting, expect_within_limit,
};
use crate::input::{Combination, Rows, Source, Terms, Values, Weight, Weights, check_row};
use crate::linalg::Backend;

/// All that any prior needs to know of some rows, in O(p²) memory however many they are.
///
/// It holds their count, their mean and the triangular factor of the centred `[features | target]`, never
/// XᵀX, which would lose a timestamp column to cancellation. Adding rows one at a time, in blocks, or by
/// merging summaries in any order gives the same posterior. A call that fails changes nothing.
#[derive(Clone, Debug)]
pub struct Summary<B> {
    pub(crate) backend: B,
    pub(crate) moments: Moments,
    /// The width that was asked for, if it is past the limit. Every later call then refuses.
    refused: Option<usize>,
}

impl<B: Backend> Summary<B> {
    /// Returns the summary of no rows of `features` columns, not counting the intercept. Past
    /// [`MAX_COEFFICIENTS`] it takes no memory, and every use of it is an error.
    pub fn new(features: usize) -> Self {
        let refused = (features > MAX_COEFFICIENTS).then_some(features);
        Self {
            backend: B::default(),
            moments: Moments::empty(if refused.is_some() { 0 } else { features }),
            refused,
        }
    }

    /// Returns the summary of no rows of the features of `basis`. Adding rows from [`Basis::of`] tells a
    /// summary their terms too; this is for rows that are added one at a time.
    pub fn for_basis(basis: &Basis) -> Self {
        let mut summary = Self::new(basis.width());
        summary.moments.terms = Some(basis.terms());
        summary
    }

    /// Returns the summary of `features` and `targets`.
    ///
    /// # Errors
    ///
    /// As [`Summary::add_rows`], and [`Error::NoRows`] if there are none.
    pub fn of<X, Y>(
        features: &(impl Rows<X> + ?Sized),
        targets: &(impl Values<Y> + ?Sized),
    ) -> Result<Self> {
        let mut summary = Self::new(features.shape()?.1);
        summary.add_rows(features, targets)?;
        if summary.rows() == 0 { Err(Error::NoRows) } else { Ok(summary) }
    }

    /// Returns the same summary, to be worked on by another backend.
    pub fn with_backend<C: Backend>(self, backend: C) -> Summary<C> {
        Summary { backend, moments: self.moments, refused: self.refused }
    }

    /// Returns the backend.
    pub fn backend(&self) -> B {
        self.backend
    }

    /// Returns the number of features.
    pub fn features(&self) -> usize {
        self.moments.features()
    }

    /// Returns the number of rows that were added with a positive weight.
    pub fn rows(&self) -> u64 {
        self.moments.tally.rows
    }

    /// Returns the effective number of rows: the sum of their counts, after fading.
    pub fn count(&self) -> f64 {
        self.moments.tally.count
    }

    /// Returns the weighted mean of each feature, then of the target.
    pub fn means(&self) -> Vec<f64> {
        (0..=self.features()).map(|column| self.moments.centre.mean(column)).collect()
    }

    /// Returns the weighted standard deviation (divisor n) of each feature, then of the target.
    pub fn standard_deviations(&self) -> Vec<f64> {
        let root_weight = self.moments.centre.weight.sqrt().max(f64::MIN_POSITIVE);
        self.moments.factor.column_norms().iter().map(|norm| norm / root_weight).collect()
    }

    /// Returns how the features group into terms, if they came from a basis.
    pub fn terms(&self) -> Option<&Terms> {
        self.moments.terms.as_ref()
    }

    pub(crate) fn usable(&self) -> Result<&Moments> {
        self.refused.map_or(Ok(()), expect_within_limit).map(|()| &self.moments)
    }

    /// Adds rows, on all threads and without copying them.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if the shapes disagree, [`Error::BadValue`] for a value that is not finite or
    /// is beyond ±1e100, and [`Error::Incompatible`] for rows of another basis than earlier ones.
    pub fn add_rows<X, Y>(
        &mut self,
        features: &(impl Rows<X> + ?Sized),
        targets: &(impl Values<Y> + ?Sized),
    ) -> Result<()> {
        self.add_weighted_rows(features, targets, Weights::NONE)
    }

    /// Adds rows with precision weights, counts or both.
    ///
    /// # Errors
    ///
    /// As [`Summary::add_rows`], and [`Error::BadWeight`] for a weight that is negative or not finite.
    pub fn add_weighted_rows<X, Y>(
        &mut self,
        features: &(impl Rows<X> + ?Sized),
        targets: &(impl Values<Y> + ?Sized),
        weights: Weights<'_>,
    ) -> Result<()> {
        let source = Source::new(features, self.usable()?.features())?;
        self.add_source(&source, &targets.values(), weights)
    }

    pub(crate) fn add_source(
        &mut self,
        source: &Source<'_>,
        targets: &[f64],
        weights: Weights<'_>,
    ) -> Result<()> {
        self.absorb(&self.summarize(source, targets, weights)?)
    }

    /// Returns the moments of rows that are about to be added.
    pub(crate) fn summarize(
        &self,
        source: &Source<'_>,
        targets: &[f64],
        weights: Weights<'_>,
    ) -> Result<Moments> {
        let knows_copies = self.usable()?.distinct.is_some();
        let mut more = summarize(&self.backend, source, targets, weights)?;
        if knows_copies {
            more.find_copies(source, targets, weights)?;
        }
        Ok(more)
    }

    /// Adds one row in O(p²), without allocating.
    ///
    /// # Errors
    ///
    /// As [`Summary::add_rows`].
    pub fn add_row(&mut self, features: &[f64], target: f64) -> Result<()> {
        self.add_weighted_row(features, target, Weight::ONE)
    }

    /// Adds one row with a precision weight and a count.
    ///
    /// # Errors
    ///
    /// As [`Summary::add_weighted_rows`].
    pub fn add_weighted_row(
        &mut self,
        features: &[f64],
        target: f64,
        weight: Weight,
    ) -> Result<()> {
        check_row(features, self.usable()?.features(), target)?;
        weight.check()?;
        if weight.total() > 0.0 {
            self.moments.add_row(features, target, weight, 1.0);
        }
        Ok(())
    }

    /// Adds the rows of `other`.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] or [`Error::Incompatible`] if the two have different features, and
    /// [`Error::Incompatible`] if either has faded.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        expect_length("features", self.usable()?.features(), other.usable()?.features())?;
        if self.moments.unfaded.is_some() || other.moments.unfaded.is_some() {
            return Err(Error::Incompatible(
                "rows that have faded cannot be merged, because their ages are not comparable; add the rows to one model, in order",
            ));
        }
        self.absorb(&other.moments)
    }

    pub(crate) fn absorb(&mut self, other: &Moments) -> Result<()> {
        if let (Some(own), Some(theirs)) = (&self.moments.terms, &other.terms)
            && !own.has_columns_of(theirs)
            && own.unanchored().has_columns_of(&theirs.unanchored())
        {
            let moved = other.combine(theirs.rebase(own)?, None);
            self.moments.merge(&moved);
        } else {
            self.adopt_terms(other.terms.as_ref())?;
            self.moments.merge(other);
        }
        Ok(())
    }

    /// Takes on the terms of rows that are about to be added, and refuses those of other columns.
    pub(crate) fn adopt_terms(&mut self, theirs: Option<&Terms>) -> Result<()> {
        let Some(theirs) = theirs.filter(|&theirs| self.terms() != Some(theirs)) else {
            return Ok(());
        };
        let fits = match self.terms() {
            Some(own) => own.has_columns_of(theirs),
            None => {
                theirs.width() == self.features() && (self.rows() == 0 || !theirs.is_anchored())
            }
        };
        fits.ok_or(Error::Incompatible("the rows come from another basis than the earlier ones"))?;
        self.moments.terms = Some(theirs.clone());
        Ok(())
    }

    pub(crate) fn holding(backend: B, moments: Moments) -> Self {
        Self { backend, moments, refused: None }
    }

    /// Multiplies the count of every row so far by `keep`. Before the first row, nothing happens.
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`] unless `keep` is above 0 and at most 1, and leaves some weight.
    pub fn fade(&mut self, keep: f64) -> Result<()> {
        let left =
            self.rows() == 0 || keep * self.count().min(self.moments.centre.weight) >= 1e-100;
        let sound = keep > 0.0 && keep <= 1.0 && left;
        self.moments.fade(expect_setting(
            "the share to keep",
            keep,
            sound,
            "at most 1, and leave a weight of at least 1e-100",
        )?);
        Ok(())
    }

    /// Returns the summary of other features: for each, the feature here that it equals, or `None` if it
    /// was zero in every row so far, as a new category is. `terms` describes the new features.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if an index or `terms` does not fit, and [`Error::TooManyCoefficients`].
    pub fn select(&self, features: &[Option<usize>], terms: Option<Terms>) -> Result<Self> {
        let own = self.usable()?.features();
        expect_within_limit(features.len())?;
        expect_length(
            "features",
            features.iter().flatten().fold(own, |most, index| most.max(index.saturating_add(1))),
            own,
        )?;
        expect_length(
            "features in the terms",
            features.len(),
            terms.as_ref().map_or(features.len(), Terms::width),
        )?;
        let columns = features
            .iter()
            .map(|index| index.map(Combination::column).unwrap_or_default())
            .collect();
        let mut moments = self.moments.combine(columns, terms);
        moments.distinct.iter_mut().for_each(|distinct| distinct.select(features));
        Ok(Self::holding(self.backend, moments))
    }
}

/// Two summaries are equal if they hold the same numbers, whatever their backends.
impl<B, C> PartialEq<Summary<C>> for Summary<B> {
    fn eq(&self, other: &Summary<C>) -> bool {
        self.moments == other.moments
    }
}
