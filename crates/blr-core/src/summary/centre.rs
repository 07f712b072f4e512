//! The weighted mean of the rows, to twice the precision of an `f64`.

use crate::input::Combination;

/// Each column's mean is `origin + offset`, where the offset is below the origin's last digit. Taking the
/// origin from a value is then exact or nearly so, and a constant column gives exactly zero.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Centre {
    /// The total weight of the rows.
    pub weight: f64,
    pub origin: Vec<f64>,
    pub offset: Vec<f64>,
}

/// Returns the rounded sum and its rounding error.
#[inline(always)]
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

impl Centre {
    pub(super) fn empty(columns: usize) -> Self {
        Self { weight: 0.0, origin: vec![0.0; columns], offset: vec![0.0; columns] }
    }

    pub(super) fn new(weight: f64, origin: &[f64], offset: impl Iterator<Item = f64>) -> Self {
        let (origin, offset) =
            origin.iter().zip(offset).map(|(&origin, offset)| two_sum(origin, offset)).unzip();
        Self { weight, origin, offset }
    }

    pub(crate) fn mean(&self, column: usize) -> f64 {
        self.origin[column] + self.offset[column]
    }

    /// Takes in one row, which `row` holds on entry. On return it holds what that adds to the centred rows.
    #[inline(always)]
    pub(super) fn add_row(&mut self, weight: f64, row: &mut [f64]) {
        self.join(weight, row, std::iter::repeat(0.0));
    }

    /// Takes in other rows, and writes to `gap` the one row that their mean adds to the centred rows.
    pub(super) fn merge(&mut self, other: &Self, gap: &mut [f64]) {
        gap.copy_from_slice(&other.origin);
        self.join(other.weight, gap, other.offset.iter().copied());
    }

    /// The gap is √(W₁W₂/(W₁+W₂))·(mean₂ − mean₁). The mean moves from the heavier side, whose digits it keeps.
    #[inline(always)]
    fn join(&mut self, weight: f64, origins: &mut [f64], offsets: impl Iterator<Item = f64>) {
        let total = self.weight + weight;
        let (share, from_other) = (self.weight.min(weight) / total, weight > self.weight);
        let root = (self.weight.max(weight) * share).sqrt();
        let own = self.origin.iter_mut().zip(&mut self.offset);
        for ((origin, offset), (other_origin, other_offset)) in
            own.zip(origins.iter_mut().zip(offsets))
        {
            let gap = (*other_origin - *origin) + (other_offset - *offset);
            (*origin, *offset) = if from_other {
                two_sum(*other_origin, other_offset - share * gap)
            } else {
                two_sum(*origin, *offset + share * gap)
            };
            *other_origin = root * gap;
        }
        self.weight = total;
    }

    /// Returns the centre of new columns.
    pub(super) fn combine(&self, columns: &[Combination]) -> Self {
        let origin: Vec<f64> =
            columns.iter().map(|column| column.constant + column.of(&self.origin)).collect();
        Self::new(self.weight, &origin, columns.iter().map(|column| column.of(&self.offset)))
    }
}
