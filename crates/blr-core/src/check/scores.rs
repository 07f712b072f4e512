//! Running scores of predictions against what was then observed.

use crate::posterior::{Level, Predictive};

/// The error, log density and coverage of some predictions, in constant memory. Each figure is `None` until
/// there is something to compute it from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    pub(crate) level: Level,
    pub(crate) count: f64,
    pub(crate) covered: f64,
    pub(crate) squared_error: f64,
    pub(crate) mean_log_density: f64,
    /// The sum of the squared distances of the log densities from their mean.
    pub(crate) log_density_squares: f64,
}

/// A miss beyond 1e50 scales counts as one of that size, so that no sum overflows.
const LEAST_LOG_DENSITY: f64 = -1e100;

impl Scores {
    /// Starts scores whose coverage is that of intervals at `level`.
    pub fn new(level: Level) -> Self {
        Self { level, ..Self::default() }
    }

    /// Scores the prediction of a row that occurred `count` times.
    #[inline]
    pub fn add(&mut self, prediction: &Predictive, actual: f64, count: f64) {
        let observation = prediction.observation();
        self.covered += if self.level.covers(&observation, actual) { count } else { 0.0 };
        self.squared_error =
            (self.squared_error + count * (actual - observation.mean()).powi(2)).min(f64::MAX);
        self.add_log_densities(count, observation.log_density(actual).max(LEAST_LOG_DENSITY), 0.0);
    }

    /// Adds the scores of other rows, taken at the same level.
    pub fn merge(&mut self, other: &Self) {
        self.covered += other.covered;
        self.squared_error = (self.squared_error + other.squared_error).min(f64::MAX);
        self.add_log_densities(other.count, other.mean_log_density, other.log_density_squares);
    }

    #[inline]
    fn add_log_densities(&mut self, count: f64, mean: f64, squares: f64) {
        if count > 0.0 {
            let (gap, share) = (mean - self.mean_log_density, count / (self.count + count));
            self.mean_log_density += share * gap;
            self.log_density_squares += squares + self.count * share * gap * gap;
            self.count += count;
        }
    }

    /// Returns the level of the intervals.
    pub fn level(&self) -> f64 {
        self.level.value()
    }

    /// Returns the number of rows scored, with their counts.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// Returns the share of rows that fell inside their interval.
    pub fn coverage(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.covered / self.count)
    }

    /// Returns the mean squared error.
    pub fn mean_squared_error(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.squared_error / self.count)
    }

    /// Returns the mean log density of a row. Higher is better.
    pub fn log_density(&self) -> Option<f64> {
        (self.count > 0.0).then_some(self.mean_log_density)
    }

    /// Returns the standard error of that mean.
    pub fn log_density_error(&self) -> Option<f64> {
        (self.count > 1.0)
            .then(|| (self.log_density_squares / (self.count * (self.count - 1.0))).sqrt())
    }
}

/// A histogram of the probability integral transform: where each observation fell in its own predictive
/// distribution. Honest predictions make it flat.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    bins: [f64; Self::BINS],
}

impl Default for Calibration {
    fn default() -> Self {
        Self { bins: [0.0; Self::BINS] }
    }
}

impl Calibration {
    /// The number of equal bins, which puts the ends of every whole-percent interval on an edge.
    pub const BINS: usize = 200;

    /// Counts a row that occurred `count` times.
    pub fn add(&mut self, prediction: &Predictive, actual: f64, count: f64) {
        self.bins[((prediction.observation().cdf(actual) * Self::BINS as f64) as usize)
            .min(Self::BINS - 1)] += count;
    }

    /// Adds the counts of other rows.
    pub fn merge(&mut self, other: &Self) {
        self.bins.iter_mut().zip(other.bins).for_each(|(bin, other)| *bin += other);
    }

    /// Returns the count in each bin, from probability 0 to 1.
    pub fn bins(&self) -> &[f64] {
        &self.bins
    }

    /// Returns the share of rows inside their central interval of `percent` %, or `None` before any row.
    pub fn coverage(&self, percent: usize) -> Option<f64> {
        let (outside, total) = (Self::BINS / 2 - percent.min(100), self.bins.iter().sum::<f64>());
        (total > 0.0).then(|| self.bins[outside..Self::BINS - outside].iter().sum::<f64>() / total)
    }
}
