//! The ways that an operand can lie in memory.

use blr_core::linalg::{MatMut, MatRef, Matrix, Order};

use super::reference::transpose;

/// Whether an operand fills its memory, or is a rectangle of a larger matrix.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Whole,
    Inset,
}

pub(super) const PLACES: [Place; 2] = [Place::Whole, Place::Inset];

pub(super) const LAYOUTS: [(Order, Place); 4] = [
    (Order::ColumnMajor, Place::Whole),
    (Order::ColumnMajor, Place::Inset),
    (Order::RowMajor, Place::Whole),
    (Order::RowMajor, Place::Inset),
];

/// A matrix in the middle of a frame of `filler`.
struct Framed {
    outer: Matrix,
    margin: usize,
}

impl Framed {
    fn new(matrix: &Matrix, place: Place, filler: f64) -> Self {
        // An odd margin leaves the columns off any vector boundary.
        let margin = if matches!(place, Place::Whole) { 0 } else { 3 };
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let mut outer = Matrix::from_fn(rows + 2 * margin, columns + 2 * margin, |_, _| filler);
        for j in 0..columns {
            outer.column_mut(margin + j)[margin..margin + rows].copy_from_slice(matrix.column(j));
        }
        Self { outer, margin }
    }

    fn inner(&self) -> MatRef<'_> {
        let Self { outer, margin } = self;
        outer.view().part(*margin..outer.rows() - margin, *margin..outer.columns() - margin)
    }
}

/// An operand for reading. NaN lies around it, and spoils any result that reads outside.
pub(super) struct Input(Framed, Order);

impl Input {
    pub(super) fn new(matrix: &Matrix, (order, place): (Order, Place)) -> Self {
        let stored = if order == Order::RowMajor { &transpose(matrix) } else { matrix };
        Self(Framed::new(stored, place, f64::NAN), order)
    }

    pub(super) fn view(&self) -> MatRef<'_> {
        if self.1 == Order::RowMajor { self.0.inner().transpose() } else { self.0.inner() }
    }
}

/// Returns what `operation` makes of `matrix`, after checking that it wrote nothing outside.
#[track_caller]
pub(super) fn apply(matrix: &Matrix, place: Place, operation: impl FnOnce(MatMut<'_>)) -> Matrix {
    // Large enough to spoil a result that reads it, and small enough that adding to it shows.
    const FILLER: f64 = -1234.5;
    let mut framed = Framed::new(matrix, place, FILLER);
    let margin = framed.margin;
    let (rows, columns) = (margin..margin + matrix.rows(), margin..margin + matrix.columns());
    operation(framed.outer.view_mut().part(rows, columns));
    let result = framed.inner().to_matrix();
    let untouched = bits(&framed.outer) == bits(&Framed::new(&result, place, FILLER).outer);
    assert!(untouched, "wrote outside a {} × {} view", matrix.rows(), matrix.columns());
    result
}

pub(super) fn bits(matrix: &Matrix) -> Vec<u64> {
    matrix.view().values().iter().map(|value| value.to_bits()).collect()
}
