//! The estimator's parameters, as a prior and a way of forgetting.

use blr::{Forgetting, Matrix, Normal, Online, Prior, Summary};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::arrays::{Vector, numbers};
use crate::error::value_error;

/// A prior covariance, or its diagonal.
#[derive(FromPyObject)]
enum Covariance<'py> {
    Diagonal(Vector<'py>),
    Full(PyReadonlyArray2<'py, f64>),
}

/// Parameters that fit together. Their numbers are checked when they are first used.
#[pyclass(frozen, module = "blr._native")]
pub(crate) struct Settings {
    prior: Prior,
    forgetting: Forgetting,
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
    ) -> PyResult<Self> {
        let normal = normal(prior_precision, prior_mean, prior_cov)?;
        let mut prior = named(prior, normal, noise_prior)?.intercept(fit_intercept);
        if let Some(precision) = noise_precision {
            prior = prior.noise_precision(precision);
        }
        let forgetting = match (half_life, window) {
            (None, None) => Forgetting::Never,
            (Some(rows), None) => Forgetting::HalfLife(rows),
            (None, Some(rows)) => Forgetting::Window(usize::try_from(rows).map_err(|_| {
                value_error(format!("the window is {rows}; it must be at least 2"))
            })?),
            (Some(_), Some(_)) => return Err(value_error("give half_life or window, not both")),
        };
        Ok(Self { prior, forgetting })
    }
}

impl Settings {
    /// Returns a model with these settings that goes on from the rows of `summary`.
    pub(super) fn start(&self, summary: Summary) -> blr::Result<Online> {
        let online = Online::from_summary(summary, self.prior.clone());
        // This reports a prior that makes no sense now, and not at the first row.
        online.summary()?;
        match self.forgetting {
            Forgetting::Never => Ok(online),
            Forgetting::HalfLife(rows) => online.half_life(rows),
            Forgetting::Window(rows) => online.window(rows),
        }
    }

    /// Returns a model with these settings that goes on from the rows that `online` remembers.
    pub(super) fn continue_from(&self, online: &Online) -> blr::Result<Online> {
        if matches!(self.forgetting, Forgetting::Window(_)) {
            return Err(blr::Error::Incompatible(
                "the parameters of a model with a window cannot change between rows; call fit",
            ));
        }
        self.start(online.summary()?.into_owned())
    }

    pub(super) fn are_those_of(&self, online: &Online) -> bool {
        self.prior == *online.prior() && self.forgetting == online.forgetting()
    }
}

/// Returns the prior on the coefficients, if any part of one is given.
fn normal(
    precision: Option<f64>,
    mean: Option<Vector<'_>>,
    covariance: Option<Covariance<'_>>,
) -> PyResult<Option<Normal>> {
    let spread = match (precision, covariance) {
        (None, None) => None,
        (Some(precision), None) => Some(Normal::precision(precision)),
        (None, Some(Covariance::Diagonal(variances))) => {
            Some(Normal::variances(numbers(&variances)))
        }
        (None, Some(Covariance::Full(matrix))) => {
            let matrix = matrix.as_array();
            let entry = |row, column| matrix[(row, column)];
            Some(Normal::covariance(Matrix::from_fn(matrix.nrows(), matrix.ncols(), entry)))
        }
        (Some(_), Some(_)) => {
            return Err(value_error("give prior_precision or prior_cov, not both"));
        }
    };
    Ok(match mean {
        Some(mean) => Some(spread.unwrap_or_else(Normal::tuned).mean(numbers(&mean))),
        None => spread,
    })
}

/// Numbers given beside `auto` imply the prior that takes them.
fn named(name: &str, normal: Option<Normal>, noise: Option<[f64; 2]>) -> PyResult<Prior> {
    match (name, normal, noise) {
        ("auto", None, None) => Ok(Prior::auto()),
        ("ard", None, None) => Ok(Prior::ard()),
        ("flat", None, None) => Ok(Prior::flat()),
        ("auto" | "gaussian", normal, None) => {
            Ok(Prior::gaussian(normal.unwrap_or_else(Normal::tuned)))
        }
        ("auto" | "conjugate", normal, Some([shape, scale])) => {
            Ok(Prior::conjugate(normal.unwrap_or_else(Normal::tuned), shape, scale))
        }
        ("conjugate", _, None) => {
            Err(value_error("the `conjugate` prior needs noise_prior=(shape, scale)"))
        }
        ("ard" | "flat" | "gaussian", _, Some(_)) => {
            Err(value_error(format!("noise_prior belongs to the `conjugate` prior, not `{name}`")))
        }
        ("ard" | "flat", Some(_), _) => Err(value_error(format!(
            "prior_precision, prior_mean and prior_cov belong to the `gaussian` and `conjugate` \
             priors, not `{name}`"
        ))),
        _ => Err(value_error(format!(
            "prior is {name:?}; it must be \"auto\", \"ard\", \"flat\", \"gaussian\" or \"conjugate\""
        ))),
    }
}
