//! Matrix products.

use blr_core::linalg::{MatMut, MatRef, Order, Product};

use crate::Nalgebra;
use crate::view::{middle, stored, strided, write};

/// nalgebra's `gemm` takes its blocked route, the only one that is sound for a left operand of any
/// stride, when every dimension exceeds this.
const SMALL: usize = 5;

/// Up to this width, packing the operands again costs more than the half that a split saves.
const WIDEST_WHOLE_GRAM: usize = 32;

impl Product for Nalgebra {
    fn matmul(&self, out: MatMut<'_>, scale: f64, left: MatRef<'_>, right: MatRef<'_>) {
        let least = out.rows().min(out.columns()).min(left.columns());
        if least == 0 {
            return;
        }
        let (mut out, right) = (write(out), strided(right));
        match left.order() {
            Order::ColumnMajor => out.gemm(scale, &stored(left), &right, 1.0),
            Order::RowMajor if least > SMALL => out.gemm(scale, &strided(left), &right, 1.0),
            Order::RowMajor => out.gemm_tr(scale, &stored(left), &right, 1.0),
        }
    }

    fn gram(&self, out: MatMut<'_>, rows: MatRef<'_>) {
        add_gram(out, 1.0, rows);
    }
}

/// Adds `scale · rowsᵀ · rows` to the lower triangle of `out`.
pub(crate) fn add_gram(mut out: MatMut<'_>, scale: f64, rows: MatRef<'_>) {
    let (height, size) = (rows.rows(), rows.columns());
    if size <= WIDEST_WHOLE_GRAM {
        return Nalgebra.matmul(out, scale, rows.transpose(), rows);
    }
    let middle = middle(size);
    let (left, right) = (rows.part(0..height, 0..middle), rows.part(0..height, middle..size));
    add_gram(out.part(0..middle, 0..middle), scale, left);
    Nalgebra.matmul(out.part(middle..size, 0..middle), scale, right.transpose(), left);
    add_gram(out.part(middle..size, middle..size), scale, right);
}
