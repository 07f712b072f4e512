//! The answer to one penalised least-squares problem, in square-root form.

use super::frame::{Axis, Frame};
use super::penalty::{Penalty, PenaltyRow};
use crate::linalg::{Algebra, Factor, MatMut, MatRef, Matrix, Stepwise, Triangle};

/// How σ, the noise of a row of weight 1, is had.
#[derive(Clone, Copy, Debug, PartialEq)]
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

/// The minimum of Q(w) = ‖y − Φw‖² + ‖t − Pw‖², and its curvature A = ΦᵀΦ + PᵀP = RᵀR. The posterior has
/// that minimum for its mean and σ²A⁻¹ for its scale matrix.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Solution {
    pub frame: Frame,
    /// Of the rows `[coordinates | target]` and the penalty together.
    pub(super) factor: Factor,
    pub penalty: Penalty,
    pub noise: Noise,
    /// The number of last penalty rows whose coordinates were zero in every row, and have only that prior.
    pub open: usize,
    /// The precision weight of a new row that is given none.
    pub mean_weight: f64,
}

impl Solution {
    /// Returns the mean, in the frame's coordinates.
    pub(crate) fn mean(&self) -> Vec<f64> {
        self.factor.regress(self.frame.size(), self.frame.size())
    }

    /// Returns √Q at the mean.
    #[inline]
    pub(crate) fn root_misfit(&self) -> f64 {
        self.factor.last_pivot()
    }

    /// Returns ½ ln(det A / det PᵀP), without the first `flat` coordinates, which have no prior.
    pub(crate) fn half_log_determinant(&self, flat: usize) -> f64 {
        let of_curvature: f64 = (flat..self.frame.size()).map(|j| self.factor.pivot(j).ln()).sum();
        of_curvature - self.penalty.half_log_determinant()
    }

    /// Returns the residual sum of squares at `mean`, which is Q less the penalty, over `unit²`.
    pub(crate) fn residual_squares(&self, mean: &[f64], unit: f64) -> f64 {
        let penalties =
            self.penalty.rows.iter().map(|row| row.residual(mean)).chain([self.penalty.noise]);
        penalties
            .fold((self.root_misfit() / unit).powi(2), |rest, root| rest - (root / unit).powi(2))
            .max(0.0)
    }

