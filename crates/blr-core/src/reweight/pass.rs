//! One reading of the rows: weigh each by the current estimate, and total what the next estimate needs.

use std::fmt;
use std::ops::Range;

use super::census::Census;
use super::estimate::{Estimate, score_and_curvature};
use super::histogram::Histogram;
use super::line;
use super::observations::{NO_NOISE_FEATURES, Observations, Part};
use super::suspects::{Distrusted, Suspects};
use crate::error::{Error, MAX_WEIGHT, Result, expect_length};
use crate::input::{Source, Weights};
use crate::linalg::Algebra;
use crate::linalg::vector::{self, vectorized};
use crate::posterior::State;
use crate::summary::{Moments, summarize};

/// What a pass finds out about the noise.
#[derive(Clone, Copy)]
pub(super) enum NoiseWork<'a> {
    Nothing,
    /// The histogram of the residuals.
    Sizes,
    /// A regression that finds the same noise at every row.
    Even,
    /// The regression of the log squared residuals on the noise features, which needs no starting point.
    Start(Residuals<'a>),
    /// The regression that is one scoring step for the log variance, and for a robust fit the histogram.
    Step(Residuals<'a>),
}

/// What a pass finds out about the targets alone.
#[derive(Clone, Copy)]
pub(super) enum TargetWork {
    Nothing,
    Census,
    /// The count of the rows that have this one.
    Ties(f64),
}

/// How residuals are made fit to stand for the noise.
#[derive(Clone, Copy)]
pub(super) struct Residuals<'a> {
    /// The fit whose leverages h they are corrected for: E r² = σ²(1 − h).
    pub fit: &'a State,
    /// The noise that rows which are fitted exactly are left with. Noise well above it is not changed.
    pub floor: f64,
}

/// One reading of all the rows by [`Reweighting::fit_in_passes`](super::Reweighting::fit_in_passes).
pub struct Pass<'a> {
    pub(super) algebra: &'a dyn Algebra,
    pub(super) estimate: &'a Estimate,
    /// Whether the reweighted rows are summarised.
    pub(super) curve: bool,
    pub(super) noise: NoiseWork<'a>,
    pub(super) targets: TargetWork,
}

/// What a [`Pass`] has gathered from some rows. The default is that of none.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// The rows with a positive weight.
    pub(super) rows: u64,
    /// The sum over the rows of the noise model's variance, in units of the typical one.
    pub(super) variance: f64,
    /// The count of the rows where that variance is under twice its floor.
    pub(super) floored: f64,
    pub(super) ties: f64,
    pub(super) census: Option<Census>,
    pub(super) curve: Option<Moments>,
    pub(super) noise: Option<Moments>,
    pub(super) histogram: Option<Histogram>,
    pub(super) suspects: Suspects,
}

impl Totals {
    /// Adds the totals of later rows in the same pass.
    ///
    /// # Errors
    ///
    /// [`Error::Incompatible`] if those rows have other features or noise features.
    pub fn merge(&mut self, later: Self) -> Result<()> {
        fn join<T>(own: &mut Option<T>, later: Option<T>, merge: fn(&mut T, &T)) {
            match (own.as_mut(), later) {
                (Some(own), Some(later)) => merge(own, &later),
                (None, later) => *own = later,
                (_, None) => {}
            }
        }
        for (own, later) in [(&self.curve, &later.curve), (&self.noise, &later.noise)] {
            if let (Some(own), Some(later)) = (own, later)
                && (own.features() != later.features() || own.terms != later.terms)
            {
                return Err(Error::Incompatible("the blocks of rows have different features"));
            }
        }
        self.rows += later.rows;
        self.variance += later.variance;
        self.floored += later.floored;
        self.ties += later.ties;
        join(&mut self.census, later.census, Census::merge);
        join(&mut self.curve, later.curve, Moments::merge);
        join(&mut self.noise, later.noise, Moments::merge);
        join(&mut self.histogram, later.histogram, Histogram::merge);
        self.suspects.merge(&later.suspects);
        Ok(())
    }
}

