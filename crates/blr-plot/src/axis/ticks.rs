//! Round positions along an axis, and their labels.

use super::extent::Extent;
use crate::number::{self, decimal, exponent};
use crate::text;

/// The font size of tick labels, in pixels.
pub(crate) const TICK_SIZE: f64 = 11.0;

#[derive(Debug, Clone)]
pub(crate) struct Tick {
    pub(crate) position: f64,
    pub(crate) label: String,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Ticks {
    pub(crate) marks: Vec<Tick>,
    /// What the labels leave out, such as an offset or the day; it follows the axis's label.
    pub(crate) suffix: String,
}

impl Ticks {
    pub(super) fn of(marks: impl IntoIterator<Item = (f64, String)>) -> Self {
        let marks = marks.into_iter().map(|(position, label)| Tick { position, label }).collect();
        Self { marks, suffix: String::new() }
    }

    pub(super) fn followed_by(mut self, other: Self) -> Self {
        self.marks.extend(other.marks);
        self.suffix += &other.suffix;
        self
    }

    pub(super) fn fit_along(&self, length: f64, gap: f64) -> bool {
        self.marks.windows(2).all(|pair| {
            let labels: f64 = pair.iter().map(|tick| text::width(&tick.label, TICK_SIZE)).sum();
            (pair[1].position - pair[0].position).abs() * length >= labels / 2.0 + gap
        })
    }

    pub(crate) fn widest(&self) -> f64 {
        self.marks.iter().map(|tick| text::width(&tick.label, TICK_SIZE)).fold(0.0, f64::max)
    }
}

/// Returns the least step of the form {1, 2, 5} × 10^power that is at least `least`.
pub(super) fn round_step(least: f64) -> (i64, i32) {
    let power = exponent(least);
    let multiple = [1, 2, 5].into_iter().find(|&multiple| decimal(multiple, power) >= least);
    multiple.map_or((1, power + 1), |multiple| (multiple, power))
}

/// Returns the multiples of a round step within `ends`, and the place of the step's digit.
fn round_values(ends: Extent, least_step: f64) -> (impl Iterator<Item = f64>, i32) {
    let (multiple, power) = round_step(least_step);
    let step = decimal(multiple, power);
    let indices = (ends.low / step).floor() as i64..=(ends.high / step).ceil() as i64;
    (indices.map(move |index| decimal(index * multiple, power)), power)
}

pub(super) fn linear(ends: Extent, parts: usize) -> Ticks {
    // Past five shared leading digits, labels are easier to read as distances from a round value.
    let offset = if ends.span() < 1e-5 * ends.magnitude() {
        let power = exponent(ends.span()) + 2;
        decimal((ends.low / decimal(1, power)).round() as i64, power)
    } else {
        0.0
    };
    let shifted = Extent { low: ends.low - offset, high: ends.high - offset };
    let (values, place) = round_values(shifted, ends.span() / parts as f64);
    let label = |value| number::to_place(value, place, shifted.magnitude()).replace(".0e", "e");
    let mut ticks = Ticks::of(values.map(|value| (offset + value, label(value))));
    if offset != 0.0 {
        let forms = [format!("{}", offset.abs()), format!("{:e}", offset.abs())];
        let written = &forms[usize::from(forms[1].len() + 2 < forms[0].len())];
        ticks.suffix = format!(" {} {written}", if offset > 0.0 { '−' } else { '+' });
    }
    ticks
}

pub(super) fn whole(ends: Extent, parts: usize) -> Ticks {
    let (values, _) = round_values(ends, (ends.span() / parts as f64).max(1.0));
    Ticks::of(
        values.filter(|&value| value >= 0.0).map(|value| (value, number::count(value as u64))),
    )
}

pub(super) fn percent(ends: Extent, parts: usize) -> Ticks {
    let (values, place) = round_values(ends, ends.span() / parts as f64);
    let label = |value: f64| number::to_place(value * 100.0, place + 2, ends.magnitude() * 100.0);
    Ticks::of(values.map(|value| (value, label(value) + "%")))
}

fn round_tick(multiple: i64, power: i32) -> (f64, String) {
    let value = decimal(multiple, power);
    let written = if (-3..4).contains(&power) { value.to_string() } else { format!("{value:e}") };
    (value, written.replace('-', "−"))
}

/// `ends` are exponents of ten.
pub(super) fn log(ends: Extent, parts: usize) -> Ticks {
    // With no more than a decade, there may be too few round powers to give a scale.
    if ends.span() < 1.0 {
        let value = |power: f64| 10f64.powf(power).clamp(f64::MIN_POSITIVE, f64::MAX);
        let values = Extent { low: value(ends.low), high: value(ends.high) };
        return if values.span() > 0.0 { linear(values, parts) } else { Ticks::default() };
    }
    let per_decade = parts as f64 / ends.span();
    let multiples: &[i64] = if per_decade >= 3.0 || ends.span() < 2.0 { &[1, 2, 5] } else { &[1] };
    let stride = per_decade.recip().ceil() as i32;
    let powers =
        (ends.low.floor() as i32..=ends.high.ceil() as i32).filter(|power| power % stride == 0);
    Ticks::of(powers.flat_map(|power| multiples.iter().map(move |&by| round_tick(by, power))))
}

/// `ends` are signed decades beyond `unit`, which is a power of ten.
pub(super) fn signed_log(ends: Extent, unit: f64, parts: usize) -> Ticks {
    let stride = (ends.span() / parts as f64).ceil() as i32;
    let base = unit.log10().round() as i32;
    let indices = ends.low as i32 / stride..=ends.high as i32 / stride;
    Ticks::of(indices.map(|index| match index {
        0 => (0.0, "0".to_owned()),
        _ => round_tick(index.signum().into(), base + index.abs() * stride),
    }))
}

pub(super) fn levels(names: &[String], most: usize) -> Ticks {
    let named = names.iter().enumerate().step_by(names.len().div_ceil(most).max(1));
    Ticks::of(named.map(|(index, name)| (index as f64, text::printable(name))))
}
