//! What a summary holds, and the arithmetic on it. Callers have checked their input.

use super::centre::Centre;
use super::distinct::Distinct;
use super::tally::Tally;
use crate::error::Result;
use crate::input::{Combination, Kind, Source, Terms, Weight, Weights};
use crate::linalg::Factor;
use crate::linalg::vector::{self, vectorized};

/// The spread of all the rows ever seen, from which the `auto` prior takes its scales once rows fade.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unfaded {
    pub centre: Centre,
    /// Each centred column's sum of squares.
    pub squares: Vec<f64>,
    /// Kept only if a term is scaled by combinations of columns.
    pub factor: Option<Factor>,
    /// Room for one row.
    pub(super) gap: Vec<f64>,
}

impl Unfaded {
    fn of(moments: &Moments) -> Self {
        let squares = moments.factor.column_norms().iter().map(|norm| norm * norm).collect();
        let factor = moments
            .terms
            .as_ref()
            .filter(|terms| terms.has_products() || terms.has(Kind::Spline))
            .map(|_| moments.factor.clone());
        Self { centre: moments.centre.clone(), squares, factor, gap: Vec::new() }
    }

    /// Adds the gap that `join` writes.
    #[inline(always)]
    fn add_gap(&mut self, join: impl FnOnce(&mut Centre, &mut [f64])) {
        let mut gap = std::mem::take(&mut self.gap);
        gap.resize(self.squares.len(), 0.0);
        join(&mut self.centre, &mut gap);
        vector::add_squares(&mut self.squares, &gap);
        if let Some(factor) = &mut self.factor {
            factor.add_row(1.0, |row| row.copy_from_slice(&gap));
        }
        gap.clear();
        self.gap = gap;
    }
}

/// The weighted mean of `[features | target]`, and the triangular factor of the rows less that mean.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Moments {
    pub tally: Tally,
    pub centre: Centre,
    pub(super) factor: Factor,
    /// Present once rows have faded.
    pub unfaded: Option<Box<Unfaded>>,
    /// `None` if every column is a term of its own.
    pub terms: Option<Terms>,
    /// Present while the rows are few.
    pub distinct: Option<Distinct>,
}

impl Moments {
    pub(crate) fn empty(features: usize) -> Self {
        let columns = features + 1;
        Self {
            tally: Tally::default(),
            centre: Centre::empty(columns),
            factor: Factor::zeros(columns),
            unfaded: None,
            terms: None,
            distinct: Some(Distinct::default()),
        }
    }

    #[inline]
    pub(crate) fn features(&self) -> usize {
        self.factor.size() - 1
    }

    /// Returns the triangular factor of the centred `[features | target]`.
    pub(crate) fn scatter(&self) -> &Factor {
        &self.factor
    }

    /// Returns the length of each centred column.
    pub(crate) fn norms(&self) -> Vec<f64> {
        self.factor.column_norms()
    }

    /// Returns the count, in which a row and its copies count once while that is known.
    pub(crate) fn distinct_count(&self) -> f64 {
        self.tally.count * self.distinct.as_ref().map_or(1.0, Distinct::share)
    }

    /// Tells whether the rows are few enough for their copies to be known.
    fn is_scarce(&self) -> bool {
        Distinct::is_kept(self.tally.count.max(self.tally.rows as f64), self.features())
    }

    /// Finds the copies among the rows that these moments were made from, if they are few.
    pub(crate) fn find_copies(
        &mut self,
        source: &Source<'_>,
        targets: &[f64],
        weights: Weights<'_>,
    ) -> Result<()> {
        if self.is_scarce() {
            let (mut distinct, roles) =
                (Distinct::default(), Distinct::roles(self.terms.as_ref(), source.columns));
            source.for_each_row(0..source.rows, |row, features| {
                if weights.of(row).total() > 0.0 {
                    distinct.add(features, targets[row], weights.of(row).count, &roles);
                }
                Ok(())
            })?;
            self.distinct = Some(distinct);
        }
        Ok(())
    }

    /// Tells whether the target has had more than one value, or without an intercept any but zero.
    pub(crate) fn target_has_varied(&self, intercept: bool) -> bool {
        let target = self.features();
        (0..=target).any(|j| self.factor.row(j)[target] != 0.0)
            || self.unfaded.as_ref().is_some_and(|unfaded| unfaded.squares[target] > 0.0)
            || (!intercept && self.centre.mean(target) != 0.0)
    }

    /// Returns the mean precision weight.
    #[inline]
    pub(crate) fn mean_weight(&self) -> f64 {
        if self.tally.count > 0.0 { self.centre.weight / self.tally.count } else { 1.0 }
    }

    /// Starts to keep the unfaded spread apart, if it is not yet.
    #[inline]
    pub(crate) fn keep_unfaded(&mut self) {
        if self.unfaded.is_none() {
            self.unfaded = Some(Box::new(Unfaded::of(self)));
        }
    }

