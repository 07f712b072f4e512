//! Many rows take the Gram product, once. A fault there would otherwise hide behind the last resort, which
//! gives the right answer slowly.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use blr::generic::Summary;
use blr::{Faer, Matrix};
use blr_core::linalg::{
    Backend, Bidiagonal, Cholesky, MatMut, MatRef, NotPositive, Product, Qr, Solve, Triangle,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

static GRAM_ROWS: AtomicUsize = AtomicUsize::new(0);

/// faer, with the rows of its Gram products counted, and no QR.
#[derive(Clone, Copy, Debug, Default)]
struct Watched;

impl Backend for Watched {
    fn name(&self) -> &'static str {
        "watched"
    }
}

impl Product for Watched {
    fn matmul(&self, out: MatMut<'_>, scale: f64, left: MatRef<'_>, right: MatRef<'_>) {
        Faer.matmul(out, scale, left, right);
    }

    fn gram(&self, out: MatMut<'_>, rows: MatRef<'_>) {
        GRAM_ROWS.fetch_add(rows.rows(), Relaxed);
        Faer.gram(out, rows);
    }
}

impl Cholesky for Watched {
    fn cholesky(&self, matrix: MatMut<'_>) -> Result<(), NotPositive> {
        Faer.cholesky(matrix)
    }
}

impl Solve for Watched {
    fn solve_right(&self, rows: MatMut<'_>, triangle: MatRef<'_>, half: Triangle) {
        Faer.solve_right(rows, triangle, half);
    }
}

impl Qr for Watched {
    fn qr(&self, matrix: MatMut<'_>) {
        panic!("{} columns fell back to QR", matrix.columns());
    }
}

impl Bidiagonal for Watched {
    fn bidiagonalize(&self, matrix: MatMut<'_>) {
        Faer.bidiagonalize(matrix);
    }
}

#[test]
fn easy_and_hard_rows_are_read_once() {
    const ROWS: usize = 12_000;
    type Entry = fn(f64, f64, usize, usize) -> f64;
    let kinds: [(&str, Entry); 6] = [
        ("plain", |own, _, _, _| own),
        ("ill-conditioned", |own, shared, _, _| shared + 1e-9 * own),
        ("twins", |own, shared, _, column| if column % 2 == 0 { shared } else { own }),
        ("a constant", |own, _, _, column| if column == 1 { 0.1 } else { own }),
        (
            "categories",
            |own, _, row, column| {
                if column < 3 { f64::from(u8::from(row % 3 == column)) } else { own }
            },
        ),
        ("wide bumps", |_, shared, _, column| (-(shared - column as f64 / 130.0).powi(2)).exp()),
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (kind, entry) in kinds {
        for (columns, noise) in [(5, 1.0), (5, 0.0), (61, 1e-6), (130, 1.0), (130, 0.0)] {
            let shared: Vec<f64> = (0..ROWS).map(|_| rng.random()).collect();
            let x = Matrix::from_fn(ROWS, columns, |row, column| {
                entry(rng.random(), shared[row], row, column)
            });
            let y: Vec<f64> = (0..ROWS)
                .map(|row| x[(row, 0)] - 2.0 * x[(row, 3)] + noise * rng.random::<f64>())
                .collect();
            GRAM_ROWS.store(0, Relaxed);
            Summary::<Watched>::of(&x, &y).unwrap();
            let passes = GRAM_ROWS.load(Relaxed) as f64 / ROWS as f64;
            assert!(
                (1.0..1.2).contains(&passes),
                "{kind}, {columns} columns, noise {noise}: {passes} passes"
            );
        }
    }
}