impl Pass<'_> {
    /// Returns the totals of one block of rows. Blocks may be read on any threads.
    ///
    /// # Errors
    ///
    /// As [`Summary::add_weighted_rows`](crate::Summary::add_weighted_rows), and [`Error::Incompatible`] if the
    /// noise varies and the rows have no noise features.
    pub fn read(&self, rows: &Observations<'_>) -> Result<Totals> {
        if rows.features.rows == 0 {
            return Ok(Totals::default());
        }
        expect_length("features", self.estimate.curve.slopes.len(), rows.features.columns)?;
        if let Some((shape, features)) =
            self.estimate.shape.as_ref().zip(rows.noise_features.as_ref())
        {
            expect_length("noise features", shape.slopes.len(), features.columns)?;
        }
        let mut totals = self.split(rows, 0..rows.features.rows).or_else(|error| {
            // A chunk counts rows from its own start.
            rows.check()?;
            Err(error)
        })?;
        totals.curve.iter_mut().for_each(|curve| curve.terms.clone_from(&rows.features.terms));
        if let Some((noise, features)) = totals.noise.as_mut().zip(rows.noise_features.as_ref()) {
            noise.terms.clone_from(&features.terms);
        }
        Ok(totals)
    }

    /// The tree of chunks depends only on the shape of the rows, so the bits do not depend on the threads. A
    /// chunk stays in cache while it is gone over several times, and is long enough to pay for its merge.
    fn split(&self, rows: &Observations<'_>, range: Range<usize>) -> Result<Totals> {
        let noise_columns = rows.noise_features.as_ref().map_or(0, |features| features.columns);
        let chunk = 7680.max(32 * rows.features.columns.max(noise_columns));
        if range.len() <= chunk {
            return self.read_chunk(rows, range);
        }
        let middle = range.start + (range.len() / 2).next_multiple_of(chunk);
        let (first, second) = rayon::join(
            || self.split(rows, range.start..middle),
            || self.split(rows, middle..range.end),
        );
        let mut totals = first?;
        totals.merge(second?)?;
        Ok(totals)
    }

    fn read_chunk(&self, all: &Observations<'_>, range: Range<usize>) -> Result<Totals> {
        let part = |whole| Part { whole, rows: range.clone() };
        let (features, noise_features) =
            (part(&all.features), all.noise_features.as_ref().map(part));
        let features = features.source()?;
        let noise_features = noise_features.as_ref().map(Part::source).transpose()?;
        let noise_features = || noise_features.as_ref().ok_or(NO_NOISE_FEATURES);
        let targets = &all.targets[range.clone()];
        let given = Weights {
            precisions: all.weights.precisions.map(|all| &all[range.clone()]),
            counts: all.weights.counts.map(|all| &all[range.clone()]),
        };
        let log_variances = match &self.estimate.shape {
            Some(shape) => Some(shape.rises(noise_features()?)?),
            None => None,
        };
        let chunk = Chunk::new(self.estimate, &features, targets, given, log_variances)?;

        let present = |row: &usize| given.is_none() || given.of(*row).total() > 0.0;
        let rows = (0..range.len()).filter(present).count() as u64;
        let mut totals = Totals { rows, ..Totals::default() };
        let counted = targets.iter().copied().zip(chunk.counts()).filter(|row| row.1 > 0.0);
        match self.targets {
            TargetWork::Nothing => {}
            TargetWork::Census => {
                let census = totals.census.insert(Census::default());
                counted.for_each(|(target, count)| census.add(target, count));
            }
            TargetWork::Ties(value) => {
                totals.ties = counted.filter(|row| row.0 == value).map(|row| row.1).sum();
            }
        }
        if self.curve {
            let weights = Weights { precisions: Some(&chunk.weights), ..given };
            totals.curve = Some(summarize(self.algebra, &features, targets, weights)?);
        }
        if let Some(tails) = self.estimate.tails().filter(|_| self.curve) {
            let least = (tails.dof + 1.0) / Distrusted::BELOW - tails.dof;
            for row in (0..range.len()).filter(|&row| chunk.squares[row] > least).filter(present) {
                totals.suspects.add(Distrusted {
                    label: all.label(range.start + row),
                    trust: tails.trust(chunk.squares[row]).min(Distrusted::BELOW.next_down()),
                    residual: chunk.residuals[row],
                });
            }
        }
        let regress = |targets: &[f64], precisions: &[f64]| {
            let weights = Weights { precisions: Some(precisions), ..given };
            summarize(self.algebra, noise_features()?, targets, weights).map(Some)
        };
        match self.noise {
            NoiseWork::Nothing => {}
            NoiseWork::Sizes => {
                let squares = chunk.squares.iter().copied();
                totals.histogram = Some(Histogram::of(squares.zip(chunk.counts())));
            }
            NoiseWork::Even => totals.noise = regress(&vec![0.0; range.len()], &chunk.present())?,
            NoiseWork::Start(residuals) => {
                let (squares, rests) = chunk.corrected(self, &features, residuals)?;
                totals.noise = regress(&log_squares(squares, &rests), &chunk.present())?;
            }
            NoiseWork::Step(residuals) => {
                let (squares, rests) = chunk.corrected(self, &features, residuals)?;
                totals.histogram = self.estimate.tail_dof.map(|_| {
                    let counts = chunk.counts().zip(&rests).map(|(count, rest)| count * rest);
                    Histogram::of(squares.iter().copied().zip(counts))
                });
                let variance = |(row, count): (usize, f64)| match chunk.precisions[row] {
                    0.0 => 0.0,
                    precision => count * given.of(row).precision / precision,
                };
                totals.variance = chunk.counts().enumerate().map(variance).sum();
                let least = 0.5 * (self.estimate.scale / residuals.floor).powi(2);
                let floored = chunk.counts().zip(&chunk.precisions).filter(|row| *row.1 > least);
                totals.floored = floored.map(|row| row.0).sum();
                let (working, precisions) = chunk.working(self.estimate, squares, rests);
                totals.noise = regress(&working, &precisions)?;
            }
        }
        Ok(totals)
    }
}

