//! Refusals, as Python's exceptions.

use std::fmt::Display;
use std::io;

use blr::Error;
use blr_table::read::Problem;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

use crate::wording::{keyword, parameter};

pub(crate) fn value_error(message: impl Display) -> PyErr {
    PyValueError::new_err(message.to_string())
}

/// Returns the core's message, with columns called by their `names` if they have any.
pub(crate) fn refusal(error: Error, names: Option<&[String]>) -> PyErr {
    match error.with_names(names.unwrap_or_default()) {
        Error::NoRows => {
            value_error("there are no rows to fit: none was given, or every weight is zero")
        }
        // scikit-learn's tools recognise this case by its own word for rows.
        error @ Error::TooFewRows { found, .. } => {
            value_error(format_args!("{error} (n_samples={found})"))
        }
        Error::Clash(clash) => {
            let word = |(text, setting): (&str, Option<_>)| {
                text.to_owned() + &setting.map(parameter).unwrap_or_default()
            };
            value_error(clash.parts().map(word).collect::<String>())
        }
        error => value_error(error),
    }
}

/// Returns blr-table's message, as an `OSError` of the right kind where a file is at fault.
pub(crate) fn table_error(error: impl Into<blr_table::Error>) -> PyErr {
    let error = error.into();
    let message = error.message().worded(keyword);
    let cause = match &error {
        blr_table::Error::File { error, .. } => error,
        blr_table::Error::Read(read) if let Problem::Io(error) = read.problem() => error,
        _ => return value_error(message),
    };
    io::Error::new(cause.kind(), message).into()
}
