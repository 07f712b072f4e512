//! Predictions from a posterior.

use super::blocks::{for_each_block, sum_rows};
use super::predictive::NoiseScales;
use super::{Posterior, Predictions, Predictive};
use crate::error::{Error, Result, expect_length};
use crate::input::{Rows, Source, Weights, check_row};
use crate::linalg::{Algebra, Backend, MatRef, Matrix, vector};

impl<B: Backend> Posterior<B> {
    /// Returns the distribution of the curve and of a new observation at one row of features.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`] if there is not one value for each feature, [`Error::BadValue`] if one is not
    /// finite, and [`Error::Overflow`] if the prediction is not.
    pub fn predict_row(&self, features: &[f64]) -> Result<Predictive> {
        let solution = &self.state.fit.solution;
        check_row(features, self.features(), 0.0)?;
        let (mean, spread) = solution.predict_shared(features);
        let predictive = Predictive::new(mean, spread, solution.mean_weight, solution.unit_noise());
        let predictive = self.state.adjust(predictive);
        if predictive.is_finite() { Ok(predictive) } else { Err(Error::Overflow) }
    }

    /// Predicts many rows, on all threads and without copying them. Each has the mean precision weight of
    /// the fitted rows.
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict_row`].
    pub fn predict<X>(&self, features: &(impl Rows<X> + ?Sized)) -> Result<Predictions> {
        self.predict_weighted(features, None)
    }

    /// Predicts rows that have the given precision weights.
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict_row`], and [`Error::BadWeight`] for a weight that is negative or not finite. A
    /// weight of zero stands for none given.
    pub fn predict_weighted<X>(
        &self,
        features: &(impl Rows<X> + ?Sized),
        precisions: Option<&[f64]>,
    ) -> Result<Predictions> {
        self.state.predict(&self.backend, &self.state.source(features)?, precisions)
    }

    /// Returns the mean alone at each row, in O(p) a row where the spread takes O(p²).
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict_row`].
    pub fn predict_means<X>(&self, features: &(impl Rows<X> + ?Sized)) -> Result<Vec<f64>> {
        self.state.predict_means(&self.state.source(features)?)
    }

    /// Returns the joint scale matrix Φ·S·Φᵀ of the curve at some rows. Times ν/(ν − 2), it is their covariance.
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict_row`], and [`Error::TooLarge`] past [`Matrix::MAX_ENTRIES`].
    pub fn joint_curve_scale<X>(&self, features: &(impl Rows<X> + ?Sized)) -> Result<Matrix> {
        self.state.joint_scale(&self.backend, &self.state.source(features)?)
    }

    /// Returns the joint scale matrix Φ·S·Φᵀ + σ²I of new observations at some rows.
    ///
    /// # Errors
    ///
    /// As [`Posterior::joint_curve_scale`].
    pub fn joint_observation_scale<X>(&self, features: &(impl Rows<X> + ?Sized)) -> Result<Matrix> {
        self.joint_weighted_observation_scale(features, None)
    }

    /// Returns the joint scale matrix of new observations that have the given precision weights.
    ///
    /// # Errors
    ///
    /// As [`Posterior::joint_curve_scale`] and [`Posterior::predict_weighted`].
    pub fn joint_weighted_observation_scale<X>(
        &self,
        features: &(impl Rows<X> + ?Sized),
        precisions: Option<&[f64]>,
    ) -> Result<Matrix> {
        let mut joint = self.joint_curve_scale(features)?;
        let noise = self.state.noise_scales(joint.rows(), precisions)?;
        (0..joint.rows()).for_each(|row| joint[(row, row)] += noise.of(row).powi(2));
        Ok(joint)
    }
}

