//! The prior variance of each term.

/// For each standardised column, the λ for which its coefficient is N(0, σ²/λ). At zero its prior is flat,
/// and at infinity the column is left out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variances {
    pub shrinkages: Vec<f64>,
}

impl Variances {
    /// Gives `width` columns the same λ.
    pub(crate) fn shared(width: usize, shrinkage: f64) -> Self {
        Self { shrinkages: vec![shrinkage; width] }
    }

    /// Returns the columns that are not left out.
    pub(crate) fn kept(&self) -> Vec<usize> {
        (0..self.shrinkages.len()).filter(|&axis| self.shrinkages[axis].is_finite()).collect()
    }
}
