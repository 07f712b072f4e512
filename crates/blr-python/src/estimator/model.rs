//! The rows that an estimator has learned.

use std::borrow::Cow;
use std::sync::Arc;

use blr::{Forgetting, MatRef, Online, Summary, Weight};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};
use serde::{Deserialize, Serialize};

use super::fit::{Fit, NoiseFit};
use super::outcomes::{Data, Outcomes};
use super::settings::ALL_ROWS_AT_ONCE;
use super::{Posterior, Settings};
use crate::arrays::{self, Features, View};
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
    state: Shared<State>,
}

#[derive(Clone)]
struct State {
    /// `None` for a reweighted fit, which takes no more rows.
    online: Option<Online>,
    /// From when it is asked for until the next row.
    fit: Option<Arc<Fit>>,
}

/// What a pickle holds.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "there is only ever one, briefly")]
enum Saved<'a> {
    Online(Cow<'a, Online>),
    Reweighted(Cow<'a, NoiseFit>),
}

impl State {
    fn online(&mut self) -> blr::Result<&mut Online> {
        self.online.as_mut().ok_or(ALL_ROWS_AT_ONCE)
    }

    fn reweighted(&self) -> Option<&NoiseFit> {
        self.fit.as_deref().and_then(Fit::reweighted)
    }

    fn fit(&mut self) -> blr::Result<&Arc<Fit>> {
        let fit = match self.fit.take() {
            Some(fit) => fit,
            None => {
                let online = self.online()?;
                let forgets = online.forgetting() != Forgetting::Never;
                Arc::new(Fit::Plain { posterior: online.posterior()?, forgets })
            }
        };
        Ok(self.fit.insert(fit))
    }
}

impl Model {
    fn online(online: Online, names: Option<Vec<String>>) -> Self {
        let kept = if let Forgetting::Window(kept) = online.forgetting() { kept } else { 0 };
        let (features, state) = (online.features(), State { online: Some(online), fit: None });
        Self { features, names: names.map(Arc::from), kept, state: Shared::new(state) }
    }

    fn reweighted(fit: NoiseFit, names: Option<Vec<String>>) -> Self {
        let features = fit.fitted.posterior().features();
        let state = State { online: None, fit: Some(Arc::new(Fit::Reweighted(fit))) };
        Self { features, names: names.map(Arc::from), kept: 0, state: Shared::new(state) }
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
        self.with(py, rows, |state| {
            let online = state.online()?;
            match settings.filter(|settings| !settings.are_those_of(online)) {
                None => job(online)?,
                Some(settings) => {
                    let mut changed = settings.continue_from(online)?;
                    job(&mut changed)?;
                    *online = changed;
                }
            }
            state.fit = None;
            Ok(())
        })
    }

    fn learn(
        &self,
        py: Python<'_>,
        data: Data<'_, '_>,
        settings: Option<&Settings>,
    ) -> PyResult<()> {
        self.change(py, data.features.dimensions().0, settings, |online| {
            online.learn_rows(data.features, data.targets, data.weights)
        })
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(settings: &Settings, features: usize, names: Option<Vec<String>>) -> PyResult<Self> {
        Ok(Self::online(settings.start(Summary::new(features)).map_err(value_error)?, names))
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
        let (data, width) = (numbers.beside(&view), view.dimensions().1);
        let Some(reweighting) = settings.reweighting() else {
            let model = Self::new(settings, width, names)?;
            return model.learn(py, data, None).map(|()| model);
        };
        let noise_columns = settings.noise_columns(width, names.as_deref())?;
        let fit = threads::run(py, Size::Large, || {
            NoiseFit::new(&reweighting, noise_columns, data)
                .map_err(|error| refusal(error, names.as_deref()))
        })?;
        Ok(Self::reweighted(fit, names))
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
        self.with(py, 0, |state| match state.reweighted() {
            Some(fit) => Ok(fit.rows),
            None => Ok(state.online()?.rows()),
        })
    }

    #[pyo3(signature = (features, outcomes, settings = None))]
    fn learn_rows(
        &self,
        py: Python<'_>,
        features: Features<'_>,
        outcomes: Outcomes<'_>,
        settings: Option<&Settings>,
    ) -> PyResult<()> {
        self.learn(py, outcomes.numbers().beside(&features.view()?), settings)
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
        let next = self.with(x.py(), 1, |state| match &mut state.online {
            Some(online) => online.predict_weighted(&row, precision),
            None => {
                let row = View::Packed(MatRef::row_major(&row, 1, row.len())?);
                Ok(state.fit()?.predict(&row, Some(&[precision]))?.get(0))
            }
        })?;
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
        let other = other.with(py, 0, |state| state.online().cloned())?;
        self.change(py, 0, settings, |online| online.merge(&other))
    }

    fn posterior(&self, py: Python<'_>) -> PyResult<Posterior> {
        Ok(Posterior::new(self.with(py, 0, |state| state.fit().cloned())?, self.names.clone()))
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        let state = Shared::new(self.with(py, 0, |state| Ok(state.clone()))?);
        Ok(Self { names: self.names.clone(), state, ..*self })
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.__copy__(memo.py())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let saved = self.with(py, 0, |state| {
            Ok(serde_json::to_string(&match state.reweighted() {
                Some(fit) => Saved::Reweighted(Cow::Borrowed(fit)),
                None => {
                    Saved::Online(Cow::Borrowed(state.online.as_ref().ok_or(ALL_ROWS_AT_ONCE)?))
                }
            }))
        })?;
        let restore = py.get_type::<Self>().getattr("restore")?;
        (restore, (saved.map_err(value_error)?, self.names())).into_pyobject(py)
    }

    #[classmethod]
    fn restore(
        class: &Bound<'_, PyType>,
        saved: &str,
        names: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let saved = threads::run(class.py(), Size::Large, || {
            serde_json::from_str(saved)
                .map_err(|error| value_error(format!("cannot read the pickled model: {error}")))
        })?;
        Ok(match saved {
            Saved::Online(online) => Self::online(online.into_owned(), names),
            Saved::Reweighted(fit) => Self::reweighted(fit.into_owned(), names),
        })
    }
}
