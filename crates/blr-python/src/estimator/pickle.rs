//! What an estimator's pickle holds.

use blr::{Model, Online, Reweighted};
use blr_table::sealed;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::error::value_error;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pickle {
    #[serde(rename = "format_version", default, skip_serializing)]
    _version: IgnoredAny,
    #[serde(rename = "checksum", default, skip_serializing)]
    _checksum: IgnoredAny,
    fit: Online,
    reweighted: Option<Reweighted>,
    noise_columns: Vec<usize>,
}

/// Format 1 has no version, and of a reweighted fit only the weighted rows.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "there is only ever one, briefly")]
enum Format1 {
    Online(Online),
    Reweighted { fitted: Reweighted, noise_columns: Vec<usize> },
}

pub(super) fn write(model: &Model, noise_columns: &[usize]) -> PyResult<String> {
    let pickle = Pickle {
        _version: IgnoredAny,
        _checksum: IgnoredAny,
        fit: model.online().clone(),
        reweighted: model.reweighted().cloned(),
        noise_columns: noise_columns.to_vec(),
    };
    let mut json = Vec::new();
    sealed::write(&pickle, &mut json)?;
    String::from_utf8(json).map_err(value_error)
}

/// Tells whether release 0.1.0 wrote the pickle.
pub(super) fn is_format_1(json: &str) -> bool {
    ["{\"online\"", "{\"reweighted\""].iter().any(|start| json.starts_with(start))
}

/// Returns the model, and the columns that its noise varies with.
pub(super) fn read(json: &str) -> PyResult<(Model, Vec<usize>)> {
    let refuse = |reason: &dyn std::fmt::Display| {
        value_error(format!("cannot read the pickled model: {reason}"))
    };
    let (fit, reweighted, noise_columns) = if is_format_1(json) {
        match serde_json::from_str(json).map_err(|error| refuse(&error))? {
            Format1::Online(fit) => (fit, None, Vec::new()),
            Format1::Reweighted { fitted, noise_columns } => (
                Online::from_summary(fitted.summary(), fitted.prior().clone()),
                Some(fitted),
                noise_columns,
            ),
        }
    } else {
        let pickle: Pickle = sealed::read(json.as_bytes()).map_err(|reason| refuse(&reason))?;
        (pickle.fit, pickle.reweighted, pickle.noise_columns)
    };
    Ok((Model::from_parts(fit, reweighted).map_err(|error| refuse(&error))?, noise_columns))
}
