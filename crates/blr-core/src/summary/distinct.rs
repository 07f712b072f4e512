//! Which rows are copies of each other, known only while rows are scarce.
//!
//! A copy says nothing new about the noise. Among few rows to a coefficient, copies make a fit look exact.

use std::collections::{BTreeMap, HashSet};

use crate::input::{Part, Term, Terms};

/// Copies are known up to this many rows to a coefficient.
pub(crate) const AMPLE_ROWS: f64 = 5.0;

/// The count of each distinct row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Distinct(pub(super) BTreeMap<Row, f64>);

/// A hash of a row's features, the columns of its levels, which move when a new level comes, and a hash of its target.
pub(super) type Row = (u64, Vec<usize>, u64);

/// How a column goes into a row's hash, so that shards with other levels and anchors agree on it.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Value,
    /// Its place depends on the levels seen so far.
    Level,
    /// It has had this subtracted.
    Anchored(f64),
    /// It is a product of anchored columns, and follows from them.
    Implied,
}

impl Distinct {
    /// Tells whether rows that count for `count` are few beside `features`.
    pub(super) fn is_kept(count: f64, features: usize) -> bool {
        count < AMPLE_ROWS * (features + 1) as f64
    }

    pub(super) fn roles(terms: Option<&Terms>, features: usize) -> Vec<Role> {
        let (mut roles, shiftable) =
            (vec![Role::Value; features], terms.map_or_else(Vec::new, Terms::shiftable));
        let can_anchor =
            |part: &Part| part.width == 1 && !part.sums_to_one() && shiftable.contains(&part.id);
        for (Term(parts), range) in
            terms.iter().flat_map(|terms| terms.0.iter().zip(terms.ranges()))
        {
            roles[range].fill(match parts[..] {
                [part] if can_anchor(&part) => Role::Anchored(part.anchor),
                _ if parts.iter().any(can_anchor) => Role::Implied,
                _ if parts.iter().any(Part::sums_to_one) => Role::Level,
                _ => Role::Value,
            });
        }
        roles
    }

    pub(super) fn add(&mut self, features: &[f64], target: f64, count: f64, roles: &[Role]) {
        // The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). It is part of the saved format.
        let mix = |hash: u64, bits: u64| {
            let z = hash.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ bits;
            let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            z ^ (z >> 31)
        };
        let (bits, mut hash, mut levels) = (|value: f64| (value + 0.0).to_bits(), 0, Vec::new());
        for (column, (&value, role)) in features.iter().zip(roles).enumerate() {
            hash = match role {
                Role::Value => mix(hash, bits(value)),
                Role::Level if value != 0.0 => {
                    levels.push(column);
                    mix(hash, bits(value))
                }
                // Adding the anchor back is not exact, so the last 24 bits are rounded off.
                Role::Anchored(anchor) => mix(hash, (bits(value + anchor) + (1 << 23)) >> 24),
                Role::Level | Role::Implied => hash,
            };
        }
        // 53 bits are exact in any reader of JSON.
        *self.0.entry((hash >> 11, levels, mix(0, bits(target)) >> 11)).or_default() += count;
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(row, count)| *self.0.entry(row.clone()).or_default() += count);
    }

    /// Follows the columns to their new places. `features` is as in [`Summary::select`](super::Summary::select).
    pub(super) fn select(&mut self, features: &[Option<usize>]) {
        let mut places = vec![None; features.iter().flatten().max().map_or(0, |last| last + 1)];
        features
            .iter()
            .enumerate()
            .for_each(|(new, old)| old.iter().for_each(|&old| places[old] = Some(new)));
        let moved =
            std::mem::take(&mut self.0).into_iter().map(|((hash, mut levels, target), count)| {
                levels.retain_mut(|level| {
                    places.get(*level).copied().flatten().inspect(|&new| *level = new).is_some()
                });
                levels.sort_unstable();
                ((hash, levels, target), count)
            });
        self.0 = moved.collect();
    }

    /// Returns the share of the count that is left when no row counts for more than one.
    ///
    /// Where features are replicated and the target takes few values, as a yes or no in each of some groups does,
    /// rows are equal by chance, and all count.
    pub(super) fn share(&self) -> f64 {
        let mut targets = HashSet::new();
        let is_replicated =
            self.0.keys().zip(self.0.keys().skip(1)).any(|(a, b)| (a.0, &a.1) == (b.0, &b.1));
        if self.0.is_empty() || (is_replicated && !self.0.keys().all(|row| targets.insert(row.2))) {
            return 1.0;
        }
        self.0.values().map(|count| count.min(1.0)).sum::<f64>() / self.0.values().sum::<f64>()
    }
}
