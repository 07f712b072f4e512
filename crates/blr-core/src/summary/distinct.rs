//! Which rows are copies of each other, known only while rows are scarce.
//!
//! A copy says nothing new about the noise. Among few rows to a coefficient, copies make a fit look exact.

use std::collections::BTreeMap;

use crate::input::Terms;

/// From this many rows to a coefficient, copies are taken for separate observations, and nothing is shrunk.
pub(crate) const AMPLE_ROWS: f64 = 5.0;

/// The count of each distinct row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Distinct(pub(super) BTreeMap<Row, f64>);

/// A hash of a row's values, and the columns of its levels, which move when a new level comes.
pub(super) type Row = (u64, Vec<usize>);

impl Distinct {
    /// Tells whether rows that count for `count` are few beside `features`.
    pub(super) fn is_kept(count: f64, features: usize) -> bool {
        count < AMPLE_ROWS * (features + 1) as f64
    }

    /// Returns, for each column, whether its place depends on the levels seen so far.
    pub(super) fn levelled(terms: Option<&Terms>, features: usize) -> Vec<bool> {
        let mut levelled = vec![false; features];
        for (term, range) in terms.iter().flat_map(|terms| terms.0.iter().zip(terms.ranges())) {
            levelled[range].fill(term.0.iter().any(|part| part.sums_to_one()));
        }
        levelled
    }

    pub(super) fn add(&mut self, features: &[f64], target: f64, count: f64, levelled: &[bool]) {
        // The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). It is part of the saved format.
        let mix = |hash: u64, value: f64| {
            let z = hash.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ (value + 0.0).to_bits();
            let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            z ^ (z >> 31)
        };
        let (mut hash, mut levels) = (mix(0, target), Vec::new());
        for (column, (&value, &levelled)) in features.iter().zip(levelled).enumerate() {
            if !levelled || value != 0.0 {
                hash = mix(hash, value);
                levels.extend(levelled.then_some(column));
            }
        }
        // What is left is exact in any reader of JSON.
        *self.0.entry((hash >> 11, levels)).or_default() += count;
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(row, count)| *self.0.entry(row.clone()).or_default() += count);
    }

    /// Follows the columns to their new places. `features` is as in [`Summary::select`](super::Summary::select).
    pub(super) fn select(&mut self, features: &[Option<usize>]) {
        let places: BTreeMap<usize, usize> =
            (0..).zip(features).filter_map(|(new, old)| Some(((*old)?, new))).collect();
        for ((hash, levels), count) in std::mem::take(&mut self.0) {
            let mut levels: Vec<usize> =
                levels.iter().filter_map(|old| places.get(old).copied()).collect();
            levels.sort_unstable();
            *self.0.entry((hash, levels)).or_default() += count;
        }
    }

    /// Returns the share of the count that is left when no row counts for more than one.
    pub(super) fn share(&self) -> f64 {
        let (once, all) = self
            .0
            .values()
            .fold((0.0, 0.0), |(once, all), count| (once + count.min(1.0), all + count));
        if all > 0.0 { once / all } else { 1.0 }
    }
}
