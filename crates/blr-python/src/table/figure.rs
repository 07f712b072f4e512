//! Figures, and the choices of how to draw them.

use std::path::PathBuf;

use blr_report::{Format, refusal};
use blr_table::{Content, Method};
use pyo3::prelude::*;

use crate::error::table_error;
use crate::threads::{self, Size};
use crate::wording::keyword;

/// A figure from `TableModel.plot`. A notebook shows it.
#[pyclass(frozen, module = "blr")]
pub(crate) struct Figure(pub(super) blr_report::Figure);

#[pymethods]
impl Figure {
    /// Return the figure as SVG text.
    fn to_svg(&self, py: Python<'_>) -> PyResult<String> {
        threads::run(py, Size::Large, || self.0.to_svg().map_err(refusal).map_err(table_error))
    }

    /// Write the figure as SVG or PNG, by the file's extension.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        threads::run(py, Size::Large, || {
            let bytes = Format::of(&path).and_then(|format| self.0.to_bytes(format));
            bytes
                .map_err(refusal)
                .and_then(|bytes| Content::Figure.save(&path, &bytes))
                .map_err(table_error)
        })
    }

    fn _repr_svg_(&self, py: Python<'_>) -> PyResult<String> {
        self.to_svg(py)
    }
}

/// Writes the page of a report.
#[pyfunction]
pub(crate) fn save_report(py: Python<'_>, path: PathBuf, html: &str) -> PyResult<()> {
    threads::run(py, Size::Large, || {
        Content::Report.save(&path, html.as_bytes()).map_err(table_error)
    })
}

/// The keywords that `plot` and `report` share.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Choices {
    level: f64,
    draws: usize,
    seed: u64,
    inputs: Vec<String>,
    coefficients: Vec<String>,
    held_out: bool,
}

impl From<Choices> for blr_report::Drawing {
    fn from(Choices { level, draws, seed, inputs, coefficients, held_out }: Choices) -> Self {
        let method = Method::held_out_if(held_out);
        Self { level, draws, seed, inputs, coefficients, method, wording: keyword }
    }
}
