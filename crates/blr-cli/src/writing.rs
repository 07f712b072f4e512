//! The flags of every command that writes a table.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use blr_table::{Output, Result, write::Format};

use crate::output;

/// Where the rows go, and what goes in front of them.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Writing {
    /// Write to this file: CSV, or by its extension .parquet or .jsonl [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Columns of the input to copy in front, or all
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    keep: Vec<String>,
    /// Put no apostrophe before kept text that a spreadsheet would run as a formula
    #[arg(long)]
    raw: bool,
}

impl Writing {
    fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.path().is_none() && io::stdout().is_terminal()
    }

    /// Returns the output, which must be none of the command's `inputs`.
    pub(crate) fn output<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Output<'static>> {
        let output = match self.path() {
            Some(path) => Output::file(path, inputs, output::waiting)?,
            None => Output::stream(io::stdout(), Format::Csv),
        };
        Ok(output.keep(self.keep.clone()).raw(self.raw))
    }
}
