//! Each fitted row's prediction from all the others, without refitting.

use crate::error::{Result, expect_length};
use crate::input::{Rows, Source, Values, Weights};
use crate::linalg::{Algebra, Backend, vector};
use crate::posterior::blocks::{for_each_block, sum_rows};
use crate::posterior::{Posterior, Predictive, State};
use crate::prior::Tuning;
use crate::solver::Noise;

/// Where 1 − leverage is below this, the other rows say nothing of a row that rounding does not swamp.
const LEAST_REST: f64 = 1e-10;

/// The leave-one-out predictions of some rows, from [`Posterior::leave_one_out`].
#[derive(Clone, Debug, PartialEq)]
pub struct LeaveOneOut {
    pub(crate) leverages: Vec<f64>,
    pub(crate) predictions: Vec<Option<Predictive>>,
}

impl LeaveOneOut {
    /// As [`Predictions::shifted`](crate::Predictions::shifted).
    #[must_use]
    pub fn shifted(mut self, offsets: &[f64]) -> Self {
        for (prediction, &offset) in self.predictions.iter_mut().zip(offsets) {
            *prediction = prediction.map(|prediction| prediction.shifted(offset));
        }
        self
    }

    /// Returns each row's prediction from the other rows. It is `None` for a row of zero weight, and for one
    /// without which the model cannot be fitted, such as the only row of a category under `flat`.
    pub fn predictions(&self) -> &[Option<Predictive>] {
        &self.predictions
    }

    /// Returns each row's leverage: the share of its fitted value that comes from its own target.
    pub fn leverages(&self) -> &[f64] {
        &self.leverages
    }
}

impl<B: Backend> Posterior<B> {
    /// Predicts each of some rows that were fitted from all the other rows. They may be given in any number
    /// of calls, with the weights that they were fitted with.
    ///
    /// With leverage h and residual r, the mean is y − r/(1 − h). What was tuned, and the columns' scales,
    /// stay fixed; the intercept, the noise and its degrees of freedom follow the row's removal. Of a row with a
    /// count, one occurrence is left out.
    ///
    /// # Errors
    ///
    /// As [`Summary::add_weighted_rows`](crate::Summary::add_weighted_rows).
    pub fn leave_one_out<X, Y>(
        &self,
        features: &(impl Rows<X> + ?Sized),
        targets: &(impl Values<Y> + ?Sized),
        weights: Weights<'_>,
    ) -> Result<LeaveOneOut> {
        leave_one_out(
            &self.backend,
            &self.state,
            &self.state.source(features)?,
            &targets.values(),
            weights,
        )
    }
}

pub(crate) fn leave_one_out(
    algebra: &dyn Algebra,
    state: &State,
    source: &Source<'_>,
    targets: &[f64],
    weights: Weights<'_>,
) -> Result<LeaveOneOut> {
    expect_length("targets", source.rows, targets.len())?;
    weights.check(source.rows)?;
    if !targets.iter().all(|&target| crate::error::in_range(target)) {
        source.check(Some(targets))?;
    }
    let solution = &state.fit.solution;
    let residual_dof = state.fit.residual_dof;

    let [mut means, mut spreads, mut pulls] = [(); 3].map(|()| vec![0.0; source.rows]);
    for_each_block(
        &solution.frame,
        source,
        vec![&mut means, &mut spreads, &mut pulls],
        &|_, mut block, out| {
            state.write_means(block.view(), out[0]);
            solution.whiten(algebra, block.reborrow());
            sum_rows(block.view(), out[1], |_, value| value * value, |sum| sum);
            if residual_dof.is_some() {
                // γ = d − tr(P·A⁻¹·Pᵀ), so by Sherman and Morrison a row adds w·‖P·A⁻¹φ‖²/(1 − h) to it.
                solution.colour(algebra, block.reborrow());
                let mut pull = vec![0.0; block.rows()];
                for row in &solution.penalty.rows {
                    pull.fill(0.0);
                    for (j, &value) in (row.start..).zip(&row.values) {
                        vector::add_scaled(&mut pull, value, block.column(j));
                    }
                    vector::add_squares(out[2], &pull);
                }
            }
        },
    )?;

    let squares = solution.root_misfit().powi(2);
    // Under heavy tails a row's pull moves the curve further, since the other rows hold it less firmly.
    let tails = state.adjustment.tails;
    let inflation = tails.map_or(1.0, |tails| tails.inflation());
    let without = |row: usize| {
        crate::linalg::checkpoint::pass();
        let weight = weights.of(row);
        let count = weight.count.min(1.0);
        let residual = targets[row] - means[row];
        let trust = tails.map_or(1.0, |tails| tails.trust_in(residual, weight.precision));
        let removed = weight.precision * trust * count;
        let leverage = removed * spreads[row];
        let rest = 1.0 - leverage;
        let noise = match solution.noise {
            Noise::Known { sd } => Some((sd, f64::INFINITY)),
            Noise::Learned { divisor, dof } => {
                let (divisor, dof) = match (state.fit.tuning, residual_dof) {
                    (Tuning::Relevance { .. }, _) => {
                        ((divisor - count).max(1.0), (dof - count).max(1.0))
                    }
                    (_, Some(residual_dof)) => (
                        divisor - count,
                        (residual_dof - count + removed * pulls[row] / rest).max(1.0),
                    ),
                    _ => (divisor - count, dof - count),
                };
                let squares =
                    (squares - removed * residual * residual / rest).max(f64::EPSILON * squares);
                (divisor > LEAST_REST).then(|| ((squares / divisor).sqrt(), dof))
            }
        };
        let noise = noise.filter(|_| weight.total() > 0.0 && rest > LEAST_REST);
        (
            leverage.min(1.0),
            noise.map(|noise| {
                state.adjust(Predictive::new(
                    means[row] - inflation * residual * leverage / rest,
                    spreads[row] / rest,
                    weight.precision,
                    noise,
                ))
            }),
        )
    };
    let (leverages, predictions) = (0..source.rows).map(without).unzip();
    Ok(LeaveOneOut { leverages, predictions })
}
