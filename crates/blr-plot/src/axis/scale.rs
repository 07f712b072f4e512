//! The map from an axis's values to the share of its length.

use super::extent::Extent;
use super::ticks::{self, Ticks};
use super::{Axis, Kind, dates};
use crate::error::{Error, LARGEST};

/// The share of the values' range that is left empty at each end.
const PADDING: f64 = 0.04;

#[derive(Debug)]
pub(crate) struct Scale<'a> {
    pub(crate) axis: &'a Axis,
    /// The ends, after the axis's transform.
    ends: Extent,
    is_reversed: bool,
}

impl<'a> Scale<'a> {
    pub(crate) fn new(axis: &'a Axis, values: impl Iterator<Item = f64>) -> Result<Self, Error> {
        let forward = |value| forward(&axis.kind, value);
        let ends = match (axis.range, axis.level_names()) {
            (Some((from, to)), _) => {
                let ends = Extent { low: forward(from), high: forward(to) };
                if !(ends.span() > 0.0 && ends.span().is_finite()) {
                    return Err(Error::BadRange { axis: axis.label.clone(), from, to });
                }
                widen(ends, &axis.kind)
            }
            (None, Some([])) => return Err(Error::Empty),
            (None, Some(names)) => Extent { low: -0.6, high: names.len() as f64 - 0.4 },
            (None, None) => {
                let ends = Extent::of(values.map(forward));
                if ends.low > ends.high {
                    return Err(Error::Empty);
                }
                let ends = widen(ends, &axis.kind);
                let margin = PADDING * ends.span();
                Extent { low: ends.low - margin, high: ends.high + margin }
            }
        };
        // The slack is for the padding, so that the stated limit itself can be drawn.
        if ends.magnitude() > 1.1 * LARGEST || !ends.span().is_finite() {
            return Err(Error::TooLarge { axis: axis.label.clone() });
        }
        Ok(Self { axis, ends, is_reversed: false })
    }

    /// Makes levels read from the top down, as a list does.
    pub(crate) fn upright(self) -> Self {
        Self { is_reversed: self.axis.level_names().is_some(), ..self }
    }

    /// Returns where `value` lies: 0 at the start of the axis, 1 at its end, NaN if nowhere.
    pub(crate) fn share(&self, value: f64) -> f64 {
        let position = forward(&self.axis.kind, value);
        if !position.is_finite() {
            return f64::NAN;
        }
        // Far outside, only the direction matters; the bound keeps the clipping accurate.
        let share = ((position - self.ends.low) / self.ends.span()).clamp(-1e9, 1e9);
        if self.is_reversed { 1.0 - share } else { share }
    }

    /// Returns the densest ticks whose labels do not touch along `length` pixels, as shares.
    pub(crate) fn ticks(&self, length: f64, is_horizontal: bool) -> Ticks {
        let (spacing, gap, least) = match self.axis.kind {
            Kind::Levels(_) => (ticks::TICK_SIZE + 3.0, 4.0, 1.0),
            // With five parts, every round step gives at least two ticks.
            _ if is_horizontal => (42.0, 12.0, 5.0),
            _ => (28.0, 0.0, 5.0),
        };
        let most = (length / spacing).clamp(least, 200.0) as usize;
        let mut ticks = self.placed(most);
        for parts in (1..most).rev() {
            if !is_horizontal || ticks.fit_along(length, gap) {
                break;
            }
            let sparser = self.placed(parts);
            if sparser.marks.len() < 2 {
                // One tick gives no scale, so keep the outermost two.
                ticks.marks.drain(1..ticks.marks.len() - 1);
                break;
            }
            ticks = sparser;
        }
        ticks
    }

    fn placed(&self, most: usize) -> Ticks {
        let mut ticks = self.at_most(most);
        ticks.marks.iter_mut().for_each(|tick| tick.position = self.share(tick.position));
        ticks.marks.retain(|tick| (-1e-9..=1.0 + 1e-9).contains(&tick.position));
        ticks
    }

    /// Ticks that cut the axis into about `most` parts or fewer.
    fn at_most(&self, most: usize) -> Ticks {
        let (ends, parts) = (self.ends, most.min(9));
        match &self.axis.kind {
            Kind::Linear => ticks::linear(ends, parts),
            Kind::Whole => ticks::whole(ends, parts),
            Kind::Percent => ticks::percent(ends, parts),
            Kind::Date => dates::ticks(ends, parts).unwrap_or_else(|| {
                Ticks { suffix: " (days since 1970)".to_owned(), ..Ticks::default() }
                    .followed_by(ticks::linear(ends, parts))
            }),
            Kind::Log => ticks::log(ends, parts),
            Kind::SignedLog { unit } => ticks::signed_log(ends, *unit, most),
            Kind::Levels(names) => ticks::levels(names, most),
        }
    }
}

fn forward(kind: &Kind, value: f64) -> f64 {
    match kind {
        Kind::Log => value.log10(),
        // log₁₀(1 + |value| / unit), without the quotient, which can overflow.
        Kind::SignedLog { unit } => ((value.abs() + unit).log10() - unit.log10()).copysign(value),
        _ => value,
    }
}

/// Opens up a range that is a single value, or too narrow for `f64` to hold ticks in.
fn widen(ends: Extent, kind: &Kind) -> Extent {
    let least = (ends.magnitude() * 64.0 * f64::EPSILON).max(1e-305);
    let margin = match kind {
        _ if ends.span() >= least => 0.0,
        _ if ends.span() > 0.0 => least,
        Kind::Date | Kind::Whole | Kind::Log => least.max(1.0),
        _ if ends.low == 0.0 => 1.0,
        _ => least.max(0.05 * ends.magnitude()),
    };
    Extent { low: ends.low - margin, high: ends.high + margin }
}
