//! The estimator's parameters, as a prior and a way of forgetting.

use blr::{Forgetting, Matrix, Normal, Online, Prior, Reweighting, Summary};
use numpy::PyReadonlyArray2;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::arrays::{Vector, numbers};
use crate::error::value_error;

pub(super) const ALL_ROWS_AT_ONCE: blr::Error = blr::Error::Incompatible(
    "with robust or varying_noise, each row's weight depends on all the rows, so the model cannot \
     take more rows or be merged; give all the rows to fit",
);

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
    prior: Prior,
    forgetting: Forgetting,
    robust: bool,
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
        let varying_noise = match varying_noise.extract() {
            Ok(NoiseColumns::All(false)) => None,
            Ok(columns) => Some(columns),
            Err(_) => {
                return Err(PyTypeError::new_err(
                    "varying_noise must be True, False, or a list of the columns' positions or names",
                ));
            }
        };
        let settings = Self { prior, forgetting, robust, varying_noise };
        if settings.is_reweighted() && forgetting != Forgetting::Never {
            return Err(value_error("robust and varying_noise do not go with half_life or window"));
        }
        Ok(settings)
    }
}

impl Settings {
    fn is_reweighted(&self) -> bool {
        self.robust || self.varying_noise.is_some()
    }

    pub(super) fn reweighting(&self) -> Option<Reweighting> {
        let varies = self.varying_noise.is_some();
        self.is_reweighted()
            .then(|| Reweighting::new(self.prior.clone()).robust(self.robust).varying_noise(varies))
    }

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

    /// Returns a model with these settings that goes on from the rows of `summary`.
    pub(super) fn start(&self, summary: Summary) -> blr::Result<Online> {
        if self.is_reweighted() {
            return Err(ALL_ROWS_AT_ONCE);
        }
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
        !self.is_reweighted()
            && self.prior == *online.prior()
            && self.forgetting == online.forgetting()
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
