//! `blr fit`.

use std::path::PathBuf;

use blr::AnyBackend;
use blr_table::{Formula, Model, ModelFile, Repeats, Result, Settings, read::Access};

use crate::{
    flags::{Assumptions, Format, Printing},
    output,
};

/// Fit a formula to a table, print the coefficients, and save the model
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  blr fit \"foodexp ~ income\" engel.csv
  blr fit \"foodexp ~ income\" engel.csv --noise \"~ log(income)\" --robust
  blr fit \"co2 ~ poly(date, 2) + fourier(date, 2, period=365.25)\" co2.csv -o co2.json")]
pub(crate) struct Fit {
    /// The target and the terms, as in R: "y ~ a + b", "y ~ .", "log(y) ~ spline(x, 8) * group"
    formula: String,
    /// CSV or other delimited text, gzip, Parquet or xlsx; - is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Save the model to this file
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Take basis ranges from this model, so that the two can be merged
    #[arg(long, value_name = "MODEL")]
    like: Option<PathBuf>,
    /// Let the noise vary with these terms: "~ x", "~ spline(x, 6)", "~ group"
    #[arg(long, value_name = "TERMS")]
    noise: Option<String>,
    /// Give outliers little weight (Student-t noise), and list them
    #[arg(long)]
    robust: bool,
    /// Take files that hold the same rows, and count them twice
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    format: Format,
}

impl Fit {
    pub(super) fn run(self, backend: AnyBackend) -> Result<()> {
        let formula = Formula::parse(&self.formula)?;
        let noise = self.noise.as_deref().map(Formula::parse).transpose()?;
        let mut settings = Settings { noise, ..self.assumptions.settings(backend)? };
        settings.spec.robust = self.robust;
        settings.check()?;
        self.output.iter().try_for_each(|path| ModelFile::check(path, &self.data))?;
        let like = self.like.map(Model::load).transpose()?;
        let settings =
            Settings { like: like.as_ref(), repeats: Repeats::count_if(self.again), ..settings };
        let reads_again = settings.reweights() || (formula.needs_ranges() && like.is_none());
        let access = if reads_again { Access::Repeated } else { Access::Once };
        let model = Model::fit(&formula, &self.format.open(&self.data, access)?, &settings)?;
        let print = || self.printing.print(&model);
        match &self.output {
            Some(path) => output::save_if(&output::lock(path)?, &model, print),
            None => print(),
        }
    }
}
