//! `blr predict`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::{Result, read::Access};

use crate::{
    flags::{self, Format, Predicting},
    output,
    writing::Writing,
};

/// Write a row of predictions for each row of a table
///
/// The columns mean, sd, lower and upper are for a new observation; mean_sd, mean_lower and
/// mean_upper are for the curve. A row that lacks an input gets empty cells.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr predict model.json engel.csv
  blr predict model.json engel.csv --keep income,foodexp --level 0.8
  blr predict model.json engel.csv --keep all -o predictions.parquet")]
pub(crate) struct Predict {
    /// A model file, or a stream's state
    model: PathBuf,
    /// The rows to predict, which need no target; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The probability that each interval holds
    #[arg(long, value_name = "L", default_value_t = 0.95, value_parser = flags::level)]
    level: f64,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    format: Format,
}

impl Predict {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let model = self.predicting.load(&self.model, backend)?;
        let output = self.writing.output(self.data.iter().chain([&self.model]))?;
        let table =
            self.format.after(&model).open_to_answer(&self.data, Access::Once, &self.writing)?;
        let tally = model.write_predictions(&table, self.level, output)?;
        tally.notes().into_iter().for_each(output::note);
        Ok(())
    }
}
