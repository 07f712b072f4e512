//! Ticks at round dates and times.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use super::extent::Extent;
use super::ticks::{Ticks, round_step};

const DAY: i64 = 86_400_000;
const HOUR: i64 = 3_600_000;
const MINUTE: i64 = 60_000;

/// The steps of a fixed length, in milliseconds.
#[rustfmt::skip]
const STEPS: [i64; 29] = [
    1, 2, 5, 10, 20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 15_000, 30_000,
    MINUTE, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE, 30 * MINUTE,
    HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 4 * DAY, 7 * DAY, 14 * DAY,
];

fn civil(milliseconds: i64) -> Option<DateTime> {
    Some(Offset::UTC.to_datetime(Timestamp::from_millisecond(milliseconds).ok()?))
}

/// Writes the date that is `days` after the start of 1970, unless that leaves the calendar.
pub(super) fn write(days: f64) -> Option<String> {
    Some(civil((days * DAY as f64) as i64)?.strftime("%-d %b %Y").to_string())
}

/// Returns `None` where `ends`, in days, leave the calendar or lie within a few milliseconds.
pub(super) fn ticks(ends: Extent, parts: usize) -> Option<Ticks> {
    let [from, to] = [ends.low, ends.high].map(|days| (days * DAY as f64) as i64);
    let (first, last) = (civil(from)?, civil(to)?);
    if to - from < 3 {
        return None;
    }
    let least = (to - from) / parts as i64;
    let Some(step) = STEPS.into_iter().find(|&step| step >= least) else {
        return Some(months(first, last, least as f64 / DAY as f64 / 30.44));
    };
    let pattern = match step {
        DAY.. => "%-d %b",
        MINUTE.. => "%H:%M",
        1_000.. => "%H:%M:%S",
        _ => "%H:%M:%S%.3f",
    };
    let times = (from.div_euclid(step)..=to.div_euclid(step)).map(|index| index * step);
    let mut ticks = Ticks::of(times.filter_map(|time| {
        let is_new_day = time % DAY == 0 && step >= MINUTE;
        let label = civil(time)?.strftime(if is_new_day { "%-d %b" } else { pattern });
        Some((time as f64 / DAY as f64, label.to_string()))
    }));
    let context = if step >= DAY { "%Y" } else { "%-d %b %Y" };
    let [start, end] = [first, last].map(|time| time.strftime(context).to_string());
    ticks.suffix =
        if start == end { format!(" ({start})") } else { format!(" ({start} to {end})") };
    Some(ticks)
}

/// Ticks on the first of a month, at least `least` months apart.
fn months(first: DateTime, last: DateTime, least: f64) -> Ticks {
    let step =
        [1, 2, 3, 6, 12].into_iter().find(|&step| step as f64 >= least).unwrap_or_else(|| {
            let (multiple, power) = round_step(least / 12.0);
            12 * multiple * 10i64.pow(power.unsigned_abs())
        });
    let pattern = if step < 12 { "%b %Y" } else { "%Y" };
    let [from, to] =
        [first, last].map(|time| 12 * i64::from(time.year()) + i64::from(time.month()) - 1);
    Ticks::of((from.div_euclid(step)..=to.div_euclid(step)).filter_map(|index| {
        let (year, month) = ((index * step).div_euclid(12), (index * step).rem_euclid(12));
        let date = Date::new(year.try_into().ok()?, month as i8 + 1, 1).ok()?;
        let days = date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24;
        Some((days as f64, date.strftime(pattern).to_string()))
    }))
}
