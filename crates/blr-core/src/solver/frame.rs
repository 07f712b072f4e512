//! The coordinates in which a problem is solved.

use crate::input::Combination;

/// One coordinate: a sum of multiples of features, each less its origin. It is never empty.
pub(crate) type Axis = Vec<(usize, f64)>;

/// A map from a row of features to the coordinates `[1 | z]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Frame {
    pub intercept: bool,
    /// For each feature, then for the target.
    pub origin: Vec<f64>,
    /// `None` if each z is its own feature, which needs no copy.
    axes: Option<Vec<Axis>>,
}

impl Frame {
    /// Returns the frame whose z are the features less `origin`.
    pub(crate) fn plain(intercept: bool, origin: Vec<f64>) -> Self {
        Self { intercept, origin, axes: None }
    }

    pub(crate) fn new(intercept: bool, origin: Vec<f64>, axes: Vec<Axis>) -> Self {
        let is_plain = axes.len() + 1 == origin.len()
            && axes.iter().enumerate().all(|(feature, axis)| axis[..] == [(feature, 1.0)]);
        Self { intercept, origin, axes: (!is_plain).then_some(axes) }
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

    /// Returns the number of z.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.axes.as_ref().map_or(self.features(), Vec::len)
    }

    /// Returns the number of coordinates.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.first() + self.width()
    }

    #[inline]
    pub(crate) fn target_origin(&self) -> f64 {
        self.origin[self.features()]
    }

    /// Returns each z, unless each is its own feature.
    pub(crate) fn axes(&self) -> Option<&[Axis]> {
        self.axes.as_deref()
    }

    pub(crate) fn axis(&self, index: usize) -> Axis {
        self.axes.as_ref().map_or_else(|| vec![(index, 1.0)], |axes| axes[index].clone())
    }

    /// Writes each z, given each feature's distance from the origin.
    #[inline(always)]
    pub(super) fn write_axes(&self, out: &mut [f64], shifted: impl Fn(usize) -> f64) {
        match &self.axes {
            None => (out[..self.features()].iter_mut().enumerate())
                .for_each(|(feature, out)| *out = shifted(feature)),
            Some(axes) => out.iter_mut().zip(axes).for_each(|(out, axis)| {
                *out = axis.iter().map(|&(feature, multiple)| multiple * shifted(feature)).sum()
            }),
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
    pub(super) fn write_observation(
        &self,
        features: &[f64],
        target: f64,
        scale: f64,
        out: &mut [f64],
    ) {
        self.write_row(features, scale, out);
        out[self.size()] = scale * (target - self.target_origin());
    }

    /// Returns the frame of only the given z.
    pub(super) fn select(&self, axes: &[usize]) -> Self {
        let axes = axes.iter().map(|&axis| self.axis(axis)).collect();
        Self::new(self.intercept, self.origin.clone(), axes)
    }

    /// Returns the frame with more z after its own.
    pub(super) fn extended(&self, more: impl Iterator<Item = Axis>) -> Self {
        let axes = (0..self.width()).map(|axis| self.axis(axis)).chain(more).collect();
        Self::new(self.intercept, self.origin.clone(), axes)
    }

    /// Returns the same coordinates on `features` columns, among which the old ones are at `places`.
    pub(super) fn moved(&self, features: usize, places: &[usize]) -> Self {
        let mut origin = vec![0.0; features];
        places.iter().zip(&self.origin).for_each(|(&place, &old)| origin[place] = old);
        origin.push(self.target_origin());
        let axis = |index| {
            self.axis(index).into_iter().map(|(old, multiple)| (places[old], multiple)).collect()
        };
        Self::new(self.intercept, origin, (0..self.width()).map(axis).collect())
    }

    /// Returns the same coordinates, on the features of which this frame's are the combinations `columns`.
    pub(crate) fn compose(&self, columns: &[Combination], origin: Vec<f64>) -> Self {
        let compose = |index: usize| {
            let mut slopes = vec![0.0; origin.len() - 1];
            let axis = self.axis(index);
            axis.iter().for_each(|&(column, multiple)| {
                columns[column].add_to(multiple, &mut 0.0, &mut slopes)
            });
            let first = columns[axis[0].0].parts[0].0;
            slopes
                .into_iter()
                .enumerate()
                .filter(|&(feature, slope)| slope != 0.0 || feature == first)
                .collect()
        };
        let axes = (0..self.width()).map(compose).collect();
        Self::new(self.intercept, origin, axes)
    }

    /// Returns the intercept and the slopes on the features of the function `level + weights · coordinates`.
    pub(crate) fn coefficients(&self, weights: &[f64], level: f64) -> (f64, Vec<f64>) {
        let (own, on_axes) = weights.split_at(self.first());
        let mut slopes = vec![0.0; self.features()];
        match &self.axes {
            None => slopes.copy_from_slice(&on_axes[..self.features()]),
            Some(axes) => {
                for (axis, weight) in axes.iter().zip(on_axes).filter(|pair| *pair.1 != 0.0) {
                    axis.iter().for_each(|&(feature, by)| slopes[feature] += by * weight);
                }
            }
        }
        let at_zero = slopes
            .iter()
            .zip(&self.origin)
            .fold(level, |sum, (slope, origin)| sum - slope * origin);
        (at_zero + own.iter().sum::<f64>(), slopes)
    }

    pub(super) fn is_sound(&self, features: usize) -> bool {
        let mut parts = self.axes.iter().flatten().flatten();
        self.origin.len() == features + 1
            && self.origin.iter().all(|origin| origin.is_finite())
            && parts.all(|&(feature, multiple)| feature < features && multiple.is_finite())
    }
}
