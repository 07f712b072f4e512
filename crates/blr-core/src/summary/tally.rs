//! How many rows there are, in each of the senses that the priors need.

use std::f64::consts::LN_2;

use crate::input::{Weights, blocks};
use crate::linalg::vector::{self, vectorized};

/// Sums are taken by blocks of this many rows, which keeps their rounding errors small. A product of as many
/// numbers between 1 and 2 is finite.
const BLOCK: usize = 1000;

static ONES: [f64; BLOCK] = [1.0; BLOCK];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    /// The rows that were given with a positive weight.
    pub rows: u64,
    /// n: the sum of their counts, after fading.
    pub count: f64,
    /// Σ count · ln(precision weight).
    pub log_weight: f64,
}

impl Tally {
    /// Returns the tally of `rows` rows, and their total weight.
    pub(super) fn of(rows: usize, weights: Weights<'_>) -> (Self, f64) {
        if weights.is_none() {
            return (Self { rows: rows as u64, count: rows as f64, log_weight: 0.0 }, rows as f64);
        }
        let (mut tally, mut total) = (Self::default(), 0.0);
        for block in blocks(0..rows, BLOCK) {
            let [precisions, counts] = [weights.precisions, weights.counts]
                .map(|all| all.map_or(&ONES[..block.len()], |all| &all[block.clone()]));
            let (ordinary, weight) = vectorized(
                #[inline(always)]
                || {
                    let ordinary =
                        precisions.iter().zip(counts).fold(true, |all, (&precision, &count)| {
                            all & (precision >= f64::MIN_POSITIVE) & (count == 1.0)
                        });
                    (ordinary, vector::dot(precisions, counts))
                },
            );
            total += weight;
            tally.add(if ordinary {
                Self::of_single_rows(precisions)
            } else {
                Self::of_any_rows(precisions, counts)
            });
        }
        (tally, total)
    }

    /// Takes one logarithm for all the rows, by adding their exponents and multiplying their significands.
    fn of_single_rows(precisions: &[f64]) -> Self {
        const FRACTION: u64 = (1 << 52) - 1;
        let significand =
            |value: f64| f64::from_bits(value.to_bits() & FRACTION | 1.0_f64.to_bits());
        let ((lines, rest), mut products) = (precisions.as_chunks::<8>(), [1.0; 8]);
        lines
            .iter()
            .for_each(|line| (0..8).for_each(|lane| products[lane] *= significand(line[lane])));
        let product: f64 = rest.iter().copied().map(significand).chain(products).product();
        let doublings: i64 =
            precisions.iter().map(|value| (value.to_bits() >> 52).cast_signed() - 1023).sum();
        Self {
            rows: precisions.len() as u64,
            count: precisions.len() as f64,
            log_weight: product.ln() + LN_2 * doublings as f64,
        }
    }

    fn of_any_rows(precisions: &[f64], counts: &[f64]) -> Self {
        let mut tally = Self::default();
        for (&precision, &count) in
            precisions.iter().zip(counts).filter(|(precision, count)| *precision * *count > 0.0)
        {
            tally.add(Self::of_row(precision, count));
        }
        tally
    }

    #[inline]
    pub(super) fn of_row(precision: f64, count: f64) -> Self {
        Self {
            rows: 1,
            count,
            log_weight: if precision == 1.0 { 0.0 } else { count * precision.ln() },
        }
    }

    #[inline]
    pub(super) fn add(&mut self, other: Self) {
        self.rows = self.rows.saturating_add(other.rows);
        self.count += other.count;
        self.log_weight += other.log_weight;
    }
}
