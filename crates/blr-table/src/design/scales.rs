//! The centre and the spread of each `scale(x)`, which the first fit fixes.

use std::sync::Arc;

use blr_formula::Value;
use blr_text::{Remedy, message};

use super::{Design, layout::Layout};
use crate::{
    error::{Error, Result},
    read::Table,
};

/// The number of some values, their mean, and their sum of squares about it.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    /// Adds other values, by the pairwise update of Chan, Golub and LeVeque (1979).
    fn merged(self, other: Self) -> Self {
        let (count, step) = (self.count + other.count, other.mean - self.mean);
        let share = other.count / count;
        let squares = self.squares + other.squares + self.count * share * step * step;
        Self { count, mean: self.mean + share * step, squares }
    }
}

impl Design {
    /// Takes on the centre and the spread of one `scale(x)`.
    pub(super) fn fix_scale(&mut self, scaled: &Value, scaling: [f64; 2]) {
        Arc::<Layout>::make_mut(&mut self.layout).scales.insert(scaled.to_string(), scaling);
    }

    /// Returns the centre and the spread that this design has for `scaled`.
    pub(super) fn scaling(&self, scaled: &str) -> Option<[f64; 2]> {
        let (scales, fold) = (&self.layout.scales, self.fold());
        let alike = || scales.iter().find(|(name, _)| fold(name) == fold(scaled));
        scales.get(scaled).or_else(|| alike().map(|found| found.1)).copied()
    }

    /// Reads `table` for the scales that the formula leaves to the data: once, unless they nest.
    pub(super) fn scan_scales(&mut self, table: &Table) -> Result<()> {
        let layout = Arc::clone(&self.layout);
        let mut open = layout.unknown_scales();
        while !open.is_empty() {
            let is_ready = |scaled: &&Value| self.layout.can_compute(operand(scaled));
            let ready: Vec<&Value>;
            (ready, open) = open.into_iter().partition(is_ready);
            let mut all = vec![Moments::default(); ready.len()];
            let tally = self.walk_uncoded(
                table,
                |block| {
                    let moments = |scaled: &&Value| {
                        let (values, weights) = (block.computed(operand(scaled))?, block.weights());
                        let each = values.iter().enumerate().map(|(row, &mean)| Moments {
                            count: weights.of(row).count,
                            mean,
                            squares: 0.0,
                        });
                        Ok(each.fold(Moments::default(), Moments::merged))
                    };
                    self.check_targets(&block)?;
                    ready.iter().map(moments).collect::<Result<Vec<_>>>()
                },
                |more| {
                    all.iter_mut().zip(more).for_each(|(all, more)| *all = all.merged(more));
                    Ok(())
                },
            )?;
            if all[0].count == 0.0 {
                return Err(self.no_rows(table, tally));
            }
            for (scaled, moments) in ready.into_iter().zip(all) {
                self.fix_scale(scaled, scaling(scaled, moments)?);
            }
        }
        Ok(())
    }

    /// Refuses a design that leaves a scale to data which it will not read in advance.
    pub(super) fn expect_scales(&self) -> Result<()> {
        self.layout.unknown_scales().first().map_or(Ok(()), |scaled| {
            Err(Error::Setting(message!(
                "the mean and the sd of {scaled} are not known in advance; give it center= and \
                 scale=, or pass {} with a model that took them from its data",
                Remedy::Like
            )))
        })
    }
}

fn operand(scaled: &Value) -> &Value {
    if let Value::Scaled { operand, .. } = scaled { operand } else { scaled }
}

/// As in R, the centre is the mean and the spread is √(Σ(x − centre)²/(n − 1)), unless they are given.
fn scaling(scaled: &Value, Moments { count, mean, squares }: Moments) -> Result<[f64; 2]> {
    let Value::Scaled { centre, spread, .. } = scaled else { return Ok([0.0, 1.0]) };
    let centre = centre.unwrap_or(mean);
    let about_centre = squares + count * (mean - centre).powi(2);
    let spread = spread.unwrap_or((about_centre / (count - 1.0)).sqrt());
    if centre.is_finite() && spread.is_finite() && spread > 0.0 {
        return Ok([centre, spread]);
    }
    Err(Error::Unsuitable(message!(
        "{scaled} has no standard deviation to divide by in these rows; remove the term, or give \
         it scale="
    )))
}