    /// Multiplies the counts by `keep`; the factor is left to the caller.
    #[inline]
    fn fade_counts(&mut self, keep: f64) {
        if keep < 1.0 && self.tally.rows > 0 {
            self.keep_unfaded();
            self.tally.count *= keep;
            self.tally.log_weight *= keep;
            self.centre.weight *= keep;
        }
    }

    pub(crate) fn fade(&mut self, keep: f64) {
        self.fade_counts(keep);
        self.factor.scale(keep.sqrt());
    }

    /// Multiplies the counts by `root_keep²`, then adds a row of positive weight.
    pub(crate) fn add_row(
        &mut self,
        features: &[f64],
        target: f64,
        weight: Weight,
        root_keep: f64,
    ) {
        self.fade_counts(root_keep * root_keep);
        self.tally.add(Tally::of_row(weight.precision, weight.count));
        if self.distinct.is_some() {
            self.distinct = self.distinct.take().filter(|_| self.is_scarce());
            let roles = Distinct::roles(self.terms.as_ref(), features.len());
            self.distinct
                .iter_mut()
                .for_each(|own| own.add(features, target, weight.count, &roles));
        }
        let join = |centre: &mut Centre, row: &mut [f64]| {
            row[..features.len()].copy_from_slice(features);
            row[features.len()] = target;
            vectorized(
                #[inline(always)]
                || centre.add_row(weight.total(), row),
            );
        };
        self.factor.add_row(root_keep, |row| join(&mut self.centre, row));
        if let Some(unfaded) = &mut self.unfaded {
            unfaded.add_gap(join);
        }
    }

    /// Adds rows that have not faded and have the same columns.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.merge_faded(other, other);
    }

    /// Adds rows that have the same columns, given as they have faded and as they were.
    pub(crate) fn merge_faded(&mut self, other: &Self, whole: &Self) {
        if other.tally.rows == 0 {
            return;
        }
        if let Some(unfaded) = &mut self.unfaded {
            vector::add_squares(&mut unfaded.squares, &whole.factor.column_norms());
            unfaded.factor.iter_mut().for_each(|factor| factor.merge(&whole.factor));
            unfaded.add_gap(|centre, gap| centre.merge(&whole.centre, gap));
        }
        if self.tally.rows == 0 {
            self.factor.clone_from(&other.factor);
        } else {
            self.factor.merge(&other.factor);
        }
        self.factor.add_row(1.0, |gap| self.centre.merge(&other.centre, gap));
        self.tally.add(Tally { rows: whole.tally.rows, ..other.tally });
        let both = self.distinct.take().zip(whole.distinct.as_ref()).filter(|_| self.is_scarce());
        self.distinct = both.map(|(mut own, more)| {
            own.merge(more);
            own
        });
    }

    /// Returns the moments of new features.
    pub(crate) fn combine(&self, mut columns: Vec<Combination>, terms: Option<Terms>) -> Self {
        columns.push(Combination::column(self.features()));
        // New levels come between the old columns, which then need no rotation.
        let (places, old): (Vec<usize>, Vec<_>) = (0..)
            .zip(&columns)
            .filter(|pair| !pair.1.parts.is_empty())
            .map(|(j, column)| (j, column.feature()))
            .unzip();
        let is_spread = old.into_iter().eq((0..=self.features()).map(Some));
        let map = |factor: &Factor| {
            if is_spread {
                return factor.spread(columns.len(), &places);
            }
            factor.map(columns.len(), |old, new| {
                new.iter_mut().zip(&columns).for_each(|(new, column)| *new = column.of(old))
            })
        };
        let factor = map(&self.factor);
        let unfaded = self.unfaded.as_ref().map(|unfaded| {
            let whole = unfaded.factor.as_ref().map(map);
            let norms = whole.as_ref().unwrap_or(&factor).column_norms();
            let squares = |(column, norm): (&Combination, f64)| {
                column.feature().map_or(norm * norm, |old| unfaded.squares[old])
            };
            let squares = columns.iter().zip(norms).map(squares).collect();
            Unfaded {
                centre: unfaded.centre.combine(&columns),
                squares,
                factor: whole,
                gap: Vec::new(),
            }
        });
        Self {
            tally: self.tally,
            centre: self.centre.combine(&columns),
            factor,
            unfaded: unfaded.map(Box::new),
            terms,
            distinct: self.distinct.clone(),
        }
    }

    /// Zeroes what has faded to nothing beside its column's past, and would turn subnormal and slow.
    pub(crate) fn flush(&mut self) {
        let Some(unfaded) = &self.unfaded else { return };
        for (j, squares) in unfaded.squares.iter().enumerate() {
            let nothing = 1e-100 * squares.sqrt();
            let flush = |value: &mut f64| *value = if value.abs() < nothing { 0.0 } else { *value };
            (0..=j).for_each(|i| flush(&mut self.factor.row_mut(i)[j]));
            flush(&mut self.centre.origin[j]);
            flush(&mut self.centre.offset[j]);
        }
    }
}
