//! A scatter of any number of points.

use super::Grid;
use crate::axis::Extent;
use crate::error::LARGEST;
use crate::mark::{Point, is_finite};

/// The most points kept one by one; more would merge into a blot.
const MOST_POINTS: usize = 4_000;

/// A scatter of any number of points, in at most 2.5 MB.
///
/// Up to 4,000 points are all kept. More are counted on a grid that grows with their range, and
/// drawn as shaded contours of their density, with a dot wherever points lie outside the contours.
#[derive(Debug, Clone)]
pub struct Cloud {
    pub(crate) points: Vec<Point>,
    pub(crate) grid: Option<Grid>,
    pub(crate) extents: [Extent; 2],
    pub(crate) count: u64,
    pub(crate) not_finite: u64,
}

impl Cloud {
    /// An empty cloud.
    pub fn new() -> Self {
        Self {
            points: Vec::new(),
            grid: None,
            extents: [Extent::EMPTY; 2],
            count: 0,
            not_finite: 0,
        }
    }

    /// Adds a point. One that is not finite is counted, and the count is shown under the panel.
    pub fn push(&mut self, x: f64, y: f64) {
        if !is_finite(&[x, y]) {
            self.not_finite += 1;
            return;
        }
        self.count += 1;
        self.extents[0].add(x);
        self.extents[1].add(y);
        if self.oversized_side().is_some() {
            // The grid cannot hold the point. The extents remember it, and drawing is refused.
            return;
        }
        if let Some(grid) = &mut self.grid {
            grid.add([x, y], &self.extents);
        } else {
            self.points.push([x, y]);
            if self.points.len() > MOST_POINTS {
                self.grid = Some(Grid::new(&std::mem::take(&mut self.points), self.extents));
            }
        }
    }

    /// Adds a point of the category at `level` on an [`Axis::levels`](crate::Axis::levels), moved
    /// a little to one side so that equal values can be told apart.
    pub fn push_level(&mut self, level: usize, y: f64) {
        // Multiples of the golden ratio spread evenly and need no random numbers.
        let turn = self.count.wrapping_mul(0x9E37_79B9_7F4A_7C15) as f64 / u64::MAX as f64;
        self.push(level as f64 + 0.5 * (turn - 0.5), y);
    }

    pub(crate) fn oversized_side(&self) -> Option<usize> {
        self.extents.iter().position(|extent| extent.low < -LARGEST || extent.high > LARGEST)
    }

    /// The least and greatest x of the finite points, if there are any.
    pub fn x_range(&self) -> Option<(f64, f64)> {
        (self.count > 0).then_some((self.extents[0].low, self.extents[0].high))
    }
}

impl Default for Cloud {
    fn default() -> Self {
        Self::new()
    }
}

impl Extend<(f64, f64)> for Cloud {
    fn extend<I: IntoIterator<Item = (f64, f64)>>(&mut self, points: I) {
        points.into_iter().for_each(|(x, y)| self.push(x, y));
    }
}

impl FromIterator<(f64, f64)> for Cloud {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(points: I) -> Self {
        let mut cloud = Self::new();
        cloud.extend(points);
        cloud
    }
}
