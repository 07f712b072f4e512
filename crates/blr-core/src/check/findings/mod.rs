//! Looking through a model's errors for the ways in which its assumptions fail.

mod conflict;
mod finding;
mod p_value;
mod profile;
mod verdict;

pub use finding::{Axis, Finding};

use super::LeaveOneOut;
use crate::error::{Result, expect_length};
use crate::input::{Rows, Source, Values};
use crate::linalg::Backend;
use crate::posterior::{Posterior, Predictions, Predictive};
use crate::prior::Prior;
use crate::summary::Summary;
use profile::Profile;

/// How many rows a finding names at most.
const NAMED: usize = 5;

/// Residuals are winsorized at this many standard deviations, so that outliers do not pass for trends.
const CLIP: f64 = 3.0;

/// A row with less leverage is not looked at as a remote one, however much the prior shrinks.
const LEAST_LEVERAGE: f64 = 0.01;

/// Gathers, in constant memory, what is needed to tell whether a model's errors are as it assumes.
///
/// Its tests share one family-wise error rate: rows that follow the model get any finding less than 1 time in 10, however many
/// rows and inputs they have. A row with a count is one piece of evidence, as any other row is.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// The mean and the reciprocal standard deviation of each input, then of the target.
    units: Vec<(f64, f64)>,
    expected_rows: f64,
    /// Along each input, then along the fitted value.
    axes: Vec<Along>,
    order: Profile,
    held_out: bool,
    rows: f64,
    /// The sums of the first four powers of the residuals' normal scores.
    powers: [f64; 4],
    /// The last winsorized residual, and the sum of the products of neighbouring ones.
    previous: f64,
    lagged: f64,
    /// The sum of the curve's shares of the predictive variance, which for a fitted row is about its leverage.
    leverages: f64,
    worst: Vec<Extreme>,
    most_leverage: Vec<Extreme>,
}

#[derive(Clone, Debug)]
struct Along {
    profile: Profile,
    /// The last position, and the sum of its squared successive differences.
    previous: f64,
    squared_differences: f64,
}

/// A row that stands out.
#[derive(Clone, Copy, Debug)]
struct Extreme {
    label: u64,
    /// What it is ranked by: its normal score, or its leverage.
    rank: f64,
    /// How far out it lies: its studentized residual, or its farthest input in standard deviations.
    distance: f64,
    dof: f64,
}

#[inline]
fn keep(list: &mut Vec<Extreme>, row: Extreme) {
    if list.get(NAMED - 1).is_none_or(|last| row.rank > last.rank) {
        list.insert(list.partition_point(|own| own.rank >= row.rank), row);
        list.truncate(NAMED);
    }
}

/// Returns the standard normal value with about the same tail as `t` has (Wallace, 1959).
#[inline]
fn normal_score(t: f64, dof: f64) -> f64 {
    let t = t.clamp(-1e30, 1e30);
    if dof > 1e12 {
        return t;
    }
    ((8.0 * dof + 1.0) / (8.0 * dof + 3.0) * (dof * (t * t / dof).ln_1p()).sqrt()).copysign(t)
}

impl Diagnosis {
    /// Prepares for the rows that `rows` summarises. Its features are the inputs along which the errors are
    /// looked at: those of the model before any basis, or any others.
    pub fn new<B: Backend>(rows: &Summary<B>) -> Self {
        let unit =
            |(mean, sd): (f64, f64)| (mean, if sd > 1e-14 * mean.abs() { 1.0 / sd } else { 0.0 });
        let units: Vec<_> =
            rows.means().into_iter().zip(rows.standard_deviations()).map(unit).collect();
        Self {
            axes: vec![
                Along { profile: Profile::new(), previous: 0.0, squared_differences: 0.0 };
                units.len()
            ],
            units,
            expected_rows: (rows.rows() as f64).max(1.0),
            order: Profile::new(),
            held_out: false,
            rows: 0.0,
            powers: [0.0; 4],
            previous: 0.0,
            lagged: 0.0,
            leverages: 0.0,
            worst: Vec::new(),
            most_leverage: Vec::new(),
        }
    }

    /// Adds the next rows, which were fitted. Findings name a row by its entry in `labels`, or without them by
    /// its index in this call.
    ///
    /// # Errors
    ///
    /// [`Error::WrongLength`](crate::Error::WrongLength) if the shapes disagree, and
    /// [`Error::BadValue`](crate::Error::BadValue) for a value that is not finite.
    pub fn add_left_out<X, Y>(
        &mut self,
        inputs: &(impl Rows<X> + ?Sized),
        targets: &(impl Values<Y> + ?Sized),
        left_out: &LeaveOneOut,
        labels: Option<&[u64]>,
    ) -> Result<()> {
        let source = Source::new(inputs, self.axes.len() - 1)?;
        expect_length("predictions", source.rows, left_out.leverages.len())?;
        let row = |row: usize| (left_out.predictions[row], left_out.leverages[row]);
        self.add(&source, &targets.values(), labels, &row)
    }

