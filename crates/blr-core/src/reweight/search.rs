//! The loop: from the plain fit to the weights that reproduce themselves.

use super::Reweighting;
use super::anderson::{Anderson, difference, length};
use super::estimate::Estimate;
use super::histogram::{Histogram, ScalePrior, TAIL_DOFS};
use super::line::Line;
use super::outcome::{NoiseRows, Outcome, noise_prior};
use super::pass::{NoiseWork, Residuals};
use super::reader::{CHANGED, Read, Reader};
use super::suspects::Suspects;
use crate::error::{Error, Result};
use crate::linalg::{Algebra, vector};
use crate::posterior::State;
use crate::prior::Prior;
use crate::solver::Noise;
use crate::summary::Moments;

/// The loop ends when a step is shorter than this many standard errors.
const TOLERANCE: f64 = 1e-4;

/// A fit is taken for exact if rounding errors are this share of its noise.
const EXACT: f64 = 0.01;

/// This keeps the squares of a target that is zero but for its outliers from underflowing.
const LEAST_SCALE: f64 = 1e-90;

/// If more than η/(η + 1) of the residuals can be zero, the likelihood of Student-t noise grows without bound
/// as its scale vanishes (Fernández and Steel, 1999).
const MOST_TIED: f64 = *TAIL_DOFS.start() / (*TAIL_DOFS.start() + 1.0);

/// A loop that has taken this many passes gives up its shortcuts.
const SLOW: u32 = 24;

/// A column can belong under the weights that `ard` gives without it, and not under those with it. After this
/// many passes the weights are learned under `ridge`, and `ard` or `auto` then picks its terms once.
const CYCLING: u32 = 200;

/// With this many rows to a coefficient, the curve and the noise hardly depend on each other, and one pass
/// can improve both. With fewer they take turns, so that the leverages belong to the residuals.
const ROWS_FOR_ONE_PASS: f64 = 200.0;

/// A step that moves the typical row by less than this many noise scales is within reach of the linear terms.
const NEAR: f64 = 0.25;

/// The variance of ln χ²₁.
const START_VARIANCE: f64 = 4.93;

const TIED: Error = Error::Incompatible(
    "so many targets have the same value that the noise would be zero at their rows; such a target \
     suits neither a robust fit nor varying noise, so fit it without them",
);

pub(super) fn run(
    settings: &Reweighting,
    algebra: &dyn Algebra,
    plain: &Moments,
    read: Read<'_>,
) -> Result<Outcome> {
    let fit = State::new(&settings.prior, algebra, plain)?;
    if plain.tally.rows == 0 {
        return Err(Error::NoRows);
    }
    if plain.unfaded.is_some() {
        return Err(Error::Incompatible("rows that have faded cannot be reweighted"));
    }
    let mut estimate = Estimate {
        curve: Line::of(&fit, &plain.centre.origin),
        scale: fit.noise_unit().0,
        tail_dof: settings.robust.then_some(*TAIL_DOFS.start()),
        shape: None,
    };
    let mut search = Search {
        reader: Reader::new(algebra, plain.tally.rows, read),
        prior: settings.prior.clone(),
        plain,
        fit,
        curve: plain.clone(),
        noise: None,
        suspects: Suspects::default(),
        noise_floor: 0.0,
        mean_variance: 0.0,
        floored: 0.0,
    };
    // The residuals of an exact fit are rounding errors, from which no weight can be learned.
    if search.jitter(&estimate) > EXACT {
        estimate.tail_dof = estimate.tail_dof.and(Some(*TAIL_DOFS.end()));
        if settings.varying_noise {
            search.noise = search.reader.pass(&estimate, false, NoiseWork::Even)?.noise;
        }
    } else if settings.robust || settings.varying_noise {
        estimate =
            search.settle(estimate, settings.varying_noise).map_err(|error| match error {
                // The plain fit has passed this test, so it is the weights that leave only one value.
                Error::TooSmall { .. } => TIED,
                Error::NotConverged { .. } if search.tied_share() > 0.5 => TIED,
                error => error,
            })?;
    }
    let noise = search.noise.map(|summary| {
        let centre = &summary.centre.origin[..summary.features()];
        NoiseRows { origin: estimate.shape.as_ref().map_or(centre, Line::origin).to_vec(), summary }
    });
    let share = || (search.fit.fit.solution.edf(algebra) / plain.tally.count).clamp(0.0, 1.0);
    Ok(Outcome {
        correction: estimate.tails().map_or(0.0, |tails| tails.huber_correction(share())),
        prior: settings.prior.clone(),
        summary: search.curve,
        mean_weight: plain.mean_weight(),
        tails: estimate.tails(),
        noise,
        distrusted: search.suspects,
        passes: search.reader.passes,
    })
}

