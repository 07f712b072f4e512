//! Predictions at a level that was never seen, which is one more draw from the levels that were.

use super::student::sd_per_scale;
use super::{Posterior, Predictions};
use crate::basis::Basis;
use crate::error::Result;
use crate::input::{Rows, Source};
use crate::linalg::{Backend, vector};
use crate::prior::WEAK_SD;

impl<B: Backend> Posterior<B> {
    /// As [`Posterior::predict_weighted`], for rows of `inputs` in which a category may be [`Basis::NEW_LEVEL`].
    /// Such a row gets the mean of the curves of the levels seen, and their spread is added to its own.
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict_weighted`].
    pub fn predict_new_levels<X>(
        &self,
        basis: &Basis,
        inputs: &(impl Rows<X> + ?Sized),
        precisions: Option<&[f64]>,
    ) -> Result<Predictions> {
        let mut predictions = self.predict_weighted(&basis.of(inputs), precisions)?;
        let (source, terms) = (Source::new(inputs, inputs.shape()?.1)?, basis.terms());
        let (categories, slopes) = (
            basis.categories_of(),
            self.state.fit.solution.frame.coefficients(&self.state.weights, 0.0).1,
        );
        let levels: Vec<Vec<(usize, usize)>> =
            categories.iter().map(|category| terms.digits_of(category.0)).collect();
        source.for_each_row(0..source.rows, |row, inputs| {
            for (&(_, input, count), levels) in categories.iter().zip(&levels) {
                if inputs[input] == Basis::NEW_LEVEL {
                    // Each level's columns hold 1/count of what they would at that level.
                    let (features, mut curves) = (basis.row(inputs)?, vec![0.0; count]);
                    levels.iter().for_each(|&(j, level)| {
                        curves[level] += count as f64 * slopes[j] * features[j]
                    });
                    let spread = next_draw_sd(&curves).unwrap_or(WEAK_SD * self.state.target_sd);
                    predictions.curve_scales[row] =
                        vector::hypot(predictions.curve_scales[row], spread);
                }
            }
            Ok(())
        })?;
        Ok(predictions)
    }
}

/// Returns the sd of one more draw from the normal distribution that gave `values`: Student's t with one degree
/// of freedom fewer than they are, and the scale s·√(1 + 1/n). One value says nothing of it.
pub(crate) fn next_draw_sd(values: &[f64]) -> Option<f64> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (count > 1.0).then(|| (variance * (1.0 + 1.0 / count)).sqrt() * sd_per_scale(count - 1.0))
}
