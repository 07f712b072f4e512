//! The two reductions by Householder reflections.

use blr_core::linalg::{Bidiagonal, MatMut, Matrix, Product, Qr, Solve, Triangle};
use nalgebra::DVectorViewMut;

use crate::Nalgebra;
use crate::view::{stored, write};

/// The number of reflections that are applied together, as matrix products.
const PANEL: usize = 16;

/// Up to this many columns, nalgebra's own QR is as fast.
const WIDEST_WHOLE: usize = 48;

impl Qr for Nalgebra {
    fn qr(&self, mut matrix: MatMut<'_>) {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        if columns <= WIDEST_WHOLE && rows.min(columns) > 0 {
            let factor = stored(matrix.view()).into_owned().qr().unpack_r();
            return write(matrix.part(0..factor.nrows(), 0..columns)).copy_from(&factor);
        }
        for first in (0..rows.min(columns)).step_by(PANEL) {
            let mut rest = matrix.part(first..rows, first..columns);
            let (panel, later) = rest.split_columns(PANEL.min(rows.min(columns) - first));
            let (axes, strengths) = reduce_panel(panel);
            if later.columns() > 0 {
                reflect_together(later, &axes, &strengths);
            }
        }
    }
}

/// Makes `panel` triangular, and returns the axis v and strength τ of each reflection I − τ·v·vᵀ.
fn reduce_panel(mut panel: MatMut<'_>) -> (Matrix, Vec<f64>) {
    let (rows, columns) = (panel.rows(), panel.columns());
    let (mut axes, mut strengths) = (Matrix::zeros(rows, columns), Vec::with_capacity(columns));
    for j in 0..columns {
        let axis = &mut axes.column_mut(j)[j..];
        axis.copy_from_slice(&panel.column(j)[j..]);
        let mut axis = DVectorViewMut::from(axis);
        let (pivot, strength) = into_axis(&mut axis);
        panel.column(j)[j] = pivot;
        for later in j + 1..columns {
            let mut column = DVectorViewMut::from(&mut panel.column(later)[j..]);
            column.axpy(-strength * axis.dot(&column), &axis, 1.0);
        }
        strengths.push(strength);
    }
    (axes, strengths)
}

/// Replaces x by the v with v₀ = 1 for which (I − τ·v·vᵀ)·x = β·e₀, and returns β and τ.
fn into_axis(vector: &mut DVectorViewMut<'_, f64>) -> (f64, f64) {
    // What is left of dependent columns shrinks at each step until its square would underflow.
    // Scaling by a power of two is exact.
    let largest = vector.amax().max(f64::MIN_POSITIVE);
    let scale = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    *vector *= 1.0 / scale;
    let (head, pivot) = (vector[0], -vector.norm().copysign(vector[0]));
    if pivot == 0.0 {
        vector[0] = 1.0;
        return (0.0, 2.0);
    }
    *vector /= head - pivot;
    vector[0] = 1.0;
    (pivot * scale, (pivot - head) / pivot)
}

/// Applies the reflections in order, in compact WY form (Puglisi, 1992). Their product is I − V·S⁻¹·Vᵀ, where S is the upper triangle of
/// VᵀV with 1/τ on its diagonal, so `matrix` loses V·(`matrix`ᵀ·V·S⁻¹)ᵀ.
fn reflect_together(matrix: MatMut<'_>, axes: &Matrix, strengths: &[f64]) {
    let (axes, count) = (axes.view(), strengths.len());
    let mut overlaps = Matrix::zeros(count, count);
    Nalgebra.gram(overlaps.view_mut(), axes);
    for (j, strength) in strengths.iter().enumerate() {
        overlaps[(j, j)] = 1.0 / strength;
    }
    let mut amounts = Matrix::zeros(matrix.columns(), count);
    Nalgebra.matmul(amounts.view_mut(), 1.0, matrix.view().transpose(), axes);
    Nalgebra.solve_right(amounts.view_mut(), overlaps.view().transpose(), Triangle::Upper);
    Nalgebra.matmul(matrix, -1.0, axes, amounts.view().transpose());
}

impl Bidiagonal for Nalgebra {
    fn bidiagonalize(&self, matrix: MatMut<'_>) {
        if matrix.rows() == 0 {
            return;
        }
        let reduced = stored(matrix.view()).into_owned().bidiagonalize();
        let mut matrix = write(matrix);
        matrix.set_diagonal(&reduced.diagonal());
        for (j, entry) in reduced.off_diagonal().iter().enumerate() {
            matrix[(j, j + 1)] = *entry;
        }
    }
}
