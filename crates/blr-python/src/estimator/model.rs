//! The rows that an estimator has learned.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use blr::{Forgetting, Online, Summary, Weight, checkpoint};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use super::outcomes::Outcomes;
use super::pickle;
use super::posterior::Posterior;
use super::settings::Settings;
use crate::arrays::{self, Features, Number};
use crate::error::{refusal, value_error};
use crate::memory::{in_window, room_to_load, room_to_save};
use crate::threads::{self, Shared, Size};

/// Up to this many columns, retuning within `predict_one` takes a fraction of a second. With fewer, handing
/// each row to another thread would cost more than predicting it.
const QUICK_TO_TUNE: usize = 1000;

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
    /// Whether the posterior has been worked out since the last row, and so is quick to get.
    solved: AtomicBool,
    /// Whether it has just been read from a pickle of format 1 whose prior was `auto`.
    #[pyo3(get)]
    was_auto: bool,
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
            solved: false.into(),
            was_auto: false,
            state: Shared::new(model),
        }
    }

    /// Under a window, any job may read the window's rows too.
    #[inline]
    fn one_row(&self) -> Size {
        Size::of(self.kept.max(1), self.features).min(Size::Large)
    }

    /// Of a job that works on all that the model holds.
    fn whole(&self) -> Size {
        Size::solving(self.kept, self.features)
    }

    #[inline]
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        size: Size,
        job: impl FnOnce(&mut blr::Model) -> blr::Result<T> + Send,
    ) -> PyResult<T> {
        self.state.with(py, size, |state| {
            job(state).map_err(|error| refusal(error, self.names.as_deref()))
        })
    }

    /// As [`Model::with`], for a job that changes the rows. New `settings` apply to the earlier rows too,
    /// and are kept only if the job succeeds.
    #[inline]
    fn change(
        &self,
        py: Python<'_>,
        size: Size,
        settings: Option<&Settings>,
        job: impl FnOnce(&mut Online) -> blr::Result<()> + Send,
    ) -> PyResult<()> {
        self.solved.store(false, Relaxed);
        self.with(py, size, |model| {
            let mut changed = match settings.filter(|settings| !model.follows(&settings.spec)) {
                Some(settings) => model.with_spec(&settings.spec)?,
                None if size == Size::Long => copy(model),
                None => return job(model.online_mut()?),
            };
            job(changed.online_mut()?)?;
            checkpoint::pass();
            *model = changed;
            Ok(())
        })
    }
}

fn copy(model: &blr::Model) -> blr::Model {
    let _room = checkpoint::room(in_window(model.online()));
    model.clone()
}

#[pymethods]
impl Model {
    #[new]
    fn new(
        py: Python<'_>,
        settings: &Settings,
        features: usize,
        names: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let spec = &settings.spec;
        let model = threads::run(py, Size::solving(0, features), || {
            let empty = |()| blr::Model::new(spec, Summary::new(features));
            spec.check_incremental().and_then(empty).map_err(|error| refusal(error, None))
        })?;
        Ok(Self::holding(model, Vec::new(), names))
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
        let (rows, columns) = view.dimensions();
        let size =
            settings.spec.reweighted_by().map_or(Size::solving(rows, columns), |_| Size::Long);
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
        self.with(py, Size::Small, |model| Ok(model.online().rows()))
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
        let size = Size::solving(view.dimensions().0, self.features);
        self.change(py, size, settings, |online| {
            online.learn_rows(data.features, data.targets, data.weights)
        })
    }

    #[pyo3(signature = (x, y, sample_weight, precision, settings = None))]
    fn learn_one(
        &self,
        x: &Bound<'_, PyAny>,
        y: Number,
        sample_weight: Number,
        precision: Number,
        settings: Option<&Settings>,
    ) -> PyResult<()> {
        let (row, weight) =
            (arrays::row(x)?, Weight { precision: precision.0, count: sample_weight.0 });
        self.change(x.py(), self.one_row(), settings, |online| {
            online.learn_weighted(&row, y.0, weight)
        })
    }

    /// Returns the mean and the standard deviation, or `None` while the rows give no posterior.
    fn predict_one(
        &self,
        x: &Bound<'_, PyAny>,
        precision: Option<Number>,
    ) -> PyResult<Option<(f64, f64)>> {
        let (row, precision) = (arrays::row(x)?, precision.map_or(0.0, |given| given.0));
        // Only a retuning has checkpoints, and it changes the model once it has ended.
        let size = if self.features > QUICK_TO_TUNE { Size::Long } else { self.one_row() };
        let next = self
            .with(x.py(), size, |model| model.predict_row(&row, &self.noise_columns, precision))?;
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
            .with(py, other.whole(), |model| model.expect_incremental().map(|()| copy(model)))?;
        self.change(py, self.whole(), settings, |online| online.merge(other.online()))
    }

    fn posterior(&self, py: Python<'_>) -> PyResult<Posterior> {
        let size = if self.solved.load(Relaxed) { self.one_row() } else { self.whole() };
        let fit = self.with(py, size, |model| model.fitted().cloned())?;
        self.solved.store(true, Relaxed);
        Ok(Posterior { fit, noise_columns: self.noise_columns.clone(), names: self.names.clone() })
    }

    /// Says so if the rows contradict a prior that was stated.
    fn prior_conflict(&self, py: Python<'_>) -> PyResult<Option<String>> {
        let name = |feature: usize| match &self.names {
            Some(names) => blr_text::named(&names[feature]),
            None => blr::Column::Feature(feature).to_string(),
        };
        self.with(py, self.whole(), |model| {
            let note = blr_table::prior_conflict(model.online(), model.fitted()?.posterior(), name);
            Ok(note.map(|note| note.worded(crate::wording::keyword)))
        })
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        let state = Shared::new(self.with(py, self.whole(), |model| Ok(copy(model)))?);
        Ok(Self {
            names: self.names.clone(),
            noise_columns: self.noise_columns.clone(),
            solved: false.into(),
            was_auto: false,
            state,
            ..*self
        })
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.__copy__(memo.py())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let saved = self.with(py, self.whole(), |model| {
            room_to_save(model.online());
            Ok(pickle::write(model, &self.noise_columns))
        })??;
        let restore = py.get_type::<Self>().getattr("restore")?;
        (restore, (saved, self.names())).into_pyobject(py)
    }

    #[classmethod]
    fn restore(
        class: &Bound<'_, PyType>,
        saved: &str,
        names: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let (model, noise_columns) = threads::run(class.py(), Size::Long, || {
            room_to_load(saved.len());
            pickle::read(saved)
        })?;
        let was_auto = pickle::is_format_1(saved) && model.online().prior().name() == "ridge";
        Ok(Self { was_auto, ..Self::holding(model, noise_columns, names) })
    }
}
