//! The model of a table.

use std::path::PathBuf;
use std::sync::Arc;

use blr_table::{
    Comparison, Formula, Method, Model, NewLevels, Output, PREDICTION_COLUMNS, Repeats, Sampling,
    Tally, prior_named,
};
use blr_text::{Message, Printed};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use super::Table;
use super::figure::{Choices, Figure};
use super::options::FitOptions;
use super::source::Conventions;
use crate::arrays::{NewMatrix, NewVector, to_numpy};
use crate::error::table_error;
use crate::memory::{room_to_load, room_to_save};
use crate::threads::{self, Shared, Size};
use crate::wording::keyword;

/// A result as JSON, and as text.
type Texts = (String, String);

type Columns<'py> = Vec<(&'static str, NewVector<'py>)>;

fn texts(result: impl Printed) -> Texts {
    let result = result.worded(keyword);
    (result.to_json(), result.to_string())
}

fn worded(note: &Message) -> String {
    note.worded(keyword)
}

/// What to warn of in rows that were not skipped.
fn cautions(tally: &Tally) -> Vec<String> {
    tally.spelling_note().iter().chain(&tally.cautions()).map(worded).collect()
}

/// The note on skipped rows, and the cautions.
type Notes = (Option<String>, Vec<String>);

fn notes(tally: &Tally) -> Notes {
    (tally.note().as_ref().map(worded), cautions(tally))
}

/// The file that results go to, and what goes in front of them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Writing {
    output: PathBuf,
    /// The files that are being read.
    inputs: Vec<PathBuf>,
    keep: Vec<String>,
    raw: bool,
}

impl Writing {
    fn output(self) -> blr_table::Result<Output<'static>> {
        Ok(Output::file(&self.output, &self.inputs, |_| {})?.keep(self.keep).raw(self.raw))
    }
}

/// A model that several threads may use at once.
#[pyclass(frozen, module = "blr._native")]
pub(crate) struct TableModel(Shared<Arc<Model>>);

fn run<T: Send>(py: Python<'_>, job: impl FnOnce() -> blr_table::Result<T> + Send) -> PyResult<T> {
    threads::run(py, Size::Long, || job().map_err(table_error))
}

impl TableModel {
    fn holding(model: Model) -> Self {
        Self(Shared::new(Arc::new(model)))
    }

    /// Of a job that reads no rows.
    fn size(&self, py: Python<'_>) -> PyResult<Size> {
        let features = self.0.with(py, Size::Small, |model| Ok(model.online().features()))?;
        Ok(Size::solving(0, features).max(Size::Large))
    }

    /// Returns the model as it is now, which later rows do not change.
    fn snapshot(&self, py: Python<'_>) -> PyResult<Arc<Model>> {
        self.0.with(py, self.size(py)?, |model| {
            // Worked out under the lock, so that a fork never finds another thread halfway through it.
            _ = model.posterior();
            Ok(model.clone())
        })
    }

    pub(super) fn read<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&Model) -> blr_table::Result<T> + Send,
    ) -> PyResult<T> {
        let model = self.snapshot(py)?;
        run(py, || job(&model))
    }

    /// As [`TableModel::read`], for a job that reads no rows.
    fn describe<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&Model) -> blr_table::Result<T> + Send,
    ) -> PyResult<T> {
        let model = self.snapshot(py)?;
        threads::run(py, self.size(py)?, || job(&model).map_err(table_error))
    }

    fn change<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Model) -> blr_table::Result<T> + Send,
    ) -> PyResult<T> {
        // A table model works on a copy of itself, so a job that stops changes nothing.
        self.0.with(py, Size::Long, |model| job(Arc::make_mut(model)).map_err(table_error))
    }
}

