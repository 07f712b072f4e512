//! The fitted curve, its bands and curves drawn from the posterior.

use crate::error::Error;
use crate::mark::{BLUE, GAP, Ink, Mark, ORANGE, Point, SKY, Shape, Stroke, is_finite};
use crate::number::percent;
use crate::panel::Panel;

const MEAN: &str = "predictive mean";
const CURVE_INK: Ink = Ink::new(SKY, 0.0).opacity(0.4);
const OBSERVATION_INK: Ink = Ink::new(BLUE, 1.2).dashed(5.0);

/// What a model predicts at one input.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prediction {
    /// The predictive mean.
    pub mean: f64,
    /// The lower and upper ends of the interval for the curve.
    pub curve: (f64, f64),
    /// The lower and upper ends of the interval for a new observation.
    pub observation: (f64, f64),
}

impl Panel {
    /// Adds the mean and both bands, from a prediction at each of `x`, in rising order.
    pub fn fit(self, level: f64, x: &[f64], predictions: &[Prediction]) -> Self {
        let (curve, observation): (Vec<_>, Vec<_>) =
            predictions.iter().map(|at| (at.curve, at.observation)).unzip();
        let means: Vec<_> = predictions.iter().map(|at| at.mean).collect();
        self.mean(x, &means).curve_band(level, x, &curve).observation_band(level, x, &observation)
    }

    /// Adds the mean and both intervals for each category of an [`Axis::levels`](crate::Axis::levels).
    pub fn fit_levels(mut self, level: f64, predictions: &[Prediction]) -> Self {
        let expected = self.axes[0].level_names().map_or(0, <[String]>::len);
        if predictions.len() != expected {
            self.check(Err(Error::WrongLength { expected, found: predictions.len() }));
        }
        self.check(Error::check_level(level));
        let placed = || predictions.iter().enumerate().map(|(index, at)| (index as f64, at));
        let across = |x: f64, y: f64| [[x - 0.35, y], [x + 0.35, y], GAP];
        let means = placed().flat_map(|(x, at)| across(x, at.mean));
        let boxes = placed().flat_map(|(x, Prediction { curve: (lower, upper), .. })| {
            [[x - 0.35, *lower], [x + 0.35, *lower], [x + 0.35, *upper], [x - 0.35, *upper], GAP]
        });
        let whiskers = placed().flat_map(|(x, Prediction { observation: (lower, upper), .. })| {
            [across(x, *lower), across(x, *upper)].into_iter().flatten()
        });
        self.with(Mark::new(Shape::Line, Stroke::Model.ink(), means).label(MEAN))
            .with(curve_mark(level, boxes))
            .with(observation_mark(level, whiskers))
    }

    /// Adds the predictive mean.
    pub fn mean(self, x: &[f64], means: &[f64]) -> Self {
        self.line(Stroke::Model, MEAN, x, means)
    }

    /// Adds the shaded band for the curve, from a (lower, upper) interval at each of `x`.
    pub fn curve_band(mut self, level: f64, x: &[f64], intervals: &[(f64, f64)]) -> Self {
        let [lower, upper] = self.edges(level, x, intervals);
        let pairs: Vec<_> = lower.into_iter().zip(upper).collect();
        let stretches = pairs.split(|(lower, upper)| !is_finite(lower) || !is_finite(upper));
        let outlines = stretches.flat_map(|stretch| {
            let back = stretch.iter().rev().map(|pair| pair.1);
            stretch.iter().map(|pair| pair.0).chain(back).chain([GAP])
        });
        self.with(curve_mark(level, outlines))
    }

    /// Adds the dashed band for observations, from a (lower, upper) interval at each of `x`.
    pub fn observation_band(mut self, level: f64, x: &[f64], intervals: &[(f64, f64)]) -> Self {
        let edges = self.edges(level, x, intervals);
        self.with(observation_mark(level, edges.join(&GAP)))
    }

    /// Adds curves drawn from the posterior, each with a value at each of `x`.
    pub fn draws(mut self, x: &[f64], curves: impl IntoIterator<Item: AsRef<[f64]>>) -> Self {
        let curves: Vec<_> = curves.into_iter().map(|curve| self.pair(x, curve.as_ref())).collect();
        if curves.is_empty() {
            return self;
        }
        let ink = Ink::new(ORANGE, 1.0).opacity(0.85);
        self.with(Mark::new(Shape::LooseLine, ink, curves.join(&GAP)).label("posterior draws"))
    }

    fn edges(&mut self, level: f64, x: &[f64], intervals: &[(f64, f64)]) -> [Vec<Point>; 2] {
        self.check(Error::check_level(level));
        let (lower, upper): (Vec<_>, Vec<_>) = intervals.iter().copied().unzip();
        [self.pair(x, &lower), self.pair(x, &upper)]
    }
}

fn curve_mark(level: f64, points: impl IntoIterator<Item = Point>) -> Mark {
    Mark::new(Shape::Area, CURVE_INK, points).label(format!("{} for the curve", percent(level)))
}

fn observation_mark(level: f64, points: impl IntoIterator<Item = Point>) -> Mark {
    Mark::new(Shape::Line, OBSERVATION_INK, points)
        .label(format!("{} for observations", percent(level)))
}