impl fmt::Debug for Pass<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pass").finish_non_exhaustive()
    }
}

/// A row that alone determines its fitted value keeps this much of a say in the noise.
const LEAST_REST: f64 = 1e-8;

/// A residual beyond 1e150 scales counts as one of that size, so that no product overflows.
const MOST_SQUARE: f64 = 1e300;

/// Some rows as an estimate sees them.
struct Chunk<'a> {
    given: Weights<'a>,
    log_variances: Option<Vec<f64>>,
    /// The given precision weights, times those of the noise model.
    precisions: Vec<f64>,
    residuals: Vec<f64>,
    /// r²/s², where s is the row's own noise scale.
    squares: Vec<f64>,
    /// The precisions times the trust.
    weights: Vec<f64>,
}

impl<'a> Chunk<'a> {
    fn new(
        estimate: &Estimate,
        features: &Source<'_>,
        targets: &[f64],
        given: Weights<'a>,
        log_variances: Option<Vec<f64>>,
    ) -> Result<Self> {
        let rows = targets.len();
        let mut precisions =
            log_variances.as_deref().map_or_else(|| vec![1.0; rows], line::precisions);
        let mut residuals = estimate.curve.rises(features)?;
        let (mut squares, mut weights) = (vec![0.0; rows], vec![0.0; rows]);
        let (level, per_scale) = (estimate.curve.level, 1.0 / estimate.scale);
        let per_dof = estimate.tail_dof.map_or(0.0, f64::recip);
        vectorized(
            #[inline(always)]
            || {
                given.precisions.iter().for_each(|given| vector::multiply(&mut precisions, given));
                let inputs = targets.iter().zip(&precisions);
                let outputs = residuals.iter_mut().zip(squares.iter_mut().zip(&mut weights));
                for ((target, precision), (residual, (square, weight))) in inputs.zip(outputs) {
                    *residual = (target - level) - *residual;
                    let standard = *residual * per_scale;
                    *square = (precision * standard * standard).min(MOST_SQUARE);
                    let trust = (1.0 + per_dof) / (1.0 + per_dof * *square);
                    *weight = (precision * trust).min(MAX_WEIGHT);
                }
            },
        );
        Ok(Self { given, log_variances, precisions, residuals, squares, weights })
    }