struct Search<'a, 'r> {
    reader: Reader<'a, 'r>,
    prior: Prior,
    plain: &'a Moments,
    /// The latest fit, and the weighted rows of the latest two regressions.
    fit: State,
    curve: Moments,
    noise: Option<Moments>,
    suspects: Suspects,
    noise_floor: f64,
    /// The mean over the rows of the latest noise model's variance.
    mean_variance: f64,
    /// The count of the rows where that variance is at its floor.
    floored: f64,
}

/// How much of the tails a step may change.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The tails stay at their heaviest, and the scale covers the residuals even if it is known. From a fit
    /// that outliers have dragged away, all rows look alike, and lighter tails would settle there.
    Escaping,
    Converging,
}

impl Search<'_, '_> {
    /// Goes from the plain fit to the final one, unless tied targets would decide the noise.
    fn settle(&mut self, mut estimate: Estimate, varying_noise: bool) -> Result<Estimate> {
        let plain_scale = estimate.scale;
        if estimate.tail_dof.is_some() {
            estimate = self.escape_outliers(estimate)?;
        }
        if varying_noise {
            estimate = self.start_noise(estimate)?;
        }
        estimate = self.converge(estimate)?;
        // The rows that differ are all that such a target says, so none can be spared.
        let ties_decide = self.suspects.count > 0 || self.noise_vanishes(plain_scale);
        // A slope that takes the variance to zero at some rows takes it sky-high at others.
        let diverges = self.mean_variance.sqrt() > 10.0 * plain_scale;
        if (self.tied_share() > 0.5 && ties_decide) || diverges { Err(TIED) } else { Ok(estimate) }
    }

    /// Tells whether most rows' noise is at its floor, although rounding does not account for the plain fit's.
    fn noise_vanishes(&self, plain_scale: f64) -> bool {
        let rounding = self.reader.rounding_sd * self.plain.mean_weight().sqrt();
        self.floored > 0.5 * self.plain.tally.count && plain_scale > 2.0 * rounding
    }

    /// Returns the share of the rows that have the commonest target, if that is over one half.
    fn tied_share(&self) -> f64 {
        self.reader.ties / self.plain.tally.count
    }

    /// Reweights until the curve has left the outliers behind, which it does at a quadratic rate.
    fn escape_outliers(&mut self, mut estimate: Estimate) -> Result<Estimate> {
        let histogram = self.reader.pass(&estimate, false, NoiseWork::Sizes)?.histogram;
        self.fit_tails(&mut estimate, &histogram.ok_or(CHANGED)?, Stage::Escaping);
        loop {
            let (next, _) = self.step(&estimate, Stage::Escaping)?;
            (self.tied_share() <= MOST_TIED).ok_or(TIED)?;
            let step = difference(&next.to_vector(), &estimate.to_vector());
            let arrived = self.per_row(&next, &step) < 0.4 * NEAR + self.jitter(&next);
            estimate = next;
            if arrived {
                return Ok(estimate);
            }
        }
    }

    fn start_noise(&mut self, mut estimate: Estimate) -> Result<Estimate> {
        // No row's noise is taken to be under 1e-7 of the typical one, or near rounding level.
        let typical = estimate.scale / self.plain.mean_weight().sqrt();
        self.noise_floor = (1e-7 * typical).max(16.0 * estimate.curve.rounding(&self.curve));
        let work = NoiseWork::Start(Residuals { fit: &self.fit, floor: self.noise_floor });
        let rows = self.reader.pass(&estimate, false, work)?.noise.ok_or(CHANGED)?;
        let prior = Prior::ridge().noise_precision(1.0 / START_VARIANCE);
        let shape = Line::of(&State::new(&prior, self.reader.algebra, &rows)?, &rows.centre.origin);
        estimate.scale *= (0.5 * shape.level).exp();
        estimate.shape = Some(shape);
        Ok(estimate)
    }

    fn converge(&mut self, mut estimate: Estimate) -> Result<Estimate> {
        let (mut anderson, root_count) = (Anderson::default(), self.plain.tally.count.sqrt());
        loop {
            if self.reader.passes > CYCLING {
                self.prior = self.prior.continuous();
            }
            let (mut next, relaxation) = self.step(&estimate, Stage::Converging)?;
            let point = estimate.to_vector();
            let mut step = difference(&next.to_vector(), &point);
            let moved = self.per_row(&next, &step);
            if moved < (TOLERANCE / root_count).max(1e-10) + self.jitter(&next) {
                return Ok(next);
            }
            // Long steps are best taken as they are, unless they have gone on so long that they may be a cycle.
            if moved < NEAR || self.reader.passes > SLOW {
                vector::scale(&mut step, (2.0 * NEAR / moved).min(1.0));
                vector::scale(&mut step[2..3 + next.curve.slopes.len()], relaxation);
                let standardize =
                    |change: &[f64]| next.standardize(change, &self.curve, self.noise.as_ref());
                next.set_vector(&anderson.next(point, step, standardize));
            } else {
                anderson.forget();
            }
            estimate = next;
        }
    }

