//! `blr show`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::Result;

use crate::flags::{self, Printing};

/// Print a saved model as `fit` does
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr show model.json
  blr show model.json --level 0.9 --json")]
pub(crate) struct Show {
    /// A model file, or a stream's state
    model: PathBuf,
    #[command(flatten)]
    printing: Printing,
}

impl Show {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        self.printing.print(&flags::load(&self.model, backend)?)
    }
}
