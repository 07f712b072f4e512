//! What has been seen of each column: enough to draw a model without its data.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::levels::Order;
use crate::read::MAX_LEVELS;

/// A column that a model reads. One that is used both as `x` and as `C(x)` is two variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The column's name.
    pub name: String,
    /// What it held in the rows that were learned.
    pub seen: Seen,
    pub(crate) order: Order,
}

impl Variable {
    pub(super) fn level_names(&self) -> impl Iterator<Item = &str> {
        self.seen.levels().iter().map(|level| level.0.as_str())
    }
}

/// What a column held.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    /// Numbers.
    Numbers(Extent),
    /// Dates or times, in days since 1970.
    Dates(Extent),
    /// Each level with its number of rows: the reference, then any that were declared, then the rest
    /// sorted. A level's place here is its code in a [`Block`](super::Block).
    Levels(Vec<(String, u64)>),
}

/// The range and the mean of some numbers, unweighted. Both are zero while there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub(super) rows: u64,
    pub(super) least: f64,
    pub(super) greatest: f64,
    pub(super) sum: f64,
}

impl Extent {
    /// Returns the least and the greatest value.
    pub fn range(&self) -> RangeInclusive<f64> {
        self.least..=self.greatest
    }

    /// Returns the mean.
    pub fn mean(&self) -> f64 {
        (self.sum / self.rows.max(1) as f64).max(self.least).min(self.greatest)
    }

    /// Returns the extent of finite `values`. Separate lanes let the loop be vectorised.
    pub(crate) fn of(values: &[f64]) -> Self {
        const LANES: usize = 8;
        let (chunks, rest) = values.as_chunks::<LANES>();
        let mut extent = Self::default();
        if let Some(&first) = chunks.first() {
            let (mut least, mut greatest, mut sum) = (first, first, [0.0; LANES]);
            (least, greatest, sum) = pulp::Arch::new().dispatch(
                #[inline(always)]
                move || {
                    for chunk in chunks {
                        for (lane, &value) in chunk.iter().enumerate() {
                            least[lane] = if least[lane] < value { least[lane] } else { value };
                            greatest[lane] =
                                if greatest[lane] > value { greatest[lane] } else { value };
                            sum[lane] += value;
                        }
                    }
                    (least, greatest, sum)
                },
            );
            for lane in 0..LANES {
                let (least, greatest, sum) = (least[lane], greatest[lane], sum[lane]);
                extent.merge(&Self { rows: chunks.len() as u64, least, greatest, sum });
            }
        }
        rest.iter().for_each(|&value| extent.add(value));
        extent
    }

    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        self.merge(&Self { rows: 1, least: value, greatest: value, sum: value });
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: &Self) {
        if self.rows == 0 {
            (self.least, self.greatest) = (other.least, other.greatest);
        } else if other.rows > 0 {
            self.least = if self.least < other.least { self.least } else { other.least };
            self.greatest =
                if self.greatest > other.greatest { self.greatest } else { other.greatest };
        }
        self.rows = self.rows.saturating_add(other.rows);
        // A column under `log` may hold the largest numbers there are, and JSON has no infinity.
        self.sum = (self.sum + other.sum).clamp(f64::MIN, f64::MAX);
    }
}

impl Seen {
    /// Returns the levels, of which numbers have none.
    pub fn levels(&self) -> &[(String, u64)] {
        if let Self::Levels(levels) = self { levels } else { &[] }
    }

    /// Returns the range and the mean, unless the column holds categories.
    pub fn extent(&self) -> Option<&Extent> {
        match self {
            Self::Numbers(extent) | Self::Dates(extent) => Some(extent),
            Self::Levels(_) => None,
        }
    }

    /// Returns a value to hold the column at: the mean, or the code of the commonest level.
    pub fn typical(&self) -> f64 {
        let commonest = || self.levels().iter().enumerate().rev().max_by_key(|level| level.1.1);
        self.extent().map_or_else(|| commonest().map_or(0.0, |level| level.0 as f64), Extent::mean)
    }

    pub(crate) fn is_levels(&self) -> bool {
        matches!(self, Self::Levels(_))
    }

    pub(crate) fn is_dates(&self) -> bool {
        matches!(self, Self::Dates(_))
    }

    /// Returns the code of each level.
    pub(crate) fn codes(&self) -> HashMap<&str, usize> {
        self.levels().iter().enumerate().map(|(code, level)| (level.0.as_str(), code)).collect()
    }

    /// Returns what no rows of such a column hold. Levels stay, with counts of zero.
    pub(crate) fn emptied(&self) -> Self {
        match self {
            Self::Numbers(_) | Self::Dates(_) => Self::Numbers(Extent::default()),
            Self::Levels(all) => {
                Self::Levels(all.iter().map(|level| (level.0.clone(), 0)).collect())
            }
        }
    }

    /// Tells whether both could have come from the same rows, in any order.
    pub(crate) fn agrees(&self, other: &Self) -> bool {
        self.extent().zip(other.extent()).map_or(self.levels() == other.levels(), |(own, other)| {
            // Sums differ by rounding, which in a stream grows with the root of the number of rows.
            let rounding = 1e-13 * (own.rows as f64).sqrt().max(100.0);
            let size = own.least.abs().max(own.greatest.abs());
            (own.rows, own.range()) == (other.rows, other.range())
                && (own.mean() - other.mean()).abs() <= rounding * size
        })
    }

    /// Adds a number, or the code of a level.
    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        match self {
            Self::Numbers(extent) | Self::Dates(extent) => extent.add(value),
            Self::Levels(levels) => levels[value as usize].1 += 1,
        }
    }

    /// Adds what other rows of the same column held.
    pub(super) fn merge(&mut self, other: &Self, order: &Order) {
        let codes = self.codes();
        let codes: Vec<_> =
            other.levels().iter().map(|level| codes.get(level.0.as_str()).copied()).collect();
        match self {
            Self::Numbers(own) | Self::Dates(own) => {
                other.extent().into_iter().for_each(|other| own.merge(other));
            }
            Self::Levels(own) => {
                let known = own.len();
                for (level, code) in other.levels().iter().zip(&codes) {
                    match code {
                        Some(code) => own[*code].1 = own[*code].1.saturating_add(level.1),
                        // Two spellings in one batch may have become one level.
                        None if let Some(twin) =
                            own[known..].iter_mut().find(|new| new.0 == level.0) =>
                        {
                            twin.1 += level.1;
                        }
                        None => own.push(level.clone()),
                    }
                }
                if codes.contains(&None) {
                    order.sort(own);
                }
            }
        }
    }

    /// Tells whether what was read from a file could have come from `rows` rows.
    pub(crate) fn is_sound(&self, rows: u64, order: &Order) -> bool {
        if let Some(extent) = self.extent() {
            return extent.least <= extent.greatest && extent.rows == rows;
        }
        let (levels, mut sorted) = (self.levels(), self.levels().to_vec());
        order.sort(&mut sorted);
        levels.len() <= MAX_LEVELS
            && sorted == levels
            && self.codes().len() == levels.len()
            && levels.iter().try_fold(0_u64, |sum, level| sum.checked_add(level.1)) == Some(rows)
    }
}
