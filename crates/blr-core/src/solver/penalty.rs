//! A Gaussian prior as pseudo-observations (Theil and Goldberger's mixed estimation, 1961).

use crate::linalg::{Factor, Matrix, vector};

/// One pseudo-observation of weight 1: `values` on the coordinates from `start` on, and zero on the others.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PenaltyRow {
    pub start: usize,
    pub values: Vec<f64>,
    pub target: f64,
}

impl PenaltyRow {
    /// Returns the row that holds the product of `values` with the coordinates near its product with `mean`.
    pub(crate) fn about(mean: &[f64], start: usize, values: Vec<f64>) -> Self {
        Self { target: vector::dot(&values, mean.get(start..).unwrap_or_default()), start, values }
    }

    /// Returns the target less the row's fitted value.
    pub(crate) fn residual(&self, weights: &[f64]) -> f64 {
        self.target - vector::dot(&self.values, &weights[self.start..])
    }
}

/// The rows P of a prior whose precision is PᵀP/σ².
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Penalty {
    pub rows: Vec<PenaltyRow>,
    /// The root of what a prior on the noise adds to the sum of squares.
    pub noise: f64,
}

impl Penalty {
    pub(crate) fn scale(&mut self, scale: f64) {
        for row in &mut self.rows {
            vector::scale(&mut row.values, scale);
            row.target *= scale;
        }
    }

    /// Returns ½ ln det PᵀP, if each row ends on a coordinate of its own.
    pub(super) fn half_log_determinant(&self) -> f64 {
        self.rows.iter().filter_map(|row| row.values.last()).map(|pivot| pivot.abs().ln()).sum()
    }

    /// Returns P, on `size` coordinates.
    pub(crate) fn matrix(&self, size: usize) -> Matrix {
        let mut matrix = Matrix::zeros(self.rows.len(), size);
        for (index, row) in self.rows.iter().enumerate() {
            (row.start..).zip(&row.values).for_each(|(j, value)| matrix[(index, j)] = *value);
        }
        matrix
    }

    /// Writes one of the rows and its target, times `scale`, over zeros. The one past the last is the noise's.
    pub(super) fn write_row(&self, index: usize, scale: f64, out: &mut [f64]) {
        let row = self.rows.get(index);
        row.iter().for_each(|row| vector::add_scaled(&mut out[row.start..], scale, &row.values));
        out[out.len() - 1] = scale * row.map_or(self.noise, |row| row.target);
    }

    /// Adds the rows to `factor`. Rotations keep each row's digits however small it is beside the data,
    /// so even a vanishing penalty makes twin columns share their effect equally.
    pub(super) fn add_to(&self, factor: &mut Factor) {
        factor.add_rows(self.rows.len() + 1, |index, row| self.write_row(index, 1.0, row));
    }

    pub(super) fn is_sound(&self, size: usize) -> bool {
        self.rows.iter().all(|row| row.start <= size && row.values.len() <= size - row.start)
    }
}