    /// Returns each row's count, or zero if it has no weight.
    fn counts(&self) -> impl Iterator<Item = f64> {
        let count =
            |(row, &precision)| if precision > 0.0 { self.given.of(row).count } else { 0.0 };
        self.precisions.iter().enumerate().map(count)
    }

    /// Returns 1 for each row with a positive precision, and otherwise 0.
    fn present(&self) -> Vec<f64> {
        self.precisions.iter().map(|&precision| f64::from(u8::from(precision > 0.0))).collect()
    }

    /// Returns r²/(s²(1 − h)) + (floor/s)³, and 1 − h. A square in place of the cube would count the rounding
    /// twice where the residuals already show it, and a fourth power would make the scoring steps overshoot.
    fn corrected(
        &self,
        pass: &Pass<'_>,
        features: &Source<'_>,
        Residuals { fit, floor }: Residuals<'_>,
    ) -> Result<(Vec<f64>, Vec<f64>)> {
        let (mut rests, mut squares) = (fit.spreads(pass.algebra, features)?, self.squares.clone());
        let floor = (floor / pass.estimate.scale).powi(2);
        vectorized(
            #[inline(always)]
            || {
                for (spread, count) in rests.iter_mut().zip(self.given.counts.unwrap_or_default()) {
                    *spread *= count.min(1.0);
                }
                let inputs = self.weights.iter().zip(&self.precisions);
                for ((weight, precision), (rest, square)) in
                    inputs.zip(rests.iter_mut().zip(&mut squares))
                {
                    *rest = (1.0 - weight * *rest).max(LEAST_REST);
                    let share = floor * precision;
                    *square = (*square / *rest + share * share.sqrt()).min(MOST_SQUARE);
                }
            },
        );
        Ok((squares, rests))
    }

    /// Turns the corrected squares into the working targets of the noise regression, and 1 − h into their
    /// precision weights.
    fn working(
        &self,
        estimate: &Estimate,
        mut squares: Vec<f64>,
        mut rests: Vec<f64>,
    ) -> (Vec<f64>, Vec<f64>) {
        let per_dof = estimate.tail_dof.map_or(0.0, f64::recip);
        vectorized(
            #[inline(always)]
            || {
                for ((square, rest), &precision) in
                    squares.iter_mut().zip(&mut rests).zip(&self.precisions)
                {
                    let (score, curvature) = score_and_curvature(*square, per_dof);
                    *square = score / curvature;
                    *rest = if precision > 0.0 { (*rest * curvature).min(MAX_WEIGHT) } else { 0.0 };
                }
                self.log_variances
                    .iter()
                    .for_each(|logs| vector::add_scaled(&mut squares, 1.0, logs));
            },
        );
        (squares, rests)
    }
}

/// Returns estimates of the log variances that are right on average for Gaussian rows, and that fade to zero
/// as the leverage nears 1. A float's bits, read as a whole number, are a continuous logarithm that is good
/// to 0.03, which is enough for a start.
fn log_squares(mut squares: Vec<f64>, rests: &[f64]) -> Vec<f64> {
    /// −E ln χ²₁, and the mean error of that logarithm.
    const BIAS: f64 = 1.27 + 0.04;
    const PER_BIT: f64 = std::f64::consts::LN_2 / (1u64 << 52) as f64;
    for (square, rest) in squares.iter_mut().zip(rests) {
        let bits = square.max(1e-14).to_bits().cast_signed() - 1f64.to_bits().cast_signed();
        *square = rest * (bits as f64 * PER_BIT + BIAS);
    }
    squares
}
