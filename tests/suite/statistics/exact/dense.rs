//! Small dense algebra on double-double numbers, and penalised least squares.

use blr::Matrix;
use qd::Quad;

use crate::statistics::answer::Answer;
use crate::statistics::sample::Sample;

pub(crate) fn wide(value: f64) -> Quad {
    Quad(value, 0.0)
}

pub(super) fn dot(left: &[Quad], right: &[Quad]) -> Quad {
    left.iter().zip(right).fold(wide(0.0), |sum, (&left, &right)| sum + left * right)
}

#[derive(Clone)]
pub(crate) struct Symmetric(pub Vec<Vec<Quad>>);

impl Symmetric {
    pub(crate) fn from_fn(size: usize, entry: impl Fn(usize, usize) -> Quad) -> Self {
        Self((0..size).map(|i| (0..size).map(|j| entry(i, j)).collect()).collect())
    }

    pub(crate) fn of(matrix: &Matrix) -> Self {
        Self::from_fn(matrix.rows(), |i, j| wide(matrix[(i, j)]))
    }

    /// Returns Σ weight · v·vᵀ for v = `[1 | features | target]`, or without the 1.
    pub(super) fn products(sample: &Sample, intercept: bool) -> Self {
        let mut sums = Self::from_fn(sample.width + 1 + usize::from(intercept), |_, _| wide(0.0));
        for (row, &target) in sample.targets.iter().enumerate() {
            let values = [with_one(&sample.features(row), intercept), vec![wide(target)]].concat();
            let weight = wide(sample.weight(row).precision) * wide(sample.weight(row).count);
            for (i, sums) in sums.0.iter_mut().enumerate() {
                let weighted = weight * values[i];
                (0..=i).for_each(|j| sums[j] += weighted * values[j]);
            }
        }
        Self::from_fn(sums.size(), |i, j| sums.0[i.max(j)][i.min(j)])
    }

    pub(super) fn size(&self) -> usize {
        self.0.len()
    }

    pub(super) fn times(&self, vector: &[Quad]) -> Vec<Quad> {
        self.0.iter().map(|row| dot(row, vector)).collect()
    }

    /// Returns VᵀAV, where `vectors` are the columns of V.
    pub(super) fn between(&self, vectors: &[Vec<Quad>]) -> Self {
        let images: Vec<_> = vectors.iter().map(|vector| self.times(vector)).collect();
        Self::from_fn(vectors.len(), |i, j| dot(&vectors[i], &images[j]))
    }

    /// Applies the sweep operator to the first `count` rows and returns ln det A, for their block A.
    /// `[A b; bᵀ c]` becomes `[−A⁻¹ A⁻¹b; bᵀA⁻¹ c − bᵀA⁻¹b]`.
    pub(super) fn sweep(&mut self, count: usize) -> f64 {
        let mut log_determinant = 0.0;
        for k in 0..count {
            let pivots = self.0[k].clone();
            let inverse = wide(1.0) / pivots[k];
            log_determinant += pivots[k].0.ln();
            for (i, row) in self.0.iter_mut().enumerate() {
                let multiple = if i == k { -inverse } else { row[k] * inverse };
                for (entry, &pivot) in row.iter_mut().zip(&pivots) {
                    *entry = if i == k { pivot * inverse } else { *entry - multiple * pivot };
                }
                row[k] = multiple;
            }
        }
        log_determinant
    }

    pub(super) fn inverse(mut self) -> Self {
        self.sweep(self.size());
        Self::from_fn(self.size(), |i, j| -self.0[i][j])
    }
}

pub(super) fn with_one(features: &[f64], intercept: bool) -> Vec<Quad> {
    intercept.then_some(1.0).iter().chain(features).map(|&value| wide(value)).collect()
}

/// A posterior, with the digits that its predictions need.
pub(crate) struct Exact {
    pub(super) mean: Vec<Quad>,
    /// S/σ².
    pub(super) unit_scale: Symmetric,
    pub noise_sd: f64,
    pub dof: f64,
    pub log_evidence: Option<f64>,
}

impl Exact {
    /// Solves normal equations whose last row is the target's. Returns the posterior with σ = 1, the
    /// sum of squares Q that is left, and the log determinant of the equations.
    pub(super) fn solve(mut equations: Symmetric) -> (Self, f64, f64) {
        let size = equations.size() - 1;
        let log_determinant = equations.sweep(size);
        let exact = Self {
            mean: equations.0[size][..size].to_vec(),
            unit_scale: Symmetric::from_fn(size, |i, j| -equations.0[i][j]),
            noise_sd: 1.0,
            dof: f64::INFINITY,
            log_evidence: None,
        };
        (exact, equations.0[size][size].0, log_determinant)
    }

    fn design(&self, features: &[f64]) -> Vec<Quad> {
        with_one(features, features.len() < self.mean.len())
    }

    /// Returns φᵀm.
    pub(crate) fn curve(&self, features: &[f64]) -> f64 {
        dot(&self.design(features), &self.mean).0
    }

    /// Returns φᵀSψ.
    pub(crate) fn joint(&self, left: &[f64], right: &[f64]) -> f64 {
        self.noise_sd.powi(2)
            * dot(&self.design(left), &self.unit_scale.times(&self.design(right))).0
    }
}

impl From<&Exact> for Answer {
    fn from(exact: &Exact) -> Self {
        let (size, variance) = (exact.mean.len(), exact.noise_sd.powi(2));
        Self {
            mean: exact.mean.iter().map(|mean| mean.0).collect(),
            scale: Matrix::from_fn(size, size, |i, j| variance * exact.unit_scale.0[i][j].0),
            noise_sd: exact.noise_sd,
            dof: exact.dof,
            log_evidence: exact.log_evidence,
        }
    }
}

/// The sums over the rows that their weights give.
pub(super) struct Totals {
    pub count: f64,
    pub mean_precision: f64,
    pub log_precisions: f64,
}

impl Totals {
    pub(super) fn of(sample: &Sample) -> Self {
        let sum = |of: fn(f64) -> f64| {
            let weights = (0..sample.len()).map(|row| sample.weight(row));
            weights.map(|weight| weight.count * of(weight.precision)).sum::<f64>()
        };
        let count = sum(|_| 1.0);
        Self { count, mean_precision: sum(|weight| weight) / count, log_precisions: sum(f64::ln) }
    }
}
