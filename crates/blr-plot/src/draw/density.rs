//! The marks of a cloud: every point if few, else shaded contours and the points outside them.

use super::contour::{self, Field};
use crate::gather::{Cell, Cloud, Grid};
use crate::mark::{CHARCOAL, Ink, Mark, Point, Shape, tint};

const SHADES: usize = 6;

/// Empty nodes around the field: one for the blur to spread into, and one to stay zero.
const BORDER: usize = 2;

/// The corners of a contour that take as many bytes as one dot, or as the contour's own tag.
const CORNERS_PER_DOT: usize = 8;

/// Returns marks that take no more bytes than about `dots` dots.
pub(super) fn marks(cloud: &Cloud, dots: usize) -> Vec<Mark> {
    match &cloud.grid {
        Some(grid) => shaded(grid, cloud.count, dots),
        None if cloud.points.len() > dots => {
            shaded(&Grid::new(&cloud.points, cloud.extents), cloud.count, dots)
        }
        None => {
            let (radius, opacity) = match cloud.points.len() {
                0..=60 => (3.0, 0.85),
                61..=600 => (2.1, 0.55),
                _ => (1.5, 0.35),
            };
            let ink = Ink::new(CHARCOAL, radius).opacity(opacity);
            vec![Mark::new(Shape::Scatter, ink, cloud.points.iter().copied()).label("data")]
        }
    }
}

fn shaded(grid: &Grid, count: u64, dots: usize) -> Vec<Mark> {
    // Fewer points need wider bins, or the contours would trace their noise.
    let mut bins = ((count as f64).sqrt() / 3.0).clamp(12.0, 160.0) as usize;
    loop {
        let marks = Density::new(grid, bins).marks((dots / 3).min(1_200));
        let shades = marks.iter().filter(|mark| mark.shape == Shape::Shade);
        let cost: usize = shades.map(|mark| 1 + mark.points.len() / CORNERS_PER_DOT).sum();
        if cost <= 2 * dots / 3 || bins <= 12 {
            return marks;
        }
        bins = bins * 2 / 3;
    }
}

/// A grid's counts, merged into wider bins and smoothed.
struct Density<'a> {
    grid: &'a Grid,
    field: Field,
    /// The first occupied column and row of the grid.
    start: [usize; 2],
    /// The grid's cells in one bin, along each side.
    merged: [usize; 2],
    /// The occupied cells, with their nodes in the field.
    cells: Vec<(usize, Cell)>,
    /// Whether the cells lie in one row or one column.
    is_flat: bool,
}

impl<'a> Density<'a> {
    fn new(grid: &'a Grid, bins: usize) -> Self {
        let along = |side: usize| grid.located().map(move |(at, _)| at[side]);
        let start = [0, 1].map(|side| along(side).min().unwrap_or(0));
        let spans = [0, 1].map(|side| along(side).max().unwrap_or(0) + 1 - start[side]);
        let merged = spans.map(|span| span.div_ceil(bins));
        let [columns, rows] = [0, 1].map(|side| spans[side].div_ceil(merged[side]) + 2 * BORDER);
        let node = |at: [usize; 2]| {
            let [column, row] = [0, 1].map(|side| (at[side] - start[side]) / merged[side] + BORDER);
            row * columns + column
        };
        let cells: Vec<_> = grid.located().map(|(at, cell)| (node(at), cell)).collect();
        let mut field = Field { columns, values: vec![0.0; columns * rows] };
        for (node, cell) in &cells {
            field.values[*node] += cell.count as f64;
        }
        field.blur();
        Self { grid, field, start, merged, cells, is_flat: spans.contains(&1) }
    }

    /// Shades all but the `dots` cells where points are sparsest, and gives those a dot each.
    fn marks(mut self, dots: usize) -> Vec<Mark> {
        let values = &self.field.values;
        self.cells.sort_by(|left, right| values[left.0].total_cmp(&values[right.0]));
        let peak = values.iter().copied().fold(0.0, f64::max);
        let sparse = self.cells.get(dots).map_or(peak, |&(node, _)| values[node]);
        // Where the density is even, the outline belongs at the edge and not in the noise on top.
        let floor = sparse.min(peak / 8.0);
        // Points piled on a few spots or on one line leave shading too thin to see: all get a dot.
        let is_piled = self.cells.len() <= dots || self.is_flat;
        let outside = self.cells.iter().filter(|&&(node, _)| is_piled || values[node] < floor);
        let ink = Ink::new(CHARCOAL, 1.3).opacity(0.4);
        let scatter = Mark::new(Shape::Scatter, ink, outside.map(|(_, cell)| cell.point));

        // Contours nest, so painting from the largest to the smallest leaves each region its shade.
        let mut rings = Vec::new();
        for shade in 1..=SHADES {
            // Even steps in the square root show both the tails and the core.
            let along = (shade - 1) as f64 / SHADES as f64;
            let level = (floor.sqrt() + along * (peak.sqrt() - floor.sqrt())).powi(2);
            for ring in self.field.rings(level) {
                let area = contour::area(&ring);
                rings.push((area.abs(), if area > 0.0 { shade } else { shade - 1 }, ring));
            }
        }
        rings.sort_by(|left, right| right.0.total_cmp(&left.0));
        let shades = rings.into_iter().map(|(_, shade, ring)| {
            Mark::new(
                Shape::Shade,
                shade_ink(shade),
                ring.into_iter().map(|node| self.point_at(node)),
            )
        });
        let key =
            Mark::new(Shape::Shade, shade_ink(SHADES / 2), []).label("data (darker is denser)");
        shades.chain([key, scatter]).collect()
    }

    fn point_at(&self, node: Point) -> Point {
        self.grid.point_at([0, 1].map(|side| {
            self.start[side] as f64 + (node[side] - BORDER as f64 + 0.5) * self.merged[side] as f64
        }))
    }
}

/// Shade 0 is white. The darkest stays light enough for a blue line to show on it.
fn shade_ink(shade: usize) -> Ink {
    let strength = if shade == 0 { 0.0 } else { 0.07 + 0.075 * shade as f64 };
    Ink::new(tint(CHARCOAL, strength), 0.0)
}