#[pymethods]
impl TableModel {
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        formula: &str,
        table: &Table,
        options: FitOptions,
        like: Option<&Self>,
    ) -> PyResult<Self> {
        let like = like.map(|like| like.snapshot(py)).transpose()?;
        run(py, || Model::fit(&formula.parse()?, &table.0, &options.settings(like.as_deref())?))
            .map(Self::holding)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, || {
            room_to_load(path.metadata().map_or(0, |file| file.len() as usize));
            Model::load(path)
        })
        .map(Self::holding)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.describe(py, |model| {
            room_to_save(model.online());
            model.save(path)
        })
    }

    /// Returns the notes on the rows that were learned so far.
    fn notes(&self, py: Python<'_>) -> PyResult<Notes> {
        self.describe(py, |model| Ok(notes(&model.tally())))
    }

    fn upgrade_note(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.0.with(py, Size::Large, |model| Ok(model.upgrade_note().as_ref().map(worded)))
    }

    /// Returns a model that predicts new levels in this way: the same one, if that is the default.
    fn meeting<'py>(this: Bound<'py, Self>, new_levels: &str) -> PyResult<Bound<'py, Self>> {
        match new_levels.parse().map_err(table_error)? {
            NewLevels::Widen => Ok(this),
            how => {
                let model = this.get().describe(this.py(), |model| Ok(model.clone()))?;
                Bound::new(this.py(), Self::holding(model.with_new_levels(how)))
            }
        }
    }

    /// Returns the reasons to doubt the fit.
    fn doubts(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.describe(py, |model| Ok(model.doubts().iter().map(worded).collect()))
    }

    fn conventions(&self, py: Python<'_>) -> PyResult<Conventions> {
        self.0.with(py, Size::Large, |model| Ok(Conventions(model.conventions().clone())))
    }

    fn overview(&self, py: Python<'_>, level: f64) -> PyResult<Texts> {
        self.describe(py, |model| model.overview(level)).map(texts)
    }

    fn update(
        &self,
        py: Python<'_>,
        table: Option<&Table>,
        prior: Option<&str>,
        again: bool,
    ) -> PyResult<Notes> {
        let prior = prior.map(prior_named).transpose().map_err(table_error)?;
        self.change(py, |model| {
            let learn = |model: &mut Model| {
                let update = |table: &Table| model.update_with(&table.0, Repeats::count_if(again));
                Ok(notes(&table.map(update).transpose()?.unwrap_or_default()))
            };
            let Some(prior) = prior else { return learn(model) };
            // Neither step may stay if the other fails.
            let mut changed = model.clone();
            let notes = learn(&mut changed)?;
            changed.set_prior(prior)?;
            *model = changed;
            Ok(notes)
        })
    }

    fn merge(&self, py: Python<'_>, other: &Self, again: bool) -> PyResult<()> {
        let other = other.snapshot(py)?;
        self.change(py, |model| model.merge_with(&other, Repeats::count_if(again)))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
        level: f64,
    ) -> PyResult<(Columns<'py>, Vec<String>)> {
        let (columns, tally) = self.read(py, |model| model.predict_tallied(&table.0, level))?;
        let columns = PREDICTION_COLUMNS.into_iter().zip(columns.map(|each| each.into_pyarray(py)));
        Ok((columns.collect(), cautions(&tally)))
    }

    fn sample_coefficients<'py>(
        &self,
        py: Python<'py>,
        draws: usize,
        seed: u64,
    ) -> PyResult<(Vec<String>, NewMatrix<'py>)> {
        let sampling = Sampling { draws, seed, with_noise: false };
        let (names, draws) = self.read(py, |model| model.coefficient_draws(sampling))?;
        Ok((names, to_numpy(py, draws)?))
    }

    fn sample_at<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
        draws: usize,
        seed: u64,
        with_noise: bool,
    ) -> PyResult<(NewMatrix<'py>, Vec<String>)> {
        let sampling = Sampling { draws, seed, with_noise };
        let (draws, tally) =
            self.read(py, |model| model.curve_draws_tallied(&table.0, sampling))?;
        Ok((to_numpy(py, draws)?, cautions(&tally)))
    }

    fn write_predictions(
        &self,
        py: Python<'_>,
        table: &Table,
        level: f64,
        to: Writing,
    ) -> PyResult<Vec<String>> {
        self.read(py, |model| {
            Ok(cautions(&model.write_predictions(&table.0, level, to.output()?)?))
        })
    }

    /// Writes draws at the rows of `table`, or else of the coefficients.
    fn write_draws(
        &self,
        py: Python<'_>,
        table: Option<&Table>,
        sampling: (usize, u64, bool),
        to: Writing,
    ) -> PyResult<Vec<String>> {
        let (draws, seed, with_noise) = sampling;
        let sampling = Sampling { draws, seed, with_noise };
        self.read(py, |model| match table {
            Some(table) => {
                Ok(cautions(&model.write_curve_draws(&table.0, sampling, to.output()?)?))
            }
            None => model.write_coefficient_draws(sampling, to.output()?).map(|()| Vec::new()),
        })
    }

    fn check(&self, py: Python<'_>, table: &Table, held_out: bool, level: f64) -> PyResult<Texts> {
        self.read(py, |model| {
            blr_report::check(model, &table.0, Method::held_out_if(held_out), level)
        })
        .map(texts)
    }

    fn coefficients_html(&self, py: Python<'_>, level: f64) -> PyResult<String> {
        self.read(py, |model| blr_report::coefficients_html(model, level))
    }

    fn figure(
        &self,
        py: Python<'_>,
        kind: &str,
        table: Option<&Table>,
        choices: Choices,
    ) -> PyResult<Figure> {
        let table = table.map(|table| &table.0);
        self.read(py, |model| blr_report::figure(model, kind.parse()?, table, &choices.into()))
            .map(Figure)
    }

    fn report(&self, py: Python<'_>, table: &Table, choices: Choices) -> PyResult<String> {
        self.read(py, |model| blr_report::report(model, &table.0, &choices.into()))
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(Self(Shared::new(self.snapshot(py)?)))
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.__copy__(memo.py())
    }

    /// A pickle holds the model file.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let mut json = Vec::new();
        self.describe(py, |model| {
            room_to_save(model.online());
            model.write_json(&mut json).map_err(blr_table::Error::Output)
        })?;
        (py.get_type::<Self>().getattr("restore")?, (json,)).into_pyobject(py)
    }

    #[classmethod]
    fn restore(class: &Bound<'_, PyType>, json: &[u8]) -> PyResult<Self> {
        run(class.py(), || {
            room_to_load(json.len());
            Model::from_json("the pickle", json)
        })
        .map(Self::holding)
    }
}

/// Returns the ranking of `formulas`, and the notes on it.
#[pyfunction]
pub(crate) fn compare(
    py: Python<'_>,
    formulas: Vec<String>,
    table: &Table,
    options: FitOptions,
) -> PyResult<(Texts, Vec<String>)> {
    let comparison = run(py, || {
        let formulas = formulas.iter().map(|text| text.parse());
        let formulas: Vec<Formula> = formulas.collect::<Result<_, _>>()?;
        Comparison::of(&formulas, &table.0, &options.settings(None)?)
    })?;
    let notes = comparison.notes.iter().map(worded).collect();
    Ok((texts(comparison), notes))
}
