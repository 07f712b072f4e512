//! Seeded inputs.

use std::cell::LazyCell;

use blr::{Backend, MatRef, Matrix, Prior, Rows, Weights};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Returns entries that are uniform between −1 and 1.
pub(crate) fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| generator.random_range(-1.0..1.0))
}

/// Rows and columns of the design matrices, small and large.
pub(crate) const SHAPES: [(usize, usize); 5] =
    [(100, 5), (2000, 20), (2_000_000, 10), (500_000, 100), (50_000, 1000)];

/// Features, and a target that depends on every fifth of them.
pub(crate) struct Problem {
    pub features: Matrix,
    pub targets: Vec<f64>,
}

impl Problem {
    pub(crate) fn new(rows: usize, columns: usize) -> Self {
        let (features, mut targets) = (random(rows, columns, 1), random(rows, 1, 2).into_vec());
        for j in (0..columns).step_by(5) {
            targets.iter_mut().zip(features.column(j)).for_each(|(target, x)| *target += x);
        }
        Self { features, targets }
    }

    /// Puts off the work until a benchmark that the filter lets through needs it.
    pub(crate) fn lazy(rows: usize, columns: usize) -> LazyCell<Self, impl FnOnce() -> Self> {
        LazyCell::new(move || Self::new(rows, columns))
    }

    /// Returns the features row after row.
    pub(crate) fn by_rows(&self) -> Vec<f64> {
        self.features.view().transpose().to_matrix().into_vec()
    }

    /// Views what [`Problem::by_rows`] gave.
    pub(crate) fn row_major<'a>(&self, values: &'a [f64]) -> MatRef<'a> {
        MatRef::row_major(values, self.features.rows(), self.features.columns())
            .expect("the same shape")
    }

    /// Summarises `features`, which stand in for this problem's, with its targets.
    pub(crate) fn summary<B: Backend>(
        &self,
        on: B,
        features: &impl Rows,
        weights: Weights<'_>,
    ) -> blr::generic::Summary<B> {
        let mut summary = blr::Summary::new(features.shape().expect("a matrix").1).with_backend(on);
        summary.add_weighted_rows(features, &self.targets, weights).expect("the rows are sound");
        summary
    }

    /// Fits them under the default prior.
    pub(crate) fn fit<B: Backend>(
        &self,
        on: B,
        features: &impl Rows,
    ) -> blr::generic::Posterior<B> {
        Prior::auto().posterior(&self.summary(on, features, Weights::NONE)).expect("there are rows")
    }
}
