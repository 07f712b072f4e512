//! Axes: what the caller asks for, and the scale and ticks that it becomes.

mod dates;
mod extent;
mod scale;
mod ticks;

pub(crate) use extent::Extent;
pub(crate) use scale::Scale;
pub(crate) use ticks::{TICK_SIZE, Ticks};

/// An axis's label and the meaning of its values. A string converts to a plain numeric axis.
#[derive(Debug, Clone)]
pub struct Axis {
    pub(crate) label: String,
    pub(crate) kind: Kind,
    pub(crate) range: Option<(f64, f64)>,
}

#[derive(Debug, Clone)]
pub(crate) enum Kind {
    Linear,
    /// Linear, with ticks at whole numbers only.
    Whole,
    Percent,
    Date,
    Log,
    /// Linear within about `unit` of zero, and logarithmic on both sides beyond.
    SignedLog {
        unit: f64,
    },
    Levels(Vec<String>),
}

impl Axis {
    pub(crate) fn of_kind(label: impl Into<String>, kind: Kind) -> Self {
        Self { label: label.into(), kind, range: None }
    }

    /// An axis of numbers.
    pub fn new(label: impl Into<String>) -> Self {
        Self::of_kind(label, Kind::Linear)
    }

    /// An axis of days since 1970, shown as dates and times in UTC.
    pub fn date(label: impl Into<String>) -> Self {
        Self::of_kind(label, Kind::Date)
    }

    /// A logarithmic axis. Values that are not positive are not drawn.
    pub fn log(label: impl Into<String>) -> Self {
        Self::of_kind(label, Kind::Log)
    }

    /// An axis of shares, on which 1 is shown as 100%.
    pub fn percent(label: impl Into<String>) -> Self {
        Self::of_kind(label, Kind::Percent)
    }

    /// An axis of categories, at the positions 0, 1, 2 and so on.
    ///
    /// If the names do not fit side by side, the panel is turned so that each has a row.
    /// Past 40 levels the rows grow thinner, and soon only some are named: show a selection.
    pub fn levels(label: impl Into<String>, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self::of_kind(label, Kind::Levels(names.into_iter().map(Into::into).collect()))
    }

    /// Fixes the range, which otherwise follows the values. What lies outside is cut off.
    #[must_use]
    pub fn range(self, from: f64, to: f64) -> Self {
        Self { range: Some((from, to)), ..self }
    }

    /// Writes a value for a caption: as a level's name, a date, or a number of four digits.
    pub fn write(&self, value: f64) -> String {
        let special = match &self.kind {
            Kind::Levels(names) => names.get(value as usize).cloned(),
            Kind::Date => dates::write(value),
            _ => None,
        };
        special.unwrap_or_else(|| crate::number::significant(value, 4))
    }

    pub(crate) fn level_names(&self) -> Option<&[String]> {
        match &self.kind {
            Kind::Levels(names) => Some(names),
            _ => None,
        }
    }
}

impl From<&str> for Axis {
    fn from(label: &str) -> Self {
        Self::new(label)
    }
}

impl From<String> for Axis {
    fn from(label: String) -> Self {
        Self::new(label)
    }
}
