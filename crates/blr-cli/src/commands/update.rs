//! `blr update`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::{ModelFile, Result, read::Access};

use crate::{
    flags::{self, Format, Printing},
    output,
};

/// Add rows to a saved model
///
/// The result is the model of all the rows together. They may bring new levels.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr update model.json engel.csv -o larger.json")]
pub(crate) struct Update {
    /// A model file, or a stream's state
    model: PathBuf,
    /// The rows to add; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Save to this file [default: MODEL itself]
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    format: Format,
}

impl Update {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let destination = self.output.as_ref().unwrap_or(&self.model);
        ModelFile::check(destination, &self.data)?;
        let file = output::lock(destination)?;
        let mut model = flags::load(&self.model, backend)?;
        model.update(&self.format.open(&self.data, Access::Once)?)?;
        output::save_if(&file, &model, || self.printing.print(&model))
    }
}
