//! Draws of the coefficients, of curves and of new observations.

use std::io::Write;

use blr::{Matrix, Status};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Model, predict::Headed};
use crate::{
    design::{Sifted, Tally},
    error::{Error, Result},
    read::{Table, Texts},
    write::CsvWriter,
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

impl Model {
    /// Writes CSV with a row for each draw and a column for each coefficient of the
    /// [overview](Model::overview), in constant memory.
    ///
    /// # Errors
    ///
    /// As [`Model::posterior`], and [`Error::Output`].
    pub fn write_coefficient_draws(&self, sampling: Sampling, out: &mut dyn Write) -> Result<()> {
        let (posterior, names) = (self.posterior()?, self.coefficient_names());
        let statuses = posterior.coefficients();
        let shown: Vec<usize> = (0..names.len())
            .filter(|&column| statuses[column].status != Status::Reference)
            .collect();
        let mut out = Headed::new(out, shown.iter().map(|&column| &names[column]));
        let (mut rng, step) = (ChaCha8Rng::seed_from_u64(sampling.seed), CELLS / names.len());
        for first in (0..sampling.draws).step_by(step) {
            let draws =
                posterior.sample(&mut rng, step.min(sampling.draws - first))?.coefficients();
            write_rows(&mut out, draws.rows(), shown.len(), |row, csv| {
                shown.iter().fold(csv, |csv, &column| csv.number(draws[(row, column)])).end_row();
            })?;
        }
        out.finish()
    }

    /// Writes CSV with a row for each row of `table` and a column for each draw, behind the columns
    /// named in `keep`. Each column is one whole curve. A row that lacks an input is left empty.
    ///
    /// # Errors
    ///
    /// As [`Model::write_predictions`], and [`Error::Setting`] past a million draws.
    pub fn write_curve_draws(
        &self,
        table: &Table,
        keep: &[String],
        sampling: Sampling,
        out: &mut dyn Write,
    ) -> Result<Tally> {
        let count = sampling.draws;
        let most = MAX_CURVES.min((1 << 26) / self.posterior()?.mean().len());
        if !(1..=most).contains(&count) {
            let message =
                format!("this model can draw from 1 to the limit of {most} curves at once");
            return Err(Error::Setting(message));
        }
        let mut rng = ChaCha8Rng::seed_from_u64(sampling.seed);
        let draws = self.posterior()?.sample(&mut rng, count)?;
        let names = (1..=count).map(|draw| format!("draw_{draw}"));
        let mut out = Headed::new(out, keep.iter().cloned().chain(names));
        let step = CELLS.div_ceil(count);
        let tally =
            self.walk_predictors(table, keep, Ok, |Sifted { block, used, copied, .. }| {
                let mut first = 0;
                for (chunk, used) in used.chunks(step).enumerate() {
                    let mut next = 0..;
                    let places: Vec<_> =
                        used.iter().map(|used| used.then(|| next.next())?).collect();
                    let rows = block.slice(first..first + next.start);
                    first += rows.rows();
                    let features = self.design.basis().of(&rows);
                    let values = if sampling.with_noise {
                        draws.observations(&features, rows.weights().precisions, &mut rng)
                    } else {
                        draws.curves(&features)
                    };
                    let values = values.map_err(|error| self.design.located(error, &rows))?;
                    write_rows(&mut out, used.len(), count, |row, csv| {
                        write_curves(csv, &copied, chunk * step + row, &values, places[row]);
                    })?;
                }
                Ok(())
            })?;
        out.finish().map(|()| tally)
    }
}

fn write_curves(
    csv: &mut CsvWriter,
    copied: &[Texts],
    row: usize,
    values: &Matrix,
    place: Option<usize>,
) {
    let csv = copied.iter().fold(csv, |csv, cells| csv.text(cells.get(row)));
    let value = |draw| place.map_or(f64::NAN, |place| values[(place, draw)]);
    (0..values.columns()).map(value).fold(csv, CsvWriter::number).end_row();
}

/// Formats rows on all threads, since that costs more than drawing them.
fn write_rows(
    out: &mut Headed<'_>,
    rows: usize,
    columns: usize,
    write_row: impl Fn(usize, &mut CsvWriter) + Sync,
) -> Result<()> {
    let step = (CELLS / 16).div_ceil(columns);
    let format = |first: usize| {
        let mut csv = CsvWriter::with_capacity(step.min(rows) * columns);
        (first..rows.min(first + step)).for_each(|row| write_row(row, &mut csv));
        csv
    };
    let parts: Vec<CsvWriter> = if rows <= step {
        vec![format(0)]
    } else {
        (0..rows).into_par_iter().step_by(step).map(format).collect()
    };
    parts.iter().try_for_each(|csv| out.write(csv.as_bytes()))
}
