//! Triangular solves.

use blr_core::linalg::{MatMut, MatRef, Product, Solve, Triangle, instructions};
use nalgebra::SVector;

use crate::Nalgebra;
use crate::view::middle;

/// Past this width a tile of rows and the triangle leave the first-level cache, and the solve is split.
const WIDEST: usize = 64;

impl Solve for Nalgebra {
    fn solve_right(&self, mut rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
        let size = triangle.rows();
        if size <= WIDEST {
            return substitute(rows, triangle, half);
        }
        let middle = middle(size);
        let (left, right) = rows.split_columns(middle);
        let ((mut first, early), (mut second, late)) = match half {
            Triangle::Upper => ((left, 0..middle), (right, middle..size)),
            Triangle::Lower => ((right, middle..size), (left, 0..middle)),
        };
        self.solve_right(first.reborrow(), triangle.part(early.clone(), early.clone()), half);
        self.matmul(second.reborrow(), -1.0, first.view(), triangle.part(early, late.clone()));
        self.solve_right(second, triangle.part(late.clone(), late), half);
    }
}

/// Solves by substitution, in tiles of rows that stay in vector registers.
fn substitute(mut rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
    let size = triangle.rows();
    let column = |step: usize| if half == Triangle::Upper { step } else { size - 1 - step };
    let mut multiples = Vec::with_capacity(size * (size + 1) / 2);
    for step in 0..size {
        multiples.extend((0..step).map(|earlier| triangle.get(column(earlier), column(step))));
        multiples.push(1.0 / triangle.get(column(step), column(step)));
    }
    instructions().dispatch(
        #[inline(always)]
        || {
            let done = tiles::<24>(&mut rows, 0, &multiples, column);
            let done = tiles::<4>(&mut rows, done, &multiples, column);
            tiles::<1>(&mut rows, done, &multiples, column);
        },
    );
}

/// Solves whole tiles of `HEIGHT` rows from row `first` on, and returns the first row left over.
/// For each step, `multiples` holds the triangle's entries for the earlier steps, then 1 / pivot.
#[inline(always)]
fn tiles<const HEIGHT: usize>(
    rows: &mut MatMut<'_>,
    first: usize,
    multiples: &[f64],
    column: impl Fn(usize) -> usize,
) -> usize {
    let end = rows.rows() - (rows.rows() - first) % HEIGHT;
    let mut solved = Vec::<SVector<f64, HEIGHT>>::new();
    for top in (first..end).step_by(HEIGHT) {
        solved.clear();
        solved.reserve(rows.columns());
        for step in 0..rows.columns() {
            let multiples = &multiples[step * (step + 1) / 2..][..=step];
            let entries = &mut rows.column(column(step))[top..top + HEIGHT];
            let mut tile = SVector::from(<[f64; HEIGHT]>::try_from(&*entries).expect("one tile"));
            for (earlier, multiple) in solved.iter().zip(multiples) {
                tile.zip_apply(earlier, |entry, earlier| *entry -= multiple * earlier);
            }
            tile.apply(|entry| *entry *= multiples[step]);
            entries.copy_from_slice(tile.as_slice());
            solved.push(tile);
        }
    }
    end
}