    fn root(&self) -> MatRef<'_> {
        self.factor.view().part(0..self.frame.size(), 0..self.frame.size())
    }

    /// Turns each row of coordinates φ into R⁻ᵀφ, whose squared length is the variance of φᵀw over σ².
    pub(crate) fn whiten(&self, algebra: &dyn Algebra, rows: MatMut<'_>) {
        Stepwise(algebra).solve_right(rows, self.root(), Triangle::Upper);
    }

    /// As [`Solution::whiten`], on all threads, for many rows that may start with zeros.
    pub(crate) fn whitened(&self, algebra: &dyn Algebra, mut rows: Matrix) -> Matrix {
        self.factor.whiten_sparse(algebra, &mut rows);
        rows
    }

    /// Returns R⁻¹.
    pub(crate) fn inverse_root(&self, algebra: &dyn Algebra) -> Matrix {
        self.whitened(algebra, Matrix::identity(self.frame.size()))
    }

    /// Turns each row ξ into R⁻¹ξ. Standard normal rows become draws of (w − mean)/σ, and whitened ones A⁻¹φ.
    pub(crate) fn colour(&self, algebra: &dyn Algebra, rows: MatMut<'_>) {
        Stepwise(algebra).solve_right(rows, self.root().transpose(), Triangle::Lower);
    }

    /// Returns each penalty row's leverage: the share of its fitted value that it, and not the data, determines.
    pub(crate) fn prior_leverages(&self, algebra: &dyn Algebra) -> Vec<f64> {
        self.whitened(algebra, self.penalty.matrix(self.frame.size())).row_squares()
    }

    /// Returns each coordinate's effective degrees of freedom: 1, less the leverage of any penalty row that ends there.
    pub(crate) fn edfs(&self, algebra: &dyn Algebra) -> Vec<f64> {
        let mut edfs = vec![1.0; self.frame.size()];
        for (row, leverage) in self.penalty.rows.iter().zip(self.prior_leverages(algebra)) {
            edfs[row.start + row.values.len() - 1] -= leverage.min(1.0);
        }
        edfs
    }

    /// Returns their sum, which is that of the data's leverages.
    pub(crate) fn edf(&self, algebra: &dyn Algebra) -> f64 {
        self.edfs(algebra).iter().sum()
    }

    /// Returns σ and its degrees of freedom.
    #[inline]
    pub(crate) fn unit_noise(&self) -> (f64, f64) {
        match self.noise {
            Noise::Known { sd } => (sd, f64::INFINITY),
            Noise::Learned { divisor, dof } => (self.root_misfit() / divisor.sqrt(), dof),
        }
    }

    /// Returns the solution with σ² = Q/`divisor` on `dof` degrees of freedom, unless the noise is known.
    pub(crate) fn with_dof(mut self, divisor: f64, dof: f64) -> Self {
        if let Noise::Learned { .. } = self.noise {
            self.noise = Noise::Learned { divisor, dof };
        }
        self
    }

    /// Adds coordinates that are zero in every row, each with the prior N(0, sd²).
    pub(crate) fn open(&mut self, axes: Vec<(Axis, f64)>) {
        if !axes.is_empty() {
            let (open, more) =
                (axes.len(), axes.into_iter().map(|(axis, sd)| (axis, 0.0, sd)).collect());
            *self = Self { open, ..self.extended(&self.frame, more, self.penalty.rows.len()) };
        }
    }

    /// Returns the solution on `features` columns, among which the old ones are at `places`. Each of the others was
    /// zero in every row, and has the prior N(mean, sd²).
    pub(crate) fn grown(
        &self,
        features: usize,
        places: &[usize],
        new: &[(usize, f64, f64)],
    ) -> Self {
        let more =
            new.iter().map(|&(feature, mean, sd)| (vec![(feature, 1.0)], mean, sd)).collect();
        self.extended(
            &self.frame.moved(features, places),
            more,
            self.penalty.rows.len() - self.open,
        )
    }

    /// Adds coordinates with their prior means and sds to `frame`. Their penalty rows go in at `row`.
    fn extended(&self, frame: &Frame, more: Vec<(Axis, f64, f64)>, row: usize) -> Self {
        let (old, new, noise) = (frame.size(), frame.size() + more.len(), self.unit_noise().0);
        let mut factor = self.factor.spread(new + 1, &Vec::from_iter((0..old).chain([new])));
        let prior = |(start, (_, mean, sd)): (usize, &(Axis, f64, f64))| {
            let root = noise / sd;
            (factor.row_mut(start)[start], factor.row_mut(start)[new]) = (root, root * mean);
            PenaltyRow { start, values: vec![root], target: root * mean }
        };
        let mut penalty = self.penalty.clone();
        penalty.rows.splice(row..row, (old..).zip(&more).map(prior));
        Self {
            frame: frame.extended(more.into_iter().map(|more| more.0)),
            factor,
            penalty,
            ..*self
        }
    }

    /// Tells whether the rows taken in since then have also left those coordinates to their prior.
    #[inline]
    pub(crate) fn is_still_open(&self) -> bool {
        let mut rows = self.penalty.rows.iter().rev().take(self.open);
        rows.all(|row| row.values.iter().all(|root| self.factor.pivot(row.start) <= 1.001 * root))
    }

    pub(crate) fn is_sound(&self, features: usize) -> bool {
        let positive = |value: f64| value > 0.0 && value.is_finite();
        self.frame.is_sound(features)
            && self.factor.size() == self.frame.size() + 1
            && self.factor.is_finite()
            && (0..self.frame.size()).all(|j| positive(1.0 / self.factor.pivot(j)))
            && self.penalty.is_sound(self.frame.size())
            && self.open <= self.penalty.rows.len()
            && positive(self.mean_weight)
            && matches!(self.unit_noise(), (sd, dof) if positive(sd) && dof > 0.0)
    }
}

/// One row at a time, in O(p²). A row's prediction is its mean, and φᵀA⁻¹φ.
impl Solution {
    /// Predicts a row, with working space of its own.
    pub(crate) fn predict_shared(&self, features: &[f64]) -> (f64, f64) {
        let write = |row: &mut [f64]| self.frame.write_row(features, 1.0, row);
        let (spread, rise) = self.factor.predict_row_shared(write);
        (self.frame.target_origin() + rise, spread)
    }

    /// Predicts a row without allocating.
    #[inline]
    pub(crate) fn predict(&mut self, features: &[f64]) -> (f64, f64) {
        let (spread, rise) =
            self.factor.predict_row(|row| self.frame.write_row(features, 1.0, row));
        (self.frame.target_origin() + rise, spread)
    }

    /// Fades all rows, the penalty's too, by `root_keep²` and takes in another. Returns the prediction that it
    /// would have had, which falls out of the same pass over the factor, and is NaN if the row is wild.
    #[inline]
    pub(crate) fn add(
        &mut self,
        features: &[f64],
        target: f64,
        weight: f64,
        root_keep: f64,
    ) -> (f64, f64) {
        let root = weight.sqrt();
        let write = |row: &mut [f64]| self.frame.write_observation(features, target, root, row);
        let rotated = self.factor.add_row(root_keep, write);
        (self.frame.target_origin() + rotated.fitted / root, rotated.squares / weight)
    }

    /// Takes out a row, and returns one less its leverage. Unless that is positive, the solution is spoiled.
    pub(crate) fn remove(&mut self, features: &[f64], target: f64, weight: f64) -> f64 {
        self.factor
            .remove_row(|row| self.frame.write_observation(features, target, weight.sqrt(), row))
    }

    /// Adds `share` of the penalty again, without allocating.
    pub(crate) fn add_penalty(&mut self, share: f64) {
        for index in 0..=self.penalty.rows.len() {
            self.factor.add_row(1.0, |row| self.penalty.write_row(index, share.sqrt(), row));
        }
    }
}
