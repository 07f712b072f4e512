//! Draws of the coefficients, of curves and of new observations.

use blr::{Matrix, Status};
use blr_text::message;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::Model;
use crate::{
    design::{Block, Sifted, Tally},
    error::{Error, Result},
    output::{Output, Results},
    read::{Request, Table, Texts},
    write::{Columns, Encoded},
};

/// How many numbers are drawn and formatted at a time.
const CELLS: usize = 1 << 17;

/// The most curves that can be drawn at once: each is a column, and a row must fit in memory.
const MAX_CURVES: usize = 1_000_000;

/// What to draw. One seed gives the same draws on every backend and on any number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// The number of draws.
    pub draws: usize,
    /// The seed of the ChaCha8 generator.
    pub seed: u64,
    /// Whether draws at rows are new observations, and not the curve itself.
    pub with_noise: bool,
}

/// Some consecutive rows of a result.
struct Part<'a> {
    values: Matrix,
    /// The cells to put in front, and the first of their rows that belongs here.
    copied: (&'a [Texts], usize),
}

impl Model {
    /// Returns the names of the coefficients of the [overview](Model::overview), and a matrix with
    /// a column for each of them and a row for each draw.
    ///
    /// # Errors
    ///
    /// As [`Model::posterior`], and past [`Matrix::MAX_ENTRIES`].
    pub fn coefficient_draws(&self, sampling: Sampling) -> Result<(Vec<String>, Matrix)> {
        let (names, shown) = self.shown_coefficients()?;
        expect_size(sampling.draws, shown.len())?;
        let mut parts = Vec::new();
        self.draw_coefficients(&shown, sampling, |part| {
            parts.push(part.values);
            Ok(())
        })?;
        Ok((names, stacked(&parts, shown.len())?))
    }

    /// Writes [`Model::coefficient_draws`] in constant memory.
    ///
    /// # Errors
    ///
    /// As [`Model::posterior`], [`Output::start`] and [`Results::write`].
    pub fn write_coefficient_draws(&self, sampling: Sampling, output: Output<'_>) -> Result<()> {
        let (names, shown) = self.shown_coefficients()?;
        let (columns, mut results) = output.start(None, names)?;
        self.draw_coefficients(&shown, sampling, |part| part.write(&columns, &mut results))?;
        results.finish()
    }

    /// Returns a row for each row of `table` and a column for each draw, which is one whole curve.
    /// A row that lacks an input is NaN.
    ///
    /// # Errors
    ///
    /// As [`Model::predict`], past [`Matrix::MAX_ENTRIES`], and [`Error::Setting`] past a million draws.
    pub fn curve_draws(&self, table: &Table, sampling: Sampling) -> Result<Matrix> {
        Ok(self.curve_draws_tallied(table, sampling)?.0)
    }

    /// As [`Model::curve_draws`], with the tally that has the [notes](Tally::notes) on the rows.
    ///
    /// # Errors
    ///
    /// The same as there.
    pub fn curve_draws_tallied(
        &self,
        table: &Table,
        sampling: Sampling,
    ) -> Result<(Matrix, Tally)> {
        let (mut parts, mut rows) = (Vec::new(), 0);
        let tally = self.draw_curves(table, &[], sampling, |part| {
            rows += part.values.rows();
            parts.push(part.values);
            expect_size(rows, sampling.draws)
        })?;
        Ok((stacked(&parts, sampling.draws)?, tally))
    }

    /// Writes [`Model::curve_draws`] in constant memory.
    ///
    /// # Errors
    ///
    /// As [`Model::write_predictions`], and [`Error::Setting`] past a million draws.
    pub fn write_curve_draws(
        &self,
        table: &Table,
        sampling: Sampling,
        output: Output<'_>,
    ) -> Result<Tally> {
        let names = (1..=self.curve_count(sampling)?).map(|draw| format!("draw_{draw}"));
        let (columns, mut results) = output.start(Some(table), names)?;
        let write = |part: Part<'_>| part.write(&columns, &mut results);
        let tally = self.draw_curves(table, columns.requests(), sampling, write)?;
        results.finish().map(|()| tally)
    }

    /// Returns the names and the places of all the coefficients but the references.
    fn shown_coefficients(&self) -> Result<(Vec<String>, Vec<usize>)> {
        let named = self.coefficient_names().into_iter().zip(0..);
        let named = named.zip(self.posterior()?.coefficients());
        Ok(named.filter(|(_, found)| found.status != Status::Reference).map(|all| all.0).unzip())
    }

