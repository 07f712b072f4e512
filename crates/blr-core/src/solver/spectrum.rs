//! A ridge regression reduced so far that each shrinkage costs O(d).

use crate::linalg::vector::{self, vectorized};
use crate::linalg::{Algebra, Factor, Matrix, bidiagonalize};

/// The rows `[y | Z]` that reach the span of Z, scaled so that ‖y‖ = 1 (with the residual) and Z's columns
/// have a mean squared length of 1.
pub(crate) struct Ridge {
    pub rows: Matrix,
    /// The squared length of the rest of y.
    pub residual: f64,
    pub target_unit: f64,
    pub column_unit: f64,
}

impl Ridge {
    /// Returns the rows of the deflated factor of `[Z | y]` that have a pivot, with y moved to the front.
    pub(crate) fn rows_of(factor: &Factor) -> Matrix {
        let columns = factor.size() - 1;
        let rows: Vec<&[f64]> =
            (0..columns).filter(|&j| factor.pivot(j) > 0.0).map(|j| factor.row(j)).collect();
        Matrix::from_fn(rows.len(), columns + 1, |i, j| {
            rows[i][j.checked_sub(1).unwrap_or(columns)]
        })
    }

    pub(crate) fn new(mut rows: Matrix, residual_norm: f64) -> Self {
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
/// first unit vector and Z lower bidiagonal (Golub and Kahan, 1965). That is a third of the work of a
/// singular value decomposition, and serves as well.
pub(crate) struct Spectrum {
    /// ‖y‖² within the span of Z.
    reachable: f64,
    /// αᵢ² and βᵢ₊₁²: the squares of each column's diagonal entry, and of the one below it.
    steps: Vec<[f64; 2]>,
}

/// The ridge problem at one shrinkage λ, with eᵢ the squared singular values of Z.
#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    /// Σ ln(1 + eᵢ/λ).
    pub log_determinant: f64,
    /// Q(λ), less the residual that no w can reach.
    pub excess: f64,
    /// γ = Σ eᵢ/(eᵢ + λ): the effective degrees of freedom.
    pub edf: f64,
    /// λ‖w‖², which is dQ/d ln λ.
    pub penalty: f64,
}

impl Spectrum {
    pub(crate) fn new(algebra: &dyn Algebra, ridge: &Ridge) -> Self {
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
    pub(crate) fn values<const N: usize>(&self, shrinkages: [f64; N]) -> [Point; N] {
        vectorized(
            #[inline(always)]
            || self.recur::<N, false>(shrinkages),
        )
    }

    /// Returns the whole of each point.
    pub(crate) fn points<const N: usize>(&self, shrinkages: [f64; N]) -> [Point; N] {
        vectorized(
            #[inline(always)]
            || self.recur::<N, true>(shrinkages),
        )
    }

    /// Runs the two rotations a column of damped LSQR (Paige and Saunders, 1982, algorithm 583). Every name
    /// stands for the square of its symbol, so that each term is positive and nothing cancels:
    ///
    /// ```text
    /// ρ̄ᵢ² = cᵢ₋₁²·αᵢ²        ρ̂ᵢ² = ρ̄ᵢ² + λ        ρᵢ² = ρ̂ᵢ² + βᵢ₊₁²        cᵢ² = ρ̂ᵢ²/ρᵢ²
    /// ψᵢ² = φ̄ᵢ²·λ/ρ̂ᵢ²        φ̄ᵢ₊₁² = φ̄ᵢ²·(ρ̄ᵢ²/ρ̂ᵢ²)·(βᵢ₊₁²/ρᵢ²)
    /// ```
    ///
    /// Then Q = Σψᵢ² + φ̄² and det(I + ZᵀZ/λ) = Π ρᵢ²/λ. A `d_log_` is the derivative of a logarithm in ln λ.
    #[inline(always)]
    fn recur<const N: usize, const DERIVATIVES: bool>(&self, lambda: [f64; N]) -> [Point; N] {
        /// A smaller φ̄² is set to zero, since it would soon be subnormal and slow.
        const NEGLIGIBLE: f64 = 1e-200;
        /// A larger product is moved into its logarithm, since it could overflow in the next step.
        const LARGEST_PRODUCT: f64 = 1e150;
        let (mut cosine, mut phi_bar, mut determinant) = ([1.0; N], [self.reachable; N], [1.0; N]);
        let (mut d_log_cosine, mut d_log_phi_bar) = ([0.0; N], [0.0; N]);
        let (mut logs, mut excess, mut edf, mut penalty) = ([0.0; N], [0.0; N], [0.0; N], [0.0; N]);
        let per_lambda = lambda.map(|lambda| 1.0 / lambda);
        for &[alpha, beta] in &self.steps {
            for at in 0..N {
                let rho_bar = alpha * cosine[at];
                let rho_hat = rho_bar + lambda[at];
                let rho = rho_hat + beta;
                let (per_rho_hat, per_rho) = (1.0 / rho_hat, 1.0 / rho);
                let psi = phi_bar[at] * lambda[at] * per_rho_hat;
                if DERIVATIVES {
                    let d_log = d_log_cosine[at];
                    let d_rho = rho_bar * d_log + lambda[at];
                    edf[at] += (rho_bar * (1.0 - d_log) + beta) * per_rho;
                    penalty[at] +=
                        psi * (d_log_phi_bar[at] + rho_bar * (1.0 - d_log) * per_rho_hat);
                    d_log_phi_bar[at] += d_log - d_rho * (per_rho_hat + per_rho);
                    d_log_cosine[at] = d_rho * per_rho_hat * beta * per_rho;
                }
                excess[at] += psi;
                phi_bar[at] *= rho_bar * per_rho_hat * beta * per_rho;
                phi_bar[at] = if phi_bar[at] < NEGLIGIBLE { 0.0 } else { phi_bar[at] };
                cosine[at] = rho_hat * per_rho;
                determinant[at] *= rho * per_lambda[at];
            }
            if determinant.iter().fold(false, |any, &product| any | (product > LARGEST_PRODUCT)) {
                (0..N).for_each(|at| logs[at] += std::mem::replace(&mut determinant[at], 1.0).ln());
            }
        }
        std::array::from_fn(|at| Point {
            log_determinant: logs[at] + determinant[at].ln(),
            excess: excess[at] + phi_bar[at],
            edf: edf[at],
            penalty: penalty[at] + phi_bar[at] * d_log_phi_bar[at],
        })
    }
}
