//! `blr report`.

use std::{fs, path::PathBuf};

use blr::AnyBackend;
use blr_table::{Error, Result, read::Access};
use blr_text::message;

use crate::{
    drawing::Choices,
    flags::{self, Format},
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
    choices: Choices,
    #[command(flatten)]
    format: Format,
}

impl Report {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let path = self.output;
        let inputs = self.data.iter().chain([&self.model]);
        let mut inputs = inputs.filter_map(|input| input.canonicalize().ok());
        if path.canonicalize().is_ok_and(|output| inputs.any(|input| input == output)) {
            return Err(Error::Setting(message!(
                "the report would replace its own input, {}; give -o another file",
                path.display().to_string()
            )));
        }
        let model = flags::load(&self.model, backend)?;
        let table = self.format.open(&self.data, Access::Repeated)?;
        let page = blr_report::report(&model, &table, &self.choices.into())?;
        fs::write(&path, page).map_err(|error| Error::File { action: "write", path, error })
    }
}
