//! The posterior of the coefficients, and what follows from it: predictions and draws.

mod adjustment;
pub(crate) mod blocks;
mod draws;
mod new_levels;
mod predict;
mod predictive;
mod student;
mod table;

pub(crate) use adjustment::{Adjustment, Tails};
pub use draws::Draws;
pub(crate) use new_levels::next_draw_sd;
pub use predictive::{Predictions, Predictive};
pub use student::{Interval, Level, Student};
pub use table::Alias;

use crate::error::{Error, Result};
use crate::input::{Combination, Terms};
use crate::linalg::{Algebra, Backend, Factor, Matrix, vector};
use crate::prior::{Fit, Normal, Prior, Status, Tuning};
use crate::solver::Noise;
use crate::summary::{Moments, Summary};

/// The distribution of the coefficients given the rows: Gaussian where the noise is known, and Student-t
/// where it is learned. Coefficients are listed intercept first, then feature by feature.
#[derive(Clone, Debug)]
pub struct Posterior<B> {
    pub(crate) backend: B,
    pub(crate) state: State,
}

/// All of a posterior but its backend.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub fit: Fit,
    pub adjustment: Adjustment,
    /// The mean in the solution's coordinates.
    pub weights: Vec<f64>,
    /// The mean as it is reported.
    pub mean: Vec<f64>,
    /// The sum of the rows' counts.
    pub count: f64,
    terms: Option<Terms>,
    /// Each feature in terms of the original columns, if the basis is anchored.
    original: Option<Vec<Combination>>,
    /// The target's length about what the model measures it from, and its sd.
    target_norm: f64,
    target_sd: f64,
}

/// One coefficient of a posterior.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coefficient {
    /// Its marginal distribution, which gives its mean, scale, standard deviation and credible intervals.
    pub distribution: Student,
    /// Whether it was estimated, or why it is exactly zero.
    pub status: Status,
}

impl Prior {
    /// Returns the posterior given the rows of `summary`.
    ///
    /// # Errors
    ///
    /// [`Error::BadSetting`], [`Error::WrongLength`] or [`Error::NotPositiveDefinite`] for a prior that makes no
    /// sense; [`Error::NoRows`], [`Error::TooFewRows`] or [`Error::CountsTooSmall`] if it needs more rows;
    /// [`Error::NoiseDiverges`] under `gaussian`; and [`Error::TooSmall`] or
    /// [`Error::Overflow`] for numbers at the ends of the range of `f64`.
    pub fn posterior<B: Backend>(&self, summary: &Summary<B>) -> Result<Posterior<B>> {
        Ok(Posterior {
            backend: summary.backend,
            state: State::new(self, &summary.backend, summary.usable()?)?,
        })
    }
}

impl State {
    pub(crate) fn new(prior: &Prior, algebra: &dyn Algebra, moments: &Moments) -> Result<Self> {
        let fit = prior.fit(algebra, moments)?;
        let level = fit.solution.frame.target_origin();
        let anchored = moments.terms.as_ref().filter(|terms| terms.is_anchored());
        let original = anchored.map(|terms| terms.unanchored().rebase(terms)).transpose()?;
        let (target, root_weight) =
            (moments.features(), moments.centre.weight.sqrt().max(f64::MIN_POSITIVE));
        let centred = moments.norms()[target];
        let mut state = Self {
            weights: fit.solution.mean(),
            fit,
            adjustment: Adjustment::NONE,
            mean: Vec::new(),
            count: moments.tally.count,
            terms: moments.terms.clone(),
            original,
            target_norm: if prior.has_intercept() {
                centred
            } else {
                vector::hypot(centred, root_weight * moments.centre.mean(target))
            },
            target_sd: centred / root_weight,
        };
        state.mean = state.report(&state.weights, level);
        if state.mean.iter().all(|mean| mean.is_finite()) {
            Ok(state)
        } else {
            Err(Error::Overflow)
        }
    }

    /// Returns the coefficients, on the original columns, of the function `level + weights · coordinates`.
    fn report(&self, weights: &[f64], level: f64) -> Vec<f64> {
        let (solution, mut closed) = (&self.fit.solution, weights.to_vec());
        closed[weights.len() - solution.open..].fill(0.0);
        self.listed(self.fit.coding.coefficients(&solution.frame, &closed, level))
    }

    /// Takes an intercept and slopes on the features to the original columns.
    fn unanchored(&self, (intercept, slopes): (f64, Vec<f64>)) -> (f64, Vec<f64>) {
        match &self.original {
            Some(original) => Combination::expand(original, original.len(), intercept, &slopes),
            None => (intercept, slopes),
        }
    }

    /// The same, as one list.
    fn listed(&self, function: (f64, Vec<f64>)) -> Vec<f64> {
        let (intercept, slopes) = self.unanchored(function);
        self.fit.solution.frame.intercept.then_some(intercept).into_iter().chain(slopes).collect()
    }

    /// Returns each coefficient as a row of coordinates: as it is `reported`, or with no column held at zero.
    fn contrasts(&self, reported: bool) -> Matrix {
        let (mut contrasts, mut unit) =
            (Matrix::zeros(self.mean.len(), self.weights.len()), vec![0.0; self.weights.len()]);
        for axis in 0..unit.len() {
            unit[axis] = 1.0;
            let uncoded = || self.listed(self.fit.solution.frame.coefficients(&unit, 0.0));
            contrasts.column_mut(axis).copy_from_slice(&if reported {
                self.report(&unit, 0.0)
            } else {
                uncoded()
            });
            unit[axis] = 0.0;
        }
        contrasts
    }

