//! `blr merge`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::{Model, Repeats, Result};

use crate::{flags::Printing, output};

/// Join models that were fitted on different rows
///
/// The result is the model of all the rows together. Shards need the same formula and prior, and
/// the same basis ranges: see `fit --like`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  head -n 101 engel.csv | blr fit \"foodexp ~ income\" - -o first.json
  sed 2,101d engel.csv | blr fit \"foodexp ~ income\" - -o second.json
  blr merge first.json second.json -o all.json")]
pub(crate) struct Merge {
    /// The models to join
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// Save to this file, which may be one of them
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// Take models that hold the same input, and count its rows twice
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    printing: Printing,
}

impl Merge {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let file = output::lock(&self.output)?;
        let model = Model::merge_files(&self.models, backend, Repeats::count_if(self.again))?;
        model.upgrade_note().into_iter().for_each(output::note);
        output::save_if(&file, &model, || self.printing.print(&model))
    }
}
