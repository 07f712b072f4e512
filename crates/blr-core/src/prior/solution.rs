//! What every prior arrives at: one penalised least-squares problem, in triangular form.

use super::Frame;
use crate::linalg::{Factor, Matrix, vector};

/// The part that a coefficient plays in a fit. All but [`Status::Fitted`] are exactly zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It was estimated.
    Fitted,
    /// Its term does not vary, or not apart from the lower-order terms that it contains.
    LeftOut,
    /// The `flat` prior measures the other columns of its term against it, as for a first category.
    Reference,
    /// The `ard` prior found that it does not earn its place.
    Pruned,
}

/// What a prior took from the rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tuning {
    /// Nothing.
    Fixed,
    /// One shrinkage for all columns: under `auto`, and under `ard` when the data single out no columns.
    Shrinkage {
        /// λ: the standardised slopes are N(0, σ²/λ).
        shrinkage: f64,
        /// γ: how many slopes the rows, and not the prior, determine.
        determined: f64,
    },
    /// The columns that `ard` keeps.
    Relevance {
        /// How many they are.
        kept: usize,
    },
    /// The precisions of a `gaussian` prior, one or both of which maximise the evidence.
    Precisions {
        /// α, where S₀ = I/α. It is infinite if the rows give no reason to leave the prior mean.
        prior_precision: Option<f64>,
        /// β.
        noise_precision: f64,
    },
}

/// How σ, the noise of a row of weight 1, is had.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub(crate) enum Noise {
    Known {
        sd: f64,
    },
    /// σ² = Q/`divisor`, where Q is the penalised sum of squares.
    Learned {
        divisor: f64,
        dof: f64,
    },
}

impl Noise {
    pub(super) fn new(precision: Option<f64>, divisor: f64, dof: f64) -> Self {
        precision.map_or(Self::Learned { divisor, dof }, |precision| Self::Known {
            sd: 1.0 / precision.sqrt(),
        })
    }
}

/// A triangular or diagonal square root of a prior precision, in units of the noise precision.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub(crate) enum Root {
    Diagonal(Vec<f64>),
    /// Upper triangular; each of its columns is one row of the root.
    Transposed(Matrix),
}

/// The prior as extra rows `root · [I | mean]`, and one more that holds only `noise` as its target.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Penalty {
    pub root: Root,
    pub mean: Vec<f64>,
    pub noise: f64,
}

impl Penalty {
    pub(super) fn diagonal(roots: Vec<f64>) -> Self {
        Self { mean: vec![0.0; roots.len()], root: Root::Diagonal(roots), noise: 0.0 }
    }

    /// Returns the root's diagonal entry for one coordinate.
    pub(crate) fn pivot(&self, index: usize) -> f64 {
        match &self.root {
            Root::Diagonal(roots) => roots[index],
            Root::Transposed(root) => root[(index, index)],
        }
    }

    pub(super) fn scale(&mut self, scale: f64) {
        match &mut self.root {
            Root::Diagonal(roots) => vector::scale(roots, scale),
            Root::Transposed(root) => vector::scale(root.view_mut().into_values(), scale),
        }
    }

    /// Writes one of the rows, times `scale`, over zeros.
    pub(crate) fn write_row(&self, index: usize, scale: f64, row: &mut [f64]) {
        let size = self.mean.len();
        match &self.root {
            _ if index == size => row[size] = scale * self.noise,
            Root::Diagonal(roots) => {
                row[index] = scale * roots[index];
                row[size] = row[index] * self.mean[index];
            }
            Root::Transposed(root) => {
                vector::add_scaled(row, scale, root.column(index));
                row[size] = vector::dot(row, &self.mean);
            }
        }
    }

    /// Adds the rows to `factor`. Rotations keep each row's digits however small it is beside the data,
    /// so even a vanishing penalty makes twin columns share their effect equally.
    pub(super) fn add_to(&self, factor: &mut Factor) {
        factor.add_rows(factor.size(), |index, row| self.write_row(index, 1.0, row));
    }

    fn is_sound(&self, size: usize) -> bool {
        self.mean.len() == size
            && match &self.root {
                Root::Diagonal(roots) => roots.len() == size,
                Root::Transposed(root) => root.rows() == size && root.columns() == size,
            }
    }
}

/// A posterior in square-root form. With R the factor's leading block and c its last column, the mean is
/// R⁻¹c, the scale matrix is σ²(RᵀR)⁻¹, and the last pivot is √Q.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Solution {
    pub frame: Frame,
    /// Of the rows `[coordinates | target]` and the penalty together.
    pub factor: Factor,
    pub penalty: Penalty,
    pub noise: Noise,
    /// The precision weight of a new row that is given none.
    pub mean_weight: f64,
}

impl Solution {
    /// Returns σ and its degrees of freedom.
    #[inline]
    pub(crate) fn unit_noise(&self) -> (f64, f64) {
        match self.noise {
            Noise::Known { sd } => (sd, f64::INFINITY),
            Noise::Learned { divisor, dof } => (self.factor.last_pivot() / divisor.sqrt(), dof),
        }
    }

    /// Returns ½ ln det(I + Λ⁻¹·ΦᵀΦ) over the coordinates from `first` on, where Λ is the penalty's precision.
    pub(super) fn half_log_determinant(&self, first: usize) -> f64 {
        (first..self.frame.size())
            .map(|j| (self.factor.pivot(j) / self.penalty.pivot(j)).ln())
            .sum()
    }

    pub(crate) fn is_sound(&self, features: usize) -> bool {
        let positive = |value: f64| value > 0.0 && value.is_finite();
        self.frame.is_sound(features)
            && self.factor.size() == self.frame.size() + 1
            && self.factor.is_finite()
            && (0..self.frame.size()).all(|j| positive(1.0 / self.factor.pivot(j)))
            && self.penalty.is_sound(self.frame.size())
            && positive(self.mean_weight)
            && matches!(self.unit_noise(), (sd, dof) if positive(sd) && dof > 0.0)
    }
}

/// A solution, with what is reported about it.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub solution: Solution,
    pub log_evidence: Option<f64>,
    pub tuning: Tuning,
    /// What a feature is if it has no coordinate.
    pub absent: Vec<Status>,
    /// The precision weight of the row whose noise is reported: the mean one where only the weights'
    /// ratios matter, and otherwise 1.
    pub reported_weight: f64,
}
