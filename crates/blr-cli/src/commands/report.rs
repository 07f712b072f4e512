//! `blr report`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::{Content, Result, read::Access};

use crate::{
    drawing::Choices,
    flags::{Format, Predicting},
};

/// Write one HTML page with the coefficients, the findings of `check` and the figures
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr report model.json engel.csv -o report.html")]
pub(crate) struct Report {
    /// A model file
    model: PathBuf,
    /// All the rows that it was fitted on, or with --held-out new ones; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    format: Format,
}

impl Report {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        Content::Report.check(&self.output, self.data.iter().chain([&self.model]))?;
        let model = self.predicting.load(&self.model, backend)?;
        let table = self.format.after(&model).open(&self.data, Access::Repeated)?;
        let page = blr_report::report(&model, &table, &self.choices.into())?;
        Content::Report.save(&self.output, page.as_bytes())
    }
}
