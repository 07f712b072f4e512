//! `blr check`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::{Method, Result, read::Access};

use crate::{
    flags::{self, Format, Predicting},
    output,
};

/// Score a model by leave-one-out on the rows it was fitted on, or on new rows
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr check model.json engel.csv
  head -n 50 engel.csv | blr check model.json - --held-out --json")]
pub(crate) struct Check {
    /// A model file
    model: PathBuf,
    /// All the rows that it was fitted on, or with --held-out new ones; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The model has not seen these rows
    #[arg(long)]
    held_out: bool,
    /// Print JSON in place of the text
    #[arg(long)]
    json: bool,
    /// The probability that each interval holds
    #[arg(long, value_name = "L", default_value_t = 0.95, value_parser = flags::level)]
    level: f64,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    format: Format,
}

impl Check {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let model = self.predicting.load(&self.model, backend)?;
        let method = Method::held_out_if(self.held_out);
        let check = blr_report::check(
            &model,
            &self.format.after(&model).open(&self.data, Access::Repeated)?,
            method,
            self.level,
        )?;
        output::result(check, self.json)
    }
}
