//! The estimator's parameters, as the core's settings.

use blr::{Matrix, PriorKind, Spec};
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arrays::{Vector, numbers};
use crate::error::{refusal, value_error};

/// The columns that the noise varies with.
#[derive(FromPyObject)]
enum NoiseColumns {
    All(bool),
    /// Python's booleans are integers too, so a mask would otherwise pass for positions 0 and 1.
    Mask(Vec<bool>),
    Positions(Vec<isize>),
    Names(Vec<String>),
}

/// A prior covariance, or its diagonal.
#[derive(FromPyObject)]
enum Covariance<'py> {
    Diagonal(Vector<'py>),
    Full(PyReadonlyArray2<'py, f64>),
}

/// Parameters that fit together. Their numbers are checked when they are first used.
#[pyclass(frozen, module = "blr._native")]
pub(crate) struct Settings {
    pub(super) spec: Spec,
    varying_noise: Option<NoiseColumns>,
}

#[pymethods]
impl Settings {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "one for each parameter of the estimator")]
    fn new(
        prior: &str,
        fit_intercept: bool,
        prior_precision: Option<f64>,
        prior_mean: Option<Vector<'_>>,
        prior_cov: Option<Covariance<'_>>,
        noise_precision: Option<f64>,
        noise_prior: Option<[f64; 2]>,
        half_life: Option<f64>,
        window: Option<i64>,
        robust: bool,
        varying_noise: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let kind = PriorKind::named(prior).ok_or_else(|| {
            let names = Vec::from_iter(PriorKind::ALL.iter().map(|kind| kind.name()));
            value_error(format!("prior is {prior:?}; it must be one of {names:?}"))
        })?;
        let window = window.map(|rows| {
            usize::try_from(rows)
                .map_err(|_| value_error(format!("the window is {rows}; it must be at least 2")))
        });
        let varying_noise = match varying_noise.extract() {
            Ok(NoiseColumns::All(false)) => None,
            Ok(columns) => Some(columns),
            Err(_) => {
                return Err(PyTypeError::new_err(
                    "varying_noise must be True, False, or a list of the columns' positions or names",
                ));
            }
        };
        let spec = Spec {
            // Numbers given beside the default imply the prior that takes them.
            prior: Some(kind).filter(|kind| *kind != PriorKind::Auto),
            through_origin: !fit_intercept,
            prior_precision,
            prior_covariance: prior_cov.map(Covariance::owned),
            prior_mean: prior_mean.map(|mean| numbers(&mean).into_owned()),
            noise_prior,
            noise_precision,
            half_life,
            window: window.transpose()?,
            robust,
            varying_noise: varying_noise.is_some(),
            ..Spec::default()
        };
        spec.check().map_err(|error| refusal(error, None))?;
        Ok(Self { spec, varying_noise })
    }
}

impl Covariance<'_> {
    fn owned(self) -> blr::Covariance {
        match self {
            Self::Diagonal(variances) => {
                blr::Covariance::Diagonal(numbers(&variances).into_owned())
            }
            Self::Full(matrix) => {
                let matrix = matrix.as_array();
                let entry = |row, column| matrix[(row, column)];
                blr::Covariance::Full(Matrix::from_fn(matrix.nrows(), matrix.ncols(), entry))
            }
        }
    }
}

impl Settings {
    /// Returns the positions of the columns that the noise varies with, among `width` columns.
    pub(super) fn noise_columns(
        &self,
        width: usize,
        names: Option<&[String]>,
    ) -> PyResult<Vec<usize>> {
        let absent = |column: &dyn std::fmt::Debug| {
            value_error(format!("varying_noise lists {column:?}, which is not a column of X"))
        };
        let position = |&index: &isize| {
            let position =
                if index < 0 { width.checked_add_signed(index) } else { Some(index as usize) };
            position.filter(|&position| position < width).ok_or_else(|| absent(&index))
        };
        let find = |name: &String| {
            names.unwrap_or_default().iter().position(|own| own == name).ok_or_else(|| absent(name))
        };
        match &self.varying_noise {
            None => Ok(Vec::new()),
            Some(NoiseColumns::All(_)) => Ok((0..width).collect()),
            Some(NoiseColumns::Mask(mask)) if !mask.contains(&true) => {
                Err(value_error("varying_noise lists no columns; use False for constant noise"))
            }
            Some(NoiseColumns::Mask(mask)) if mask.len() != width => {
                Err(value_error(format!("the mask in varying_noise must have {width} entries")))
            }
            Some(NoiseColumns::Mask(mask)) => Ok((0..width).filter(|&at| mask[at]).collect()),
            Some(NoiseColumns::Positions(positions)) => positions.iter().map(position).collect(),
            Some(NoiseColumns::Names(wanted)) => wanted.iter().map(find).collect(),
        }
    }
}
