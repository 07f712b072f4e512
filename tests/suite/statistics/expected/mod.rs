//! Values from mpmath and scikit-learn, which `write.py` writes.

fn table<const N: usize>(text: &str) -> Vec<[f64; N]> {
    let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect::<Vec<_>>();
    text.lines().map(|line| row(line).try_into().unwrap()).collect()
}

/// Degrees of freedom, an upper tail, its quantile, and the log density there.
pub(super) fn student() -> Vec<[f64; 4]> {
    table(include_str!("student.csv"))
}

/// Rows, columns, the size of the noise, and `BayesianRidge`'s prior precision and noise precision.
pub(super) fn precisions() -> Vec<[f64; 5]> {
    table(include_str!("precisions.csv"))
}
