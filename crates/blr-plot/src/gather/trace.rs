//! A running curve of any length.

use crate::mark::{Point, is_finite};

/// A stretch is this many times shorter than the curve before it.
const RESOLUTION: u64 = 200;

/// A running curve of any length, thinned as it grows.
///
/// The first 200 points are all kept. After that, each stretch of 0.5% of the points so far keeps
/// its lowest and highest point, so that spikes survive and the curve suits a linear or a
/// logarithmic axis. Two million points leave about 4,000, and no number leaves over 16,000.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    kept: Vec<Point>,
    open: Option<Stretch>,
    count: u64,
}

#[derive(Debug, Clone, Copy)]
struct Stretch {
    lowest: Point,
    highest: Point,
    last: Point,
    /// The count at which the next stretch starts.
    end: u64,
}

impl Stretch {
    fn extremes(&self) -> impl Iterator<Item = Point> + use<> {
        let mut pair = [self.lowest, self.highest];
        pair.sort_by(|left, right| left[0].total_cmp(&right[0]));
        pair.into_iter().take(if pair[0] == pair[1] { 1 } else { 2 })
    }
}

impl Trace {
    /// An empty curve.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next point, in order of rising `x`. One that is not finite is passed over.
    pub fn push(&mut self, x: f64, y: f64) {
        let point = [x, y];
        if !is_finite(&point) {
            return;
        }
        match &mut self.open {
            Some(stretch) if self.count < stretch.end => {
                if y < stretch.lowest[1] {
                    stretch.lowest = point;
                }
                if y > stretch.highest[1] {
                    stretch.highest = point;
                }
                stretch.last = point;
            }
            open => {
                let end = self.count + 1 + self.count / RESOLUTION;
                let closed =
                    open.replace(Stretch { lowest: point, highest: point, last: point, end });
                self.kept.extend(closed.iter().flat_map(Stretch::extremes));
            }
        }
        self.count += 1;
    }

    pub(crate) fn points(&self) -> impl Iterator<Item = Point> {
        let open = self.open.iter().flat_map(|stretch| stretch.extremes().chain([stretch.last]));
        self.kept.iter().copied().chain(open)
    }
}
