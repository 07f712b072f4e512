//! What pandas and polars declare about their columns, beyond Arrow's own types.

use std::sync::Arc;

use arrow_array::{ArrayRef, TimestampMicrosecondArray, cast::AsArray, types::Int64Type};
use arrow_schema::{Field, Schema};
use jiff::civil;
use serde_json::Value;

const DAY: i64 = 86_400_000_000;

/// Returns the names of the columns in which pandas or Dask stored a frame's index.
pub(super) fn index_columns(schema: &Schema) -> Vec<String> {
    let pandas = schema.metadata().get("pandas").and_then(|text| serde_json::from_str(text).ok());
    let pandas: Value = pandas.unwrap_or_default();
    let names = pandas["index_columns"].as_array().into_iter().flatten();
    names.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Returns the levels of a polars `Enum`, each of which is written after its length and a semicolon.
pub(super) fn enum_levels(field: &Field) -> Option<Vec<&str>> {
    let (mut rest, mut levels) = (field.metadata().get("_PL_ENUM_VALUES2")?.as_str(), Vec::new());
    while let Some((length, after)) = rest.split_once(';') {
        let level;
        (level, rest) = after.split_at_checked(length.parse().ok()?)?;
        levels.push(level);
    }
    Some(levels)
}

/// Whether `field` is a polars `Categorical`, whose dictionary is in no meaningful order.
pub(super) fn is_unordered(field: &Field) -> bool {
    field.metadata().keys().any(|key| key.starts_with("_PL_CATEGORICAL"))
}

pub(super) fn is_period(field: &Field) -> bool {
    field.extension_type_name() == Some("pandas.period")
}

/// How pandas counts the periods of a column: `length` units each, with period 0 at `first`.
#[derive(Clone, Copy)]
pub(super) enum Period {
    Months { length: i64, first: i64 },
    Microseconds { length: i64, first: i64 },
    BusinessDays,
}

impl Period {
    /// Returns `None` unless `field` holds periods of a frequency that is known.
    pub(super) fn of(field: &Field) -> Option<Self> {
        const MONTHS: [&str; 12] =
            ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
        const DAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
        is_period(field).then_some(())?;
        let details: Value = serde_json::from_str(field.extension_type_metadata()?).ok()?;
        // A multiple, as in `2D`, lengthens a period and leaves its number as it is.
        let frequency = details["freq"].as_str()?.trim_start_matches(char::is_numeric);
        let (unit, end) = frequency.split_once('-').unwrap_or((frequency, ""));
        let among = |names: &[&str]| Some(names.iter().position(|name| *name == end)? as i64);
        let fixed = |length| Self::Microseconds { length, first: 0 };
        Some(match unit {
            "Y" | "A" => Self::Months { length: 12, first: among(&MONTHS)? - 11 },
            "Q" => Self::Months { length: 3, first: among(&MONTHS)? - 11 },
            "M" => Self::Months { length: 1, first: 0 },
            "W" => Self::Microseconds { length: 7 * DAY, first: (among(&DAYS)? - 10) * DAY },
            "B" => Self::BusinessDays,
            "D" => fixed(DAY),
            "h" | "H" => fixed(3_600_000_000),
            "min" | "T" => fixed(60_000_000),
            "s" | "S" => fixed(1_000_000),
            "ms" | "L" => fixed(1000),
            "us" | "U" => fixed(1),
            _ => return None,
        })
    }

    /// Returns the start of each period as a timestamp. One beyond the calendar is infinite.
    pub(super) fn starts(self, ordinals: &ArrayRef) -> Option<ArrayRef> {
        let starts: TimestampMicrosecondArray = ordinals
            .as_primitive_opt::<Int64Type>()?
            .unary(|ordinal| self.start(ordinal).unwrap_or(i64::MAX));
        Some(Arc::new(starts))
    }

    fn start(self, ordinal: i64) -> Option<i64> {
        match self {
            Self::Microseconds { length, first } => ordinal.checked_mul(length)?.checked_add(first),
            Self::Months { length, first } => {
                let months = ordinal.checked_mul(length)?.checked_add(first)?;
                let epoch = civil::date(1970, 1, 1);
                let start = epoch.checked_add(jiff::Span::new().try_months(months).ok()?).ok()?;
                Some(start.duration_since(epoch).as_secs() * 1_000_000)
            }
            Self::BusinessDays => {
                // Day 0 is a Thursday, three days after a Monday.
                let since_monday = ordinal.checked_add(3)?;
                let weeks = since_monday.div_euclid(5).checked_mul(7 * DAY)?;
                weeks.checked_add((since_monday.rem_euclid(5) - 3) * DAY)
            }
        }
    }
}
