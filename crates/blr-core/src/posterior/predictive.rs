//! What a posterior says of new rows.

use super::student::{Interval, Student, sd_per_scale};
use crate::error::Result;
use crate::linalg::vector::{self, vectorized};

/// The distribution of the curve, and of a new observation, at one row.
///
/// The methods without `curve` in their name are about the observation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Predictive {
    pub(crate) curve: Student,
    pub(crate) noise_scale: f64,
    pub(crate) noise_dof: f64,
}

impl Predictive {
    /// Returns the prediction with a known `offset` added to its mean.
    #[inline]
    #[must_use]
    pub fn shifted(mut self, offset: f64) -> Self {
        self.curve.mean += offset;
        self
    }

    /// Returns the prediction of a posterior whose unit noise is `sd`, at a row of precision weight `weight`
    /// where φᵀSφ = `sd² · spread`.
    #[inline]
    pub(crate) fn new(mean: f64, spread: f64, weight: f64, (sd, dof): (f64, f64)) -> Self {
        let noise_scale = if weight == 1.0 { sd } else { sd / weight.sqrt() };
        Self {
            curve: Student { mean, scale: sd * spread.sqrt(), dof },
            noise_scale,
            noise_dof: dof,
        }
    }

    #[inline]
    pub(crate) fn is_finite(&self) -> bool {
        (self.curve.mean + self.curve.scale + self.noise_scale).is_finite()
    }

    /// Returns the distribution of the curve itself: mean φᵀm and squared scale φᵀSφ.
    #[inline]
    pub fn curve(&self) -> Student {
        self.curve
    }

    /// Returns the distribution of the noise at this row.
    #[inline]
    pub fn noise(&self) -> Student {
        Student { mean: 0.0, scale: self.noise_scale, dof: self.noise_dof }
    }

    /// Returns the distribution of a new observation: mean φᵀm and squared scale σ² + φᵀSφ.
    #[inline]
    pub fn observation(&self) -> Student {
        Student {
            mean: self.curve.mean,
            scale: vector::hypot(self.curve.scale, self.noise_scale),
            dof: self.curve.dof.min(self.noise_dof),
        }
    }

    /// Returns the mean, which the curve and the observation share.
    #[inline]
    pub fn mean(&self) -> f64 {
        self.curve.mean
    }

    /// Returns the observation's standard deviation. See [`Student::sd`].
    #[inline]
    pub fn sd(&self) -> f64 {
        self.observation().sd()
    }

    /// Returns the central interval that holds `level` of new observations.
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`](crate::Error::BadSetting) unless `level` is between 0 and 1.
    pub fn interval(&self, level: f64) -> Result<Interval> {
        self.observation().interval(level)
    }
}

/// A [`Predictive`] for each of many rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    pub(crate) means: Vec<f64>,
    pub(crate) curve_scales: Vec<f64>,
    pub(crate) noise_scales: NoiseScales,
    pub(crate) curve_dof: f64,
    pub(crate) noise_dof: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NoiseScales {
    Same(f64),
    Each(Vec<f64>),
}

impl NoiseScales {
    #[inline(always)]
    pub(crate) fn of(&self, row: usize) -> f64 {
        match self {
            Self::Same(scale) => *scale,
            Self::Each(scales) => scales[row],
        }
    }
}

impl Predictions {
    /// Returns the predictions with a known offset added to each mean, as far as there are offsets.
    #[must_use]
    pub fn shifted(mut self, offsets: &[f64]) -> Self {
        self.means.iter_mut().zip(offsets).for_each(|(mean, offset)| *mean += offset);
        self
    }

    /// Returns the number of rows.
    pub fn len(&self) -> usize {
        self.means.len()
    }

    /// Tells whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.means.is_empty()
    }

    /// Returns the mean at each row.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// Returns one row's prediction, or `None` past the last.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Predictive> {
        (row < self.len()).then(|| self.at(row))
    }

    #[inline]
    fn at(&self, row: usize) -> Predictive {
        let curve =
            Student { mean: self.means[row], scale: self.curve_scales[row], dof: self.curve_dof };
        Predictive { curve, noise_scale: self.noise_scales.of(row), noise_dof: self.noise_dof }
    }

    /// Returns each row's prediction, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Predictive> {
        (0..self.len()).map(|row| self.at(row))
    }

    /// Returns the mean and the standard deviation of a new observation at each row, without a copy.
    pub fn into_means_and_sds(mut self) -> (Vec<f64>, Vec<f64>) {
        let per_scale = sd_per_scale(self.curve_dof.min(self.noise_dof));
        vectorized(
            #[inline(always)]
            || {
                for (row, scale) in self.curve_scales.iter_mut().enumerate() {
                    let noise = self.noise_scales.of(row);
                    *scale = per_scale * (*scale * *scale + noise * noise).sqrt();
                }
            },
        );
        (self.means, self.curve_scales)
    }
}
