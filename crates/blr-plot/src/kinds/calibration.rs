//! Whether intervals hold as many rows as they claim.

use crate::axis::Axis;
use crate::error::Error;
use crate::figure::Figure;
use crate::mark::{GAP, GREY, Ink, Mark, SKY, Shape, Stroke};
use crate::panel::Panel;

/// Two bins for each whole percent of an interval's level, one on each side of the median.
const BINS: usize = 200;

/// Where any number of rows fell in their predictive distributions, for [`Figure::calibration`].
#[derive(Debug, Clone)]
pub struct Calibration {
    counts: [f64; BINS],
}

impl Calibration {
    /// No rows yet.
    pub fn new() -> Self {
        Self { counts: [0.0; BINS] }
    }

    /// Adds a row's probability integral transform: the predictive probability of a value below
    /// the actual one. One outside [0, 1], or NaN, is passed over.
    pub fn push(&mut self, probability: f64) {
        self.push_repeated(probability, 1.0);
    }

    /// Adds a row that occurs `count` times, if that is positive and finite.
    pub fn push_repeated(&mut self, probability: f64, count: f64) {
        if (0.0..=1.0).contains(&probability) && count > 0.0 && count.is_finite() {
            self.counts[((probability * BINS as f64) as usize).min(BINS - 1)] += count;
        }
    }
}

impl Default for Calibration {
    fn default() -> Self {
        Self::new()
    }
}

impl Figure {
    /// The share of rows within the central interval of each level, and the histogram of where the
    /// rows fell, each beside what a calibrated model gives.
    pub fn calibration(calibration: &Calibration) -> Self {
        const IDEAL: &str = "perfect calibration";
        let counts = &calibration.counts;
        let total: f64 = counts.iter().sum();
        let share = |bins: &[f64]| bins.iter().sum::<f64>() / total;

        let middle = BINS / 2;
        let (levels, covered): (Vec<_>, Vec<_>) = (0..=middle)
            .map(|half| (half as f64 / middle as f64, share(&counts[middle - half..middle + half])))
            .unzip();
        let mut coverage =
            Panel::new(Axis::percent("level of the interval"), Axis::percent("rows inside it"))
                .line(Stroke::Model, "observed", &levels, &covered)
                .line(Stroke::Guide, IDEAL, &[0.0, 1.0], &[0.0, 1.0]);
        coverage = coverage.with(chance(&levels, total));
        if total == 0.0 {
            coverage.check(Err(Error::Empty));
        }

        let bars = if total < 1_000.0 { 10 } else { 20 };
        let width = 1.0 / bars as f64;
        let heights: Vec<_> = counts.chunks(BINS / bars).map(share).collect();
        let outlines = heights.iter().enumerate().flat_map(|(bar, &height)| {
            let [left, right] = [0.04, 0.96].map(|inset| (bar as f64 + inset) * width);
            [[left, 0.0], [left, height], [right, height], [right, 0.0], GAP]
        });
        let histogram = Panel::new(
            Axis::percent("predictive percentile of the actual value"),
            Axis::percent("share of rows"),
        )
        .y_range(0.0, 1.15 * heights.iter().copied().fold(width, f64::max))
        .with(Mark::new(Shape::Area, Ink::new(SKY, 0.0).opacity(0.7), outlines))
        .horizontal(Stroke::Guide, IDEAL, width);
        Self::grid([coverage, histogram])
    }
}

/// Where the observed share at each level p lies 95% of the time: about p ± 1.96·√(p(1 − p)/n).
fn chance(levels: &[f64], rows: f64) -> Mark {
    let edge = |sign: f64| {
        levels.iter().map(move |&level| {
            let spread = (level * (1.0 - level) / rows).sqrt();
            [level, (level + sign * 1.96 * spread).clamp(0.0, 1.0)]
        })
    };
    let outline = edge(-1.0).chain(edge(1.0).rev());
    Mark::new(Shape::Area, Ink::new(GREY, 0.0).opacity(0.18), outline).label("range of chance")
}
