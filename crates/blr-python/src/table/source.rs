//! Tables from Arrow's C stream interface, and from files.

use std::path::PathBuf;
use std::str::FromStr;

use arrow_array::RecordBatchReader;
use arrow_array::ffi_stream::RecordBatchStreamReader;
use blr_table::read::{self, Access};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::{table_error, value_error};
use crate::threads::{self, Size};

/// Rows that a table model can read. Python owns it, so that a frame's buffers, whose release may need
/// the GIL, never go while a lock is held.
#[pyclass(frozen, module = "blr._native")]
pub(crate) struct Table(pub(super) read::Table);

/// How a model's tables were read.
#[pyclass(frozen, module = "blr._native")]
pub(crate) struct Conventions(pub(super) read::Conventions);

/// The keys of `blr._frames.ReadOptions`, and what a model remembers.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct ReadOptions {
    #[pyo3(default)]
    delimiter: Option<String>,
    #[pyo3(default)]
    decimal: Option<String>,
    #[pyo3(default)]
    encoding: Option<String>,
    #[pyo3(default)]
    header: Option<bool>,
    #[pyo3(default)]
    skip_rows: usize,
    #[pyo3(default)]
    sheet: Option<String>,
    missing: Vec<String>,
    #[pyo3(default)]
    date_order: Option<String>,
    #[pyo3(default)]
    remembered: Option<Py<Conventions>>,
}

impl ReadOptions {
    fn parse(self) -> PyResult<read::Options> {
        Ok(read::Options {
            delimiter: parse("delimiter", self.delimiter)?,
            decimal: parse("decimal", self.decimal)?,
            encoding: parse("encoding", self.encoding)?,
            header: self.header,
            skip_rows: self.skip_rows,
            sheet: self.sheet,
            missing: self.missing,
            date_order: parse("date_order", self.date_order)?,
            remembered: self.remembered.map(|own| own.get().0.clone()).unwrap_or_default(),
            access: Access::Repeated,
            ..read::Options::default()
        })
    }
}

fn parse<T: FromStr<Err = &'static str>>(name: &str, text: Option<String>) -> PyResult<Option<T>> {
    text.map(|text| text.parse().map_err(|why| value_error(format!("{name} is {text:?}; {why}"))))
        .transpose()
}

#[pymethods]
impl Table {
    /// Returns what reading has passed over so far.
    fn notes(&self) -> Vec<String> {
        self.0.notes().iter().map(|note| note.worded(crate::wording::keyword)).collect()
    }

    /// Takes the batches of a stream from `__arrow_c_stream__`, without copying them.
    #[staticmethod]
    fn from_stream(stream: &Bound<'_, PyCapsule>, options: ReadOptions) -> PyResult<Self> {
        let (options, mut reader) = (options.parse()?, take_stream(stream)?);
        let (py, schema, mut batches) = (stream.py(), reader.schema(), Vec::new());
        // On the calling thread, to which the stream may belong.
        while let Some(batch) = py.detach(|| reader.next()) {
            batches.push(batch.map_err(unreadable)?);
            py.check_signals()?;
        }
        threads::run(py, Size::Large, || {
            let table = read::Table::from_arrow("the frame", schema, batches, &options);
            table.map(Self).map_err(table_error)
        })
    }

    #[staticmethod]
    fn open(py: Python<'_>, paths: Vec<PathBuf>, options: ReadOptions) -> PyResult<Self> {
        let options = options.parse()?;
        threads::run_detached(py, move || {
            read::Table::open(&paths, &options).map(Self).map_err(table_error)
        })
    }
}

#[expect(unsafe_code, reason = "Arrow's C interface hands over a pointer")]
fn take_stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<RecordBatchStreamReader> {
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: by Arrow's protocol, a capsule of that name holds a valid `ArrowArrayStream`. `from_raw` moves
    // it out and marks it as released, so the capsule does not release it again.
    unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) }.map_err(unreadable)
}

fn unreadable(cause: impl std::fmt::Display) -> PyErr {
    // Arrow's C interface passes on only the text of what a stream that is written in Python raised.
    match cause.to_string() {
        text if text.contains("KeyboardInterrupt") => PyKeyboardInterrupt::new_err(()),
        text if text.contains("MemoryError") => PyMemoryError::new_err(text),
        text => value_error(format!("the data cannot be read as a table of named columns: {text}")),
    }
}
