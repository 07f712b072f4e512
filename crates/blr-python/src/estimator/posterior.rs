//! An estimator's posterior at one moment, which later rows do not change.

use std::borrow::Cow;
use std::sync::Arc;

use blr::{Fitted, Interval, Level, Predictions, Predictive, Scores, Status, Student, checkpoint};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::outcomes::{Data, Outcomes};
use crate::arrays::{Features, NewMatrix, NewVector, Selected, Vector, View, numbers, to_numpy};
use crate::error::{refusal, value_error};
use crate::threads::{self, Size};

type Pair<'py> = (NewVector<'py>, NewVector<'py>);

/// Coefficients are listed intercept first.
#[pyclass(frozen, module = "blr._native")]
pub(crate) struct Posterior {
    pub(super) fit: Arc<Fitted>,
    /// The columns that the noise varies with.
    pub(super) noise_columns: Arc<[usize]>,
    pub(super) names: Option<Arc<[String]>>,
}

impl Posterior {
    fn precisions<'a>(
        &self,
        features: &View<'_>,
        given: Option<&'a [f64]>,
    ) -> blr::Result<Option<Cow<'a, [f64]>>> {
        self.fit.precisions(&Selected::new(features, &self.noise_columns)?, given)
    }

    fn predictions(&self, features: &View<'_>, given: Option<&[f64]>) -> blr::Result<Predictions> {
        self.fit
            .posterior()
            .predict_weighted(features, self.precisions(features, given)?.as_deref())
    }

    fn run<T: Send>(
        &self,
        py: Python<'_>,
        size: Size,
        job: impl FnOnce(&blr::Posterior) -> blr::Result<T> + Send,
    ) -> PyResult<T> {
        threads::run(py, size, || {
            job(self.fit.posterior()).map_err(|error| refusal(error, self.names.as_deref()))
        })
    }

    /// As [`Posterior::run`], for a job that keeps up to `numbers` numbers for each of some rows.
    fn at_rows<T: Send>(
        &self,
        py: Python<'_>,
        features: &View<'_>,
        numbers: usize,
        job: impl FnOnce(&blr::Posterior) -> blr::Result<T> + Send,
    ) -> PyResult<T> {
        self.run(py, features.size(), |posterior| {
            checkpoint::room(features.dimensions().0 * numbers);
            job(posterior)
        })
    }

    fn size(&self, rows: usize) -> Size {
        Size::of(rows, self.fit.posterior().features())
    }

    fn solving(&self) -> Size {
        Size::solving(0, self.fit.posterior().features())
    }

    fn coefficients(&self, py: Python<'_>) -> PyResult<Vec<blr::Coefficient>> {
        self.run(py, self.solving(), |posterior| Ok(posterior.coefficients()))
    }
}

#[pymethods]
impl Posterior {
    #[getter]
    fn intercept(&self) -> f64 {
        self.fit.posterior().intercept()
    }

