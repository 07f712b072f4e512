//! The rows that are to be fitted, and the sizes of their columns.

use std::borrow::Cow;

use super::frame::Frame;
use super::penalty::Penalty;
use super::solution::{Noise, Solution};
use crate::error::{Column, Error, MAX_VALUE, Result};
use crate::linalg::{Algebra, Factor, vector};
use crate::summary::{Centre, Moments};

/// What every prior is given.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub algebra: &'a dyn Algebra,
    pub moments: &'a Moments,
    pub intercept: bool,
    pub noise_precision: Option<f64>,
    /// n: the rows' count, or less if copies are to count once.
    pub count: f64,
}

impl Problem<'_> {
    /// Returns k: the count, less one for a flat intercept.
    pub(crate) fn free_count(&self) -> f64 {
        self.count - f64::from(self.intercept)
    }

    /// Returns the weight of a typical row. Copies that count once add to it.
    pub(crate) fn mean_weight(&self) -> f64 {
        if self.count > 0.0 { self.moments.centre.weight / self.count } else { 1.0 }
    }

    /// Returns what the features and the target are measured from.
    pub(crate) fn origin(&self) -> Vec<f64> {
        let centre = &self.moments.centre.origin;
        if self.intercept { centre.clone() } else { vec![0.0; centre.len()] }
    }

    /// Returns what the precision weights are divided by: their mean, where the noise is learned.
    pub(crate) fn weight_unit(&self) -> f64 {
        if self.noise_precision.is_none() { self.mean_weight() } else { 1.0 }
    }

    /// Refuses a count under `least`, and counts that look like relative weights.
    pub(crate) fn expect_count(
        &self,
        prior: &'static str,
        least: f64,
        advice: &'static str,
    ) -> Result<()> {
        let (rows, count) = (self.moments.tally.rows, self.moments.tally.count);
        // Counts that are meant to reach a whole number do so only up to rounding.
        const SLACK: f64 = 1e-9;
        if rows == 0 {
            Err(Error::NoRows)
        } else if rows > 1 && count <= 1.0 + SLACK && self.moments.unfaded.is_none() {
            Err(Error::CountsTooSmall { total: count })
        } else if count < least - SLACK {
            let (needed, found) = (least.ceil() as usize, (count * 100.0).floor() / 100.0);
            Err(Error::TooFewRows { prior, needed, found, advice })
        } else {
            Ok(())
        }
    }

    /// Refuses a column, or the target, that varies but whose squares are in danger of underflow.
    pub(crate) fn expect_not_tiny(&self, column: usize, norm: f64) -> Result<()> {
        let moments = self.moments;
        let past = moments.unfaded.as_ref().map_or(0.0, |unfaded| unfaded.squares[column].sqrt());
        if norm > 0.0 && norm.max(past) < moments.centre.weight.sqrt() / MAX_VALUE {
            let is_target = column == moments.features();
            return Err(Error::TooSmall {
                column: if is_target { Column::Target } else { Column::Feature(column) },
            });
        }
        Ok(())
    }

    /// Returns the factor of the design matrix and the target as they are, given that of the centred columns.
    fn about_zero(&self, centred: &Factor) -> Factor {
        let centre = &self.moments.centre;
        if !self.intercept {
            return about_origin(centred, centre, false).into_owned();
        }
        let means = std::iter::once(1.0).chain((0..centred.size()).map(|j| centre.mean(j)));
        centred.bordered(&means.map(|mean| mean * centre.weight.sqrt()).collect::<Vec<_>>())
    }

    /// Returns that factor with what is only rounding error set to zero, and the centred one likewise.
    pub(crate) fn deflated(&self, sizes: &Sizes) -> (Factor, Factor) {
        let mut centred = self.moments.scatter().clone();
        centred.deflate(&sizes.rounding);
        let mut data = self.about_zero(&centred);
        data.deflate(&[&[0.0][..usize::from(self.intercept)], &sizes.rounding].concat());
        (data, centred)
    }

    /// Solves for a prior that is stated on the coefficients as they are, the intercept too.
    pub(crate) fn solve_stated(
        &self,
        centred: &Factor,
        penalty: Penalty,
        noise: Noise,
    ) -> Solution {
        let mut factor = self.about_zero(centred);
        penalty.add_to(&mut factor);
        let frame = Frame::plain(self.intercept, vec![0.0; centred.size()]);
        Solution { frame, factor, penalty, noise, open: 0, mean_weight: self.mean_weight() }
    }
}

/// The sizes of the columns `[features | target]`: about their means with an intercept, else about zero.
pub(crate) struct Sizes {
    pub norms: Vec<f64>,
    /// The length below which a column's residual on others cannot be told from zero.
    pub rounding: Vec<f64>,
}

impl Sizes {
    /// The data is off by a few ε of its distance from zero before it arrives. The arithmetic on it then
    /// adds errors that grow with the number of columns, and as the root of the number of rotations.
    pub(super) fn new(problem: Problem<'_>, centre: &Centre, centred_norms: &[f64]) -> Self {
        let tally = problem.moments.tally;
        let arithmetic =
            16.0 * centred_norms.len() as f64 + tally.count.min(tally.rows as f64).sqrt();
        let size = |(j, &centred): (usize, &f64)| {
            let whole = vector::hypot(centred, centre.weight.sqrt() * centre.mean(j));
            let norm = if problem.intercept { centred } else { whole };
            (norm, f64::EPSILON * (4.0 * whole + arithmetic * norm))
        };
        let (norms, rounding) = centred_norms.iter().enumerate().map(size).unzip();
        Self { norms, rounding }
    }

    pub(crate) fn of(problem: Problem<'_>) -> Self {
        Self::new(problem, &problem.moments.centre, &problem.moments.norms())
    }
}

/// Returns the factor of the columns about their means with an intercept, and else about zero.
pub(super) fn about_origin<'a>(
    centred: &'a Factor,
    centre: &Centre,
    intercept: bool,
) -> Cow<'a, Factor> {
    let mut factor = Cow::Borrowed(centred);
    if !intercept {
        let root = centre.weight.sqrt();
        factor.to_mut().add_row(1.0, |row| {
            row.iter_mut().enumerate().for_each(|(j, mean)| *mean = root * centre.mean(j))
        });
    }
    factor
}