    /// Adds the next rows, which the model has not seen.
    ///
    /// # Errors
    ///
    /// As [`Diagnosis::add_left_out`].
    pub fn add_held_out<X, Y>(
        &mut self,
        inputs: &(impl Rows<X> + ?Sized),
        targets: &(impl Values<Y> + ?Sized),
        predictions: &Predictions,
        labels: Option<&[u64]>,
    ) -> Result<()> {
        let source = Source::new(inputs, self.axes.len() - 1)?;
        expect_length("predictions", source.rows, predictions.len())?;
        self.add(&source, &targets.values(), labels, &|row| (predictions.get(row), 0.0))?;
        self.held_out = true;
        Ok(())
    }

    fn add(
        &mut self,
        inputs: &Source<'_>,
        targets: &[f64],
        labels: Option<&[u64]>,
        prediction_and_leverage: &dyn Fn(usize) -> (Option<Predictive>, f64),
    ) -> Result<()> {
        expect_length("targets", inputs.rows, targets.len())?;
        expect_length("labels", inputs.rows, labels.map_or(inputs.rows, <[u64]>::len))?;
        inputs.check(Some(targets))?;
        inputs.for_each_row(0..inputs.rows, |row, inputs| {
            let label = labels.map_or(row as u64, |labels| labels[row]);
            let (prediction, leverage) = prediction_and_leverage(row);
            if leverage > LEAST_LEVERAGE {
                let distances =
                    inputs.iter().zip(&self.units).map(|(x, unit)| (x - unit.0) * unit.1);
                let distance = distances.fold(0.0, |most, distance| distance.abs().max(most));
                // Unshrunk, a row has at least z²/n. Shrinkage hides that, and the row still sets the slope.
                let rank = leverage.max(distance * distance / self.expected_rows).min(1.0);
                if rank > 0.5 {
                    keep(&mut self.most_leverage, Extreme { label, rank, distance, dof: 0.0 });
                }
            }
            if let Some(prediction) = prediction {
                self.add_row(inputs, targets[row], &prediction, leverage, label);
            }
            Ok(())
        })
    }

    #[inline]
    fn add_row(
        &mut self,
        inputs: &[f64],
        target: f64,
        prediction: &Predictive,
        leverage: f64,
        label: u64,
    ) {
        let observation = prediction.observation();
        let miss = target - observation.mean;
        let (t, dof) = (miss / observation.scale, observation.dof);
        let score = normal_score(t, dof);
        keep(&mut self.worst, Extreme { label, rank: score.abs(), distance: t.abs(), dof });
        let mut power = 1.0;
        for sum in &mut self.powers {
            power *= score;
            *sum += power;
        }
        self.leverages += (prediction.curve.scale / observation.scale).powi(2);

        let error = score.clamp(-CLIP, CLIP);
        self.lagged += error * std::mem::replace(&mut self.previous, error);
        self.order.add(2.0 * (self.rows + 0.5) / self.expected_rows - 1.0, error);
        // The fitted value is independent of the row's error, which the prediction without the row is not.
        let fitted = observation.mean + leverage * miss;
        let values = inputs.iter().copied().chain([fitted]);
        for ((value, (mean, per_sd)), along) in values.zip(&self.units).zip(&mut self.axes) {
            // Nearly straight among the bulk of the rows, and bounded beyond them.
            let standard = ((value - mean) * per_sd).clamp(-1e100, 1e100);
            let position = standard / (4.0 + standard * standard).sqrt();
            along.profile.add(position, error);
            let moved = position - std::mem::replace(&mut along.previous, position);
            along.squared_differences += if self.rows > 0.0 { moved * moved } else { 0.0 };
        }
        self.rows += 1.0;
    }

    /// Returns what the rows so far say against `posterior`, which came from `prior`; the gravest comes first.
    ///
    /// A fault that would bring others with it is reported alone: a wild value distorts every other row's
    /// error, and a missed curve looks like varying noise and, in a sorted file, like autocorrelation.
    pub fn findings<B: Backend>(&self, prior: &Prior, posterior: &Posterior<B>) -> Vec<Finding> {
        verdict::judge(self, &posterior.state, prior.conflict(posterior))
    }
}
