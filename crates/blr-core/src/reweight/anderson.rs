//! Anderson's acceleration of a fixed-point iteration, with a way back to plain steps where it stalls.

use crate::linalg::vector;

/// How many earlier steps are combined.
const DEPTH: usize = 6;

/// Extrapolation stalls near a point that is almost fixed. After this many steps without progress, plain
/// steps carry the iteration past it.
const PATIENCE: usize = 6;

#[derive(Default)]
pub(super) struct Anderson {
    /// Recent points, each with the step that the plain iteration takes from it; the newest is last.
    history: Vec<(Vec<f64>, Vec<f64>)>,
    shortest: Option<f64>,
    idle: usize,
    stalls: usize,
    /// How many plain steps are still to be taken, and what the next is multiplied by.
    plain_steps: usize,
    stride: f64,
}

impl Anderson {
    pub(super) fn forget(&mut self) {
        self.history.clear();
        (self.shortest, self.idle) = (None, 0);
    }

    /// Returns the point to try after `point`, from which the plain iteration takes `step`. Lengths are those
    /// of the images under the linear map `standardize`.
    pub(super) fn next(
        &mut self,
        point: Vec<f64>,
        step: Vec<f64>,
        standardize: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        let image = standardize(&step);
        self.watch(length(&image));
        let mut next = point.clone();
        if self.plain_steps > 0 {
            self.plain_steps -= 1;
            let turned = |last: &(_, Vec<f64>)| vector::dot(&standardize(&last.1), &image) < 0.0;
            let change = if self.history.last().is_some_and(turned) { 0.5 } else { 1.25 };
            self.stride = (self.stride * change).clamp(1.0 / 64.0, 4.0);
            vector::add_scaled(&mut next, self.stride, &step);
            self.forget();
        } else {
            vector::add_scaled(&mut next, 1.0, &step);
            let leap = self.leap(&point, &step, image.clone(), &standardize);
            // The secants say nothing of places much farther off than they reach.
            let reach = 20.0 * length(&image) / length(&standardize(&leap));
            vector::add_scaled(&mut next, reach.min(1.0), &leap);
        }
        self.history.push((point, step));
        if self.history.len() > DEPTH {
            self.history.remove(0);
        }
        next
    }

    fn watch(&mut self, length: f64) {
        if self.shortest.is_none_or(|shortest| length < 0.7 * shortest) {
            (self.shortest, self.idle) = (Some(length), 0);
        } else if self.idle == PATIENCE {
            self.stalls += 1;
            (self.plain_steps, self.stride) = (PATIENCE << self.stalls.min(4), 1.0);
        } else {
            self.idle += 1;
        }
    }

    /// Finds the combination of recent points whose steps most nearly cancel, by Gram-Schmidt from the newest
    /// back, and returns how far beyond the plain step it leads.
    fn leap(
        &self,
        point: &[f64],
        step: &[f64],
        mut left: Vec<f64>,
        standardize: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        let mut leap = vec![0.0; point.len()];
        let mut basis: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
        for (old_point, old_step) in self.history.iter().rev() {
            let mut moved = difference(step, old_step);
            let mut image = standardize(&moved);
            vector::add_scaled(&mut moved, 1.0, &difference(point, old_point));
            let whole = length(&image);
            for (unit, unit_moved) in &basis {
                let share = vector::dot(unit, &image);
                vector::add_scaled(&mut image, -share, unit);
                vector::add_scaled(&mut moved, -share, unit_moved);
            }
            let norm = length(&image);
            // Older secants that add little that is new would add mostly curvature and rounding.
            if norm <= 1e-2 * whole {
                break;
            }
            vector::scale(&mut image, 1.0 / norm);
            vector::scale(&mut moved, 1.0 / norm);
            let share = vector::dot(&image, &left);
            vector::add_scaled(&mut left, -share, &image);
            vector::add_scaled(&mut leap, -share, &moved);
            basis.push((image, moved));
        }
        leap
    }
}

pub(super) fn length(values: &[f64]) -> f64 {
    vector::dot(values, values).sqrt()
}

pub(super) fn difference(left: &[f64], right: &[f64]) -> Vec<f64> {
    left.iter().zip(right).map(|(left, right)| left - right).collect()
}
