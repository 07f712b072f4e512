//! The Cholesky factorisation.

use blr_core::linalg::{Cholesky, MatMut, MatRef, NotPositive, Solve, Triangle};

use crate::Nalgebra;
use crate::product::add_gram;
use crate::view::{stored, write};

/// Up to this size, blocking gains a fit too little, and nalgebra factors the whole matrix.
const LARGEST_WHOLE: usize = 256;

/// Beyond it, nalgebra factors diagonal blocks of this size (LAPACK's right-looking order).
const BLOCK: usize = 64;

impl Cholesky for Nalgebra {
    fn cholesky(&self, mut matrix: MatMut<'_>) -> Result<(), NotPositive> {
        let size = matrix.rows();
        let step = if size <= LARGEST_WHOLE { LARGEST_WHOLE } else { BLOCK };
        for first in (0..size).step_by(step) {
            let (left, width) = (size - first, step.min(size - first));
            let mut rest = matrix.part(first..size, first..size);
            let (mut panel, mut later) = rest.split_columns(width);
            // nalgebra does not tell which pivot failed, but it will put a mark in its place.
            let corner = stored(panel.view().part(0..width, 0..width)).into_owned();
            let root = nalgebra::Cholesky::new_with_substitute(corner, f64::INFINITY)
                .expect("the substitute has a root")
                .unpack_dirty();
            if let Some(pivot) = root.diagonal().iter().position(|pivot| !pivot.is_finite()) {
                return Err(NotPositive { pivot: first + pivot });
            }
            write(panel.part(0..width, 0..width)).copy_from(&root);
            if width == left {
                break;
            }
            let upper = MatRef::row_major(root.as_slice(), width, width).expect("it is square");
            let mut below = panel.part(width..left, 0..width);
            self.solve_right(below.reborrow(), upper, Triangle::Upper);
            add_gram(later.part(width..left, 0..left - width), -1.0, below.view().transpose());
        }
        Ok(())
    }
}