impl super::State {
    /// Wraps new rows, which must come from the basis that was fitted.
    pub(crate) fn source<'a, X>(
        &self,
        features: &'a (impl Rows<X> + ?Sized),
    ) -> Result<Source<'a>> {
        let source = Source::new(features, self.fit.solution.frame.features())?;
        self.expect_features("features", &source)?;
        Ok(source)
    }

    /// Refuses rows of another width or basis than the fitted ones.
    pub(crate) fn expect_features(&self, what: &'static str, source: &Source<'_>) -> Result<()> {
        if source.rows > 0 {
            expect_length(what, self.fit.solution.frame.features(), source.columns)?;
        }
        if source
            .terms
            .as_ref()
            .zip(self.terms.as_ref())
            .is_some_and(|(new, fitted)| !new.has_columns_of(fitted))
        {
            return Err(Error::Incompatible(
                "the rows come from another basis than the fitted ones",
            ));
        }
        Ok(())
    }

    /// Writes φᵀm for each row of coordinates.
    pub(crate) fn write_means(&self, block: MatRef<'_>, means: &mut [f64]) {
        let (weights, level) = (self.weights.as_slice(), self.fit.solution.frame.target_origin());
        sum_rows(block, means, |j, value| weights[j] * value, |sum| level + sum);
    }

    pub(crate) fn noise_scales(
        &self,
        rows: usize,
        precisions: Option<&[f64]>,
    ) -> Result<NoiseScales> {
        let solution = &self.fit.solution;
        let sd = self.noise_unit().0;
        let scale =
            |weight: f64| sd / (if weight > 0.0 { weight } else { solution.mean_weight }).sqrt();
        Weights { precisions, counts: None }.check(rows)?;
        Ok(precisions.map_or(NoiseScales::Same(scale(0.0)), |weights| {
            NoiseScales::Each(weights.iter().copied().map(scale).collect())
        }))
    }

    /// Returns φᵀSφ/σ² at each row, which times the row's weight is its leverage.
    pub(crate) fn spreads(&self, algebra: &dyn Algebra, source: &Source<'_>) -> Result<Vec<f64>> {
        let mut spreads = vec![0.0; source.rows];
        for_each_block(
            &self.fit.solution.frame,
            source,
            vec![&mut spreads],
            &|_, mut block, out| {
                self.fit.solution.whiten(algebra, block.reborrow());
                sum_rows(block.view(), out[0], |_, value| value * value, |sum| sum);
            },
        )?;
        Ok(spreads)
    }

    pub(crate) fn predict_means(&self, source: &Source<'_>) -> Result<Vec<f64>> {
        let mut means = vec![0.0; source.rows];
        for_each_block(&self.fit.solution.frame, source, vec![&mut means], &|_, block, out| {
            self.write_means(block.view(), out[0])
        })?;
        Ok(means)
    }

    fn predict(
        &self,
        algebra: &dyn Algebra,
        source: &Source<'_>,
        precisions: Option<&[f64]>,
    ) -> Result<Predictions> {
        let (noise_scales, (sd, dof)) =
            (self.noise_scales(source.rows, precisions)?, self.curve_unit());
        let (mut means, mut curve_scales) = (vec![0.0; source.rows], vec![0.0; source.rows]);
        for_each_block(
            &self.fit.solution.frame,
            source,
            vec![&mut means, &mut curve_scales],
            &|_, mut block, out| {
                self.write_means(block.view(), out[0]);
                self.fit.solution.whiten(algebra, block.reborrow());
                sum_rows(
                    block.view(),
                    out[1],
                    |_, value| value * value,
                    |spread| (sd * sd * spread).sqrt(),
                );
            },
        )?;
        Ok(Predictions {
            means,
            curve_scales,
            noise_scales,
            curve_dof: dof,
            noise_dof: self.noise_unit().1,
        })
    }

    fn joint_scale(&self, algebra: &dyn Algebra, source: &Source<'_>) -> Result<Matrix> {
        Matrix::expect_size(source.rows, source.rows)?;
        let mut roots = Matrix::zeros(source.rows, self.weights.len());
        for_each_block(
            &self.fit.solution.frame,
            source,
            roots.columns_mut(),
            &|_, mut block, out| {
                self.fit.solution.whiten(algebra, block.reborrow());
                out.iter_mut().enumerate().for_each(|(j, out)| {
                    vector::add_scaled(out, self.curve_unit().0, block.column(j))
                });
            },
        )?;
        Ok(Matrix::gram(algebra, roots.view().transpose()))
    }
}
