//! The `blr` command: flags, printing, signals and the session of a stream.

mod commands;
mod drawing;
mod flags;
mod memory;
mod output;
mod progress;
mod session;
mod signals;
mod wording;
mod writing;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Bayesian linear regression that needs no tuning
#[derive(Debug, Parser)]
#[command(name = "blr", bin_name = "blr", version, max_term_width = 100, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    machine: flags::Machine,
}

const EXAMPLES: &str = "Examples:
  blr fit \"foodexp ~ income\" engel.csv -o model.json
  blr predict model.json engel.csv --keep income

Exit codes: 0 for success, 1 for bad data, 2 for bad usage.";

fn main() -> ExitCode {
    let Arguments { command, machine } = Arguments::parse();
    memory::keep_freed_blocks();
    signals::survive_file_size_limit();
    let outcome =
        machine.start_threads().and_then(|()| command.run(machine.backend, Arguments::command));
    progress::clear();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(error.message());
            ExitCode::from(if error.is_usage() { 2 } else { 1 })
        }
    }
}
