//! A ridge regression reduced so far that each shrinkage costs O(d).

use crate::linalg::vector::{self, vectorized};
use crate::linalg::{Algebra, Factor, Matrix, bidiagonalize};

/// The rows `[y | Z]` that reach the span of Z, scaled so that ‖y‖ = 1 (with the residual) and Z's columns
/// have a mean squared length of 1.
pub(super) struct Ridge {
    pub rows: Matrix,
    /// The squared length of the rest of y.
    pub residual: f64,
    pub target_unit: f64,
    pub column_unit: f64,
}

impl Ridge {
    /// Returns the rows of the deflated factor of `[Z | y]` that have a pivot, with y moved to the front.
    pub(super) fn rows_of(factor: &Factor) -> Matrix {
        let columns = factor.size() - 1;
        let rows: Vec<&[f64]> =
            (0..columns).filter(|&j| factor.pivot(j) > 0.0).map(|j| factor.row(j)).collect();
        Matrix::from_fn(rows.len(), columns + 1, |i, j| {
            rows[i][j.checked_sub(1).unwrap_or(columns)]
        })
    }

    pub(super) fn new(mut rows: Matrix, residual_norm: f64) -> Self {
        let (height, columns) = (rows.rows(), rows.columns() - 1);
        let (target, rest) = rows.view_mut().into_values().split_at_mut(height);
        let positive = |unit: f64| if unit > 0.0 { unit } else { 1.0 };
        let target_unit =
            positive(vector::hypot(vector::dot(target, target).sqrt(), residual_norm));
        let column_unit = positive((vector::dot(rest, rest) / columns as f64).sqrt());
        vector::scale(target, 1.0 / target_unit);
        vector::scale(rest, 1.0 / column_unit);
        Self { rows, residual: (residual_norm / target_unit).powi(2), target_unit, column_unit }
    }
}

/// The problem min ‖y − Zw‖² + λ‖w‖² after orthogonal changes of basis that make y a multiple of the
/// first unit vector and Z lower bidiagonal (Paige and Saunders's form). That is a third of the work of a
/// singular value decomposition, and serves as well.
pub(super) struct Spectrum {
    /// ‖y‖² within the span of Z.
    reachable: f64,
    /// The squares of each column's diagonal entry, and of the one below it.
    steps: Vec<[f64; 2]>,
}

/// The ridge problem at one shrinkage λ, with eᵢ the squared singular values of Z.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    /// Σ ln(1 + eᵢ/λ).
    pub log_determinant: f64,
    /// Q(λ), less the residual that no w can reach.
    pub excess: f64,
    /// γ = Σ eᵢ/(eᵢ + λ).
    pub determined: f64,
    /// λ‖w‖², which is dQ/d ln λ.
    pub penalty: f64,
}

impl Spectrum {
    pub(super) fn new(algebra: &dyn Algebra, ridge: &Ridge) -> Self {
        let (rows, rank, columns) = (&ridge.rows, ridge.rows.rows(), ridge.rows.columns() - 1);
        // With far fewer rows than columns, only the triangular factor of Zᵀ matters.
        let narrowed = (2 * rank < columns && rank > 0).then(|| {
            let mut transposed = rows.view().part(0..rank, 1..columns + 1).transpose().to_matrix();
            Factor::householder(algebra, transposed.view_mut())
        });
        let size = 1 + narrowed.as_ref().map_or(columns, Factor::size);
        let mut square = Matrix::zeros(size, size);
        for j in 0..size {
            let column = narrowed
                .as_ref()
                .filter(|_| j > 0)
                .map_or_else(|| rows.column(j), |narrowed| narrowed.row(j - 1));
            square.column_mut(j)[..rank].copy_from_slice(column);
        }
        if rank > 0 {
            bidiagonalize(algebra, &mut square);
        }
        let steps = (0..rank)
            .map(|j| [square[(j, j + 1)].powi(2), square[(j + 1, j + 1)].powi(2)])
            .collect();
        Self { reachable: square[(0, 0)].powi(2), steps }
    }

    /// Returns the log determinant and the excess at several shrinkages; the other fields are zero.
    pub(super) fn values<const N: usize>(&self, shrinkages: [f64; N]) -> [Point; N] {
        vectorized(
            #[inline(always)]
            || self.recur::<N, false>(shrinkages),
        )
    }

    /// Returns the whole of each point.
    pub(super) fn points<const N: usize>(&self, shrinkages: [f64; N]) -> [Point; N] {
        vectorized(
            #[inline(always)]
            || self.recur::<N, true>(shrinkages),
        )
    }

    /// Runs the rotations of damped LSQR on squares, where every term is positive and nothing cancels.
    /// `passed` is the share of the next diagonal entry that a column leaves, and `left` is what is left of
    /// ‖y‖². The `_rate`s are derivatives of logarithms with respect to ln λ.
    #[inline(always)]
    fn recur<const N: usize, const RATES: bool>(&self, shrinkages: [f64; N]) -> [Point; N] {
        let (mut passed, mut left, mut determinant) = ([1.0; N], [self.reachable; N], [1.0; N]);
        let (mut passed_rate, mut left_rate) = ([0.0; N], [0.0; N]);
        let (mut logs, mut excess, mut determined, mut penalty) =
            ([0.0; N], [0.0; N], [0.0; N], [0.0; N]);
        let inverses = shrinkages.map(|shrinkage| 1.0 / shrinkage);
        for &[diagonal, below] in &self.steps {
            for at in 0..N {
                let own = diagonal * passed[at];
                let damped = own + shrinkages[at];
                let pivot = damped + below;
                let (per_damped, per_pivot) = (1.0 / damped, 1.0 / pivot);
                let lost = left[at] * shrinkages[at] * per_damped;
                if RATES {
                    let (rate, growth) = (passed_rate[at], own * passed_rate[at] + shrinkages[at]);
                    determined[at] += (own * (1.0 - rate) + below) * per_pivot;
                    penalty[at] += lost * (left_rate[at] + own * (1.0 - rate) * per_damped);
                    left_rate[at] += rate - growth * (per_damped + per_pivot);
                    passed_rate[at] = growth * per_damped * below * per_pivot;
                }
                excess[at] += lost;
                left[at] *= own * per_damped * below * per_pivot;
                left[at] = if left[at] < 1e-200 { 0.0 } else { left[at] };
                passed[at] = damped * per_pivot;
                determinant[at] *= pivot * inverses[at];
            }
            if determinant.iter().fold(false, |any, &product| any | (product > 1e150)) {
                (0..N).for_each(|at| logs[at] += std::mem::replace(&mut determinant[at], 1.0).ln());
            }
        }
        std::array::from_fn(|at| Point {
            log_determinant: logs[at] + determinant[at].ln(),
            excess: excess[at] + left[at],
            determined: determined[at],
            penalty: penalty[at] + left[at] * left_rate[at],
        })
    }
}