    #[getter]
    fn slopes<'py>(&self, py: Python<'py>) -> NewVector<'py> {
        self.fit.posterior().slopes().to_vec().into_pyarray(py)
    }

    /// The position of the first slope among the coefficients.
    #[getter]
    fn first_slope(&self) -> usize {
        self.fit.posterior().mean().len() - self.fit.posterior().features()
    }

    #[getter]
    fn noise_sd(&self) -> f64 {
        self.fit.posterior().noise_sd()
    }

    #[getter]
    fn dof(&self) -> f64 {
        self.fit.posterior().dof()
    }

    #[getter]
    fn log_evidence(&self) -> Option<f64> {
        self.fit.posterior().log_evidence()
    }

    #[getter]
    fn r_squared(&self, py: Python<'_>) -> PyResult<Option<f64>> {
        self.run(py, self.solving(), |posterior| Ok(posterior.r_squared()))
    }

    fn prior_shares<'py>(&self, py: Python<'py>) -> PyResult<NewVector<'py>> {
        Ok(self.run(py, self.solving(), |posterior| Ok(posterior.prior_shares()))?.into_pyarray(py))
    }

    #[getter]
    fn tail_dof(&self) -> Option<f64> {
        self.fit.reweighted()?.tail_dof()
    }

    #[getter]
    fn noise_slopes<'py>(&self, py: Python<'py>) -> Option<NewVector<'py>> {
        Some(self.fit.reweighted()?.noise_slopes()?.to_vec().into_pyarray(py))
    }

    fn trust<'py>(
        &self,
        py: Python<'py>,
        features: Features<'_>,
        outcomes: Outcomes<'_>,
    ) -> PyResult<NewVector<'py>> {
        let (features, numbers) = (features.view()?, outcomes.numbers());
        let trust = self.at_rows(py, &features, 4, |_| {
            numbers.beside(&features).observe(&self.noise_columns, |rows| self.fit.trust(rows))
        })?;
        Ok(trust.into_pyarray(py))
    }

    fn sds<'py>(&self, py: Python<'py>) -> PyResult<NewVector<'py>> {
        let sds = self.coefficients(py)?.into_iter().map(|each| each.distribution.sd());
        Ok(sds.collect::<Vec<_>>().into_pyarray(py))
    }

    fn kept(&self, py: Python<'_>) -> PyResult<Vec<bool>> {
        Ok(self.coefficients(py)?.iter().map(|each| each.status == Status::Fitted).collect())
    }

    fn intervals<'py>(&self, py: Python<'py>, level: f64) -> PyResult<Pair<'py>> {
        let level = Level::new(level).map_err(value_error)?;
        let marginals = self.coefficients(py)?.into_iter().map(|each| each.distribution);
        Ok(pair(py, ends(level, marginals)))
    }

    /// Where the covariance is infinite, so is every entry that the model does not hold at zero.
    fn covariance<'py>(&self, py: Python<'py>) -> PyResult<NewMatrix<'py>> {
        let covariance = self.run(py, self.solving(), |posterior| {
            Ok(posterior.covariance().unwrap_or_else(|| {
                let scales = posterior.scale_matrix();
                blr::Matrix::from_fn(scales.rows(), scales.columns(), |row, column| {
                    let scale = scales[(row, column)];
                    if scale == 0.0 { 0.0 } else { scale * f64::INFINITY }
                })
            }))
        })?;
        to_numpy(py, covariance)
    }

    fn predict<'py>(&self, py: Python<'py>, features: Features<'_>) -> PyResult<NewVector<'py>> {
        let features = features.view()?;
        let means =
            self.at_rows(py, &features, 1, |posterior| posterior.predict_means(&features))?;
        Ok(means.into_pyarray(py))
    }

    fn predict_sd<'py>(
        &self,
        py: Python<'py>,
        features: Features<'_>,
        precisions: Option<Vector<'_>>,
        with_noise: bool,
    ) -> PyResult<Pair<'py>> {
        let (features, precisions) = (features.view()?, precisions.as_ref().map(numbers));
        let columns = self.at_rows(py, &features, 6, |_| {
            let predictions = self.predictions(&features, precisions.as_deref())?;
            Ok(if with_noise {
                predictions.into_means_and_sds()
            } else {
                predictions.iter().map(|each| (each.mean(), each.curve().sd())).unzip()
            })
        })?;
        Ok(pair(py, columns))
    }

    fn predict_interval<'py>(
        &self,
        py: Python<'py>,
        features: Features<'_>,
        level: f64,
        precisions: Option<Vector<'_>>,
        with_noise: bool,
    ) -> PyResult<Pair<'py>> {
        let (features, precisions) = (features.view()?, precisions.as_ref().map(numbers));
        let pick = |each: Predictive| if with_noise { each.observation() } else { each.curve() };
        let columns = self.at_rows(py, &features, 6, |_| {
            let level = Level::new(level)?;
            let predictions = self.predictions(&features, precisions.as_deref())?;
            Ok(ends(level, predictions.iter().map(pick)))
        })?;
        Ok(pair(py, columns))
    }

    fn sample_coefficients<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        seed: u64,
    ) -> PyResult<NewMatrix<'py>> {
        let draws = self.run(py, self.size(count), |posterior| {
            Ok(posterior.sample(&mut ChaCha8Rng::seed_from_u64(seed), count)?.coefficients())
        })?;
        to_numpy(py, draws)
    }

    fn sample_at<'py>(
        &self,
        py: Python<'py>,
        features: Features<'_>,
        count: usize,
        seed: u64,
        precisions: Option<Vector<'_>>,
        with_noise: bool,
    ) -> PyResult<NewMatrix<'py>> {
        let (features, precisions) = (features.view()?, precisions.as_ref().map(numbers));
        let rows = features.dimensions().0;
        // A drawn value costs a small part of what a row does.
        let size = self.size(count.max(rows).max(rows.saturating_mul(count) / 16));
        let values = self.run(py, size, |posterior| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let draws = posterior.sample(&mut rng, count)?;
            if with_noise {
                let precisions = self.precisions(&features, precisions.as_deref())?;
                draws.observations(&features, precisions.as_deref(), &mut rng)
            } else {
                draws.curves(&features)
            }
        })?;
        to_numpy(py, values)
    }

    /// Returns the fields of `blr.LeaveOneOut`.
    fn leave_one_out<'py>(
        &self,
        py: Python<'py>,
        features: Features<'_>,
        outcomes: Outcomes<'_>,
        level: f64,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (features, numbers) = (features.view()?, outcomes.numbers());
        let data @ Data { targets, weights, .. } = numbers.beside(&features);
        let kept = 10 + size_of::<Option<Predictive>>() / size_of::<f64>();
        let (columns, scores) = self.at_rows(py, &features, kept, |_| {
            let (mut level, mut scores) = (Level::new(level)?, Scores::new(Level::new(level)?));
            let left_out =
                data.observe(&self.noise_columns, |rows| self.fit.leave_one_out(rows))?;
            let [mut mean, mut sd, mut lower, mut upper] =
                [(); 4].map(|()| vec![f64::NAN; targets.len()]);
            for (row, prediction) in left_out.predictions().iter().enumerate() {
                checkpoint::pass();
                let Some(prediction) = prediction else { continue };
                (mean[row], sd[row]) = (prediction.mean(), prediction.sd());
                Interval { lower: lower[row], upper: upper[row] } =
                    level.interval(&prediction.observation());
                scores.add(prediction, targets[row], weights.of(row).count);
            }
            Ok(([mean, sd, lower, upper, left_out.leverages().to_vec()], scores))
        })?;
        let fields = PyDict::new(py);
        for (name, column) in ["mean", "sd", "lower", "upper", "leverage"].into_iter().zip(columns)
        {
            fields.set_item(name, column.into_pyarray(py))?;
        }
        fields.set_item("rmse", scores.mean_squared_error().map(f64::sqrt))?;
        fields.set_item("log_density", scores.log_density())?;
        fields.set_item("log_density_error", scores.log_density_error())?;
        fields.set_item("coverage", scores.coverage())?;
        Ok(fields)
    }
}

/// Returns the lower and the upper end of each distribution's interval.
fn ends(mut level: Level, distributions: impl Iterator<Item = Student>) -> (Vec<f64>, Vec<f64>) {
    distributions
        .inspect(|_| checkpoint::pass())
        .map(|each| level.interval(&each))
        .map(|ends| (ends.lower, ends.upper))
        .unzip()
}

fn pair(py: Python<'_>, (first, second): (Vec<f64>, Vec<f64>)) -> Pair<'_> {
    (first.into_pyarray(py), second.into_pyarray(py))
}
