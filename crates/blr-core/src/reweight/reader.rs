//! The passes over the rows: how many there have been, and what the first two learn of the targets.

use super::estimate::Estimate;
use super::pass::{NoiseWork, Pass, TargetWork, Totals};
use crate::error::{Error, Result};
use crate::linalg::Algebra;

const MOST_PASSES: u32 = 1000;

pub(super) type Read<'a> = &'a mut dyn FnMut(&Pass<'_>) -> Result<Totals>;

pub(super) const CHANGED: Error =
    Error::Incompatible("the rows changed between two passes; this fit reads them several times");

pub(super) struct Reader<'a, 'r> {
    pub algebra: &'a dyn Algebra,
    rows: u64,
    read: Read<'r>,
    /// The plain fit's is the first.
    pub passes: u32,
    targets: TargetWork,
    /// The noise that the targets' rounding accounts for.
    pub rounding_sd: f64,
    /// The count of the rows with one target: the commonest, if more than half have it.
    pub ties: f64,
}

impl<'a, 'r> Reader<'a, 'r> {
    pub(super) fn new(algebra: &'a dyn Algebra, rows: u64, read: Read<'r>) -> Self {
        let targets = TargetWork::Census;
        Self { algebra, rows, read, passes: 1, targets, rounding_sd: 0.0, ties: 0.0 }
    }

    pub(super) fn pass(
        &mut self,
        estimate: &Estimate,
        curve: bool,
        noise: NoiseWork<'_>,
    ) -> Result<Totals> {
        if self.passes == MOST_PASSES {
            return Err(Error::NotConverged { passes: self.passes });
        }
        self.passes += 1;
        let targets = std::mem::replace(&mut self.targets, TargetWork::Nothing);
        let totals = (self.read)(&Pass { algebra: self.algebra, estimate, curve, noise, targets })?;
        if let Some(census) = &totals.census {
            self.rounding_sd = census.rounding_sd();
            self.targets = TargetWork::Ties(census.leader);
        }
        self.ties += totals.ties;
        if totals.rows == self.rows { Ok(totals) } else { Err(CHANGED) }
    }
}
