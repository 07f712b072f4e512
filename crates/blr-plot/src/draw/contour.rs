//! Contours of a field of values, by marching squares.

use std::collections::BTreeMap;

use crate::mark::Point;

/// Values on a lattice, row by row. Those on its border are zero, so that every contour closes.
pub(super) struct Field {
    pub(super) columns: usize,
    pub(super) values: Vec<f64>,
}

impl Field {
    /// Smooths with the weights ¼, ½, ¼ along rows and then columns, spreading by one node.
    pub(super) fn blur(&mut self) {
        for stride in [1, self.columns] {
            let old = self.values.clone();
            for node in stride..old.len() - stride {
                self.values[node] =
                    (old[node - stride] + 2.0 * old[node] + old[node + stride]) / 4.0;
            }
        }
    }

    /// Returns the closed contours at a positive `level`, in columns and rows. Those around high
    /// ground have a positive [`area`], and those around a hollow a negative one.
    pub(super) fn rings(&self, level: f64) -> Vec<Vec<Point>> {
        let is_high = |node: usize| self.values[node] >= level;
        // A contour crosses sides that have one high and one low end; this links each to the next.
        let mut next = BTreeMap::new();
        for node in 0..self.values.len() - self.columns - 1 {
            let corners = [node, node + 1, node + 1 + self.columns, node + self.columns];
            let corner = |index: usize| corners[index % 4];
            for start in
                (0..4).filter(|&index| is_high(corner(index)) && !is_high(corner(index + 1)))
            {
                if let Some(end) = (start + 2..=start + 4).find(|&index| is_high(corner(index))) {
                    next.insert((corner(start), corner(start + 1)), (corner(end), corner(end - 1)));
                }
            }
        }
        let mut rings = Vec::new();
        while let Some(mut side) = next.keys().next().copied() {
            let mut ring = Vec::new();
            while let Some(following) = next.remove(&side) {
                ring.push(self.crossing(side, level));
                side = following;
            }
            rings.push(ring);
        }
        rings
    }

    fn crossing(&self, (high, low): (usize, usize), level: f64) -> Point {
        let along = (self.values[high] - level) / (self.values[high] - self.values[low]);
        let [from, to] =
            [high, low].map(|node| [node % self.columns, node / self.columns].map(|at| at as f64));
        [0, 1].map(|side| from[side] + along * (to[side] - from[side]))
    }
}

/// The signed area of a ring, by the shoelace formula.
pub(super) fn area(ring: &[Point]) -> f64 {
    let sides = ring.iter().zip(ring.iter().cycle().skip(1));
    sides.map(|(from, to)| from[0] * to[1] - to[0] * from[1]).sum::<f64>() / 2.0
}
