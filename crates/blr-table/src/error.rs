//! Why a table could not be fitted or predicted, or a model not be saved or loaded.

use std::{io, path::PathBuf};

use blr::Setting;
use blr_formula::FormulaError;
use blr_text::{Message, Remedy, message};

use crate::read::{Place, ReadError};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Its message names the place, the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The formula is malformed, or names a column that is not there.
    #[error(transparent)]
    Formula(#[from] FormulaError),
    /// A setting is out of range, or does not go with another.
    #[error("{0}")]
    Setting(Message),
    /// The table cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A row was read, and cannot be used.
    #[error("{}", self.message())]
    Row {
        /// The file and the line.
        place: Box<Place>,
        /// What is wrong with it.
        reason: Message,
    },
    /// The rows, or another model, do not suit this model.
    #[error("{0}")]
    Unsuitable(Message),
    /// The rows give no posterior.
    #[error(transparent)]
    Statistics(#[from] blr::Error),
    /// The bytes are not a whole and consistent model of a known version.
    #[error("{}", self.message())]
    BadModel {
        /// The file's path.
        name: String,
        /// What is wrong with it.
        reason: Message,
    },
    /// A model file cannot be read or written.
    #[error("cannot {action} {}: {error}", path.display())]
    File {
        /// What was being done to it.
        action: &'static str,
        /// The path as it was given.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// Results cannot be written.
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

impl Error {
    /// Returns the place, the cause and the way out, for a front end to word.
    pub fn message(&self) -> Message {
        match self {
            Self::Setting(message) | Self::Unsuitable(message) => message.clone(),
            Self::Read(error) => error.message(),
            Self::Row { place, reason } => message!("{place}: {}", reason.clone()),
            Self::BadModel { name, reason } => {
                message!("{name} cannot be opened as a model: {}", reason.clone())
            }
            Self::Statistics(blr::Error::Clash(clash)) => {
                clash.parts().fold(Message::default(), |before, (text, setting)| {
                    message!("{}{text}{}", before, setting.map(remedy).unwrap_or_default())
                })
            }
            Self::Formula(_) | Self::Statistics(_) | Self::File { .. } | Self::Output(_) => {
                self.to_string().into()
            }
        }
    }

    /// Tells whether the call would have failed whatever the data.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Formula(error) => !error.is_unknown_column(),
            Self::Setting(_) => true,
            _ => false,
        }
    }

    /// Returns the core's refusal of a setting as one of usage.
    pub(crate) fn setting(error: blr::Error) -> Self {
        Self::Setting(Self::Statistics(error).message())
    }

    pub(crate) fn row(place: Place, reason: impl Into<Message>) -> Self {
        Self::Row { place: Box::new(place), reason: reason.into() }
    }
}

fn remedy(setting: Setting) -> Message {
    match setting {
        Setting::Prior(name) => Remedy::Prior(name).into(),
        Setting::PriorPrecision => Remedy::PriorPrecision.into(),
        Setting::PriorMean => Remedy::PriorMean.into(),
        Setting::NoisePrecision => Remedy::NoisePrecision.into(),
        Setting::NoiseSd => Remedy::NoiseSd.into(),
        Setting::Robust => Remedy::Robust.into(),
        Setting::VaryingNoise => Remedy::AnyNoise.into(),
        Setting::Weights => Remedy::Weights.into(),
        Setting::PriorCovariance | Setting::NoisePrior | Setting::HalfLife | Setting::Window => {
            setting.to_string().into()
        }
    }
}
