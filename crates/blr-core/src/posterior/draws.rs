//! Joint draws from a posterior.

use rand::Rng;
use rand_distr::{ChiSquared, Distribution, StandardNormal, StudentT};

use super::Posterior;
use super::blocks::for_each_block;
use crate::error::{Error, Result};
use crate::input::Rows;
use crate::linalg::{Backend, Matrix, Stepwise, checkpoint, vector};

/// Draws of all the coefficients together, so that each is one whole curve. From [`Posterior::sample`].
#[derive(Clone, Debug)]
pub struct Draws<'a, B> {
    posterior: &'a Posterior<B>,
    /// A row for each draw, in the posterior's coordinates.
    weights: Matrix,
    /// Each draw's own σ, as a multiple of the posterior's.
    noise_multiples: Vec<f64>,
}

impl<B: Backend> Posterior<B> {
    /// Returns `count` draws: m + σ·√(ν/χ²)·R⁻¹ξ, with ξ standard normal. R is the triangular factor with
    /// a positive diagonal, which is unique, so one seed gives the same draws on every backend.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] past [`Matrix::MAX_ENTRIES`].
    pub fn sample(&self, rng: &mut (impl Rng + ?Sized), count: usize) -> Result<Draws<'_, B>> {
        let (mean, (sd, dof)) = (&self.state.weights, self.state.curve_unit());
        Matrix::expect_size(count, mean.len())?;
        let chi_squared = if dof.is_finite() { ChiSquared::new(dof).ok() } else { None };
        let (mut weights, mut noise_multiples) =
            (Matrix::zeros(count, mean.len()), vec![1.0; count]);
        for (draw, multiple) in noise_multiples.iter_mut().enumerate() {
            checkpoint::pass();
            *multiple = chi_squared
                .map_or(1.0, |chi_squared| (dof / chi_squared.sample(rng).max(1e-200)).sqrt());
            (0..mean.len()).for_each(|j| weights[(draw, j)] = sd * *multiple * normal(rng));
        }
        self.state.fit.solution.colour(&self.backend, weights.view_mut());
        mean.iter().enumerate().for_each(|(j, mean)| {
            weights.column_mut(j).iter_mut().for_each(|weight| *weight += mean)
        });
        Ok(Draws { posterior: self, weights, noise_multiples })
    }
}

fn normal(rng: &mut (impl Rng + ?Sized)) -> f64 {
    StandardNormal.sample(rng)
}

impl<B: Backend> Draws<'_, B> {
    /// Returns a row for each draw and a column for each coefficient, intercept first.
    pub fn coefficients(&self) -> Matrix {
        let state = &self.posterior.state;
        let mut coefficients = Matrix::zeros(self.weights.rows(), state.mean.len());
        for draw in 0..self.weights.rows() {
            checkpoint::pass();
            let drawn =
                state.report(&self.weights.row(draw), state.fit.solution.frame.target_origin());
            drawn
                .iter()
                .enumerate()
                .for_each(|(j, &coefficient)| coefficients[(draw, j)] = coefficient);
        }
        coefficients
    }

    /// Returns each drawn curve at some rows: a row for each of them and a column for each draw.
    ///
    /// # Errors
    ///
    /// As [`Posterior::predict`], and [`Error::TooLarge`] past [`Matrix::MAX_ENTRIES`].
    pub fn curves<X>(&self, features: &(impl Rows<X> + ?Sized)) -> Result<Matrix> {
        let (Posterior { backend, state }, count) = (self.posterior, self.weights.rows());
        let (source, frame) = (state.source(features)?, &state.fit.solution.frame);
        Matrix::expect_size(source.rows, count)?;
        let mut curves = Matrix::from_fn(source.rows, count, |_, _| frame.target_origin());
        for_each_block(frame, &source, curves.columns_mut(), &|rows, block, out| {
            let mut values = Matrix::zeros(rows.len(), count);
            Stepwise(backend).matmul(
                values.view_mut(),
                1.0,
                block.view(),
                self.weights.view().transpose(),
            );
            out.iter_mut()
                .enumerate()
                .for_each(|(draw, out)| vector::add_scaled(out, 1.0, values.column(draw)));
        })?;
        Ok(curves)
    }

    /// Returns [`Draws::curves`] with each draw's noise added, row by row: new observations.
    ///
    /// # Errors
    ///
    /// As [`Draws::curves`] and [`Posterior::predict_weighted`].
    pub fn observations<X>(
        &self,
        features: &(impl Rows<X> + ?Sized),
        precisions: Option<&[f64]>,
        rng: &mut (impl Rng + ?Sized),
    ) -> Result<Matrix> {
        let mut values = self.curves(features)?;
        let noise = self.posterior.state.noise_scales(values.rows(), precisions)?;
        // Tails that are heavier than the doubt about σ makes them are each row's own.
        let (dof, shared_dof) = (self.posterior.state.noise_unit().1, self.posterior.dof());
        let tails = if dof < shared_dof { StudentT::new(dof).ok() } else { None };
        for row in 0..values.rows() {
            checkpoint::pass();
            for (draw, multiple) in self.noise_multiples.iter().enumerate() {
                values[(row, draw)] += match tails {
                    Some(tails) => noise.of(row) * tails.sample(rng),
                    None => noise.of(row) * multiple * normal(rng),
                };
            }
        }
        if values.view().values().iter().all(|value| value.is_finite()) {
            Ok(values)
        } else {
            Err(Error::Overflow)
        }
    }
}
