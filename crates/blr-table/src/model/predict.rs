//! Predicting each row of a table.

use blr::{Level, Predictions, Predictive};

use super::{Model, checked_level, lookout::Lookout};
use crate::{
    design::{Block, Purpose, Reader, Sifted, Tally},
    error::Result,
    output::Output,
    read::{Request, Table},
};

/// What is predicted of a row: four figures of a new observation, then three of the curve.
pub const PREDICTION_COLUMNS: [&str; 7] =
    ["mean", "sd", "lower", "upper", "mean_sd", "mean_lower", "mean_upper"];

/// A column for each of [`PREDICTION_COLUMNS`], with a value for each row of a table. All are NaN
/// in a row that lacks an input.
pub type Forecasts = [Vec<f64>; 7];

impl Model {
    /// Predicts the rows of a block, with their precision weights if it has them.
    ///
    /// # Errors
    ///
    /// [`Error::Row`] for a value or a weight out of range, and as [`Model::posterior`].
    pub fn predict_block(&self, block: &Block) -> Result<Predictions> {
        let (posterior, basis, precisions) =
            (self.posterior()?, self.design.basis(), self.precisions(block)?);
        let predictions = match block.has_new_levels() {
            true => posterior.predict_new_levels(basis, block, precisions.as_deref()),
            false => posterior.predict_weighted(&basis.of(block), precisions.as_deref()),
        };
        predictions
            .map(|predictions| predictions.shifted(block.offsets()))
            .map_err(|error| self.design.located(error, block))
    }

    /// Predicts each row of `table`, which needs no target, with intervals that hold `level`.
    ///
    /// # Errors
    ///
    /// If a column is not there, or a row is at fault.
    pub fn predict(&self, table: &Table, level: f64) -> Result<Forecasts> {
        Ok(self.predict_tallied(table, level)?.0)
    }

    /// As [`Model::predict`], with the tally that has the [notes](Tally::notes) on the rows.
    ///
    /// # Errors
    ///
    /// The same as there.
    pub fn predict_tallied(&self, table: &Table, level: f64) -> Result<(Forecasts, Tally)> {
        let (level, mut forecasts) = (checked_level(level)?, Forecasts::default());
        let tally = self.walk_predictors(
            table,
            &[],
            |sifted, _| self.figures(&sifted, level.clone()),
            |rows: Vec<[f64; 7]>| {
                for (index, column) in forecasts.iter_mut().enumerate() {
                    let held = column.len() + rows.len();
                    let _room =
                        blr::checkpoint::room(if held > column.capacity() { 2 * held } else { 0 });
                    column.extend(rows.iter().map(|row| row[index]));
                }
                Ok(())
            },
        )?;
        Ok((forecasts, tally))
    }

    /// Writes [`Model::predict`] in constant memory. Returns how many rows there were, and how many
    /// of them were left empty.
    ///
    /// # Errors
    ///
    /// As [`Model::predict`], [`Output::start`] and [`Results::write`](crate::Results::write).
    pub fn write_predictions(
        &self,
        table: &Table,
        level: f64,
        output: Output<'_>,
    ) -> Result<Tally> {
        let level = checked_level(level)?;
        let (columns, mut results) = output.start(Some(table), PREDICTION_COLUMNS)?;
        let encode = |sifted: Sifted, _| {
            let figures = self.figures(&sifted, level.clone())?;
            Ok(columns.encode(&sifted.copied, 0..figures.len(), figures.as_flattened()))
        };
        let tally =
            self.walk_predictors(table, columns.requests(), encode, |rows| results.write(rows))?;
        results.finish().map(|()| tally)
    }

    /// Reads the predictors of every row, and the cells of the columns in `copy`. `map` also gets a
    /// key for the new levels of each usable row, or no keys if there are none.
    pub(super) fn walk_predictors<T: Send>(
        &self,
        table: &Table,
        copy: &[Request],
        map: impl Fn(Sifted, Vec<Option<u64>>) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        // Before the pool starts: its threads must not wait on each other for the posterior.
        let lookout = Lookout::new(self)?;
        let reader = Reader::new(&self.design, table, Purpose::Predict, copy);
        let mut tally = Tally::default();
        table.read(
            &reader.requests,
            |batch| {
                blr::checkpoint::pass();
                let mut sifted = reader.sift(batch);
                let unseen = self.design.recode(&mut sifted.block)?;
                let sifted = sifted.whole()?;
                let mut rows = Tally::of(&sifted);
                rows.unusual = lookout.look(&sifted.block, unseen.unusual)?;
                Ok((rows, map(sifted, unseen.keys)?))
            },
            |(rows, mapped)| {
                tally.add(rows);
                consume(mapped)
            },
        )?;
        Ok(tally)
    }

    fn figures(&self, sifted: &Sifted, mut level: Level) -> Result<Vec<[f64; 7]>> {
        let (predictions, mut next) = (self.predict_block(&sifted.block)?, 0..);
        let of_row = |&used: &bool| {
            let prediction = used.then(|| predictions.get(next.next()?)).flatten();
            prediction.map_or([f64::NAN; 7], |prediction| figures(&prediction, &mut level))
        };
        Ok(sifted.used.iter().map(of_row).collect())
    }
}

fn figures(prediction: &Predictive, level: &mut Level) -> [f64; 7] {
    let (observation, curve) = (prediction.observation(), prediction.curve());
    let (wide, narrow) = (level.interval(&observation), level.interval(&curve));
    [curve.mean(), observation.sd(), wide.lower, wide.upper, curve.sd(), narrow.lower, narrow.upper]
}
