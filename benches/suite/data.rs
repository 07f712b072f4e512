//! Seeded inputs.

use blr_core::linalg::Matrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Returns entries that are uniform between −1 and 1.
pub(crate) fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| generator.random_range(-1.0..1.0))
}
