//! Why a figure cannot be drawn or saved.

use std::path::PathBuf;

/// The largest magnitude that an axis takes; beyond it, the width of a range can overflow.
pub(crate) const LARGEST: f64 = 1e300;

/// Why a figure cannot be drawn or saved.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A figure has no panels, or a panel has no finite values.
    #[error("there is nothing to draw: no finite values were given")]
    Empty,
    /// Two sequences that belong together differ in length.
    #[error("a series has {found} values for {expected} positions; give one for each")]
    WrongLength {
        /// The number of positions.
        expected: usize,
        /// The number of values.
        found: usize,
    },
    /// A value is beyond ±1e300.
    #[error("the axis {axis:?} has values beyond ±{LARGEST:e}; rescale them")]
    TooLarge {
        /// The axis's label.
        axis: String,
    },
    /// The range set on an axis is empty, not finite, or not positive on a logarithmic axis.
    #[error("the axis {axis:?} cannot run from {from} to {to}; give a finite, rising range")]
    BadRange {
        /// The axis's label.
        axis: String,
        /// The start of the range.
        from: f64,
        /// The end of the range.
        to: f64,
    },
    /// An interval's level is not strictly between 0 and 1.
    #[error("the level {0} is not between 0 and 1")]
    BadLevel(f64),
    /// The numbers of a [`Joint`](crate::Joint) describe no distribution.
    #[error("the joint density cannot be drawn: {0}")]
    BadJoint(&'static str),
    /// A figure has more panels than can be read.
    #[error("a figure holds at most {limit} panels, not {found}; draw fewer at a time")]
    TooManyPanels {
        /// The number of panels given.
        found: usize,
        /// The most that a figure holds.
        limit: usize,
    },
    /// A file's extension names no format that this build writes.
    #[error("cannot tell the format of {}; end its name in {known}", path.display())]
    UnknownFormat {
        /// The file.
        path: PathBuf,
        /// The extensions that this build writes.
        known: &'static str,
    },
    /// A file could not be written.
    #[error("cannot write {}: {reason}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the operating system said.
        reason: String,
    },
    /// The drawing library refused the figure.
    #[error("drawing failed: {0}")]
    Drawing(String),
}

impl Error {
    pub(crate) fn drawing(cause: impl std::fmt::Display) -> Self {
        Self::Drawing(cause.to_string())
    }

    pub(crate) fn check_level(level: f64) -> Result<(), Self> {
        if level > 0.0 && level < 1.0 { Ok(()) } else { Err(Self::BadLevel(level)) }
    }
}
