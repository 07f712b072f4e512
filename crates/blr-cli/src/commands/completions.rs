//! `blr completions`.

use blr_table::Result;
use clap_complete::Shell;

use crate::output;

/// Print the script that lets a shell complete blr's commands and flags
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr completions bash > blr.bash")]
pub(crate) struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, mut definition: clap::Command) -> Result<()> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut definition, "blr", &mut script);
        output::print(String::from_utf8_lossy(&script).trim_end())
    }
}