    /// Returns the root mean square over the rows of what `step` changes, in noise scales.
    fn per_row(&self, at: &Estimate, step: &[f64]) -> f64 {
        length(&at.standardize(step, &self.curve, self.noise.as_ref()))
            / self.plain.tally.count.sqrt()
    }

    /// Returns how large [`Search::per_row`] may be from rounding alone.
    fn jitter(&self, at: &Estimate) -> f64 {
        4.0 * at.curve.rounding(&self.curve) * self.curve.mean_weight().sqrt() / at.scale
    }

    /// Returns the next estimate of the plain iteration, and how many times too short its curve's step is.
    fn step(&mut self, estimate: &Estimate, stage: Stage) -> Result<(Estimate, f64)> {
        let rows_each = self.plain.tally.count / (self.plain.features() + 1) as f64;
        // A rare category can have high leverages among any number of rows, which shows as slow progress.
        let at_once = rows_each >= ROWS_FOR_ONE_PASS && self.reader.passes < SLOW;
        let (varies, floor) =
            (estimate.shape.is_some(), self.noise_floor.max(self.reader.rounding_sd));
        let work =
            |fit| if varies { NoiseWork::Step(Residuals { fit, floor }) } else { NoiseWork::Sizes };

        let first = if at_once { work(&self.fit) } else { NoiseWork::Nothing };
        let mut totals = self.reader.pass(estimate, true, first)?;
        let mut curve = totals.curve.take().ok_or(CHANGED)?;
        curve.distinct.clone_from(&self.plain.distinct);
        let fit = State::new(&self.prior, self.reader.algebra, &curve)?;
        self.suspects = std::mem::take(&mut totals.suspects);
        let mut next =
            Estimate { curve: Line::of(&fit, estimate.curve.origin()), ..estimate.clone() };
        if !at_once {
            totals = self.reader.pass(&next, false, work(&fit))?;
        }
        (self.fit, self.curve) = (fit, curve);

        if let Some((shape, rows)) = next.shape.as_mut().zip(totals.noise) {
            *shape =
                Line::of(&State::new(&noise_prior(), self.reader.algebra, &rows)?, shape.origin());
            self.mean_variance = estimate.scale.powi(2) * totals.variance / self.plain.tally.count;
            self.floored = totals.floored;
            if next.tail_dof.is_none() {
                next.scale *= (0.5 * shape.level).exp();
            }
            self.noise = Some(rows);
        }
        let relaxation =
            totals.histogram.map_or(1.0, |histogram| self.fit_tails(&mut next, &histogram, stage));
        Ok((next, relaxation))
    }

    /// Fits s and η to residuals in units of the estimate's scale, and returns the relaxation that they call for.
    fn fit_tails(&self, estimate: &mut Estimate, histogram: &Histogram, stage: Stage) -> f64 {
        let (count, unit) = (self.plain.tally.count, estimate.scale);
        // Where the noise varies, each residual has been corrected by its own leverage.
        let inflation = match estimate.shape {
            Some(_) => 1.0,
            None => {
                count / (count - self.fit.fit.solution.edf(self.reader.algebra)).max(count.min(1.0))
            }
        };
        let floor = (estimate.curve.rounding(&self.curve)).max(LEAST_SCALE)
            * self.curve.mean_weight().sqrt();
        let rounding = self.reader.rounding_sd * self.plain.mean_weight().sqrt();
        let (mut least, mut known) = (floor.max(rounding), false);
        if let Some(precision) = self.prior.known_noise_precision() {
            (least, known) = (1.0 / precision.sqrt(), stage == Stage::Converging);
        }
        let solution = &self.fit.fit.solution;
        let prior = ScalePrior {
            least: least / unit,
            most: if known { least / unit } else { (least / unit).max(1e30) },
            count: match solution.noise {
                Noise::Learned { dof, .. } if solution.penalty.noise > 0.0 => dof - count,
                _ => 0.0,
            },
            squares: (solution.penalty.noise / unit).powi(2),
        };
        let likelihood = histogram.likelihood(inflation);
        let tails = match stage {
            Stage::Escaping => likelihood.at_dof(*TAIL_DOFS.start(), prior, 1.0),
            Stage::Converging => match estimate.tail_dof {
                Some(dof) if self.reader.passes > SLOW => likelihood.climb(dof, prior),
                _ => likelihood.maximize(prior),
            },
        };
        estimate.scale = if known { least } else { unit * tails.scale };
        estimate.tail_dof = Some(tails.dof);
        likelihood.relaxation(tails)
    }
}
