//! The null distributions of the tests' statistics.

use crate::posterior::Student;

/// Returns P(|T| > |t|) for Student's T, which is standard normal at infinite `dof`.
pub(super) fn two_sided(t: f64, dof: f64) -> f64 {
    2.0 * Student { mean: 0.0, scale: 1.0, dof }.cdf(-t.abs())
}

/// Returns P(Z > z) for a standard normal Z.
pub(super) fn one_sided(z: f64) -> f64 {
    Student { mean: 0.0, scale: 1.0, dof: f64::INFINITY }.cdf(-z)
}

/// Returns the chance that `n` Gaussian values have a kurtosis b₂ above this one. Standardised, b₂ is about a
/// linear function of 1/χ², whose cube root is nearly normal (Anscombe and Glynn, 1983, Biometrika 70).
pub(super) fn anscombe_glynn(kurtosis: f64, n: f64) -> f64 {
    let mean = 3.0 * (n - 1.0) / (n + 1.0);
    let variance = 24.0 * n * (n - 2.0) * (n - 3.0) / ((n + 1.0).powi(2) * (n + 3.0) * (n + 5.0));
    let skewness = 6.0 * (n * n - 5.0 * n + 2.0) / ((n + 7.0) * (n + 9.0))
        * (6.0 * (n + 3.0) * (n + 5.0) / (n * (n - 2.0) * (n - 3.0))).sqrt();
    let dof = 6.0 + 8.0 / skewness * (2.0 / skewness + (1.0 + 4.0 / skewness.powi(2)).sqrt());
    let standardized = (kurtosis - mean).max(0.0) / variance.sqrt();
    let root = ((1.0 - 2.0 / dof) / (1.0 + standardized * (2.0 / (dof - 4.0)).sqrt())).cbrt();
    one_sided((1.0 - 2.0 / (9.0 * dof) - root) / (2.0 / (9.0 * dof)).sqrt())
}

/// Returns the two-sided p-value of a variance ratio F, by the normal approximation to its cube root
/// (Paulson, 1942). With an infinite second `dof` that is Wilson and Hilferty's for χ².
pub(super) fn variance_ratio(f: f64, dof: [f64; 2]) -> f64 {
    let ([first, second], root) = (dof.map(|dof| 2.0 / (9.0 * dof)), f.cbrt());
    let z = ((1.0 - second) * root - (1.0 - first)) / (first + second * root * root).sqrt();
    two_sided(z, f64::INFINITY)
}
