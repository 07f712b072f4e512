//! The rows that an estimator has learned.

use std::sync::Arc;

use blr::{Forgetting, Online, Summary, Weight, Weights};
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Posterior, Settings};
use crate::arrays::{self, Features, Vector, numbers};
use crate::error::{refusal, value_error};
use crate::threads::{Shared, Size};

/// An online model that several threads may use at once.
#[pyclass(frozen, module = "blr._native")]
pub(crate) struct Model {
    #[pyo3(get)]
    features: usize,
    names: Option<Arc<[String]>>,
    /// The number of rows in the window, if there is one.
    kept: usize,
    state: Shared<State>,
}

struct State {
    online: Online,
    /// The posterior, from when it is asked for until the next row.
    posterior: Option<Arc<blr::Posterior>>,
}

/// What a pickle holds.
#[derive(Serialize, Deserialize)]
struct Saved<N, O> {
    names: Option<N>,
    online: O,
}

impl Model {
    fn holding(online: Online, names: Option<Arc<[String]>>) -> Self {
        let kept = if let Forgetting::Window(kept) = online.forgetting() { kept } else { 0 };
        Self {
            features: online.features(),
            names,
            kept,
            state: Shared::new(State { online, posterior: None }),
        }
    }

    /// Runs a `job` that takes in `rows` rows. Under a window, any job may read the window's rows too.
    #[inline]
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        rows: usize,
        job: impl FnOnce(&mut State) -> blr::Result<T> + Send,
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
        self.with(py, rows, |State { online, posterior }| {
            match settings.filter(|settings| !settings.are_those_of(online)) {
                None => job(online)?,
                Some(settings) => {
                    let mut changed = settings.continue_from(online)?;
                    job(&mut changed)?;
                    *online = changed;
                }
            }
            *posterior = None;
            Ok(())
        })
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<Online> {
        self.with(py, 0, |state| Ok(state.online.clone()))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(settings: &Settings, features: usize, names: Option<Vec<String>>) -> PyResult<Self> {
        let online = settings.start(Summary::new(features)).map_err(value_error)?;
        Ok(Self::holding(online, names.map(Arc::from)))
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
        self.with(py, 0, |state| Ok(state.online.rows()))
    }

    #[pyo3(signature = (features, targets, counts, precisions, settings = None))]
    fn learn_rows(
        &self,
        py: Python<'_>,
        features: Features<'_>,
        targets: Vector<'_>,
        counts: Option<Vector<'_>>,
        precisions: Option<Vector<'_>>,
        settings: Option<&Settings>,
    ) -> PyResult<()> {
        let (features, targets) = (features.view()?, numbers(&targets));
        let (counts, precisions) = (counts.as_ref().map(numbers), precisions.as_ref().map(numbers));
        let weights = Weights { counts: counts.as_deref(), precisions: precisions.as_deref() };
        self.change(py, features.dimensions().0, settings, |online| {
            online.learn_rows(&features, &*targets, weights)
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
        let next = self.with(x.py(), 1, |state| state.online.predict_weighted(&row, precision))?;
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
        let other = other.snapshot(py)?;
        self.change(py, 0, settings, |online| online.merge(&other))
    }

    fn posterior(&self, py: Python<'_>) -> PyResult<Posterior> {
        self.with(py, 0, |State { online, posterior }| {
            let posterior = match posterior {
                Some(posterior) => posterior,
                None => posterior.insert(Arc::new(online.posterior()?)),
            };
            Ok(Posterior::new(posterior.clone(), self.names.clone(), online.forgetting()))
        })
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(Self::holding(self.snapshot(py)?, self.names.clone()))
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.__copy__(memo.py())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        let saved = self.with(py, 0, |state| {
            Ok(serde_json::to_string(&Saved {
                names: self.names.as_deref(),
                online: &state.online,
            }))
        })?;
        Ok((py.get_type::<Self>().getattr("restore")?, (saved.map_err(value_error)?,)))
    }

    #[classmethod]
    fn restore(class: &Bound<'_, pyo3::types::PyType>, saved: &str) -> PyResult<Self> {
        let saved: Saved<Vec<String>, Online> =
            class
                .py()
                .detach(|| serde_json::from_str(saved))
                .map_err(|error| value_error(format!("cannot read the pickled model: {error}")))?;
        Ok(Self::holding(saved.online, saved.names.map(Arc::from)))
    }
}
