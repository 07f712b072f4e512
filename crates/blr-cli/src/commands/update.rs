//! `blr update`.

use std::path::PathBuf;

use blr::{AnyBackend, PriorKind};
use blr_table::{Model, ModelFile, Repeats, Result, read::Access};

use crate::{
    flags::{self, Format, Printing},
    output,
};

/// Add rows to a saved model, or give it another prior
///
/// The result is the model of all the rows together. They may bring new levels.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  printf 'income,foodexp\\n900,610\\n' | blr update model.json - -o larger.json
  blr update model.json engel.csv --again -o twice.json
  blr update model.json --prior ridge -o ridge.json")]
pub(crate) struct Update {
    /// A model file, or a stream's state
    model: PathBuf,
    /// The rows to add; - is standard input
    #[arg(required_unless_present = "prior")]
    data: Vec<PathBuf>,
    /// Put this prior on all the rows, which needs no table
    #[arg(long, value_name = "NAME", value_parser = flags::priors())]
    prior: Option<PriorKind>,
    /// Save to this file [default: MODEL itself]
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Take rows that the model already holds, and count them twice
    #[arg(long)]
    again: bool,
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
        let mut model = Model::load(&self.model)?.with_backend(backend);
        if !self.data.is_empty() {
            let table = self.format.after(&model).open(&self.data, Access::Once)?;
            model.update_with(&table, Repeats::count_if(self.again))?;
        }
        match self.prior {
            Some(prior) => model.set_prior(prior)?,
            None => model.upgrade_note().into_iter().for_each(output::note),
        }
        output::save_if(&file, &model, || self.printing.print(&model))
    }
}
