//! A file for each command.

mod check;
mod compare;
mod completions;
mod fit;
mod merge;
mod plot;
mod predict;
mod report;
mod sample;
mod show;
mod stream;
mod update;

use blr::AnyBackend;
use blr_table::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Fit(fit::Fit),
    Show(show::Show),
    Predict(predict::Predict),
    Update(update::Update),
    Merge(merge::Merge),
    Stream(stream::Stream),
    Sample(sample::Sample),
    Check(check::Check),
    Compare(compare::Compare),
    Plot(plot::Plot),
    Report(report::Report),
    Completions(completions::Completions),
}

impl Command {
    /// `definition` describes the whole command line, for completions.
    pub(crate) fn run(self, backend: AnyBackend, definition: fn() -> clap::Command) -> Result<()> {
        match self {
            Self::Fit(command) => command.run(backend),
            Self::Show(command) => command.run(backend),
            Self::Predict(command) => command.run(backend),
            Self::Update(command) => command.run(backend),
            Self::Merge(command) => command.run(backend),
            Self::Stream(command) => command.run(backend),
            Self::Sample(command) => command.run(backend),
            Self::Check(command) => command.run(backend),
            Self::Compare(command) => command.run(backend),
            Self::Plot(command) => command.run(backend),
            Self::Report(command) => command.run(backend),
            Self::Completions(command) => command.run(definition()),
        }
    }
}
