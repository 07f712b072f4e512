//! Columns that are combinations of earlier ones.

use super::Solver;
use super::frame::Axis;
use super::penalty::PenaltyRow;
use super::problem::Sizes;
use super::variances::Variances;
use crate::input::{Combination, Relation};
use crate::linalg::{Factor, checkpoint, vector};

/// A part of a relation that is a smaller share of its column than this is rounding error.
const NEGLIGIBLE: f64 = 1e-9;

impl Solver<'_> {
    /// Also takes for dependent each column whose residual the rounding errors in earlier ones could account for.
    pub(crate) fn drop_doubtful_pivots(&mut self) {
        loop {
            let amplified = self.factor.amplification(&self.rounding, 1.0);
            let is_doubtful =
                |&j: &usize| self.factor.pivot(j) > 0.0 && !(0.0..1.0).contains(&amplified[j]);
            let Some(axis) = (0..self.width()).find(is_doubtful) else { return };
            self.factor.set_pivot(axis, 0.0);
            self.factor.deflate(&self.rounding);
        }
    }

    /// Returns the number of independent columns.
    pub(crate) fn rank(&self) -> usize {
        (0..self.width()).filter(|&j| self.factor.pivot(j) > 0.0).count()
    }

    /// Returns the number of independent columns among `axes`.
    pub(crate) fn rank_of(&self, axes: &[usize]) -> usize {
        if let [axis] = *axes {
            return usize::from(
                (0..=axis).any(|j| self.factor.row(j)[axis].abs() > self.rounding[axis]),
            );
        }
        self.factor.select(axes).deflate(&Vec::from_iter(axes.iter().map(|&j| self.rounding[j])))
    }

    /// Returns each dependent column of a solver [of columns](Solver::of_columns), with what it equals.
    pub(crate) fn aliases(&self, sizes: &Sizes) -> Vec<Relation> {
        let relation = |axis: usize| {
            checkpoint::pass();
            let (column, origin) = (self.columns[axis], &self.frame.origin);
            let least = NEGLIGIBLE * sizes.norms[column] + sizes.rounding[column];
            let multiples = if sizes.norms[column] > least {
                self.factor.regress(axis, axis)
            } else {
                Vec::new()
            };
            let mut parts: Vec<(usize, f64)> =
                self.columns.iter().copied().zip(multiples).collect();
            parts.retain(|&(other, multiple)| multiple.abs() * sizes.norms[other] > least);
            let constant =
                parts.iter().fold(origin[column], |rest, &(other, by)| rest - by * origin[other]);
            (column, Combination { constant, parts })
        };
        (0..self.width()).filter(|&j| self.factor.pivot(j) == 0.0).map(relation).collect()
    }

    /// Returns the combinations of the z `axes` that are zero in every row, as sums of features. Their coefficients
    /// are orthonormal once each is multiplied by its entry of `scales`, so no z is special among them.
    pub(crate) fn null_space(&self, axes: &[usize], scales: &[f64]) -> Vec<Axis> {
        let mut factor = self.factor.select(axes);
        let least = |&axis: &usize| {
            if self.factor.pivot(axis) == 0.0 { self.least_pivot(axis) } else { -1.0 }
        };
        factor.deflate(&Vec::from_iter(axes.iter().map(least)));
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for last in (0..axes.len()).filter(|&j| factor.pivot(j) == 0.0) {
            checkpoint::pass();
            let mut null = factor.regress(last, last);
            null.push(-1.0);
            vector::multiply(&mut null, scales);
            // Gram and Schmidt. The last entry is this one's alone, so it cannot cancel.
            for earlier in &basis {
                let along = vector::dot(&null, earlier);
                vector::add_scaled(&mut null, -along, earlier);
            }
            let length = vector::dot(&null, &null).sqrt();
            vector::scale(&mut null, 1.0 / length);
            basis.push(null);
        }
        let in_features = |null: Vec<f64>| {
            let mut weights = vec![0.0; self.frame.size()];
            for ((&axis, scale), value) in
                axes.iter().zip(scales).zip(null).filter(|pair| pair.1.abs() > 1e-14)
            {
                weights[self.frame.first() + axis] = value / scale;
            }
            let slopes = self.frame.coefficients(&weights, 0.0).1;
            slopes.into_iter().enumerate().filter(|part| part.1 != 0.0).collect()
        };
        basis.into_iter().map(in_features).filter(|axis: &Axis| !axis.is_empty()).collect()
    }

    /// Returns the pivot of a penalised factor under which a z without a prior is not determined.
    pub(super) fn least_pivot(&self, axis: usize) -> f64 {
        let norm = self.scales[axis] * self.problem.moments.centre.weight.sqrt();
        self.rounding[axis].max(NEGLIGIBLE * norm)
    }

    /// Holds each direction that nothing determines at zero, which picks the shortest standardised solution and
    /// changes nothing that can be estimated. `factor` is of an intercept, if `first` is 1, and the `kept` z.
    pub(super) fn pin(
        &self,
        factor: &mut Factor,
        first: usize,
        kept: &[usize],
        variances: &Variances,
    ) -> Vec<PenaltyRow> {
        let is_free =
            |axis: usize| variances.shrinkages[axis] == 0.0 && self.factor.pivot(axis) == 0.0;
        let least =
            kept.iter().map(|&axis| if is_free(axis) { self.least_pivot(axis) } else { -1.0 });
        let least: Vec<f64> = std::iter::repeat_n(-1.0, first).chain(least).collect();
        factor.deflate(&least);
        let mut pins = Vec::new();
        for last in first..least.len() {
            if factor.pivot(last) > 0.0 || least[last] < 0.0 {
                continue;
            }
            checkpoint::pass();
            let mut values = factor.regress(last, last).split_off(first);
            values.push(-1.0);
            let scales = Vec::from_iter(kept[..values.len()].iter().map(|&axis| self.scales[axis]));
            vector::multiply(&mut values, &scales);
            let length = vector::dot(&values, &values).sqrt();
            vector::scale(&mut values, -self.problem.moments.centre.weight.sqrt() / length);
            vector::multiply(&mut values, &scales);
            factor.add_row(1.0, |row| row[first..=last].copy_from_slice(&values));
            pins.push(PenaltyRow { start: first, values, target: 0.0 });
        }
        pins
    }
}
