//! A solution to and from its saved form.

use super::frame::{Axis, Frame};
use super::penalty::{Penalty, PenaltyRow};
use super::solution::{Noise, Solution};
use crate::error::{Error, Result};
use crate::linalg::Matrix;
use crate::schema::{self, Root, Triangle};

const UNSOUND: Error = Error::Inconsistent("the stream's predictor does not fit its summary");

impl Solution {
    pub(crate) fn save(&self) -> schema::Solution {
        let rows = self.penalty.rows.iter().map(|row| (row.start, row.values.clone(), row.target));
        schema::Solution {
            frame: self.frame.save(),
            factor: Triangle::of(&self.factor),
            penalty: schema::Penalty {
                root: Root::Rows(rows.collect()),
                mean: Vec::new(),
                noise: self.penalty.noise,
            },
            noise: match self.noise {
                Noise::Known { sd } => schema::Noise::Known { sd },
                Noise::Learned { divisor, dof } => schema::Noise::Learned { divisor, dof },
            },
            open: self.open,
            mean_weight: self.mean_weight,
        }
    }

    pub(crate) fn restore(saved: schema::Solution, features: usize) -> Result<Self> {
        let solution = Self {
            frame: Frame::restore(saved.frame)?,
            factor: saved.factor.restore()?,
            penalty: Penalty::restore(saved.penalty)?,
            noise: match saved.noise {
                schema::Noise::Known { sd } => Noise::Known { sd },
                schema::Noise::Learned { divisor, dof } => Noise::Learned { divisor, dof },
            },
            open: saved.open,
            mean_weight: saved.mean_weight,
        };
        solution.is_sound(features).then_some(solution).ok_or(UNSOUND)
    }
}

impl Frame {
    fn save(&self) -> schema::Frame {
        let axes: Vec<Axis> = (0..self.width()).map(|index| self.axis(index)).collect();
        let (columns, multiples) = axes.iter().map(|axis| axis[0]).unzip();
        let mut lower = Vec::new();
        for (index, axis) in axes.iter().enumerate() {
            lower.extend(axis[1..].iter().map(|&(column, multiple)| (index, column, -multiple)));
        }
        schema::Frame {
            intercept: self.intercept,
            origin: self.origin.clone(),
            columns,
            multiples,
            lower,
        }
    }

    fn restore(saved: schema::Frame) -> Result<Self> {
        let multiples = saved.multiples.into_iter().chain(std::iter::repeat(1.0));
        let mut axes: Vec<Axis> =
            saved.columns.into_iter().zip(multiples).map(|first| vec![first]).collect();
        for (index, column, multiple) in saved.lower {
            axes.get_mut(index).ok_or(UNSOUND)?.push((column, -multiple));
        }
        Ok(Self::new(saved.intercept, saved.origin, axes))
    }
}

impl Penalty {
    fn restore(schema::Penalty { root, mean, noise }: schema::Penalty) -> Result<Self> {
        let rows = match root {
            Root::Rows(rows) => rows
                .into_iter()
                .map(|(start, values, target)| PenaltyRow { start, values, target })
                .collect(),
            Root::Diagonal(roots) => {
                (0..).zip(roots).map(|(j, root)| PenaltyRow::about(&mean, j, vec![root])).collect()
            }
            Root::Transposed((rows, columns, values)) => {
                (rows == columns).ok_or(UNSOUND)?;
                let root = Matrix::from_columns(values, rows, columns)?;
                (0..columns)
                    .map(|j| PenaltyRow::about(&mean, 0, root.column(j)[..=j].to_vec()))
                    .collect()
            }
        };
        Ok(Self { rows, noise })
    }
}