    fn draw_coefficients(
        &self,
        shown: &[usize],
        sampling: Sampling,
        mut consume: impl FnMut(Part<'_>) -> Result<()>,
    ) -> Result<()> {
        let (posterior, mut rng) = (self.posterior()?, ChaCha8Rng::seed_from_u64(sampling.seed));
        let step = CELLS / posterior.mean().len().max(1);
        (0..sampling.draws).step_by(step).try_for_each(|first| {
            let all = posterior.sample(&mut rng, step.min(sampling.draws - first))?.coefficients();
            let values = Matrix::from_fn(all.rows(), shown.len(), |row, at| all[(row, shown[at])]);
            consume(Part { values, copied: (&[], 0) })
        })
    }

    fn curve_count(&self, sampling: Sampling) -> Result<usize> {
        // Every curve's coefficients are held at once, in at most 512 MB.
        let most = MAX_CURVES.min((1 << 26) / self.posterior()?.mean().len().max(1));
        Some(sampling.draws).filter(|count| (1..=most).contains(count)).ok_or_else(|| {
            Error::Setting(message!(
                "this model can draw from 1 to the limit of {most} curves at once"
            ))
        })
    }

    fn draw_curves(
        &self,
        table: &Table,
        keep: &[Request],
        sampling: Sampling,
        mut consume: impl FnMut(Part<'_>) -> Result<()>,
    ) -> Result<Tally> {
        let (count, mut rng) =
            (self.curve_count(sampling)?, ChaCha8Rng::seed_from_u64(sampling.seed));
        let (draws, step) = (self.posterior()?.sample(&mut rng, count)?, CELLS.div_ceil(count));
        let both = |sifted, keys| Ok((sifted, keys));
        self.walk_predictors(table, keep, both, |(Sifted { block, used, copied, .. }, keys)| {
            let mut first = 0;
            for (chunk, used) in used.chunks(step).enumerate() {
                let mut next = 0..;
                let places: Vec<_> = used.iter().map(|used| used.then(|| next.next())?).collect();
                let rows = block.slice(first..first + next.start);
                let keys = keys.get(first..first + rows.rows()).unwrap_or_default();
                first += rows.rows();
                let features = self.design.basis().of(&rows);
                let drawn = if sampling.with_noise {
                    draws.observations(&features, self.precisions(&rows)?.as_deref(), &mut rng)
                } else {
                    draws.curves(&features)
                };
                let mut drawn = drawn.map_err(|error| self.design.located(error, &rows))?;
                rows.add_offsets(&mut drawn);
                self.add_new_levels(&rows, keys, sampling.seed, &mut drawn)?;
                let value = |row: usize, draw| places[row].map_or(f64::NAN, |at| drawn[(at, draw)]);
                let values = Matrix::from_fn(used.len(), count, value);
                consume(Part { values, copied: (&copied, chunk * step) })?;
            }
            Ok(())
        })
    }

    /// Adds to each draw its own effect of a new level, which all the rows of that level share.
    fn add_new_levels(
        &self,
        rows: &Block,
        keys: &[Option<u64>],
        seed: u64,
        drawn: &mut Matrix,
    ) -> Result<()> {
        if keys.iter().all(Option::is_none) {
            return Ok(());
        }
        let at_mean = self.posterior()?.predict(&self.design.basis().of(rows))?;
        let widened = self.predict_block(rows)?;
        for (row, (key, (narrow, wide))) in
            keys.iter().zip(at_mean.iter().zip(widened.iter())).enumerate()
        {
            let Some(key) = *key else { continue };
            let spread = (wide.curve().sd().powi(2) - narrow.curve().sd().powi(2)).max(0.0).sqrt();
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            // Stream 0 has the coefficients and the noise.
            rng.set_stream(key | 1);
            for draw in 0..drawn.columns() {
                drawn[(row, draw)] += spread * rng.sample::<f64, _>(StandardNormal);
            }
        }
        Ok(())
    }
}

impl Part<'_> {
    /// Formats the rows on all threads, since that costs more than drawing them.
    fn write(&self, columns: &Columns, results: &mut Results<'_>) -> Result<()> {
        let (rows, width, (copied, offset)) =
            (self.values.rows(), self.values.columns(), self.copied);
        let step = if columns.is_text() { (CELLS / 16).div_ceil(width.max(1)) } else { rows };
        let encode = |first: usize| {
            let end = rows.min(first + step);
            let mut numbers = Vec::with_capacity((end - first) * width);
            for row in first..end {
                numbers.extend((0..width).map(|column| self.values[(row, column)]));
            }
            columns.encode(copied, offset + first..offset + end, &numbers)
        };
        let pieces: Vec<Encoded> = if rows <= step {
            vec![encode(0)]
        } else {
            (0..rows).into_par_iter().step_by(step).map(encode).collect()
        };
        pieces.into_iter().try_for_each(|piece| results.write(piece))
    }
}

fn expect_size(rows: usize, columns: usize) -> Result<()> {
    let limit = Matrix::MAX_ENTRIES;
    if rows.saturating_mul(columns) <= limit {
        Ok(())
    } else {
        Err(blr::Error::TooLarge { rows, columns, limit }.into())
    }
}

/// Returns the rows of `parts`, one after another.
fn stacked(parts: &[Matrix], columns: usize) -> Result<Matrix> {
    let rows = parts.iter().map(Matrix::rows).sum();
    let _room = blr::checkpoint::room(rows * columns);
    let mut values = Vec::with_capacity(rows * columns);
    for column in 0..columns {
        blr::checkpoint::pass();
        parts.iter().for_each(|part| values.extend(part.column(column)));
    }
    Ok(Matrix::from_columns(values, rows, columns)?)
}
