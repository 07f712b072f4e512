//! The rows that an estimator has learned.

use std::sync::Arc;

use blr::{Forgetting, Online, Summary, Weight};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use super::outcomes::Outcomes;
use super::pickle;
use super::posterior::Posterior;
use super::settings::Settings;
use crate::arrays::{self, Features};
use crate::error::{refusal, value_error};
use crate::threads::{self, Shared, Size};

/// A model that several threads may use at once.
#[pyclass(frozen, module = "blr._native")]
pub(crate) struct Model {
    #[pyo3(get)]
    features: usize,
    names: Option<Arc<[String]>>,
    /// The number of rows in the window, if there is one.
    kept: usize,
    /// The columns that the noise varies with.
    noise_columns: Arc<[usize]>,
    state: Shared<blr::Model>,
}

impl Model {
    fn holding(model: blr::Model, noise_columns: Vec<usize>, names: Option<Vec<String>>) -> Self {
        let kept =
            if let Forgetting::Window(kept) = model.online().forgetting() { kept } else { 0 };
        let (features, names) = (model.online().features(), names.map(Arc::from));
        Self {
            features,
            names,
            kept,
            noise_columns: noise_columns.into(),
            state: Shared::new(model),
        }
    }

    /// Runs a `job` that takes in `rows` rows. Under a window, any job may read the window's rows too.
    #[inline]
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        rows: usize,
        job: impl FnOnce(&mut blr::Model) -> blr::Result<T> + Send,
    ) -> PyResult<T> {
        self.state.with(py, Size::of(rows.max(self.kept), self.features), |state| {
            job(state).map_err(|error| refusal(error, self.names.as_deref()))
        })
    }

    /// As [`Model::with`], for a job that changes the rows. New `settings` apply to the earlier rows too,
    /// and are kept only if the job succeeds.
    #[inline]
    fn change(
        &self,
        py: Python<'_>,
        rows: usize,
        settings: Option<&Settings>,
        job: impl FnOnce(&mut Online) -> blr::Result<()> + Send,
    ) -> PyResult<()> {
        self.with(py, rows, |model| {
            match settings.filter(|settings| !model.follows(&settings.spec)) {
                None => job(model.online_mut()?),
                Some(settings) => {
                    let mut changed = model.with_spec(&settings.spec)?;
                    job(changed.online_mut()?).map(|()| *model = changed)
                }
            }
        })
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(settings: &Settings, features: usize, names: Option<Vec<String>>) -> PyResult<Self> {
        let spec = &settings.spec;
        let model =
            spec.check_incremental().and_then(|()| blr::Model::new(spec, Summary::new(features)));
        Ok(Self::holding(model.map_err(|error| refusal(error, None))?, Vec::new(), names))
    }

    /// Returns the model of some rows, which a reweighted fit must be given all at once.
    #[staticmethod]
    fn of(
        py: Python<'_>,
        settings: &Settings,
        features: Features<'_>,
        outcomes: Outcomes<'_>,
        names: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let (view, numbers) = (features.view()?, outcomes.numbers());
        let noise_columns = settings.noise_columns(view.dimensions().1, names.as_deref())?;
        let size = settings.spec.reweighted_by().map_or(view.size(), |_| Size::Large);
        let model = threads::run(py, size, || {
            let fit = numbers
                .beside(&view)
                .observe(&noise_columns, |rows| blr::Model::fit(&settings.spec, rows));
            fit.map_err(|error| refusal(error, names.as_deref()))
        })?;
        Ok(Self::holding(model, noise_columns, names))
    }

    #[getter]
    fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    #[getter]
    fn has_names(&self) -> bool {
        self.names.is_some()
    }

    #[getter]
    fn rows(&self, py: Python<'_>) -> PyResult<u64> {
        self.with(py, 0, |model| Ok(model.online().rows()))
    }

    #[pyo3(signature = (features, outcomes, settings = None))]
    fn learn_rows(
        &self,
        py: Python<'_>,
        features: Features<'_>,
        outcomes: Outcomes<'_>,
        settings: Option<&Settings>,
    ) -> PyResult<()> {
        let (view, numbers) = (features.view()?, outcomes.numbers());
        let data = numbers.beside(&view);
        self.change(py, view.dimensions().0, settings, |online| {
            online.learn_rows(data.features, data.targets, data.weights)
        })
    }

    #[pyo3(signature = (x, y, sample_weight, precision, settings = None))]
    fn learn_one(
        &self,
        x: &Bound<'_, PyAny>,
        y: f64,
        sample_weight: f64,
        precision: f64,
        settings: Option<&Settings>,
    ) -> PyResult<()> {
        let (row, weight) = (arrays::row(x)?, Weight { precision, count: sample_weight });
        self.change(x.py(), 1, settings, |online| online.learn_weighted(&row, y, weight))
    }

    /// Returns the mean and the standard deviation, or `None` while the rows give no posterior.
    fn predict_one(
        &self,
        x: &Bound<'_, PyAny>,
        precision: Option<f64>,
    ) -> PyResult<Option<(f64, f64)>> {
        let (row, precision) = (arrays::row(x)?, precision.unwrap_or(0.0));
        let next =
            self.with(x.py(), 1, |model| model.predict_row(&row, &self.noise_columns, precision))?;
        Ok(next.map(|next| (next.mean(), next.sd())))
    }

    #[pyo3(signature = (other, settings = None))]
    fn merge(&self, py: Python<'_>, other: &Self, settings: Option<&Settings>) -> PyResult<()> {
        if self.names != other.names && self.features == other.features {
            return Err(value_error(
                "the models' columns have different names or another order, so they cannot be merged",
            ));
        }
        // A copy, so that two locks are never held at once.
        let other = other
            .with(py, 0, |model| model.expect_incremental().map(|()| model.online().clone()))?;
        self.change(py, 0, settings, |online| online.merge(&other))
    }

    fn posterior(&self, py: Python<'_>) -> PyResult<Posterior> {
        let fit = self.with(py, 0, |model| model.fitted().cloned())?;
        Ok(Posterior { fit, noise_columns: self.noise_columns.clone(), names: self.names.clone() })
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        let state = Shared::new(self.with(py, 0, |state| Ok(state.clone()))?);
        Ok(Self {
            names: self.names.clone(),
            noise_columns: self.noise_columns.clone(),
            state,
            ..*self
        })
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.__copy__(memo.py())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let saved = self.with(py, 0, |model| Ok(pickle::write(model, &self.noise_columns)))??;
        let restore = py.get_type::<Self>().getattr("restore")?;
        (restore, (saved, self.names())).into_pyobject(py)
    }

    #[classmethod]
    fn restore(
        class: &Bound<'_, PyType>,
        saved: &str,
        names: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let (model, noise_columns) = threads::run(class.py(), Size::Large, || pickle::read(saved))?;
        Ok(Self::holding(model, noise_columns, names))
    }
}
