//! `blr._native`: the compiled part of the Python package. It converts, and computes nothing.

mod arrays;
mod error;
mod estimator;
mod memory;
mod table;
mod threads;
mod wording;

use pyo3::prelude::*;

/// The compiled part of blr. Use the names in `blr` instead.
// Forking relies on the GIL: see `threads`.
#[pymodule(name = "_native", gil_used = true)]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    threads::watch_forks()?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<estimator::Model>()?;
    module.add_class::<estimator::Posterior>()?;
    module.add_class::<estimator::Settings>()?;
    module.add_class::<table::Conventions>()?;
    module.add_class::<table::Figure>()?;
    module.add_class::<table::Table>()?;
    module.add_class::<table::TableModel>()?;
    module.add_function(wrap_pyfunction!(table::save_report, module)?)?;
    module.add_function(wrap_pyfunction!(table::compare, module)?)
}
