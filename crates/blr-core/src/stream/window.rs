//! The last rows of a stream.

use crate::error::Result;
use crate::input::{Source, Terms, Weight, Weights};
use crate::linalg::checkpoint::{self, Room};
use crate::linalg::{Algebra, MatRef};
use crate::summary::{Moments, summarize};

/// A ring of at most `capacity` rows. It takes memory only as rows arrive.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Window {
    pub capacity: usize,
    /// The place of the oldest row, once the ring is full.
    pub oldest: usize,
    /// One row after another.
    pub features: Vec<f64>,
    pub targets: Vec<f64>,
    pub precisions: Vec<f64>,
    pub counts: Vec<f64>,
}

impl Window {
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    /// Returns the row that the next one will push out.
    pub(super) fn leaving(&self, width: usize) -> Option<(&[f64], f64, Weight)> {
        let at = self.oldest;
        let row = || {
            (
                &self.features[at * width..][..width],
                self.targets[at],
                Weight { precision: self.precisions[at], count: self.counts[at] },
            )
        };
        (self.targets.len() == self.capacity).then(row)
    }

    /// Asks for the memory that pushing `rows` more may take: a vector doubles when it grows.
    #[inline]
    pub(super) fn room(&self, rows: usize, width: usize) -> Room {
        let held = self.capacity.min(self.targets.len() + rows);
        let grows = held > self.targets.capacity() || held * width > self.features.capacity();
        checkpoint::room(if grows { 2 * held * (width + 3) } else { 0 })
    }

    pub(super) fn push(&mut self, features: &[f64], target: f64, weight: Weight) {
        if self.targets.len() < self.capacity {
            self.features.extend(features);
            self.targets.push(target);
            self.precisions.push(weight.precision);
            self.counts.push(weight.count);
        } else {
            let at = self.oldest;
            self.features[at * features.len()..][..features.len()].copy_from_slice(features);
            (self.targets[at], self.precisions[at], self.counts[at]) =
                (target, weight.precision, weight.count);
            self.oldest = (at + 1) % self.capacity;
        }
    }

    /// Summarises the rows afresh, so that one that has left leaves no trace.
    pub(super) fn moments(
        &self,
        algebra: &dyn Algebra,
        width: usize,
        terms: Option<&Terms>,
    ) -> Result<Moments> {
        let features = MatRef::row_major(&self.features, self.targets.len(), width)?;
        let source = Source::new(&features, width)?;
        let weights = Weights { precisions: Some(&self.precisions), counts: Some(&self.counts) };
        let mut moments = summarize(algebra, &source, &self.targets, weights)?;
        moments.terms = terms.cloned();
        moments.find_copies(&source, &self.targets, weights).map(|()| moments)
    }

    pub(super) fn select(&self, width: usize, features: &[Option<usize>]) -> Self {
        let row = |at: usize| {
            features.iter().map(move |old| old.map_or(0.0, |old| self.features[at * width + old]))
        };
        Self { features: (0..self.targets.len()).flat_map(row).collect(), ..self.clone() }
    }
}
