//! A normal distribution over the coefficients, as part of a prior.

use crate::error::{Error, Result, expect_finite, expect_length, expect_positive};
use crate::linalg::{Algebra, Factor, Matrix, Stepwise, Triangle};
use crate::solver::{Penalty, PenaltyRow};

/// N(m₀, S₀) over all the coefficients, intercept first. The mean is zero unless it is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Normal {
    pub(super) mean: Option<Vec<f64>>,
    pub(super) spread: Spread,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Spread {
    Tuned,
    Precision(f64),
    Variances(Vec<f64>),
    Covariance(Matrix),
    /// The R with RᵀR = S₀.
    Root(Factor),
}

impl From<f64> for Normal {
    fn from(precision: f64) -> Self {
        Self::precision(precision)
    }
}

impl Normal {
    /// S₀ = I/α, with α set by maximising the evidence.
    pub fn tuned() -> Self {
        Self { mean: None, spread: Spread::Tuned }
    }

    /// S₀ = I/`precision`.
    pub fn precision(precision: f64) -> Self {
        Self { mean: None, spread: Spread::Precision(precision) }
    }

    /// A diagonal S₀.
    pub fn variances(variances: impl Into<Vec<f64>>) -> Self {
        Self { mean: None, spread: Spread::Variances(variances.into()) }
    }

    /// A full S₀, which must be symmetric and positive definite.
    pub fn covariance(covariance: Matrix) -> Self {
        Self { mean: None, spread: Spread::Covariance(covariance) }
    }

    pub(crate) fn from_root(root: Factor) -> Self {
        Self { mean: None, spread: Spread::Root(root) }
    }

    /// Sets m₀.
    #[must_use]
    pub fn mean(self, mean: impl Into<Vec<f64>>) -> Self {
        Self { mean: Some(mean.into()), ..self }
    }

    pub(super) fn is_tuned(&self) -> bool {
        self.spread == Spread::Tuned
    }

    /// Returns α, if S₀ is I/α for a given α.
    pub(super) fn given_precision(&self) -> Option<f64> {
        if let Spread::Precision(precision) = self.spread { Some(precision) } else { None }
    }

    /// Checks the distribution, and returns rows whose sum of squares is (w − m₀)ᵀS₀⁻¹(w − m₀), with α = 1
    /// where it is to be tuned.
    pub(super) fn penalty(&self, algebra: &dyn Algebra, coefficients: usize) -> Result<Penalty> {
        let mean = self.mean.clone().unwrap_or_else(|| vec![0.0; coefficients]);
        expect_length(
            "prior means (one for each coefficient, intercept first)",
            coefficients,
            mean.len(),
        )?;
        mean.iter().try_for_each(|&mean| expect_finite("a prior mean", mean).map(drop))?;
        let diagonal = |j: usize, root: f64| Ok(PenaltyRow::about(&mean, j, vec![root]));
        let full = |root: &Factor| {
            let inverse = inverse(algebra, root, coefficients)?;
            let row = |j| PenaltyRow::about(&mean, 0, inverse.column(j)[..=j].to_vec());
            Ok((0..coefficients).map(row).collect())
        };
        let rows: Result<Vec<PenaltyRow>> = match &self.spread {
            Spread::Tuned => (0..coefficients).map(|j| diagonal(j, 1.0)).collect(),
            Spread::Precision(precision) => {
                let root = expect_positive("the prior precision", *precision)?.sqrt();
                (0..coefficients).map(|j| diagonal(j, root)).collect()
            }
            Spread::Variances(variances) => {
                expect_length("prior variances", coefficients, variances.len())?;
                let sd =
                    |j: usize| expect_positive("a prior variance", variances[j]).map(f64::sqrt);
                (0..coefficients).map(|j| diagonal(j, 1.0 / sd(j)?)).collect()
            }
            Spread::Covariance(covariance) => full(&cholesky(algebra, covariance)?),
            Spread::Root(root) => full(root),
        };
        Ok(Penalty { rows: rows?, noise: 0.0 })
    }
}

fn cholesky(algebra: &dyn Algebra, covariance: &Matrix) -> Result<Factor> {
    let size = covariance.rows();
    expect_length("columns in the prior covariance", size, covariance.columns())?;
    let mut upper = Factor::zeros(size);
    for row in 0..size {
        // An inverse or a product is symmetric only up to rounding.
        let slack = |column: usize| {
            1e-8 * covariance[(row, row)].sqrt() * covariance[(column, column)].sqrt()
        };
        if !(0..=row).all(|column| {
            (covariance[(row, column)] - covariance[(column, row)]).abs() <= slack(column)
        }) {
            return Err(Error::NotPositiveDefinite { row });
        }
        upper.row_mut(row)[row..].copy_from_slice(&covariance.column(row)[row..]);
    }
    upper.cholesky(algebra).map_err(|failure| Error::NotPositiveDefinite { row: failure.pivot })
}

/// Returns R⁻¹, whose columns are the prior's own pseudo-observations.
fn inverse(algebra: &dyn Algebra, root: &Factor, coefficients: usize) -> Result<Matrix> {
    expect_length("rows in the prior covariance", coefficients, root.size())?;
    if let Some(row) = (0..coefficients).find(|&row| root.pivot(row) <= 0.0) {
        return Err(Error::NotPositiveDefinite { row });
    }
    let mut inverse = Matrix::identity(coefficients);
    Stepwise(algebra).solve_right(inverse.view_mut(), root.view(), Triangle::Upper);
    Ok(inverse)
}
