//! The coordinates in which a prior does its solve.

/// A map from a row of features to the coordinates `[1 | z]`, where each z is a feature less its origin,
/// less multiples of lower-order features. Features that are left out of the fit have no coordinate.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Frame {
    pub intercept: bool,
    /// For each feature, then for the target.
    pub origin: Vec<f64>,
    /// The feature behind each z.
    pub columns: Vec<usize>,
    /// `(which z, feature, multiple)`, to subtract.
    pub lower: Vec<(usize, usize, f64)>,
}

impl Frame {
    /// Returns the frame whose coordinates are the features themselves.
    pub(super) fn identity(features: usize, intercept: bool) -> Self {
        Self {
            intercept,
            origin: vec![0.0; features + 1],
            columns: (0..features).collect(),
            lower: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn features(&self) -> usize {
        self.origin.len() - 1
    }

    /// Returns the index of the first z among the coordinates.
    #[inline]
    pub(crate) fn first(&self) -> usize {
        usize::from(self.intercept)
    }

    /// Returns the number of coordinates.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.first() + self.columns.len()
    }

    #[inline]
    pub(crate) fn target_origin(&self) -> f64 {
        self.origin[self.features()]
    }

    /// Tells whether each z is just its own feature less the origin.
    pub(crate) fn is_plain(&self) -> bool {
        self.lower.is_empty() && self.columns.iter().copied().eq(0..self.features())
    }

    /// Writes each z, given each feature's distance from the origin.
    #[inline(always)]
    pub(super) fn write_axes(&self, out: &mut [f64], shifted: impl Fn(usize) -> f64) {
        for (out, &column) in out.iter_mut().zip(&self.columns) {
            *out = shifted(column);
        }
        for &(axis, column, multiple) in &self.lower {
            out[axis] -= multiple * shifted(column);
        }
    }

    /// Writes `scale` times the coordinates of a row.
    #[inline]
    pub(crate) fn write_row(&self, features: &[f64], scale: f64, out: &mut [f64]) {
        out[..self.first()].fill(scale);
        self.write_axes(&mut out[self.first()..], |column| {
            scale * (features[column] - self.origin[column])
        });
    }

    /// Writes `scale` times the coordinates of a row, then its target.
    #[inline]
    pub(crate) fn write_observation(
        &self,
        features: &[f64],
        target: f64,
        scale: f64,
        out: &mut [f64],
    ) {
        self.write_row(features, scale, out);
        out[self.size()] = scale * (target - self.target_origin());
    }

    /// Keeps only the given z, which are in increasing order.
    pub(super) fn retain(&mut self, axes: &[usize]) {
        self.columns = axes.iter().map(|&axis| self.columns[axis]).collect();
        let renumber = |&(axis, column, multiple): &(usize, usize, f64)| {
            Some((axes.binary_search(&axis).ok()?, column, multiple))
        };
        self.lower = self.lower.iter().filter_map(renumber).collect();
    }

    /// Returns the intercept and the slopes on the features of the function `level + weights · coordinates`.
    pub(crate) fn coefficients(&self, weights: &[f64], level: f64) -> (f64, Vec<f64>) {
        let (own, on_axes) = weights.split_at(self.first());
        let mut slopes = vec![0.0; self.features()];
        for (&column, weight) in self.columns.iter().zip(on_axes) {
            slopes[column] = *weight;
        }
        for &(axis, column, multiple) in &self.lower {
            slopes[column] -= multiple * on_axes[axis];
        }
        let at_zero = slopes
            .iter()
            .zip(&self.origin)
            .fold(level, |sum, (slope, origin)| sum - slope * origin);
        (at_zero + own.iter().sum::<f64>(), slopes)
    }

    pub(super) fn is_sound(&self, features: usize) -> bool {
        self.origin.len() == features + 1
            && self.origin.iter().all(|origin| origin.is_finite())
            && self.columns.iter().all(|&column| column < features)
            && self.lower.iter().all(|&(axis, column, multiple)| {
                axis < self.columns.len() && column < features && multiple.is_finite()
            })
    }
}