    fn whitened(&self, algebra: &dyn Algebra, rows: Matrix) -> Matrix {
        self.fit.solution.whitened(algebra, rows)
    }

    /// Returns the K, with a row for each coefficient, whose K·Kᵀ is the scale matrix over σ².
    fn scale_root(&self, algebra: &dyn Algebra) -> Matrix {
        self.whitened(algebra, self.contrasts(true))
    }

    fn statuses(&self) -> Vec<Status> {
        let frame = &self.fit.solution.frame;
        let mut statuses = self.fit.statuses.clone();
        statuses.splice(0..0, frame.intercept.then_some(Status::Fitted));
        // A pruned column still has a coefficient if a product that contains it is kept.
        statuses
            .iter_mut()
            .zip(&self.mean)
            .filter(|(_, mean)| **mean != 0.0)
            .for_each(|(status, _)| *status = Status::Fitted);
        statuses
    }
}

impl<B: Backend> Posterior<B> {
    /// Returns the number of features, which does not count the intercept.
    pub fn features(&self) -> usize {
        self.state.fit.solution.frame.features()
    }

    /// Returns the mean m of the coefficients, intercept first if there is one.
    pub fn mean(&self) -> &[f64] {
        &self.state.mean
    }

    /// Returns the mean of the intercept, or zero if the model has none.
    pub fn intercept(&self) -> f64 {
        if self.state.fit.solution.frame.intercept { self.state.mean[0] } else { 0.0 }
    }

    /// Returns the mean of each feature's coefficient.
    pub fn slopes(&self) -> &[f64] {
        &self.state.mean[self.state.fit.solution.frame.first()..]
    }

    /// Returns each coefficient's distribution and status, intercept first. It takes O(p³).
    pub fn coefficients(&self) -> Vec<Coefficient> {
        let (root, (sd, dof)) = (self.state.scale_root(&self.backend), self.state.curve_unit());
        let marginals = self
            .state
            .mean
            .iter()
            .zip(root.row_squares())
            .map(|(&mean, squares)| Student { mean, scale: sd * squares.sqrt(), dof });
        marginals
            .zip(self.state.statuses())
            .map(|(distribution, status)| Coefficient { distribution, status })
            .collect()
    }

    /// Returns the scale matrix S of the coefficients.
    pub fn scale_matrix(&self) -> Matrix {
        let mut root = self.state.scale_root(&self.backend);
        vector::scale(root.view_mut().into_values(), self.state.curve_unit().0);
        Matrix::gram(&self.backend, root.view().transpose())
    }

    /// Returns the covariance S·ν/(ν − 2) of the coefficients, or `None` at ν ≤ 2, where it is infinite.
    pub fn covariance(&self) -> Option<Matrix> {
        (self.dof() > 2.0).then(|| {
            let mut covariance = self.scale_matrix();
            vector::scale(
                covariance.view_mut().into_values(),
                student::sd_per_scale(self.dof()).powi(2),
            );
            covariance
        })
    }

    /// Returns the degrees of freedom ν, which are infinite for a Gaussian posterior.
    pub fn dof(&self) -> f64 {
        self.state.curve_unit().1
    }

    /// Returns σ, the noise's standard deviation. Under precision weights it is that of a row of weight 1,
    /// or of the mean weight where a prior that is not stated learns it. For a robust fit it is the noise's scale.
    pub fn noise_sd(&self) -> f64 {
        self.state.noise_unit().0 / self.state.fit.reported_weight.sqrt()
    }

    /// Returns ln p(y), or `None` where there is none: under `flat` and `ard`, and for an exact or a reweighted fit.
    pub fn log_evidence(&self) -> Option<f64> {
        self.state.fit.log_evidence
    }

    /// Returns what the prior took from the rows.
    pub fn tuning(&self) -> Tuning {
        self.state.fit.tuning
    }

    /// Returns this posterior as the prior for more rows: a `gaussian` one if the noise is known, and a
    /// `conjugate` one if it is learned. Whatever was tuned stays as it is now.
    ///
    /// # Errors
    ///
    /// [`Error::Incompatible`] if a coefficient is held at exactly zero, or the fit is robust.
    pub fn to_prior(&self) -> Result<Prior> {
        let (solution, root) = (
            &self.state.fit.solution,
            self.state.whitened(&self.backend, self.state.contrasts(false)),
        );
        if root.columns() < root.rows() {
            return Err(Error::Incompatible(
                "a posterior that holds a coefficient at exactly zero cannot be a prior; add the rows to its summary instead",
            ));
        }
        if self.state.adjustment.tails.is_some() {
            return Err(Error::Incompatible(
                "the posterior of a robust fit cannot be a prior, which would take its noise for Gaussian",
            ));
        }
        let (sd, dof) = self.state.curve_unit();
        let known = matches!(solution.noise, Noise::Known { .. });
        let mut factor = Factor::zeros(root.rows());
        factor.add_rows(root.columns(), |axis, row| {
            vector::add_scaled(row, if known { sd } else { 1.0 }, root.column(axis))
        });
        let normal = Normal::from_root(factor).mean(self.state.listed(
            solution.frame.coefficients(&self.state.weights, solution.frame.target_origin()),
        ));
        let prior = if known {
            Prior::gaussian(normal).noise_precision(1.0 / (sd * sd))
        } else {
            Prior::conjugate(normal, 0.5 * dof, 0.5 * dof * sd * sd)
        };
        Ok(prior.intercept(solution.frame.intercept))
    }
}
