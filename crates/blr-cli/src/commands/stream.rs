//! `blr stream`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::{
    Feed, Formula, Model, ModelFile, Repeats, Result, RunningScores, STREAM_COLUMNS, Settings,
    Start, read::Access,
};

use crate::{
    flags::{self, Assumptions, Format},
    output, session,
    writing::Writing,
};

/// Predict each row as it arrives, then learn it
///
/// Writes actual, mean, sd, lower, upper, and the running coverage and mse. Predictions are empty
/// until the model can make them. A row with no target is predicted and not learned.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr stream \"foodexp ~ income\" engel.csv
  cat co2.csv | blr stream \"co2 ~ date\" --half-life 100 --state state.json")]
pub(crate) struct Stream {
    /// The target and the terms; poly, spline, gauss and sigmoid need from= and to=, or --like
    formula: String,
    /// The rows, in order; - is standard input
    #[arg(default_value = "-")]
    data: Vec<PathBuf>,
    /// Resume from this file if it exists, and save to it every few seconds and at the end
    #[arg(long, value_name = "MODEL")]
    state: Option<PathBuf>,
    /// The input starts again from its first row: pass over those that the state has taken
    #[arg(long, requires = "state")]
    replay: bool,
    /// Take files that the state already holds, and count their rows twice
    #[arg(long, conflicts_with = "replay")]
    again: bool,
    /// Let a row's weight halve every N rows
    #[arg(long, value_name = "N", conflicts_with = "window", allow_hyphen_values = true)]
    half_life: Option<f64>,
    /// Remember exactly the last N rows
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Take basis ranges from this model
    #[arg(long, value_name = "MODEL")]
    like: Option<PathBuf>,
    /// The probability that each interval holds [default: the state's, or 0.95]
    #[arg(long, value_name = "L", value_parser = flags::level)]
    level: Option<f64>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    format: Format,
}

impl Stream {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let formula = Formula::parse(&self.formula)?;
        let like = self.like.as_ref().map(Model::load).transpose()?;
        let mut settings = Settings { like: like.as_ref(), ..self.assumptions.settings(backend)? };
        (settings.spec.half_life, settings.spec.window) = (self.half_life, self.window);
        self.state.iter().try_for_each(|path| ModelFile::check(path, &self.data))?;
        let output = self.writing.output(self.data.iter().chain(&self.state).chain(&self.like))?;

        let state = self.state.as_deref().map(output::lock).transpose()?;
        let saved = state.as_ref().map_or(Ok(None), ModelFile::load)?;
        let resumed = saved.map(|model| model.resume_stream(&formula, &settings, self.level));
        let resumed = resumed.transpose()?;
        resumed.iter().filter_map(Model::upgrade_note).for_each(output::note);
        let format = resumed.iter().fold(self.format, Format::after);
        let table = format.open_to_answer(&self.data, Access::Live, &self.writing)?;
        let mut model = resumed
            .map_or_else(|| Model::start_stream(&formula, &table, &settings, self.level), Ok)?;

        let start =
            if self.replay { Start::Replay } else { Start::After(Repeats::count_if(self.again)) };
        let (columns, results) = output.start(Some(&table), STREAM_COLUMNS)?;
        let feed = Feed::new(&mut model, &table, start, columns.requests())?;
        let tally = session::run(feed, &table, state.as_ref(), (columns, results))?;
        tally.notes().into_iter().for_each(output::note);
        match RunningScores::of(model.online().scores()) {
            Some(scores) => output::note(scores.to_string()),
            None => model.posterior().err().into_iter().for_each(|why| output::note(why.message())),
        }
        Ok(())
    }
}
