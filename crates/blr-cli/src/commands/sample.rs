//! `blr sample`.

use std::{
    hash::{BuildHasher, RandomState},
    path::PathBuf,
};

use blr::AnyBackend;
use blr_table::{Result, Sampling, read::Access};

use crate::{
    flags::{Format, Predicting},
    output,
    writing::Writing,
};

/// Draw coefficients, curves or new observations from the posterior
///
/// Writes a column for each coefficient and a row for each draw. With --at, writes a row for each
/// input row and a column for each draw, which is one whole curve.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr sample model.json -n 5 --seed 1
  blr sample model.json --at engel.csv -n 3 --with-noise --keep income")]
#[command(mut_arg("keep", |keep| keep.requires("at")))]
pub(crate) struct Sample {
    /// A model file, or a stream's state
    model: PathBuf,
    /// Draw curves at the rows of this table; - is standard input
    #[arg(long, value_name = "DATA")]
    at: Option<PathBuf>,
    /// The number of draws
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1000)]
    draws: usize,
    /// The same seed gives the same draws [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Draw new observations in place of the curve
    #[arg(long, requires = "at")]
    with_noise: bool,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    format: Format,
}

impl Sample {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let model = self.predicting.load(&self.model, backend)?;
        // The standard library seeds its hashers from the system's randomness.
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        let sampling = Sampling { draws: self.draws, seed, with_noise: self.with_noise };
        let output = self.writing.output(self.at.iter().chain([&self.model]))?;
        let Some(path) = self.at else {
            return model.write_coefficient_draws(sampling, output);
        };
        let table =
            self.format.after(&model).open_to_answer(&[path], Access::Once, &self.writing)?;
        let tally = model.write_curve_draws(&table, sampling, output)?;
        tally.notes().into_iter().for_each(output::note);
        Ok(())
    }
}
