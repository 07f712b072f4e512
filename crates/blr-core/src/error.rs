//! The one error type of the statistics.

use std::fmt;

/// The most coefficients that a model may have.
pub const MAX_COEFFICIENTS: usize = 10_000;

/// The largest magnitude of a value. Squares, weighted and summed over any number of rows, stay finite.
pub const MAX_VALUE: f64 = 1e100;

/// The largest weight or count of a row, for the same reason as [`MAX_VALUE`].
pub const MAX_WEIGHT: f64 = 1e40;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The column that an error is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// A feature, counted from zero.
    Feature(usize),
    /// The target.
    Target,
    /// A column that [`Error::with_names`] has named.
    Named(String),
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Feature(index) => write!(f, "column {index}"),
            Self::Target => f.write_str("the target"),
            Self::Named(name) => write!(f, "`{name}`"),
        }
    }
}

/// A setting that an error is about, which each front end has its own name for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is a field of `Spec`, or the rows' precision weights")]
pub enum Setting {
    Prior(&'static str),
    PriorPrecision,
    PriorMean,
    PriorCovariance,
    NoisePrecision,
    NoiseSd,
    NoisePrior,
    HalfLife,
    Window,
    Robust,
    VaryingNoise,
    Weights,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Prior(name) => return write!(f, "the `{name}` prior"),
            Self::PriorPrecision => "a prior precision",
            Self::PriorMean => "a prior mean",
            Self::PriorCovariance => "a prior covariance",
            Self::NoisePrecision => "a noise precision",
            Self::NoiseSd => "a noise sd",
            Self::NoisePrior => "a prior on the noise",
            Self::HalfLife => "a half-life",
            Self::Window => "a window",
            Self::Robust => "Student-t noise",
            Self::VaryingNoise => "varying noise",
            Self::Weights => "precision weights",
        })
    }
}

/// Why some settings do not go together, or with a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    /// It has a `{}` for each setting.
    text: &'static str,
    settings: Vec<Setting>,
}

impl Clash {
    /// Returns the reason as runs of text, each with the setting that follows it.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, Option<Setting>)> {
        self.text.split("{}").zip(self.settings.iter().copied().map(Some).chain([None]))
    }
}

impl fmt::Display for Clash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts().try_for_each(|(text, setting)| {
            f.write_str(text).and_then(|()| setting.map_or(Ok(()), |setting| setting.fmt(f)))
        })
    }
}

/// Why a call was refused. The value it was called on is as it was before.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    /// A slice or matrix has the wrong size.
    #[error("expected {expected} {what}, found {found}")]
    WrongLength { what: &'static str, expected: usize, found: usize },
    /// A value is NaN, infinite or beyond [`MAX_VALUE`]. Rows count from zero.
    #[error("{column} is {} in row {row}", describe(*value))]
    BadValue { row: usize, column: Column, value: f64 },
    /// A weight or count is negative, NaN or beyond [`MAX_WEIGHT`].
    #[error("the {kind} of row {row} is {value:?}; it must be a number from 0 to {MAX_WEIGHT:e}")]
    BadWeight { row: usize, kind: &'static str, value: f64 },
    /// A setting is outside its range.
    #[error("{name} is {value:?}; it must be {must_be}")]
    BadSetting { name: &'static str, value: f64, must_be: &'static str },
    /// Settings that do not go together.
    #[error("{0}")]
    Clash(Clash),
    /// Values that cannot be used together.
    #[error("{0}")]
    Incompatible(&'static str),
    /// A prior covariance has no Cholesky factor.
    #[error("the prior covariance is not symmetric positive definite (it fails at row {row})")]
    NotPositiveDefinite { row: usize },
    /// There is nothing to fit.
    #[error("there are no rows to fit")]
    NoRows,
    /// The prior needs more rows than there are.
    #[error("the `{prior}` prior needs at least {needed} rows, found {found}; {advice}")]
    TooFewRows { prior: &'static str, needed: usize, found: f64, advice: &'static str },
    /// The counts stand for no more than one row.
    #[error(
        "the counts sum to {total:.3}, which stands for at most one row; a count says how many \
         times a row occurred, so give relative weights as precision weights"
    )]
    CountsTooSmall { total: f64 },
    /// A stream's target has had one value only.
    #[error(
        "the target has not varied yet, so the noise is not known; give more rows, or the noise"
    )]
    ConstantTarget,
    /// A column varies so little that its squares underflow.
    #[error("{column} varies by less than {:e}; multiply it by a constant", 1.0 / MAX_VALUE)]
    TooSmall { column: Column },
    /// The evidence grows without bound as the noise vanishes.
    #[error(
        "the evidence has no maximum, because the columns can fit the target exactly; \
         give the noise precision, or use the `auto` prior"
    )]
    NoiseDiverges,
    /// A loop that reweights the rows did not settle.
    #[error(
        "the rows' weights did not settle in {passes} passes, as happens when many targets have the \
         same value, or the curve and the noise have too many terms for the rows"
    )]
    NotConverged { passes: u32 },
    /// A result does not fit in an `f64`.
    #[error("the result overflows; bring the columns, weights and precisions nearer to 1")]
    Overflow,
    /// A model is past [`MAX_COEFFICIENTS`].
    #[error("the model would have {found} coefficients; the limit is {MAX_COEFFICIENTS}")]
    TooManyCoefficients { found: usize },
    /// A result would have too many entries to hold.
    #[error("the result would hold {rows} × {columns} numbers; the limit is {limit}")]
    TooLarge { rows: usize, columns: usize, limit: usize },
    /// Saved state contradicts itself.
    #[error("the saved state is inconsistent: {0}")]
    Inconsistent(&'static str),
}

impl Error {
    pub(crate) fn clash(text: &'static str, settings: &[Setting]) -> Self {
        Self::Clash(Clash { text, settings: settings.to_vec() })
    }

    /// Returns the error with each feature it mentions called by its entry in `features`.
    #[must_use]
    pub fn with_names(mut self, features: &[impl AsRef<str>]) -> Self {
        if let Self::BadValue { column, .. } | Self::TooSmall { column } = &mut self
            && let Column::Feature(index) = *column
            && let Some(name) = features.get(index)
        {
            *column = Column::Named(name.as_ref().to_owned());
        }
        self
    }
}

fn describe(value: f64) -> String {
    if value.is_finite() {
        format!("{value:e}, beyond the limit of ±{MAX_VALUE:e},")
    } else if value.is_nan() {
        "NaN".to_owned()
    } else {
        "infinite".to_owned()
    }
}

pub(crate) fn expect_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::WrongLength { what, expected, found }) }
}

pub(crate) fn expect_setting(
    name: &'static str,
    value: f64,
    holds: bool,
    must_be: &'static str,
) -> Result<f64> {
    if holds { Ok(value) } else { Err(Error::BadSetting { name, value, must_be }) }
}

pub(crate) fn expect_positive(name: &'static str, value: f64) -> Result<f64> {
    expect_setting(name, value, value > 0.0 && value.is_finite(), "positive and finite")
}

pub(crate) fn expect_finite(name: &'static str, value: f64) -> Result<f64> {
    expect_setting(name, value, in_range(value), "finite and within ±1e100")
}

pub(crate) fn expect_within_limit(coefficients: usize) -> Result<()> {
    if coefficients <= MAX_COEFFICIENTS {
        Ok(())
    } else {
        Err(Error::TooManyCoefficients { found: coefficients })
    }
}

/// Tells whether `value` is a number of magnitude at most [`MAX_VALUE`].
#[inline]
pub(crate) fn in_range(value: f64) -> bool {
    value.abs() <= MAX_VALUE
}
