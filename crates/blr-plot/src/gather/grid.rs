//! A two-dimensional histogram whose cells double in size as the range grows.

use crate::axis::Extent;
use crate::mark::Point;

/// The cells along each side. The points span between 3/8 and all of them.
const SIDE: usize = 320;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cell {
    pub(crate) count: u64,
    /// One of the cell's points, so that an outlier is drawn exactly where it lies.
    pub(crate) point: Point,
}

/// The cells along one side. Their width is a power of two and their edges are multiples of it
/// from a fixed origin, so that each old cell lies wholly within one new cell.
#[derive(Debug, Clone, Copy)]
struct Ruler {
    origin: f64,
    cells_per_unit: f64,
    first: f64,
}

impl Ruler {
    /// Leaves an eighth free at each end, so that sorted rows move the ruler only now and then.
    fn covering(origin: f64, extent: Extent) -> Self {
        let least_width = (extent.span() / (0.75 * SIDE as f64)).max(1e-305);
        let cells_per_unit = (-least_width.log2().ceil()).exp2();
        let middle = ((extent.low - origin) + (extent.high - origin)) / 2.0;
        Self {
            origin,
            cells_per_unit,
            first: (middle * cells_per_unit).floor() - (SIDE / 2) as f64,
        }
    }

    fn index(&self, value: f64) -> Option<usize> {
        let position = (value - self.origin) * self.cells_per_unit - self.first;
        (0.0..SIDE as f64).contains(&position).then_some(position as usize)
    }
}

#[derive(Clone)]
pub(crate) struct Grid {
    rulers: [Ruler; 2],
    cells: Vec<Cell>,
}

impl Grid {
    /// Counts `points`, which lie within `extents`.
    pub(crate) fn new(points: &[Point], extents: [Extent; 2]) -> Self {
        let rulers = extents.map(|extent| Ruler::covering(extent.low, extent));
        Self::filled(rulers, points.iter().map(|&point| Cell { count: 1, point }))
    }

    fn filled(rulers: [Ruler; 2], cells: impl Iterator<Item = Cell>) -> Self {
        let mut grid = Self { rulers, cells: vec![Cell::default(); SIDE * SIDE] };
        for cell in cells {
            grid.place(cell);
        }
        grid
    }

    /// Counts `point`. `extents` hold it and every earlier point.
    pub(super) fn add(&mut self, point: Point, extents: &[Extent; 2]) {
        let cell = Cell { count: 1, point };
        if self.place(cell).is_none() {
            let rulers = [0, 1].map(|side| match self.rulers[side] {
                ruler if ruler.index(point[side]).is_some() => ruler,
                ruler => Ruler::covering(ruler.origin, extents[side]),
            });
            *self = Self::filled(rulers, self.occupied().chain([cell]));
        }
    }

    fn place(&mut self, new: Cell) -> Option<()> {
        let (column, row) =
            (self.rulers[0].index(new.point[0])?, self.rulers[1].index(new.point[1])?);
        let cell = &mut self.cells[row * SIDE + column];
        cell.count += new.count;
        cell.point = new.point;
        Some(())
    }

    pub(crate) fn occupied(&self) -> impl Iterator<Item = Cell> {
        self.cells.iter().copied().filter(|cell| cell.count > 0)
    }

    /// Returns the occupied cells with their columns and rows.
    pub(crate) fn located(&self) -> impl Iterator<Item = ([usize; 2], Cell)> {
        let cells = self.cells.iter().enumerate().filter(|(_, cell)| cell.count > 0);
        cells.map(|(index, &cell)| ([index % SIDE, index / SIDE], cell))
    }

    /// Returns the point at a fractional column and row; cell 0 runs from 0 to 1.
    pub(crate) fn point_at(&self, position: Point) -> Point {
        [0, 1].map(|side| {
            let ruler = self.rulers[side];
            ruler.origin + (ruler.first + position[side]) / ruler.cells_per_unit
        })
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Grid").field("rulers", &self.rulers).finish_non_exhaustive()
    }
}
