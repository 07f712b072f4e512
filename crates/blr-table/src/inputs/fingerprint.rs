//! Hashes of rows, and of runs of them.
//!
//! A row's hash is of the values that the model reads, so it does not depend on the file's name, format
//! or other columns. Hashes are saved, so nothing here may change.

use twox_hash::XxHash64;

use crate::{
    design::Design,
    read::{Batch, Values},
};

/// 2⁶⁴ over the golden ratio, which is odd.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// A polynomial in 16·[`BASE`] forgets all but its last this many terms, since 16¹⁶ = 2⁶⁴.
pub(super) const TAIL_ROWS: usize = 16;
const TAIL_BASE: u64 = BASE << 4;

pub(super) fn hash_of(text: &str) -> u64 {
    XxHash64::oneshot(0, text.as_bytes())
}

/// Hashes the rows of batches whose first columns are a design's variables.
#[derive(Debug)]
pub(crate) struct RowHasher {
    /// One for each column, from its name, so that the order of the terms does not matter.
    keys: Vec<u64>,
    /// The first column of the target.
    pub(super) target: usize,
}

impl RowHasher {
    pub(crate) fn new(design: &Design) -> Self {
        let (variables, targets) = (design.variables(), design.target_columns());
        let target = variables.iter().rposition(|variable| targets.contains(&&*variable.name));
        let keys = variables.iter().map(|variable| hash_of(&variable.name.to_lowercase()));
        Self { keys: keys.collect(), target: target.unwrap_or(0) }
    }

    pub(crate) fn hashes(&self, batch: &Batch) -> Vec<u64> {
        let mut hashes = vec![0; batch.rows()];
        for (values, &key) in batch.columns().iter().zip(&self.keys) {
            match values {
                Values::Numbers(numbers) => pulp::Arch::new().dispatch(|| {
                    for (hash, &number) in hashes.iter_mut().zip(numbers) {
                        // Adding zero makes −0 into 0.
                        let bits =
                            if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() };
                        accumulate(hash, bits, key);
                    }
                }),
                Values::Categories(categories) => {
                    let levels = categories.levels.iter().map(|name| hash_of(&name.to_lowercase()));
                    let levels: Vec<u64> = levels.collect();
                    for (hash, &code) in hashes.iter_mut().zip(&categories.codes) {
                        accumulate(
                            hash,
                            levels.get(code as usize).map_or(u64::MAX, |bits| *bits),
                            key,
                        );
                    }
                }
                Values::Texts(_) => {}
            }
        }
        for hash in &mut hashes {
            let (low, high) = hash.carrying_mul(BASE, 0);
            *hash = low ^ high;
        }
        hashes
    }
}

/// The accumulation step of XXH3, which vectorises down a column. A library's would need the rows transposed.
#[inline(always)]
fn accumulate(hash: &mut u64, bits: u64, key: u64) {
    let keyed = bits ^ key;
    *hash =
        hash.wrapping_add(bits.rotate_left(32)).wrapping_add((keyed & 0xffff_ffff) * (keyed >> 32));
}

/// A run of rows with hashes h₁ … hₙ. It does not depend on how they were batched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fingerprint {
    pub rows: u64,
    /// Σ hᵢ·Bⁿ⁻ⁱ modulo 2⁶⁴ (Karp and Rabin, 1987).
    pub ordered: u64,
    /// Σ hᵢ, which is the same in any order.
    pub unordered: u64,
    /// As `ordered`, of the last [`TAIL_ROWS`].
    pub tail: u64,
}

impl Fingerprint {
    pub(crate) fn of(hashes: &[u64]) -> Self {
        let horner =
            |base: u64| move |sum: u64, hash: &u64| sum.wrapping_mul(base).wrapping_add(*hash);
        // Eight terms at a time, so that the products do not wait on each other.
        let (runs, rest) = hashes.as_chunks::<8>();
        let runs = runs.iter().map(|run| run.iter().fold(0, horner(BASE)));
        let ordered = runs.fold(0, |sum, run| horner(BASE.wrapping_pow(8))(sum, &run));
        Self {
            rows: hashes.len() as u64,
            ordered: rest.iter().fold(ordered, horner(BASE)),
            unordered: hashes.iter().fold(0, horner(1)),
            tail: hashes[hashes.len().saturating_sub(TAIL_ROWS)..]
                .iter()
                .fold(0, horner(TAIL_BASE)),
        }
    }

    /// Returns the fingerprint of these rows and then those of `next`.
    #[must_use]
    pub(crate) fn then(self, next: Self) -> Self {
        let join = |first: u64, base, second| {
            first.wrapping_mul(power(base, next.rows)).wrapping_add(second)
        };
        Self {
            rows: self.rows.saturating_add(next.rows),
            ordered: join(self.ordered, BASE, next.ordered),
            unordered: self.unordered.wrapping_add(next.unordered),
            tail: join(self.tail, TAIL_BASE, next.tail),
        }
    }
}

fn power(base: u64, exponent: u64) -> u64 {
    let high = base.wrapping_pow(1 << 16).wrapping_pow(1 << 16);
    high.wrapping_pow((exponent >> 32) as u32).wrapping_mul(base.wrapping_pow(exponent as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fingerprint_is_the_same_wherever_the_rows_are_cut() {
        let hashes = Vec::from_iter((0..70).map(|row| hash_of(&row.to_string())));
        let whole = Fingerprint::of(&hashes);
        for (first, second) in (0..=70).map(|cut| hashes.split_at(cut)) {
            assert_eq!(Fingerprint::of(first).then(Fingerprint::of(second)), whole);
        }
        let swapped = Fingerprint::of(&[&hashes[9..20], &hashes[..9], &hashes[20..]].concat());
        assert_ne!(swapped.ordered, whole.ordered);
        assert_eq!((swapped.unordered, swapped.tail), (whole.unordered, whole.tail));
    }
}
