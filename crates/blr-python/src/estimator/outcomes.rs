//! What was observed of some rows, beside their features.

use std::borrow::Cow;

use blr::{Observations, Weights};
use pyo3::prelude::*;

use crate::arrays::{Selected, Vector, View, numbers};

/// The targets, the counts and the precision weights, as `blr._arrays` hands them over.
#[derive(FromPyObject)]
pub(super) struct Outcomes<'py>(Vector<'py>, Option<Vector<'py>>, Option<Vector<'py>>);

/// [`Outcomes`] that other threads can read.
pub(super) struct Numbers<'a> {
    targets: Cow<'a, [f64]>,
    counts: Option<Cow<'a, [f64]>>,
    precisions: Option<Cow<'a, [f64]>>,
}

/// Rows with all that was observed of them.
#[derive(Clone, Copy)]
pub(super) struct Data<'a, 'v> {
    pub features: &'a View<'v>,
    pub targets: &'a [f64],
    pub weights: Weights<'a>,
}

impl Outcomes<'_> {
    pub(super) fn numbers(&self) -> Numbers<'_> {
        let Self(targets, counts, precisions) = self;
        Numbers {
            targets: numbers(targets),
            counts: counts.as_ref().map(numbers),
            precisions: precisions.as_ref().map(numbers),
        }
    }
}

impl Numbers<'_> {
    pub(super) fn beside<'a, 'v>(&'a self, features: &'a View<'v>) -> Data<'a, 'v> {
        let (counts, precisions) = (self.counts.as_deref(), self.precisions.as_deref());
        Data { features, targets: &self.targets, weights: Weights { counts, precisions } }
    }
}

impl Data<'_, '_> {
    /// Calls `job` on the rows, whose noise features are those at `noise_columns`.
    pub(super) fn observe<T>(
        self,
        noise_columns: &[usize],
        job: impl FnOnce(&Observations<'_>) -> blr::Result<T>,
    ) -> blr::Result<T> {
        let noise_features = Selected::new(self.features, noise_columns)?;
        let rows = Observations::new(self.features, self.targets)?.weights(self.weights)?;
        job(&if noise_columns.is_empty() { rows } else { rows.noise_features(&noise_features)? })
    }
}
